"""Schemas: what a typed value is stored as, in text and in binary, and what does not fit."""

import base64
import random
import struct
from decimal import Decimal

import pytest

MAP = ("--format", "hive", "--schema", "id string, m map<string,int>", "--columns", ":key,d:")


@pytest.fixture
def stored(built):
    """The cells that the texts become, in their order; None where there is none."""

    def stored(kind, texts, *options, column="d:v"):
        lines = "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
        options = ["--schema", f"id string, v {kind}", "--columns", f":key,{column}", *options]
        cells = {int(cell.row): cell.value for cell in built("in.tsv", lines, *options).scan()}
        return [cells.get(number) for number in range(len(texts))]

    return stored


TEXT_FORMS = {
    "int": {"007": "7", "+7": "7", "-0": "0", " 12 ": "12", "12.0": "12"},
    "bigint": {str(n): str(n) for n in (-(2**63), 2**63 - 1)},
    "double": {
        "1.50": "1.5",
        "1": "1.0",
        "1e3": "1000.0",
        "-0": "-0.0",
        " 2 ": "2.0",
        "9999999": "9999999.0",
        "1e7": "1.0E7",
        "0.001": "0.001",
        "0.0001": "1.0E-4",
        "-1.25e100": "-1.25E100",
        "NaN": "NaN",
        "-Infinity": "-Infinity",
    },
    "float": {"0.1": "0.1", "0.001": "0.001", "3.4028235e38": "3.4028235E38"},
    "boolean": {"TRUE": "true", "False": "false"},
    "decimal(5,2)": {"1.5": "1.50", "-.05": "-0.05", "999.990": "999.99", "1e2": "100.00"},
    "decimal(38,0)": {"9" * 38: "9" * 38, "-" + "9" * 38: "-" + "9" * 38},
    "date": {"2020-1-2": "2020-01-02", "2024-02-29": "2024-02-29"},
    "timestamp": {
        "2020-01-02 03:04:05.120": "2020-01-02 03:04:05.12",
        "2020-01-02 03:04:05.0": "2020-01-02 03:04:05",
        "2020-01-02T03:04:05.123456789": "2020-01-02 03:04:05.123456789",
    },
    "string": {" 007 ": " 007 ", "": ""},
    "char(3)": {"é": "é  ", "abc": "abc"},
    "varchar(3)": {"é": "é", "日本語": "日本語"},
    "binary": {"AP8=": "AP8="},
}


@pytest.mark.parametrize("kind", TEXT_FORMS)
def test_typed_text_is_stored_as_hive_prints_it(stored, kind):
    forms = TEXT_FORMS[kind]
    assert stored(kind, list(forms)) == [text.encode() for text in forms.values()]


@pytest.mark.parametrize(
    ("kind", "code"), [("tinyint", "b"), ("smallint", "h"), ("int", "i"), ("bigint", "q")]
)
def test_binary_integers_are_big_endian_twos_complement(stored, kind, code):
    limit = 1 << (8 * struct.calcsize(code) - 1)
    numbers = [-limit, -1, 0, 1, 100, limit - 1]
    assert stored(kind, numbers, column="d:v#b") == [struct.pack(f">{code}", n) for n in numbers]


@pytest.mark.parametrize(("kind", "code"), [("float", ">f"), ("double", ">d")])
def test_binary_floats_are_ieee_754(stored, kind, code):
    rng = random.Random(1)
    texts = ["0", "-0", "0.1", "1e-40", "Infinity", "-Infinity", "NaN"]
    texts += [repr(rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30)) for _ in range(500)]
    assert stored(kind, texts, column="d:v#b") == [struct.pack(code, float(t)) for t in texts]


def test_a_binary_decimal_is_its_scale_and_then_the_fewest_bytes_of_its_digits(stored):
    numbers = [0, 1, -1, 127, 128, -128, -129, 32768, 10**38 - 1, 1 - 10**38]
    expected = [
        struct.pack(">i", 2) + n.to_bytes(max(n, ~n).bit_length() // 8 + 1, "big", signed=True)
        for n in numbers
    ]
    texts = [f"{Decimal(f'{n}e-2'):f}" for n in numbers]
    assert stored("decimal(38,2)", texts, column="d:v#b") == expected


def test_a_binary_boolean_is_hives(stored):
    assert stored("boolean", ["true", "false"], column="d:v#b") == [b"\x01", b"\x00"]


def test_the_binary_type_reads_base64(stored):
    data = [bytes(range(256)), b"a", b"ab", b""]
    assert stored("binary", [base64.b64encode(d).decode() for d in data], column="d:v#b") == data


@pytest.mark.parametrize(
    ("suffix", "value"), [("#s", b"7"), ("#-", b"7"), ("#bin", b"\x07"), ("#binary", b"\x07")]
)
def test_storage_is_spelled_as_in_hive(stored, suffix, value):
    assert stored("tinyint", ["7"], column=f"d:v{suffix}") == [value]


def test_an_empty_field_is_null_unless_its_type_is_text(values):
    schema = "id string, a int, b double, c boolean, d decimal(3,1), e date, f varchar(2)"
    assert values("in.csv", "k,,,,,,\n", "--schema", schema) == {"k d:f": ""}


UNFIT = [  # And what --lenient makes of it.
    ("tinyint", "128", None),
    ("smallint", "-32769", None),
    ("bigint", str(2**63), None),
    ("int", "x", None),
    ("int", "1,234", None),
    ("int", "-1.9", b"-1"),
    ("double", "inf", None),
    ("double", "1,5", None),
    ("float", "1e39", b"Infinity"),
    ("boolean", "maybe", None),
    ("decimal(5,2)", "1234.5", None),
    ("decimal(5,2)", "999.995", None),
    ("decimal(5,2)", "1.005", b"1.01"),
    ("date", "2023-02-29", None),
    ("date", "01/02/2024", None),
    ("date", "2020-01-02 03:04:05", None),
    ("timestamp", "2020-01-02 24:00:00", None),
    ("varchar(2)", "日本語", "日本".encode()),
    ("binary", "a b", b"YSBi"),
]


@pytest.mark.parametrize(("kind", "text", "lenient"), UNFIT)
def test_a_value_that_does_not_fit_is_a_bad_record_unless_lenient(
    refusal, stored, kind, text, lenient
):
    message = refusal("in.tsv", f"\nk\t{text}\n", "--schema", f"id string, amount {kind}")
    for part in "line 2", "amount", kind, "--lenient":
        assert part in message
    assert stored(kind, [text], "--lenient") == [lenient]


def test_the_summary_counts_the_records_that_lenient_altered(built):
    text = "a\t1\t2\nb\tx\ty\nc\t1.5\t2\n"
    summary = built("in.tsv", text, "--schema", "id string, a int, b int", "--lenient").summary
    assert (summary["records_altered"], summary["records_without_cells"]) == (2, 1)


def test_a_schema_names_the_fields_with_or_without_a_header(values):
    schema = ("--schema", "id INT, `unit price` DECIMAL(4,2)")
    expected = {"7 d:unit price": "1.50"}
    assert values("in.csv", "007,1.5\n", *schema) == expected
    assert values("in.csv", "ID,Unit Price\n007,1.5\n", *schema) == expected
    assert values("in.csv", "unit price,id\n1.5,007\n", *schema) == expected


def test_with_a_header_a_schema_may_type_only_some_fields(values):
    found = values("in.csv", "id,a,b\n01,02,03\n", "--header", "--schema", "b int")
    assert found == {"01 d:a": "02", "01 d:b": "3"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--schema", "id string, v integr"], "integr"),
        (["--schema", "id string, v decimal(39,0)"], "38"),
        (["--schema", "id string, v map<string>"], "','"),
        (["--schema", "id string, v map<array<int>,int>"], "key"),
        (["--schema", "id string, v date", "--columns", ":key,d:v#b"], "date"),
        (["--schema", "id string, v int", "--columns", ":key,d:v,d:w"], "--columns"),
        (["--columns", ":key,d:v#b"], "--schema"),
        (["--columns", ":key,d:v#x"], "#"),
    ],
)
def test_a_wrong_schema_is_wrong_usage(refusal, options, cause):
    assert cause in refusal("in.tsv", "k\t1\n", *options, status=2)


def test_hive_text_has_its_own_separators_and_null(values):
    options = ["--format", "hive", "--schema", "id string, name string, age int, phone string"]
    found = values("000000_0", "s1\x01Ann\x01007\x010123\ns2\x01\x01\\N\x01\\N\n", *options)
    assert found == {"s1 d:age": "7", "s1 d:name": "Ann", "s1 d:phone": "0123", "s2 d:name": ""}


def test_hives_escape_protects_a_separator_and_spells_line_breaks(values):
    options = ["--format", "hive", "--escape", "\\", "--columns", ":key,d:a,d:b,d:c"]
    found = values("000000_0", "k\x01a\\\x01b\\n\\r\\\\\x01\\N\x01\\\\N\n", *options)
    assert found == {"k d:a": "a\x01b\n\r\\", "k d:c": "\\N"}


def test_a_collection_in_one_cell_is_its_members_text_between_hives_separators(values):
    schema = "id string, a array<int>, m map<string,double>, s struct<x:int,y:array<boolean>>"
    text = "k\x0101\x02+2\x01p\x031\x02q\x032.50\x0107\x02TRUE\x03false\n"
    assert values("in", text, "--format", "hive", "--schema", schema) == {
        "k d:a": "1\x022",
        "k d:m": "p\x031.0\x02q\x032.5",
        "k d:s": "7\x02true\x03false",
    }


def test_the_separators_read_and_those_stored_are_chosen_apart(values):
    options = ["--schema", "id string, m map<string,int>", "--stored-delimiters", "~="]
    options += ["--collection-delimiter", "|", "--map-key-delimiter", ":"]
    assert values("in.tsv", "k\ta:1|b:2\n", *options) == {"k d:m": "a=1~b=2"}


def test_a_member_that_holds_a_stored_separator_is_a_bad_record(refusal):
    options = ["--schema", "id string, a array<string>", "--stored-delimiters", "~"]
    assert "--stored-delimiters" in refusal("in.tsv", "k\ta~b\x02c\n", *options)


def test_a_map_fills_a_family(values):
    found = values("in", "k\x01b\x0302\x02a\x031\x02gone\x03\\N\nempty\x01\n", *MAP)
    assert found == {"k d:a": "1", "k d:b": "2"}


def test_a_maps_keys_and_values_have_a_storage_each(built):
    options = ["--format", "hive", "--schema", "id string, m map<smallint,int>"]
    for storage, cell in {"b:s": (b"\0\1", b"2"), "s:b": (b"1", b"\0\0\0\2")}.items():
        output = built("in", "k\x011\x032\n", *options, "--columns", f":key,d:#{storage}")
        assert [(c.qualifier, c.value) for c in output.scan()] == [cell]


def test_a_map_with_one_key_twice_is_a_bad_record_and_lenient_keeps_the_first(refusal, values):
    text = "k\x01a\x031\x02a\x032\n"
    assert "--lenient" in refusal("in", text, *MAP)
    assert values("in", text, *MAP, "--lenient") == {"k d:a": "1"}


@pytest.mark.parametrize("column", ["d:", "d:whole"])
def test_a_map_entry_without_a_value_names_the_delimiters(refusal, column):
    assert "--map-key-delimiter" in refusal("in", "k\x01a:1,b:2\n", *MAP[:-1], f":key,{column}")


def test_hives_prefix_pattern_fills_a_family_and_adds_no_prefix(values):
    assert values("in", "k\x01a\x031\n", *MAP[:-1], ":key,d:pre.*") == {"k d:a": "1"}


def test_a_qualifier_from_a_field_builds_a_wide_row(values):
    text = "user,day,clicks\nann,tue,2\nbob,mon,3\nann,mon,1\n"
    found = values("in.csv", text, "--columns", ":key,-,d:on-{day}!")
    assert found == {"ann d:on-mon!": "1", "ann d:on-tue!": "2", "bob d:on-mon!": "3"}


def test_a_value_whose_qualifier_is_null_is_a_bad_record(refusal):
    options = ["--columns", ":key,-,d:{day}", "--null", ""]
    assert "line 2" in refusal("in.csv", "user,day,clicks\nann,,2\n", *options)


def test_a_binary_form_needs_a_type_for_that_very_field(refusal):
    options = ["--header", "--schema", "a int", "--columns", ":key,d:a#b,d:b#b"]
    assert "--schema" in refusal("in.csv", "id,a,b\nk,1,2\n", *options, status=2)


def test_a_number_can_be_read_as_an_integer_first(values):
    options = ["--schema", "id, n double from tinyint", "--lenient"]
    assert values("in.tsv", "a\t1.9\nb\t300\nc\t-7\n", *options) == {
        "a d:n": "1.0",
        "c d:n": "-7.0",
    }

"""`scan` with a mapping prints records, which load back to the same cells."""

import base64
import csv
import datetime
import io
import json
import random
import shlex
import struct
from decimal import Decimal
from pathlib import Path

import pytest

from harness import Cell
from harness.program import build_cells, hbulk, scan
from harness.records import TIMESTAMP

KEY_A_B = ("--columns", "HBASE_ROW_KEY,d:a,d:b")
PIECES = [",", '"', "\t", "\n", "\r\n", "\\", "\\N", "\x01", " ", "é", "😀", "n", "text"]


def export(*options, status=0):
    printed = hbulk("scan", "out", *options, status=status)
    return printed.stderr if status else printed.stdout


def hold(*cells):
    """Makes `out` from (row, qualifier, value)."""
    puts = (Cell(row, b"d", name, TIMESTAMP, "Put", value) for row, name, value in cells)
    build_cells(Path("out"), puts)


def test_each_format_prints_a_record_for_each_row():
    hold((b"j", b"a", b"x,y"), (b"j", b"b", b"1"), (b"k", b"b", b"2"), (b"l", b"other", b"3"))
    assert export(*KEY_A_B, "--null", "") == "j\tx,y\t1\nk\t\t2\n"
    as_csv = export(*KEY_A_B, "--format", "csv", "--header", "--null", "")
    assert as_csv == 'key,a,b\nj,"x,y",1\nk,,2\n'
    assert export(*KEY_A_B, "--format", "hive") == "j\x01x,y\x011\nk\x01\\N\x012\n"
    assert list(map(json.loads, export(*KEY_A_B, "--format", "jsonl").splitlines())) == [
        {"key": "j", "a": "x,y", "b": "1"},
        {"key": "k", "a": None, "b": "2"},
    ]


def test_the_options_for_rows_apply_to_records():
    hold(*((row, name, b"1") for row in (b"a", b"b", b"c", b"d") for name in (b"a", b"b")))
    assert export(*KEY_A_B, "--start", "b", "--limit", 2) == "b\t1\t1\nc\t1\t1\n"


def test_a_record_has_the_newest_values_and_none_that_are_deleted(built):
    options = ["--timestamp-field", "at", "--null", "", "--null-deletes"]
    built("in.csv", "id,at,a,b\nk,1,old,old\nk,2,new,\n", *options)
    assert export(*KEY_A_B, "--null", "NULL") == "k\tnew\tNULL\n"


def test_null_tells_an_absent_cell_from_an_empty_one_in_csv():
    hold((b"k", b"a", b""))
    assert export(*KEY_A_B, "--format", "csv", "--null", "") == 'k,"",\n'


@pytest.mark.parametrize(("form", "null"), [("csv", ""), ("tsv", "\\N")])
def test_an_absent_cell_never_comes_back_as_an_empty_one(built, form, null):
    hold((b"j", b"a", b""), (b"j", b"b", b"1"), (b"k", b"b", b"2"))
    options = [*KEY_A_B, "--format", form]
    message = export(*options, status=1)
    assert "row 'k'" in message
    assert f"--null '{null}'" in message
    cells = scan("out")
    assert (
        built("exported", export(*options, "--null", null), *options, "--null", null).scan()
        == cells
    )


def test_an_absent_number_or_a_skipped_field_needs_no_null(built):
    options = ["--schema", "id, skipped, a, n int", "--columns", ":key,-,d:a,d:n"]
    cells = built("in.tsv", "k\tx\t\t\n", *options).scan()
    assert export(*options) == "k\t\t\t\n"
    assert built("in.tsv", export(*options), *options).scan() == cells


@pytest.mark.parametrize(
    "form",
    [
        ["--format", "csv"],
        ["--format", "tsv", "--escape", "\\"],
        ["--format", "tsv", "--escape", "\\", "--delimiter", "||"],
        ["--format", "hive", "--escape", "\\"],
    ],
    ids=["csv", "tsv", "two-bytes", "hive"],
)
def test_the_first_and_last_bytes_of_a_field_come_back(built, form):
    mark = "\ufeff".encode()
    values = {b"a": mark + b"x|", b"b": b"y\r"}
    hold(*((mark + row, *entry) for row in (b"j", b"k") for entry in values.items()))
    cells = scan("out")
    assert built("exported", export(*KEY_A_B, *form), *KEY_A_B, *form).scan() == cells


def test_plain_tsv_cannot_start_with_a_byte_order_mark():
    hold(("\ufeffk".encode(), b"a", b"1"))
    assert "--escape" in export("--schema", "id, a", status=1)


def test_bytes_that_are_no_text_are_printed_on_request(built):
    hold((b"k", b"a", b"\0\0\0\1"))
    options = ["--schema", "id, a", "--format", "csv", "--charset", "binary"]
    cells = scan("out")
    assert built("exported", export(*options), *options).scan() == cells


def test_binary_cells_print_as_their_types_text():
    values = [
        struct.pack(">h", -2),
        struct.pack(">d", 1e-4),
        b"\xff",
        b"\0\0\0\2\xff\x6a",
        b"\0\xff",
    ]
    hold(*((struct.pack(">q", 7), b"%d" % i, value) for i, value in enumerate(values)))
    options = ["--schema", "id bigint, a smallint, b double, c boolean, d decimal(5,2), e binary"]
    options += ["--columns", ":key#b,d:0#b,d:1#b,d:2#b,d:3#b,d:4#b"]
    assert export(*options) == "7\t-2\t1.0E-4\ttrue\t-1.50\tAP8=\n"


@pytest.mark.parametrize(
    ("value", "options", "cure"),
    [
        (b"x\ty", KEY_A_B, "--format csv"),
        (b"x\ny", KEY_A_B, "--escape"),
        (b"x|", [*KEY_A_B, "--delimiter", "||"], "--escape"),
        (b"\0\0\0\1", [*KEY_A_B, "--format", "csv"], "#b"),
        (b"\xff,", [*KEY_A_B, "--format", "csv"], "--charset binary"),
        (b"NULL", [*KEY_A_B, "--null", "NULL"], "--null"),
        (b"\xff", [*KEY_A_B, "--format", "jsonl"], "#b"),
        (b"\0\0\0\1", ["--schema", "id string, a int"], "#b"),
        (b"12345", ["--schema", "id string, a int", "--columns", ":key,d:a#b"], "#b"),
        (b"1", ["--schema", "x string, y string, a string", "--key", "x,y"], "--key"),
        (b"1", ["--schema", "id string, a string", "--salt", 4], "row key"),
    ],
)
def test_a_cell_that_would_print_wrongly_stops_the_scan_and_names_its_row(value, options, cure):
    hold((b"the-row", b"a", value))
    message = export(*options, status=1)
    assert "the-row" in message
    assert cure in message


def test_a_format_for_records_needs_a_mapping():
    hold((b"k", b"a", b"1"))
    assert "--columns" in export("--format", "csv", status=2)


@pytest.mark.parametrize(
    "key",
    [
        "--key user,day",
        "--key day:pad=6:reverse,user:reverse --salt 4",
        "--key user:md5=4,day:binary",
        "--key user:md5=4,day,user --key-separator ::",
        "--key day:binary,user --key-separator ''",
        "--key user,day --keep-key",
        "--key user,day:binary --key-separator ''",
        "--key user,day:md5=2:pad=3",
        "--key user,day,user:md5=3",
    ],
)
def test_a_composite_key_is_divided_into_its_fields_again(built, key):
    records = ["ann,0,1", "ann,95,2", "zoë,120,3"]  # 95 is the separator's byte.
    options = ["--schema", "user string, day int, clicks int", *shlex.split(key)]
    built("in.csv", "\n".join(records), *options)
    assert sorted(export(*options, "--format", "csv").splitlines()) == records


def test_a_part_that_holds_the_separator_is_found_from_both_ends(built):
    options = ["--schema", "a int, site string, b date, v string", "--key", "a,site,b"]
    [cell] = built("in.tsv", "1\t_north_yard_\t2024-01-02\tx\n", *options).scan()
    assert cell.row == b"1__north_yard__2024-01-02"
    assert export(*options) == "1\t_north_yard_\t2024-01-02\tx\n"


def test_a_kept_key_field_prints_without_its_padding(built):
    options = ["--schema", "id string, a string", "--key", "id:pad=4", "--keep-key"]
    built("in.tsv", "ab\tx\n", *options)
    assert export(*options) == "ab\tx\n"


def test_a_wide_row_prints_a_record_for_each_column(built):
    text = "user,day,clicks\nann,mon,1\nann,tue,2\nbob,mon,3\n"
    options = [
        "--schema",
        "user string, day string, clicks int",
        "--columns",
        ":key,-,d:on-{day}#b",
    ]
    built("in.csv", text, *options)
    assert export(*options, "--format", "csv", "--header") == text


@pytest.mark.parametrize(
    ("unit", "at"),
    [("s", "1684324800.250"), ("us", "1684324800250000"), ("iso", "2023-05-17T12:00:00.250Z")],
)
def test_the_timestamp_prints_in_its_unit(built, unit, at):
    options = ["--schema", "id, at, v", "--timestamp-field", "at", "--timestamp-unit", unit]
    built("in.tsv", f"k\t{at}\t1\n", *options)
    assert export(*options) == f"k\t{at}\t1\n"


@pytest.mark.parametrize("seed", range(2))
def test_pythons_csv_module_reads_back_what_it_wrote(built, seed):
    rng = random.Random(seed)
    rows = [
        [f"{key:04}", *("".join(rng.choices(PIECES, k=rng.randrange(5))) for _ in "ab")]
        for key in range(2000)
    ]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    built("in.csv", text.getvalue(), *KEY_A_B)
    assert list(csv.reader(io.StringIO(export(*KEY_A_B, "--format", "csv"), newline=""))) == rows


TYPED = (
    "--schema",
    "id int, text string, big bigint, ratio double, price decimal(12,3), ok boolean, day date, "
    "bytes binary, list array<int>, pair struct<x:double,y:string>, tags map<string,string>",
    "--columns",
    ":key#b,d:text,d:big#b,d:ratio,d:price#b,d:ok#b,d:day,d:bytes#b,e:list,e:pair,t:",
)


def typed_records(seed):
    rng = random.Random(seed)

    def text():
        return "".join(rng.choices(PIECES, k=rng.randrange(4)))

    for key in range(500):
        optional = {
            "text": text(),
            "big": rng.randrange(-(2**63), 2**63),
            "ratio": rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20),
            "price": float(Decimal(rng.randrange(1 - 10**12, 10**12)) / 1000),
            "ok": rng.random() < 0.5,
            "day": datetime.date.fromordinal(rng.randrange(1, 3_000_000)).isoformat(),
            "bytes": base64.b64encode(rng.randbytes(rng.randrange(6))).decode(),
            "list": [1, *rng.choices([None, -7, 300], k=rng.randrange(3))],
            "pair": {"x": rng.choice([None, 0.5]), "y": f"<{text()}>"},
        }
        record = {name: value if rng.random() < 0.8 else None for name, value in optional.items()}
        yield {"id": key, **record, "tags": {text(): text() for _ in range(rng.randrange(3))}}


@pytest.mark.parametrize("seed", range(2))
def test_typed_json_comes_back_as_it_went_in(built, seed):
    records = list(typed_records(seed))
    built("in.jsonl", "\n".join(map(json.dumps, records)), *TYPED)
    assert list(map(json.loads, export(*TYPED, "--format", "jsonl").splitlines())) == records


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "form",
    [
        ["--format", "csv", "--null", "NULL", "--escape", "\\", "--header"],
        ["--format", "tsv", "--null", "\\N", "--escape", "\\"],
        ["--format", "hive", "--escape", "\\"],
        ["--format", "jsonl"],
    ],
    ids=lambda form: form[1],
)
def test_an_export_loads_back_to_the_same_cells(built, form, seed):
    cells = built("in.jsonl", "\n".join(map(json.dumps, typed_records(seed))), *TYPED).scan()
    assert built("exported", export(*TYPED, *form), *TYPED, *form).scan() == cells


def test_a_mapped_column_that_no_row_has_is_pointed_out(built):
    output = built("in.csv", "id,Total\nk,1\n")
    assert hbulk("scan", output.path, "--schema", "id,Total").stderr == ""
    doubt = hbulk("scan", output.path, "--schema", "id,total").stderr
    assert "'d:total'" in doubt and "'d:Total'" in doubt


def test_json_text_is_not_printed_as_if_it_were_a_struct(built):
    output = built("in.jsonl", '{"k": "a", "at": {"x": 1, "y": 2}}')
    schema = ["--schema", "k, at struct<x:string,y:string>", "--format", "jsonl"]
    assert "read it as a string" in hbulk("scan", output.path, *schema, status=1).stderr


def test_a_row_without_its_salt_is_refused(built):
    output = built("in.csv", "id,v\nk,1\n", "--salt", 4)
    words = ["scan", output.path, "--schema", "id,v", "--salt", 4, "--row", "k"]
    assert "write its bucket first" in hbulk(*words, status=2).stderr

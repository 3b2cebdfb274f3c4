"""Files as people, Windows and spreadsheets save them give the cells of a clean file."""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness.program import hbulk

CLEAN = 'id,name,city\n1,Zoë,"Paris, FR"\n2,Bob,Köln\n'
CELLS = [
    (b"1", b"city", b"Paris, FR"),
    (b"1", b"name", "Zoë".encode()),
    (b"2", b"city", "Köln".encode()),
    (b"2", b"name", b"Bob"),
]
BOM = "\ufeff"


def divided_by(delimiter):
    return CLEAN.replace(",", delimiter).replace(f'"Paris{delimiter} FR"', "Paris, FR")


def cells(output):
    return [(cell.row, cell.qualifier, cell.value) for cell in output.scan()]


SAVED = {
    "semicolons": divided_by(";"),
    "tabs": divided_by("\t"),
    "bars": divided_by("|"),
    "sep-line": "sep=;\r\n" + divided_by(";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed-line-ends": CLEAN.replace("\n", "\r\r\n", 1).rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    "blank-lines": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "lines-of-separators": ",,\n" + CLEAN.replace("\n", "\n,,\n") + ',\n,,,,\n"","",""\n',
    "closing-separator": CLEAN.replace("\n", ",\n"),
    "closing-separator-in-data": CLEAN.replace("\n", ",\n").replace("city,", "city"),
    "empty-columns": CLEAN.replace("\n", ",,,\n"),
    "all-quoted": '"id","name","city"\n"1","Zoë","Paris, FR"\n"2","Bob","Köln"\n',
    "padded-names": CLEAN.replace("id,name,city", " id , name,city "),
    "utf-8-bom": BOM + CLEAN,
    "utf-16-le": (BOM + CLEAN).encode("utf-16-le"),
    "utf-16-be": (BOM + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "excel-unicode-text": (BOM + divided_by("\t").replace("\n", "\r\n")).encode("utf-16-le"),
}
HOW_NAMED = {
    "header": [],
    "key": ["--key", " ID "],
    "schema": ["--schema", "id int, name string, city string"],
    "columns": ["--header", "--columns", ":key,d:name,d:city"],
}


@pytest.mark.parametrize("named_by", HOW_NAMED)
@pytest.mark.parametrize("form", SAVED)
def test_a_saved_csv_gives_the_cells_of_a_clean_one(built, form, named_by):
    output = built("in.csv", SAVED[form], *HOW_NAMED[named_by])
    assert cells(output) == CELLS
    assert output.summary["records_read"] == 2


@pytest.mark.parametrize(
    ("option", "delimiter"), [("\\t", "\t"), ("\\x01", "\x01"), ("||", "||"), ("§", "§")]
)
def test_a_delimiter_may_be_escaped_or_of_several_bytes(built, option, delimiter):
    assert cells(built("in.txt", divided_by(delimiter), "--header", "--delimiter", option)) == CELLS


def test_half_of_a_long_delimiter_is_data(values):
    found = values("in.txt", "k||a|b\n", "--columns", ":key,d:v", "--delimiter", "||")
    assert found == {"k d:v": "a|b"}


def test_decimal_commas_do_not_hide_the_semicolons(values):
    assert values("in.csv", "id;price\na;1,5\nb;2,5\n") == {"a d:price": "1,5", "b d:price": "2,5"}


def test_two_possible_delimiters_are_not_guessed_between(refusal):
    message = refusal("in.csv", "1;2,5\n2;3,5\n", "--columns", ":key,d:a", status=2)
    assert "--delimiter" in message


@pytest.mark.parametrize("options", [[], HOW_NAMED["schema"]], ids=["header", "schema"])
def test_titles_above_the_header_that_key_identifies_are_passed_over_and_shown(built, options):
    text = "Customers,,\nAs of May, by region\n,,\n" + CLEAN
    assert cells(built("in.csv", text, "--key", "id", *options)) == CELLS
    summary = hbulk("build", "in.csv", "--dry-run", "--key", "id", *options).stderr
    assert "Customers" in summary
    assert "As of May, by region" in summary


def test_a_title_that_nothing_identifies_names_skip_lines(refusal):
    assert "--skip-lines" in refusal("in.csv", "Customers,,\n" + CLEAN, status=2)


def test_lines_are_counted_from_the_top_of_the_file(refusal):
    assert "line 6" in refusal("in.csv", "Customers\r\n\r\n" + CLEAN + "3,Al\n", "--key", "id")


@pytest.mark.parametrize("columns", [":key,d:name,d:city", ":key,d:a,d:b"])
def test_a_header_that_was_not_announced_is_not_loaded_as_data(refusal, built, columns):
    assert "--header" in refusal("in.csv", CLEAN, "--columns", columns, status=2)
    assert built("in.csv", CLEAN, "--columns", columns, "--header=false").scan()[-1].row == b"id"


@pytest.mark.parametrize(
    "again", ["id,name,city", BOM + "id,name,city", '"id","name","city"', "ID,Name,City"]
)
def test_a_repeated_header_is_a_bad_record(refusal, again):
    message = refusal("in.csv", f"{CLEAN}{again}\n3,Al,Rome\n")
    assert "line 4" in message
    assert "header" in message


@pytest.mark.parametrize(("header", "status"), [("id,a,a", 2), ("id,,b", 1)])
def test_duplicate_and_empty_names_need_columns(refusal, values, header, status):
    text = f"{header}\nk,1,2\n"
    assert "--columns" in refusal("in.csv", text, status=status)
    found = values("in.csv", text, "--header", "--columns", ":key,d:x,d:y")
    assert found == {"k d:x": "1", "k d:y": "2"}


def test_a_value_under_no_name_is_not_dropped(refusal):
    assert "line 3" in refusal("in.csv", "id,a,\nj,1,\nk,2,3\n")


def test_a_file_with_other_columns_than_the_first_stops_the_job(refusal):
    Path("more.csv").write_text("id,name,country\n3,Al,Italy\n")
    assert "more.csv" in refusal("in.csv", CLEAN, "more.csv")


def test_quotes_in_tsv_are_read_on_request(refusal, built):
    text = SAVED["all-quoted"].replace('","', '"\t"')
    assert "--quote" in refusal("in.tsv", text, "--header", status=2)
    assert cells(built("in.tsv", text, "--header", "--quote", '"')) == CELLS


@pytest.mark.parametrize(
    ("charset", "word"),
    [("windows-1252", "€uro"), ("Shift_JIS", "表示"), ("GB18030", "😀"), ("UTF-16LE", "😀")],
)
def test_no_charset_is_guessed_and_a_named_one_is_converted(refusal, built, charset, word):
    data = "".join(f"{key}\t{word * 20}é\n" for key in range(2000)).encode(charset, "ignore")
    options = ["--columns", ":key,d:a"]
    assert "--charset" in refusal("in.tsv", data, *options)
    expected = f"{word * 20}é".encode(charset, "ignore").decode(charset).encode()
    found = built("in.tsv", data, *options, "--charset", charset).scan()
    assert [cell.value for cell in found] == [expected] * 2000


def test_charset_binary_passes_bytes_through(built):
    output = built("in.tsv", b"\xff\t\xe9\x00\n", "--columns", ":key,d:a", "--charset", "binary")
    assert cells(output) == [(b"\xff", b"a", b"\xe9\x00")]


def test_text_outside_the_named_charset_stops_the_job_at_its_line(refusal):
    assert "line 3" in refusal("in.csv", b"id,a\nj,1\nk,\xe9\n", "--charset", "ascii")
    assert "iconv -l" in refusal("in.csv", CLEAN, "--charset", "klingon", status=2)


def test_an_unclosed_quote_is_reported_where_it_opened_within_the_memory_budget(refusal):
    text = 'id,a,b\nj,"two\nlines","open\n' + "k,1,2\n" * 1_000_000
    message = refusal("in.csv", text, "--memory", "32M")
    assert "line 3" in message
    assert "quote" in message


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return data.getvalue()


def tarball():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("in.csv"))
    return gzip.compress(data.getvalue())


@pytest.mark.parametrize(
    ("data", "kind", "cure"),
    [
        pytest.param(workbook(), "spreadsheet", "CSV", id="xlsx"),
        pytest.param(
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504), "spreadsheet", "CSV", id="xls"
        ),
        pytest.param(b"Obj\x01\x04\x16avro.schema\x00", "Avro", "spark", id="avro"),
        pytest.param(b"SEQ\x06\x19org.apache\x00", "SequenceFile", "hadoop fs -text", id="seq"),
        pytest.param(b"SQLite format 3\0" + bytes(84), "SQLite", "--odbc", id="sqlite"),
        pytest.param(tarball(), "tar", "unpack", id="tar.gz"),
    ],
)
def test_a_file_that_is_not_text_is_refused_by_name_with_the_way_out(refusal, data, kind, cure):
    message = refusal("in.csv", data)
    assert kind in message
    assert cure in message


def test_text_that_starts_like_such_a_file_is_text(values):
    for name in "ORCID", "PARENT":
        assert values("in.csv", f"{name},a\nk,1\n") == {"k d:a": "1"}


def test_a_spreadsheets_tab_separated_text_is_asked_about(built, refusal):
    text = CLEAN.replace(",", "\t").replace("Paris\t", "Paris,").replace("\n", "\r\n")
    assert "--quote" in refusal("in.txt", text, "--header", status=2)
    assert cells(built("in.txt", text, "--header", "--quote", '"')) == CELLS
    assert cells(built("in.txt", text, "--header", "--format", "tsv"))[0][2] == b'"Paris, FR"'


def test_a_first_line_whose_words_recur_as_values_is_not_assumed_to_be_a_header(built, refusal):
    text = "ann,Lisbon\nbob,Oslo\ncid,Lisbon\n"
    assert "a header?" in refusal("in.csv", text, status=2)
    assert built("in.csv", text, "--schema", "name,city").summary["records_read"] == 3


def test_an_assumed_header_is_shown():
    Path("in.csv").write_text(CLEAN)
    assert "header   'id,name,city'" in hbulk("build", "in.csv", "-o", "out").stderr


@pytest.mark.parametrize("schema", ["id,city,nmae", "id string, nmae string"])
def test_a_misspelled_schema_does_not_turn_the_header_into_a_row(refusal, schema):
    assert "looks like a header" in refusal("in.csv", CLEAN, "--schema", schema, status=2)

"""Text in, cells out."""

import csv
import io
import json
import random
import time
from pathlib import Path

import pytest

from harness.program import build, hbulk
from harness.records import Records

OUT = Path("out")
KEY_A_B = ("--columns", "HBASE_ROW_KEY,d:a,d:b")


@pytest.mark.parametrize(
    "name",
    ["comma_in_quotes", "empty", "empty_crlf", "escaped_quotes", "newlines", "simple", "utf8"],
)
def test_csv_spectrum_equals_its_json(public_data, name):
    source = public_data / "csv-spectrum" / f"{name}.csv"
    expected = {}
    for record in json.loads(source.with_suffix(".json").read_bytes()):
        (_, key), *fields = record.items()
        expected |= {(key, column): value for column, value in fields}

    cells = build(OUT, source).scan()
    assert {(c.row.decode(), c.qualifier.decode()): c.value.decode() for c in cells} == expected


def test_openflights_equals_pythons_csv_module(public_data):
    source = public_data / "openflights" / "airlines.dat"
    names = ["name", "alias", "iata", "icao", "callsign", "country", "active"]
    assert b'"\\N"' not in source.read_bytes()  # The module would not tell it from a null.
    with source.open(newline="", encoding="utf-8") as text:
        expected = {
            (key, name): value
            for key, *fields in csv.reader(text)
            for name, value in zip(names, fields, strict=True)
            if value != "\\N"
        }

    spec = ",".join([":key", *(f"d:{name}" for name in names)])
    cells = build(OUT, source, "--format", "csv", "--columns", spec, "--null", "\\N").scan()
    assert {(c.row.decode(), c.qualifier.decode()): c.value.decode() for c in cells} == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("source", ["in.csv", "-"])
def test_quoted_fields_survive_being_read_in_parallel(source, line_end):
    # Many megabytes in which most newlines are quoted and look like the start of a record.
    rng = random.Random(1)
    pieces = ['"', ",", "\n", "\r\n", "é", '\n7,"x",y\n', "text" * 20]
    rows = [
        [f"{key}", *("".join(rng.choices(pieces, k=rng.randrange(12))) for _ in "ab")]
        for key in range(60_000)
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(rows)
    Path("in.csv").write_bytes(data := text.getvalue().encode())

    records = Records(["d:a", "d:b"], [[field.encode() for field in row] for row in rows])
    options = ["--format", "csv", "--threads", 4, "--memory", "32M", *records.options]
    assert build(OUT, source, *options, stdin=data).scan() == records.cells


@pytest.mark.parametrize(
    "text",
    ["k\t1\t2\n", "k\t1\t2", "k\t1\t2\r\n", "\ufeffk\t1\t2\n", "\nk\t1\t2\n\r\n\n"],
    ids=["lf", "no-final-newline", "crlf", "bom", "blank-lines"],
)
def test_line_ends_and_byte_order_marks_are_not_data(values, text):
    assert values("in.tsv", text, *KEY_A_B) == {"k d:a": "1", "k d:b": "2"}


def test_values_are_stored_as_written(values):
    assert values("in.tsv", 'k\t"007\t \\N \n', *KEY_A_B) == {"k d:a": '"007', "k d:b": " \\N "}
    assert values("in.csv", 'k,5" disk,\n', *KEY_A_B) == {"k d:a": '5" disk', "k d:b": ""}


def test_delimiter_quote_and_escape_can_be_chosen(values):
    options = ["--delimiter", ";", "--quote", "'", "--escape", "\\", *KEY_A_B]
    found = values("in.csv", "k;'a;\\'b';\"c,d\"\n", *options)
    assert found == {"k d:a": "a;'b", "k d:b": '"c,d"'}


def test_only_an_unquoted_field_is_null(values):
    assert values("in.csv", 'k,NULL,"NULL"\n', *KEY_A_B, "--null", "NULL") == {"k d:b": "NULL"}


def test_skip_empty_writes_no_cell_for_an_empty_field(values):
    assert values("in.tsv", "k\t\t2\n", *KEY_A_B, "--skip-empty") == {"k d:b": "2"}


def test_a_header_names_the_columns(values):
    assert values("in.csv", "id,age\nann,7\n") == {"ann d:age": "7"}
    assert values("in.tsv", "id\tage\nann\t7\n", "--header") == {"ann d:age": "7"}
    assert values("in.tsv", "id\tage\nann\t7\n", "--key", "age", "--family", "f") == {
        "7 f:id": "ann"
    }


def test_skipped_lines_come_before_the_header(values):
    assert values("in.csv", 'a "title\n\nid,age\nann,7\n', "--skip-lines", 2) == {"ann d:age": "7"}


def test_a_first_line_that_looks_like_data_is_not_taken_for_a_header():
    Path("in.csv").write_text("ann,7\nbob,8\n")
    assert "--columns" in hbulk("build", "in.csv", "-o", OUT, status=2).stderr
    assert not OUT.exists()


def test_columns_can_skip_fields_and_put_the_key_anywhere(values):
    found = values("in.tsv", "1\t2\tk\t3\n", "--columns", "e:x,-,:key,d:y")
    assert found == {"k d:y": "3", "k e:x": "1"}


def test_files_directories_and_standard_input_are_read_together():
    records = Records.random(400)
    lines = records.tsv.splitlines(keepends=True)
    Path("parts").mkdir()
    Path("parts/part-0").write_bytes(b"".join(lines[:100]).rstrip(b"\n"))
    Path("parts/part-1").write_bytes(b"".join(lines[100:200]))
    Path("parts/part-2").touch()
    Path("more.tsv").write_bytes(b"".join(lines[200:300]))

    output = build(OUT, "parts", "more.tsv", "-", *records.options, stdin=b"".join(lines[300:]))
    assert output.scan() == records.cells


def test_every_file_has_its_own_header():
    Path("a.csv").write_text("id,age\nann,7\n")
    Path("b.csv").write_text("id,age\nbob,8\n")
    assert [cell.row for cell in build(OUT, "a.csv", "b.csv").scan()] == [b"ann", b"bob"]


def test_a_job_has_one_timestamp_the_time_it_ran():
    records = Records.random(20_000)
    before = time.time_ns() // 10**6
    cells = build(OUT, "-", "--columns", records.spec, stdin=records.tsv).scan()
    [timestamp] = {cell.timestamp for cell in cells}
    assert before <= timestamp <= time.time_ns() // 10**6

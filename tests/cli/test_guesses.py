"""Where text can be read in two ways, the job stops, and the cure that it names works."""

import csv
import gzip
import io
from pathlib import Path

import pytest

from harness.program import build, hbulk

OUT = Path("out")
KEY_A = ("--columns", ":key,d:a")
KEY_A_TIME = ("--columns", ":key,d:a,:timestamp")


def test_a_first_record_of_words_is_not_lost_to_the_header(refusal, values):
    text = "FIR,Fir tree\nYEW,Yew tree\n"
    assert "--schema" in refusal("in.csv", text, status=2)
    assert values("in.csv", text, "--schema", "code,tree") == {
        "FIR d:tree": "Fir tree",
        "YEW d:tree": "Yew tree",
    }
    assert values("in.csv", "code,tree\nFIR,Fir\n", "--header") == {"FIR d:tree": "Fir"}


def test_records_above_the_header_are_not_dropped_as_titles(refusal, values):
    text = "1,Ann,\n2,Bob,\nid,name,note\nx9,Di,hi\n"
    assert "--skip-lines 2" in refusal("in.csv", text, "--key", "id", status=2)
    assert len(values("in.csv", text, "--key", "id", "--skip-lines", 2)) == 2


def test_a_header_that_sorting_put_last_is_not_loaded_as_a_row(refusal):
    text = "".join(f"{key},Ann\n" for key in range(500)) + "id,name\n"
    assert "line 501: this is a header" in refusal("in.csv", text, "--schema", "id,name")


def test_one_bad_record_does_not_change_the_delimiter(refusal, values):
    text, schema = "1,a|b\n2,a|c\n3,big,a|b\n", ("--schema", "id,tags")
    assert "--delimiter" in refusal("in.csv", text, *schema, status=2)
    found = values("in.csv", text, *schema, "--delimiter", ",", "--max-bad", 1)
    assert found == {"1 d:tags": "a|b", "2 d:tags": "a|c"}


def test_the_summary_shows_the_layout_and_accounts_for_every_line(built):
    text = 'junk\r\nStaff\r\n\r\nid;note\r\n1;"a\r\nb"\r\n;\r\n\r\n2;c\r\n3\r\n'
    options = ["--key", "id", "--skip-lines", 1, "--max-bad", 1]
    summary = built("in.csv", text, *options).summary
    assert summary["layouts"] == [
        {"format": "csv", "delimiter": ";", "quote": '"', "header": "id;note"}
    ]
    lines = {"read": 10, "continued": 1, "headers": 1, "titles": 1, "skipped": 1, "blank": 3}
    assert (summary["lines"], summary["records_read"]) == (lines, 3)
    printed = hbulk("build", "in.csv", "--dry-run", *options).stderr
    assert "csv, delimiter ';'" in printed
    assert "10 = 3 records + 1 within records + 1 of headers + 1 of titles + 1 skipped" in printed


def test_a_quoted_file_under_another_name_or_in_a_pipe_is_asked_about(refusal, values):
    text, options = '"Fir","tall"\n', ("--delimiter", ",", *KEY_A)
    assert "--quote" in refusal("in.dat", text, *options, status=2)
    assert (
        "--quote" in hbulk("build", "-", "-o", OUT, *options, stdin=text.encode(), status=2).stderr
    )
    assert values("in.dat", text, *options, "--quote", '"') == {"Fir d:a": "tall"}
    assert values("in.dat", text, *options, "--format", "tsv") == {'"Fir" d:a': '"tall"'}


@pytest.mark.parametrize("value", ['5" nail', "two\nlines", "a\ttab"])
@pytest.mark.parametrize("before", [0, 50_000])
def test_tsv_from_pythons_csv_is_asked_about_wherever_its_first_quote_is(
    refusal, values, value, before
):
    text = io.StringIO()
    rows = [*([key, "plain"] for key in range(before)), ["k", value]]
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    message = refusal("in.tsv", text.getvalue(), *KEY_A, "--max-bad", 9, status=2)
    assert f"line {before + 1}: the field" in message
    assert values("in.tsv", text.getvalue(), *KEY_A, "--quote", '"')["k d:a"] == value


def test_a_field_of_epoch_seconds_needs_its_unit(refusal):
    text = "j\t1\t3\nk\t1\t1650000000\n"
    message = refusal("in.tsv", text, *KEY_A_TIME, "--max-bad", "all", status=2)
    assert "line 2" in message
    assert "--timestamp-unit s" in message


@pytest.mark.parametrize(
    ("given", "options", "stored"),
    [
        (1650000000, ["--timestamp-unit", "s"], 1650000000000),
        (1650000000, ["--timestamp-unit", "ms"], 1650000000),
        (1650000000, ["--like", "importtsv"], 1650000000),
        (1650000000000, [], 1650000000000),
        (3, [], 3),
    ],
)
def test_a_timestamp_is_taken_once_its_unit_is_clear(given, options, stored):
    in_field = build(OUT, "-", *KEY_A_TIME, *options, stdin=b"k\t1\t%d\n" % given)
    in_option = build(Path("other"), "-", "--timestamp", given, *KEY_A, *options, stdin=b"k\t1\n")
    assert [cell.timestamp for cell in in_field.scan() + in_option.scan()] == [stored, stored]


def test_the_timestamp_option_in_epoch_seconds_needs_its_unit(refusal):
    message = refusal("in.tsv", "k\t1\n", *KEY_A, "--timestamp", 1650000000, status=2)
    assert "--timestamp-unit s" in message


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ['"flat, small"', "plain"], ids=["later-quote", "no-later-quote"])
@pytest.mark.parametrize("between", [2, 300_000])
def test_a_stray_quote_costs_only_its_own_line(built, line_end, last, between):
    lines = [
        "id,note",
        '0,"loose',
        *(f"{key},ok" for key in range(1, between + 1)),
        f"z,{last}",
        "",
    ]
    output = built("in.csv", line_end.join(lines), "--header", "--max-bad", 1, "--memory", "32M")
    assert (output.summary["records_written"], output.summary["records_rejected"]) == (
        between + 1,
        1,
    )
    assert output.summary["lines"]["blank"] == 0
    assert output.scan("--prefix", "z")[0].value == last.strip('"').encode()
    assert Path("out.rejects").read_text() == '0,"loose\n'


def test_lenient_keeps_a_field_with_text_after_its_closing_quote(refusal, built):
    text = 'id;inn\n1;"The Swan" and stables\n2;"Hop; Vine"\n'
    assert "--lenient" in refusal("in.csv", text)
    output = built("in.csv", text, "--lenient")
    assert [cell.value for cell in output.scan()] == [b'"The Swan" and stables', b"Hop; Vine"]
    assert output.summary["records_altered"] == 1


def test_the_text_of_postgresqls_copy_is_read_exactly(refusal, values):
    text = '1\ta\\nb\\tc\\\\n\\r\\b\\f\\v\n2\t\\N\n3\t\\\\N\n4\t\\101\\x42\\xg\\q"\n'
    assert "--format postgres" in refusal("in.txt", text, *KEY_A, "--escape", "\\")
    assert values("in.txt", text, *KEY_A, "--format", "postgres") == {
        "1 d:a": "a\nb\tc\\n\r\b\f\v",
        "3 d:a": "\\N",
        "4 d:a": 'ABxgq"',
    }


def test_a_last_field_may_end_in_an_escaped_carriage_return(values):
    options = [*KEY_A, "--escape", "\\"]
    assert values("in.tsv", "j\ta\\\r\nk\tb\n", *options) == {"j d:a": "a\r", "k d:a": "b"}
    assert values("in.tsv", "j\ta\\\r\nb\r\n", *options) == {"j d:a": "a\r\nb"}


def test_a_record_with_a_quoted_space_is_not_blank(values):
    assert values("in.csv", 'k,1\n" ",""\n', *KEY_A) == {"k d:a": "1", "  d:a": ""}


@pytest.mark.parametrize("pack", [gzip.compress, bytes], ids=["gzip", "plain"])
def test_the_byte_order_mark_of_a_joined_file_is_no_part_of_a_key(built, pack):
    parts = ["j,1\n", "k,2\n", '"l,m",3\n']
    data = b"".join(pack(part.encode("utf-8-sig")) for part in parts)
    assert [cell.row for cell in built("in.csv", data, *KEY_A).scan()] == [b"j", b"k", b"l,m"]


@pytest.mark.parametrize("charset", ["utf-16le", "utf-16be", "utf-32le", "utf-32be"])
@pytest.mark.parametrize("text", ["k\tжди\n", "k\tyes"])
def test_wide_text_without_a_byte_order_mark_is_asked_about(refusal, built, charset, text):
    assert f"--charset {charset}" in refusal("in.tsv", text.encode(charset), *KEY_A)
    [cell] = built("in.tsv", text.encode(charset), *KEY_A, "--charset", charset).scan()
    assert cell.value == text[2:].strip().encode()


def test_a_backslash_in_shift_jis_is_a_backslash(built):
    data = "j\x01\\N\nk\x01表\\~\n".encode("shift_jis")
    [cell] = built("in.txt", data, *KEY_A, "--format", "hive", "--charset", "SJIS").scan()
    assert (cell.row, cell.value) == (b"k", "表\\~".encode())


def test_a_job_that_rejects_every_record_fails(refusal):
    assert "no record gave a cell" in refusal("in.tsv", "j,1\nk,2\n", *KEY_A, "--max-bad", "all")


@pytest.mark.parametrize("options", [["--lenient"], ["--like", "hive"]])
def test_a_job_that_finds_no_delimiter_fails_though_short_records_may_pass(refusal, options):
    assert "--delimiter" in refusal("in.tsv", "j,1\nk,2\n", *KEY_A, *options)


def test_importtsv_says_that_a_separator_closes_the_line():
    Path("in.tbl").write_text("1|nail|\n")
    words = ["importtsv", "-Dimporttsv.separator=|", "-Dimporttsv.bulk.output=out"]
    columns = "-Dimporttsv.columns=HBASE_ROW_KEY,d:a"
    assert "closes the line" in hbulk(*words, columns, "t", "in.tbl", status=1).stderr
    assert "no record" in hbulk(*words, columns, "t", "in.tbl", "--lenient", status=1).stderr
    hbulk(*words, columns + ",HBASE_ATTRIBUTES_KEY", "t", "in.tbl")
    assert "nail" in hbulk("scan", OUT).stdout


@pytest.mark.parametrize("last", [b"k\t12", b"k", b'k\t"1\n2'])
def test_a_pipe_that_ends_within_a_line_stops_the_job(last):
    options = [*KEY_A, "--quote", '"', "--max-bad", "all"]
    message = hbulk("build", "-", "-o", OUT, *options, stdin=b"j\t1\n" + last, status=1).stderr
    assert "standard input, line 2: the pipe ends" in message
    assert not OUT.exists()


def test_a_partial_schema_does_not_let_columns_follow_a_reordered_header(refusal):
    Path("a.csv").write_text("id,name,city,age\n1,Ann,Oslo,30\n")
    options = ["a.csv", "--header", "--schema", "age int", "--columns", ":key,d:name,d:city,d:age"]
    assert "differs from" in refusal("b.csv", "id,city,name,age\n2,Rome,Bob,40\n", *options)

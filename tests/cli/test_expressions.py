"""--where, --select, --limit and --values, on each kind of source."""

import datetime as dt
import json
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.cells import shown
from harness.databases import Sqlite
from harness.program import build, hbulk

ORDERS = "id,city,qty,price\n1,Oslo,3,1.50\n2,Rome,0,2\n3,Oslo,007,0.25\n"
JOB = [
    *("--where", "qty > 0", "--columns", ":key,d:qty,d:total,d:twice#b"),
    *("--select", "concat(city, '-', lpad(id, 3, '0')) k, qty, price * qty AS total, 2 * qty"),
]
TYPES = ["--schema", "qty int, price decimal(5,2)"]
CELLS = [
    *("Oslo-001 d:qty=3", "Oslo-001 d:total=4.50", "Oslo-001 d:twice=\0\0\0\6"),
    *("Oslo-003 d:qty=7", "Oslo-003 d:total=1.75", "Oslo-003 d:twice=\0\0\0\16"),
]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_text_is_filtered_and_computed_and_the_summary_adds_up(built):
    output = built("in.csv", ORDERS, *JOB, *TYPES)
    assert shown(output.scan()) == CELLS
    assert [output.summary[f"records_{n}"] for n in ("read", "written", "filtered")] == [3, 2, 1]
    printed = hbulk("build", "in.csv", "--dry-run", "-o", "dry", *JOB, *TYPES).stderr
    assert "3 read = 2 written + 1 filtered" in printed


def test_parquet_gives_the_same_cells_and_reads_only_what_is_used():
    prices = pa.array([Decimal("1.50"), Decimal(2), Decimal("0.25")], pa.decimal128(5, 2))
    columns = {"id": [1, 2, 3], "city": ["Oslo", "Rome", "Oslo"], "price": prices}
    columns |= {
        "qty": pa.array([3, 0, 7], pa.int32()),
        "wide": pa.array([Decimal(1)] * 3, pa.decimal256(50, 0)),
    }
    pq.write_table(pa.table(columns), "in.parquet")
    assert shown(build(Path("out"), "in.parquet", *JOB).scan()) == CELLS


def test_a_query_gives_the_same_cells():
    with Sqlite() as database:
        database.execute("CREATE TABLE t (id integer, city text, qty integer, price text);")
        database.execute(
            "INSERT INTO t VALUES (1,'Oslo',3,'1.50'), (2,'Rome',0,'2'), (3,'Oslo',7,'.25');"
        )
        source = ["--odbc", database.connection, "--query", "SELECT * FROM t"]
        assert shown(build(Path("out"), *source, *JOB, *TYPES).scan()) == CELLS


def test_values_give_the_same_cells():
    rows = "(1, 'Oslo', 3, 1.5), (2, 'Rome', 0, 2), (3, 'Os' || 'lo', 7, 0.25)"
    names = ["--schema", "id, city, qty, price"]
    assert shown(build(Path("out"), "--values", rows, *names, *JOB).scan()) == CELLS


def test_json_is_read_at_any_depth_and_keeps_its_numbers_as_written(values):
    text = (
        '{"id":1,"user":{"Name":"Ann","tags":[{"n":1.50}]},"x":0}\n{"id":2,"user":null,"new":1}\n'
    )
    select = "id, user.name, user.tags[0].n, user['tags'] AS all, user.none.deeper"
    assert values("in.jsonl", text, "--select", select) == {
        "1 d:name": "Ann",
        "1 d:n": "1.50",
        "1 d:all": '[{"n":1.50}]',
    }
    assert values("in.jsonl", text, "--where", "user IS NULL") == {"2 d:new": "1"}
    assert values("in.jsonl", text, "--select", "*, -id AS m", "--where", "id = 2") == {
        "2 d:new": "1",
        "2 d:m": "-2.0",
    }


def test_a_selected_field_is_stored_as_written_and_keeps_its_name(values):
    text = "Id,Zip,n\na,007,1.50\n"
    assert values("in.csv", text, "--select", "id, zip, N AS m") == {
        "a d:Zip": "007",
        "a d:m": "1.50",
    }


def test_computed_fields_take_every_role(built):
    select = "named_struct('a', id, 'b', 7) k, str_to_map(tags, ';', '=') m,"
    select += "day + 1000 ts, id = 'x' gone"
    options = ["--select", select, "--schema", "day bigint", "--columns", ":key,t:,:timestamp,-"]
    cells = built(
        "in.csv", "id,tags,day\na,p=1;q=2,5\nx,,6\n", *options, "--delete-field", "gone"
    ).scan("--raw")
    assert [(c.row, c.qualifier, c.timestamp, c.type) for c in cells] == [
        (b"a\x027", b"p", 1005, "Put"),
        (b"a\x027", b"q", 1005, "Put"),
        (b"x\x027", b"", 1006, "DeleteFamily"),
    ]


def test_a_field_is_checked_only_when_it_is_read(built, refusal):
    text = "id,n\na,1\ntotal,one\nb,x\n"
    options = ["--schema", "n int", "--where", "id <> 'total' AND n > 0"]
    assert "line 4: field 'n': 'x' does not fit the type int" in refusal("in.csv", text, *options)
    summary = built("in.csv", text, *options, "--max-bad", 1).summary
    assert [summary[f"records_{n}"] for n in ("written", "filtered", "rejected")] == [1, 1, 1]
    assert Path("out.rejects").read_text() == "b,x\n"
    summary = built("in.csv", text, *options, "--lenient").summary
    assert [summary[f"records_{n}"] for n in ("written", "filtered", "altered")] == [1, 2, 1]


@pytest.mark.parametrize(
    ("value", "kind", "cast"),
    [
        ("'1.9'", "int", "1"),
        ("300", "tinyint", "44"),
        ("1.255", "decimal(3,2)", "1.26"),
        ("'abc'", "varchar(2)", "ab"),
        ("'yes'", "boolean", "true"),
        ("'2024-05-17 10:00:00'", "date", "2024-05-17"),
        ("array(1.5)", "array<int>", "1"),
    ],
)
def test_fit_refuses_what_cast_would_lose(values, refusal, value, kind, cast):
    options = ["--header", "--select", f"k, fit({value} AS {kind}) v"]
    assert "does not fit the type" in refusal("in.csv", "k,v\na,b\n", *options)
    assert values("in.csv", "k,v\na,b\n", *options, "--lenient") == {"a d:v": cast}


def test_a_filter_on_folders_opens_no_other_file():
    write({"t/dt=2024-05-01/n=9/0.csv": "\0broken", "t/dt=2024-05-02/n=9/0.csv": "\0broken"})
    write({"t/dt=2024-05-02/n=10/0.csv": "id,v\na,1\nb,2\n"})
    where = "v < 2 AND dt > DATE '2024-05-01' AND n > '9'"
    output = build(Path("out"), "t", "--schema", "n int", "--header", "--where", where)
    assert shown(output.scan()) == ["a d:dt=2024-05-02", "a d:n=10", "a d:v=1"]
    assert (output.summary["excluded_files"], output.summary["records_read"]) == (2, 2)


def test_a_condition_that_also_reads_the_file_skips_no_folder():
    write({"t/n=1/0.csv": "id,v\na,1\n", "t/n=2/0.csv": "id,v\nb,2\n"})
    assert len(build(Path("out"), "t", "--where", "n = 2 OR v = 1").scan()) == 4
    assert build(Path("none"), "t", "--where", "n = 3").scan() == []


def test_each_file_may_order_its_header_in_its_own_way():
    write({"t/0.csv": "id,v\na,1\n", "t/1.csv": "v,id\n2,b\n"})
    options = ["--select", "upper(id), v", "--columns", ":key,d:v"]
    assert shown(build(Path("out"), "t", *options).scan()) == ["A d:v=1", "B d:v=2"]


@pytest.mark.parametrize("limit", [0, 1, 30000])
def test_a_limit_keeps_the_first_records_and_reads_no_further(built, limit):
    text = "id,v\n" + "".join(f'{i:06},"a\nb"\n' for i in range(70000)) + "bad\n"
    output = built("in.csv", text, "--where", "id % 2 = 0", "--limit", limit)
    assert [int(cell.row) for cell in output.scan()] == list(range(0, 2 * limit, 2))
    read = max(2 * limit - 1, 0)
    assert (output.summary["records_read"], output.summary["lines"]["read"]) == (read, 1 + 2 * read)
    assert output.summary["lines"]["blank"] == 0


def test_the_current_time_is_the_clocks_and_not_the_timestamp_of_the_cells(built):
    before = dt.datetime.now(dt.UTC).timestamp()
    [cell] = built("in.csv", "k,v\na,b\n", "--select", "k, unix_timestamp()").scan()
    assert int(before) <= int(cell.value) <= dt.datetime.now(dt.UTC).timestamp()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (
            "qty >",
            "--where: character 6: expected a field, a value or a function, but found the end",
        ),
        (
            "qty > 1 AND ctiy = 'x'",
            "character 13: there is no field named 'ctiy'; did you mean 'city'?",
        ),
        (
            "lenght(city) > 1",
            "character 1: hbulk lacks the function 'lenght'; did you mean 'length'?",
        ),
        ("city = 'it''s'", "write a quote in a string as \\'"),
        ("city", "compare it with a value"),
        ("substr(city) = ''", "substr takes 2 to 3 arguments, and not 1"),
        ("id = 9007199254740993", "cast the string to bigint"),
        ("city RLIKE '[a&&b]'", "hbulk lacks '&&b]' in a regular expression"),
        ("date_format(city, 'YYYY') = ''", "yyyy is the year"),
        ("(" * 5000 + "TRUE" + ")" * 5000, "the limit of 100 levels"),
        ("1" + "+1" * 5000 + " > 0", "the limit of 100 levels"),
        (
            "CASE " * 40 + "1" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END" * 40,
            "the limit of 100,000 parts",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_expression_gets_its_position_and_a_cure(refusal, where, message):
    assert message in refusal("in.csv", ORDERS, "--where", where, status=2)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("cast('2024-05-17T09:30:00Z' AS timestamp)", "Hive would drop its time or zone"),
        ("repeat(city, 2000000000)", "the computed values take more than"),
        ("lpad('🙂', 1, 'x')", "in half"),
        ("date_add('9999-12-31', 1)", "outside the years 0 to 9999"),
        ("repeat('a', 60) || id RLIKE '^(a|aa)+$'", "too many steps"),
    ],
)
def test_a_value_that_cannot_be_computed_is_a_bad_record(refusal, value, message):
    printed = refusal("in.csv", ORDERS, "--select", f"id, {value}", "--lenient")
    assert "in.csv, line 2: " in printed and message in printed


def test_records_may_not_outgrow_the_memory(refusal):
    text = "id,v\n" + "".join(f"{i},x\n" for i in range(20000))
    options = ["--select", "id, repeat(v, 100000)", "--memory", "32M"]
    assert "give more --memory" in refusal("in.csv", text, *options, status=2)


def test_splits_sample_the_computed_keys():
    write({"in.jsonl": "".join(json.dumps({"id": i, "v": 1}) + "\n" for i in range(1000))})
    keys = hbulk("splits", "in.jsonl", "--select", "concat('k', id), v", "--regions", 3).stdout
    assert [key[0] for key in keys.split()] == ["k", "k"]

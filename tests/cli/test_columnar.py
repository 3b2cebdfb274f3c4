"""Parquet, ORC and Arrow, in and out. DuckDB is the independent reader."""

import datetime as dt
import io
import json
import random
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from harness.program import PROGRAM, build, hbulk, report, scan

FORMATS = ["parquet", "orc", "arrow", "arrows"]
every_format = pytest.mark.parametrize("form", FORMATS)


def saved(table, form="parquet", **options):
    table, out = pa.table(table), io.BytesIO()
    if form == "parquet":
        pq.write_table(table, out, **options)
    elif form == "orc":
        pyarrow.orc.write_table(table, out, **options)
    else:
        with (pa.ipc.new_file if form == "arrow" else pa.ipc.new_stream)(out, table.schema) as w:
            w.write_table(table, max_chunksize=1000)
    return out.getvalue()


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def shown(output):
    return {(b"%s %s:%s" % c[:3]).decode(): c.value.decode("latin-1") for c in output.scan()}


@every_format
def test_the_same_rows_give_the_same_files_as_from_text(built, form):
    schema = (
        "id struct<a:string,b:int>, n bigint, x double, ok boolean, price decimal(9,2), day date,"
        " at timestamp, parts array<int>, tags map<string,int>, note string"
    )
    text = (
        "u\x021\t-5\t1.5E10\ttrue\t7.10\t2024-02-29\t2024-05-17 09:30:00.25\t1\x02\\N\tp\x031\t\n"
        "v\x022\t\\N\t3.0\tfalse\t-0.05\t1969-12-31\t1969-12-31 23:59:58\t\t\tgröße\n"
    )
    table = {
        "id": pa.array(
            [{"a": "u", "b": 1}, {"a": "v", "b": 2}], pa.struct({"a": pa.string(), "b": pa.int32()})
        ),
        "n": [-5, None],
        "x": [1.5e10, 3.0],
        "ok": [True, False],
        "price": pa.array([Decimal("7.10"), Decimal("-0.05")], pa.decimal128(9, 2)),
        "day": [dt.date(2024, 2, 29), dt.date(1969, 12, 31)],
        "at": [dt.datetime(2024, 5, 17, 9, 30, 0, 250000), dt.datetime(1969, 12, 31, 23, 59, 58)],
        "parts": pa.array([[1, None], []], pa.list_(pa.int32())),
        "tags": pa.array([[("p", 1)], []], pa.map_(pa.string(), pa.int32())),
        "note": ["", "größe"],
    }
    for columns in [], ["--columns", ":key,d:n#b,d:x#b,d:ok#b,d:p#b,d:day,:timestamp,d:l,m:#s:b,-"]:
        columns += ["--any-timestamp"]
        if len(columns) > 1:  # No cell has a timestamp before 1970.
            text = text.replace("1969-12-31 23", "1970-01-01 23")
            table["at"][1] = dt.datetime(1970, 1, 1, 23, 59, 58)
        expected = built("in.tsv", text, "--schema", schema, "--null", "\\N", *columns).manifest
        output = built("no-ending", saved(table, form), *columns)
        assert output.manifest == expected
        assert output.summary["layouts"][0]["format"] == form.removesuffix("s")


MOMENT = 1715938200  # 2024-05-17 09:30:00 in UTC.
VALUES = {
    "uint8": (pa.array([255], pa.uint8()), "255"),
    "uint32": (pa.array([2**32 - 1], pa.uint32()), "4294967295"),
    "uint64": (pa.array([2**64 - 1], pa.uint64()), "18446744073709551615"),
    "half": (pa.array([1.5], pa.float32()).cast(pa.float16()), "1.5"),
    "float": (pa.array([0.1], pa.float32()), "0.1"),
    "nan": (pa.array([float("nan")]), "NaN"),
    "decimal32": (pa.array([Decimal("-1.5")], pa.decimal32(5, 3)), "-1.500"),
    "decimal256": (pa.array([Decimal("-" + "9" * 38)], pa.decimal256(38)), "-" + "9" * 38),
    "date64": (pa.array([-86400000], pa.date64()), "1969-12-31"),
    "seconds": (pa.array([MOMENT], pa.timestamp("s")), "2024-05-17 09:30:00"),
    "nanos": (pa.array([-1], pa.timestamp("ns")), "1969-12-31 23:59:59.999999999"),
    "zoned": (pa.array([MOMENT * 1000], pa.timestamp("ms", "Asia/Tokyo")), "2024-05-17 09:30:00"),
    "time": (pa.array([dt.time(9, 30, 0, 5)]), "09:30:00.000005"),
    "uuid": (
        pa.array([uuid.UUID(int=2**127 + 10).bytes], pa.uuid()),
        str(uuid.UUID(int=2**127 + 10)),
    ),
    "dictionary": (pa.array(["other", "b"]).dictionary_encode()[1:], "b"),
    "large": (pa.array(["x"], pa.large_string()), "x"),
    "view": (pa.array(["longer than twelve"], pa.string_view()), "longer than twelve"),
    "bytes": (pa.array([b"\0\xff"], pa.binary(2)), "\0\xff"),
    "fixed list": (pa.array([[0, 0], [1, 2]], pa.list_(pa.int8(), 2))[1:], "1\x022"),
    "nested": (pa.array([[{"a": [1.0, None], "b": b"\1"}]]), "1.0\x04\\N\x03AQ=="),
}


@pytest.mark.parametrize("form", ["parquet", "arrows"])
def test_every_type_is_stored_exactly(built, form):
    table = {"id": ["k"], "none": [None], **{name: array for name, (array, _) in VALUES.items()}}
    assert shown(built("in", saved(table, form))) == {f"k d:{n}": v for n, (_, v) in VALUES.items()}


def test_a_schema_retypes_columns_and_with_columns_picks_them(built, refusal):
    data = saved(
        {"a": [[1, 2]], "id": [7], "n": ["12"], "odd": pa.array([None], pa.decimal256(60))}
    )
    assert "'odd' has the type 'decimal256(60, 0)'" in refusal("in", data)
    words = ["--schema", "id, n smallint, a array<string>", "--columns", ":key,d:n#b,d:a"]
    assert shown(built("in", data, *words)) == {"7 d:a": "1\x022", "7 d:n": "\0\x0c"}
    words = ["--schema", "id, a int", "--columns", ":key,d:a"]
    assert "'a' is array<bigint> in in, and cannot be read as int" in refusal(
        "in", data, *words, status=2
    )


def int96(times, unit):
    table = {"id": list(range(len(times))), "at": pa.array(times, pa.timestamp(unit))}
    return saved(table, use_deprecated_int96_timestamps=True)


def test_int96_keeps_both_far_years_and_nanoseconds(built):
    far = shown(built("in", int96([dt.datetime(9999, 12, 31, 23, 59, 59, 999999)], "us")))
    assert far == {"0 d:at": "9999-12-31 23:59:59.999999"}
    assert shown(built("in", int96([1], "ns"))) == {"0 d:at": "1970-01-01 00:00:00.000000001"}


def test_a_far_timestamp_in_orc_is_refused_and_not_shifted(refusal):
    data = saved(
        {"id": [1], "at": pa.array([dt.datetime(9999, 12, 31)], pa.timestamp("us"))}, "orc"
    )
    assert "'at' has timestamps outside the years 1678 to 2261" in refusal("in", data)


def marked(marks, columns, writer=None, **options):
    out = io.BytesIO()
    table = pa.table({"id": ["k"], **columns})
    with pq.ParquetWriter(out, table.schema, **options) as w:
        w.write_table(table)
        w.add_key_value_metadata(marks)
    return out.getvalue().replace(b"parquet-cpp", writer or b"parquet-cpp")


def test_the_marks_of_an_older_calendar_are_heeded(built, refusal):
    day, hive = {"v": pa.array([-719164], pa.date32())}, b"parquet-mr "
    legacy = {"org.apache.spark.version": "3.5.1", "org.apache.spark.legacyDateTime": ""}
    for data in (
        marked(legacy, day),
        marked({"org.apache.spark.version": "2.4.8"}, day),
        marked({"writer.date.proleptic": "false"}, day, hive),
    ):
        assert shown(built("in", data)) == {"k d:v": "0001-01-01"}
    assert shown(built("in", marked({"org.apache.spark.version": "3.5.1"}, day))) == {
        "k d:v": "0000-12-30"
    }
    assert "in, row 1: field 'v': a date before 1582" in refusal("in", marked({}, day, hive))
    assert "before 1900" in refusal("in", marked(legacy, {"v": [dt.datetime(1800, 1, 1)]}))


def test_hives_timestamps_are_read_on_its_writers_clock(built):
    times = {"v": pa.array([MOMENT], pa.timestamp("s"))}
    data = marked(
        {"writer.time.zone": "America/New_York"},
        times,
        b"parquet-mr ",
        use_deprecated_int96_timestamps=True,
    )
    assert shown(built("in", data)) == {"k d:v": "2024-05-17 05:30:00"}


def test_files_may_differ_in_columns_and_folders_add_fields():
    write(
        {
            "t/dt=a%2Fb/0.parquet": saved({"id": [1], "v": ["x"], "late": [None]}),
            "t/dt=a%2Fb/000001_0": b"",
            "t/dt=c/0.orc": saved({"late": [2.5], "V": ["y"], "id": [2]}, "orc"),
            "t/dt=__HIVE_DEFAULT_PARTITION__/0.parquet": saved({"id": [3], "v": ["z"]}),
            "t/_SUCCESS": b"",
        }
    )
    assert shown(build(Path("out"), "t", "--key", "id")) == {
        "1 d:dt": "a/b",
        "1 d:v": "x",
        "2 d:dt": "c",
        "2 d:late": "2.5",
        "2 d:v": "y",
        "3 d:v": "z",
    }


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (
            {"t/b.parquet": saved({"id": [2], "v": ["x"]})},
            "'v' is bigint in t/a.parquet, but string in t/b.parquet",
        ),
        ({"t/b.parquet": b""}, "t/b.parquet is empty"),
        ({"t/b.csv": b"id,v\n2,3\n"}, "t/b.csv is text"),
        ({"t/0.csv": b"id,v\n2,3\n"}, "t/a.parquet is a Parquet file, not text"),
        ({"t/_delta_log/0.json": b"{}"}, "t is a Delta table"),
        ({"_delta_log/0.json": b"{}"}, "is a Delta table"),
    ],
    ids=["clash", "empty", "text after", "text before", "delta", "inside delta"],
)
def test_an_input_that_is_not_one_plain_table_is_refused(other, message):
    write({"t/a.parquet": saved({"id": [1], "v": [1]}), **other})
    assert message in hbulk("build", "t", "-o", "out", status=1).stderr
    assert not Path("out").exists()


@every_format
def test_a_cut_file_is_refused_whatever_max_bad_allows(refusal, form):
    data = saved({"id": list(range(5000)), "v": ["x"] * 5000}, form)
    for size in len(data) - 8, len(data) // 2, 100:
        assert "in is cut short or damaged" in refusal("in", data[:size], "--max-bad", "all")


def test_an_arrow_file_is_read_without_threads_that_outlive_its_reader(refusal):
    data = saved({"id": list(range(5000))}, "arrow")[:-8]
    for _ in range(40):
        assert "cut short" in refusal("in", data)


def test_a_changed_page_fails_its_checksum(refusal):
    data = saved(
        {"id": ["k"], "v": ["genuine"]},
        compression="none",
        write_page_checksum=True,
        write_statistics=False,
    )
    assert "in is cut short or damaged" in refusal("in", data.replace(b"genuine", b"spoiled"))


def test_an_encrypted_file_is_refused_by_name(refusal):
    duckdb.sql(
        "SET force_mbedtls_unsafe = 'true'; PRAGMA add_parquet_key('k', '0123456789112345');"
        "COPY (SELECT 1 id, 2 v) TO 'secret' (FORMAT parquet, ENCRYPTION_CONFIG {footer_key: 'k'})"
    )
    assert "in is encrypted" in refusal("in", Path("secret").read_bytes())


def test_a_bad_value_has_its_file_row_and_column_and_can_be_set_aside(built, refusal):
    data = saved({"id": list(range(30000)), "n": [300 if i == 25000 else 1 for i in range(30000)]})
    assert "in, row 25001: field 'n': '300' does not fit" in refusal(
        "in", data, "--schema", "n tinyint"
    )
    summary = built("in", data, "--schema", "n tinyint", "--max-bad", 1).summary
    assert (summary["records_written"], summary["records_rejected"]) == (29999, 1)
    assert Path("out.rejects").read_text() == "25000\t300\n"


def test_a_stream_comes_through_a_pipe_and_must_be_whole():
    table = {"id": list(range(2500)), "v": ["x"] * 2500}
    stream = saved(table, "arrows")
    assert build(Path("out"), "-", stdin=stream).summary["cells"] == 2500
    for data, status, message in (
        (stream[:-8], 1, "lacks its end mark"),
        (stream + stream, 1, "more follows"),
        (saved(table), 2, "is a pipe"),
    ):
        assert message in hbulk("build", "-", "-o", "no", stdin=data, status=status).stderr


@pytest.mark.parametrize("form", ["parquet", "orc"])
def test_one_huge_row_group_keeps_its_order_within_the_memory(form):
    rng, rows = random.Random(1), 1_500_000
    table = {"id": pa.array(range(rows)), "k": pa.array(range(0, 7 * rows, 7))}
    for name in "ab":
        table[name] = pa.FixedSizeBinaryArray.from_buffers(
            pa.binary(60), rows, [None, pa.py_buffer(rng.randbytes(60 * rows))]
        ).cast(pa.binary())
    huge = {"row_group_size": rows} if form == "parquet" else {"stripe_size": 1 << 30}
    write({"in": saved(table, form, **huge)})
    command = ["time", "-o", "peak", "-f", "%M", PROGRAM, "build", "in", "-o", "out"]
    subprocess.run([*command, "--memory", "128M"], check=True, capture_output=True)
    assert int(Path("peak").read_text()) / 1024 <= 128
    for row in 0, 777_777, rows - 1:
        expected = [table["a"][row].as_py(), table["b"][row].as_py(), b"%d" % (7 * row)]
        assert [cell.value for cell in scan("out", "--row", row)] == expected


def test_a_batch_beyond_the_memory_is_refused_with_the_cure(refusal):
    data = saved({"id": ["k"] * 20, "v": ["x" * (1 << 20)] * 20}, "arrow")
    assert "in: decoding it takes more than 16" in refusal("in", data, "--memory", "64M", status=2)


def test_splits_and_bench_take_parquet():
    write({"in": saved({"id": [f"{i:04}" for i in range(1000)], "v": [1] * 1000})})
    assert hbulk("splits", "in", "--regions", 2).stdout == "0500\n"
    assert report("bench", "in", "--compression", "none")["results"][0]["cells"] == 1000


HFILES = "SET hive.hbase.generatehfiles=true; SET hfile.family.path=out/d;"
HANDLER = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"


@pytest.mark.parametrize(
    ("form", "names"), [("parquet", ["N", "extra", "k"]), ("orc", ["_col1", "_col2", "_col0"])]
)
def test_hive_reads_its_tables_without_spark(form, names):
    columns = dict(zip(names, [[7], ["e"], ["a"]], strict=True))
    write({"t/0": saved(dict(sorted(columns.items())), form)})
    hbulk(
        "hive",
        "-e",
        f"""{HFILES} CREATE EXTERNAL TABLE s (k string, n int, unused string, added int)
        STORED AS {form} LOCATION 'file://{Path("t").resolve()}';
        CREATE TABLE h (k string, n double, added int) {HANDLER}
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,d:n,d:added');
        INSERT INTO h SELECT k, n, added FROM s""",
    )
    assert [(c.row, c.qualifier, c.value) for c in scan("out")] == [(b"a", b"n", b"7.0")]


def test_pigs_loaders_become_plain_imports_with_pigs_habits(built):
    script = """r = LOAD 'in' USING org.apache.parquet.pig.ParquetLoader() AS (v:chararray, k:long);
        s = FOREACH r GENERATE k, v; STORE s INTO 'hbase://t' USING HBaseStorage('d:v');"""
    words = [
        "--like",
        "pig",
        "--format",
        "parquet",
        "--schema",
        "v string, k bigint",
        "--columns",
        "d:v,:key",
    ]
    printed = hbulk("pig", "-x", "local", "-e", script, "--explain").stdout
    assert all(word in printed for word in words)
    data = saved({"k": ["x", None], "v": [1, 2]})
    assert shown(built("in", data, *words)) == {"1 d:v": "x", "2 d:v": ""}


SCHEMA = (
    "id int, x float, ok boolean, price decimal(9,2), day date, at timestamp, raw binary,"
    " parts array<string>, home struct<city:string,zip:int>, tags map<string,bigint>"
)
MAPPING = ["--schema", SCHEMA, "--columns", ":key,d:x#b,d:ok,d:p#b,d:day,d:at,d:raw#b,d:l,d:h,m:"]
RECORDS = [
    {
        "id": 1,
        "x": 0.5,
        "ok": True,
        "price": 7.1,
        "day": "2024-02-29",
        "at": "2024-05-17 09:30:00.25",
    }
    | {
        "raw": "AP8=",
        "parts": ["a", None],
        "home": {"city": "Köln", "zip": 5},
        "tags": {"p": 2**40},
    },
    {"id": 2, "ok": False},
]


@pytest.fixture
def records(built):
    return built("in.jsonl", "".join(json.dumps(record) + "\n" for record in RECORDS), *MAPPING)


@pytest.mark.parametrize("ending", [*FORMATS, "jsonl", "csv"])
def test_an_export_is_imported_as_the_same_cells(records, ending):
    options = [*MAPPING, *(["--null", ""] if ending == "csv" else [])]
    hbulk("scan", records.path, *options, "-o", f"export.{ending}")
    again = build(
        Path("again"), f"export.{ending}", *options, "--timestamp", records.scan()[0].timestamp
    )
    assert again.manifest == records.manifest


def test_duckdb_reads_typed_records_and_cells(records):
    hbulk("scan", records.path, *MAPPING, "-o", "records.parquet")
    assert duckdb.sql("FROM 'records.parquet'").fetchall() == [
        (
            *(
                1,
                0.5,
                True,
                Decimal("7.10"),
                dt.date(2024, 2, 29),
                dt.datetime(2024, 5, 17, 9, 30, 0, 250000),
            ),
            *(b"\0\xff", ["a", None], {"city": "Köln", "zip": 5}, {"p": 2**40}),
        ),
        (2, None, False, None, None, None, None, None, None, {}),
    ]
    hbulk("scan", records.path, "-o", "cells.parquet")
    assert duckdb.sql("FROM 'cells.parquet'").fetchall() == [(*c[:6], None) for c in records.scan()]


def test_arrow_on_standard_output_is_a_stream(records):
    data = subprocess.check_output([PROGRAM, "scan", records.path, *MAPPING, "--format", "arrow"])
    assert pa.ipc.open_stream(data).read_all()["id"].to_pylist() == [1, 2]


@every_format
def test_an_export_of_no_rows_has_its_columns(records, form):
    hbulk("scan", records.path, *MAPPING, "--prefix", "none", "-o", f"empty.{form}")
    assert report("build", f"empty.{form}", *MAPPING, "-o", "again")["records_read"] == 0


def test_an_export_is_whole_or_absent_and_replaces_nothing_unasked(built):
    output = built("in.tsv", b"a\tgood\nb\t\xff\n", "--schema", "k,v", "--charset", "binary")
    words = ["scan", output.path, "--schema", "k,v", "-o", "x.parquet"]
    write({"x.parquet": b"earlier"})
    before = set(Path().iterdir())
    assert "--overwrite" in hbulk(*words, status=1).stderr
    assert (
        "row 'b': field 'v': '\\xFF' is not UTF-8" in hbulk(*words, "--overwrite", status=1).stderr
    )
    assert (set(Path().iterdir()), Path("x.parquet").read_bytes()) == (before, b"earlier")
    hbulk(*words, "--overwrite", "--charset", "binary")
    assert pq.read_table("x.parquet")["v"].to_pylist() == [b"good", b"\xff"]
    assert "gives no format" in hbulk("scan", output.path, "-o", "x.txt", status=2).stderr

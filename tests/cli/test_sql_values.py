"""A query's rows and values arrive exactly as the database has them, or the job stops."""

import contextlib
import datetime
import json
import random
import re
import sqlite3
import struct
import subprocess
from pathlib import Path

import pytest

from harness.databases import Postgres
from harness.program import PROGRAM, build, hbulk

OUT = Path("out")


def on(*names):
    return pytest.mark.parametrize("database", names, indirect=True)


def load(database, query, *options, more=""):
    source = ["--odbc", f"{database.connection};{more}", "--query", query]
    return build(OUT, *source, "--overwrite", *options).scan()


def column(database, query, *options, more=""):
    """The values of a result with a number and one more column, in the order of the numbers."""
    cells = load(database, query, *options, more=more)
    return [cell.value for cell in sorted(cells, key=lambda cell: int(cell.row))]


def fill(database, kind, literals):
    rows = ",".join(f"({number}, {literal})" for number, literal in enumerate(literals))
    database.execute(f"CREATE TABLE t (id INT, v {kind}); INSERT INTO t VALUES {rows};")


def finite(code, count):
    rng = random.Random(code)
    numbers = (struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0] for _ in range(count))
    return [number for number in numbers if 1e-37 < abs(number) < 1e300]


@on("sqlite")
def test_sqlites_reals_keep_all_their_bits(database):
    numbers = [0.1, 1.0, 0.1 + 0.2, 1e20, 5e-324, *finite(">d", 2000)]
    with contextlib.closing(sqlite3.connect(database.path)) as connection, connection:
        connection.execute("CREATE TABLE t (id INT, v REAL)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", enumerate(numbers))
    found = column(database, "SELECT * FROM t")
    assert found[:4] == [b"0.1", b"1.0", b"0.30000000000000004", b"1.0e+20"]
    assert list(map(float, found)) == numbers


@on("postgresql", "mariadb")
@pytest.mark.parametrize(("kind", "code"), [("FLOAT4", ">f"), ("FLOAT8", ">d")])
def test_floats_keep_all_their_bits(database, kind, code):
    numbers = [16777216.0, 1234567.0, *finite(code, 2000)]
    fill(database, kind, (f"{number:.17e}" for number in numbers))
    more = "options=-c extra_float_digits=0" if isinstance(database, Postgres) else ""
    expected = [struct.pack(code, number) for number in numbers]
    found = column(database, "SELECT * FROM t", more=more)
    assert [struct.pack(code, float(text)) for text in found] == expected
    assert column(database, "SELECT * FROM t", "--columns", ":key,d:v#b", more=more) == expected


@on("sqlite")
@pytest.mark.parametrize("kind", ["BLOB", "LONGBLOB", "TEXT", ""])
def test_sqlites_text_and_blobs_are_not_taken_for_each_other(database, kind):
    fill(database, kind, ["'X''41'''", "x'41'", "CAST(x'610062' AS TEXT)", "x''", "''"])
    assert column(database, "SELECT * FROM t") == [b"X'41'", b"A", b"a\0b", b"", b""]


@on("sqlite")
def test_a_blob_in_a_text_column_needs_a_binary_charset(database):
    fill(database, "TEXT", ["x'ff'"])
    source = ["--odbc", database.connection, "--query", "SELECT * FROM t"]
    assert "--charset binary" in hbulk("build", *source, "-o", OUT, status=1).stderr
    assert column(database, "SELECT * FROM t", "--charset", "binary") == [b"\xff"]


@pytest.mark.parametrize(
    ("database", "kind", "texts"),
    [
        ("postgresql", "DATE", ["infinity", "-infinity", "0044-03-15 BC", "12345-01-02"]),
        (
            "postgresql",
            "TIMESTAMP",
            ["infinity", "0044-03-15 12:00:00.5 BC", "12345-01-02 03:04:05"],
        ),
        ("postgresql", "TIME", ["24:00:00", "03:04:05.000001"]),
        ("postgresql", "TIMETZ", ["03:04:05+05:30"]),
        ("postgresql", "NUMERIC", ["NaN", "1.50", "1" * 60 + "." + "2" * 60]),
        ("postgresql", "UUID", ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"]),
        ("postgresql", "TEXT", ["a\nb\r\nc"]),
        ("postgresql", "INT[]", ["{1,NULL}"]),
        ("mariadb", "DATE", ["0000-00-00", "2020-00-00", "0001-01-01"]),
        ("mariadb", "DATETIME(6)", ["0000-00-00 00:00:00.000000", "2020-01-02 03:04:05.000010"]),
        ("mariadb", "TIME(3)", ["-838:59:59.000", "-00:00:00.500", "100:04:05.120"]),
        ("mariadb", "BIGINT UNSIGNED", [str(2**64 - 1)]),
        ("mariadb", "BIGINT", [str(-(2**63))]),
        ("mariadb", "INT(5) ZEROFILL", ["00042"]),
        ("mariadb", "DECIMAL(65,30)", ["-" + "1" * 35 + "." + "2" * 30]),
        ("mariadb", "FLOAT(7,2)", ["1.50"]),
        ("mariadb", "YEAR", ["2020"]),
        ("mariadb", "SET('a', 'b')", ["a,b", ""]),
        ("mariadb", "TEXT", ["x" * 511, "x" * 512, "x" * 513]),
    ],
    indirect=["database"],
)
def test_a_value_is_the_text_that_the_databases_client_shows(database, kind, texts):
    fill(database, kind, (f"'{text}'" for text in texts))
    assert column(database, "SELECT * FROM t") == [text.encode() for text in texts]


@on("postgresql")
def test_postgresqls_query_is_sent_as_it_is_written(database):
    query = """SELECT 1, '{"a": 1}'::jsonb ? 'a' AS v"""
    assert column(database, query) == [b"true"]


@on("postgresql")
def test_postgresqls_settings_for_printing_change_no_value(database):
    more = "options=-c DateStyle=German -c bytea_output=escape"
    query = r"SELECT 1, '02.01.2020'::date AS day, '\x005cff'::bytea AS bytes"
    assert column(database, query, more=more) == [b"\0\\\xff", b"2020-01-02"]


@on("postgresql")
@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu", "America/New_York"])
def test_postgresqls_instants_are_in_utc_whatever_the_sessions_zone(database, zone):
    texts = ["infinity", "-infinity", "2023-11-05 05:30:00", "2023-11-05 06:30:00.25"]
    texts += ["0001-01-01 00:00:00", "0001-12-31 23:59:59 BC", "0401-02-29 23:00:00.5 BC"]
    texts += ["1800-01-01 00:00:00", "2000-02-29 23:00:00", "294275-12-31 23:00:00"]
    fill(database, "TIMESTAMPTZ", (f"'{text}'" for text in texts))
    found = column(database, "SELECT * FROM t", more=f"options=-c TimeZone={zone}")
    assert found == [text.encode() for text in texts]


@pytest.fixture
def in_new_york(database):
    """Gives new sessions a zone whose clocks went back at 06:00 UTC on 2023-11-05."""
    if isinstance(database, Postgres):
        change = "ALTER DATABASE postgres SET timezone = '{}';"
    else:
        change = "SET GLOBAL time_zone = '{}';"
        if database.execute("SELECT COUNT(*) FROM mysql.time_zone_name;") == "0\n":
            rules = "/usr/share/zoneinfo/America/New_York"
            command = ["mariadb-tzinfo-to-sql", rules, "America/New_York"]
            database.execute("USE mysql;\n" + subprocess.check_output(command, text=True))
    database.execute(change.format("America/New_York"))
    yield
    database.execute(change.format("UTC" if isinstance(database, Postgres) else "+00:00"))


@on("postgresql", "mariadb")
@pytest.mark.usefixtures("in_new_york")
def test_a_condition_is_in_the_servers_zone_and_an_instant_is_in_utc(database):
    is_postgres = isinstance(database, Postgres)
    texts = [f"2023-11-05 {hour:02}:30:00" for hour in range(9)]
    database.execute(
        ("SET TIME ZONE 'UTC';" if is_postgres else "SET time_zone = '+00:00';")
        + f"CREATE TABLE t (id INT, v {'TIMESTAMPTZ' if is_postgres else 'TIMESTAMP'});"
        + "".join(f"INSERT INTO t VALUES ({n}, '{text}');" for n, text in enumerate(texts))
    )
    rest = "FROM t WHERE v >= '2023-11-05 00:00:00' ORDER BY id DESC"
    assert database.execute(f"SELECT id {rest};").split() == list("87654")
    assert column(database, f"SELECT id, v {rest}") == [text.encode() for text in texts[4:]]
    assert column(database, f"SELECT 1, v {rest}", "--duplicates", "last") == [texts[4].encode()]
    found = load(database, f"SELECT id, v, 1 AS w {rest}", "--timestamp-field", "v")
    instants = [datetime.datetime.fromisoformat(text + "Z").timestamp() for text in texts[4:]]
    assert [cell.timestamp / 1000 for cell in found] == instants


@on("mariadb")
@pytest.mark.usefixtures("in_new_york")
def test_a_result_that_waits_on_the_server_is_whole_and_within_the_budget(database):
    database.execute(
        "CREATE TABLE t (id INT, at TIMESTAMP, f FLOAT, v TEXT);"
        "INSERT INTO t SELECT seq, NOW(), 1.2345678, REPEAT('x', 60000) FROM seq_1_to_1500;"
    )
    command = [PROGRAM, "build", "--odbc", database.connection, "--query", "SELECT * FROM t"]
    command += ["-o", OUT, "--memory", "32M", "--compression", "lz4", "--json"]
    printed = subprocess.check_output(["time", "--format", "%M", "--output", "peak", *command])
    assert json.loads(printed)["records_written"] == 1500
    assert int(Path("peak").read_text()) <= 1.25 * (32 << 10)
    found = hbulk("scan", OUT, "--row", 1500, "--schema", "id, f, v").stdout
    assert found == f"1500\t1.2345678\t{'x' * 60000}\n"


@on("mariadb")
@pytest.mark.parametrize("zone", ["+00:00", "+09:00"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, at, REPEAT('x', 20000000) AS v FROM t WHERE id = 1",
        "SELECT id, at FROM t LIMIT ROWS EXAMINED 10",
        "SET STATEMENT group_concat_max_len = 9 FOR SELECT 1, at, GROUP_CONCAT(id) AS v FROM t",
        "SELECT id, at, IF(id < 200, 1 / (id - id), REPEAT('x', 20000000)) AS v FROM t",
        "WITH RECURSIVE r AS (SELECT 1 AS n UNION SELECT n + 1 FROM r WHERE n < 5000) "
        "SELECT n, at FROM r, t WHERE id = 1",
    ],
    ids=["packet", "rows-examined", "group-concat", "after-harmless-warnings", "recursion"],
)
def test_a_result_that_mariadb_cut_stops_the_job(database, query, zone):
    database.execute(
        "CREATE TABLE t (id INT, at TIMESTAMP); INSERT INTO t SELECT seq, NOW() FROM seq_1_to_200;"
    )
    more = f"InitStmt=SET time_zone = '{zone}'"
    source = ["--odbc", f"{database.connection};{more}", "--query", query]
    message = hbulk("build", *source, "-o", OUT, status=1).stderr
    assert "may not be whole" in message
    assert not OUT.exists()
    [cure] = re.findall(r"IgnoreWarnings=\d+", message)
    load(database, query, more=f"{more};{cure}")


@on("mariadb")
def test_more_warnings_than_mariadb_lists_stop_the_job(database):
    query = "SELECT seq, COALESCE(1 / (seq - seq), 0) AS v FROM seq_1_to_{}"
    assert len(load(database, query.format(1000))) == 1000
    source = ["--odbc", database.connection, "--query", query.format(70_000)]
    assert "IgnoreWarnings=all" in hbulk("build", *source, "-o", "many", status=1).stderr
    assert len(load(database, query.format(70_000), more="IgnoreWarnings=all")) == 70_000


@on("mariadb")
def test_mariadbs_limit_for_every_select_cuts_nothing(database):
    more = "InitStmt=SET sql_select_limit = 2"
    assert len(load(database, "SELECT seq, 1 AS v FROM seq_1_to_5", more=more)) == 5

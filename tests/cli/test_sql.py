"""--odbc, against real SQLite, PostgreSQL and MariaDB."""

import contextlib
import itertools
import json
import os
import pty
import random
import sqlite3
import struct
import subprocess
from pathlib import Path

import pytest

from harness.databases import DATABASES, MariaDb, Postgres, Sqlite
from harness.program import PROGRAM, build, hbulk

OUT = Path("out")
ONE_ROW = "SELECT 'k' AS id, 'x' AS v"
PASSWORD = "s3cret-0f-the-reader"
ODD_PASSWORDS = ["semi;colon=1", "}brace{s}", "{braced}", "p%41+ '\"\\é", " spaced "]
USER_NUMBERS = itertools.count()

on_each = pytest.mark.parametrize("database", DATABASES, indirect=True)
on_servers = pytest.mark.parametrize("database", ["postgresql", "mariadb"], indirect=True)
on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)
on_mariadb = pytest.mark.parametrize("database", ["mariadb"], indirect=True)
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def reader(database):
    """Adds a user with a password, and returns the options that query as that user."""

    def reader(password):
        name = f"reader{next(USER_NUMBERS)}"
        database.add_user(name, password)
        return ["--query", ONE_ROW, "--odbc", database.connection_as(name)]

    return reader


def load(database, query, *options):
    return build(OUT, "--odbc", database.connection, "--query", query, "--overwrite", *options)


def cells(output):
    return {(b"%s %s" % (c.row, c.qualifier)).decode(): c.value for c in output.scan()}


def failure(database, query, *options, status=1):
    source = ["--odbc", database.connection, "--query", query]
    message = hbulk("build", *source, "-o", OUT, *options, status=status).stderr
    assert not OUT.exists()
    return message


def numbers(count):
    """A table of `count` rows for FROM, in SQL that all three take, with the column n."""
    digits = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
    places = range(len(str(count - 1)))
    n = " + ".join(f"{10**place} * p{place}.d" for place in places)
    tables = ", ".join(f"({digits}) p{place}" for place in places)
    return f"(SELECT {n} AS n FROM {tables} WHERE {n} < {count}) numbers"


@on_each
def test_the_first_column_is_the_key_and_null_differs_from_empty(database):
    database.execute(
        "CREATE TABLE t (id INT, name VARCHAR(20), price DECIMAL(5,2), day DATE);"
        "INSERT INTO t VALUES (1, 'Zoë 👩‍🎨', 1.25, '2024-01-02'), (2, '', NULL, NULL),"
        "(3, NULL, NULL, NULL);"
    )
    output = load(database, "SELECT * FROM t")
    assert cells(output) == {
        "1 day": b"2024-01-02",
        "1 name": "Zoë 👩‍🎨".encode(),
        "1 price": b"1.25",
        "2 name": b"",
    }
    assert (output.summary["records_read"], output.summary["records_without_cells"]) == (3, 1)


@on_each
def test_names_and_queries_may_hold_any_letters(database):
    assert cells(load(database, "SELECT 'é' AS id, '😀' AS \"größe\"")) == {
        "é größe": "😀".encode()
    }


@on_each
def test_long_and_binary_values_arrive_whole(database):
    rng = random.Random(1)
    sizes = [0, 1, 1023, 1024, 1025, 65_535, 65_536, 65_537, 196_608, 500_000]
    rows = {size: ("😀" * (size // 4) + "x" * (size % 4), rng.randbytes(size)) for size in sizes}
    kinds, literal = {
        Sqlite: ("v TEXT, b BLOB", "x'{}'"),
        Postgres: ("v TEXT, b BYTEA", "'\\x{}'"),
        MariaDb: ("v LONGTEXT, b LONGBLOB", "x'{}'"),
    }[type(database)]
    values = (f"({n}, '{text}', {literal.format(data.hex())})" for n, (text, data) in rows.items())
    database.execute(f"CREATE TABLE t (id INT, {kinds}); INSERT INTO t VALUES {','.join(values)};")
    expected = {f"{size} v": text.encode() for size, (text, _) in rows.items()}
    expected |= {f"{size} b": data for size, (_, data) in rows.items()}
    assert cells(load(database, "SELECT * FROM t")) == expected


@on_each
def test_binary_storage_follows_the_columns_own_types(database):
    database.execute(
        "CREATE TABLE t (id BIGINT, s SMALLINT, d DOUBLE PRECISION);"
        f"INSERT INTO t VALUES ({2**53 + 1}, -2, 0.1);"
    )
    found = load(database, "SELECT * FROM t", "--columns", ":key#b,d:s#b,d:d#b").scan()
    key = struct.pack(">q", 2**53 + 1)
    assert [(cell.row, cell.value) for cell in found] == [
        (key, struct.pack(">d", 0.1)),
        (key, struct.pack(">h", -2)),
    ]


@on_each
def test_a_query_can_be_a_delta_with_a_composite_key(database):
    database.execute(
        "CREATE TABLE t (v TEXT, a INT, b TEXT, gone BOOLEAN, at BIGINT);"
        "INSERT INTO t VALUES ('x', 1, 'p', FALSE, 5), (NULL, 2, 'p', NULL, 6),"
        "('x', 3, 'p', TRUE, 7);"
    )
    options = ["--key", "B,A:pad=2", "--delete-field", "gone", "--timestamp-field", "at"]
    found = load(database, "SELECT * FROM t", *options, "--null-deletes").scan("--raw")
    assert [(cell.row, cell.timestamp, cell.type) for cell in found] == [
        (b"p_01", 5, "Put"),
        (b"p_02", 6, "DeleteColumn"),
        (b"p_03", 7, "DeleteFamily"),
    ]


@on_mariadb
def test_a_query_writes_no_file_on_the_server(database):
    target = database.scratch / "written"
    assert "give a SELECT" in failure(database, f"{ONE_ROW} INTO OUTFILE '{target}'", status=2)
    assert not target.exists()


@on_mariadb
def test_a_single_bit_is_a_boolean(database):
    database.execute("CREATE TABLE t (id INT, b BIT(1)); INSERT INTO t VALUES (0, 0), (1, 1);")
    assert cells(load(database, "SELECT * FROM t")) == {"0 b": b"false", "1 b": b"true"}


@on_postgresql
@pytest.mark.parametrize("unit", [[], ["--timestamp-unit", "iso"]], ids=["by-type", "iso"])
def test_a_time_with_a_zone_gives_its_instant_whatever_the_servers_zone(database, unit):
    query = "SELECT 1 AS id, to_timestamp(1700000000.25) AS at, 1 AS v"
    database.execute("ALTER DATABASE postgres SET timezone = 'Asia/Tokyo';")
    try:
        [cell] = load(database, query, "--timestamp-field", "at", *unit).scan()
    finally:
        database.execute("ALTER DATABASE postgres RESET timezone;")
    assert cell.timestamp == 1_700_000_000_250


@on_each
def test_every_row_of_many_batches_arrives(database):
    output = load(database, f"SELECT n, 2 * n AS v FROM {numbers(25_000)}")
    assert cells(output) == {f"{n} v": b"%d" % (2 * n) for n in range(25_000)}


@on_each
def test_an_empty_result_is_no_failure(database):
    assert load(database, f"SELECT * FROM ({ONE_ROW}) one WHERE 1 = 0").summary["cells"] == 0


@on_each
def test_a_bad_row_is_named_by_its_number_and_can_be_set_aside(database):
    query = f"{ONE_ROW} UNION ALL SELECT NULL, 'lost'"
    assert "row 2" in failure(database, query)
    assert cells(load(database, query, "--max-bad", 1)) == {"k v": b"x"}
    assert Path("out.rejects").read_text() == "\\N\tlost\n"


@on_each
def test_a_failed_query_gives_the_databases_reason(database):
    assert "no_such_table" in failure(database, "SELECT * FROM no_such_table")


@on_each
def test_a_query_that_fails_partway_leaves_no_output(database):
    database.execute(f"CREATE TABLE t AS SELECT n FROM {numbers(9000)} ORDER BY n;")
    overflow = "ABS(-9223372036854775807 - CASE WHEN n < 8000 THEN 0 ELSE 1 END)"
    message = failure(database, f"SELECT n, {overflow} AS v FROM t")
    assert "overflow" in message or "out of range" in message


@on_each
@pytest.mark.parametrize("statement", ["DELETE FROM t", "DROP TABLE t"])
def test_a_statement_that_is_no_query_changes_nothing(database, statement):
    engine = "ENGINE = MyISAM" if isinstance(database, MariaDb) else ""  # It cannot roll back.
    database.execute(f"CREATE TABLE t (id INT) {engine}; INSERT INTO t VALUES (1);")
    if isinstance(database, MariaDb) and "DELETE" in statement:
        assert "READ ONLY" in failure(database, f"{statement} RETURNING id")
    else:
        assert "give a SELECT" in failure(database, statement, status=2)
    assert database.execute("SELECT COUNT(*) FROM t;") == "1\n"


@on_each
def test_a_second_statement_is_not_dropped_silently(database):
    failure(database, f"{ONE_ROW}; {ONE_ROW}", status=2 if isinstance(database, Sqlite) else 1)
    assert cells(load(database, f"-- The nightly load.\n{ONE_ROW};\n")) == {"k v": b"x"}


@on_each
def test_a_name_keeps_its_dot(database):
    database.execute("CREATE TABLE t (id INT, v INT); INSERT INTO t VALUES (1, 2);")
    assert cells(load(database, 'SELECT id, v AS "a.b" FROM t')) == {"1 a.b": b"2"}


@on_each
@pytest.mark.parametrize("schema", ["note string", "id, n, at, note", "id, n smallint"])
def test_a_schema_leaves_the_other_columns_their_own_types(database, schema):
    database.execute(
        "CREATE TABLE t (id BIGINT, n SMALLINT, at TIMESTAMP, note TEXT);"
        "INSERT INTO t VALUES (1, -2, '2023-11-14 22:13:20', 'x');"
    )
    options = ["--schema", schema, "--timestamp-field", "at", "--columns", ":key#b,d:n#b,-,-"]
    [cell] = load(database, "SELECT * FROM t", *options).scan()
    assert (cell.row, cell.value) == (struct.pack(">q", 1), struct.pack(">h", -2))
    assert cell.timestamp == 1_700_000_000_000


@on_each
def test_a_key_part_may_hold_the_separator_if_the_others_are_numbers(database):
    database.execute(
        "CREATE TABLE t (site TEXT, id INT, v INT); INSERT INTO t VALUES ('north_yard', 1, 5);"
    )
    assert cells(load(database, "SELECT * FROM t", "--key", "site,id")) == {"north_yard_1 v": b"5"}


@on_each
def test_an_attribute_of_unknown_meaning_is_refused_by_name(database):
    command = [
        "build",
        "-o",
        OUT,
        "--query",
        ONE_ROW,
        "--odbc",
        f"{database.connection};Nonesuch=1",
    ]
    status = 1 if isinstance(database, Postgres) else 2
    assert "nonesuch" in hbulk(*command, status=status).stderr


@on_postgresql
def test_any_other_database_is_read_through_its_odbc_driver(database):
    [driver] = Path("/usr/lib").glob("*/odbc/psqlodbcw.so")
    Path("other.so").symlink_to(driver)
    other = database.connection.replace("PostgreSQL Unicode", str(Path("other.so").absolute()))
    query = """SELECT 1 AS id, 0.1::float8 + 0.2::float8 AS d, 1.2345678::float4 AS f, true AS b,
        repeat('é', 70000) AS long, '\\x00ff'::bytea AS bytes, NULL::float8 AS absent,
        '{fn}' || {fn UCASE('odbc')} AS escape"""
    assert cells(build(OUT, "--odbc", f"{other};BoolsAsChar=0", "--query", query)) == {
        "1 d": b"0.30000000000000004",
        "1 f": b"1.2345678",
        "1 b": b"true",
        "1 long": "é".encode() * 70000,
        "1 bytes": b"\0\xff",
        "1 escape": b"{fn}ODBC",
    }


@on_each
def test_a_value_over_the_record_limit_names_memory(database):
    value = "HEX(ZEROBLOB(2000000))" if isinstance(database, Sqlite) else "REPEAT('x', 4000000)"
    query = f"SELECT 1 AS id, {value} AS v"
    assert "--memory" in failure(database, query, "--memory", "32M")


@on_each
def test_a_data_source_can_be_given_by_its_name(database, monkeypatch):
    entries = database.connection.replace("Server=", "Servername = ").replace(";", "\n")
    Path("odbc.ini").write_text(f"[shop]\nDescription = The shop\n{entries}\n")
    monkeypatch.setenv("ODBCINI", str(Path("odbc.ini").resolve()))
    assert cells(build(OUT, "--odbc", "shop", "--query", ONE_ROW)) == {"k v": b"x"}


def test_a_mistyped_driver_or_file_is_an_error_and_creates_nothing():
    command = ["build", "-o", OUT, "--query", ONE_ROW, "--odbc"]
    assert "odbcinst" in hbulk(*command, "Driver=Nonesuch", status=1).stderr
    assert "connect" in hbulk(*command, "Driver=SQLite3;Database=typo.db", status=1).stderr
    assert list(Path().iterdir()) == []


@on_servers
@pytest.mark.parametrize("password", [PASSWORD, *ODD_PASSWORDS])
def test_a_password_comes_from_a_file_or_the_environment(reader, monkeypatch, password):
    options = reader(password)
    monkeypatch.setenv("HBULK_ODBC_PASSWORD", password)
    assert cells(build(Path("by-environment"), *options)) == {"k v": b"x"}
    monkeypatch.setenv("HBULK_ODBC_PASSWORD", "the file outranks this")
    Path("password").write_bytes(password.encode() + b"\r\n")
    assert cells(build(OUT, *options, "--password-file", "password")) == {"k v": b"x"}


@on_postgresql
def test_a_password_typed_at_the_prompt_is_not_echoed(reader):
    command = [PROGRAM, "build", "-o", OUT, *reader(PASSWORD), "--password-file", "-"]
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["timeout", "60", "setsid", "--ctty", "--wait", *command], **terminal):
        os.close(theirs)
        shown = os.read(ours, 4096)
        os.write(ours, f"{PASSWORD}\n".encode())
        with contextlib.suppress(OSError):  # How a terminal ends.
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert b"password" in shown
    assert PASSWORD.encode() not in shown
    assert hbulk("scan", OUT, "--columns", ":key,d:v").stdout == "k\tx\n"


@on_servers
@pytest.mark.parametrize("right", [True, False], ids=["right", "wrong"])
def test_a_password_shows_in_no_message_or_file(reader, right):
    *options, connection = reader(PASSWORD if right else "another")
    for summary in [], ["--json"]:
        command = ["build", "-o", OUT, "--overwrite", *summary, *options]
        printed = hbulk(*command, f"{connection};PWD={PASSWORD}", status=0 if right else 1)
        assert right or "cannot connect" in printed.stderr
        assert PASSWORD not in printed.stdout + printed.stderr
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert bool(files) == right
    assert [path for path in files if PASSWORD.encode() in path.read_bytes()] == []


@on_each
@pytest.mark.parametrize(
    ("rows", "size", "memory"),
    [(60_000, 2000, 32), (240, 500_000, 32), (30, 4_000_000, 64)],
    ids=["many", "long", "longest"],
)
def test_a_result_of_120_mb_is_streamed_within_the_memory_budget(database, rows, size, memory):
    value = (
        f"HEX(ZEROBLOB({size // 2}))" if isinstance(database, Sqlite) else f"REPEAT('x', {size})"
    )
    query = f"SELECT n, {value} AS v FROM {numbers(rows)}"
    command = [PROGRAM, "build", "--odbc", database.connection, "--query", query, "-o", OUT]
    command += [
        "--memory",
        f"{memory}M",
        "--compression",
        "lz4",
        "--spill-compression",
        "lz4",
        "--json",
    ]
    timed = ["time", "--format", "%M", "--output", "peak", *command]
    summary = json.loads(subprocess.run(timed, capture_output=True, check=True).stdout)
    assert summary["records_written"] == rows
    assert int(Path("peak").read_text()) <= 1.25 * (memory << 10)


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("SELECT * FROM Track", ["TrackId"]),
        ("SELECT * FROM Customer", ["CustomerId"]),
        ("SELECT * FROM Invoice", ["InvoiceId"]),
        ("SELECT * FROM PlaylistTrack JOIN Playlist USING (PlaylistId)", ["PlaylistId", "TrackId"]),
    ],
    ids=["tracks", "customers", "invoices", "playlists"],
)
def test_chinook_equals_what_pythons_sqlite3_reads(public_data, query, key):
    path = public_data / "chinook" / "chinook.sqlite"
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as chinook:
        chinook.row_factory = sqlite3.Row
        expected = {
            f"{'_'.join(str(row[part]) for part in key)} {name}": str(value).encode()
            for row in chinook.execute(query)
            for name, value in dict(row).items()
            if name not in key and value is not None
        }
    source = ["--odbc", f"Driver=SQLite3;Database={path}", "--query", query]
    assert cells(build(OUT, *source, "--key", ",".join(key))) == expected

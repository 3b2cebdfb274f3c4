"""The cells of Sqoop's jobs, from real databases, sent to files in place of a table."""

import shlex
from pathlib import Path

import pytest

from harness.cells import shown
from harness.databases import DATABASES
from harness.program import build, hbulk

IMPORT = ["sqoop", "import", "--hbase-table", "t", "--column-family", "d"]
TABLE = ["--table", "t"]


def on(*names):
    return pytest.mark.parametrize("database", names, indirect=True)


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch):
    for name in "HBASE_CONF_DIR", "HADOOP_CONF_DIR":
        monkeypatch.delenv(name, raising=False)


def plain_options(url, *words):
    plain = shlex.split(hbulk(*IMPORT, "--connect", url, *words, "--explain").stdout)[2:]
    at = plain.index("--table")
    return plain[:at] + plain[at + 2 :]


def cells_of(url, *words):
    return shown(build(Path("out"), *plain_options(url, *words), "--overwrite").scan())


def why_stopped(url, *words):
    return hbulk("build", *plain_options(url, *words), "-o", "stopped", status=1).stderr


@on("sqlite")
@pytest.mark.parametrize(
    "words",
    [
        "--table t --m 1",
        "--table t --m=1 --P --z",
        "-table t -m1 -verbose",
        "-table=t -num-mappers 4",
        "--e 'SELECT * FROM t'",
        "'-eSELECT * FROM t'",
        "--options-file options",
    ],
)
def test_an_option_takes_one_dash_or_two(database, words):
    database.execute("CREATE TABLE t (id INT, v TEXT); INSERT INTO t VALUES (1, 'nail');")
    Path("options").write_text("-table\nt\n--m\n1\n")
    assert cells_of(database.url(), "--hbase-row-key", "id", *shlex.split(words)) == ["1 d:v=nail"]


@on("sqlite")
def test_a_value_that_looks_like_an_option_stays_a_value(database):
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, m1); INSERT INTO t VALUES (1, 2), (2, 0);"
    )
    assert cells_of(database.url(), *TABLE, "--where", "-m1") == ["1 d:m1=2"]


@on(*DATABASES)
def test_the_primary_key_is_found_in_its_own_order(database):
    database.execute(
        "CREATE TABLE t (v TEXT, b INT, a INT, PRIMARY KEY (a, b));"
        "INSERT INTO t VALUES ('x', 2, 1);"
    )
    assert cells_of(database.url(), *TABLE) == ["1_2 d:v=x"]


@on(*DATABASES)
@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("--table t --boundary-query 'SELECT 2, 3'", "23"),
        ("--table t --boundary-query 'SELECT 2, MAX(id) FROM t' --where 'id = 1 OR id = 4'", "4"),
        ("--table t --split-by v --boundary-query \"SELECT 'a''s', 'b'\"", "23"),
        ("--table t --split-by v --boundary-query 'SELECT NULL, NULL'", "4"),
        (
            "-e 'SELECT * FROM t WHERE $CONDITIONS' --split-by t.id --boundary-query 'SELECT 1, 2'",
            "12",
        ),
    ],
)
def test_only_the_rows_within_the_boundary_query_are_read(database, words, rows):
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, w INT);"
        "INSERT INTO t VALUES (1, 'a', 0), (2, 'a''s', 0), (3, 'b', 0), (4, NULL, 0);"
    )
    found = cells_of(database.url(), "--hbase-row-key", "id", *shlex.split(words))
    assert {cell[0] for cell in found} == set(rows)


@on("sqlite")
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--table t --boundary-query 'SELECT 1, 2'", "--split-by"),
        ("--table t --split-by id --boundary-query 'SELECT 1'", "the lowest and the highest"),
        ("--table t --split-by id --boundary-query 'SELECT 1, NULL'", "--where"),
        ("-e 'SELECT * FROM t' --split-by id --boundary-query 'SELECT 1, 2'", "$CONDITIONS"),
    ],
)
def test_a_boundary_query_that_cannot_apply_is_refused(database, words, cause):
    database.execute("CREATE TABLE t (id INT, v TEXT);")
    job = [*IMPORT, "--connect", database.url(), *shlex.split(words), "--explain"]
    assert cause in hbulk(*job, status=2).stderr


@on("sqlite")
def test_key_parts_may_hold_underscores_unless_keys_could_collide(database):
    database.execute(
        "CREATE TABLE t (site TEXT, id INT, shelf TEXT);"
        "INSERT INTO t VALUES ('north_yard', 1, 'a'), ('dock', 2, 'b');"
    )
    job = [database.url(), *TABLE, "--hbase-row-key"]
    assert cells_of(*job, "site,id") == ["dock_2 d:shelf=b", "north_yard_1 d:shelf=a"]
    assert cells_of(*job, "site,shelf") == ["dock_b d:id=2", "north_yard_a d:id=1"]
    database.execute("INSERT INTO t VALUES ('north', 3, 'yard_a');")
    assert "collide" in why_stopped(*job, "site,shelf")
    assert len(cells_of(*job, "site,shelf", "--key-separator", "/")) == 3


@on("mariadb")
@pytest.mark.parametrize("source", [TABLE, ["--query", "SELECT * FROM t WHERE $CONDITIONS"]])
def test_mysqls_values_are_what_jdbc_makes_of_them(database, source):
    database.execute(
        "CREATE TABLE t (id INT(5) ZEROFILL, price DECIMAL(6,2) ZEROFILL, hour TIME(3),"
        "flag TINYINT(1), small TINYINT, day DATE, at DATETIME, year YEAR);"
        "INSERT INTO t VALUES (42, 0.5, '03:04:05.678', 2, 1, '0000-00-00', 0, 2020);"
    )
    assert cells_of(database.url(), *source, "--hbase-row-key", "id") == [
        *("42 d:flag=true", "42 d:hour=03:04:05", "42 d:price=0.50", "42 d:small=1"),
        "42 d:year=2020",
    ]


@on("mariadb")
def test_a_year_is_a_date_without_sqoops_manager_for_mysql(database):
    database.execute("CREATE TABLE t (id INT PRIMARY KEY, v YEAR); INSERT INTO t VALUES (1, 2020);")
    generic = [*TABLE, "--driver", "com.mysql.jdbc.Driver"]
    assert cells_of(database.url(), *generic) == ["1 d:v=2020-01-01"]
    assert cells_of(database.url().replace("mysql", "mariadb"), *TABLE) == ["1 d:v=2020-01-01"]
    assert cells_of(database.url() + "&yearIsDateType=false", *generic) == ["1 d:v=2020"]


@on("mariadb")
def test_the_parameters_for_mysqls_values_change_only_those_values(database):
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, day DATE, flag TINYINT(1));"
        "INSERT INTO t VALUES (1, '0000-00-00', 2);"
    )
    assert cells_of(database.url() + "&tinyInt1isBit=false", *TABLE) == ["1 d:flag=2"]
    assert "0000-00-00" in why_stopped(database.url() + "&zeroDateTimeBehavior=exception", *TABLE)
    database.execute("INSERT INTO t VALUES (2, '2020-00-00', 0);")
    url = database.url() + "&zeroDateTimeBehavior=convertToNull"
    assert "2020-00-00" in why_stopped(url, *TABLE)


@on("mariadb")
def test_mysqls_timestamps_are_in_the_servers_zone(database):
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, v TIMESTAMP); SET GLOBAL time_zone = '+09:00';"
        "INSERT INTO t VALUES (1, FROM_UNIXTIME(1700000000));"
    )
    try:
        assert cells_of(database.url(), *TABLE) == ["1 d:v=2023-11-15 07:13:20.0"]
    finally:
        database.execute("SET GLOBAL time_zone = DEFAULT;")


@on("postgresql")
def test_postgresqls_values_are_what_jdbc_makes_of_them_in_the_local_zone(database, monkeypatch):
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMPTZ, flag BIT, hour TIME);"
        "INSERT INTO t VALUES (1, to_timestamp(1700000000), B'1', '03:04:05.678');"
    )
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert cells_of(database.url(), *TABLE, "--where", "at > '2023-11-15'") == [
        "1 d:at=2023-11-15 07:13:20.0",
        "1 d:flag=true",
        "1 d:hour=03:04:05",
    ]


@on("sqlite")
def test_a_qualifier_is_the_columns_name_as_it_is(database):
    database.execute(
        'CREATE TABLE t (id INT PRIMARY KEY, "unit price", "class", "_x", "2nd");'
        "INSERT INTO t VALUES (1, 1, 1, 1, 1);"
    )
    names = ["2nd", "_x", "class", "unit price"]
    assert cells_of(database.url(), *TABLE) == [f"1 d:{name}=1" for name in names]


@on(*DATABASES)
@pytest.mark.parametrize(
    "source",
    [
        [*TABLE, "--where", "v = 'x' OR v = 'y'"],
        ["--query", "SELECT * FROM t WHERE v <> 'z' AND $CONDITIONS"],
    ],
)
def test_an_incremental_import_takes_the_rows_after_the_last_value(database, source):
    database.execute("CREATE TABLE t (id int, v varchar(9), changed timestamp);")
    database.execute(
        "INSERT INTO t VALUES (1, 'y', '2020-01-01 00:00:00'), (2, 'x', '2021-01-01 00:00:00'),"
        " (3, 'z', '2021-01-01 00:00:00'), (4, 'y', '2037-01-01 00:00:00');"
    )

    def rows(*words):
        cells = cells_of(database.url(), *source, "--hbase-row-key", "id", "--incremental", *words)
        return sorted({cell.split()[0] for cell in cells})

    assert rows("append", "--check-column", "id", "--last-value", "1") == ["2", "4"]
    assert rows("append", "--check-column", "id") == ["1", "2", "4"]
    since = ["--last-value", "2021-01-01 00:00:00"]
    assert rows("lastmodified", "--check-column", "changed", *since) == ["2"]
    words = ["--connect", database.url(), *source, "--incremental", "append", "--check-column", "v"]
    assert "needs a --check-column of numbers" in hbulk(*IMPORT, *words, status=2).stderr

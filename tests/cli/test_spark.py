"""What `hbulk spark` and `hbulk hive` settle without Spark. None is within reach here."""

import itertools
import shlex
from pathlib import Path

import pytest

from harness.program import hbulk

TABLES = """CREATE TABLE pokes (foo int, bar string);
    CREATE TABLE t (key int, value string)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:v");
"""
INSERT = "INSERT OVERWRITE TABLE t SELECT foo + 1, bar FROM pokes WHERE foo = 98;"
QUERY = "--sql", "select 1, 2"


@pytest.fixture(autouse=True)
def no_spark_and_no_cluster(tmp_path, monkeypatch):
    for name in "SPARK_HOME", "HBASE_CONF_DIR", "HADOOP_CONF_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    yield
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["-o", "out"], "--sql"),
        ([*QUERY], "--table"),
        ([*QUERY, "--table", "t"], "--zookeeper"),
        ([*QUERY, "-o", "out", "--compression", "rar"], "rar"),
        ([*QUERY, "-o", "out", "--delimiter", ","], "--delimiter"),
        ([*QUERY, "-o", "out", "--duplicates", "last"], "--order-by"),
        ([*QUERY, "-o", "out", "--order-by", "n"], "--duplicates"),
        ([*QUERY, "--print", "--order-by", "n"], "--duplicates"),
    ],
)
def test_wrong_usage_is_refused_before_spark_starts(words, reason):
    assert reason in hbulk("spark", *words, status=2).stderr


@pytest.mark.parametrize(
    "words",
    [("spark", *QUERY, "-o", "out"), ("hive", "-e", "SELECT 1 + 1")],
    ids=["spark", "hive"],
)
def test_without_spark_it_says_how_to_get_one(words):
    message = hbulk(*words, status=1).stderr
    for advice in "spark-submit", "SPARK_HOME", "pip install":
        assert advice in message


def test_spark_home_is_where_it_looks(monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(Path("nowhere").absolute()))
    assert "nowhere/bin/spark-submit" in hbulk("spark", *QUERY, "-o", "out", status=1).stderr


def test_hive_hands_over_the_query_the_mapping_and_the_options_for_spark():
    plan = hbulk(
        "hive", "-e", TABLES + INSERT, "--on-spark", "--spark-master", "yarn", "--explain"
    ).stdout
    words = shlex.split(plan)
    value = dict(itertools.pairwise(words))
    assert words[:2] == ["hbulk", "spark"]
    assert "SELECT foo + 1, bar FROM pokes WHERE foo = 98" in value["--sql"]
    assert "HBaseStorageHandler" not in value["--sql"]
    assert [value[o] for o in ("--columns", "--table", "--spark-master")] == [
        ":key,d:v",
        "t",
        "yarn",
    ]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("EXPORT TABLE pokes TO 'copy'", "EXPORT"),
        ("IMPORT TABLE more FROM 'copy'", "IMPORT"),
        ("ALTER TABLE pokes DROP PARTITION (a=1)", "DROP PARTITION"),
        ("DROP DATABASE shop CASCADE", "DROP DATABASE"),
        ("INSERT INTO elsewhere SELECT * FROM pokes", "does not define default.elsewhere"),
        ("LOAD DATA INPATH 'in' INTO TABLE elsewhere", "does not define default.elsewhere"),
        ("CREATE TABLE kept AS SELECT * FROM pokes", "no later query reads default.kept"),
        ("CREATE TABLE e (a int) LOCATION 'in'; INSERT OVERWRITE TABLE e SELECT 1", "default.e"),
        ("INSERT OVERWRITE DIRECTORY '..' SELECT 1", "the current directory"),
        (
            "CREATE TABLE e (a int) LOCATION 'in/e'; INSERT OVERWRITE DIRECTORY 'in' SELECT 1",
            "in/e, which is an input",
        ),
        ("INSERT INTO t SELECT foo, bar FROM pokes JOIN t ON foo = key", "a table in HBase"),
    ],
)
def test_hive_refuses_what_spark_cannot_do_before_any_work(statement, reason):
    assert reason in hbulk("hive", "-e", TABLES + INSERT + statement, "--explain", status=2).stderr


def test_no_statement_that_moves_or_removes_files_reaches_spark():
    script = f"""DROP TABLE IF EXISTS old; {TABLES} TRUNCATE TABLE pokes;
        LOAD DATA INPATH 'in' OVERWRITE INTO TABLE pokes; {INSERT}
        INSERT OVERWRITE DIRECTORY 'export' SELECT * FROM pokes; DROP TABLE pokes"""
    plan = hbulk("hive", "-e", script, "--on-spark", "--dry-run", "--explain").stdout
    for word in "DROP", "TRUNCATE", "LOAD", "INSERT ", "CREATE TABLE":
        assert word not in plan
    assert shlex.split(plan).count("--dry-run") == 2


@pytest.mark.parametrize(
    ("selected", "is_read"),
    [("count(*), 2 * foo", False), ("count(*), max(struct(*))", True), ("p.*", True)],
)
def test_a_column_is_read_only_if_the_query_may_use_it(selected, is_read):
    plan = hbulk("hive", "-e", f"{TABLES} SELECT {selected} FROM pokes p", "--explain").stdout
    assert ("`bar` FROM" in plan) == is_read


def test_hive_names_the_statement_that_needs_spark():
    assert "line 3, column 1" in hbulk("hive", "-e", "SET a=1;\n\nSELECT 1 + 1", status=1).stderr

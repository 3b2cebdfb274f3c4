"""Hive and Pig scripts that filter and compute, on a machine without Spark.

Each import that `--explain` prints is run as a build, so that no HBase is needed.
"""

import shlex
import shutil
from pathlib import Path

import pytest

from harness.cells import shown
from harness.jvm import ROOT
from harness.program import build, hbulk, scan

CSV = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
HANDLER = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'"
TABLES = f"""CREATE TABLE s (k string, n int) {CSV}; LOAD DATA LOCAL INPATH 'in' INTO TABLE s;
    CREATE EXTERNAL TABLE h (k string, v string) {HANDLER}
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,d:v');"""
TO_FILES = "SET hive.hbase.generatehfiles=true; SET hfile.family.path=out/d;"
LOAD = "a = LOAD 'in' USING PigStorage(',') AS (k:chararray, n:int);"


@pytest.fixture(autouse=True)
def bare_machine(in_scratch_directory, monkeypatch):
    for name in "HBASE_CONF_DIR", "HADOOP_CONF_DIR", "SPARK_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "/nonexistent")
    Path("in").write_text("a,5\nb,7\nc,\n")


def loaded(*words):
    """Each cell as row=value, in the order of the loads."""
    cells = []
    for line in hbulk(*words, "--explain").stdout.splitlines():
        _, name, *options = shlex.split(line)
        assert name == "import"
        at = options.index("--table")
        options = [word for word in options[:at] + options[at + 2 :] if word != "--create"]
        cells += build(Path("out"), *options, "--overwrite").scan()
    return " ".join(f"{cell.row.decode()}={cell.value.decode()}" for cell in cells)


@pytest.mark.parametrize(
    ("statements", "cells"),
    [
        ("INSERT INTO h SELECT concat('x-', k), n FROM s WHERE n > 5", "x-b=7"),
        (
            "INSERT INTO h SELECT t.k, nvl(t.n, 0) * 2 AS v FROM default.s t ORDER BY v DESC",
            "a=10 b=14 c=0",
        ),
        ("INSERT INTO h SELECT k, n > 5 FROM s", "a=FALSE b=TRUE"),
        ("INSERT INTO h (v, k) SELECT k, k FROM s LIMIT 2", "a=a b=b"),
        ("INSERT INTO h VALUES ('a', 1.5), (2, 'it\\'s'), ('c', NULL)", "2=it's a=1.5"),
        ("INSERT INTO h SELECT 'a', 1 + 1", "a=2"),
        (
            "FROM s INSERT INTO h SELECT k, 1 WHERE n = 7 INSERT INTO h SELECT k, 2 WHERE n < 7",
            "b=1 a=2",
        ),
        ("INSERT INTO h SELECT * FROM s UNION ALL SELECT 'z', 0.5", "a=5.0 b=7.0 z=0.5"),
        ("INSERT INTO h SELECT x.* FROM (SELECT upper(k) u, n + 1 m FROM s) x WHERE m > 6", "B=8"),
        (
            "WITH x AS (SELECT * FROM s WHERE n IS NULL) INSERT INTO h SELECT k, 'none' FROM x",
            "c=none",
        ),
        (
            "CREATE VIEW w (p, q) AS SELECT n, k FROM s WHERE n > 0;"
            "INSERT INTO h SELECT p, q FROM w",
            "5=a 7=b",
        ),
        (
            "CREATE TABLE m AS SELECT k, -n AS n FROM s;INSERT INTO h SELECT * FROM m WHERE n < -5",
            "b=-7",
        ),
        (
            "CREATE TABLE m (k string, x double) PARTITIONED BY (p int) STORED AS ORC;"
            "INSERT INTO m PARTITION (p = 1) SELECT * FROM s;"
            "INSERT INTO m PARTITION (p = 2) VALUES ('z', 1);"
            "INSERT INTO h SELECT k || p, x FROM m",
            "a1=5.0 b1=7.0 z2=1.0",
        ),
        (
            "INSERT INTO h SELECT * FROM s; SELECT count(*) FROM h; SELECT * FROM s; SHOW TABLES",
            "a=5 b=7",
        ),
    ],
)
def test_a_hive_query_on_single_records_is_an_import(statements, cells):
    assert loaded("hive", "-e", TABLES + statements) == cells


@pytest.mark.parametrize("years", [["2024"], ["2023", "2024"]])
def test_hive_reads_the_folders_of_its_partitions_and_nothing_else(years):
    for name in ["stray", *(f"y={year}/m={m}/0" for year in years for m in ("a%3A", "b"))]:
        Path("t", name).parent.mkdir(parents=True, exist_ok=True)
        Path("t", name).write_text("k\n")
    script = f"""{TABLES} CREATE EXTERNAL TABLE t (k string) PARTITIONED BY (y int, m string)
        LOCATION 't'; MSCK REPAIR TABLE t; ALTER TABLE t ADD PARTITION (y=2024, m='b');
        LOAD DATA LOCAL INPATH 'in' INTO TABLE t PARTITION (y=1, m='x');
        INSERT INTO h SELECT k || m, y + 1 FROM t WHERE y > 2023"""
    assert loaded("hive", "-e", script) == "ka:=2025 kb=2025"


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT s.k, t.n FROM s JOIN s t ON s.k = t.k", "joins"),
        ("SELECT k, max(n) FROM s GROUP BY k", "grouping"),
        ("SELECT k, rank() OVER (ORDER BY n) FROM s", "windows"),
        ("SELECT DISTINCT k, n FROM s", "'DISTINCT'"),
        ("SELECT k, soundex(k) FROM s", "the function 'soundex'"),
        ("SELECT * FROM s UNION SELECT * FROM s", "UNION without ALL"),
        ("SELECT * FROM s ORDER BY n LIMIT 1", "a LIMIT on sorted rows"),
        ("SELECT * FROM (SELECT * FROM s LIMIT 1) x WHERE n > 5", "a filter after a LIMIT"),
    ],
)
def test_any_other_hive_query_goes_to_spark_with_its_reason(query, reason):
    printed = hbulk("hive", "-e", f"{TABLES} {TO_FILES} INSERT INTO h {query}", status=1).stderr
    assert f"hbulk lacks {reason}" in printed and "needs Apache Spark" in printed


def test_the_examples_of_mappings_need_no_spark_but_a_script_that_only_reports_does():
    shutil.copytree(ROOT / "examples" / "hive-queries", ".", dirs_exist_ok=True)
    assert loaded("hive", "-i", "pokes.hql", "-f", "mappings.hql") == (
        "98=val_98 98=val_98 100=val_100 100=101 100=102 98=val_98 98=99 98=100 100=100 98=98 a~b=v"
    )
    assert (
        "needs Apache Spark"
        in hbulk("hive", "-i", "shop.hql", "-f", "queries.hql", status=1).stderr
    )


def test_hives_hash_never_becomes_sparks():
    assert loaded("hive", "-e", TABLES + "INSERT INTO h SELECT k, hash(k) FROM s LIMIT 1") == "a=97"
    view = "CREATE VIEW w AS SELECT k, HASH (k) n FROM s; INSERT INTO h SELECT DISTINCT * FROM w"
    assert "gives other numbers" in hbulk("hive", "-e", TABLES + view, status=2).stderr


def test_a_value_that_does_not_fit_hives_column_stops_the_job():
    script = TABLES.replace("v string", "v tinyint") + "INSERT INTO h SELECT k, n * 20 FROM s"
    with pytest.raises(AssertionError, match="in, line 2: '140' does not fit the type tinyint"):
        loaded("hive", "-e", script)
    assert loaded("hive", "-e", script, "--lenient") == "a=100 b=-116"


def test_a_misspelt_column_or_an_option_that_would_replace_the_filter_is_refused():
    insert = TABLES.replace("n int", "number int") + "INSERT INTO h SELECT k, 1 FROM s WHERE "
    assert "did you mean 'number'?" in hbulk("hive", "-e", insert + "nubmer > 1", status=2).stderr
    assert (
        "a part of the script"
        in hbulk("hive", "-e", insert + "number > 1", "--where", "TRUE", status=2).stderr
    )


def test_dropping_an_external_table_needs_leave_only_if_hive_would_purge_it():
    assert hbulk("hive", "-e", TABLES + "DROP TABLE h", "--explain").stdout == ""
    purged = (
        TABLES.removesuffix(";") + "TBLPROPERTIES ('external.table.purge' = 'true'); DROP TABLE h"
    )
    assert "--allow-drop" in hbulk("hive", "-e", purged, status=2).stderr
    assert "Drop the table h" in hbulk("hive", "-e", purged, "--allow-drop", "--explain").stdout


def test_hives_bulk_recipe_writes_files_from_standard_input():
    script = f"""{TABLES} SET mapred.reduce.tasks=12;
        CREATE EXTERNAL TABLE range_keys (k string) STORED AS
        INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
        OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveNullValueSequenceFileOutputFormat'
        LOCATION '/keys';
        INSERT OVERWRITE TABLE range_keys SELECT k FROM s TABLESAMPLE (BUCKET 1 OUT OF 9 ON k);
        dfs -cp /keys/* /key_list;
        CREATE TABLE sorted (k string, N string) STORED AS
        INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
        OUTPUTFORMAT 'org.apache.hadoop.hive.hbase.HiveHFileOutputFormat'
        TBLPROPERTIES ('hfile.family.path' = 'files/f');
        INSERT OVERWRITE TABLE sorted SELECT * FROM s CLUSTER BY k;"""
    hbulk("hive", stdin=script.encode())
    assert shown(scan("files")) == ["a f:n=5", "b f:n=7"]


@pytest.mark.parametrize(
    ("statements", "cells"),
    [
        ("b = FILTER a BY n > 5; z = FOREACH b GENERATE CONCAT(k, '-', 'x'), n / 2;", "b-x=3"),
        ("z = FOREACH a GENERATE k, (n IS NULL ? 'none' : (chararray) n);", "a=5 b=7 c=none"),
        ("z = FOREACH a GENERATE UPPER($0) AS u:chararray, n + 1;", "A=6 B=8 C="),
        ("z = LIMIT a 1; done = STORE a INTO 't' USING HBaseStorage('d:v');", "a=5 b=7 c= a=5"),
        ("z = FOREACH a GENERATE k, k;", "a=a b=b c=c"),
        ("SPLIT a INTO b IF n == 7, c OTHERWISE; z = UNION b, c;", "b=7 a=5"),
        ("b = LIMIT a 1; z = ORDER b BY n DESC PARALLEL 2;", "a=5"),
        ("b = LOAD 'in' USING PigStorage(','); z = FOREACH b GENERATE $0, $1 * 2;", "a=10 b=14 c="),
        (
            "g = GROUP a BY k; c = FOREACH g { d = DISTINCT a; GENERATE COUNT(d); } DUMP c;"
            "m = LOAD 'missing' USING Other(); z = FOREACH a GENERATE ..n;",
            "a=5 b=7 c=",
        ),
    ],
)
def test_a_pig_script_on_single_records_is_an_import(statements, cells):
    script = f"{LOAD} {statements} STORE z INTO 't' USING HBaseStorage('d:v');"
    assert loaded("pig", "-x", "local", "-e", script) == cells


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("b = GROUP a BY k;", "line 2, column 1: hbulk lacks this use of Pig's GROUP"),
        ("b = FILTER a BY kk == 'x';", "there is no field 'kk'"),
        ("b = FOREACH a GENERATE k, TOKENIZE(k);", "Pig's function 'TOKENIZE'"),
        ("DEFINE UPPER my.Upper(); b = FOREACH a GENERATE k, UPPER(k);", "DEFINE for 'UPPER'"),
        ("o = ORDER a BY n; b = LIMIT o 1;", "a LIMIT on sorted rows"),
    ],
)
def test_pig_refuses_to_store_what_it_cannot_make(statement, message):
    script = f"{LOAD}\n{statement}\nz = LIMIT b 9; STORE z INTO 't' USING HBaseStorage('d:v');"
    assert message in hbulk("pig", "-x", "local", stdin=script.encode(), status=2).stderr

"""A Hive job gives the same cells and counts with Spark and without, and leaves its inputs alone.

The jobs write HFiles, so that they need no HBase. The machine's zone is not UTC.
"""

import gzip
import json
import random
import shlex
import shutil
import time
from pathlib import Path

import pytest

from harness import spark as sparks
from harness.cells import shown
from harness.program import PROGRAM, hbulk, scan

pytestmark = pytest.mark.slow
SETTINGS = {"spark.master": "local[2]", "spark.sql.shuffle.partitions": "2"}
ZONE = "America/New_York"
CSV = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
COUNTS = "read", "written", "rejected", "merged", "without_cells", "altered"

# For each type: the other types that it may go to, texts that fit it, and some that do not.
# In a collection, ~ stands for the separator of the third level.
TYPES = {
    "string": ([], ["", " a ", "007", "größe", "caf\udce9", '"', "NULL"], []),
    "tinyint": (["int", "string", "double"], ["-128", "+7", "007", ""], ["128", "x"]),
    "int": (["bigint", "double", "decimal(12,2)"], ["0", "-2147483648"], ["1.9", " 7", "1e3"]),
    "bigint": (["string", "float"], ["9223372036854775807", "16777217"], ["9223372036854775808"]),
    "float": (["string"], ["1.5", "0.1", "1e10", "NaN", "-0.0"], ["inf"]),
    "double": (["string"], ["1.50", "2e23", "1e-4", "-Infinity", " 1 "], ["one"]),
    "decimal(12,8)": (["string"], ["0.0000001", "-1.5", "0"], ["1.000000005", "12345"]),
    "boolean": ([], ["TRUE", "false"], ["1"]),
    "date": (["string"], ["2024-03-10", "1500-1-2", "9999-12-31"], ["2023-02-29"]),
    "timestamp": (
        ["string"],
        ["2024-01-01 00:00:00", "2024-03-10 02:30:00", "1200-11-03 01:30:00.120"],
        ["2024-01-01", "2024-01-01T00:00:00"],
    ),
    "char(3)": ([], ["a", "äbc", ""], ["abcd"]),
    "varchar(3)": (["string"], ["a ", "äbc"], ["abcd"]),
    "binary": ([], ["AP8B", "", "not base64"], []),
    "array<int>": (["array<double>"], ["1|02", "", "1||3"], ["1|x", "1.9"]),
    "struct<a:string,b:date>": ([], ["x|2024-1-2", "x", "|"], ["x|y", "x|2024-1-2|z"]),
    "map<string,int>": ([], ["p=1|q=02", "", "p=1|p=1"], ["p=x", "p", "p=1|p=2"]),
    "map<int,array<timestamp>>": ([], ["1=2024-01-01 00:00:00~2024-07-01 00:00:00"], ["x="]),
}


@pytest.fixture(scope="module", autouse=True)
def zone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", ZONE)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch):
    for name in "HBASE_CONF_DIR", "HADOOP_CONF_DIR":
        monkeypatch.delenv(name, raising=False)


def target(columns, mapping):
    return f"""SET hive.hbase.generatehfiles=true; SET hfile.family.path=out/d;
        CREATE EXTERNAL TABLE h ({columns})
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = '{mapping}');"""


PAIRS = target("k string, v string", ":key,d:v")


def write(files):
    for name, text in files.items():
        data = text.encode(errors="surrogateescape")
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def everything_in(directory):
    return {path: path.is_file() and path.read_bytes() for path in Path(directory).rglob("*")}


def generated_job(seed):
    """Writes the input, and returns the script up to the end of its query, and the options."""
    rng = random.Random(seed)
    options = [[], ["--lenient"], ["--max-bad", "all"]][seed % 3]
    kinds = rng.sample(sorted(TYPES), len(TYPES))
    delimiter, null = rng.choice(",\t;\x01"), rng.choice(["\\N", "nil"])
    headers, escapes = rng.randrange(3), rng.random() < 0.5
    separators = str.maketrans("~", "\x04")

    def line():
        values = [f"k{rng.randrange(60)}"]
        spoilt = rng.choice(kinds) if options and rng.random() < 0.4 else None
        for kind in kinds:
            _, good, bad = TYPES[kind]
            more = [f"a\\{delimiter}b\\n"] if escapes and kind == "string" else []
            texts = bad if kind == spoilt and bad else [*good, *more, null]
            values.append(rng.choice(texts).translate(separators))
        size = rng.choice([1, 5, len(values) + bool(options), *[len(values)] * 9])
        return delimiter.join([*values, "extra"][:size])

    for name in "in/0", "in/1.gz", "in/deep/2":
        lines = ["a title"] * headers + [line() for _ in range(40)]
        write({name: rng.choice(["\n", "\r\n"]).join([*lines[:9], "", *lines[9:]])})
    picked = rng.sample(range(len(kinds)), len(kinds) - 2)
    columns, entries = ["k string"], [":key"]
    spread = rng.choice([i for i in range(len(kinds)) if kinds[i].startswith("map")])
    for i in picked:
        kind = rng.choice([kinds[i], *TYPES[kinds[i]][0]])
        is_binary = kind in ("int", "bigint", "double", "boolean", "binary") and rng.random() < 0.5
        columns.append(f"c{i} {kind}")
        entries.append("d:" if i == spread else f"d:c{i}" + "#b" * is_binary)
    script = f"""
        CREATE EXTERNAL TABLE s (k string, {", ".join(f"c{i} {t}" for i, t in enumerate(kinds))})
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '{ord(delimiter)}'
        {"ESCAPED BY '92'" if escapes else ""}
        COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY '=' NULL DEFINED AS {null!r}
        LOCATION 'in' TBLPROPERTIES ('skip.header.line.count' = '{headers}');
        {target(", ".join(columns), ",".join(entries))}
        INSERT INTO h SELECT k, {", ".join(f"c{i}" for i in picked)} FROM s"""
    return script, [*options, "--timestamp", "1700000000000"]


def take_outcome(summary):
    """The cells, the counts and the bad records of the job that has just run."""
    rejects = Path("out.rejects")
    outcome = (
        scan("out"),
        {name: summary[f"records_{name}"] for name in COUNTS} | {"cells": summary["cells"]},
        sorted(rejects.read_bytes().splitlines()) if rejects.exists() else [],
    )
    shutil.rmtree("out")
    rejects.unlink(missing_ok=True)
    return outcome


class TestInOneApplication:
    @pytest.fixture(scope="class")
    @staticmethod
    def spark(tmp_path_factory, zone):
        home = tmp_path_factory.mktemp("spark")
        with sparks.session(home, SETTINGS | sparks.driver()._DEFAULTS) as spark:
            yield spark

    @pytest.fixture
    def on_spark(self, spark, tmp_path_factory):
        """Runs the script's one command in the shared application, and returns its outcome."""

        def on_spark(script, *options):
            plan = hbulk("hive", "-e", script, *options, "--on-spark", "--json", "--explain").stdout
            _, name, *words = shlex.split(plan)
            assert name == "spark"
            results = tmp_path_factory.mktemp("results")
            # Spark's workers outlive a test, and so does their working directory.
            words[words.index("--output") + 1] = str(Path("out").absolute())
            sparks.driver()._command(spark.newSession(), results, str(PROGRAM), words)
            return take_outcome(json.loads((results / "data").read_text()))

        return on_spark

    @pytest.fixture
    def pairs(self, on_spark):
        return lambda script, *options: shown(on_spark(PAIRS + script, *options)[0])

    @pytest.mark.parametrize("seed", range(9))
    def test_a_filter_that_keeps_every_row_changes_nothing(self, on_spark, seed):
        script, options = generated_job(seed)
        direct = take_outcome(json.loads(hbulk("hive", "-e", script, *options, "--json").stdout))
        assert direct[1]["read"] == 120 and direct[1]["merged"] > 0
        script += " WHERE k IS NOT NULL"
        printed = hbulk("hive", "-e", script, *options, "--json").stdout
        assert take_outcome(json.loads(printed)) == direct
        assert on_spark(script, *options) == direct

    def test_a_bad_value_stops_the_job_with_its_file_and_line(self, pairs):
        write({"in": "a,1\n\nb,x\n"})
        script = f"CREATE TABLE s (k string, n int) {CSV} LOCATION 'in';"
        with pytest.raises(sparks.driver().HbulkError, match=r"in, line 3: field 'n': 'x'"):
            pairs(script + "INSERT INTO h SELECT k, n + 1 FROM s")

    def test_casts_are_hives(self, on_spark):
        write({"in": "a,5\nb,n/a\n"})
        script = f"""CREATE TABLE s (k string, s string) {CSV} LOCATION 'in';
            {target("k string, n int, b int, day date", ":key,d:n,d:b,d:day")}
            INSERT INTO h SELECT k, coalesce(cast(s AS int), 0), k = 'a',
                timestamp'2024-01-02 23:00:00' FROM s"""
        assert shown(on_spark(script)[0]) == [
            *("a d:b=1", "a d:day=2024-01-02", "a d:n=5"),
            *("b d:b=0", "b d:day=2024-01-02", "b d:n=0"),
        ]

    def test_each_file_loses_its_header_and_footer(self, pairs):
        write({"in/0": "k,v\na,1,2\nend\n", "in/1": "k,v\nb,3\nend"})
        assert pairs(f"""CREATE TABLE s (k string, v string) {CSV} LOCATION 'in' TBLPROPERTIES (
            'skip.header.line.count' = '1', 'skip.footer.line.count' = '1',
            'serialization.last.column.takes.rest' = 'true');
            INSERT INTO h SELECT * FROM s""") == ["a d:v=1,2", "b d:v=3"]

    def test_a_table_that_exists_has_the_partitions_of_its_folders(self, on_spark):
        write({"in/yr=2024/at=a%3Ab/0": "a,1\n", "in/yr=2025/at=c/0": "b,2\n"})
        write({"in/yr=2023/at=c/0": "left,out\n", "more": "c,3\n"})
        table = f"""CREATE EXTERNAL TABLE shop.s (k string, n int)
            PARTITIONED BY (yr int, at string) {CSV} LOCATION 'in';"""
        write({"tables.hql": table})
        script = f"""{PAIRS} LOAD DATA INPATH 'more' INTO TABLE shop.s PARTITION (yr=2026, at='d');
            INSERT INTO h SELECT s.k, concat_ws(' ', string(n), string(shop.s.yr), at)
            FROM shop.s WHERE yr > 2023"""
        cells = on_spark(script, "-i", "tables.hql")[0]
        assert shown(cells) == ["a d:v=1 2024 a:b", "b d:v=2 2025 c", "c d:v=3 2026 d"]
        assert "MSCK" in hbulk("hive", "-e", table + "SELECT * FROM shop.s", status=2).stderr

    def test_a_script_may_stage_rows_in_tables_and_views_of_its_own(self, pairs):
        write({"in": "a,1\nb,2\n"})
        assert pairs(f"""CREATE DATABASE work; USE work;
            CREATE TABLE s (k string, n int) {CSV}; LOAD DATA LOCAL INPATH 'in' INTO TABLE s;
            CREATE TABLE twice STORED AS ORC AS SELECT k, 2 * n AS n FROM s;
            CREATE TABLE t (k string) PARTITIONED BY (n int);
            INSERT INTO t PARTITION (n) SELECT * FROM twice;
            INSERT OVERWRITE TABLE t PARTITION (n=2) VALUES ('c');
            INSERT OVERWRITE TABLE t PARTITION (n) SELECT 'd', 6;
            CREATE VIEW v (k, m) AS SELECT k, n + 1 FROM t; DROP TABLE s; USE default;
            INSERT INTO h SELECT * FROM work.v""") == ["b d:v=5", "c d:v=3", "d d:v=7"]

    def test_spark_reads_the_formats_that_hbulk_does_not(self, pairs):
        import pyarrow.parquet

        write({"quoted": 'k;v\na;"x;y"\n', "p/day=1/_SUCCESS": ""})
        pyarrow.parquet.write_table(pyarrow.table({"k": ["b"]}), "p/day=1/0")
        assert pairs("""CREATE TABLE q (k string, v string)
            ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
            WITH SERDEPROPERTIES ('separatorChar' = ';')
            TBLPROPERTIES ('skip.header.line.count' = '1');
            LOAD DATA INPATH 'quoted' INTO TABLE q;
            CREATE TABLE p (k string) PARTITIONED BY (day string) STORED AS PARQUET LOCATION 'p';
            MSCK REPAIR TABLE p; INSERT INTO h SELECT * FROM q UNION ALL SELECT * FROM p""") == [
            *("a d:v=x;y", "b d:v=1"),
        ]
        assert Path("quoted").exists()

    def test_a_header_that_only_the_metastore_knows_of_is_refused(self, spark, pairs):
        spark.sql("CREATE TABLE far (k string) TBLPROPERTIES ('skip.header.line.count' = '1')")
        with pytest.raises(sparks.driver().HbulkError, match=r"skip\.header\.line\.count"):
            pairs("INSERT INTO h SELECT k, k FROM far")


class TestThroughSparkSubmit:
    @pytest.fixture(autouse=True)
    def spark_without_a_metastore(self, tmp_path_factory, monkeypatch):
        home = tmp_path_factory.mktemp("spark")
        for name, value in sparks.environment(home, SETTINGS, metastore=False).items():
            monkeypatch.setenv(name, value)

    def test_a_dry_run_changes_nothing_and_a_real_run_only_its_outputs(self):
        write({"in": "a,2024-01-01 00:00:00\n", "old/0": "x", "export/0": "x"})
        script = f"""{PAIRS} CREATE TABLE old (k string) LOCATION 'old'; DROP TABLE old;
            CREATE TABLE s (k string, t timestamp) {CSV};
            LOAD DATA INPATH 'in' OVERWRITE INTO TABLE s;
            INSERT OVERWRITE LOCAL DIRECTORY 'export' {CSV} SELECT * FROM s;
            INSERT INTO h SELECT * FROM s WHERE k = 'a'; DROP TABLE s"""
        before = everything_in(".")
        assert "1 read = 1 written" in hbulk("hive", "-e", script, "--dry-run").stderr
        assert everything_in(".") == before

        hbulk("hive", "-e", script)
        assert shown(scan("out")) == ["a d:v=2024-01-01 00:00:00"]
        exported = "".join(map(Path.read_text, Path("export").glob("part*")))
        assert exported == Path("in").read_text()
        assert sorted(map(str, Path().iterdir())) == ["export", "in", "old", "out"]
        assert Path("old/0").exists()

    def test_a_dry_run_of_sql_refuses_a_statement_that_changes_something(self):
        write({"export/0": "x"})
        sql = (
            "WITH t AS (SELECT 1) INSERT OVERWRITE DIRECTORY 'export' SELECT * FROM t; SELECT 1, 2"
        )
        assert "dry run" in hbulk("spark", "--sql", sql, "--dry-run", status=2).stderr
        assert list(everything_in(".")) == [Path("export"), Path("export/0")]

"""`hbulk spark`, `hbulk_spark.write` and Hive's queries, on two executor processes."""

import json
import random
import shlex
import shutil
import statistics
import sys
from pathlib import Path

import pytest

from harness import spark as sparks
from harness.cells import format_splits
from harness.jvm import ROOT
from harness.oracle import Table
from harness.program import PROGRAM, Output, build, hbulk, report, scan
from harness.records import TIMESTAMP, Records

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("user")]
EXAMPLES = ROOT / "examples" / "hive-queries"
RECORDS = Records.random(20_000, ["d:a", "d:b", "e:c"])
HASTE = {
    "spark.sql.shuffle.partitions": "2",
    "spark.locality.wait": "0",
    "spark.task.maxFailures": "2",
    "spark.shuffle.io.maxRetries": "0",
}

# Stands before hbulk on the executors. The first task to run STEP gets other values than the real
# ones, does all its work on them, and then kills its executor before Spark hears of the result.
SABOTEUR = """
import os, subprocess, sys
from pathlib import Path

command = [PROGRAM, *sys.argv[1:]]
try:
    if STEP not in command:
        raise FileExistsError
    evidence = open(EVIDENCE, "xb", buffering=0)
except FileExistsError:
    os.execv(PROGRAM, command)
spoilt = sys.stdin.buffer.read().replace(b"genuine", b"spoiled")
result = subprocess.run(command, input=spoilt, stdout=subprocess.PIPE, check=True).stdout
files = Path(EVIDENCE).parent.glob(".hbulk-spark-*/*/d/*")
evidence.write(result if STEP == "route" else b"".join(map(Path.read_bytes, files)))
sys.stdout.buffer.write(result)
sys.stdout.flush()
process = os.getppid()
while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{process}/cmdline").read_bytes():
    process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
os.kill(process, 9)
"""


def shown(cells):
    return {(b"%s %s:%s" % cell[:3]).decode("latin-1"): cell.value for cell in cells}


def counts(summary):
    """Those of records that are not zero."""
    names = "read", "written", "rejected", "merged", "without_cells", "altered"
    return {name: count for name in names if (count := summary[f"records_{name}"])}


def as_parquet(records, directory, files=3):
    import pyarrow.parquet

    directory.mkdir()
    for part in range(files):
        columns = zip(*records.rows[part::files], strict=True)
        table = pyarrow.table({f"f{i}": list(map(bytes.decode, c)) for i, c in enumerate(columns)})
        pyarrow.parquet.write_table(table, directory / f"{part}.parquet")
    return directory


class TestThroughSparkSubmit:
    """Each of these starts a Spark of its own."""

    @pytest.fixture(autouse=True)
    def spark_home(self, tmp_path, monkeypatch):
        for name, value in sparks.environment(tmp_path / "spark", HASTE).items():
            monkeypatch.setenv(name, value)

    def test_parquet_on_hdfs_fills_a_new_table(self, cluster, oracle, user, tmp_path):
        user.put(as_parquet(RECORDS, tmp_path / "in"), f"{user.home}/in")
        query = f"select * from parquet.`{cluster.addresses['hdfs']}{user.home}/in`"
        table = oracle.table()
        summary = report(
            *("spark", "--spark-master", "local-cluster[2,1,1024]", "--sql", query),
            *("--spark-conf", "spark.sql.catalogImplementation=in-memory"),
            *(*RECORDS.options, "--table", table.name, "--create", "--regions", 4),
            *("--compression", "snappy"),
        )
        table.assert_holds(RECORDS.cells)
        assert table.store_file_counts() == [2] * 4
        assert table.families()["e"]["COMPRESSION"] == "SNAPPY"
        assert summary["cells"] == len(RECORDS.cells)
        assert list(user.entries(user.home)) == ["in"]

    def test_hive_hands_a_query_of_a_text_table_to_spark(self, oracle, tmp_path):
        shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
        table = oracle.table()
        script = f"""
            CREATE TABLE {table.name} (key int, value1 string, value2 int, value3 int)
            STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
            WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,a:b,a:c,d:e");
            INSERT OVERWRITE TABLE {table.name}
            SELECT foo, bar, foo+1, foo+2 FROM pokes WHERE foo=98 OR foo=100"""
        printed = hbulk("hive", "-i", "pokes.hql", "-e", script, "--on-spark")
        assert shown(table.scan()) == MAPPINGS["computed"]
        assert printed.stdout == ""
        assert "2 read = 2 written" in printed.stderr
        assert len(printed.stderr.splitlines()) < 40

    def test_a_wrong_query_is_explained_without_a_stack(self):
        local = (
            "--spark-master",
            "local",
            "--spark-conf",
            "spark.sql.catalogImplementation=in-memory",
        )
        message = hbulk(
            "spark", *local, "--sql", "select nome from range(1)", "-o", "out", status=1
        )
        assert "`nome` cannot be resolved" in message.stderr
        assert "Traceback" not in message.stderr
        assert "at org.apache" not in message.stderr
        assert not Path("out").exists()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """One session for all the tests below, with the examples in its working directory."""
    home = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shutil.copytree(EXAMPLES, home / "examples"))
        with sparks.session(home, HASTE | sparks.driver()._DEFAULTS) as spark:
            patch.undo()
            yield spark


@pytest.fixture
def write(spark):
    def write(frame, *options):
        frame = spark.sql(frame) if isinstance(frame, str) else frame
        return sparks.driver().write(frame, list(map(str, options)), str(PROGRAM))

    return write


@pytest.fixture
def built(write, tmp_path):
    def built(frame, *options):
        options = "-o", tmp_path / "out", "--overwrite", "--timestamp", TIMESTAMP, *options
        return Output(tmp_path / "out", write(frame, *options))

    return built


@pytest.fixture
def refusal(write):
    """The message of a job that fails, and leaves no output."""

    def refusal(frame, *options, status=1):
        with pytest.raises(sparks.driver().HbulkError) as failure:
            write(frame, "-o", "refused", *options)
        assert failure.value.status == status
        assert not Path("refused").exists()
        return failure.value.message

    return refusal


def test_the_files_are_those_of_a_build_on_one_machine(spark, built, serve, tmp_path):
    frame = spark.read.parquet(as_parquet(RECORDS, tmp_path / "in").as_uri())
    files = "--compression", "d=snappy", "--encoding", "e=fast_diff", "--block-size", "8K"
    ours = built(frame, "--columns", RECORDS.spec, "--regions", 4, *files)
    source = RECORDS.write(tmp_path / "in.tsv")
    alone = build(tmp_path / "alone", *source, "--splits", ours.path / "_splits", *files)

    assert len(ours.files) == 8
    # The manifests differ in their mappings, since only Parquet names and types its fields.
    assert ours.manifest == alone.manifest
    assert list(map(Path.read_bytes, ours.files)) == list(map(Path.read_bytes, alone.files))
    assert counts(ours.summary) == counts(alone.summary)
    assert ours.summary["reader"] == "hbulk"
    serve(ours).assert_holds(RECORDS.cells)
    # The driver has a block manager too.
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3


def test_every_type_gives_the_same_cells_whoever_reads_the_parquet(spark, built, tmp_path):
    directory = tmp_path / "in a+b"
    spark.sql(
        """select string(id) k, tinyint(id) tiny, id / 3 real, float(id / 7) small, id > 1 yes,
        cast(id / 3 as decimal(30, 9)) exact, date'1500-03-01' + int(id) day, x'00ff' bytes,
        timestamp_micros(id * 1001) at, array(id, null) list, map('a', array(1.5d)) pairs,
        if(id = 1, null, named_struct('a', 'x', 'b', 1e21d)) nested from range(0, 4, 1, 2)"""
    ).write.parquet(str(directory))
    frame = spark.read.parquet(str(directory))
    alone = build(tmp_path / "alone", directory, "--timestamp", TIMESTAMP).scan()
    for reader, query in ("hbulk", frame), ("spark", frame.where("k != 'x'")):
        output = built(query)
        assert (output.summary["reader"], output.scan()) == (reader, alone)

    renamed = built(frame.selectExpr("tiny as key", "k as v", "k as again"))
    assert renamed.summary["reader"] == "hbulk"
    assert shown(renamed.scan()) == {
        f"{n} d:{c}": b"%d" % n for n in range(4) for c in ("v", "again")
    }


def test_spark_reads_the_files_whose_columns_it_would_change(spark, built, tmp_path):
    spark.sql("select 'r' k, 7 v").write.parquet(str(tmp_path / "in" / "p=007"))
    wider = spark.read.schema("k string, v bigint").parquet(str(tmp_path / "in" / "p=007"))
    partitioned = spark.read.parquet(str(tmp_path / "in")).select("k", "p")
    for frame in wider, partitioned:
        output = built(frame)
        assert (output.summary["reader"], [cell.value for cell in output.scan()]) == (
            "spark",
            [b"7"],
        )


def test_a_file_that_spark_passes_over_is_not_loaded(spark, built, tmp_path):
    spark.sql("select 'old' k, 1 v").write.parquet(str(tmp_path / "in"))
    spark.sql("select 'new' k, 2 v").write.parquet(str(tmp_path / "in" / "day=1"))
    frame = spark.read.parquet(str(tmp_path / "in")).select("k", "v")
    output = built(frame)
    assert output.summary["reader"] == "hbulk"
    assert shown(output.scan()) == {f"{row.k} d:v": b"%d" % row.v for row in frame.collect()}


def test_nulls_binary_values_and_any_text_arrive_intact(spark, built):
    every_byte, text = bytes(range(256)), 'a\tb\nc\r\n\\n\\N\x00\x01\x02"é\U0001f600'
    rows = [
        (b"\x00\t\xff", text, every_byte),
        (b"empty", "", b""),
        (b"nothing", None, None),
        (b"some", "\\N", None),
    ]
    output = built(
        spark.createDataFrame(rows, "k binary, t string, b binary"), "--columns", ":key#b,d:t,d:b#b"
    )
    assert shown(output.scan()) == {
        "\x00\t\xff d:t": text.encode(),
        "\x00\t\xff d:b": every_byte,
        "empty d:t": b"",
        "empty d:b": b"",
        "some d:t": b"\\N",
    }
    assert output.summary["records_without_cells"] == 1


def test_a_map_gives_a_cell_for_each_entry(spark, built):
    odd = {"a\x02b\x03": "\x03\\\x02", "\\N": "\\N", "\\n": "\t\n", "": "", "null": None}
    rows = [("k", odd, {"all": bytes(range(256))}), ("no entries", {}, {}), ("null", None, None)]
    frame = spark.createDataFrame(rows, "k string, m map<string,string>, b map<string,binary>")
    expected = {f"k d:{key}": value.encode() for key, value in odd.items() if value is not None}
    cells = built(frame, "--columns", ":key,d:,e:#s:b").scan()
    assert shown(cells) == expected | {"k e:all": bytes(range(256))}


def test_each_type_has_its_stored_form(built):
    query = """select 'k' k, -7y tiny, 1e10d big, 1.5f small, true yes, 0.00000010 exact,
        date'2024-05-07' day, timestamp_ntz'2024-05-07 09:30:00.120' local, x'00ff' bytes,
        array(1, 2) list, named_struct('a', 'x', 'b', array('y', 'z')) nested, null nothing"""
    assert shown(built(query).scan()) == {
        "k d:tiny": b"-7",
        "k d:big": b"1.0E10",
        "k d:small": b"1.5",
        "k d:yes": b"true",
        "k d:exact": b"0.00000010",
        "k d:day": b"2024-05-07",
        "k d:local": b"2024-05-07 09:30:00.12",
        "k d:bytes": b"\x00\xff",
        "k d:list": b"1\x022",
        "k d:nested": b"x\x02y\x03z",
    }


def test_a_cells_timestamp_does_not_depend_on_the_sessions_zone(spark, write):
    with sparks.driver()._setting(spark, "spark.sql.session.timeZone", "Asia/Tokyo"):
        query = "select 'k' k, 'v' v, timestamp_millis(1234567) at"
        write(query, "-o", "out", "--timestamp-field", "at")
        assert spark.conf.get("spark.sql.session.timeZone") == "Asia/Tokyo"
    assert [(cell.timestamp, cell.value) for cell in scan("out")] == [(1234567, b"v")]


def test_skewed_keys_in_uneven_partitions_give_even_regions(built):
    # One tenant has nine rows in ten, and they all lie in the first partition.
    output = built(
        """select concat('tenant1/', md5(string(id))) k, id v from range(0, 180000, 1, 1) union all
        select concat('t', id % 50, '/', md5(string(id))), id from range(0, 20000, 1, 3)""",
        *("--regions", 8),
    )
    sizes = [file["size"] for file in output.manifest]
    assert (len(sizes), output.summary["cells"]) == (8, 200_000)
    assert max(sizes) < 1.06 * statistics.mean(sizes)


def test_a_region_larger_than_a_tasks_memory_spills(built):
    query = "select md5(string(id)) k, repeat(string(id % 10), 1000) v from range(0, 60000, 1, 2)"
    output = built(query, "--memory", "32M", "--compression", "lz4")
    assert output.summary["spilled_bytes"] > 0
    hbulk("verify", output.path)
    assert sum(file["cells"] for file in output.manifest) == 60_000


def test_an_empty_result_gives_an_empty_output(built):
    output = built("select id, id v from range(9) where id > 9", "--regions", 3)
    assert (output.manifest, output.summary["records_read"]) == ([], 0)


def test_equal_repeats_merge_and_different_ones_stop_the_job(built, refusal):
    output = built("select id % 10 k, 'v' v from range(0, 40, 1, 4)")
    assert counts(output.summary) == {"read": 40, "written": 10, "merged": 30}

    message = refusal(
        "select if(id in (3, 17), 'twice', string(id)) k, id v from range(0, 20, 1, 2)"
    )
    for part in "twice", "partition 0, row 4", "partition 1, row 8", "--order-by":
        assert part in message


def test_keys_that_could_collide_are_found_across_partitions(refusal):
    query = "select if(id = 0, 'ab', 'a') a, if(id = 0, 'c', 'bc') b, id v from range(0, 2, 1, 2)"
    key = "--key", "a,b", "--key-separator", ""
    assert "collide" in refusal(query, *key, "--duplicates", "last", "--order-by", "v")


@pytest.mark.parametrize(
    ("policy", "pick", "order"), [("last", max, "n"), ("first", min, "timestamp_seconds(n)")]
)
def test_order_by_decides_between_duplicates(spark, built, policy, pick, order):
    numbers = random.Random(1).sample(range(-300, 300), 600)
    frame = spark.createDataFrame([(f"k{n % 20}", n) for n in numbers], "k string, n int")
    output = built(
        frame.repartition(3).selectExpr("k", "n", f"{order} as seen"),
        *("--columns", ":key,d:n,-", "--duplicates", policy, "--order-by", "seen", "--regions", 2),
    )
    winners = {f"k{k} d:n": b"%d" % pick(n for n in numbers if n % 20 == k) for k in range(20)}
    assert shown(output.scan()) == winners


@pytest.mark.parametrize(
    ("options", "status", "reason"),
    [
        ("--duplicates last", 2, "--order-by"),
        ("--duplicates last --order-by missing", 2, "one of k, v, n"),
        ("--duplicates last --order-by v", 2, "a whole number"),
        ("--duplicates last --order-by n", 1, "null"),
        ("--columns :key,d:v", 1, "3 fields and --columns has 2"),
        ("--executor-program /no/such/hbulk", 1, "cannot run /no/such/hbulk"),
    ],
)
def test_what_does_not_fit_the_query_is_refused(refusal, options, status, reason):
    assert reason in refusal("select 'k' k, 'v' v, int(null) n", *options.split(), status=status)


def test_bad_records_stop_the_job_unless_max_bad_covers_them_all(built, refusal):
    query = "select if(id % 10 = 4, null, id) k, concat('v', id) v from range(0, 20, 1, 2)"
    message = refusal(query)
    assert ", row 5" in message
    assert "--max-bad" in message
    assert "2 bad records" in refusal(query, "--max-bad", 1)  # Each partition has only one.

    output = built(query, "--max-bad", 2, "--rejects", "bad", "--regions", 2)
    assert counts(output.summary) == {"read": 20, "written": 18, "rejected": 2}
    assert len(output.scan()) == 18
    assert sorted(line.split()[-1] for line in Path("bad").read_text().splitlines()) == [
        "v14",
        "v4",
    ]


def test_a_query_that_fails_midway_leaves_nothing(write, oracle):
    table = oracle.table()
    query = """select id k, if(id = 49999, raise_error('bro' || 'ken'), 'v') v
        from range(0, 50000, 1, 2)"""
    Path("splits").write_text("5\n")
    with pytest.raises(Exception, match="broken"):
        write(query, "--table", table.name, "--create", "--splits", "splits")
    assert not table.exists()


def test_a_dry_run_counts_and_writes_nothing(write, oracle, user):
    table = oracle.table()
    summary = write("select id, id v from range(7)", "--table", table.name, "--create", "--dry-run")
    assert summary["cells"] == 7
    assert not table.exists()
    assert user.entries(user.home) == {}


def test_an_output_on_hdfs_fits_its_table_and_loads(spark, write, oracle, cluster, user, tmp_path):
    table = oracle.create_table("de", [b"4", b"b\xff"], COMPRESSION="LZ4")
    frame = spark.read.parquet(as_parquet(RECORDS, tmp_path / "in").as_uri())
    output = f"{cluster.addresses['hdfs']}{user.home}/out"
    write(frame, *RECORDS.options, "-o", output, "--splits", splits_of(table))

    assert sorted(user.entries(output)) == ["_manifest.json", "_splits", "d", "e"]
    assert report("load", output, "--table", table.name)["files_cut"] == 0
    table.assert_holds(RECORDS.cells)


def splits_of(table):
    Path("splits").write_text(format_splits(table.splits()))
    return "splits"


@pytest.fixture
def hive(spark, tmp_path, monkeypatch):
    """Runs what `hbulk hive` would hand to spark-submit on the shared session; returns its data."""

    def hive(*words):
        with monkeypatch.context() as patch:
            patch.chdir(EXAMPLES)
            plan = hbulk("hive", *words, "--on-spark", "--explain").stdout
        commands = []
        for word in shlex.split(plan):
            if word == "hbulk":
                commands.append([])
            else:
                commands[-1].append(word)
        data = ""
        for name, *options in commands:
            assert name == "spark"
            (tmp_path / "data").write_text("")
            with monkeypatch.context() as patch:
                patch.chdir(EXAMPLES)
                sparks.driver()._command(spark.newSession(), tmp_path, str(PROGRAM), options)
            data += (tmp_path / "data").read_text()
        return data

    return hive


MAPPINGS = {
    "filtered": {"98 cf1:val": b"val_98"},
    "implied_key": {"98 cf1:val": b"val_98"},
    "computed": {
        "100 a:b": b"val_100",
        "100 a:c": b"101",
        "100 d:e": b"102",
        "98 a:b": b"val_98",
        "98 a:c": b"99",
        "98 d:e": b"100",
    },
    "from_map": {"100 cf:val_100": b"100", "98 cf:val_98": b"98"},
    "from_struct": {"a~b f:c1": b"v"},
}
REPORTS = {
    "spending": {"Ann d:total": b"43", "Bo d:total": b"70"},
    "words": {
        **{f"{name} d:kind": b"buyer" for name in ("Ann", "Bo", "Cy")},
        **{f"{name} d:kind": b"city" for name in ("Lima", "Oslo")},
    },
    "recent_sales": {"12 d:amount": (30).to_bytes(4), "13 d:amount": (8).to_bytes(4)},
    "large_sales": {"11 d:year": b"2024", "12 d:year": b"2025"},
}


@pytest.mark.parametrize(
    ("sources", "script", "tables"),
    [("pokes.hql", "mappings.hql", MAPPINGS), ("shop.hql", "reports.hql", REPORTS)],
    ids=["mappings", "reports"],
)
def test_hive_examples_fill_their_tables(hive, oracle, sources, script, tables):
    assert hive("-i", sources, "-f", script) == ""
    assert {name: shown(Table(oracle, name).scan()) for name in tables} == tables


def test_a_script_that_never_touches_hbase_is_sparks_to_run(hive):
    rows = [line.split("\t") for line in hive("-i", "shop.hql", "-f", "queries.hql").splitlines()]
    assert rows == [
        ["Bo", "2024", "70"],
        ["Ann", "2025", "30"],
        ["Ann", "2025", "8"],
        ["Ann", "2024", "5"],
        ["Cy", "NULL", "NULL"],
    ]


def test_executors_read_a_text_table_on_hdfs_and_leave_it_there(hive, user, tmp_path):
    (tmp_path / "in").write_text("k,n\na,007\nb,8\n")
    user.put(tmp_path / "in", f"{user.home}/in")
    script = f"""CREATE TABLE s (k string, n int) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
        TBLPROPERTIES ('skip.header.line.count' = '1');
        LOAD DATA INPATH '{user.home}/in' INTO TABLE s; SELECT k, n + 1 FROM s"""
    assert hive("-e", script) == "a\t8\nb\t9\n"
    assert list(user.entries(user.home)) == ["in"]


def test_hive_reads_a_table_that_only_the_metastore_knows(spark, hive, oracle):
    spark.sql("CREATE TABLE elsewhere STORED AS ORC AS SELECT 'k' k, 'a;b -- c' v")
    table = oracle.table()
    script = f"""CREATE TABLE {table.name} (k string, v string)
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:v");
        INSERT INTO {table.name} SELECT * FROM elsewhere WHERE v = 'a;b -- c'"""
    hive("-e", script)
    assert shown(table.scan()) == {"k d:v": b"a;b -- c"}


@pytest.mark.parametrize("step", ["route", "build"])
def test_the_work_of_a_killed_executor_is_done_again_and_never_loaded(
    write, oracle, tmp_path, step
):
    saboteur, evidence = tmp_path / "saboteur", tmp_path / "evidence"
    names = f"PROGRAM, STEP, EVIDENCE = {json.dumps([str(PROGRAM), step, str(evidence)])}"
    saboteur.write_text(f"#!{sys.executable}\n{names}{SABOTEUR}")
    saboteur.chmod(0o755)
    table = oracle.create_table(splits=[b"3", b"6"])
    query = "select id k, 'genuine' v from range(0, 30000, 1, 4)"
    summary = write(query, "--table", table.name, "-o", "out", "--executor-program", saboteur)

    assert b"spoiled" in evidence.read_bytes()
    assert shown(table.scan()) == {f"{k} d:v": b"genuine" for k in range(30_000)}
    assert table.stored_cells() == summary["records_read"] == 30_000
    assert table.store_file_counts() == [1, 1, 1]

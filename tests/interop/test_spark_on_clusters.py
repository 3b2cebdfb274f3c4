"""`hbulk spark` as clusters have it: on YARN under Kerberos, and on Spark 3.5 without pyarrow."""

import itertools
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest

from harness import spark as sparks
from harness.jvm import ROOT
from harness.program import Output, build, hbulk, report
from harness.records import Records
from harness.secure import SecureCluster, SecureOracle
from harness.yarn import Yarn, executors

pytestmark = pytest.mark.slow
NAMES = (f"user{number}" for number in itertools.count())
RECORDS = Records.random(5000, ["d:a", "e:b"])
COMPUTED = Records(
    RECORDS.columns, [[k, a.upper() + b"-" + b, b] for k, a, b in RECORDS.rows if k < b"8"]
)
each_query = pytest.mark.parametrize(
    ("query", "result"),
    [
        ("select * from parquet.`{}`", RECORDS),
        ("select k, concat(upper(a), '-', b) c, b from parquet.`{}` where k < '8'", COMPUTED),
    ],
    ids=["plain", "computed"],
)
NO_METASTORE = "--spark-conf", "spark.sql.catalogImplementation=in-memory"


@pytest.fixture
def no_checksum_fails():
    """In place of conftest.py's, which would start the ordinary cluster for every test."""


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The current directory, with nothing to lead hbulk to a developer's own cluster."""
    path = tmp_path / "work"
    path.mkdir()
    monkeypatch.chdir(path)
    for name in "HADOOP_CONF_DIR", "HBASE_CONF_DIR", "HADOOP_USER_NAME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    yield path
    assert list(path.glob(".hbulk*")) == []


@pytest.fixture
def parquet(work):
    """RECORDS in several files, so that each executor has some to read."""
    directory, files = work / "in", 4
    directory.mkdir()
    for part in range(files):
        columns = zip(*RECORDS.rows[part::files], strict=True)
        table = pyarrow.table([list(map(bytes.decode, c)) for c in columns], ["k", "a", "b"])
        pyarrow.parquet.write_table(table, directory / f"{part}.parquet")
    return directory


@pytest.fixture(scope="class")
def secure():
    with SecureCluster("privacy") as cluster:
        yield cluster


@pytest.fixture(scope="class")
def java(secure):
    with SecureOracle(secure) as oracle:
        yield oracle


@pytest.fixture(scope="class")
def yarn(secure):
    with Yarn(secure) as yarn:
        yield yarn


class TestOnYarn:
    @pytest.fixture
    def home(self, tmp_path):
        return tmp_path / "spark"

    @pytest.fixture
    def account(self, secure, yarn, home, work, tmp_path, monkeypatch):
        """The user has a ticket, and may create tables in a namespace of the same name."""
        user = secure.add_user(next(NAMES))
        secure.add_namespace(user.name)
        secure.grant(user, "RC", f"@{user.name}")
        for name, value in yarn.environment(home, user).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("KRB5_CLIENT_KTNAME", str(tmp_path / "no.keytab"))
        yield user
        print(yarn.container_logs())  # pytest shows this only for a test that fails.
        assert secure.leftovers(user) == []

    @each_query
    def test_executors_without_a_ticket_or_pyarrow_fill_a_new_table(
        self, secure, java, account, home, parquet, query, result
    ):
        table = java.table(account.name)
        query = query.format(secure.put(account, parquet))
        summary = report(
            *("spark", "--spark-master", "yarn", *NO_METASTORE, "--sql", query),
            *(*result.options, "--table", table.name, "--create", "--regions", 4),
            *("--webhdfs", "http://" + secure.addresses["http"]),
        )

        table.assert_holds(result.cells)
        assert table.store_file_counts() == [2] * 4
        assert summary["cells"] == len(result.cells)
        assert (secure.checksum_failures(), java.checksum_failures()) == (0, 0)
        seen = executors(home)
        assert [(one.has_ticket, one.modules) for one in seen] == [(False, ["pyspark"])] * 2
        for one in seen:
            assert [name for name in one.variables if name.startswith("KRB5")] == ["KRB5_CONFIG"]


class TestOnSpark35:
    @pytest.fixture(autouse=True)
    def spark_home(self, work, tmp_path, monkeypatch):
        haste = {"spark.sql.shuffle.partitions": "2", "spark.locality.wait": "0"}
        for name, value in sparks.environment(tmp_path / "spark", haste, release="3.5").items():
            monkeypatch.setenv(name, value)

    @each_query
    def test_the_cells_are_those_of_a_build_without_spark(self, work, parquet, query, result):
        summary = report(
            *("spark", "--spark-master", "local-cluster[2,1,1024]", *NO_METASTORE),
            *("--sql", query.format(parquet.as_uri()), *result.options),
            *("--regions", 4, "-o", "out"),
        )
        ours = Output(work / "out", summary)
        alone = build(work / "alone", *result.write(Path("in.tsv")))

        assert ours.scan() == alone.scan() == result.cells
        assert len(ours.files) == 8

    def test_hive_hands_it_a_query_of_a_text_table(self, cluster, oracle, user):
        shutil.copytree(ROOT / "examples" / "hive-queries", Path(), dirs_exist_ok=True)
        table = oracle.table()
        script = f"""
            CREATE TABLE {table.name} (key int, bar string, next int)
            STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
            WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,a:b,d:e");
            INSERT OVERWRITE TABLE {table.name}
            SELECT foo, bar, foo+1 FROM pokes WHERE foo=98 OR foo=100"""
        printed = hbulk("hive", "-i", "pokes.hql", "-e", script, "--on-spark")

        assert [(*cell[:3], cell.value) for cell in table.scan()] == [
            (b"100", b"a", b"b", b"val_100"),
            (b"100", b"d", b"e", b"101"),
            (b"98", b"a", b"b", b"val_98"),
            (b"98", b"d", b"e", b"99"),
        ]
        assert "2 read = 2 written" in printed.stderr
        assert (cluster.checksum_failures(), oracle.checksum_failures()) == (0, 0)

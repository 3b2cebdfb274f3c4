import itertools
import os

import pytest

from harness import Cluster, Oracle, program
from harness.proxy import Proxy
from harness.s3 import Minio
from harness.s3_cluster import TRACKERS, S3Cluster
from harness.s3_proxy import S3Proxy

USERS = (f"user{number}" for number in itertools.count())


@pytest.fixture(scope="session")
def cluster():
    with Cluster(release=os.environ.get("HBULK_HBASE_RELEASE")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def oracle(cluster):
    with Oracle(cluster.conf_dir) as oracle:
        yield oracle


@pytest.fixture(autouse=True)
def no_checksum_fails(request):
    """HBase rereads a block whose checksum is wrong and answers as usual; only a count tells."""
    names = request.fixturenames
    if "minio" in names and not {"cluster", "s3_cluster"} & {*names}:
        yield  # A test of S3 alone should not wait for a cluster.
        return
    prefix = "s3_" if "s3_cluster" in names else ""
    cluster, oracle = (request.getfixturevalue(prefix + name) for name in ("cluster", "oracle"))
    before = cluster.checksum_failures()
    yield
    assert (cluster.checksum_failures() - before, oracle.checksum_failures()) == (0, 0)


@pytest.fixture
def build(tmp_path):
    """Builds `Records` into a fresh directory."""
    numbers = itertools.count()

    def build(records, *options):
        output = tmp_path / f"out{next(numbers)}"
        source = output.with_suffix(".tsv")
        source.write_bytes(records.tsv)
        return program.build(output, source, *records.options, *options)

    return build


@pytest.fixture
def build_cells(tmp_path):
    """Builds any cells into a fresh directory."""
    paths = (tmp_path / f"cells{number}" for number in itertools.count())
    return lambda cells, *options: program.build_cells(next(paths), cells, *options)


@pytest.fixture
def serve(oracle):
    """Loads an output into a new table that has its families and regions."""

    def serve(output, **settings):
        families = {entry["family"] for entry in output.manifest}
        table = oracle.create_table(families, output.splits, **settings)
        table.load(output.path)
        assert sum(table.store_file_counts()) == len(output.files)
        return table

    return serve


@pytest.fixture
def user(cluster, tmp_path, monkeypatch):
    """hbulk finds the cluster, and runs as a new, ordinary user who must leave no staging."""
    user = cluster.add_user(next(USERS))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    monkeypatch.setenv("HBASE_CONF_DIR", str(cluster.conf_dir))
    monkeypatch.setenv("HADOOP_USER_NAME", user.user)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    yield user
    assert cluster.leftovers(user) == []
    assert list(tmp_path.glob(".hbulk*")) == []


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster) as proxy:
        yield proxy


@pytest.fixture(scope="session")
def minio():
    with Minio() as minio:
        yield minio


@pytest.fixture
def bucket(minio, tmp_path, monkeypatch):
    """A new bucket. hbulk finds MinIO through AWS's variables, and must finish every upload."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name, value in minio.environment().items():
        monkeypatch.setenv(name, value)
    bucket = minio.bucket()
    yield bucket
    assert bucket.uploads() == []


@pytest.fixture
def s3_proxy(minio, bucket, monkeypatch):
    """AWS's variables lead hbulk through it. It follows `bucket`, whose endpoint it replaces."""
    with S3Proxy(minio) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.endpoint)
        yield proxy


@pytest.fixture(scope="session")
def s3_cluster(minio):
    with S3Cluster(minio) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def s3_oracle(s3_cluster):
    with Oracle(s3_cluster.conf_dir) as oracle:
        yield oracle


@pytest.fixture
def s3_rpc_proxy(s3_cluster):
    with Proxy(s3_cluster) as proxy:
        yield proxy


@pytest.fixture(params=TRACKERS)
def tracker(request):
    """The attributes of a table, once for each store file tracker."""
    return TRACKERS[request.param]

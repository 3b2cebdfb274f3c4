import itertools
import os

import pytest

from harness import Cluster, Oracle, program
from harness.proxy import Proxy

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
def no_checksum_fails(cluster, oracle):
    """HBase rereads a block whose checksum is wrong and answers as usual; only a count tells."""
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

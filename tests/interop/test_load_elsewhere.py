"""The basic load on a standalone HBase, and on an older and a newer release."""

import os

import pytest

from harness import Cluster, Oracle, Standalone
from harness.program import hbulk, scan
from harness.records import Records

RECORDS = Records.random(2000, ["d:a", "e:b"])


@pytest.fixture(autouse=True)
def no_checksum_fails():
    """In place of the fixture that would start the shared cluster."""


def import_and_load(hbase, build, tmp_path, *options):
    """Makes one table by `import --create`, and fills another by a `load` that has to cut."""
    with Oracle(hbase.conf_dir) as oracle:
        imported, loaded = oracle.table("shop"), oracle.create_table("de", [b"5", b"a"])
        new = ["--table", imported.name, "--create", "--regions", 4, "--compression", "gz"]
        hbulk("import", *RECORDS.write(tmp_path / "in.tsv"), *new, "--verify", *options)
        imported.assert_holds(RECORDS.cells)
        assert len(imported.splits()) == 3

        output = build(RECORDS)
        load = ["load", output.path, "--table", loaded.name, *options]
        hbulk(*load)
        assert "Already loaded" in hbulk(*load).stderr
        loaded.assert_holds(RECORDS.cells)
        assert scan("--table", loaded.name, *options) == RECORDS.cells == output.scan()

        whole = oracle.table()
        hbulk("load", output.path, "--table", whole.name, "--create", "--atomic", *options)
        assert whole.scan() == RECORDS.cells


@pytest.mark.slow
def test_a_standalone_hbase_is_loaded_from_the_local_disk(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Standalone() as hbase:
        import_and_load(hbase, build, tmp_path, "--conf", hbase.conf_dir)
        assert os.listdir(hbase.addresses["rootdir"].removeprefix("file://") + "/staging") == []
    assert list(tmp_path.glob("*hbulk*")) == []


@pytest.mark.slow
@pytest.mark.parametrize("release", ["2.1.10", "2.4.18", "3.0.0-alpha-4"])
def test_other_releases_are_loaded(build, tmp_path, monkeypatch, release):
    monkeypatch.chdir(tmp_path)
    with Cluster(release=release) as cluster:
        user = cluster.add_user("alice")
        import_and_load(cluster, build, tmp_path, "--conf", cluster.conf_dir, "--user", user.user)
        assert cluster.leftovers(user) == []
        by_master = ["--master", cluster.addresses["master"], "--table", "shop:t0"]
        if release == "2.1.10":
            assert "give --zookeeper" in hbulk("scan", *by_master, status=1).stderr
        else:
            assert scan(*by_master) == RECORDS.cells

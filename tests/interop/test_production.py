"""Loads into a cluster with failover, separate users, an encryption zone and quotas."""

import itertools
import subprocess
import time
from pathlib import Path

import pytest

from harness.certificates import PASSWORD
from harness.gateways import http_fs, knox
from harness.production import ProductionCluster, StrictZooKeeper
from harness.program import PROGRAM, build, hbulk, report, scan
from harness.proxy import wait_until
from harness.records import Records
from harness.secure import SecureOracle

pytestmark = pytest.mark.slow
RECORDS = Records.random(1000, ["d:a", "e:b"])
BULKY = Records.random(1000, ["d:a", "e:b"], width=4000)  # About 4 MB.
SPLITS = [b"%x" % digit for digit in range(2, 16, 2)]
NAMES = (f"user{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def production():
    with ProductionCluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def java(production):
    with SecureOracle(production) as oracle:
        yield oracle


@pytest.fixture(autouse=True)
def no_checksum_fails(production):
    """In place of conftest.py's, which would start the ordinary cluster."""
    yield
    assert production.checksum_failures() == 0


@pytest.fixture
def account(production, tmp_path, monkeypatch):
    """A user with a ticket, who may make and load tables, and must leave no staging behind."""
    account = production.add_user(next(NAMES))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    monkeypatch.setenv("HBASE_CONF_DIR", str(production.conf_dir))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("KRB5_CONFIG", str(production.krb5_conf))
    monkeypatch.setenv("KRB5CCNAME", f"FILE:{tmp_path}/tickets")
    production.kinit(account, tmp_path / "tickets")
    production.grant(account, "RCA", "@default")
    yield account
    assert production.leftovers(account) == []


def importing(table, records=RECORDS):
    return ["import", *records.write(Path("in.tsv")), "--table", table.name]


def stored_files(production, table, family):
    files = production.files_in(f"/hbase/data/default/{table.name}")
    return [file for file in files if Path(file.path).parent.name == family]


def test_cells_reach_the_encryption_zone_and_are_never_in_the_clear(production, java, account):
    table, home = java.create_table("de", SPLITS), f"/user/{account.name}"
    assert "in the clear" in hbulk(*importing(table), "--staging", home, status=2).stderr
    hbulk(*importing(table), "--verify")
    table.assert_holds(RECORDS.cells)
    assert {file.encrypted for file in stored_files(production, table, "d")} == {True}
    assert production.files_in(home) == []


def test_files_outside_the_zone_are_moved_by_copying(production, java, account):
    table = java.table()
    remote = production.put(account, build(Path("out"), *RECORDS.write(Path("in.tsv"))).path)
    hbulk("load", remote, "--table", table.name, "--create", "--move")
    table.assert_holds(RECORDS.cells)
    assert [Path(file.path).name for file in production.files_in(remote)] == ["_manifest.json"]


def test_files_are_stored_as_their_family_says(production, java, account):
    settings = {"DFS_REPLICATION": {"d": 3, "e": 0}, "STORAGE_POLICY": {"d": "HOT", "e": "ALL_SSD"}}
    table = java.create_table("de", **settings)
    hbulk(*importing(table))
    assert [file.media for file in stored_files(production, table, "d")] == [["DISK"] * 3]
    assert [set(file.media) for file in stored_files(production, table, "e")] == [{"SSD"}]

    coded = java.create_table("de", attributes={"ERASURE_CODING_POLICY": "XOR-2-1-1024k"})
    hbulk(*importing(coded))
    assert [file.erasure_coded for file in stored_files(production, coded, "d")] == [True]
    coded.assert_holds(RECORDS.cells)
    coded.drop()


@pytest.fixture
def uploads_early(production, account):
    """Only a user who may load hbase:meta can stage files before the table exists."""
    production.grant(account, "C", "@hbase")


def test_a_copy_is_stored_as_its_source_says(production, java, uploads_early):
    source = java.create_table("de", DFS_REPLICATION={"d": 3, "e": 0})
    source.put(RECORDS.cells)
    copy = java.table()
    summary = report("copy", "--from-table", source.name, "--table", copy.name)["load"]
    assert [len(file.media) for file in stored_files(production, copy, "d")] == [3]
    assert summary["files_loaded"] == 2
    copy.assert_holds(RECORDS.cells)


def test_a_new_table_gets_the_storage_policy_of_the_site_files(production, java, uploads_early):
    table, policy = java.table(), "hbase.hstore.block.storage.policy=ALL_SSD"
    hbulk(*importing(table), "--create", "--property", policy)
    assert [set(file.media) for file in stored_files(production, table, "d")] == [{"SSD"}]


@pytest.mark.parametrize("gateway", [http_fs, knox])
def test_files_are_read_and_loaded_through_a_gateway(production, java, account, gateway):
    table = java.create_table("de", SPLITS)
    path, *options = RECORDS.write(Path("in.tsv"))
    remote = production.put(account, Path(path))
    with gateway(production) as url:
        hbulk("import", remote, *options, "--table", table.name, "--webhdfs", url)
        hbulk("build", remote, *options, "-o", f"{remote}.out", "--webhdfs", url)
        assert scan(f"{remote}.out", "--webhdfs", url) == RECORDS.cells
    table.assert_holds(RECORDS.cells)


def test_zookeeper_may_demand_kerberos_and_tls(production, java, account, monkeypatch):
    table = java.create_table("de")
    settings = {
        "client.secure": "true",
        "ssl.trustStore.location": production.trust_store,
        "ssl.keyStore.location": production.authority.issue("keeper-client").pkcs12,
        "ssl.keyStore.password": PASSWORD,
    }
    tls = production.site({f"hbase.zookeeper.property.{k}": v for k, v in settings.items()})
    with StrictZooKeeper(production) as keeper:
        plain, secure = (["--zookeeper", keeper.addresses[port]] for port in ("plain", "tls"))
        hbulk(*importing(table), *plain)
        assert scan("--table", table.name, *secure, "--conf", tls) == RECORDS.cells

        reading = ["scan", "--table", table.name]
        assert "client.secure=true" in hbulk(*reading, *secure, status=1).stderr
        other = ["--property", "hbase.zookeeper.property.server.principal=hbase/localhost"]
        assert "property.server.principal" in hbulk(*reading, *plain, *other, status=1).stderr
        monkeypatch.setenv("KRB5CCNAME", "FILE:none")
        assert "ZooKeeper" in hbulk(*reading, *plain, status=1).stderr


def refusal_before_reading(*options):
    """The input never ends, so a job that reads it hangs."""
    command = [PROGRAM, "import", "-", *RECORDS.options, *options]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as job:
        assert job.wait(60) == 1
        return job.stderr.read()


def test_a_missing_right_is_found_before_the_input_is_read(production, java, account):
    old, new = java.create_table("de"), java.table()
    production.grant(account, "C", "@default")
    assert "grant 'R'" in refusal_before_reading("--table", old.name, "--verify")
    assert "grant 'A'" in refusal_before_reading("--table", new.name, "--create", "--atomic")
    production.grant(account, "RW", "@default")
    assert "grant 'C'" in refusal_before_reading("--table", old.name)
    assert "grant 'C'" in refusal_before_reading("--table", new.name, "--create")
    assert "global grant 'A'" in refusal_before_reading("--table", "absent:t", "--create")


def test_a_full_quota_is_found_before_the_input_is_read(production, java, account):
    table = java.create_table("de")
    production.limit_space(table.name, 10_000)
    checks = [*importing(table), "--dry-run"]
    wait_until(lambda: "may be too little" in hbulk(*checks).stderr)
    assert report(*checks)["checks"]["user"].startswith(account.principal)

    table.put(RECORDS.cells)
    wait_until(lambda: subprocess.run([PROGRAM, *map(str, checks)], check=False).returncode)
    assert "set_quota" in refusal_before_reading("--table", table.name)


def test_a_table_with_a_quota_is_loaded_but_not_replaced(production, java, account):
    table, other = java.create_table("de"), java.create_table("de")
    table.throttle()
    hbulk(*importing(table))
    assert "grant 'R'" in hbulk(*importing(other), "--replace", status=1).stderr
    production.grant(account, "R", "hbase:quota")
    assert "has a quota" in hbulk(*importing(table), "--replace", status=1).stderr
    hbulk(*importing(other), "--replace")
    for loaded in table, other:
        loaded.assert_holds(RECORDS.cells)


def test_an_import_survives_a_failover_a_dead_data_node_and_a_restarted_server(
    production, java, account
):
    table = java.create_table("de", SPLITS)
    words = [PROGRAM, *importing(table, BULKY), "--max-rate", "100K"]
    with subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, text=True) as job:
        wait_until(lambda: len(production.files_in("/hbase/staging")) > 1 or job.poll() is not None)
        with production.without_name_node():
            time.sleep(6)
        with production.without_data_node():
            production.restart_server(table.server_of(b"0"))
            assert job.poll() is None, job.stderr.read()
            summary = job.communicate(timeout=300)[1]
    assert job.returncode == 0, summary
    table.assert_holds(BULKY.cells)

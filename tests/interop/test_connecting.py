"""Each way of reaching a cluster: site files, ZooKeeper, and the masters."""

import json
import re
import socket
import time

import pytest

from harness.jvm import site, site_xml
from harness.program import hbulk, scan
from harness.proxy import http_reply, lose_reply
from harness.records import Records

pytestmark = pytest.mark.usefixtures("user")
RECORDS = Records.random(300, ["d:a", "e:b"])


@pytest.fixture(autouse=True)
def no_default_cluster(user, monkeypatch):
    monkeypatch.delenv("HBASE_CONF_DIR")


@pytest.fixture
def dead():
    """An address that refuses connections, held so that nobody else takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def loads(build, oracle):
    """Checks that a load with these options reaches the table."""

    def loads(*options):
        table = oracle.create_table("de")
        hbulk("load", build(RECORDS).path, "--table", table.name, *options)
        table.assert_holds(RECORDS.cells)

    return loads


def test_the_hbase_and_hadoop_site_files_may_be_apart(loads, cluster, tmp_path, monkeypatch):
    for variable, names in {"HBASE": ["hbase"], "HADOOP": ["core", "hdfs"]}.items():
        (tmp_path / variable).mkdir()
        monkeypatch.setenv(f"{variable}_CONF_DIR", str(tmp_path / variable))
        for name in (f"{name}-site.xml" for name in names):
            (tmp_path / variable / name).symlink_to(cluster.conf_dir / name)
    loads()


def test_conf_follows_variables_and_includes_past_a_dead_name_node(
    loads, cluster, dead, tmp_path, monkeypatch
):
    # The name service takes the name under which this cluster's servers know their HDFS.
    service = cluster.addresses["hdfs"].removeprefix("hdfs://")
    host, port = cluster.addresses["zookeeper"].split(":")
    monkeypatch.setenv("QUORUM_PORT", port)
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more/hosts.xml"/>'
    name_nodes = {
        "dfs.nameservices": service,
        f"dfs.ha.namenodes.{service}": "nn1, nn2",
        f"dfs.namenode.http-address.{service}.nn1": dead,
        f"dfs.namenode.http-address.{service}.nn2": "${second}",
    }
    quorum = {
        "hbase.zookeeper.quorum": "${keeper}",
        "hbase.zookeeper.property.clientPort": "${env.QUORUM_PORT}",
    }
    (tmp_path / "conf/more").mkdir(parents=True)
    for name, text in {
        "core-site": site_xml({"fs.defaultFS": "hdfs://${dfs.nameservices}"}, include),
        "hdfs-site": site_xml(name_nodes),
        "hbase-site": site_xml(quorum),
        "more/hosts": site_xml({"keeper": host, "second": cluster.addresses["webhdfs"]}),
    }.items():
        (tmp_path / f"conf/{name}.xml").write_text(text)
    loads("--conf", tmp_path / "conf")


@pytest.mark.parametrize("way", ["zookeeper", "master"])
def test_addresses_alone_are_enough_and_dead_ones_are_passed_over(loads, cluster, dead, way):
    hbase, hdfs = (f"{dead},{cluster.addresses[key]}" for key in (way, "webhdfs"))
    loads(f"--{way}", hbase, "--webhdfs", hdfs)


def test_a_name_node_that_steps_down_during_the_upload_is_left(loads, cluster, proxy):
    standby = json.dumps({"RemoteException": {"exception": "StandbyException"}}).encode()
    both = f"{proxy.webhdfs},{cluster.addresses['webhdfs']}"
    with proxy.at("CREATE", 1, lambda _: http_reply(403, standby)):
        loads("--master", cluster.addresses["master"], "--webhdfs", both)
    assert proxy.calls.count("CREATE") <= 2  # One for each file, and no second try.


@pytest.mark.parametrize("site_files", [False, True])
def test_webhdfs_serves_only_its_own_hdfs(build, cluster, user, dead, site_files):
    user.put(build(RECORDS).path, f"{user.home}/out")
    own = cluster.addresses["hdfs"].removeprefix("hdfs://")
    options = ["--webhdfs", cluster.addresses["webhdfs"]]
    options += ["--conf", cluster.conf_dir] if site_files else []
    for name in "", own, own.replace("localhost", "127.0.0.1"):
        assert scan(f"hdfs://{name}{user.home}/out", *options) == RECORDS.cells

    other = f"hdfs://{dead}{user.home}"
    read, write = ["scan", f"{other}/out"], ["build", "-", *RECORDS.options, "-o", f"{other}/new"]
    for command in read, write:
        message = hbulk(*command, *options, stdin=RECORDS.tsv, status=2).stderr
        assert f"does not seem to lead to hdfs://{dead}" in message
    assert set(user.entries(user.home)) == {"out"}
    cure = re.search(r"--property (\S+)", message)[1]
    cure = cure.replace("HOST:PORT", cluster.addresses["webhdfs"])
    assert scan(f"{other}/out", *options, "--property", cure) == RECORDS.cells


def test_the_site_files_do_not_serve_another_name_node_on_their_host(cluster, dead):
    path = f"hdfs://{dead.replace('127.0.0.1', 'localhost')}/user"
    assert "is not known" in hbulk("scan", path, "--conf", cluster.conf_dir, status=2).stderr


def test_a_cluster_that_wants_privacy_gets_plain_http_only_by_name(loads, build, cluster, oracle):
    options = ["--conf", cluster.conf_dir, "--property", "dfs.encrypt.data.transfer=true"]
    table = oracle.table()
    load = ["load", build(RECORDS).path, "--table", table.name, "--create", *options]
    assert "--webhdfs http://" in hbulk(*load, status=1).stderr
    assert not table.exists()
    loads(*options, "--webhdfs", "http://" + cluster.addresses["webhdfs"])


def test_a_missing_address_is_asked_for(build, oracle, cluster):
    load = ["load", build(RECORDS).path, "--table", oracle.create_table("de").name]
    assert "--zookeeper, --master or --thrift" in hbulk(*load, status=2).stderr
    assert (
        "give --webhdfs" in hbulk(*load, "--master", cluster.addresses["master"], status=2).stderr
    )


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--zookeeper", "--master", "--webhdfs", "--thrift"])
def test_a_dead_address_is_named_long_before_the_timeout(build, oracle, cluster, dead, option):
    load = ["load", build(RECORDS).path, "--table", oracle.create_table("de").name]
    load += ["--method", "puts"] if option == "--thrift" else []
    start = time.monotonic()
    assert dead in hbulk(*load, "--conf", cluster.conf_dir, option, dead, status=1).stderr
    assert time.monotonic() - start < 30


def test_a_cluster_on_another_store_is_refused_by_name(build, cluster):
    settings = {"hbase.rootdir": "abfs://store/hbase", "hbase.masters": cluster.addresses["master"]}
    printed = hbulk("load", build(RECORDS).path, "--table", "t", "--conf", site(settings), status=1)
    assert "abfs://" in printed.stderr


def test_a_table_is_made_once_though_the_masters_reply_is_lost(oracle, proxy, tmp_path):
    table = oracle.table()
    source = RECORDS.write(tmp_path / "in.tsv")
    with proxy.at("CreateTable", 1, lose_reply):
        hbulk("import", *source, "--table", table.name, "--create", *proxy.options)
    table.assert_holds(RECORDS.cells)

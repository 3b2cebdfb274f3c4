"""Each way of reaching a cluster: site files, ZooKeeper, the masters, and a Thrift2 gateway."""

import json
import socket
import time

import pytest

from harness.cells import escape
from harness.jvm import site, site_xml
from harness.program import hbulk, scan
from harness.proxy import http_reply, lose_reply
from harness.records import Records, history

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


def test_a_cluster_on_s3_is_refused_by_name(build, cluster):
    settings = {"hbase.rootdir": "s3a://bucket/hbase", "hbase.masters": cluster.addresses["master"]}
    printed = hbulk("load", build(RECORDS).path, "--table", "t", "--conf", site(settings), status=1)
    assert "S3 (s3a://)" in printed.stderr


def test_a_table_is_made_once_though_the_masters_reply_is_lost(oracle, proxy, tmp_path):
    table = oracle.table()
    source = RECORDS.write(tmp_path / "in.tsv")
    with proxy.at("CreateTable", 1, lose_reply):
        hbulk("import", *source, "--table", table.name, "--create", *proxy.options)
    table.assert_holds(RECORDS.cells)


@pytest.mark.parametrize("modes", [[], ["compact"], ["framed"]], ids=str)
def test_a_gateway_alone_creates_describes_puts_and_scans(cluster, oracle, build, tmp_path, modes):
    table = oracle.table("_".join(["gateway", *modes]))
    to = ["--table", table.name, "--thrift", cluster.thrift(*(f"--{mode}" for mode in modes))]
    to += [f"--thrift-{mode}" for mode in modes]
    source = RECORDS.write(tmp_path / "in.tsv")
    new = ["--create", "--regions", 3, "--compression", "e=gz", "--versions", 2]
    if modes == ["framed"]:  # See the next test.
        hbulk("splits", *source, "--table", table.name, *new, "--conf", cluster.conf_dir)
    hbulk("import", *source, *to, *new, "--method", "puts", "--verify")

    assert table.scan() == RECORDS.cells == scan(*to)
    assert len(table.splits()) == 2
    assert hbulk("splits", *to).stdout.splitlines() == list(map(escape, table.splits()))
    families = table.families()
    assert [(f["COMPRESSION"], f["VERSIONS"]) for f in families.values()] == [
        ("NONE", "2"),
        ("GZ", "2"),
    ]
    output = build(RECORDS, *to)
    assert output.splits == table.splits()
    assert oracle.file(output.files[-1]).describe().compression == "GZ"


def test_a_framed_gateway_is_not_asked_to_make_a_table(cluster, oracle, tmp_path):
    """HBase's gateway takes the whole frame for each split key, and for each attribute."""
    table = oracle.table()
    new = ["--table", table.name, "--create", "--regions", 2]
    new += ["--thrift", cluster.thrift("--framed"), "--thrift-framed"]
    source = RECORDS.write(tmp_path / "in.tsv")
    for command in ["splits", *source], ["import", *source, "--method", "puts"]:
        assert "framed" in hbulk(*command, *new, status=1).stderr
    assert not table.exists()


def test_puts_carry_versions_and_markers_as_a_bulk_load_does(cluster, oracle, build_cells):
    output = build_cells(history(40, tags=False))
    by_puts, in_bulk = (oracle.create_table(VERSIONS=20) for _ in range(2))
    hbulk("load", output.path, "--table", in_bulk.name, "--conf", cluster.conf_dir)
    gateway = ["--table", by_puts.name, "--thrift", cluster.thrift()]
    hbulk("load", output.path, *gateway, "--method", "puts")

    assert by_puts.scan(versions=20) == in_bulk.scan(versions=20) != []
    assert scan(*gateway, "--raw") == by_puts.scan(raw=True)


def test_puts_stay_under_a_framed_gateways_limit(cluster, oracle, tmp_path):
    records = Records.random(60, width=200_000)  # 6 MB, and a frame holds 2.
    table = oracle.create_table()
    to = ["--table", table.name, "--thrift", cluster.thrift("--framed"), "--thrift-framed"]
    hbulk("import", *records.write(tmp_path / "in.tsv"), *to, "--method", "puts")
    assert table.scan() == records.cells == scan(*to)


def test_a_gateway_says_what_it_cannot_do(cluster, oracle, build):
    table = oracle.create_table("de")
    load = ["load", build(RECORDS).path, "--table", table.name, "--thrift", cluster.thrift()]
    assert "cannot bulk load" in hbulk(*load, status=2).stderr
    load += ["--method", "puts"]
    assert "all-or-nothing" in hbulk(*load, "--create", "--atomic", status=2).stderr
    wrong_protocol = hbulk(*load, "--thrift-compact", "--timeout", 1, status=1)
    assert "--thrift-compact and --thrift-framed match" in wrong_protocol.stderr
    assert table.scan() == []

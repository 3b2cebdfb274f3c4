"""A loaded file has a replica on the host of its region's server."""

from pathlib import Path

import pytest

from harness import Oracle
from harness.cluster import SpreadCluster
from harness.program import hbulk, report
from harness.records import Records

pytestmark = pytest.mark.slow
RECORDS = Records.random(2000, ["d:a", "e:b"])
SPLITS = [b"%x" % digit for digit in range(2, 16)]


@pytest.fixture(scope="module")
def cluster():
    with SpreadCluster() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def oracle(cluster):
    with Oracle(cluster.conf_dir) as oracle:
        yield oracle


@pytest.fixture(autouse=True)
def no_checksum_fails(cluster, tmp_path, monkeypatch):
    """In place of conftest.py's, which needs the ordinary cluster."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HBASE_CONF_DIR", str(cluster.conf_dir))


def localities(table):
    regions = report("inspect", "--table", table.name)["regions"]
    assert len({region["server"].partition(":")[0] for region in regions}) == 3
    return [region["locality"] for region in regions]


def test_an_import_puts_each_file_on_its_regions_host(oracle):
    table = oracle.create_table("de", SPLITS)
    summary = report("import", *RECORDS.write(Path("in.tsv")), "--table", table.name)
    assert (summary["load"]["locality"], localities(table)) == (1, [1] * 15)
    table.assert_holds(RECORDS.cells)


def test_a_load_puts_each_file_on_its_regions_host(oracle, build):
    table = oracle.table()
    printed = hbulk("load", build(RECORDS, "--regions", 16).path, "--table", table.name, "--create")
    assert "locality 100% of the table is on its servers' own hosts\n" in printed.stderr
    assert localities(table) == [1] * 16


def test_files_that_are_uploaded_before_their_regions_exist_are_reported(oracle):
    table, source = oracle.table(), RECORDS.write(Path("in.tsv"))
    printed = hbulk("import", *source, "--table", table.name, "--create", "--regions", 16).stderr
    assert "major_compact" in printed
    assert min(localities(table)) < 1

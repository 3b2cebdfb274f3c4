"""Loading into a real HBase that keeps its files on S3."""

import os
import shlex
from pathlib import Path

import pyarrow.parquet
import pytest

from harness.program import hbulk, report, scan
from harness.proxy import lose_reply, lose_request
from harness.records import Records

pytestmark = pytest.mark.slow
RECORDS = Records.random(3000, ["d:a", "e:b"])
SPLITS = [b"4", b"8", b"c"]


@pytest.fixture(autouse=True)
def user(s3_cluster, bucket, monkeypatch):
    """The site files alone lead to S3, and no object may be left outside the tables."""
    for name in "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION":
        monkeypatch.delenv(name)
    monkeypatch.setenv("HBASE_CONF_DIR", str(s3_cluster.conf_dir))
    yield
    assert s3_cluster.bucket.keys() == s3_cluster.bucket.keys("root/")
    assert s3_cluster.bucket.keys("root/staging/") in ([], ["root/staging/"])
    assert s3_cluster.bucket.uploads() == []
    assert [name for name in os.listdir() if "hbulk" in name] == []


@pytest.fixture
def table(s3_oracle, tracker):
    return s3_oracle.create_table("de", SPLITS, tracker)


@pytest.fixture
def source(tmp_path):
    return RECORDS.write(tmp_path / "in.tsv")


@pytest.fixture
def lake(bucket):
    """RECORDS as partitioned Parquet, with the options that leave the partition's field out."""
    for part in range(4):
        columns = zip(*RECORDS.rows[part::4], strict=True)
        rows = pyarrow.table([list(map(bytes.decode, c)) for c in columns], ["k", "a", "b"])
        Path(f"lake/day={part}").mkdir(parents=True)
        pyarrow.parquet.write_table(rows, f"lake/day={part}/0.parquet")
    url = bucket.put(Path("lake"), "lake")
    return url, "--columns", f"{RECORDS.spec},-", "--timestamp", RECORDS.timestamp


def test_an_import_stores_each_cell_once_and_its_snapshot_is_read_in_place(table, lake):
    hbulk("import", *lake, "--table", table.name, "--verify")
    table.assert_holds(RECORDS.cells)
    assert table.store_file_counts() == [2] * 4
    assert scan("--snapshot", table.snapshot()) == RECORDS.cells


@pytest.mark.parametrize("how", ["--create", "--create --atomic"])
def test_an_import_makes_its_table(s3_oracle, source, how):
    table = s3_oracle.table()
    hbulk("import", *source, "--table", table.name, "--regions", 2, *how.split())
    assert table.scan() == RECORDS.cells


def test_a_source_named_like_a_store_file_does_not_destroy_it(table, s3_cluster, bucket, source):
    earlier = Records.with_keys([b"0 earlier"]).cells
    table.put(earlier)
    keys = s3_cluster.bucket.keys(f"root/data/default/{table.name}/")
    [name] = {Path(key).name for key in keys if Path(key).parent.name == "d" and key[-1] != "/"}
    later = Records.with_keys([b"0 later"])
    hbulk("build", *later.write(Path("later.tsv")), "-o", "out")
    bucket.put(next(Path("out/d").iterdir()), f"files/d/{name}")

    hbulk("load", bucket.url("files"), "--table", table.name, "--move")
    table.disable()
    table.enable()
    table.assert_holds(earlier + later.cells)
    assert bucket.keys() == []


def test_outputs_of_one_name_in_two_buckets_have_a_journal_each(minio, s3_oracle, source):
    table = s3_oracle.create_table("de", SPLITS)
    for url in minio.bucket().url("out"), minio.bucket().url("out"):
        hbulk("build", *source, "-o", url)
        assert not report("load", url, "--table", table.name)["already_loaded"]
        assert report("load", url, "--table", table.name)["already_loaded"]
    journals = list(Path("state").rglob("*.journal"))
    assert len(journals) == 2
    assert table.scan() == RECORDS.cells
    assert not [path for path in journals if "made-up" in path.read_text()]


def test_an_unfinished_output_is_not_loaded(s3_oracle, bucket, source):
    hbulk("build", *source, "-o", bucket.url("out"))
    bucket.delete("out/_manifest.json")
    bucket.put(b"", "out/_unfinished-1")
    table = s3_oracle.table()
    printed = hbulk("load", bucket.url("out"), "--table", table.name, "--create", status=1)
    assert "unfinished output" in printed.stderr
    assert not table.exists()


@pytest.mark.parametrize(("hook", "twice"), [(lose_reply, True), (lose_request, False)])
def test_a_call_without_a_reply_is_sent_again_without_another_upload(
    table, source, s3_rpc_proxy, hook, twice
):
    with s3_rpc_proxy.at("BulkLoadHFile", 2, hook):
        printed = hbulk(
            "import", *source, "--table", table.name, *s3_rpc_proxy.options, "-o", "out"
        )
    assert table.scan() == RECORDS.cells
    assert sorted(table.store_file_counts()) == [2, 2, 2, 4 if twice else 2]
    assert "identical cells were sent again" in printed.stderr


def test_an_import_that_is_killed_half_way_is_finished_by_the_printed_command(
    table, lake, s3_rpc_proxy
):
    s3_rpc_proxy.kill("BulkLoadHFile", 3, "import", *lake, "--table", table.name)
    # The next import in this directory finds what the killed one left, and says how to finish it.
    other = table.oracle.create_table("de")
    note = hbulk("import", *lake, "--table", other.name).stderr
    command = note.partition("finish that with `")[2].partition("`")[0]
    hbulk(*shlex.split(command)[1:])
    assert table.scan() == RECORDS.cells
    Path(shlex.split(command)[2]).rename("finished")  # Like any load, it keeps its source.

"""Reading from S3 and writing to it, on MinIO."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import s3
from harness import spark as sparks
from harness.jvm import site_xml
from harness.program import PROGRAM, build, hbulk, report, scan
from harness.proxy import wait_until
from harness.records import Records
from harness.s3_proxy import after, before, cut_short, lose_reply, refuse, slow_down

pytestmark = pytest.mark.slow
RECORDS = Records.random(3000, ["d:a", "e:b"])
LARGE = Records.random(4000, ["d:a"], width=20_000)  # Its one HFile has three parts.


@pytest.fixture
def source(tmp_path):
    return RECORDS.write(tmp_path / "in.tsv")


@pytest.fixture
def large(tmp_path):
    return LARGE.write(tmp_path / "large.tsv")


def conf(settings):
    directory = Path(tempfile.mkdtemp(dir="."))
    (directory / "core-site.xml").write_text(site_xml(settings))
    return "--conf", directory


@pytest.mark.parametrize("scheme", ["s3", "s3a"])
def test_an_output_is_that_of_a_local_build_and_its_manifest_comes_last(
    bucket, s3_proxy, source, scheme
):
    folder = "a=1/b+c d%20é"
    url = bucket.url(folder, scheme)
    hbulk("build", *source, "--regions", 3, "-o", url)
    local = build(Path("local"), *source, "--regions", 3)

    assert bucket.contents(folder) == local.contents()
    assert len(bucket.keys()) == len(local.contents())
    last = max(s3_proxy.named("PutObject"), key=lambda request: request.start)
    assert (last.key, last.headers["if-none-match"]) == (f"{folder}/_manifest.json", "*")
    assert all(put.end <= last.start for put in s3_proxy.named("PutObject") if put is not last)
    assert scan(url) == RECORDS.cells
    hbulk("verify", url)
    hbulk("compact", url, "-o", bucket.url("compacted"))
    assert scan(bucket.url("compacted")) == RECORDS.cells
    assert "not empty" in hbulk("build", *source, "-o", url, status=2).stderr
    assert bucket.contents(folder) == local.contents()


def test_a_large_file_goes_up_in_parts_and_comes_back_in_ranges(bucket, s3_proxy, large):
    url = bucket.put(large[0], "in.tsv")
    hbulk("build", url, *LARGE.options, "-o", bucket.url("out"), "--memory", "64M")
    assert len(s3_proxy.named("UploadPart")) == 3
    assert len(s3_proxy.named("GetObject")) > 8
    assert bucket.contents("out") == build(Path("local"), *large).contents()


def test_a_scan_writes_one_object_and_replaces_it_only_when_asked(bucket, source):
    local, url = build(Path("local"), *source).path, bucket.url("cells.parquet")
    hbulk("scan", local, "-o", url)
    assert "--overwrite" in hbulk("scan", local, "-o", url, status=1).stderr
    hbulk("scan", local, "-o", url, "--overwrite")
    assert bucket.keys() == ["cells.parquet"]
    assert build(Path("again"), url).scan() == RECORDS.cells


def test_many_partitions_with_markers_and_odd_names_are_read_side_by_side(bucket, s3_proxy):
    names = [f"p=a+b {number}" for number in range(1100)]
    for number, name in enumerate(names):
        Path("in", name).mkdir(parents=True)
        Path("in", name, "part 0+.csv").write_text(f"id,v\n{number},{number}.5\n")
    url = bucket.put(Path("in"), "in")
    for marked in "in", f"in/{names[0]}", "in/p=empty":
        bucket.mark_folder(marked)
    bucket.put(b"", "in/p=other_$folder$")
    options = "--timestamp", 1
    assert build(Path("out"), url, *options).scan() == build(Path("local"), "in", *options).scan()

    assert any("continuation-token" in request.query for request in s3_proxy.requests)
    assert len(s3_proxy.named("HeadObject")) < 10
    assert len(s3_proxy.named("GetObject")) < 1.2 * len(names)


def test_a_file_is_fetched_while_the_one_before_it_is_still_on_the_way(bucket, s3_proxy):
    for number in range(40):
        bucket.put(b"%d\tv\n" % number, f"in/{number:02}.tsv")
    wait = before(lambda: wait_until(lambda: len(s3_proxy.named("GetObject")) >= 40))
    with s3_proxy.at("GetObject", wait, key="00.tsv"):
        output = build(Path("out"), bucket.url("in"), "--columns", ":key,d:v", "--threads", 1)
    assert output.summary["cells"] == 40


@pytest.mark.parametrize("hook", [slow_down, lose_reply])
@pytest.mark.parametrize(
    ("operation", "key"),
    [
        ("GetObject", ""),
        ("ListObjectsV2", ""),
        ("CreateMultipartUpload", ""),
        ("UploadPart", ""),
        ("CompleteMultipartUpload", ""),
        ("PutObject", "_manifest"),
    ],
)
def test_a_busy_server_or_a_lost_reply_changes_nothing(
    bucket, s3_proxy, large, operation, key, hook
):
    url = bucket.put(large[0], "in.tsv")
    with s3_proxy.at(operation, hook, key=key, times=3):
        hbulk("build", url, *LARGE.options, "-o", bucket.url("out"))
    assert bucket.contents("out") == build(Path("local"), *large).contents()


def test_a_reply_that_is_cut_short_is_asked_for_again(bucket, s3_proxy, source):
    with s3_proxy.at("GetObject", cut_short):
        output = build(Path("out"), bucket.put(source[0], "in.tsv"), *RECORDS.options)
    assert output.scan() == RECORDS.cells


@pytest.mark.parametrize("status", [200, 400])
def test_a_failed_upload_is_aborted_and_leaves_nothing(bucket, s3_proxy, large, status):
    with s3_proxy.at("CompleteMultipartUpload", refuse(status, "InvalidPart"), times=None):
        printed = hbulk("build", *large, "-o", bucket.url("out"), status=1)
    assert "InvalidPart" in printed.stderr
    assert (bucket.keys(), bucket.uploads()) == ([], [])


def test_an_object_that_changes_in_mid_read_is_an_error(bucket, s3_proxy, large):
    url = bucket.put(large[0], "in.tsv")
    other = after(lambda: bucket.put(LARGE.tsv.replace(b"a", b"b"), "in.tsv"))
    with s3_proxy.at("GetObject", other):
        printed = hbulk("build", url, *LARGE.options, "-o", "out", status=1)
    assert f"{url}: it changed while it was being read" in printed.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("operation", ["UploadPart", "PutObject"])
def test_what_a_killed_job_left_is_refused_and_then_cleared(
    bucket, s3_proxy, large, source, operation
):
    url = bucket.url("out")
    holding = s3_proxy.holding(operation, key="/d/|_manifest", deliver=False)
    with holding as held, subprocess.Popen([PROGRAM, "build", *large, "-o", url]) as process:
        wait_until(lambda: held)
        process.kill()
    assert bool(bucket.uploads()) == (operation == "UploadPart")
    for command in "scan", "verify", "inspect":
        assert "unfinished output" in hbulk(command, url, status=1).stderr

    hbulk("build", *source, "-o", url)
    assert bucket.contents("out") == build(Path("local"), *source).contents()
    assert (bucket.uploads(), list(Path().glob(".hbulk*"))) == ([], [])


@pytest.mark.parametrize("key", ["out/notes", "out/day1/_manifest.json", "out/d/in.tsv"])
def test_an_unfinished_output_that_holds_anything_else_is_not_cleared(bucket, source, key):
    for name in "out/_unfinished-1", key:
        bucket.put(b"mine", name)
    assert key in hbulk("build", *source, "-o", bucket.url("out"), status=2).stderr
    assert bucket.keys() == ["out/_unfinished-1", key]


def test_files_stay_marked_when_two_jobs_remove_each_others_claims(bucket, s3_proxy, source):
    url = bucket.url("out")
    hbulk("build", *source, "-o", url)
    bucket.delete("out/_manifest.json")
    bucket.put(b"", "out/_unfinished-rival")

    def rival_takes_over():
        for key in bucket.keys("out/_unfinished-"):
            bucket.delete(key)

    with s3_proxy.at("DeleteObject", after(rival_takes_over), key="rival"):
        assert "taken over" in hbulk("build", *source, "-o", url, status=1).stderr
    assert "unfinished output" in hbulk("scan", url, status=1).stderr
    hbulk("build", *source, "-o", url)
    assert bucket.contents("out") == build(Path("local"), *source).contents()


def test_a_refused_manifest_leaves_nothing(bucket, s3_proxy, source):
    with s3_proxy.at("PutObject", refuse(501, "NotImplemented"), key="_manifest"):
        hbulk("build", *source, "-o", bucket.url("out"), status=1)
    assert bucket.keys() == []


def test_rights_below_the_output_are_enough(bucket, s3_proxy, source):
    with s3_proxy.at("HeadObject", refuse(403, "AccessDenied"), key="^out$", times=None):
        hbulk("build", *source, "-o", bucket.url("out"))
        assert scan(bucket.url("out")) == RECORDS.cells


def test_of_two_jobs_on_one_output_the_later_wins_whole(bucket, s3_proxy, source):
    url, other = bucket.url("out"), Records.random(10).write(Path("other.tsv"))
    rival = before(lambda: hbulk("build", *other, "-o", url))
    with s3_proxy.at("PutObject", rival, key="_manifest"):
        hbulk("build", *source, "-o", url, status=1)
    assert bucket.contents("out") == build(Path("local"), *other).contents()


def test_other_objects_and_a_dry_run_leave_the_bucket_as_it_is(bucket, s3_proxy, source):
    bucket.put(b"mine", "out/notes")
    hbulk("build", *source, "-o", bucket.url("out"), status=2)
    hbulk("build", *source, "-o", bucket.url("new"), "--dry-run")
    assert {request.method for request in s3_proxy.requests} <= {"GET", "HEAD"}


@pytest.mark.parametrize(("algorithm", "stored"), [("AES256", "AES256"), ("SSE-KMS", "aws:kms")])
def test_the_site_files_give_the_way_and_the_encryption(
    minio, bucket, large, monkeypatch, algorithm, stored
):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3.WRONG_SECRET.secret)
    own = f"fs.s3a.bucket.{bucket.name}"
    settings = {f"{own}.encryption.algorithm": algorithm, "fs.s3a.encryption.key": s3.KMS_KEY}
    options = conf(minio.site() | settings)
    hbulk("build", *large, "-o", bucket.url("out"), *options)
    assert {bucket.head(key)["x-amz-server-side-encryption"] for key in bucket.keys("out/")} == {
        stored
    }
    hbulk("verify", bucket.url("out"), *options)


def test_a_profile_gives_the_keys_and_the_endpoint_and_s3_tells_the_region(
    minio, bucket, source, monkeypatch
):
    url, keys = bucket.put(source[0], "in.tsv"), minio.add_user()
    for name in "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "REGION":
        monkeypatch.delenv(f"AWS_{name}")
    assert "no credentials" in hbulk("build", url, "-o", "out", status=1).stderr

    Path("config").write_text(f"[profile lake]\nendpoint_url = {minio.endpoint}\n")
    Path("keys").write_text(
        f"[lake]\naws_access_key_id = {keys.access}\naws_secret_access_key = {keys.secret}\n"
        f"aws_session_token = {keys.token}\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", os.path.abspath("config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.path.abspath("keys"))
    monkeypatch.setenv("AWS_PROFILE", "lake")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert build(Path("out"), url, *RECORDS.options).scan() == RECORDS.cells


@pytest.mark.parametrize(
    ("variables", "url", "status", "cure"),
    [
        ({"AWS_SECRET_ACCESS_KEY": s3.WRONG_SECRET.secret}, "s3://{}/in", 1, "keys are right"),
        ({"AWS_REGION": "us-west-1"}, "s3://{}/in", 2, f"region {s3.REGION}"),
        ({}, "s3://no-such-bucket/in", 1, "there is no bucket no-such-bucket"),
        ({}, "s3://{}/absent", 1, "absent: there is no such object"),
        ({}, "s3://key:made-up-secret@{}/in", 2, "no keys"),
    ],
)
def test_a_wrong_setting_gets_its_cure_and_shows_no_secret(
    bucket, monkeypatch, variables, url, status, cure
):
    bucket.put(b"k\tv\n", "in")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    message = hbulk("build", url.format(bucket.name), "-o", "out", status=status).stderr
    assert cure in message
    assert "made-up" not in message


def test_sparks_executors_write_to_s3_and_leave_no_attempt(minio, bucket, tmp_path, monkeypatch):
    for name, value in sparks.environment(tmp_path / "spark", metastore=False).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3.WRONG_SECRET.secret)
    options = conf(minio.site())
    summary = report(
        *("spark", "--spark-master", "local[2]", "--sql", "select id, id v from range(1000)"),
        *("--spark-conf", "spark.sql.catalogImplementation=in-memory"),
        *("--regions", 2, "-o", bucket.url("out"), *options),
    )
    assert len(scan(bucket.url("out"), *options)) == summary["cells"] == 1000
    assert len(bucket.keys()) == len(bucket.keys("out/")) == 4


def test_a_large_file_of_sparks_is_copied_into_the_output_in_parts(
    bucket, s3_proxy, tmp_path, monkeypatch
):
    for name, value in sparks.environment(tmp_path / "spark", metastore=False).items():
        monkeypatch.setenv(name, value)
    query = "select id, repeat(md5(string(id)), 300) v from range(30000)"
    hbulk(
        *("spark", "--spark-master", "local[1]", "--sql", query, "-o", bucket.url("out")),
        *("--spark-conf", "spark.sql.catalogImplementation=in-memory", "--compression", "none"),
    )
    assert len(s3_proxy.named("UploadPartCopy")) == 2
    hbulk("verify", bucket.url("out"))


def test_a_scripts_glob_picks_its_objects(bucket):
    for name in "a/1.tsv", "b/2.tsv", "b/3.txt":
        bucket.put(f"{name}\tv\n".encode(), f"in/{name}")
    script = f"""A = LOAD '{bucket.url("in/*/*.tsv")}' AS (k, v);
        STORE A INTO 'hbase://t' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('d:v');"""
    plan = hbulk("pig", "-e", script, "--explain").stdout
    assert [word for word in plan.split() if word.startswith("s3:")] == [
        bucket.url("in/a/1.tsv"),
        bucket.url("in/b/2.tsv"),
    ]

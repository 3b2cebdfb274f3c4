"""The file of bad records: who may read it, and who may write it."""

import subprocess
import time
from pathlib import Path

from harness.program import PROGRAM, hbulk

JOB = ["build", "-", "--columns", ":key,d:v", "--max-bad", "all"]
TEXT = b"a\t1\nbad\n"


def start(*options):
    """A job that has made its checks, and waits for its input."""
    job = subprocess.Popen([PROGRAM, *JOB, *options], stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    while job.poll() is None and not Path(".first.hbulk-tmp").exists():
        time.sleep(0.01)
    return job


def test_only_its_owner_can_read_it():
    hbulk(*JOB, "-o", "out", stdin=TEXT)
    assert Path("out.rejects").read_bytes() == b"bad\n"
    assert Path("out.rejects").stat().st_mode & 0o777 == 0o600


def test_a_second_job_cannot_share_it():
    with start("-o", "first", "--rejects", "bad") as first:
        second = hbulk(*JOB, "-o", "second", "--rejects", "bad", stdin=b"b\t1\nworse\n", status=2)
        assert "another job" in second.stderr
        first.communicate(TEXT)
    assert (first.returncode, Path("bad").read_bytes()) == (0, b"bad\n")


def test_a_path_that_cannot_be_written_is_found_before_any_input_is_read():
    with start("-o", "first", "--rejects", "missing/bad") as job:
        assert job.poll() == 1
        assert b"missing/bad" in job.stderr.read()


def test_a_dry_run_leaves_an_earlier_file_as_it_was():
    Path("bad").write_text("earlier\n")
    printed = hbulk(*JOB, "-o", "out", "--rejects", "bad", "--dry-run", stdin=TEXT)
    assert "1 rejected" in printed.stderr
    assert [path.read_text() for path in Path().iterdir()] == ["earlier\n"]


def test_a_failed_job_leaves_an_earlier_file_behind_a_link_as_it_was():
    Path("earlier").write_text("earlier\n")
    Path("link").symlink_to("earlier")
    conflict = b"bad\n" * 30_000 + b"a\t1\na\t2\n"
    hbulk(*JOB, "-o", "out", "--rejects", "link", stdin=conflict, status=1)
    assert Path("earlier").read_text() == "earlier\n"
    hbulk(*JOB, "-o", "out", "--rejects", "link", stdin=TEXT)
    assert (Path("link").is_symlink(), Path("earlier").read_text()) == (True, "bad\n")

import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.program import PROGRAM, hbulk
from harness.proxy import wait_until

COLUMNS = ["--columns", "HBASE_ROW_KEY,d:a,d:b", "--timestamp", "1", "--memory", "32M"]
BUILD = ["build", "in.tsv", *COLUMNS, "--regions", "4"]


@pytest.fixture
def whole():
    """The manifest of a job that spills and that nothing disturbs."""
    hbulk("bench", "--rows", 150_000, "--columns", 2, "--value-size", 80, "--emit", "in.tsv")
    hbulk(*BUILD, "-o", "first")
    return Path("first/_manifest.json").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "job",
    [BUILD, ["compact", "first", "--now", "1", "--splits", "first/_splits"]],
    ids=["build", "compact"],
)
def test_a_signal_at_any_moment_leaves_all_or_nothing(whole, job, number):
    start = time.monotonic()
    hbulk(*job, "-o", "out")
    seconds, moments = time.monotonic() - start, random.Random(number)
    for attempt in range(5):
        command = [PROGRAM, *job, "-o", f"try{attempt}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            # The first signal comes as soon as the job has claimed its output, so it must hit.
            while attempt == 0 and process.poll() is None and not Path(".try0.hbulk-tmp").exists():
                pass
            time.sleep(moments.uniform(0, seconds) if attempt > 0 else 0)
            process.send_signal(number)
        assert process.returncode in ((0, -number) if attempt > 0 else (-number,))
        assert number == signal.SIGKILL or not list(Path().glob(".*"))
        if Path(f"try{attempt}").exists():
            hbulk("verify", f"try{attempt}")
        hbulk(*job, "-o", f"try{attempt}", "--overwrite")
        assert Path(f"try{attempt}/_manifest.json").read_text() == whole
        assert not list(Path().glob(".*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_job_that_waits_for_input(number):
    command = [PROGRAM, "build", "-", *COLUMNS, "-o", "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_until(Path(".out.hbulk-tmp/new").exists)
        process.send_signal(number)
        assert process.wait(60) == -number
    assert not list(Path().iterdir())


def test_a_second_job_on_one_output_is_refused_and_harms_nothing():
    command = [PROGRAM, "build", "-", *COLUMNS, "-o", "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        wait_until(Path(".out.hbulk-tmp/new").exists)
        refused = hbulk(*command[1:], stdin=b"other\t1\t2\n", status=1)
        first.communicate(b"mine\t1\t2\n")
    assert "another hbulk job" in refused.stderr
    assert hbulk("scan", "out").stdout.startswith("mine\t")


def test_a_closed_pipe_ends_a_scan_quietly(whole):
    pipe = subprocess.PIPE
    with subprocess.Popen([PROGRAM, "scan", "first"], stdout=pipe, stderr=pipe) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_an_endless_line_is_refused():
    with Path("/dev/zero").open("rb") as zeros:
        command = [PROGRAM, "build", "-", *COLUMNS, "--max-bad", "all", "-o", "out"]
        done = subprocess.run(command, stdin=zeros, capture_output=True, timeout=20, check=False)
    assert (done.returncode, b"over the limit of 2.0 MiB" in done.stderr) == (1, True)

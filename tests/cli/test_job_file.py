"""--job reads options from a TOML file."""

from pathlib import Path

import pytest

from harness.cells import shown
from harness.program import hbulk, scan

JOB = """# Every night.
input = ["in.csv"]
output = "out"
key = ["city", "id"]
keep-key = true
timestamp = 5
compression = ["gz"]
"""


@pytest.fixture(autouse=True)
def source(in_scratch_directory):
    Path("in.csv").write_text("id,city,n\n1,Oslo,7\n")


@pytest.mark.parametrize("saved", [JOB, "\ufeff" + JOB.replace("\n", "\r\n")])
def test_a_job_file_gives_what_the_command_line_does(saved):
    Path("job.toml").write_text(saved, newline="")
    hbulk("build", "--job", "job.toml")
    options = ["--key", "city,id", "--keep-key", "--timestamp", 5, "--compression", "gz"]
    hbulk("build", "in.csv", "-o", "typed", *options)
    assert Path("out/_manifest.json").read_text() == Path("typed/_manifest.json").read_text()


def test_the_command_line_outranks_the_file():
    Path("job.toml").write_text(JOB)
    Path("other.csv").write_text("id,city,n\n2,Rome,8\n")
    hbulk("build", "other.csv", "--key", "id", "--job", "job.toml", "--keep-key=false")
    assert shown(scan("out")) == ["2 d:city=Rome", "2 d:n=8"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("regoins = 4", "no option 'regoins'; did you mean 'regions'?"),
        ("replace = true", "build has no option 'replace'"),
        ("regions = 0", "--regions: '0' is not a whole number"),
        ('overwrite = "yes"', "overwrite takes true or false"),
        ("[files]", "write each option at the top"),
        ("regions 4", "this is not TOML"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, words):
    Path("job.toml").write_text(f"{JOB}{line}\n")
    message = hbulk("build", "--job", "job.toml", status=2).stderr
    assert "job.toml, line 8: " in message and words in message
    assert not Path("out").exists()

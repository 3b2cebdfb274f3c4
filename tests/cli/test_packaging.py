import subprocess
from pathlib import Path

import pytest

from harness.program import PROGRAM

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"


def test_the_man_page_has_every_commands_options():
    page = subprocess.check_output([PACKAGING / "man-page", PROGRAM], text=True)
    assert ".SH IMPORT\n" in page and ".SH SQOOP\n" in page and r"\-\-keytab" in page
    assert "SPARK-STEP" not in page


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("comp", "compact completebulkload"),
        ("build --key-s", "--key-separator"),
        ("build --duplicates l", "last"),
    ],
)
def test_bash_completes_commands_options_and_choices(typed, offered):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _hbulk "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    command = ["bash", "-c", script, PACKAGING / "completion.bash", PROGRAM, *typed.split()]
    assert subprocess.check_output(command, text=True).strip() == offered

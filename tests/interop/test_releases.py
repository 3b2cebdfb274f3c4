"""The file readers of an older and a newer HBase accept our files."""

import itertools
import re
import subprocess

import pytest

from harness.cells import escape
from harness.codecs import CODECS
from harness.jvm import java_command, site
from harness.records import history

ENCODINGS = ["NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "codecs", "blooms"),
    [
        # 1.x has no prefix bloom, and needs a native libhadoop for the other codecs.
        ("1.7.2", ["none", "gz"], ["none", "row", "rowcol"]),
        (
            "3.0.0-beta-1",
            ["none", "gz", "snappy", "lz4", "zstd"],
            ["none", "row", "rowcol", "rowprefix:3"],
        ),
    ],
)
def test_other_releases_scan_and_seek_our_files(build_cells, release, codecs, blooms):
    cells = history(60)
    row = next(cell.row for cell in cells[len(cells) // 2 :] if cell.row.isalpha())
    runs = []
    for codec, encoding, bloom in itertools.product(codecs, ENCODINGS, blooms):
        options = ["--compression", codec, "--encoding", encoding, "--bloom", bloom]
        [path] = build_cells(cells, *options, "--block-size", 400, "--index-block-size", 128).files
        runs += [f"-p\t-k\t-m\t-f\t{path}\n", f"-p\t-w\t{row.decode()}\t-f\t{path}\n"]

    settings = {"hbase.rootdir": "file:///"}
    for name in "hbase-snappy", "hbase-lz4", "hbase-zstd":
        settings |= CODECS[name].settings
    conf_dir = site(settings)
    command = java_command("hbulk.PrintFiles", conf_dir=conf_dir, release=release)
    done = subprocess.run(command, input="".join(runs), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert "WARNING, previous" not in done.stderr  # The complaint of -k.

    def printed(output):
        lines = re.findall(r"^K: (.*)/vlen=\d+/seqid=0 V: (.*)$", output, re.MULTILINE)
        return [(key, value.partition(" T[0]: ")[0], value.count(" T[")) for key, value in lines]

    def expected(cells):
        return [
            (
                f"{escape(c.row)}/d:{escape(c.qualifier)}/{c.timestamp}/{c.type}",
                escape(c.value),
                len(c.tags),
            )
            for c in cells
        ]

    outputs = done.stdout.split("\f")[:-1]
    for run, output in zip(runs, outputs, strict=True):
        wanted = [cell for cell in cells if cell.row == row or "\t-w\t" not in run]
        assert printed(output) == expected(wanted), run

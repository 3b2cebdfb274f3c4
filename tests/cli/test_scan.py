"""hbulk scan: its ranges, versions and formats."""

import itertools
from pathlib import Path

import pytest

from harness.cells import escape
from harness.program import build, build_cells, hbulk, scan
from harness.records import history, put

CELLS = history(200, "de")


@pytest.fixture
def output():
    return build_cells(Path("out"), CELLS, "--regions", 3, "--block-size", "1K")


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ([], lambda row: True),
        (["--row", "a"], lambda row: row == b"a"),
        (["--start", "b"], lambda row: row >= b"b"),
        (["--stop", "b"], lambda row: row < b"b"),
        (["--start", r"\x5C", "--stop", r"a\xFF"], lambda row: b"\\" <= row < b"a\xff"),
        (["--prefix", r"a\xFF"], lambda row: row.startswith(b"a\xff")),
        (["--prefix", r"\xFF"], lambda row: row.startswith(b"\xff")),
        (["--prefix", "a", "--start", "ab"], lambda row: b"ab" <= row < b"b"),
    ],
)
def test_row_options_select_across_files_and_families(output, options, wanted):
    expected = [cell for cell in CELLS if wanted(cell.row)]
    assert expected
    assert output.scan("--raw", *options) == expected


@pytest.mark.parametrize("options", [["--row", "absent"], ["--start", "b", "--stop", "a"]])
def test_an_empty_range_prints_nothing(output, options):
    assert output.scan(*options) == []


def test_rows_at_region_edges_are_found(output):
    for row in output.splits:
        assert output.scan("--raw", "--stop", escape(row)) == [c for c in CELLS if c.row < row]
        assert output.scan("--raw", "--start", escape(row)) == [c for c in CELLS if c.row >= row]


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_limit_counts_the_rows_that_are_shown(output, raw):
    rows = [list(cells) for _, cells in itertools.groupby(output.scan(*raw), lambda c: c.row)]
    for limit in 0, 1, 150, 1000:
        assert output.scan(*raw, "--limit", limit) == list(itertools.chain(*rows[:limit]))


def test_markers_and_versions_apply_across_paths():
    versions = [put(b"r", timestamp) for timestamp in (4, 3, 2, 1)]
    marker = put(b"r", 4, b"")._replace(type="Delete")
    build_cells(Path("a"), versions[::2])
    build_cells(Path("b"), [*versions[1::2], marker])
    assert scan("a", "b") == versions[1:2]
    assert scan("a", "b", "--versions", 2) == versions[1:3]
    assert scan("a", "b", "--raw") == [marker, *versions]


def test_the_later_path_wins_an_equal_key():
    for name in "ab":
        build_cells(Path(name), [put(b"r", 1, name.encode())])
    assert scan("a", "b") == [put(b"r", 1, b"b")]
    assert scan("b", "a") == [put(b"r", 1, b"a")]


def test_cells_format_escapes_and_lists_tags():
    tagged = put(b"\x00\\", 7, b"a\tb,\xff")._replace(tags=((70, b"x,y"), (200, b"")))
    build_cells(Path("out"), [tagged, put(b"plain", 8, b"")])
    assert hbulk("scan", "out").stdout == (
        "\\x00\\x5C\td\tq\t7\tPut\ta\\x09b,\\xFF\t70:x\\x2Cy,200:\nplain\td\tq\t8\tPut\t\n"
    )


def test_shell_format_has_local_times_and_counts_rows(monkeypatch):
    monkeypatch.setenv("TZ", "XST-2")
    marker = put(b"b", 2001, b"")._replace(type="DeleteColumn")
    build_cells(Path("out"), [put(b"a\xff", 1234, b"\x00v"), marker])
    assert hbulk("scan", "out", "--raw", "--format", "shell").stdout.splitlines() == [
        "ROW  COLUMN+CELL",
        r" a\xFF column=d:q, timestamp=1970-01-01T02:00:01.234, value=\x00v",
        " b column=d:q, timestamp=1970-01-01T02:00:02.001, type=DeleteColumn",
        "2 row(s)",
    ]


def test_threads_do_not_change_the_output(output):
    assert output.scan("--threads", 1) == output.scan("--threads", 4, "--memory", "32M")


def test_a_raw_scan_builds_the_same_cells_again(output):
    text = hbulk("scan", output.path, "--raw").stdout.encode()
    options = ["--format", "cells", "--compression", "zstd", "--encoding", "e=fast_diff"]
    assert build(Path("again"), "-", *options, stdin=text).scan("--raw") == CELLS


@pytest.mark.parametrize(
    ("option", "bad"), [("--row", "x\\"), ("--versions", 0), ("--format", "x")]
)
def test_a_bad_option_is_named(output, option, bad):
    assert option in hbulk("scan", output.path, option, bad, status=2).stderr


@pytest.mark.parametrize(
    ("name", "count", "padding"),
    [
        ("2_4_9_16KB_NONE_5000", 5000, b""),
        ("2_4_9_16KB_GZ_20000", 20_000, b""),
        ("2_4_13_1KB_GZ_10000_large_keys_deep_index", 10_000, b"a" * 100 + b"-"),
        ("2_4_9_no_entry", 0, b""),
    ],
)
def test_hudis_files_are_scanned_and_sought(public_data, name, count, padding):
    path = public_data / "hfiles" / f"hudi_1_0_hbase_{name}.hfile"
    cells = scan(path)
    assert [(*cell[:3], cell.value) for cell in cells] == [
        (b"hudi-key-%s%09d" % (padding, i), b"", b"", b"hudi-value-%09d" % i) for i in range(count)
    ]
    for i in range(0, count, count // 7 + 1):
        assert scan(path, "--row", escape(cells[i].row)) == [cells[i]]
        assert scan(path, "--start", escape(cells[i].row + b"!"), "--limit", 1) == [cells[i + 1]]
    assert scan(path, "--row", "hudi-key-absent") == []


@pytest.mark.parametrize("option", [("--salt", 4), ("--key", "id"), ("--delimiter", ",")])
def test_an_option_for_records_is_not_ignored_without_a_mapping(output, option):
    message = hbulk("scan", output.path, *option, status=2).stderr
    assert "--columns" in message and "or --schema" in message

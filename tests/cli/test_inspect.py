"""hbulk inspect: the figures that it shows are those of the cells and bytes."""

import collections
import re
from pathlib import Path

import pytest

from harness.blocks import blocks
from harness.cells import escape, unescape
from harness.program import build_cells, hbulk, report
from harness.records import TIMESTAMP, history

CELLS = history(300, tags=False)
ROWS = collections.Counter(cell.row for cell in CELLS)


@pytest.fixture
def path():
    options = ["--compression", "gz", "--encoding", "prefix", "--block-size", "1K", "--regions", 1]
    [path] = build_cells(Path("out"), CELLS, *options).files
    return path


def key_size(cell):
    return 12 + len(cell.row + cell.family + cell.qualifier)


def test_json_describes_a_file(path):
    [facts] = report("inspect", path)["files"]
    offsets = collections.defaultdict(list)
    for block in blocks(path):
        offsets[block.magic].append(block.offset)
    family_markers = [cell for cell in CELLS if "Family" in cell.type]

    assert (facts["version"], facts["compression"], facts["encoding"]) == ("3.3", "GZ", "PREFIX")
    assert (facts["size"], facts["cells"]) == (path.stat().st_size, len(CELLS))
    assert facts["compression_ratio"] == pytest.approx(facts["uncompressed_size"] / facts["size"])
    assert (facts["first_row"], facts["last_row"]) == (escape(min(ROWS)), escape(max(ROWS)))
    assert facts["time_range"] == [0, TIMESTAMP]
    assert facts["index"]["root_entries"] == len(offsets["DATABLKE"])
    assert facts["bloom"]["keys"] == len(ROWS)
    assert facts["delete_family_bloom"]["keys"] == len({cell.row for cell in family_markers})
    assert facts["file_info"]["DELETE_FAMILY_COUNT"] == str(len(family_markers))
    assert facts["offsets"] == {
        "first_data_block": 0,
        "last_data_block": offsets["DATABLKE"][-1],
        "root_index": offsets["IDXROOT2"][0],
        "file_info": offsets["FILEINF2"][0],
    }


def test_text_describes_a_file(path):
    text = hbulk("inspect", path).stdout
    lines = {" ".join(line.split()) for line in text.splitlines()}
    assert lines >= {"compression GZ", "encoding PREFIX", f"cells {len(CELLS):,}", "family d"}
    assert lines >= {f"time range 0 to {TIMESTAMP}", "DATA_BLOCK_ENCODING PREFIX"}
    assert f"ROW, {len(ROWS)} keys" in text
    assert "largest rows" not in text


def test_stats_count_every_cell(path):
    stats = report("inspect", path, "--stats")["stats"]
    markers = sum(cell.type != "Put" for cell in CELLS)
    assert (stats["rows"], stats["cells"], stats["markers"]) == (len(ROWS), len(CELLS), markers)

    for name, size in ("key_sizes", key_size), ("value_sizes", lambda cell: len(cell.value)):
        assert sum(bucket["cells"] for bucket in stats[name]) == len(CELLS)
        for bucket in stats[name]:
            assert bucket["cells"] == sum(bucket["min"] <= size(c) <= bucket["max"] for c in CELLS)

    sizes = collections.Counter()
    for cell in CELLS:
        sizes[cell.row] += 8 + key_size(cell) + len(cell.value)
    assert [row["bytes"] for row in stats["largest_rows"]] == [n for _, n in sizes.most_common(10)]
    assert all(row["cells"] == ROWS[unescape(row["row"])] for row in stats["largest_rows"])

    text = hbulk("inspect", path, "--stats").stdout
    assert f"{len(ROWS)} rows, {len(CELLS):,} cells, {markers} delete markers" in text
    assert stats["largest_rows"][0]["row"][:10] in text.partition("largest rows")[2]


def test_a_directory_shows_its_files_and_their_spread():
    Path("splits").write_text("b\n\\xFF\n")
    output = build_cells(Path("out"), history(300, "de"), "--splits", "splits")
    sizes = [sum(f["size"] for f in output.manifest if f["region"] == i) for i in range(3)]

    regions = report("inspect", "out")["regions"]
    assert [(r["start_key"], r["files"], r["bytes"]) for r in regions] == list(
        zip(["", "b", r"\xFF"], [2, 2, 2], sizes, strict=True)
    )
    table, _, spread = hbulk("inspect", "out").stdout.partition("3 regions")
    assert all(str(path) in table for path in output.files)
    bars = list(map(len, re.findall("#+", spread)))
    assert bars == pytest.approx([max(bars) * size / max(sizes) for size in sizes], abs=1)


def test_hudis_files_show_their_index_and_comparator(public_data):
    files = {facts["cells"]: facts for facts in report("inspect", public_data / "hfiles")["files"]}
    assert sorted(files) == [0, 5000, 10_000, 20_000]
    assert files[10_000]["index"]["levels"] == 3
    assert files[0]["comparator"].startswith("org.apache.hudi.")
    assert (files[5000]["compression"], files[20_000]["compression"]) == ("NONE", "GZ")

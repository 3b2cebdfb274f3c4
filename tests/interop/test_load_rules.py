"""A load deletes, keeps and expires what its files mean to."""

import re
import shutil
import time

import pytest

from harness.cells import format_cells
from harness.program import build, hbulk, report
from harness.records import TIMESTAMP, Records, put

pytestmark = pytest.mark.usefixtures("user")
RECORDS = Records(["d:a", "e:b"], [[key, b"1", b"2"] for key in (b"1", b"2", b"8", b"9")])
DEFAULTS = {"TTL": str(2**31 - 1), "KEEP_DELETED_CELLS": "FALSE"}
VERSIONS = [put(b"a", timestamp) for timestamp in (3, 2, 1)]


@pytest.fixture
def table(oracle):
    table = oracle.create_table("de", [b"5"])
    table.put(RECORDS.cells)
    return table


@pytest.fixture
def delta(tmp_path):
    """Builds changes to the family d alone, without a table."""

    def delta(text, timestamp=TIMESTAMP + 1):
        options = ["--header", "--delete-field", "op", "--null", "", "--null-deletes"]
        options += ["--timestamp", timestamp]
        path = tmp_path / f"delta{len(list(tmp_path.iterdir()))}"
        return build(path, "-", *options, stdin=b"k\ta\top\n" + text).path

    return delta


def without_rows(*rows):
    return [cell for cell in RECORDS.cells if cell.row not in rows]


@pytest.mark.parametrize("way", ["load", "move", "puts", "compact"])
def test_a_deleted_row_loses_the_families_that_the_build_did_not_know(
    cluster, user, table, delta, way
):
    path, options = delta(b"1\t\tD\n9\t\tD\n"), []
    if way == "move":
        path, options = user.put(path, f"{user.home}/delta"), ["--move"]
    elif way == "puts":
        options = ["--method", "puts", "--thrift", cluster.thrift()]
    elif way == "compact":
        hbulk("compact", path, "-o", path := "merged")
    assert report("load", path, "--table", table.name, "--verify", *options)["cells_verified"] == 4
    assert table.scan() == without_rows(b"1", b"9")


def test_a_family_marker_that_was_given_as_a_cell_deletes_only_its_family(table, build_cells):
    marker = put(b"1", TIMESTAMP + 1, b"", b"")._replace(type="DeleteFamily")
    hbulk("load", build_cells([marker]).path, "--table", table.name, "--verify")
    assert table.scan() == RECORDS.cells[1:]


def test_compact_keeps_deleted_rows_and_deleted_families_apart(table, delta, build_cells):
    marker = put(b"1", TIMESTAMP + 1, b"", b"")._replace(type="DeleteFamily")
    command = ["compact", delta(b"9\t\tD\n"), build_cells([marker]).path, "-o", "merged"]
    assert "give --table" in hbulk(*command, status=2).stderr
    hbulk(*command, "--table", table.name)
    hbulk("load", "merged", "--table", table.name)
    assert table.scan() == without_rows(b"9")[1:]


@pytest.mark.parametrize(("record", "survivor"), [(b"2\t\tD\n", "2"), (b"8\t\tU\n", "8")])
def test_verify_fails_when_a_newer_cell_outlives_a_delete(table, delta, record, survivor):
    load = ["load", delta(record, TIMESTAMP - 1), "--table", table.name, "--verify"]
    assert f"still shows row '{survivor}'" in hbulk(*load, status=1).stderr
    hbulk("load", delta(record), "--table", table.name, "--verify")


def test_verify_fails_when_it_has_nothing_to_check(table, build_cells):
    load = ["load", build_cells([]).path, "--table", table.name]
    assert "nothing to read back" in hbulk(*load, "--verify", status=1).stderr
    hbulk(*load)


def test_a_new_table_keeps_what_the_files_own_table_kept(oracle, tmp_path):
    now = int(time.time() * 1000)
    source = oracle.create_table(
        "def",
        VERSIONS={"d": 2, "e": 1, "f": 1},
        TTL={"d": 86400, "e": 3600, "f": 2**31 - 1},
        MIN_VERSIONS={"d": 1, "e": 0, "f": 0},
        KEEP_DELETED_CELLS={"d": "TRUE", "e": "FALSE", "f": "FALSE"},
    )
    expired = put(b"b", now - 7_200_000)._replace(family=b"e")
    cells = [*(put(b"a", now - age) for age in range(3)), expired]
    source.load(
        build(tmp_path / "cells", "-", "--format", "cells", stdin=format_cells(cells).encode()).path
    )
    hbulk("compact", source.download(tmp_path / "copy"), "-o", "once")
    hbulk("compact", "once", "-o", "twice")

    new = oracle.table()
    hbulk("load", "twice", "--table", new.name, "--create")
    assert new.scan(versions=9) == source.scan(versions=9) == cells[:2]
    for name, family in source.families().items():
        for key in "VERSIONS", "TTL", "MIN_VERSIONS", "KEEP_DELETED_CELLS":
            assert new.families()[name].get(key, DEFAULTS.get(key)) == family[key]
    smaller = ["load", "twice", "--table", oracle.create_table("de").name]
    assert "VERSIONS => 2" in hbulk(*smaller, status=2).stderr


def test_a_new_table_keeps_the_versions_of_files_without_a_manifest(oracle, build_cells):
    path, table = build_cells(VERSIONS[:2]).path, oracle.table()
    shutil.copy(build_cells(VERSIONS[1:]).files[0], path / "d")
    (path / "_manifest.json").unlink()
    hbulk("load", path, "--table", table.name, "--create")
    assert (table.scan(versions=9), table.families()["d"]["VERSIONS"]) == (VERSIONS, "3")


def test_a_table_that_splits_made_does_not_drop_versions_unasked(oracle, build_cells):
    table = oracle.table()
    hbulk("splits", "--regions", 2, "--algorithm", "hex", "--table", table.name, "--create")
    load = ["load", build_cells(VERSIONS).path, "--table", table.name]
    message = hbulk(*load, status=2).stderr
    assert f"alter '{table.name}', NAME => 'd', VERSIONS => 3" in message
    assert table.scan() == []
    hbulk(*load, *re.search("give (.*?),", message)[1].split())
    assert table.scan(versions=9) == VERSIONS[:1]


def test_versions_and_a_ttl_that_a_table_lacks_are_not_passed_over(oracle, build_cells):
    table = oracle.create_table()
    load = ["load", build_cells(VERSIONS).path, "--table", table.name, "--create"]
    assert "VERSIONS => 2" in hbulk(*load, "--versions", 2, status=2).stderr
    assert "has another TTL" in hbulk(*load, "--ttl", 60, status=2).stderr
    assert table.scan() == []

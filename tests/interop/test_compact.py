"""hbulk compact and scan beside HBase's own compaction and scan, on the same files."""

import itertools
import random
import shutil

import pytest

from harness import Cell, Layout, program
from harness.compactions import Compactions, compact
from harness.program import hbulk
from harness.records import TIMESTAMP, TYPES, in_scan_order

NOW = TIMESTAMP
TTL_TAG = 8
FOREVER = 2**31 - 1

# VERSIONS, MIN_VERSIONS and TTL. Histories span 12 seconds.
LIMITS = [(1, 0, FOREVER), (3, 0, FOREVER), (FOREVER, 0, FOREVER), (2, 0, 6), (3, 1, 6), (4, 2, 3)]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))]


@pytest.fixture(scope="session")
def hbase(cluster, oracle):
    with Compactions(oracle, cluster.conf_dir) as hbase:
        yield hbase


def put(row, timestamp=NOW, value=b"v", qualifier=b"q"):
    return Cell(row, b"d", qualifier, timestamp, "Put", value)


def lives_for(milliseconds):
    return (TTL_TAG, milliseconds.to_bytes(8))


def random_cells(rng, family, qualifiers, value):
    """Few columns and timestamps, so that cells meet markers, equal keys and each limit's edge."""
    cells = {}
    for row in rng.sample(range(40), 30):
        markers = [0, 0.3, 1, 4][row % 4]
        for _ in range(rng.randint(1, 9)):
            [kind] = rng.choices(TYPES, [markers / 2, markers, markers / 2, 2 * markers, 12])
            qualifier = b"" if "Family" in kind else rng.choice(qualifiers)
            # The two oldest lie before every Put, where even a kept marker is of no use.
            seconds = rng.choice([0, 1, 2, 3, 4, 5, 6, 7, 9, 10, *([11, 12] * (kind != "Put"))])
            timestamp = NOW - seconds * 1000 - rng.choice([0, 0, 0, 1])
            key = (b"%02d" % row, family, qualifier, timestamp, kind)
            ttl = lives_for(rng.choice([2, 5, 8]) * 1000)
            [tags] = rng.choices([(), (ttl,), ((70, b"x"), ttl), ((70, b"y"),)], [12, 1, 1, 1])
            cells[key] = Cell(*key, value if kind == "Put" else b"", tags)
    return list(cells.values())


def add_history(table, seed):
    """Flushed and loaded files in mixed formats. Returns the number of their cells.

    Only the family e uses the empty qualifier as a column, and it must avoid two faults of HBase.
    Its files are of one block, so that no family marker is overlooked. Their sequence ids are all
    0, since a seek to the next type of that column never ends if a cell there has a higher one.
    That leaves their sizes to decide between equal keys.
    """
    rng, count = random.Random(seed), 0
    for family, qualifiers, block_size in (b"d", [b"a", b"ab"], 200), (b"e", [b"", b"a"], 1 << 20):
        for sequence_id in rng.sample(range(1, 40), 4) if family == b"d" else [0] * 4:
            loaded = sequence_id > 0 and rng.random() < 0.3
            name = rng.randbytes(4).hex() + f"_SeqId_{sequence_id}_" * loaded
            layout = Layout(
                compression=rng.choice(["NONE", "GZ", "SNAPPY"]),
                encoding=rng.choice(["NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"]),
                block_size=block_size,
                sequence_id=rng.randrange(40) if loaded else sequence_id,  # The name outranks it.
            )
            cells = random_cells(rng, family, qualifiers, name.encode())
            table.add(name, cells, layout)
            count += len(cells)
    return count


def without_repeated_markers(cells):
    """HBase's minor keeps each copy of a marker. Ours keeps the first, which deletes as much."""
    pairs = itertools.pairwise([(), *cells])
    return [cell for before, cell in pairs if cell.type == "Put" or cell[:5] != before[:5]]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("versions", "min_versions", "ttl"), LIMITS)
@pytest.mark.parametrize("keep", ["false", "true", "ttl"])
def test_random_histories_end_as_in_hbase(hbase, tmp_path, keep, versions, min_versions, ttl, seed):
    settings = {"VERSIONS": versions, "MIN_VERSIONS": min_versions, "TTL": ttl}
    settings["KEEP_DELETED_CELLS"] = keep.upper()
    table = hbase.local_table(tmp_path, d=settings, e=settings)
    stored = add_history(table, f"{settings} {seed}")
    # Loose files have no descriptor, so options say the same.
    loose = [*table.region.glob("[de]/*"), "--keep-deleted-cells", keep]
    loose += ["--min-versions", min_versions]
    limits = ["--versions", versions, "--ttl", ttl]

    def ours(*args):
        output = compact(tmp_path / "out", *args, "--now", NOW, "--overwrite")
        cells, summary = output.scan("--raw"), output.summary
        assert summary["cells"] == len(cells) > 0
        assert summary["cells_read"] == len(cells) + sum(summary["dropped"].values()) == stored
        return cells

    minor = without_repeated_markers(table.compacted(NOW, major=False))
    assert ours(table.path, *limits) == minor
    assert ours(*loose, *limits) == minor
    major = table.compacted(NOW, major=True)
    assert ours(table.path, "--major") == major
    assert ours(*loose, *limits, "--major") == major
    for shown in 1, 3:
        theirs = table.scan(NOW, shown)
        assert program.scan(table.path, "--now", NOW, "--versions", shown) == theirs != []


@pytest.mark.parametrize("seed", [0, 1])
def test_a_merge_in_several_passes_ends_as_in_hbase(hbase, tmp_path, seed):
    table = hbase.local_table(tmp_path, d={"VERSIONS": 3})
    rng = random.Random(seed)
    for sequence_id in rng.sample(range(1, 40), 9):
        name = rng.randbytes(4).hex() + f"_SeqId_{sequence_id}_" * (rng.random() < 0.3)
        # Only a few files' blocks fit in memory together.
        ballast = put(b"0", value=name.encode().ljust(800_000, b"."))
        cells = [ballast, *random_cells(rng, b"d", [b"a", b"ab"], name.encode())]
        table.add(name, cells, Layout(sequence_id=sequence_id))
    output = compact(tmp_path / "out", table.path, "--major", "--now", NOW, "--memory", "32M")

    assert output.summary["merge_passes"] > 1
    assert output.scan("--raw") == table.compacted(NOW, major=True)


def test_the_tables_limits_wait_for_major_and_yield_to_options(hbase, tmp_path):
    table = hbase.local_table(tmp_path, d={"VERSIONS": 2, "TTL": 5}, e={"VERSIONS": 1})
    d = [put(b"r", NOW - age * 1000) for age in (0, 1, 2, 9)]
    e = [cell._replace(family=b"e") for cell in d]
    table.add("a", d + e, Layout())

    def ours(*options):
        args = [table.path, "--now", NOW, "--overwrite", *options]
        return compact(tmp_path / "out", *args).scan("--raw")

    assert ours() == d + e
    assert ours("--major") == table.compacted(NOW, major=True) == d[:2] + e[:1]
    assert ours("--major", "--versions", 9) == d[:3] + e
    assert ours("--major", "--versions", 9, "--ttl", 60) == d + e


def test_a_family_marker_counts_behind_spent_versions_of_the_empty_qualifier(hbase, tmp_path):
    new, old = put(b"r", 9, qualifier=b""), put(b"r", 8, qualifier=b"")
    marker = Cell(b"r", b"d", b"", 5, "DeleteFamily", b"")
    masked, filler = put(b"r", 4, b"v" * 300), put(b"s")
    before = [put(b"a", 2), put(b"a", 1)]  # A seek past these shows HBase where the block ends.

    def compacted(block_size):
        table = hbase.local_table(tmp_path / str(block_size), d={"VERSIONS": 1})
        table.add("a", [*before, new, old, marker, masked, filler], Layout(block_size=block_size))
        ours = compact(table.root / "out", table.path, "--versions", 1).scan("--raw")
        return ours, table.compacted(NOW, major=False)

    right = [before[0], new, marker, filler]
    assert compacted(1 << 16) == (right, right)
    # Before a file's last block HBase skips the rest of a column instead of seeking. It then
    # overlooks the marker and revives a deleted cell, which is not to be copied.
    assert compacted(256) == (right, [before[0], new, masked, filler])


def test_hbase_keeps_the_markers_that_matter_in_our_output(hbase, tmp_path):
    # It goes by the earliest Put that each file declares.
    table = hbase.local_table(tmp_path, d={"KEEP_DELETED_CELLS": "TRUE"})
    cells = [put(b"a", 50), put(b"z", 20, b"")._replace(type="DeleteColumn"), put(b"z", 10)]
    for number, cell in enumerate(cells):
        hbase.oracle.write(tmp_path / f"in{number}", [cell], Layout())
    [file] = compact(tmp_path / "out", *tmp_path.glob("in*"), "--keep-deleted-cells").files
    shutil.copy(file, table.region / "d")
    assert table.compacted(NOW, major=True) == cells


@pytest.mark.parametrize("encoding", ["prefix", "diff", "fast_diff", "row_index_v1"])
def test_tags_still_expire_cells_after_encoding_anew(hbase, tmp_path, encoding):
    short = put(b"a")._replace(tags=((1, b"acl"), lives_for(1000)))
    long = put(b"b")._replace(tags=(lives_for(9000),))
    layout = Layout(encoding="FAST_DIFF", compress_tags=True, sequence_id=3)
    hbase.oracle.write(tmp_path / "tagged", [short, long], layout)
    hbase.oracle.write(tmp_path / "plain", [put(b"c")], Layout())
    inputs = [tmp_path / "tagged", tmp_path / "plain", "--now", NOW]
    [file] = compact(tmp_path / "out", *inputs, "--major", "--encoding", encoding).files

    table = hbase.local_table(tmp_path, d={})
    shutil.copy(file, table.region / "d")
    assert table.scan(NOW + 1000) == [short, long, put(b"c")]
    assert table.scan(NOW + 1001) == [long, put(b"c")]


def test_unreplayed_edits_are_refused_until_hbase_has_opened_the_region(hbase, tmp_path):
    table = hbase.local_table(tmp_path, d={})
    table.add("a", [put(b"r", value=b"flushed")], Layout(sequence_id=5))
    table.leave_edit(put(b"r", value=b"logged"), 6)
    for path in table.path, table.region, table.region / "d":
        error = hbulk("compact", path, "-o", tmp_path / "out", status=1).stderr
        assert "unreplayed edits" in error and "recovered.edits" in error

    assert table.scan(NOW) == [put(b"r", value=b"logged")]
    assert list(table.region.glob("recovered.edits/*.seqid"))
    assert compact(tmp_path / "out", table.path).scan("--raw") == [put(b"r", value=b"logged")]


def test_recovered_hfiles_are_refused(hbase, tmp_path):
    table = hbase.local_table(tmp_path, d={})
    table.add("recovered.hfiles/a", [put(b"r")], Layout())
    error = hbulk("compact", table.path, "-o", tmp_path / "out", status=1).stderr
    assert "unreplayed edits" in error and "recovered.hfiles" in error


def test_output_swapped_into_a_store_hides_no_edit_from_replay(hbase, tmp_path):
    # HBase skips the edits at or below the highest sequence id that a store's files claim.
    hbase.oracle.write(tmp_path / "in", [put(b"a"), put(b"r")], Layout(sequence_id=5))
    [file] = compact(tmp_path / "out", tmp_path / "in", "--major").files
    table = hbase.local_table(tmp_path, d={})
    shutil.copy(file, table.region / "d")
    table.leave_edit(put(b"r", value=b"newer"), 6)
    assert table.scan(NOW) == [put(b"a"), put(b"r", value=b"newer")]


@pytest.mark.parametrize(
    ("settings", "tag", "layout", "name"),
    [
        ({"IS_MOB": "true"}, 70, Layout(), "MOB"),
        ({"NEW_VERSION_BEHAVIOR": "true"}, 70, Layout(), "NEW_VERSION_BEHAVIOR"),
        ({}, 5, Layout(), "MOB"),
        ({}, 2, Layout(), "visibility labels"),
        ({}, 70, Layout(encrypt=True), "encrypt"),
    ],
)
def test_what_would_come_out_wrong_is_refused_by_name(hbase, tmp_path, settings, tag, layout, name):
    table = hbase.local_table(tmp_path, d=settings)
    table.add("a", [put(b"r")._replace(tags=((tag, b""),))], layout)
    for command in ["compact", "-o", tmp_path / "out"], ["scan"]:
        assert name in hbulk(*command, table.path, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_tables_with_different_settings_are_not_merged(hbase, tmp_path):
    tables = [hbase.local_table(tmp_path / str(count), d={"VERSIONS": count}) for count in (1, 2)]
    for table in tables:
        table.add("a", [put(b"r")], Layout())
    args = [*(table.path for table in tables), "-o", tmp_path / "out"]
    assert "different families or settings" in hbulk("compact", *args, status=2).stderr


# The rest works on what the cluster itself has written.


@pytest.fixture
def filled(oracle):
    """Makes a table with versions and markers in three flushes. The last has only high rows."""

    def filled(**settings):
        table = oracle.create_table(VERSIONS=9, **settings)
        rows = [b"%02d" % row for row in range(0, 40, 2)]
        table.put(put(row, 10, b"first") for row in rows)
        markers = [put(row, 10, b"")._replace(type="DeleteColumn") for row in rows[::3]]
        table.put(markers + [put(row, 20, b"second") for row in rows[::2]])
        table.put(put(row, 20, b"third") for row in rows[15:])
        return table

    return filled


def assert_reads_as(table, path, output, *options):
    """Returns the output of a compaction that kept everything."""
    assert program.scan(path, "--versions", 9, *options) == table.scan(versions=9) != []
    major = compact(output / "major", path, "--major", *options)
    assert major.scan("--raw") == table.scan(versions=9)
    minor = compact(output / "minor", path, "--keep-deleted-cells", "true", *options)
    assert minor.scan("--raw") == table.scan(raw=True)
    return minor


def test_a_table_is_read_just_after_a_split(hbase, filled, tmp_path):
    table = filled(COMPRESSION="GZ", DATA_BLOCK_ENCODING="DIFF")
    table.split(b"20")
    table.put([put(b"20", 20, b"daughter")])
    copy = hbase.download(table, tmp_path)
    regions = list(copy.glob("[!.]*"))
    assert len(regions) == 3 and list(copy.glob("*/d/[!.]*.*")) and list(copy.glob("*/d/*=*"))

    output = assert_reads_as(table, copy, tmp_path)
    assert output.splits == [b"20"]
    assert output.summary["dropped"]["duplicate"] == 3  # The parent's cells would add more.
    facts = hbase.oracle.file(output.files[0]).describe()
    assert (facts.compression, facts.encoding) == ("GZ", "DIFF")
    daughters = [region for region in regions if list(region.glob("d/[!.]*.*"))]
    halves = [compact(tmp_path / region.name, region).scan() for region in daughters]
    assert sorted(halves) == [table.scan(stop=b"20"), table.scan(b"20")]

    shutil.rmtree(daughters[0])
    assert "is unfinished" in hbulk("compact", copy, "-o", tmp_path / "out", status=1).stderr


def test_a_table_is_read_just_after_a_merge(hbase, filled, tmp_path):
    table = filled(splits=[b"10", b"30"])
    table.merge(b"00", b"10")
    copy = hbase.download(table, tmp_path)
    assert len(list(copy.glob("[!.]*"))) == 4 and list(copy.glob("*/d/[!.]*.*"))

    output = assert_reads_as(table, copy, tmp_path)
    assert (output.splits, output.summary["dropped"]["duplicate"]) == ([b"30"], 2)


def test_a_cloned_snapshot_is_read_through_its_links(hbase, cluster, filled, tmp_path):
    table = filled()
    table.split(b"20")  # So that some references point at links.
    clone = hbase.clone(table)
    clone.put([put(b"20", 20, b"clone")])
    assert_reads_as(clone, hbase.url(clone), tmp_path / "remote", "--conf", cluster.conf_dir)

    copy = hbase.download(clone, tmp_path)
    assert list(copy.glob("*/d/[!.]*=*.*"))
    error = hbulk("compact", copy, "-o", tmp_path / "out", status=1).stderr
    assert f"default/{table.name}/" in error
    table.drop()  # Its files go to the archive.
    hbase.download(table, tmp_path, under="archive/data")
    assert_reads_as(clone, copy, tmp_path / "archived")


def test_only_listed_files_count_under_the_file_tracker(hbase, filled, tmp_path):
    table = filled(**{"hbase.store.file-tracker.impl": "FILE"})
    copy = hbase.download(table, tmp_path)
    [store] = (path.parent for path in copy.glob("*/d/.filelist"))
    hbase.oracle.write(store / ("f" * 32), [put(b"stray")], Layout(sequence_id=999))
    (store / ".filelist" / f"f1.{2**62}").write_bytes(b"\0\0\1\0cut short")
    assert assert_reads_as(table, copy, tmp_path).summary["input_files"] == 3
    assert program.scan(store, "--versions", 9) == table.scan(versions=9)


def test_sequence_ids_decide_between_flushed_and_loaded_files(hbase, build_cells, tmp_path):
    table = hbase.oracle.create_table()
    first, loaded, last = (put(b"r", value=value) for value in (b"first", b"loaded", b"last"))
    table.put([first])
    table.load(build_cells([loaded]).path)
    table.put([last])
    copy = hbase.download(table, tmp_path)
    files = {program.scan(file)[0]: file for file in copy.glob("*/d/[!.]*")}

    assert compact(tmp_path / "out", copy).scan("--raw") == table.scan() == [last]
    for older, newer in (first, loaded), (loaded, last):
        for pair in (files[older], files[newer]), (files[newer], files[older]):
            assert compact(tmp_path / "out", *pair, "--overwrite").scan("--raw") == [newer]


def test_markers_still_delete_what_was_left_out(cluster, oracle, build_cells, tmp_path):
    table = oracle.create_table(splits=[b"m"], COMPRESSION="GZ", VERSIONS=1)
    table.put(put(kind.encode(), 5) for kind in TYPES)
    markers = [
        put(kind.encode(), 5, b"", b"" if "Family" in kind else b"q")._replace(type=kind)
        for kind in TYPES[:-1]
    ]
    added = [put(b"z", 7), put(b"z", 6)]
    inputs = [build_cells(markers).path, build_cells(added).path]
    at_table = ["--table", table.name, "--conf", cluster.conf_dir]
    output = compact(tmp_path / "out", *inputs, *at_table)

    assert output.splits == [b"m"]
    assert {oracle.file(file).describe().compression for file in output.files} == {"GZ"}
    assert output.scan("--raw") == in_scan_order(markers + added)
    hbulk("load", output.path, *at_table)
    assert table.scan() == [put(b"Put", 5), added[0]]


def test_major_output_loads_only_into_an_empty_table_unless_told(
    cluster, oracle, build_cells, tmp_path
):
    table = oracle.create_table(VERSIONS=2)
    at_table = ["--table", table.name, "--conf", cluster.conf_dir]
    cells = [put(b"r", timestamp) for timestamp in (3, 2, 1)]
    major = compact(tmp_path / "major", build_cells(cells).path, "--major", *at_table)
    again = compact(tmp_path / "again", major.path)  # This does not bring the markers back.
    hbulk("load", major.path, *at_table)
    assert table.scan(raw=True) == cells[:2]

    newer = put(b"r", 3, b"newer")
    table.put([newer])
    assert "--allow-dropped-markers" in hbulk("load", again.path, *at_table, status=2).stderr
    assert table.scan() == [newer]
    hbulk("load", again.path, *at_table, "--allow-dropped-markers")
    assert table.scan() == cells[:1]

"""Files cross between hbulk and HBase's own reader and writer, in every layout that both know."""

import itertools
import random
import struct

import pytest

from harness import Cell, HarnessError, Layout
from harness.blocks import blocks
from harness.cells import escape
from harness.codecs import CODECS
from harness.program import build, hbulk, report, scan
from harness.records import TIMESTAMP, history

ENCODINGS = ["NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"]
BLOOMS = {"none": "NONE", "row": "ROW", "rowcol": "ROWCOL", "rowprefix:3": "ROWPREFIX_FIXED_LENGTH"}
DEEP_OPTIONS = ("--block-size", 400, "--index-block-size", 128)
DEEP_LAYOUT = {"block_size": 400, "index_block_size": 128}

CELLS = history(50)
UNTAGGED = history(50, tags=False)
ROWS = {row: list(cells) for row, cells in itertools.groupby(CELLS, lambda cell: cell.row)}
PROBES = sorted({probe for row in ROWS for probe in (row, row + b"\x00", row[:-1] or row)})

every_encoding = pytest.mark.parametrize("encoding", ENCODINGS)
every_bloom = pytest.mark.parametrize("bloom", BLOOMS)


@pytest.fixture(params=CODECS)
def codec(request, oracle):
    with oracle.using(CODECS[request.param]):
        yield CODECS[request.param]


@pytest.fixture
def theirs(tmp_path):
    return tmp_path / "abc123"  # HBase opens only names of hexadecimal digits.


def layout(bloom="row", **settings):
    return Layout(bloom=BLOOMS[bloom], prefix_length=3, **settings)


def row_from(probe):
    return next((cells for row, cells in ROWS.items() if row >= probe), [])


def assert_holds(path, cells):
    assert scan(path, "--raw") == cells
    assert report("verify", path)["cells"] == len(cells)


def assert_refused(path, name):
    for command in "scan", "inspect", "verify":
        message = hbulk(command, path, status=1).stderr
        assert str(path) in message
        assert name.lower() in message.replace(str(path), "").lower()


@every_bloom
@every_encoding
def test_hbase_reads_ours(build_cells, oracle, codec, encoding, bloom):
    options = ["--compression", codec.option, "--encoding", encoding, "--bloom", bloom]
    output = build_cells(CELLS, *options, *DEEP_OPTIONS)
    [file] = map(oracle.file, output.files)

    facts = file.describe()
    assert (facts.compression, facts.encoding) == (codec.algorithm, encoding)
    assert facts.bloom == BLOOMS[bloom]
    assert facts.index_levels >= 3
    assert file.scan() == CELLS
    assert file.scan(reverse=True) == [cells[0] for cells in reversed(ROWS.values())]
    assert file.seek(PROBES) == [cell for probe in PROBES for cell in row_from(probe)[:1]]
    assert all(file.may_contain((c.row for c in CELLS), (c.qualifier for c in CELLS)))
    assert_holds(output.path, CELLS)


def orders(rows):
    """Cells of a shape for which hbulk compresses from the block's structure."""
    rng = random.Random(1)
    for number in range(rows):
        row = b"%012x" % (number * 7919)
        for qualifier, value in {
            b"amount": b"%d.%02d" % (rng.randrange(1000), rng.randrange(100)),
            b"customer": b"cust-%06d" % rng.randrange(10**6),
            b"digest": rng.randbytes(rng.choice([4, 5, 6, 40, 300] if number % 97 == 0 else [6])),
            b"status": rng.choice([b"pending", b"paid", b"shipped", b"delivered"]),
        }.items():
            yield Cell(row, b"d", qualifier, TIMESTAMP, "Put", value)


ORDERS = list(orders(7000))


@pytest.mark.parametrize(
    ("encoding", "block_size"),
    [("NONE", "64K"), ("NONE", "200K"), ("NONE", "500K"), ("FAST_DIFF", "64K")],
)
@pytest.mark.parametrize(
    "codec",
    [name for name, codec in CODECS.items() if codec.option in {"snappy", "lz4", "gz"}],
    indirect=True,
)
def test_hbase_reads_blocks_that_we_compress_ourselves(
    build_cells, oracle, codec, encoding, block_size
):
    options = ["--compression", codec.option, "--encoding", encoding, "--block-size", block_size]
    [path] = build_cells(ORDERS, *options).files
    assert oracle.file(path).scan() == ORDERS
    # A level leaves every block to the library, so equal files would mean that this tests nothing.
    level = {"lz4": 1, "gz": 5}.get(codec.option)
    if level and encoding == "NONE" and (codec.option, block_size) != ("gz", "500K"):
        assert build_cells(ORDERS, *options, "--level", level).files[0].name != path.name


@every_bloom
@every_encoding
def test_we_read_hbases(theirs, oracle, codec, encoding, bloom):
    settings = {"compression": codec.algorithm, "encoding": encoding, "sequence_id": 1 << 40}
    oracle.write(theirs, CELLS, layout(bloom, compress_tags=True, **settings, **DEEP_LAYOUT))

    [facts] = report("inspect", theirs)["files"]
    assert (facts["compression"], facts["encoding"]) == (codec.algorithm, encoding)
    assert (facts["bloom"] or {"type": "NONE"})["type"] == BLOOMS[bloom]
    assert facts["index"]["levels"] >= 3
    assert_holds(theirs, CELLS)
    rng = random.Random(f"{codec} {encoding} {bloom}")  # Each layout tries other rows.
    for row in rng.sample(list(ROWS), 4):
        assert scan(theirs, "--raw", "--row", escape(row)) == ROWS[row]
    for probe in rng.sample(PROBES, 3):
        assert scan(theirs, "--raw", "--start", escape(probe), "--limit", 1) == row_from(probe)


@every_encoding
def test_we_find_every_row_and_gap_in_hbases(theirs, oracle, encoding):
    oracle.write(theirs, CELLS, layout(encoding=encoding, sequence_id=300, **DEEP_LAYOUT))
    for probe in PROBES:
        assert scan(theirs, "--raw", "--row", escape(probe)) == ROWS.get(probe, [])
        assert scan(theirs, "--raw", "--start", escape(probe), "--limit", 1) == row_from(probe)


@every_encoding
@pytest.mark.parametrize("tags", [False, True])
def test_hbase_seeks_to_every_key_within_full_blocks(build_cells, oracle, encoding, tags):
    cells = history(300, tags=tags)
    cells.insert(0, Cell(b"\x00", b"d", b"", (1 << 63) - 2, "Put", b"eight bytes of time"))
    output = build_cells(cells, "--encoding", encoding, "--any-timestamp")
    [file] = map(oracle.file, output.files)
    assert file.find(cells[::-1]) == cells[::-1]
    assert file.scan() == cells


@every_encoding
@pytest.mark.parametrize("sequence_id", [0, 1 << 62])
def test_we_read_files_without_tags(theirs, oracle, encoding, sequence_id):
    oracle.write(theirs, UNTAGGED, layout(encoding=encoding, sequence_id=sequence_id))
    assert_holds(theirs, UNTAGGED)


@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_compressed_tags_outnumber_their_dictionary(theirs, oracle, encoding):
    # All in one block, whose 127 slots are hit, evicted and filled again.
    cells = history(400)
    assert len({tag for cell in cells for tag in cell.tags}) > 2 * 127
    file = oracle.write(
        theirs, cells, layout(encoding=encoding, compress_tags=True, block_size=1 << 20)
    )
    assert file.describe().info["hfile.TAGS_COMPRESSED"] == b"\xff"
    assert_holds(theirs, cells)


def test_blocks_larger_than_a_codec_buffer_cross_both_ways(build_cells, theirs, oracle, codec):
    # Hadoop's Snappy and LZ4 readers refuse a chunk over 256 KiB, compressed or not.
    values = {b"noise": random.Random(1).randbytes(600_000), b"small": b"1", b"z": b"0" * 900_000}
    cells = [Cell(row, b"d", b"a", TIMESTAMP, "Put", value) for row, value in values.items()]
    [ours] = build_cells(cells, "--compression", codec.option).files
    assert oracle.file(ours).scan() == cells
    oracle.write(theirs, cells, layout(compression=codec.algorithm))
    assert scan(theirs) == scan(ours) == cells


@pytest.mark.parametrize(
    ("name", "level"),
    [("gz", 1), ("gz", 12), ("hadoop-lz4", 12), ("hbase-zstd", -7), ("bare-zstd", 22)],
)
def test_hbase_reads_the_extreme_levels(build_cells, oracle, name, level):
    [path] = build_cells(CELLS, "--compression", CODECS[name].option, f"--level={level}").files
    with oracle.using(CODECS[name]):
        assert oracle.file(path).scan() == CELLS


@pytest.mark.parametrize(
    ("option", "reader"), [("zstd", "bare-zstd"), ("zstd-hadoop", "hbase-zstd")]
)
def test_the_wrong_zstd_framing_would_be_noticed(build_cells, oracle, option, reader):
    [path] = build_cells(CELLS, "--compression", option).files
    with oracle.using(CODECS[reader]), pytest.raises(HarnessError, match="CorruptHFile"):
        oracle.file(path).scan()


@every_bloom
def test_blooms_equal_hbases_bit_for_bit(build_cells, theirs, oracle, bloom):
    cells = history(1000, tags=False)
    [ours] = build_cells(cells, "--bloom", bloom).files
    oracle.write(theirs, cells, layout(bloom))

    def blooms(path):
        facts, [seen] = oracle.file(path).describe(), report("inspect", path)["files"]
        keys = ["BLOOM_FILTER_PARAM", "LAST_BLOOM_KEY", "DELETE_FAMILY_COUNT"]
        info = [facts.info.get(key) for key in keys]
        bits = sorted(block.payload for block in blocks(path) if block.magic == "BLMFBLK2")
        return bits, info, facts.bloom_keys, seen["bloom"], seen["delete_family_bloom"]

    assert blooms(ours) == blooms(theirs)
    assert len(blooms(ours)[0]) == (1 if bloom in ("none", "rowcol") else 2)


@pytest.mark.parametrize(("bloom", "per_chunk"), [("rowcol", 95_069), ("rowprefix:3", 109_306)])
def test_bloom_chunks_are_found_at_their_edges(tmp_path, oracle, bloom, per_chunk):
    rows = [struct.pack(">I", n)[1:] + b"!" for n in range(per_chunk + 500)]
    text = "".join(f"{escape(row)}\td\tq\t1\tPut\t\n" for row in rows)
    options = ["--format", "cells", "--bloom", bloom, "--regions", 1]
    [path] = build(tmp_path / "out", "-", *options, stdin=text.encode()).files

    assert report("inspect", path)["files"][0]["bloom"]["chunks"] == 2
    edges = [*rows[:10], *rows[per_chunk - 500 :]]
    assert all(oracle.file(path).may_contain(edges, [b"q"] * len(edges)))
    for row in rows[per_chunk - 1 : per_chunk + 1]:
        assert [cell.row for cell in scan(path, "--row", escape(row))] == [row]


@pytest.mark.parametrize(("checksum", "code"), [("NULL", 0), ("CRC32", 1)])
def test_we_read_other_checksums(theirs, oracle, checksum, code):
    oracle.write(theirs, CELLS, layout(checksum=checksum))
    assert {block.checksum_type for block in blocks(theirs)} == {code}
    assert_holds(theirs, CELLS)


def test_damage_under_crc32_is_found(theirs, oracle):
    oracle.write(theirs, CELLS, layout(checksum="CRC32"))
    theirs.write_bytes(theirs.read_bytes().replace(b"same", b"sane", 1))
    assert "checksum" in hbulk("scan", theirs, status=1).stderr


def test_we_read_past_meta_blocks_and_name_them(theirs, oracle):
    meta = {"schema": "x" * 1000, "author": "y"}
    oracle.write(theirs, CELLS, layout(compression="GZ", meta_blocks=meta, **DEEP_LAYOUT))
    assert report("inspect", theirs)["files"][0]["meta_blocks"] == sorted(meta)
    assert_holds(theirs, CELLS)


def test_we_read_an_empty_file(theirs, oracle, codec):
    oracle.write(theirs, [], layout(compression=codec.algorithm))
    assert_holds(theirs, [])


@pytest.mark.parametrize(
    ("settings", "name"), [({"version": 2}, "v2"), ({"encrypt": True}, "encrypt")]
)
def test_what_we_cannot_read_is_refused_by_name(theirs, oracle, settings, name):
    oracle.write(theirs, UNTAGGED, layout(**settings))
    assert_refused(theirs, name)


@pytest.mark.parametrize(("code", "name"), [(0, "LZO"), (5, "BZIP2"), (8, "BROTLI")])
def test_other_codecs_are_refused_by_name(theirs, oracle, code, name):
    # HBase cannot write these without further libraries, so the trailer's field 12 is set instead.
    oracle.write(theirs, UNTAGGED, layout())
    head, _, tail = theirs.read_bytes().rpartition(bytes([12 << 3, 2]))
    theirs.write_bytes(head + bytes([12 << 3, code]) + tail)
    assert_refused(theirs, name)


def test_the_higher_sequence_id_wins_between_files(tmp_path, oracle):
    old, new = (Cell(b"r", b"d", b"a", 5, "Put", value) for value in (b"old", b"new"))
    oracle.write(tmp_path / "a", [old], layout(sequence_id=127))
    oracle.write(tmp_path / "b", [new], layout(sequence_id=128, encoding="FAST_DIFF"))
    for paths in itertools.permutations([tmp_path / "a", tmp_path / "b"]):
        assert scan(*paths) == [new]
        assert scan(*paths, "--raw") == [new, old]


def test_a_raw_scan_piped_into_build_keeps_every_cell(tmp_path, theirs, oracle):
    oracle.write(theirs, CELLS, layout(encoding="DIFF", compress_tags=True, sequence_id=999))
    text = hbulk("scan", theirs, "--raw").stdout.encode()
    [ours] = build(tmp_path / "ours", "-", "--format", "cells", stdin=text).files
    assert oracle.file(ours).scan() == CELLS

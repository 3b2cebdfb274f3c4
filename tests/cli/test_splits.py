"""Split keys from a sample."""

import bisect
import collections
import random
from pathlib import Path

import pytest

from harness.program import build, hbulk
from harness.records import Records

OUT = Path("out")
SMALL = Records.random(2000, ["d:a", "e:b"])


def test_splits_prints_the_keys_that_build_uses():
    printed = hbulk("splits", "-", "--columns", SMALL.spec, "--regions", 8, stdin=SMALL.tsv)
    output = build(OUT, "-", *SMALL.options, "--regions", 8, stdin=SMALL.tsv)
    assert len(printed.stdout.splitlines()) == 7
    assert printed.stdout == (output.path / "_splits").read_text()


def test_regions_get_equal_bytes_from_sorted_input_whose_records_grow():
    lines = [b"%07d\t%s\n" % (i, b"v" * (200 + i // 20)) for i in range(30_000)]
    options = ["--columns", ":key,d:a", "--regions", 8]
    splits = hbulk("splits", "-", *options, stdin=b"".join(lines)).stdout.encode().split()
    sizes = collections.Counter()
    for line in lines:
        sizes[bisect.bisect_right(splits, line[:7])] += len(line)
    assert len(sizes) == 8
    assert max(sizes.values()) < 1.5 * min(sizes.values())


def test_few_distinct_keys_give_fewer_regions_rather_than_repeated_splits():
    output = build(OUT, "-", "--columns", ":key,d:a", "--regions", 10, stdin=b"a\t1\nb\t1\n" * 500)
    assert len(set(output.splits)) == len(output.splits) <= 2
    assert [cell.row for cell in output.scan()] == [b"a", b"b"]


def rows_by_region(output):
    assert len(output.splits) == 9
    rows = {cell.row for cell in output.scan()}
    counts = collections.Counter(bisect.bisect_right(output.splits, row) for row in rows)
    return [counts[region] for region in range(10)]


@pytest.mark.parametrize("hot_keys", [5, 2000])
@pytest.mark.parametrize("line", [b"%s\t%07d\n", b"%s\td\ta\t1\tPut\t%07d\n"])
def test_repeated_updates_of_hot_keys_count_once(hot_keys, line):
    keys = [
        b"cold%06d" % i if i % 5 == 0 else b"hot%07d" % (i // 5 % hot_keys) for i in range(200_000)
    ]
    random.Random(1).shuffle(keys)
    text = b"".join(line % (key, i) for i, key in enumerate(keys))
    source = ["--format", "cells"] if b"Put" in line else ["--columns", ":key,d:a"]
    options = [*source, "--regions", 10, "--duplicates", "last"]
    counts = rows_by_region(build(OUT, "-", *options, stdin=text))
    assert max(counts) < 1.25 * min(counts)


def test_versions_of_hot_keys_count_each():
    lines = [
        b"%s\t%d\tv\n" % (b"a%06d" % i if i % 2 else b"b%06d" % (i % 10), i) for i in range(100_000)
    ]
    options = ["--columns", ":key,:timestamp,d:a", "--regions", 10]
    counts = rows_by_region(build(OUT, "-", *options, stdin=b"".join(lines)))
    assert min(counts[:5]) > 9000 and max(counts[5:]) < 500


def test_the_rows_around_a_giant_row_are_divided_evenly():
    lines = [b"%06d\tq\t%s\n" % (i, b"v" * 20) for i in range(45_000)]
    lines += [b"020000\tq%d\t%s\n" % (i, b"v" * 20) for i in range(70_000)]
    output = build(
        OUT,
        "-",
        "--schema",
        "k,q,v",
        "--columns",
        ":key,-,d:{q}",
        "--regions",
        10,
        stdin=b"".join(lines),
    )
    giant, *others = sorted(rows_by_region(output))
    assert giant < 10 and max(others) < 1.15 * min(others)

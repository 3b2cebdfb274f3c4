"""Races `hbulk compact --major` against HBase's own major compaction of the same files."""

import contextlib
import dataclasses
import functools
import itertools
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from bench.measure import COLUMNS, ORDERS, Bench, Figure, Run, Workload, codec_classes
from harness import HarnessError
from harness.compactions import timed_compaction
from harness.program import PROGRAM, build, report
from harness.records import TIMESTAMP

ROUNDS = 3  # Of the peer, in one JVM, so that it is also timed on warm code.

# Makes the input files in a directory, given the options for their format.
Inputs = Callable[[Bench, Path, Sequence[str]], list[Path]]


def dealt(workload: Workload, count: int, directory: Path, options: Sequence[str]) -> list[Path]:
    """Lines go to the files in turn, so each file spans all keys."""
    parts = [directory / f"{number}.tsv" for number in range(count)]
    with contextlib.ExitStack() as stack:
        outs = [stack.enter_context(part.open("wb")) for part in parts]
        for line, out in zip(
            stack.enter_context(workload.file().open("rb")), itertools.cycle(outs)
        ):
            out.write(line)
    return [file for part in parts for file in _built(part, [*workload.options, *options])]


def _built(source: Path, options: Sequence[str]) -> list[Path]:
    files = build(source.with_suffix(""), source, "--regions", 1, *options).files
    source.unlink()
    return files


def overlapping(count: int, bench: Bench, directory: Path, options: Sequence[str]) -> list[Path]:
    return dealt(bench.sized(ORDERS), count, directory, options)


def disjoint(bench: Bench, directory: Path, options: Sequence[str]) -> list[Path]:
    workload = bench.sized(ORDERS)
    return build(directory, workload.file(), *workload.options, *options, "--regions", 4).files


def half_deletes(bench: Bench, directory: Path, options: Sequence[str]) -> list[Path]:
    """Half the workload in two files, and in two more a marker for each of its cells.

    The markers of one file delete; those of the other are older than their Puts.
    """
    workload = bench.sized(ORDERS.resized(ORDERS.rows // 2))
    files = dealt(workload, 2, directory, options)
    for number, timestamp in enumerate([TIMESTAMP + 1, TIMESTAMP - 1]):
        ends = [f"\td\t{column}\t{timestamp}\tDeleteColumn\t\n".encode() for column in COLUMNS]
        source = directory / f"markers{number}.cells"
        with workload.file().open("rb") as lines, source.open("wb") as out:
            for line in itertools.islice(lines, number, None, 2):
                key = line[: line.index(b"\t")]
                out.write(key + key.join(ends))
        files += _built(source, ["--format", "cells", *options])
    return files


def _peer_runs(
    bench: Bench, name: str, files: list[Path], encoding: str
) -> Iterable[tuple[Run, int]]:
    """A run for each of Snappy's classes, with the number of cells that it wrote."""
    for class_name, codec in codec_classes("snappy").items():
        root, facts = bench.scratch / "root", bench.scratch / "facts"
        command = timed_compaction(files, root, bench.output, facts, ROUNDS, codec, encoding)
        label = f"HBase's major compaction, start-up left out: {name}, {class_name}"
        whole = bench.best(label, files[0], command, repeats=1)
        shutil.rmtree(root)
        seconds, cells = facts.read_text().split()
        bench.runs[label] = dataclasses.replace(whole, seconds=float(seconds))
        yield bench.runs[label], int(cells)


def against_hbase(
    name: str, inputs: Inputs, bench: Bench, encoding: str = "none", target: float | None = None
) -> Iterator[Figure]:
    directory = bench.scratch / "inputs"
    directory.mkdir()
    options = ["--compression", "snappy", "--encoding", encoding]
    files = inputs(bench, directory, options)
    args = [*files, "--major", "--versions", 1, *options, "-o", bench.output]
    ours = bench.best(f"hbulk compact: {name}", files[0], [PROGRAM, "compact", *args])
    peer, cells = min(_peer_runs(bench, name, files, encoding), key=lambda run: run[0].seconds)
    if (kept := report("compact", *args, "--dry-run")["cells"]) != cells:
        raise HarnessError(f"Of {name}, hbulk keeps {kept:,} cells and HBase {cells:,}")
    shutil.rmtree(directory)
    yield Figure("speed against HBase's compaction", peer.seconds / ours.seconds, at_least=target)
    yield Figure("size against HBase's compaction", ours.output_mib / peer.output_mib, at_most=1.02)


_FOUR = functools.partial(overlapping, 4)
CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "compact": functools.partial(against_hbase, "4 overlapping files", _FOUR, target=9),
    "compact-small-files": functools.partial(
        against_hbase, "200 overlapping files", functools.partial(overlapping, 200)
    ),
    "compact-disjoint": functools.partial(against_hbase, "4 disjoint files", disjoint),
    "compact-fast-diff": functools.partial(
        against_hbase, "4 overlapping FAST_DIFF files", _FOUR, encoding="fast_diff"
    ),
    "compact-deletes": functools.partial(against_hbase, "4 files, half markers", half_deletes),
}

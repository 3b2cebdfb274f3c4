"""What Parquet, ORC and Arrow cost as input, and an export against HBase's own."""

import functools
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.inputs import TYPES, build, derived, fields, orders, per_cell
from bench.loading import Arena
from bench.measure import ORDERS, SNAPPY, Bench, Figure
from harness import HarnessError, peers
from harness.program import PROGRAM, hbulk

_ARROW_FILES = [sys.executable, "-m", "bench.arrow_files"]


def converted(bench: Bench, suffix: str) -> Path:
    """The orders with typed columns, in the one file that `suffix` describes."""
    source = orders(bench)
    command = [*_ARROW_FILES, "convert", str(source), suffix]
    return derived(source, suffix, lambda out: subprocess.run(command, stdout=out, check=True))


def as_input(names: dict[str, str], bench: Bench) -> Iterator[Figure]:
    for suffix, name in names.items():
        file = converted(bench, suffix)
        yield per_cell(bench, name, build(bench, name, file, file), 1.3)


def from_python(bench: Bench) -> Iterator[Figure]:
    words = [converted(bench, ".arrows"), bench.scratch / "python", bench.repeats]
    printed = subprocess.check_output([sys.executable, "-m", "bench.from_python", *map(str, words)])
    file, table = map(float, printed.split())
    yield Figure("time for a table in memory, against its Arrow file", table / file, at_most=1.15)


def small_memory(bench: Bench) -> Iterator[Figure]:
    """The same file ten times stands for ten times the input, with a folder's field in each key."""
    file, folder = converted(bench, ".parquet"), bench.scratch / "tenfold"
    for number in range(10):
        (folder / f"copy={number}").mkdir(parents=True)
        (folder / f"copy={number}" / file.name).hardlink_to(file)
    small = build(bench, "Parquet in 128 MiB", file, file, "--memory", "128M")
    command = [PROGRAM, "build", folder, "--key", "id,copy", "--memory", "128M", *SNAPPY.split()]
    label = "hbulk: ten times the orders, Parquet in 128 MiB"
    large = bench.best(label, file, [*command, "-o", bench.output], repeats=1)
    yield Figure("time for ten times the input", large.seconds / small.seconds, at_most=12)
    yield Figure("peak RSS for ten times the input", large.peak_mib, " MiB", at_most=128)


def export(bench: Bench) -> Iterator[Figure]:
    """The region servers share the machine's cores with whichever client is timed."""
    with Arena(bench, ORDERS) as arena:
        table = arena.oracle.create_table(splits=arena.splits, COMPRESSION="SNAPPY").name
        cluster = ["--conf", arena.conf]
        hbulk("import", arena.source, *arena.workload.options, "--table", table, *cluster)
        file = bench.scratch / "export.parquet"
        scan = [PROGRAM, "scan", "--schema", fields(TYPES), "-o", file, "--overwrite", *cluster]
        directory = f"{arena.cluster.addresses['rootdir']}/data/default/{table}"
        ours = {}
        for way, source in {"the servers": ["--table", table], "HDFS": [directory]}.items():
            label = f"hbulk scan: {arena.workload}, to Parquet through {way}"
            ours[way] = bench.best(label, PROGRAM, [*scan, *source]).seconds
            if int(subprocess.check_output([*_ARROW_FILES, "count", file])) != arena.workload.rows:
                raise HarnessError(f"The export through {way} lacks rows")
        command = peers.export(arena.conf, table, bench.output, bench.scratch)
        peer = bench.best(f"HBase's Export: {arena.workload}", PROGRAM, command)
    for way, seconds in ours.items():
        yield Figure(f"speed through {way}, against Export", peer.seconds / seconds, at_least=5)


CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "input-parquet": functools.partial(
        as_input, {".parquet": "Parquet", ".one-group.parquet": "Parquet of one row group"}
    ),
    "input-orc": functools.partial(as_input, {".orc": "ORC"}),
    "input-arrow": functools.partial(as_input, {".arrows": "an Arrow stream"}),
    "python": from_python,
    "parquet-memory": small_memory,
    "export": export,
}

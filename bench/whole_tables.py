"""Races `copy`, `diff` and `scan --count` against MapReduce jobs, and times `--replace`."""

import functools
import json
import shutil
from collections.abc import Callable, Iterator

from bench.loading import Arena
from bench.measure import ORDERS, Bench, Figure, Run
from harness import HarnessError, peers
from harness.oracle import Table
from harness.program import PROGRAM, hbulk


class Source:
    """The orders in a table, and a snapshot of it."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.bench = arena, arena.bench
        self.table = self.new_table()
        self.records = [arena.source, *arena.workload.options, "--table", self.table.name]
        hbulk("import", *self.records, "--conf", arena.conf)
        self.snapshot = self.table.snapshot()

    def new_table(self) -> Table:
        return self.arena.oracle.create_table(splits=self.arena.splits, COMPRESSION="SNAPPY")

    def ours(self, label: str, *words: object, repeats: int = 0) -> Run:
        command = [PROGRAM, *words, "--conf", self.arena.conf]
        return self.bench.best(f"hbulk {label}: {self.arena.workload}", PROGRAM, command, repeats)

    def peer(self, tool: str, *args: object) -> Run:
        """Runs once, since each of these jobs refuses what an earlier run has left."""
        command = peers.table_job(self.arena.conf, tool, self.bench.scratch, *args)
        return self.bench.best(f"{tool}: {self.arena.workload}", PROGRAM, command, repeats=1)


def copy(source: Source) -> Iterator[Figure]:
    """The peer's table is made beforehand, outside the timing."""
    ours, theirs = source.arena.oracle.table(), source.new_table()
    words = "copy", "--from-snapshot", source.snapshot, "--table"
    run = source.ours("copy", *words, ours.name, repeats=1)
    tuning = "-Dmapreduce.task.io.sort.mb=400"  # Enough for a region's cells.
    to = f"--new.name={theirs.name}"
    peer = source.peer("CopyTable", tuning, "--snapshot", "--bulkload", to, source.snapshot)
    small = source.arena.oracle.table()
    bounded = source.ours("copy --memory 128M", *words, small.name, "--memory", "128M", repeats=1)
    for table in ours, theirs, small:
        source.arena.workload.check_loaded(table)
        table.drop()
    yield Figure("copy against CopyTable", peer.seconds / run.seconds, at_least=8)
    yield Figure("peak RSS of copy with --memory 128M", bounded.peak_mib, " MiB", at_most=128)


def diff(source: Source) -> Iterator[Figure]:
    """The peers need the input in a table, which they get for nothing."""
    run = source.ours("diff", "diff", *source.records)
    bounded = source.ours(
        "diff --memory 128M", "diff", *source.records, "--memory", "128M", repeats=1
    )
    twin, hashes = source.table.clone(), source.bench.scratch / "hashes"
    seconds = source.peer("HashTable", twin.name, hashes.as_uri()).seconds
    both = twin.name, source.table.name
    seconds += source.peer("SyncTable", "--dryrun=true", hashes.as_uri(), *both).seconds
    shutil.rmtree(hashes)
    yield Figure("diff against HashTable and SyncTable", seconds / run.seconds, at_least=8)
    yield Figure("peak RSS of diff with --memory 128M", bounded.peak_mib, " MiB", at_most=128)


def count(source: Source) -> Iterator[Figure]:
    words, rows = ["scan", "--snapshot", source.snapshot, "--count"], source.arena.workload.rows
    if int(hbulk(*words, "--conf", source.arena.conf).stdout) != rows:
        raise HarnessError("scan --count is wrong")
    run = source.ours("scan --count", *words)
    peer = source.peer("RowCounter", source.table.name, f"--expectedCount={rows}")
    yield Figure("counting against RowCounter", peer.seconds / run.seconds, at_least=10)


def replace(source: Source) -> Iterator[Figure]:
    run = source.ours("import --replace", "import", *source.records, "--replace", "--json")
    pause = json.loads(run.summary)["load"]["seconds"]["pause"]
    yield Figure("the pause of --replace", pause, " s")


def race(job: Callable[[Source], Iterator[Figure]], bench: Bench) -> Iterator[Figure]:
    with Arena(bench, ORDERS) as arena:
        yield from job(Source(arena))


CASES = {job.__name__: functools.partial(race, job) for job in (copy, diff, count, replace)}

"""Races `import` and `load` against HBase's own ways in, on a cluster on this machine."""

import contextlib
import random
import shutil
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bench.compaction import dealt
from bench.measure import ORDERS, REGIONS, Bench, Figure, Run, Workload
from harness import Cluster, HarnessError, Oracle, peers
from harness.oracle import Table
from harness.program import PROGRAM, build
from harness.records import TIMESTAMP

# A step's label, the file that it reads, and its command.
Step = tuple[str, Path, Sequence[object]]


class Arena(contextlib.ExitStack):
    """A cluster in which every run gets a new, pre-split table, outside the timing."""

    def __init__(
        self,
        bench: Bench,
        workload: Workload,
        regions: int = REGIONS,
        start: Callable[[], Cluster] = lambda: Cluster(timed=True),
    ) -> None:
        super().__init__()
        self.bench, self.workload = bench, bench.sized(workload)
        self.source = self.workload.file()
        self.files = bench.scratch / "files"
        self.callback(shutil.rmtree, self.files, ignore_errors=True)
        self.splits = self.workload.splits(regions)
        self.cluster = self.enter_context(start())
        self.conf = self.cluster.conf_dir
        self.oracle = self.enter_context(Oracle(self.conf))
        self.cluster.add_user(self.cluster.hdfs.user)

    def race(self, steps: Callable[[Table], Iterator[Step]], part: Workload | None = None) -> float:
        """The sum of each step's best time. What `steps` does between its commands is not timed."""
        best: dict[str, Run] = {}
        for _ in range(self.bench.repeats):
            table = self.oracle.create_table(splits=self.splits, COMPRESSION="SNAPPY")
            for label, file, command in steps(table):
                self.bench.best(label, file, command, repeats=1)
                run = self.bench.runs.pop(label)
                best[label] = min(run, best.get(label, run), key=lambda run: run.seconds)
            (part or self.workload).check_loaded(table)
            table.drop()
        self.bench.runs |= best
        return sum(run.seconds for run in best.values())

    def remote(self, table: Table) -> str:
        return f"{self.cluster.addresses['hdfs']}{self.cluster.hdfs.home}/{table.name}"

    def hbulk_import(self, table: Table) -> Iterator[Step]:
        command = [PROGRAM, "import", self.source, *self.workload.options]
        command += ["--table", table.name, "--conf", self.conf]
        yield f"hbulk import: {self.workload}, snappy", self.source, command

    def stock_tools(self, table: Table) -> Iterator[Step]:
        options = [f"columns={self.workload.columns}", f"timestamp={TIMESTAMP}"]
        job = self.conf, table.name, self.source, self.files, self.bench.scratch
        commands = {
            "ImportTsv": peers.tuned_import_tsv(*job, *(f"-Dimporttsv.{o}" for o in options)),
            "then hadoop fs -put": peers.hadoop_put(self.conf, self.files, self.remote(table)),
            "then completebulkload": self._complete_bulk_load(table),
        }
        for name, command in commands.items():
            yield f"{name}: {self.workload}, into a table", self.source, command
        shutil.rmtree(self.files)

    def hbulk_load(self, table: Table, *options: str) -> Iterator[Step]:
        command = [PROGRAM, "load", self.remote(table), "--table", table.name, *options]
        command += ["--conf", self.conf, "--journal", self.bench.scratch / "journal"]
        yield self._from_hdfs(" ".join(["hbulk load", *options]), table, command)
        (self.bench.scratch / "journal").unlink()

    def hbulk_move(self, table: Table) -> Iterator[Step]:
        return self.hbulk_load(table, "--move")

    def stock_load(self, table: Table) -> Iterator[Step]:
        yield self._from_hdfs("completebulkload", table, self._complete_bulk_load(table))

    def _complete_bulk_load(self, table: Table) -> list[str]:
        return peers.complete_bulk_load(self.conf, self.remote(table), table.name)

    def _from_hdfs(self, name: str, table: Table, command: Sequence[object]) -> Step:
        if not self.files.exists():
            to = ["--table", table.name, "--conf", self.conf]
            build(self.files, self.source, *self.workload.options, *to)
        self.cluster.hdfs.put(self.files, self.remote(table))
        return f"{name}: {self.workload}, {len(self.splits) + 1:,} regions", self.source, command


def import_against_peers(bench: Bench) -> Iterator[Figure]:
    fifth = bench.sized(ORDERS.resized(ORDERS.rows // 5))
    with Arena(bench, ORDERS) as arena:

        def puts(table: Table) -> Iterator[Step]:
            job = arena.conf, table.name, fifth.file(), fifth.qualifiers, TIMESTAMP
            yield f"Java Puts: {fifth}, snappy", fifth.file(), peers.java_puts(*job)

        ours = arena.race(arena.hbulk_import)
        stock = arena.race(arena.stock_tools)
        by_puts = arena.race(puts, fifth) * arena.workload.rows / fifth.rows
    yield Figure("speed against ImportTsv, -put and completebulkload", stock / ours, at_least=10)
    yield Figure("rows a second against Java Puts", by_puts / ours, at_least=25)


def load(bench: Bench) -> Iterator[Figure]:
    with Arena(bench, ORDERS) as arena:
        ours, stock = arena.race(arena.hbulk_move), arena.race(arena.stock_load)
        copying = arena.race(arena.hbulk_load)
    yield Figure("load --move against completebulkload", stock / ours, at_least=2)
    yield Figure("load against completebulkload", stock / copying, at_least=1)


def many_files(bench: Bench) -> Iterator[Figure]:
    """Each file spans all keys, so a merge reads all of them at once."""
    with Arena(bench, ORDERS.resized(ORDERS.rows // 5)) as arena:
        seconds = []
        for count in 60, 200:
            arena.files.mkdir()
            options = ["--compression", "snappy"]
            remote = f"{arena.cluster.hdfs.home}/files{count}"
            for file in dealt(arena.workload, count, arena.files, options):
                arena.cluster.hdfs.put(file, f"{remote}/d/{file.name}")
            shutil.rmtree(arena.files)
            command = [PROGRAM, "compact", f"hdfs://{remote}", "-o", bench.output]
            label = f"hbulk compact: {arena.workload}, {count} files on HDFS"
            seconds.append(bench.best(label, PROGRAM, [*command, "--conf", arena.conf]).seconds)
    yield Figure("time for 200 files against 60", seconds[1] / seconds[0], at_most=2)


def small_regions(bench: Bench) -> Iterator[Figure]:
    workload = ORDERS.resized(100_000)
    regions = bench.sized(workload).rows // 100
    with Arena(bench, workload, regions) as arena:
        ours, stock = arena.race(arena.hbulk_move), arena.race(arena.stock_load)
    yield Figure(f"time for load --move of {regions:,} regions", ours, " s")
    yield Figure("speed against completebulkload", stock / ours)


def skew(bench: Bench) -> Iterator[Figure]:
    """Keys start with a tenant: the first has half of the rows, and the rest have a long tail."""
    workload, source, rng = bench.sized(ORDERS), bench.scratch / "skewed.tsv", random.Random(1)
    with workload.file().open("rb") as lines, source.open("wb") as out:
        out.writelines(b"tenant%d/%b" % (int(rng.paretovariate(1)), line) for line in lines)
    output = build(bench.output, source, *workload.options, "--regions", 64)
    sizes = [file["size"] for file in output.manifest]
    shutil.rmtree(output.path)
    source.unlink()
    if len(sizes) != 64:
        raise HarnessError(f"64 regions got {len(sizes)} files")
    excess = 100 * (max(sizes) / statistics.mean(sizes) - 1)
    yield Figure("largest of 64 sampled regions, over the mean", excess, "%", at_most=5)


CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "import": import_against_peers,
    "load": load,
    "many-files": many_files,
    "small-regions": small_regions,
    "skew": skew,
}

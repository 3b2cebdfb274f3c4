"""Inputs, and timed runs of hbulk and its peers on them."""

import contextlib
import dataclasses
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster, HarnessError, Oracle, peers
from harness.cells import unescape
from harness.codecs import CODECS, Codec
from harness.jvm import BUILD
from harness.oracle import Table
from harness.program import PROGRAM, build, hbulk
from harness.records import TIMESTAMP

DIRECTORY = BUILD.parent / "bench"
ADD_CELLS = PROGRAM.with_name("hbulk_add_cells")
FLOOR = PROGRAM.with_name("hbulk_floor")
CORES = len(os.sched_getaffinity(0))
REGIONS = 16
SNAPPY = f"--compression snappy --regions {REGIONS}"


@dataclass(frozen=True)
class Workload:
    """What `hbulk bench --emit` writes, given `generator`. Its columns go to the family `d`."""

    shape: str
    rows: int
    qualifiers: tuple[str, ...]
    generator: str = ""

    @property
    def columns(self) -> str:
        return ",".join(["HBASE_ROW_KEY", *(f"d:{name}" for name in self.qualifiers)])

    @property
    def options(self) -> list[str]:
        return ["--columns", self.columns, "--timestamp", str(TIMESTAMP)]

    def __str__(self) -> str:
        return f"{self.shape}, {self.rows:,} rows"

    def resized(self, rows: int) -> Workload:
        return dataclasses.replace(self, rows=rows)

    def splits(self, regions: int = REGIONS) -> list[bytes]:
        keys = hbulk("splits", self.file(), *self.options, "--regions", regions).stdout
        return list(map(unescape, keys.splitlines()))

    def check_loaded(self, table: Table) -> None:
        with self.file().open("rb") as lines:
            rows = [line.partition(b"\t")[0] for line in itertools.islice(lines, 0, None, 997)]
        if len(table.get(rows)) != len(rows) * len(self.qualifiers):
            raise HarnessError(f"A run left rows of {self} out of its table")

    def file(self) -> Path:
        """Generated on first use, and again after the generator's source has changed."""
        suffix = "csv" if self.shape.endswith("csv") else "tsv"
        path = DIRECTORY / f"{self.shape}-{self.rows}.{suffix}"
        source = Path(__file__).parents[1] / "jobs" / "bench" / "generator.cc"
        if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
            partial = path.with_suffix(".partial")
            options = ["--rows", self.rows, "--format", suffix, *self.generator.split()]
            hbulk("bench", *options, "--emit", partial)
            partial.replace(path)
        return path


COLUMNS = ("customer", "city", "status", "amount", "date", "qty", "note", "sku")
ORDERS = Workload("orders", 5_000_000, COLUMNS)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    def row(self) -> list[str]:
        target, met = "", None
        if self.at_least is not None:
            target, met = f">= {self.at_least:g}{self.unit}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"<= {self.at_most:g}{self.unit}", self.value <= self.at_most
        verdict = {None: "", True: "met", False: "MISSED"}[met]
        return [self.name, f"{self.value:.2f}{self.unit}", target, verdict]


@dataclass(frozen=True)
class Run:
    label: str
    seconds: float
    cpu_seconds: float
    peak_mib: float  # Linux reports no less than the RSS of this script, some 20 MiB.
    output_mib: float
    sync_share: float | None  # Of hbulk's builds alone: the peers do not sync.
    summary: bytes = b""  # What --json printed.


class Bench(contextlib.ExitStack):
    """Times whole commands, keeping the fastest of `repeats` runs. Each is measured once."""

    def __init__(self, repeats: int, shrink: int) -> None:
        super().__init__()
        self.repeats, self._shrink = repeats, shrink
        self.scratch = DIRECTORY / f"run-{os.getpid()}"
        self.scratch.mkdir(parents=True)
        self.callback(shutil.rmtree, self.scratch)
        self.output = self.scratch / "out"
        self._hfiles: dict[tuple[Workload, str], Path] = {}
        self.runs: dict[str, Run] = {}

    def hbulk(self, workload: Workload, options: str, repeats: int = 0) -> Run:
        workload = self.sized(workload)
        command = [PROGRAM, "build", workload.file(), "-o", self.output, "--json"]
        command += [*workload.options, *options.split()]
        return self.best(f"hbulk: {workload}, {options}", workload.file(), command, repeats)

    def program(self, program: Path, workload: Workload) -> Run:
        """One of our own benchmark programs, which take INPUT OUTPUT QUALIFIERS."""
        workload = self.sized(workload)
        command = [program, workload.file(), self.output, ",".join(workload.qualifiers)]
        return self.best(f"{program.name}: {workload}, snappy", workload.file(), command)

    def java_writer(self, workload: Workload, compression: str, encoding: str = "none") -> Run:
        """With whichever class for the codec turns out faster."""
        workload = self.sized(workload)
        source, runs = workload.file(), []
        for name, codec in codec_classes(compression).items():
            command = peers.java_writer(
                source,
                self.output,
                workload.qualifiers,
                timestamp=TIMESTAMP,
                codec=codec,
                encoding=encoding,
            )
            options = name if encoding == "none" else f"{name} {encoding}"
            runs.append(self.best(f"Java writer: {workload}, {options}", source, command))
        return _fastest(runs)

    def read(self, workload: Workload, compression: str, words: str, repeats: int = 0) -> Run:
        """A reading command of hbulk on the workload's HFile."""
        file = self.hfile(workload, compression)
        label = f"hbulk {words}: {self.sized(workload)}, {compression}"
        return self.best(label, file, [PROGRAM, *words.split(), file], repeats)

    def pretty_printer(self, workload: Workload, compression: str, option: str) -> Run:
        """On the same file as `read`, with whichever class for the codec turns out faster."""
        file = self.hfile(workload, compression)
        return _fastest(
            self.best(
                f"HFilePrettyPrinter {option}: {self.sized(workload)}, {name}",
                file,
                peers.pretty_printer(file, option, codec),
            )
            for name, codec in codec_classes(compression).items()
        )

    def hfile(self, workload: Workload, compression: str) -> Path:
        """The workload as one HFile, built on first use."""
        workload = self.sized(workload)
        if (workload, compression) not in self._hfiles:
            output = self.scratch / f"hfile{len(self._hfiles)}"
            options = [*workload.options, "--compression", compression, "--regions", 1]
            [self._hfiles[workload, compression]] = build(output, workload.file(), *options).files
        return self._hfiles[workload, compression]

    def import_tsv(self, workload: Workload, compression: str) -> Run:
        """The cluster that it asks for the regions is up, and idle, during these runs alone."""
        workload = self.sized(workload)
        source = workload.file()
        with Cluster() as cluster:
            with Oracle(cluster.conf_dir) as oracle:
                keys = workload.splits()
                table = oracle.create_table(splits=keys, COMPRESSION=compression.upper()).name
            options = [f"-Dimporttsv.columns={workload.columns}"]
            options += [f"-Dimporttsv.timestamp={TIMESTAMP}"]
            command = peers.tuned_import_tsv(
                cluster.conf_dir, table, source, self.output, self.scratch, *options
            )
            return self.best(f"ImportTsv: {workload}, {compression}", source, command)

    def sized(self, workload: Workload) -> Workload:
        return workload.resized(max(workload.rows // self._shrink, min(workload.rows, 1000)))

    def best(self, label: str, source: Path, command: Sequence[object], repeats: int = 0) -> Run:
        if label not in self.runs:
            print(label, file=sys.stderr)
            with source.open("rb") as file:  # Warms the page cache.
                while file.read(1 << 20):
                    pass
            words = list(map(str, command))
            runs = (self._once(label, words) for _ in range(repeats or self.repeats))
            self.runs[label] = _fastest(runs)
        return self.runs[label]

    def _once(self, label: str, command: Sequence[str]) -> Run:
        os.sync()  # No run pays for the dirty pages of the one before.
        log = self.scratch / "log"
        stdout = subprocess.PIPE if "--json" in command else subprocess.DEVNULL
        with log.open("w") as stderr:
            start = time.perf_counter()
            with subprocess.Popen(
                command, stdout=stdout, stderr=stderr, cwd=self.scratch
            ) as process:
                summary = process.stdout.read() if process.stdout else None
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
        if status:
            raise HarnessError(f"{label} failed:\n{log.read_text(errors='replace')[-4000:]}")
        return Run(
            label,
            seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_mib=usage.ru_maxrss / 2**10,
            output_mib=self.remove_output() / 2**20,
            sync_share=json.loads(summary)["seconds"]["sync"] / seconds if summary else None,
            summary=summary or b"",
        )

    def remove_output(self) -> int:
        """Returns the bytes of the file, or of the HFiles in the directory; readers leave none."""
        if self.output.is_dir():
            size = sum(path.stat().st_size for path in self.output.glob("[!_]*/[!.]*"))
            shutil.rmtree(self.output)
        else:
            size = self.output.stat().st_size if self.output.exists() else 0
            self.output.unlink(missing_ok=True)
        return size


def codec_classes(compression: str) -> dict[str, Codec]:
    return {name: codec for name, codec in CODECS.items() if codec.option == compression}


def _fastest(runs: Iterable[Run]) -> Run:
    return min(runs, key=lambda run: run.seconds)

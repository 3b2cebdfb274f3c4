"""Inputs, and timed runs of hbulk and its peers on them."""

import contextlib
import dataclasses
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster, HarnessError, Oracle, peers
from harness.cells import unescape
from harness.jvm import BUILD
from harness.program import PROGRAM, hbulk
from harness.records import TIMESTAMP

DIRECTORY = BUILD.parent / "bench"
GENERATOR = PROGRAM.with_name("hbulk_generate")


@dataclass(frozen=True)
class Workload:
    """A shape of generate.cc. Its columns go to the family `d`."""

    shape: str
    rows: int
    qualifiers: tuple[str, ...]

    @property
    def columns(self) -> str:
        return ",".join(["HBASE_ROW_KEY", *(f"d:{name}" for name in self.qualifiers)])

    def resized(self, rows: int) -> "Workload":
        return dataclasses.replace(self, rows=rows)

    def file(self) -> Path:
        """Generated on first use, and again after the generator's source has changed."""
        suffix = "csv" if self.shape.endswith("csv") else "tsv"
        path = DIRECTORY / f"{self.shape}-{self.rows}.{suffix}"
        source = Path(__file__).with_name("generate.cc")
        if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
            partial = path.with_suffix(".partial")
            with partial.open("wb") as out:
                subprocess.run([GENERATOR, self.shape, str(self.rows)], stdout=out, check=True)
            partial.replace(path)
        return path


@dataclass(frozen=True)
class Run:
    label: str
    seconds: float
    peak_mib: float  # Linux reports no less than the RSS of this script, some 20 MiB.
    output_mib: float
    sync_share: float | None  # Of hbulk's runs alone: the peers do not sync.


class Bench(contextlib.ExitStack):
    """Times whole commands, keeping the fastest of `repeats` runs. Each is measured once."""

    def __init__(self, repeats: int, shrink: int) -> None:
        super().__init__()
        self._repeats, self._shrink = repeats, shrink
        self._scratch = DIRECTORY / f"run-{os.getpid()}"
        self._scratch.mkdir(parents=True)
        self.callback(shutil.rmtree, self._scratch)
        self._output = self._scratch / "out"
        self.runs: dict[str, Run] = {}

    def hbulk(self, workload: Workload, options: str, repeats: int = 0) -> Run:
        workload = self._sized(workload)
        command = [str(PROGRAM), "build", str(workload.file()), "-o", str(self._output), "--json"]
        command += ["--columns", workload.columns, "--timestamp", str(TIMESTAMP), *options.split()]
        return self._best("hbulk", workload, options, command, repeats or self._repeats)

    def java_writer(self, workload: Workload, compression: str, encoding: str = "none") -> Run:
        workload = self._sized(workload)
        command = peers.java_writer(
            workload.file(),
            self._output,
            workload.qualifiers,
            timestamp=TIMESTAMP,
            compression=compression,
            encoding=encoding,
        )
        options = compression if encoding == "none" else f"{compression} {encoding}"
        return self._best("Java writer", workload, options, command, self._repeats)

    def import_tsv(self, workload: Workload, compression: str, regions: int) -> Run:
        """The cluster that it asks for the regions is up, and idle, during these runs alone."""
        workload = self._sized(workload)
        source = workload.file()
        splits = hbulk("splits", source, "--columns", workload.columns, "--regions", regions)
        with Cluster() as cluster:
            with Oracle(cluster.conf_dir) as oracle:
                keys = map(unescape, splits.stdout.splitlines())
                table = oracle.create_table(splits=keys, COMPRESSION=compression.upper()).name
            options = [f"-Dimporttsv.columns={workload.columns}"]
            options += [f"-Dimporttsv.timestamp={TIMESTAMP}"]
            command = peers.tuned_import_tsv(
                cluster.conf_dir, table, source, self._output, self._scratch, *options
            )
            return self._best("ImportTsv", workload, compression, command, self._repeats)

    def _sized(self, workload: Workload) -> Workload:
        return workload.resized(max(workload.rows // self._shrink, min(workload.rows, 1000)))

    def _best(
        self, tool: str, workload: Workload, options: str, command: Sequence[str], repeats: int
    ) -> Run:
        label = f"{tool}: {workload.shape}, {workload.rows:,} rows, {options}"
        if label not in self.runs:
            print(label, file=sys.stderr)
            with workload.file().open("rb") as source:  # Warms the page cache.
                while source.read(1 << 20):
                    pass
            runs = (self._once(label, command) for _ in range(repeats))
            self.runs[label] = min(runs, key=lambda run: run.seconds)
        return self.runs[label]

    def _once(self, label: str, command: Sequence[str]) -> Run:
        os.sync()  # No run pays for the dirty pages of the one before.
        log = self._scratch / "log"
        with log.open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=stderr, cwd=self._scratch
            )
            with process:
                assert process.stdout
                printed = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
        if status:
            raise HarnessError(f"{label} failed:\n{log.read_text(errors='replace')[-4000:]}")
        size = sum(path.stat().st_size for path in self._output.glob("[!_]*/[!.]*"))
        shutil.rmtree(self._output)
        ours = command[0] == str(PROGRAM)
        sync_share = json.loads(printed)["seconds"]["sync"] / seconds if ours else None
        return Run(label, seconds, usage.ru_maxrss / 2**10, size / 2**20, sync_share)

"""HBase's own compaction, and the directories that it works on (Compactions.java)."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.cells import Cell, format_cells, parse_cells
from harness.codecs import Codec
from harness.jvm import LIFETIME, Service, java_command, site
from harness.oracle import Layout, Oracle
from harness.peers import TUNING
from harness.program import Output, report
from harness.records import in_scan_order


def compact(output: Path, *args: object) -> Output:
    """Runs `hbulk compact`."""
    return Output(output, report("compact", *args, "-o", output))


def timed_compaction(
    files: Iterable[Path],
    root: Path,
    output: Path,
    facts: Path,
    rounds: int,
    codec: Codec,
    encoding: str,
) -> list[str]:
    """The command line of TimedCompaction.java, tuned as the other peers are."""
    return java_command(
        "hbulk.TimedCompaction",
        *(root, output, facts, rounds, codec.algorithm, encoding.upper(), *files),
        flags=TUNING,
        conf_dir=site(codec.settings),
    )


class Compactions(Service):
    """`oracle` writes and reads single files for it."""

    def __init__(self, oracle: Oracle, lifetime: int = LIFETIME) -> None:
        super().__init__("Compactions")
        self.oracle = oracle
        self._start(lifetime)

    def local_table(self, root: Path, **families: Mapping[str, object]) -> LocalTable:
        """A family's settings are the shell's, such as {"VERSIONS": 3}."""
        settings = {
            family: {key: str(value) for key, value in own.items()}
            for family, own in families.items()
        }
        return LocalTable(self, root, Path(self.call("create", root=str(root), families=settings)))


@dataclass(frozen=True)
class LocalTable:
    """A table of one region, which HBase opens for each call, with its clock stopped at `now`."""

    service: Compactions
    root: Path
    region: Path

    @property
    def path(self) -> Path:
        return self.region.parent

    def add(self, name: str, cells: Iterable[Cell], layout: Layout) -> None:
        """Has HBase write a file of this name into the store of each of the cells' families."""
        by_family = sorted(cells, key=lambda cell: cell.family)
        for family, own in itertools.groupby(by_family, lambda cell: cell.family):
            self.service.oracle.write(self.region / family.decode() / name, own, layout)

    def leave_edit(self, cell: Cell, sequence_id: int) -> None:
        """As if its server had died with this edit in its log alone."""
        path = self.service.scratch / "cells"
        path.write_text(format_cells([cell]))
        self.service.call(
            "leave_edit", root=str(self.root), cells=str(path), sequenceId=sequence_id
        )

    def compacted(self, now: int, *, major: bool) -> list[Cell]:
        """What a compaction of all files writes. The table stays as it is."""
        files = self.service.call("compact", root=str(self.root), now=now, major=major)
        return in_scan_order(c for f in files for c in self.service.oracle.file(Path(f)).scan())

    def scan(self, now: int, versions: int = 1) -> list[Cell]:
        path = self.service.scratch / "cells"
        self.service.call("scan", root=str(self.root), now=now, versions=versions, cells=str(path))
        return parse_cells(path.read_text())

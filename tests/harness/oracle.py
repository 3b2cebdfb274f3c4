"""Puts questions to HBase's own code, through one long-lived JVM (Oracle.java)."""

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness import peers
from harness.cells import Cell, escape, format_cells, parse_cells, unescape
from harness.codecs import Codec
from harness.jvm import LIFETIME, Service

TimeRange = tuple[int, int]  # The end is excluded.


@dataclass(frozen=True)
class Description:
    """A file's trailer and file info, as HBase reads them."""

    cells: int
    index_levels: int
    compression: str
    encoding: str
    bloom: str
    bloom_keys: int
    first_row: bytes
    mid_row: bytes
    last_row: bytes
    info: dict[str, bytes]


@dataclass(frozen=True)
class Layout:
    """How HBase is to write a file, in its own names. With meta blocks or as v2 it has no bloom."""

    compression: str = "NONE"
    encoding: str = "NONE"
    bloom: str = "ROW"
    prefix_length: int = 0
    checksum: str = "CRC32C"
    block_size: int = 64 << 10
    index_block_size: int = 128 << 10
    sequence_id: int = (
        0  # The file's and the first cell's; halved for each of the next 63, in turn.
    )
    compress_tags: bool = False
    encrypt: bool = False
    version: int = 3
    meta_blocks: dict[str, str] = field(default_factory=dict)


class Oracle(Service):
    """Tables need the `conf_dir` of a cluster; files and split algorithms do not."""

    def __init__(self, conf_dir: Path | None = None, lifetime: int = LIFETIME) -> None:
        super().__init__("Oracle")
        self._names = (f"t{number}" for number in itertools.count())
        self._start(lifetime, conf_dir=conf_dir)

    def create_table(
        self,
        families: Iterable[str] = ("d",),
        splits: Iterable[bytes] = (),
        attributes: Mapping[str, str] | None = None,
        **settings: object,
    ) -> Table:
        """`settings` are the shell's, such as VERSIONS=3; a mapping gives a value per family."""
        per_family = {
            family: {
                key: str(value[family] if isinstance(value, Mapping) else value)
                for key, value in settings.items()
            }
            for family in families
        }
        table, rows = self.table(), _escaped(splits)
        self.call("create", table=table.name, families=per_family, rows=rows, settings=attributes)
        return table

    def table(self, name_space: str = "") -> Table:
        """A name that no table has yet."""
        return Table(self, f"{name_space}:{next(self._names)}".removeprefix(":"))

    def names(self) -> set[str]:
        """Of every user table and every snapshot."""
        return set(self.call("names"))

    def file(self, path: Path) -> HFile:
        return HFile(self, str(path.resolve()))

    def write(self, path: Path, cells: Iterable[Cell], layout: Layout) -> HFile:
        """Has HBase sort the cells and write them to a file."""
        file = self.file(path)
        self.call("file_write", path=file.path, input=self.send(cells), layout=asdict(layout))
        return file

    @contextlib.contextmanager
    def using(self, codec: Codec) -> Iterator[None]:
        """Within it, this JVM reads and writes the codec's algorithm with the codec's class."""
        if not codec.java_class:
            yield
            return
        loaded = self.call("load_codec", algorithm=codec.algorithm, settings=codec.settings)
        try:
            assert loaded == codec.java_class
            yield
        finally:
            self.call("load_codec", algorithm=codec.algorithm, settings={})

    def splits(
        self, algorithm: str, regions: int, first: str | None = None, last: str | None = None
    ) -> list[bytes]:
        """The keys of one of RegionSplitter's algorithms, such as HexStringSplit."""
        keys = self.call("splits", algorithm=algorithm, regions=regions, start=first, stop=last)
        return list(map(unescape, keys))

    def checksum_failures(self) -> int:
        """The blocks whose checksum has failed in `HFile` reads since this was last called."""
        return int(self.call("checksum_failures"))

    def send(self, cells: Iterable[Cell]) -> str:
        """Leaves cells in a file, to be the `input` of the next op."""
        path = self.scratch / "input"
        path.write_text(format_cells(cells))
        return str(path)

    def cells(self, op: str, **arguments: object) -> list[Cell]:
        """Calls an op whose result is a file of cells."""
        path = self.scratch / "cells"
        self.call(op, cells=str(path), **arguments)
        return parse_cells(path.read_text())


@dataclass(frozen=True)
class Table:
    oracle: Oracle
    name: str

    def load(self, directory: Path) -> None:
        """Runs completebulkload on a copy in HDFS. A file that spans regions is an error."""
        self.oracle.call("load", table=self.name, path=str(directory.resolve()))

    def import_tsv(self, source: Path, output: Path, *options: str) -> None:
        """Makes HFiles for this table with ImportTsv; `options` are its -Dname=value words."""
        args = peers.import_tsv_args(self.name, source, output, self.oracle.scratch, *options)
        self.oracle.call("run_tool", tool=peers.IMPORT_TSV, args=args)

    def put(self, cells: Iterable[Cell], *, flush: bool = True) -> None:
        """Writes Puts and delete markers through the client."""
        self.oracle.call("put", table=self.name, input=self.oracle.send(cells), flush=flush)

    def get(
        self,
        rows: Iterable[bytes],
        columns: Iterable[bytes] = (),
        time_range: TimeRange | None = None,
        versions: int = 1,
    ) -> list[Cell]:
        """One Get a row, in the order given. A column is `family` or `family:qualifier`."""
        return self.oracle.cells(
            "get",
            table=self.name,
            rows=_escaped(rows),
            columns=_escaped(columns),
            timeRange=time_range,
            versions=versions,
        )

    def scan(
        self,
        start: bytes = b"",
        stop: bytes = b"",
        *,
        reverse: bool = False,
        raw: bool = False,
        time_range: TimeRange | None = None,
        versions: int = 1,
    ) -> list[Cell]:
        return self.oracle.cells(
            "scan",
            table=self.name,
            start=escape(start),
            stop=escape(stop),
            reverse=reverse,
            raw=raw,
            timeRange=time_range,
            versions=versions,
        )

    def seek(self, rows: Iterable[bytes], *, reverse: bool = False) -> list[Cell]:
        """For each row given, the first row of a scan that starts there."""
        return self.oracle.cells("seek", table=self.name, rows=_escaped(rows), reverse=reverse)

    def store_file_counts(self) -> list[int]:
        """The number of files in each region, in key order."""
        return list(self.oracle.call("store_file_counts", table=self.name))

    def stored_cells(self) -> int:
        """Counted file by file. Even a raw scan shows a cell once that was loaded twice."""
        return int(self.oracle.call("stored_cells", table=self.name))

    def assert_holds(self, cells: list[Cell]) -> None:
        """That it shows just these cells, and stores each of them once."""
        shown, stored = self.scan(), self.stored_cells()
        odd = sorted(set(shown) ^ set(cells))
        assert shown == cells, f"{len(shown)} cells show, not {len(cells)}; see {odd[:3]}"
        assert stored == len(cells), f"{stored} cells are stored, not {len(cells)}"

    def exists(self) -> bool:
        return self.name in self.oracle.names()

    def splits(self) -> list[bytes]:
        return list(map(unescape, self.oracle.call("start_keys", table=self.name)[1:]))

    def families(self) -> dict[str, dict[str, str]]:
        """Each family's settings, in the shell's words."""
        return dict(self.oracle.call("families", table=self.name))

    def attributes(self) -> dict[str, str]:
        """The table's own settings, with its coprocessors."""
        return dict(self.oracle.call("attributes", table=self.name))

    def set_attributes(self, attributes: Mapping[str, str]) -> None:
        self.oracle.call("set_attributes", table=self.name, settings=attributes)

    def permissions(self) -> set[str]:
        """What has been granted on the table, as HBase prints it."""
        return set(self.oracle.call("permissions", table=self.name))

    def server_of(self, row: bytes) -> str:
        return str(self._administer("server_of", row))

    def split(self, row: bytes) -> None:
        self._administer("split", row)

    def merge(self, row: bytes, next_row: bytes) -> None:
        """Merges the regions of two rows."""
        self._administer("merge", row, next_row)

    def move(self, row: bytes, server: str | None = None) -> None:
        """Moves the row's region, by default to any other server."""
        self._administer("move", row, server=server)
        # For a server's first seconds the master picks another one, and reports success.
        deadline = time.monotonic() + 60
        while server and self.server_of(row) != server:
            assert time.monotonic() < deadline, f"the master keeps regions off {server}"
            time.sleep(0.3)
            self._administer("move", row, server=server)

    def throttle(self) -> None:
        """Gives the table a quota that no test reaches."""
        self._administer("throttle")

    def disable(self) -> None:
        self._administer("disable")

    def enable(self) -> None:
        self._administer("enable")

    def truncate(self) -> None:
        """Keeps the split keys."""
        self._administer("truncate")

    def drop(self) -> None:
        self._administer("drop")

    def snapshot(self) -> str:
        """Takes a snapshot, once, and returns its name."""
        self.oracle.call("snapshot", table=self.name, snapshot=f"{self.name}_saved")
        return f"{self.name}_saved"

    def restore(self, snapshot: str = "") -> None:
        """Returns the table to a snapshot, by default to its `snapshot`."""
        self.oracle.call("restore", table=self.name, snapshot=snapshot or f"{self.name}_saved")

    def export(self, snapshot: str, root: Path) -> Path:
        """Runs ExportSnapshot to a local directory."""
        args = peers.export_snapshot_args(snapshot, root, self.oracle.scratch)
        self.oracle.call("run_tool", tool=peers.EXPORT_SNAPSHOT, args=args)
        return root

    def renew_family(self, family: bytes) -> None:
        """Drops the family with its cells, and adds it again."""
        self._administer("renew_family", family)

    def clone(self) -> Table:
        """Takes a snapshot, and makes a new table of it."""
        self._administer("clone")
        return Table(self.oracle, f"{self.name}_clone")

    def url(self, under: str = "data") -> str:
        return f"{self.oracle.call('root_dir')}/{under}/default/{self.name}"

    def download(self, root: Path, under: str = "data") -> Path:
        """Copies the table's directory to the same place under a local root."""
        target = root / under / "default" / self.name
        self.oracle.call("download", input=self.url(under), path=str(target))
        return target

    def _administer(self, op: str, *rows: bytes, server: str | None = None) -> object:
        return self.oracle.call(op, table=self.name, rows=_escaped(rows), server=server)


@dataclass(frozen=True)
class HFile:
    """A local file, opened for each call as a region server would open it."""

    oracle: Oracle
    path: str

    def scan(self, *, reverse: bool = False) -> list[Cell]:
        """Every cell; in reverse, each row's first cell from the last row to the first."""
        return self.oracle.cells("file_scan", path=self.path, reverse=reverse)

    def seek(self, rows: Iterable[bytes], *, reverse: bool = False) -> list[Cell]:
        """For each row given, the first cell of the nearest row from there on, or backwards."""
        return self.oracle.cells("file_seek", path=self.path, rows=_escaped(rows), reverse=reverse)

    def find(self, keys: Iterable[Cell]) -> list[Cell]:
        """For each cell given, where a seek to its whole key lands."""
        return self.oracle.cells("file_find", path=self.path, input=self.oracle.send(keys))

    def may_contain(self, rows: Iterable[bytes], qualifiers: Iterable[bytes] = ()) -> list[bool]:
        """For each row, and its qualifier if any, whether key range and bloom let a Get in."""
        gets = {"rows": _escaped(rows), "columns": _escaped(qualifiers)}
        return list(self.oracle.call("file_bloom", path=self.path, **gets))

    def describe(self) -> Description:
        facts = self.oracle.call("file_describe", path=self.path)
        facts |= {key: unescape(facts[key]) for key in ("first_row", "mid_row", "last_row")}
        facts["info"] = {key: bytes.fromhex(value) for key, value in facts["info"].items()}
        return Description(**facts)


def _escaped(keys: Iterable[bytes]) -> list[str]:
    return list(map(escape, keys))

"""What the jobs return. Each result's `summary` is all that the command prints with --json."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

type Summary = dict[str, Any]


@dataclass(frozen=True)
class _Result:
    seconds: float
    summary: Summary = field(repr=False)

    @classmethod
    def _of(cls, summary: Summary, **given: Any) -> Self:
        """Takes each field that is not given from the summary's entry of the same name."""
        given = {"seconds": summary["seconds"].get("total"), "summary": summary, **given}
        wanted = (entry.name for entry in dataclasses.fields(cls) if entry.name not in given)
        return cls(**given, **{name: summary[name] for name in wanted})


@dataclass(frozen=True)
class BuildResult(_Result):
    records_read: int
    records_written: int
    records_rejected: int
    records_filtered: int
    cells: int
    files: int
    output_bytes: int


@dataclass(frozen=True)
class LoadResult(_Result):
    table: str
    created: bool
    replaced: bool
    already_loaded: bool
    cells: int
    files_loaded: int
    table_regions: int
    locality: float | None
    old_snapshot: str
    notes: list[str]


@dataclass(frozen=True)
class ImportResult(BuildResult):
    load: LoadResult


@dataclass(frozen=True)
class CompactResult(_Result):
    input_files: int
    cells_read: int
    cells: int
    files: int
    output_bytes: int
    dropped: dict[str, int]


@dataclass(frozen=True)
class CopyResult(_Result):
    cells: int
    load: LoadResult


@dataclass(frozen=True)
class Difference:
    """One cell. Bytes that are not text are written as \\xHH, and an absent value is None."""

    row: str
    family: str
    qualifier: str
    input: str | None
    table: str | None


@dataclass(frozen=True)
class DiffResult(_Result):
    equal: bool
    same: int
    changed: int
    only_in_input: int
    only_in_table: int
    rows_differing: int
    examples: list[Difference]

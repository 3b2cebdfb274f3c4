"""The commands. The module _commands, which the build writes, gives them their keywords."""

import json
import os
from collections.abc import Sequence

import pyarrow as pa

from hbulk._job import Job
from hbulk._results import (
    BuildResult,
    CompactResult,
    CopyResult,
    Difference,
    DiffResult,
    ImportResult,
    LoadResult,
    Summary,
)
from hbulk._streams import ArrowStream, feed, read

type AnyPath = str | os.PathLike[str]
type Paths = AnyPath | Sequence[AnyPath]
type Data = Paths | ArrowStream


def _run(command: str, options: dict[str, object], data: Data | None = None) -> Summary:
    stream = data if isinstance(data, ArrowStream) else None
    if stream is None and not isinstance(data, str | os.PathLike | list | tuple | None):
        raise TypeError(f"the data is a {type(data).__name__}; give paths, or an Arrow stream")
    options |= {"json": True, "input": data if stream is None else "-"}
    with Job(command, options, is_fed=stream is not None) as job:
        if stream is not None:
            feed(job, stream)
        return dict(json.loads(job.finish()))


def build(data: Data | None, **options: object) -> BuildResult:
    return BuildResult._of(_run("build", options, data))


def import_(data: Data | None, **options: object) -> ImportResult:
    summary = _run("import", options, data)
    loaded = LoadResult._of(summary["load"])
    seconds = summary["seconds"]["total"] + loaded.seconds
    return ImportResult._of(summary, load=loaded, seconds=seconds)


def load(directory: AnyPath, **options: object) -> LoadResult:
    return LoadResult._of(_run("load", {"dir": directory, **options}))


def compact(paths: Paths | None, **options: object) -> CompactResult:
    return CompactResult._of(_run("compact", {"path": paths, **options}))


def copy(**options: object) -> CopyResult:
    summary = _run("copy", options)
    loaded = LoadResult._of(summary["load"])
    return CopyResult._of(summary, load=loaded, seconds=summary["seconds"]["read"] + loaded.seconds)


def diff(data: Data | None, **options: object) -> DiffResult:
    summary = _run("diff", options, data)
    return DiffResult._of(summary, examples=[Difference(**one) for one in summary["examples"]])


def scan(paths: Paths | None, **options: object) -> pa.RecordBatchReader:
    return read(Job("scan", {"path": paths, "format": "arrow", **options}))

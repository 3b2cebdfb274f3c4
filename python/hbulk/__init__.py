"""Gets data into Apache HBase.

    import hbulk

    result = hbulk.import_(frame, table="orders", key=["customer", "id"], create=True)
    frame = hbulk.scan(table="orders").read_pandas()

Each function runs the program hbulk, which this package holds. Its keywords are the options of the
command of the same name, with underscores in place of dashes.
"""

from hbulk._commands import build, compact, copy, diff, import_, load, scan
from hbulk._errors import Error, InputError, PartialLoadError, UsageError
from hbulk._results import (
    BuildResult,
    CompactResult,
    CopyResult,
    Difference,
    DiffResult,
    ImportResult,
    LoadResult,
)

__all__ = [
    "BuildResult",
    "CompactResult",
    "CopyResult",
    "DiffResult",
    "Difference",
    "Error",
    "ImportResult",
    "InputError",
    "LoadResult",
    "PartialLoadError",
    "UsageError",
    "build",
    "compact",
    "copy",
    "diff",
    "import_",
    "load",
    "scan",
]

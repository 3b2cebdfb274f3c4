"""Compares what hbulk stores from a Parquet or ORC file with what another program reads there."""

import base64
import datetime
import math
import shutil
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness.program import build

_SEPARATORS = [bytes([byte]) for byte in range(2, 9)]


class Entries(dict[Any, Any]):
    """A map, as opposed to a struct, which is a plain dict."""


def _text(value: Any) -> bytes:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, Decimal):
        return format(value, "f").encode()
    return (str(value).lower() if isinstance(value, bool) else str(value)).encode()


def _is_stored_as(value: Any, stored: bytes, level: int = 0) -> bool:
    """By the rules of Hive's text."""
    if value is None:
        return stored == b"\\N"
    if isinstance(value, list | dict):
        parts = stored.split(_SEPARATORS[level]) if value else []
        if len(parts) != len(value) or (stored and not value):
            return False
        if isinstance(value, Entries):
            halves = (part.split(_SEPARATORS[level + 1], 1) for part in parts)
            # Not every reader keeps a map's order.
            entries = dict(halves)
            return all(_is_stored_as(v, entries[_text(k)], level + 2) for k, v in value.items())
        members = value.values() if isinstance(value, dict) else value
        return all(_is_stored_as(m, p, level + 1) for m, p in zip(members, parts, strict=True))
    if isinstance(value, float):
        both_nan = math.isnan(value) and stored == b"NaN"
        return both_nan or math.isclose(value, float(stored), rel_tol=1e-7)
    if isinstance(value, datetime.datetime):
        return value == datetime.datetime.fromisoformat(stored.decode())
    if isinstance(value, bytes | bytearray) and level > 0:
        return base64.b64decode(stored) == value
    return stored == _text(value)


def assert_stored(path: Path, rows: Sequence[Mapping[str, Any]], scratch: Path) -> None:
    """The key is the column with the most values, or else a constant. The first duplicate wins."""
    keys = {
        name: {
            _text(row[name]) for row in rows if isinstance(row[name], int | str | bytes | Decimal)
        }
        for name in rows[0]
    }
    key = max(keys, key=lambda name: len(keys[name]))
    key = key if keys[key] else "constant"
    expected: dict[tuple[bytes, bytes], Any] = {}
    for row in rows:
        whole = {**row, "constant": "c"}
        for name, value in whole.items():
            if value is not None and whole[key] not in (None, "", b""):
                expected.setdefault((_text(whole[key]), name.encode()), value)

    folder = scratch / "in" / "constant=c"
    folder.mkdir(parents=True)
    shutil.copy(path, folder)
    options = ["--key", key, "--keep-key", "--duplicates", "first", "--max-bad", "all"]
    output = build(scratch / "out", folder.parent, *options)
    stored = {(cell.row, cell.qualifier): cell.value for cell in output.scan()}
    if output.summary["records_read"] != len(rows) or stored.keys() != expected.keys():
        raise AssertionError(
            f"{path}: rows or cells differ: {list(stored.keys() ^ expected.keys())[:5]}"
        )
    for place, value in expected.items():
        if not _is_stored_as(value, stored[place]):
            raise AssertionError(f"{path}, {place}: {value!r} is stored as {stored[place]!r}")

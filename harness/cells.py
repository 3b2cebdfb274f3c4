"""The `cells` text format, which both `hbulk scan` and the oracle speak."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_UNPRINTABLE = re.compile(rb"[^\x20-\x5b\x5d-\x7e]")
_ESCAPE = re.compile(rb"\\x([0-9A-F]{2})")


class Cell(NamedTuple):
    row: bytes
    family: bytes
    qualifier: bytes
    timestamp: int
    type: str
    value: bytes


def escape(data: bytes) -> str:
    return _UNPRINTABLE.sub(lambda match: b"\\x%02X" % match[0][0], data).decode()


def unescape(text: str) -> bytes:
    data = text.encode("ascii")
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), data) if "\\" in text else data


def parse_cells(text: str) -> list[Cell]:
    return [
        Cell(unescape(row), unescape(family), unescape(qualifier), int(ts), kind, unescape(value))
        for row, family, qualifier, ts, kind, value in (
            line.split("\t") for line in text.splitlines()
        )
    ]


def format_cells(cells: Iterable[Cell]) -> str:
    return "".join(
        "\t".join(escape(field) if isinstance(field, bytes) else str(field) for field in cell)
        + "\n"
        for cell in cells
    )

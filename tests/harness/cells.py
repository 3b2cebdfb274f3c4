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
    tags: tuple[tuple[int, bytes], ...] = ()


def escape(data: bytes) -> str:
    return _UNPRINTABLE.sub(lambda match: b"\\x%02X" % match[0][0], data).decode()


def unescape(text: str) -> bytes:
    data = text.encode("ascii")
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), data) if "\\" in text else data


def parse_cells(text: str) -> list[Cell]:
    return [_parse(*line.split("\t")) for line in text.splitlines()]


def format_cells(cells: Iterable[Cell]) -> str:
    return "".join(map(_format, cells))


def shown(cells: Iterable[Cell]) -> list[str]:
    return [(b"%s %s:%s=%s" % (*c[:3], c.value)).decode("latin-1") for c in cells]


def format_splits(keys: Iterable[bytes]) -> str:
    return "".join(escape(key) + "\n" for key in keys)


def _parse(
    row: str, family: str, name: str, ts: str, kind: str, value: str, tags: str = ""
) -> Cell:
    cell = Cell(unescape(row), unescape(family), unescape(name), int(ts), kind, unescape(value))
    if not tags:
        return cell
    pairs = (tag.split(":", 1) for tag in tags.split(","))
    return cell._replace(tags=tuple((int(code), unescape(data)) for code, data in pairs))


def _format(cell: Cell) -> str:
    fields = [*map(escape, cell[:3]), str(cell.timestamp), cell.type, escape(cell.value)]
    if cell.tags:
        tags = (f"{code}:{escape(data)}".replace(",", r"\x2C") for code, data in cell.tags)
        fields.append(",".join(tags))
    return "\t".join(fields) + "\n"

"""Walks an HFile's blocks by their headers alone, for tests that compare or damage them."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HEADER_SIZE = 33
TRAILER_SIZE = 4096


class Block(NamedTuple):
    magic: str
    offset: int
    checksum_type: int
    payload: bytes  # As stored.


def flip(path: Path, offset: int) -> None:
    """Changes one bit of the file."""
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x10
    path.write_bytes(data)


def blocks(path: Path) -> Iterator[Block]:
    data, offset = path.read_bytes(), 0
    while offset < len(data) - TRAILER_SIZE:
        magic, size, checksum_type, end = struct.unpack_from(">8si12xB4xi", data, offset)
        payload = data[offset + HEADER_SIZE : offset + end]
        yield Block(magic.decode(), offset, checksum_type, payload)
        offset += HEADER_SIZE + size

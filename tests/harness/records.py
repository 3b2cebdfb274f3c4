"""Seeded test records, and the cells that they should become."""

import itertools
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.cells import Cell

TIMESTAMP = 1_700_000_000_000
TYPES = ("DeleteFamily", "DeleteColumn", "DeleteFamilyVersion", "Delete", "Put")  # As they sort.
QUALIFIERS = (b"", b"a", b"ab", b"b\x80", b"q" * 130)


def put(
    row: bytes, timestamp: int = TIMESTAMP, value: bytes = b"v", qualifier: bytes = b"q"
) -> Cell:
    return Cell(row, b"d", qualifier, timestamp, "Put", value)


def lives_for(milliseconds: int) -> tuple[int, bytes]:
    """A TTL tag."""
    return 8, milliseconds.to_bytes(8)


def in_scan_order(cells: Iterable[Cell]) -> list[Cell]:
    return sorted(
        cells, key=lambda c: (c.row, c.family, c.qualifier, -c.timestamp, TYPES.index(c.type))
    )


def history(rows: int, families: str = "d", *, tags: bool = True) -> list[Cell]:
    """Versions and markers of every type in scan order, varied in all that an encoding elides.

    Neighbours share or differ in length, timestamp, type and value; lengths lie on both sides of
    128, where a varint grows; timestamps have one to six bytes. Each letter is a family.
    """
    rng = random.Random(rows)
    times = [0, 1, 255, 256, 70_000, 1 << 24, 1 << 32, TIMESTAMP - 1, TIMESTAMP]
    keys: set[bytes] = set()
    while len(keys) < rows:
        keys.add(bytes(rng.choices(b"\x00ab\\\xff", k=rng.choice([1, 2, 3, 4, 5, 6, 9, 140]))))
    cells = {}
    for row, family in itertools.product(sorted(keys), families):
        for _ in range(rng.randint(1, 10)):
            [kind] = rng.choices(TYPES, [1, 1, 1, 1, 12])
            qualifier = b"" if "Family" in kind else rng.choice(QUALIFIERS)
            value = rng.choice([b"", b"same", rng.randbytes(4), b"long" * rng.randrange(50)])
            count = rng.randrange(4) if tags else 0
            own = tuple(
                (rng.choice([70, 200]), b"t,:\t%d" % rng.randrange(150)) for _ in range(count)
            )
            key = (row, family.encode(), qualifier, rng.choice(times), kind)
            cells[key] = Cell(*key, value if kind == "Put" else b"", own)
    return in_scan_order(cells.values())


@dataclass(frozen=True)
class Records:
    """Each row is a key and then a value for each of `columns`, which read family:qualifier."""

    columns: Sequence[str]
    rows: Sequence[Sequence[bytes]]
    timestamp: int = TIMESTAMP

    @classmethod
    def random(cls, count: int, columns: Sequence[str] = ("d:a",), width: int = 12) -> Records:
        """Distinct unsorted keys, and values of up to `width` bytes, some of them empty."""
        rng = random.Random(count)
        rows = [
            [
                b"%x" % key,
                *(rng.randbytes(rng.randint(0, width // 2)).hex().encode() for _ in columns),
            ]
            for key in rng.sample(range(1 << 48), count)
        ]
        return cls(columns, rows)

    @classmethod
    def with_keys(cls, keys: Iterable[bytes]) -> Records:
        """One column, and the distinct keys in shuffled order."""
        rows = [[key, b"%d" % rank] for rank, key in enumerate(sorted(set(keys)))]
        random.Random(len(rows)).shuffle(rows)
        return cls(["d:a"], rows)

    @property
    def spec(self) -> str:
        return ",".join(["HBASE_ROW_KEY", *self.columns])

    @property
    def options(self) -> list[str]:
        """What `hbulk build` needs to make `cells` from `tsv`."""
        return ["--columns", self.spec, "--timestamp", str(self.timestamp)]

    @property
    def tsv(self) -> bytes:
        return b"".join(b"\t".join(row) + b"\n" for row in self.rows)

    def write(self, path: Path) -> list[object]:
        """Writes `tsv`, and returns it as the INPUT of a command, with its options."""
        path.write_bytes(self.tsv)
        return [path, *self.options]

    @property
    def keys(self) -> list[bytes]:
        return sorted({row[0] for row in self.rows})

    @property
    def cells(self) -> list[Cell]:
        """In scan order. The last record of a key wins."""
        names = [column.encode().partition(b":") for column in self.columns]
        return in_scan_order(
            Cell(key, family, qualifier, self.timestamp, "Put", value)
            for key, values in {row[0]: row[1:] for row in self.rows}.items()
            for (family, _, qualifier), value in zip(names, values, strict=True)
        )

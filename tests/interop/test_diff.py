"""hbulk diff finds every difference, and its delta removes them."""

import random
import time
from pathlib import Path

import pytest

from harness.cells import format_cells, shown
from harness.program import hbulk, report
from harness.records import Records, history, put

pytestmark = pytest.mark.usefixtures("user")
RECORDS = Records.random(300, ["d:a", "e:b"])
# With no root directory to read, hbulk scans.
ROUTES = {"files": [], "scan": ["--property", "hbase.rootdir="]}
COUNTS = "same", "changed", "only_in_input", "only_in_table", "rows_differing"


def diff(table, records=RECORDS):
    return ["diff", *records.write(Path("in.tsv")), "--table", table.name]


@pytest.mark.parametrize("route", ROUTES)
def test_the_delta_makes_the_table_equal_the_input(oracle, route):
    table, before = oracle.create_table("def", [b"8"], VERSIONS=3), oracle.names()
    cells, future = RECORDS.cells, int(time.time() * 1000) + 10**9
    table.put(cell._replace(timestamp=5) for cell in cells[2:])
    changed = [cells[9]._replace(value=b"changed", timestamp=future)]
    extra = [put(b"zz", 1), put(b"zz", 2), put(cells[20].row)._replace(family=b"f")]
    markers = [
        cells[30]._replace(timestamp=future, type="DeleteColumn", value=b""),
        cells[40]._replace(timestamp=future, type="DeleteFamily", qualifier=b"", value=b""),
    ]
    table.put(changed + extra + markers, flush=False)

    found = report(*diff(table), *ROUTES[route], "-o", "delta", status=4)
    assert [found[name] for name in COUNTS] == [595, 1, 4, 2, 6]
    assert found["scanned"] == (route == "scan") and oracle.names() == before
    assert {"input": cells[9].value.decode(), "table": "changed"}.items() <= found["examples"][
        2
    ].items()
    assert "nothing in the input, 'v' in the table" in hbulk(*diff(table), status=4).stdout

    assert report("load", "delta", "--table", table.name)["cells"] == 7
    assert shown(table.scan()) == shown(cells)
    assert (
        "equals the input"
        in hbulk(*diff(table), *ROUTES[route], "-o", "delta", "--overwrite").stdout
    )
    assert report("load", "delta", "--table", table.name)["cells"] == 0


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 5))]
)
def test_any_history_is_compared_as_hbase_shows_it(oracle, seed):
    rng, route = random.Random(seed), list(ROUTES.values())[seed % 2]
    cells = [c for c in history(80 + seed, "de", tags=False) if c.qualifier or "Family" in c.type]
    table = oracle.create_table("de", [b"a"], VERSIONS=9, KEEP_DELETED_CELLS=seed > 2)
    table.put(cells)
    present = {cell[:3]: cell.value for cell in table.scan()}
    wanted = {c[:3]: c for c in cells if c.type == "Put" and rng.random() < 0.3}
    Path("in.cells").write_text(format_cells(wanted.values()))
    job = ["diff", "in.cells", "--format", "cells", "--table", table.name, *route]
    found = report(*job, "-o", "delta", status=4)
    same = sum(present.get(column) == cell.value for column, cell in wanted.items())
    both = len(present.keys() & wanted.keys())
    expected = [same, both - same, len(wanted) - both, len(present) - both]
    assert [found[name] for name in COUNTS[:4]] == expected and all(expected)
    hbulk("load", "delta", "--table", table.name)
    assert shown(table.scan()) == shown(wanted[column] for column in sorted(wanted))
    hbulk(*job)


def test_a_huge_row_is_compared_in_little_memory(oracle):
    """Its columns lie in many slices, so some columns have a cell in each of two."""
    table = oracle.table()
    Path("in.csv").write_text("row,name,n\n" + "".join(f"r,{n},{n}\n" for n in range(200_000)))
    job = ["in.csv", "--columns", ":key,-,d:{name}", "--table", table.name, "--memory", "32M"]
    hbulk("import", *job, "--create", "--timestamp", 5)
    assert report("diff", *job)["same"] == 200_000

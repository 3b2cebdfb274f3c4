"""A nightly delta in one load, and the way back out of a live table."""

import csv
import io
import random
import struct
import time
from pathlib import Path

from harness.program import hbulk

SCHEMA = ("--schema", "id string, op string, at bigint, ttl int, name string, age int")
DELTA = (
    *(*SCHEMA, "--columns", ":key,-,-,-,d:name,e:age#b", "--null", "", "--null-deletes"),
    *("--delete-field", "op", "--timestamp-field", "at", "--timestamp-unit", "s"),
    *("--ttl-field", "ttl", "--duplicates", "last"),
)


def test_a_delta_deletes_rows_and_columns_and_lets_cells_expire(oracle, user):
    table = oracle.create_table(["d", "e", "unmapped"], [b"m"])
    now = int(time.time())
    rows = ["deleted", "living", "nulled", "recreated", "untouched"]
    Path("full.tsv").write_text("".join(f"{row}\told\told\told\n" for row in rows))
    columns = ["--columns", ":key,d:name,e:age,unmapped:x", "--timestamp", (now - 9000) * 1000]
    hbulk("import", "full.tsv", "--table", table.name, *columns)

    Path("delta.csv").write_text(
        f"deleted,d,{now},,,\n"
        f"nulled,u,{now},,new,\n"
        f"recreated,d,{now},,,\n"
        f"recreated,i,{now},,new,7\n"
        f"living,u,{now - 600},7200,new,8\n"
        f"short-lived,i,{now - 600},60,new,9\n"
    )
    hbulk("import", "delta.csv", "--table", table.name, *DELTA)

    found = {}
    for cell in table.scan():
        found.setdefault(cell.row.decode(), {})[cell.family.decode()] = cell.value
    assert found == {
        "living": {"d": b"new", "e": struct.pack(">i", 8), "unmapped": b"old"},
        "nulled": {"d": b"new", "unmapped": b"old"},
        "recreated": {"d": b"new", "e": struct.pack(">i", 7)},
        "untouched": {"d": b"old", "e": b"old", "unmapped": b"old"},
    }
    assert table.get([b"deleted", b"short-lived"]) == []


def test_csv_comes_back_from_a_salted_table_as_it_went_in(oracle, user):
    rng = random.Random(1)
    pieces = [",", '"', "\n", "é", "😀", "text"]
    records = [
        [f"user{n % 50}", str(n), "".join(rng.choices(pieces, k=4)), str(rng.randint(-99, 99))]
        for n in range(1000)
    ]
    with Path("in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(records)
    table = oracle.table()
    options = ["--table", table.name, "--schema", "user string, day int, note string, n bigint"]
    options += ["--key", "user,day:pad=4", "--salt", 3, "--columns", "d:note,e:n#b"]
    hbulk("import", "in.csv", "--create", *options)

    assert table.splits() == [b"\x01", b"\x02"]
    exported = hbulk("scan", *options, "--format", "csv").stdout
    assert sorted(csv.reader(io.StringIO(exported, newline=""))) == sorted(records)

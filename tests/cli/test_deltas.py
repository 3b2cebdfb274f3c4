"""Timestamps and TTLs from fields, and deletes, also against puts at the same timestamp."""

import random
import struct
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import pytest

from harness import Cell
from harness.program import build_cells, scan
from harness.records import TIMESTAMP

AT = ("--timestamp-field", "at", "--timestamp-unit")
DELTA = ("--delete-field", "op", "--null-deletes", "--null", "")
NOON = int(datetime.fromisoformat("2023-05-17T12:00:00Z").timestamp()) * 1000


def stored(output):
    """Each stored cell, with its age in place of its timestamp."""
    return [
        f"{c.row.decode()} {c.family.decode()}:{c.qualifier.decode()} {c.type}"
        f" {TIMESTAMP - c.timestamp} {c.value.decode()}".strip()
        for c in output.scan("--raw")
    ]


@pytest.mark.parametrize(
    ("unit", "text", "millis"),
    [
        ("s", NOON // 1000, NOON),
        ("s", f"{NOON // 1000}.25", NOON + 250),
        ("ms", NOON + 1, NOON + 1),
        ("us", NOON * 1000 + 1999, NOON + 1),
        ("iso", "2023-05-17T12:00:00Z", NOON),
        ("iso", "2023-05-17 12:00:00.1239", NOON + 123),
        ("iso", "2023-05-17T17:30:00+05:30", NOON),
        ("iso", "2023-05-17T04:00-0800", NOON),
        ("iso", "2023-05-17", NOON - 12 * 3_600_000),
    ],
)
def test_a_field_gives_the_timestamp_in_the_stated_unit(built, monkeypatch, unit, text, millis):
    monkeypatch.setenv("TZ", "JST-9")
    cells = built("in.csv", f"id,at,v\nk,{text},1\n", *AT, unit).scan()
    assert [(cell.qualifier, cell.timestamp) for cell in cells] == [(b"v", millis)]


def test_a_field_of_the_type_timestamp_needs_no_unit(built):
    options = ["--schema", "id string, at timestamp, v string", "--timestamp-field", "at"]
    assert built("in.csv", "k,2023-05-17 12:00:00,1\n", *options).scan()[0].timestamp == NOON


@pytest.mark.parametrize(
    ("unit", "text", "cure"),
    [
        ("ms", "2023-05-17", "--timestamp-unit"),
        ("ms", "", "--timestamp-unit"),
        ("s", NOON, "--any-timestamp"),
        ("iso", "17/05/2023", "ISO 8601"),
        ("iso", "2023-02-30", "ISO 8601"),
        ("iso", "2999-01-01", "--any-timestamp"),
    ],
)
def test_a_timestamp_in_another_unit_is_a_bad_record(refusal, unit, text, cure):
    message = refusal("in.csv", f"id,at,v\nk,{text},1\n", *AT, unit)
    assert "line 2" in message
    assert cure in message


@pytest.mark.parametrize(("options", "millis"), [([], 90_000), (["--ttl-unit", "ms"], 90)])
def test_a_ttl_field_tags_its_records_cells(built, options, millis):
    output = built("in.csv", "id,ttl,a,b\nj,90,1,2\nk,,3,4\n", "--ttl-field", "ttl", *options)
    tag = ((8, struct.pack(">q", millis)),)
    assert [cell.tags for cell in output.scan("--raw")] == [tag, tag, (), ()]
    assert len(output.scan("--now", TIMESTAMP + millis - 1)) == 4
    assert {cell.row for cell in output.scan("--now", TIMESTAMP + millis + 1)} == {b"k"}


@pytest.mark.parametrize("ttl", ["0", "-5", "soon", "9" * 18])
def test_a_ttl_that_is_no_positive_number_is_a_bad_record(refusal, ttl):
    assert "TTL" in refusal("in.csv", f"id,ttl,a\nk,{ttl},1\n", "--ttl-field", "ttl")


def test_a_null_writes_no_cell_or_on_request_deletes_its_column(built):
    text = 'id,a,b,c\nk,,"",1\n'
    puts = ["k d:b Put 0", "k d:c Put 0 1"]
    assert stored(built("in.csv", text, "--null", "")) == puts
    deleting = built("in.csv", text, "--null", "", "--null-deletes")
    assert stored(deleting) == ["k d:a DeleteColumn 0", *puts]


def test_null_deletes_is_wrong_usage_where_nothing_can_be_null(refusal):
    assert "--null " in refusal("in.csv", "id,a\nk,\n", "--null-deletes", status=2)


def test_a_null_in_a_map_deletes_its_column(built):
    options = ["--schema", "id string, m map<string,int>", "--columns", ":key,d:", "--null-deletes"]
    output = built("in.jsonl", '{"id":"k","m":{"a":null,"b":1}}', *options)
    assert stored(output) == ["k d:a DeleteColumn 0", "k d:b Put 0 1"]


def test_a_deleted_row_gets_a_marker_in_each_family_and_its_values_are_not_read(built):
    options = ["--schema", "id string, op string, a int, b int", "--columns", ":key,-,d:a,e:b"]
    output = built("in.csv", "k,true,junk,2\n", *options, "--delete-field", "op")
    assert stored(output) == ["k d: DeleteFamily 0", "k e: DeleteFamily 0"]


def test_the_delete_field_takes_the_usual_words_and_no_others(built, refusal):
    words = dict.fromkeys(["1", "TRUE", "t", "yes", "Y", "D", "delete", "deleted"], "DeleteFamily")
    words |= dict.fromkeys(["", "0", "False", "f", "no", "N", "I", "U", "insert", "update"], "Put")
    text = "id,op,v\n" + "".join(f"k{word},{word},1\n" for word in words)
    cells = built("in.csv", text, "--delete-field", "op").scan("--raw")
    assert {cell.row.decode()[1:]: cell.type for cell in cells} == words
    assert "perhaps" in refusal("in.csv", "id,op,v\nk,perhaps,1\n", "--delete-field", "op")


def test_a_list_of_rows_to_delete_needs_no_columns(built):
    output = built("in.csv", "id,op\nk,d\n", "--delete-field", "op", "--family", "e")
    assert stored(output) == ["k e: DeleteFamily 0"]


@pytest.mark.parametrize("delete", ["k,d,", "k,,"], ids=["row", "column"])
def test_a_delete_and_a_put_at_one_timestamp_stop_the_job_and_name_both_lines(refusal, delete):
    message = refusal("in.csv", f"id,op,a\nk,,1\nj,,1\n{delete}\n", *DELTA)
    for part in "'k'", "line 2", "line 4", "--duplicates":
        assert part in message


@pytest.mark.parametrize(
    ("delete", "marker"), [("k,d,", "k d: DeleteFamily"), ("k,,", "k d:a DeleteColumn")]
)
def test_where_the_put_wins_the_marker_moves_one_millisecond_back(built, delete, marker):
    text = f"id,op,a\n{delete}\nk,,1\n"
    last = stored(built("in.csv", text, *DELTA, "--duplicates", "last"))
    assert sorted(last) == sorted([f"{marker} 1", "k d:a Put 0 1"])
    assert stored(built("in.csv", text, *DELTA, "--duplicates", "first")) == [f"{marker} 0"]


class Delta:
    """Records of (row, column, value, timestamp). No value deletes; no column means the row."""

    OPTIONS = (*DELTA, "--columns", ":key,-,-,-,d:{name}", "--timestamp-field", "at")

    def __init__(self, records):
        self.records = records
        self.columns = {(row, name) for row, name, _, _ in records if name}

    @property
    def text(self):
        return "id,op,at,name,value\n" + "".join(
            f"{row},{'u' if name else 'd'},{at},{name},{value}\n"
            for row, name, value, at in self.records
        )

    def replay(self, table, policy):
        """Applies the records one by one, so that the newest and most preferred comes last."""
        rows = defaultdict(dict)
        for (row, name), value in table.items():
            rows[row][name] = value
        records = self.records[::-1] if policy == "first" else self.records
        for row, name, value, _ in sorted(records, key=lambda record: record[3]):
            if not name:
                rows[row].clear()
            elif not value:
                rows[row].pop(name, None)
            else:
                rows[row][name] = value
        return {(row, name): value for row in rows for name, value in rows[row].items()}

    def without_conflicts(self):
        """The records that agree with every earlier one that was kept."""
        kept, values, has_puts, deleted = [], {}, set(), set()
        for row, name, value, at in self.records:
            if (row, at) in (has_puts if not name else deleted if value else ()):
                continue
            if name and values.setdefault((row, name, at), value) != value:
                continue
            if not name:
                deleted.add((row, at))
            elif value:
                has_puts.add((row, at))
            kept.append((row, name, value, at))
        return Delta(kept)

    def check(self, built, policy, *options):
        """Reads the delta over an older load, which has a cell in every column that it names."""
        table = dict.fromkeys(sorted(self.columns)[:2000], "old")
        old = [
            Cell(row.encode(), b"d", name.encode(), TIMESTAMP - 10, "Put", b"old")
            for row, name in table
        ]
        base = build_cells(Path("base"), old)
        output = built("in.csv", self.text, *self.OPTIONS, "--duplicates", policy, *options)
        cells = scan(base.path, output.path)
        found = {(c.row.decode(), c.qualifier.decode()): c.value.decode() for c in cells}
        assert found == self.replay(table, policy)
        summary = output.summary
        assert summary["records_written"] + summary["records_merged"] == len(self.records)
        return summary


def small_rows(seed):
    rng = random.Random(seed)
    return Delta(
        [
            (
                f"r{rng.randrange(600)}",
                rng.choices(["", "a", "b", "c"], [1, 3, 3, 3])[0],
                rng.choice(["", "x", "y"]),
                TIMESTAMP - rng.choice([0, 0, 0, 1, 2]),
            )
            for _ in range(4000)
        ]
    )


def huge_row():
    """Some 40 MB in one row, deleted twice along the way, between two small rows."""
    rng = random.Random(1)
    records = [
        ("huge", f"c{rng.randrange(30_000)}", rng.choice(["", "x" * 900, "y" * 900]), TIMESTAMP)
        for _ in range(66_000)
    ]
    records[20_000] = records[45_000] = ("huge", "", "", TIMESTAMP)
    return Delta([("a", "c", "1", TIMESTAMP), *records, ("z", "c", "", TIMESTAMP)])


@pytest.mark.parametrize("policy", ["first", "last"])
@pytest.mark.parametrize("seed", range(3))
def test_a_delta_reads_as_its_records_applied_in_turn(built, policy, seed):
    small_rows(seed).check(built, policy)


@pytest.mark.parametrize("seed", range(3))
def test_by_default_a_delta_stops_exactly_when_its_records_disagree(built, refusal, seed):
    delta = small_rows(seed)
    agreeing = delta.without_conflicts()
    agreeing.check(built, "error")
    others = sorted(set(delta.records) - set(agreeing.records))
    for record in random.Random(seed).sample(others, 6):
        message = refusal("in.csv", Delta([*agreeing.records, record]).text, *Delta.OPTIONS)
        assert f"'{record[0]}'" in message
        assert f"line {len(agreeing.records) + 2}" in message


@pytest.mark.parametrize("policy", ["first", "last"])
def test_a_row_larger_than_memory_follows_the_same_rules(built, policy):
    assert huge_row().check(built, policy, "--memory", "32M")["spilled_bytes"] > 32 << 20


def test_a_row_larger_than_memory_stops_at_its_one_conflict(built, refusal):
    puts = [("huge", f"c{n}", "x" * 1000 if n % 9 else "", TIMESTAMP) for n in range(40_000)]
    Delta([("huge", "", "", TIMESTAMP - 1), *puts]).check(built, "error", "--memory", "32M")
    text = Delta([*puts, ("huge", "c1", "", TIMESTAMP)]).text
    message = refusal("in.csv", text, *Delta.OPTIONS, "--memory", "32M")
    for part in "'d:c1'", "line 3)", "line 40002)":
        assert part in message


def test_a_stated_unit_counts_for_the_ttl_entry_of_columns(built):
    output = built(
        "in.tsv", "k\tv\t90\n", "--columns", ":key,d:v,HBASE_CELL_TTL", "--ttl-unit", "s"
    )
    assert [cell.tags for cell in output.scan("--raw")] == [((8, struct.pack(">q", 90_000)),)]

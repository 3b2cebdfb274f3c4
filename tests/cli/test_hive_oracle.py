"""Expressions and stored values, against Hive's own classes."""

import os
import random
import re
import shlex
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cli import hive_forms
from harness import hive_oracle
from harness.jvm import ROOT
from harness.program import PROGRAM, hbulk, scan

pytestmark = pytest.mark.slow
SEED = int(os.environ.get("HBULK_SEED", "1"))
SCHEMA = {"id": "int"} | {name: kind for name, (kind, _) in hive_forms.FIELDS.items()}
ALL_FORMS = [form for kind in hive_forms.FORMS for form in hive_forms.forms_of(kind)]


def evaluated(number, expression):
    """The type, and each good record's value. None stands for null, and for a refusal."""
    schema = ", ".join(f"{name} {kind}" for name, kind in SCHEMA.items())
    output = f"out{number}"
    words = ["build", "in", "-o", output, "--format", "hive", "--header=false"]
    words += ["--schema", schema, "--max-bad", "all", "--threads", "1"]
    words += ["--select", f"id, typeof({expression}) AS t, {expression} AS v"]
    done = subprocess.run([PROGRAM, *words], capture_output=True, errors="replace", check=False)
    if done.returncode:
        assert done.returncode == 2 or "no record gave a cell" in done.stderr, done.stderr
        return None
    cells = scan(output)
    values = {int(cell.row): None for cell in cells}
    values |= {int(cell.row): cell.value for cell in cells if cell.qualifier == b"v"}
    return cells[0].value.decode(), values


def comparable(kind, value):
    """Hive keeps char and varchar through more functions, and writes base64 without its padding."""
    if value is None or value == b"\\N":
        return None
    return (
        value.rstrip(b" ") if "char" in kind else value.rstrip(b"=") if kind == "binary" else value
    )


def test_every_expression_gives_hives_value_or_no_value_at_all():
    rng = random.Random(SEED)
    lines = [f"{i}\1{line}" for i, line in enumerate(hive_forms.lines(rng, 120))]
    Path("in").write_text("".join(line + "\n" for line in lines))
    depths = [0] * 10 + [1] * 4 + [2]
    forms = {hive_forms.filled(form, rng, depth): form for form in ALL_FORMS for depth in depths}
    theirs = hive_oracle.evaluate(SCHEMA, lines, list(forms))
    with ThreadPoolExecutor(2) as pool:
        ours = list(pool.map(evaluated, range(len(forms)), forms))

    wrong, proven, counts = [], set(), Counter()
    for expression, hives, own in zip(forms, theirs, ours, strict=True):
        if "values" not in hives:
            continue
        counts["refused" if own is None else "taken"] += 1
        kind, values = own or (hives["type"], {})
        if len(
            {re.sub(r"(var)?char\(\d+\)|void", "string", k) for k in (kind, hives["type"])}
        ) > 1 and set(map(str, hives["values"])) != {"\\N"}:
            wrong.append(f"{expression} is {kind}, and in Hive {hives['type']}")
            continue
        for row, text in enumerate(hives["values"]):
            if own is None or not isinstance(text, str):
                continue
            counts["compared" if row in values else "rejected"] += 1
            both = kind + hives["type"] if "char" in kind + hives["type"] else kind
            expected = comparable(both, text.encode("latin-1"))
            if row in values and comparable(both, values[row]) != expected:
                fields = dict(zip(SCHEMA, lines[row].split("\1"), strict=True))
                used = {n: fields[n] for n in re.findall(r"\w+", expression) if n in fields}
                wrong.append(f"{expression} on {used} is {values[row]}, and in Hive {expected}")
                break
            if row in values and expected is not None:
                proven.add(forms[expression])
    print(counts)
    assert not wrong, "\n".join(wrong)
    assert set(ALL_FORMS) - proven == set()
    assert counts["refused"] < counts["taken"] / 20
    assert counts["rejected"] < counts["compared"] / 20


def test_every_function_in_the_manual_has_a_form():
    page = (ROOT / "docs" / "expressions.md").read_text()
    table = page.partition("## Operators and functions")[2].partition("\n## ")[0]
    listed = {
        name
        for row in table.splitlines()[4:]
        if row.startswith("|")
        for name in re.findall(r"`([a-z_0-9]+)[(`]", row.split(" | ")[1])
    }
    assert len(listed) > 80
    assert listed - set(re.findall(r"\w+", " ".join(ALL_FORMS))) == set()


# For each column: its type, its entry in the mapping, and the texts of its values.
COLUMNS = [
    *((kind, f"d:{name}", texts) for name, (kind, texts) in hive_forms.FIELDS.items()),
    *(
        (kind, f"d:{name}_b#b", texts)
        for name, (kind, texts) in hive_forms.FIELDS.items()
        if name in ("s", "y", "b", "t", "h", "i", "l", "f", "d")
    ),
    ("map<string,string>", "d:texts", ["a\3\2b\3\\N\2c\3x"]),
    # Hive fails on a null value in a map that fills a family.
    ("map<string,int>", "m:", ["", "a\0031\2b\0032"]),
    ("map<int,double>", "n:#b:b", ["1\0032.5\2-7\0030"]),
    ("map<string,array<date>>", "o:", ["a\0032020-1-2\0042020-01-03"]),
    ("map<string,string>", "p:x.*", ["xa\3u\2b\3v"]),
]


@pytest.mark.parametrize(
    ("key_type", "key_entry", "key", "properties"),
    [
        ("string", ":key", "k{}", {}),
        ("bigint", ":key#b", "{}", {}),
        ("struct<a:string,b:int>", ":key", "k\2{}", {"collection.delim": "~", "mapkey.delim": "="}),
    ],
)
def test_cells_equal_those_of_hives_hbase_serde(key_type, key_entry, key, properties, monkeypatch):
    monkeypatch.delenv("HBASE_CONF_DIR", raising=False)
    rng = random.Random(SEED)
    lines = [
        "\1".join([key.format(i), *(rng.choice([*texts, "\\N"]) for _, _, texts in COLUMNS)])
        for i in range(300)
    ]
    Path("in").write_text("".join(line + "\n" for line in lines))
    types = [key_type, *(kind for kind, _, _ in COLUMNS)]
    names = [f"c{i}" for i in range(len(types))]
    properties = properties | {
        "hbase.columns.mapping": ",".join([key_entry, *(entry for _, entry, _ in COLUMNS)])
    }
    table = {"columns": ",".join(names), "columns.types": ":".join(types)}
    theirs = hive_oracle.cells(table, table | properties, lines)

    columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
    pairs = ", ".join(f"'{name}' = '{value}'" for name, value in properties.items())
    script = f"""CREATE TABLE s ({columns}); LOAD DATA LOCAL INPATH 'in' INTO TABLE s;
        CREATE EXTERNAL TABLE h ({columns})
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ({pairs}); INSERT INTO h SELECT * FROM s"""
    for route, ending in enumerate(["", " WHERE c0 IS NOT NULL"]):
        words = shlex.split(hbulk("hive", "-e", script + ending, "--explain").stdout)[2:]
        hbulk("build", *words[: words.index("--table")], "--lenient", "-o", f"out{route}")
        ours = {(*cell[:3], cell.value) for cell in scan(f"out{route}")}
        assert sorted(ours ^ set(theirs))[:10] == []
    assert len(theirs) > 5000

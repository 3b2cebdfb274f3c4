"""Directories as Hive, Spark and `hadoop fs -put` leave them."""

from pathlib import Path

import pytest

from harness.program import build, hbulk

OUT = Path("out")
FOLDERS = ["dt=2024-01-01/site=a%2Fb", "dt=2024-01-02/site=__HIVE_DEFAULT_PARTITION__"]
CELLS = ["1 dt=2024-01-01", "1 n=5", "1 site=a/b", "2 dt=2024-01-02", "2 n=5"]


def write(name: str, template: str) -> None:
    for key, folder in enumerate(FOLDERS, 1):
        Path("env=test/sales", folder).mkdir(parents=True)
        Path("env=test/sales", folder, name).write_text(template.replace("KEY", str(key)))


def cells(*words: object) -> list[str]:
    found = build(OUT, *words, "--overwrite").scan()
    return [(b"%s %s=%s" % (cell.row, cell.qualifier, cell.value)).decode() for cell in found]


@pytest.mark.parametrize(
    ("name", "template", "options"),
    [
        ("p.csv", "id,n\nKEY,5\n", []),
        ("p.csv", "id,n\nKEY,5\n", ["--schema", "id,n int"]),
        ("p.tsv", "KEY\t5\n", ["--schema", "id,n"]),
        ("p.tsv", "KEY\t5\n", ["--schema", "id,dt date,n"]),
        ("p.tsv", "KEY\t5\n", ["--schema", "id,n,dt,site", "--columns", ":key,d:n,d:dt,d:site"]),
        ("p.jsonl", '{"id": KEY, "n": 5}\n', []),
        ("p.jsonl", '{"id": KEY, "n": 5}\n', ["--schema", "id,n"]),
    ],
)
def test_folders_named_with_a_value_add_fields(name, template, options):
    write(name, template)
    assert cells("env=test/sales", *options) == CELLS
    assert cells(*sorted(Path("env=test/sales").iterdir()), *options) == CELLS


def test_a_folders_field_can_be_part_of_the_key():
    write("p.csv", "id,n\nKEY,5\n")
    assert cells("env=test/sales", "--key", "dt,id")[0] == "2024-01-01_1 n=5"


def test_a_folders_field_is_left_out_only_on_request():
    write("p.tsv", "KEY\t5\n")
    words = ["env=test/sales", "--columns", ":key,d:n"]
    assert "--folder-fields=false" in hbulk("build", *words, "-o", OUT, status=2).stderr
    assert cells(*words, "--folder-fields=false") == ["1 n=5", "2 n=5"]
    assert cells(*words, "--like", "importtsv") == ["1 n=5", "2 n=5"]


@pytest.mark.parametrize(
    ("name", "template", "status"),
    [("p.csv", "id,dt\nKEY,x\n", 2), ("p.jsonl", '{"id": KEY, "dt": "x"}\n', 1)],
)
def test_a_field_of_both_the_file_and_its_folder_stops_the_job(name, template, status):
    write(name, template)
    message = hbulk("build", "env=test/sales", "-o", OUT, status=status).stderr
    assert "--folder-fields=false" in message
    assert cells("env=test/sales", "--folder-fields=false") == ["1 dt=x", "2 dt=x"]


@pytest.mark.parametrize("name", ["part-1._COPYING_", "events.17.tmp"])
def test_a_file_that_is_still_being_written_stops_the_job(name):
    Path("parts").mkdir()
    Path("parts", name).write_text("k\t1")
    assert name in hbulk("build", "parts", "-o", OUT, "--schema", "id,n", status=1).stderr


def test_the_summary_names_what_was_left_out_for_its_name():
    Path("parts").mkdir()
    for name in "2024.csv", "_2023.csv", "_SUCCESS", ".2024.csv.crc":
        Path("parts", name).write_text("id,n\nk,1\n")
    assert build(OUT, "parts").summary["hidden_paths"] == ["parts/_2023.csv"]
    assert "parts/_2023.csv" in hbulk("build", "parts", "--dry-run").stderr

"""JSON Lines."""

import json
import random
from pathlib import Path

import pytest


def lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


@pytest.mark.parametrize("name", ["in.jsonl", "in.ndjson", "IN.JSON"])
def test_the_first_member_is_the_key_and_the_others_are_columns(values, name):
    assert values(name, lines({"id": "k", "a": "x"})) == {"k d:a": "x"}


def test_values_other_than_strings_are_stored_as_written(values):
    written = ["1.50", "-0", "1E400", "1" * 30, "true", '[1, "\\u00e9"]', '{"x": {"y": null}}']
    members = ", ".join(f'"c{i}": {text} ' for i, text in enumerate(written))
    found = values("in.jsonl", f'{{"id": 7, {members}, "none": null}}\n')
    assert found == {f"7 d:c{i}": text for i, text in enumerate(written)}


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_strings_equal_what_pythons_json_reads_across_many_chunks(values, ensure_ascii):
    rng = random.Random(1)
    pieces = ['"', "\\", "\n", "\r", "\t", "\0", "é", "😀", "\u2028", "}", "text" * 30]
    names = ["a", "A", "b c", "é", 'q"', ""]
    text, expected = [], {}
    for key in range(8000):
        record = {n: "".join(rng.choices(pieces, k=8)) for n in rng.sample(names, rng.randrange(5))}
        expected |= {f"{key} d:{name}": value for name, value in record.items()}
        members = rng.sample([("id", key), *record.items()], len(record) + 1)
        text.append(json.dumps(dict(members), ensure_ascii=ensure_ascii))
    assert values("in.jsonl", "\n".join(text), "--key", "id", "--threads", 4) == expected


def test_a_schema_types_members_in_any_order_and_case(values):
    text = lines({"Price": 1.5, "ID": "007"}, {"id": 8, "ok": True, "price": "2"})
    found = values("in.jsonl", text, "--schema", "id int, price decimal(4,2), ok boolean")
    assert found == {"7 d:price": "1.50", "8 d:ok": "true", "8 d:price": "2.00"}


def test_a_member_that_the_schema_lacks_is_dropped_only_on_request(refusal, values):
    text = lines({"id": 1, "a": 1}, {"id": 2, "a": 2, "surprise": 3})
    message = refusal("in.jsonl", text, "--schema", "id int, a int")
    for part in "line 2", "surprise", "--lenient":
        assert part in message
    found = values("in.jsonl", text, "--schema", "id int, a int", "--lenient")
    assert found == {"1 d:a": "1", "2 d:a": "2"}


def test_an_object_fills_a_family(values):
    text = lines({"id": "k", "tags": {"b": 1, "a\x02\\": "x\x03y", "c": None, "d": "\\N"}})
    found = values("in.jsonl", text, "--columns", ":key,t:")
    assert found == {"k t:a\x02\\": "x\x03y", "k t:b": "1", "k t:d": "\\N"}


def test_typed_collections_are_stored_as_from_hive_text(values):
    text = lines({"id": "k", "a": [1, None], "m": {"p": [1.0, 2]}, "s": {"y": "b", "x": "01"}})
    schema = "id string, a array<int>, m map<string,array<double>>, s struct<x:int,y:string>"
    assert values("in.jsonl", text, "--schema", schema) == {
        "k d:a": "1\x02\\N",
        "k d:m": "p\x031.0\x042.0",
        "k d:s": "1\x02b",
    }


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("array<int>", '{"a": 1}'),
        ("map<string,int>", "[1]"),
        ("int", "[1]"),
        ("struct<x:int>", '{"y": 1}'),
        ("struct<x:int>", '{"x": 1, "x": 2}'),
        ("array<string>", '["a\\u0002b"]'),
        ("array<string>", '["\\\\N"]'),
    ],
)
def test_a_collection_that_cannot_be_stored_as_it_is_is_a_bad_record(refusal, kind, value):
    text = f'{{"id": 1, "v": {value}}}\n'
    assert "line 1" in refusal("in.jsonl", text, "--schema", f"id int, v {kind}")


BAD_LINES = {
    "cut-short": b'{"id": 2, "a": "x',
    "two-objects": b'{"id": 2, "a": 1}{"id": 3, "a": 1}',
    "trailing-comma": b'{"id": 2, "a": 1},',
    "array": b"[2, 1]",
    "nan": b'{"id": 2, "a": NaN}',
    "leading-zero": b'{"id": 2, "a": 01}',
    "bad-within": b'{"id": 2, "a": [1, tru]}',
    "half-a-surrogate": b'{"id": 2, "a": "\\ud800"}',
    "member-twice": b'{"id": 2, "a": 1, "a": 2}',
    "no-key": b'{"a": 1}',
    "not-utf-8": b'{"id": 2, "a": "\xff"}',
    "too-deep": b'{"id": 2, "a": ' + b"[" * 5000 + b"]" * 5000 + b"}",
}
GOOD_LINE = b'{"id": 1, "a": 1}\n'


@pytest.mark.parametrize("fault", BAD_LINES)
def test_a_line_that_is_not_one_object_is_a_bad_record(refusal, fault):
    assert "in.jsonl, line 3" in refusal("in.jsonl", GOOD_LINE + b"\n" + BAD_LINES[fault])


@pytest.mark.parametrize("good_comes_first", [True, False])
def test_max_bad_sets_such_lines_aside_wherever_they_are(built, good_comes_first):
    bad = b"".join(line + b"\n" for line in BAD_LINES.values())
    text = GOOD_LINE + bad if good_comes_first else bad + GOOD_LINE
    output = built("in.jsonl", text, "--key", "id", "--max-bad", len(BAD_LINES))
    assert [cell.row for cell in output.scan()] == [b"1"]
    assert Path("out.rejects").read_bytes() == bad


def test_a_whole_json_array_is_refused_with_the_way_to_convert_it(refusal):
    assert "jq -c" in refusal("in.json", json.dumps([{"id": 1, "a": 1}], indent=2))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_is_read(built, encoding):
    text = '{"id": 1, "a": "é"}\r\n\r\n  {"id": 2, "a": "é"} \r\n'
    assert [c.value for c in built("in.jsonl", text.encode(encoding)).scan()] == ["é".encode()] * 2


@pytest.mark.parametrize("option", ["op", "OP"])
def test_the_first_object_need_not_have_the_delete_field(built, option):
    output = built(
        "in.jsonl", lines({"id": 1, "a": 1}, {"id": 2, "op": "d"}), "--delete-field", option
    )
    assert [(c.row, c.type) for c in output.scan("--raw")] == [
        (b"1", "Put"),
        (b"2", "DeleteFamily"),
    ]


def test_without_a_schema_only_an_explicit_null_deletes_its_column(built):
    output = built("in.jsonl", lines({"id": 1, "a": 1}, {"id": 2, "z": None}), "--null-deletes")
    found = [(cell.row, cell.qualifier, cell.type) for cell in output.scan("--raw")]
    assert found == [(b"1", b"a", "Put"), (b"2", b"z", "DeleteColumn")]


def test_options_for_delimited_text_are_wrong_usage(refusal):
    assert "JSON" in refusal("in.jsonl", GOOD_LINE, "--delimiter", ";", status=2)


def test_json_under_another_name_is_recognised(refusal):
    assert "--format jsonl" in refusal("events.log", GOOD_LINE, status=2)


@pytest.mark.parametrize(
    "objects",
    [
        [{"type": "user", "name": "ann"}, {"type": "user", "name": "bob", "age": 7}],
        [{"type": "user", "name": "ann", "id": 1}],
    ],
    ids=["it-repeats", "there-is-an-id"],
)
def test_a_first_member_that_may_not_be_the_key_is_asked_about(refusal, values, objects):
    assert "--key" in refusal("in.jsonl", lines(*objects), status=2)
    assert values("in.jsonl", lines(*objects), "--key", "name")["ann d:type"] == "user"


def test_a_first_member_whose_values_differ_is_the_key(values):
    text = lines({"name": "ann", "n": 1}, {"name": "bob", "n": 1})
    assert values("in.jsonl", text) == {"ann d:n": "1", "bob d:n": "1"}


def test_a_member_that_differs_from_the_key_only_in_case_is_a_column_beside_it(values):
    text = lines({"id": "a", "n": 1}, {"id": "b", "Id": "x"}, {"Id": "y", "id": "c"})
    assert values("in.jsonl", text, "--key", "id") == {"a d:n": "1", "b d:Id": "x", "c d:Id": "y"}


def test_a_first_member_that_repeats_in_another_file_is_asked_about(refusal):
    Path("more.jsonl").write_text(lines({"type": "user", "age": 7}))
    assert "--key" in refusal("in.jsonl", lines({"type": "user", "n": 1}), "more.jsonl", status=2)


def test_the_member_that_key_spells_is_never_taken_for_a_column(refusal):
    text = lines({"Id": "a", "n": 1}, {"id": "b", "Id": "x"})
    assert "two members" in refusal("in.jsonl", text, "--key", "id")


def test_an_array_of_one_empty_string_is_not_stored_as_an_empty_array(refusal, values):
    schema = ["--schema", "id int, v array<string>"]
    assert "--lenient" in refusal("in.jsonl", lines({"id": 1, "v": [""]}), *schema)
    assert values("in.jsonl", lines({"id": 1, "v": []}), *schema) == {"1 d:v": ""}

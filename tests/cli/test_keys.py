"""Row keys from several fields, with padding, reversal, hashes, binary parts and salt."""

import ctypes
import hashlib
import random
import struct
from pathlib import Path

import pytest

from harness.program import hbulk

VISIT = "user,day,clicks\nann,42,7\n"
TYPED = ("--schema", "user string, day int, clicks int")


def md5(text, digits):
    return hashlib.md5(text).hexdigest()[:digits].encode()


def phoenix_salt(key, buckets):
    code = 1
    for byte in struct.unpack(f"{len(key)}b", key):
        code = ctypes.c_int32(31 * code + byte).value
    return bytes([abs(code) % buckets])


@pytest.mark.parametrize(
    ("key", "row"),
    [
        ("user,day", b"ann_42"),
        ("day,user", b"42_ann"),
        (" USER , Day", b"ann_42"),
        ("user,day:pad=5", b"ann_00042"),
        ("user:reverse,day", b"nna_42"),
        ("day:pad=4:reverse,user", b"2400_ann"),
        ("user:md5=4,day", md5(b"ann", 4) + b"_ann_42"),
        ("user:md5=32,day", md5(b"ann", 32) + b"_ann_42"),
        ("user:md5=3,day,user", md5(b"ann", 3) + b"_42_ann"),
        ("day:pad=4:md5=2,user", md5(b"0042", 2) + b"_0042_ann"),
        ("user,day:binary", b"ann_" + struct.pack(">i", 42)),
    ],
)
def test_a_key_is_its_parts_in_the_order_given(built, key, row):
    cells = built("in.csv", VISIT, *TYPED, "--key", key).scan()
    assert [(cell.row, cell.qualifier) for cell in cells] == [(row, b"clicks")]


@pytest.mark.parametrize(("separator", "row"), [("::", "ann::42"), ("\\x00", "ann\x0042")])
def test_the_separator_can_be_chosen(values, separator, row):
    found = values("in.csv", VISIT, "--key", "user,day", "--key-separator", separator)
    assert found == {f"{row} d:clicks": "7"}


def test_a_typed_key_is_stored_in_its_types_form(built):
    options = ["--schema", "id bigint, v string", "--columns"]
    assert built("in.tsv", "007\tx\n", *options, ":key,d:v").scan()[0].row == b"7"
    assert built("in.tsv", "-2\tx\n", *options, ":key#b,d:v").scan()[0].row == struct.pack(">q", -2)


def test_a_struct_key_is_joined_as_in_hive(values):
    options = ["--format", "hive", "--schema", "k struct<a:string,b:string>, v string"]
    options += ["--columns", ":key,f:c1", "--stored-delimiters", "~"]
    assert values("in", "a\x02b\x01v\n", *options) == {"a~b f:c1": "v"}


@pytest.mark.parametrize("columns", ["e:n", "-,-,e:n"])
def test_columns_need_no_entry_for_the_keys_fields(values, columns):
    found = values("in.csv", VISIT, "--key", "user,day", f"--columns={columns}")
    assert found == {"ann_42 e:n": "7"}


def test_keep_key_stores_the_keys_fields_as_they_came(values):
    found = values("in.csv", VISIT, "--key", "user:reverse,day:pad=3", "--keep-key")
    assert found == {"nna_042 d:clicks": "7", "nna_042 d:day": "42", "nna_042 d:user": "ann"}


def test_a_separator_is_a_bad_record_only_where_keys_could_collide(refusal, values):
    message = refusal("in.csv", "a,b,v\nx,y_z,1\nx_y,z,2\n", "--key", "a,b")
    assert "line 3" in message
    assert "--key-separator" in message
    assert values("in.csv", "a,b,v\nx_y,z_,1\n", "--key", "a:pad=3,b") == {"x_y_z_ d:v": "1"}


def test_a_part_that_ends_in_half_a_separator_is_a_bad_record(refusal):
    options = ["--key", "a,b", "--key-separator", "::"]
    assert "line 3" in refusal("in.csv", "a,b,v\nx,:y,1\nx:,y,2\n", *options)


def test_without_a_separator_keys_of_one_length_must_have_parts_of_one_length(refusal, values):
    options = ["--key", "a,b", "--key-separator", ""]
    found = values("in.csv", "a,b,v\nab,c,1\nde,fg,2\n", *options)
    assert found == {"abc d:v": "1", "defg d:v": "2"}
    assert ":pad=N" in refusal("in.csv", "a,b,v\nab,c,1\na,bc,2\n", *options)
    found = values("in.csv", "a,b,v\na,1,1\nbb,1,2\n", *options)
    assert found == {"a1 d:v": "1", "bb1 d:v": "2"}


def test_keys_are_compared_across_files_with_reordered_headers():
    Path("one.csv").write_text("a,b,v\nab,c,1\n")
    Path("two.csv").write_text("b,a,v\nbc,a,2\n")
    options = ["--key", "a,b", "--key-separator", "", "--duplicates", "last", "-o", "out"]
    assert "collide" in hbulk("build", "one.csv", "two.csv", *options, status=1).stderr


@pytest.mark.parametrize(
    ("options", "row"),
    [
        (["--key", "site,id", "--schema", "id int"], "north_yard_1"),
        (["--key", "site,id:pad=3"], "north_yard_001"),
        (["--key", "id,site"], "1_north_yard"),
    ],
)
def test_one_part_may_hold_the_separator_where_no_other_can(values, options, row):
    assert values("in.csv", "site,id,v\nnorth_yard,1,5\n", *options) == {f"{row} d:v": "5"}


def test_a_number_can_hold_a_dash(refusal):
    options = ["--key", "a,b", "--schema", "b int", "--key-separator=-"]
    assert "line 3" in refusal("in.csv", "a,b,v\nx,-1,1\nx-,1,2\n", *options)


@pytest.mark.parametrize(
    ("record", "key", "cause"),
    [
        ("12345,b", "a:pad=4", "pad=4"),
        (",b", "a:pad=4", "empty"),
        (",b", "a:md5=4", "empty"),
        (",", "a,b", "empty"),
        ("a,NULL", "a,b", "null"),
        (f"{'a' * 20_000},{'b' * 20_000}", "a,b", "32,767"),
    ],
    ids=["over-pad", "empty-padded", "empty-hashed", "all-empty", "null-part", "too-long"],
)
def test_a_key_that_cannot_be_made_is_a_bad_record(refusal, record, key, cause):
    message = refusal("in.csv", f"a,b,v\n{record},1\n", "--key", key, "--null", "NULL")
    assert "line 2" in message
    assert cause in message


def test_a_negative_number_cannot_be_padded(refusal):
    assert "line 1" in refusal("in.csv", "ann,-5,7\n", *TYPED, "--key", "day:pad=4")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--key nobody", "user, day, clicks"),
        ("--key user:pad=0", "pad=N"),
        ("--key user:md5=33", "32"),
        ("--key user:sha1", "sha1"),
        ("--key day:binary", "--schema"),
        ("--key user --salt 257", "256"),
    ],
)
def test_a_wrong_key_is_wrong_usage(refusal, options, cause):
    assert cause in refusal("in.csv", VISIT, *options.split(), status=2)


def test_salt_matches_phoenixs_known_value(built):
    assert built("in.csv", "id,v\nabc,1\n", "--salt", 8).scan()[0].row == b"\x01abc"


@pytest.mark.parametrize("buckets", [1, 7, 256])
def test_salt_covers_the_whole_key_and_gives_each_bucket_a_region(built, buckets):
    rng = random.Random(buckets)
    names = {"".join(rng.choices("az0é😀", k=rng.randint(1, 20))) for _ in range(60)}
    text = "a,b,v\n" + "".join(f"{name},x,1\n" for name in sorted(names))
    output = built("in.csv", text, "--key", "a,b", "--salt", buckets)
    keys = [f"{name}_x".encode() for name in names]
    assert [c.row for c in output.scan()] == sorted(phoenix_salt(k, buckets) + k for k in keys)
    assert output.splits == [bytes([bucket]) for bucket in range(1, buckets)]
    assert len(output.files) == len({phoenix_salt(key, buckets) for key in keys})


def test_a_region_option_overrides_the_salts_splits(built):
    text = "id,v\n" + "".join(f"{number},1\n" for number in range(1000))
    assert len(built("in.csv", text, "--salt", 8, "--regions", 3).splits) == 2

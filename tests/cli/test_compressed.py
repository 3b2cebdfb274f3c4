"""Compressed input, as each format's own program writes it."""

import functools
import gzip
import subprocess
from pathlib import Path

import pytest

from harness.program import build
from harness.records import Records

OUT = Path("out")
PROGRAMS = {"gz": "gzip", "zst": "zstd", "bz2": "bzip2", "xz": "xz", "lz4": "lz4"}
RECORDS = Records.random(6000, width=200)  # Several reads long, even when compressed.

each_format = pytest.mark.parametrize("ending", PROGRAMS)


@functools.cache
def compress(ending, data):
    command = [PROGRAMS[ending], "-1", "-c"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


@each_format
def test_a_file_or_a_pipe_is_recognised_by_its_content(built, ending):
    data = compress(ending, RECORDS.tsv)
    from_file = built("part-0", data, *RECORDS.options[:2])
    assert from_file.scan() == RECORDS.cells
    assert (
        build(Path("piped"), "-", *RECORDS.options, stdin=data).contents() == from_file.contents()
    )


@each_format
def test_the_name_under_the_ending_gives_the_format(built, ending):
    [cell] = built(f"in.csv.{ending}", compress(ending, b'id,a\n1,"x,y"\n')).scan()
    assert cell.value == b"x,y"


@each_format
def test_concatenated_streams_are_all_read(built, ending):
    text = RECORDS.tsv
    data = b"".join(compress(ending, part) for part in (text[:1001], b"", text[1001:]))
    assert built(f"in.{ending}", data, *RECORDS.options[:2]).scan() == RECORDS.cells


@each_format
def test_a_compressed_empty_file_has_no_records(built, ending):
    output = built(f"in.{ending}", compress(ending, b""), *RECORDS.options[:2])
    assert output.summary["records_read"] == 0


@each_format
@pytest.mark.parametrize("size", [0, 8, 100_000, -4, -1])
def test_a_truncated_file_stops_the_job_whatever_max_bad_says(refusal, ending, size):
    data = compress(ending, RECORDS.tsv)[:size]
    message = refusal(f"in.{ending}", data, *RECORDS.options, "--max-bad", 10**6)
    assert f"in.{ending}" in message
    assert "truncated" in message


@each_format
def test_a_truncated_second_stream_stops_the_job(refusal, ending):
    first, second = compress(ending, b"a\t1\n"), compress(ending, b"b\t2\n")
    for size in 2, 8, len(second) - 1:
        assert "truncated" in refusal(f"in.{ending}", first + second[:size], *RECORDS.options)


@each_format
def test_a_changed_byte_stops_the_job_whatever_max_bad_says(refusal, ending):
    data = bytearray(compress(ending, RECORDS.tsv))
    data[len(data) // 2] ^= 1
    assert "damaged" in refusal(f"in.{ending}", bytes(data), *RECORDS.options, "--max-bad", 10**6)


def test_a_bad_record_is_placed_by_its_line_in_the_text(refusal):
    message = refusal("in.tsv.gz", gzip.compress(RECORDS.tsv + b"short\n", 1), *RECORDS.options)
    assert "in.tsv.gz, line 6001" in message


def test_a_charset_applies_to_what_was_compressed(built):
    [cell] = built("in.csv.gz", gzip.compress("id,a\n1,é\n".encode("utf-16"))).scan()
    assert cell.value == "é".encode()


def test_text_that_starts_like_bzip2_is_text(values):
    assert values("in.tsv", "BZh9\t1\n", "--columns", ":key,d:a") == {"BZh9 d:a": "1"}


def test_a_directory_mixes_formats_and_headers_and_leaves_out_hidden_names():
    Path("parts/day=1").mkdir(parents=True)
    Path("parts/_temporary").mkdir()
    for name in "_SUCCESS", ".a.csv.crc", "_temporary/c.csv":
        Path("parts", name).write_text("id,a,b\nhidden,0,0\n")
    Path("parts/a.csv.gz").write_bytes(compress("gz", b"id,a,b\nj,1,2\n"))
    Path("parts/day=1/b.csv.zst").write_bytes(compress("zst", b"B;ID;A\n4;k;3\n"))
    found = [b"%s %s=%s" % (c.row, c.qualifier, c.value) for c in build(OUT, "parts").scan()]
    assert found == [b"j a=1", b"j b=2", b"k a=3", b"k b=4", b"k day=1"]


@pytest.mark.parametrize(
    ("name", "data"), [("in.lzo_deflate", b"\0\0\0\4abc\t1\n"), ("in", b"\x89LZO\0\r\n\x1a\n")]
)
def test_lzo_is_refused_by_name(refusal, name, data):
    assert "LZO" in refusal(name, data, "--columns", ":key,d:a", "--charset", "binary")

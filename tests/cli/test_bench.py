import time
from collections import Counter
from pathlib import Path

from harness.program import hbulk, report


def emitted(*options):
    return [line.split("\t") for line in hbulk("bench", *options, "--emit").stdout.splitlines()]


def test_every_codec_is_tried_with_every_encoding_and_nothing_is_left():
    start = time.monotonic()
    results = report("bench", "--rows", 2000)["results"]
    # At the rates that it reports, all the builds fit in the time that the command took.
    assert 0 < sum(16000 / r["cells_per_second"] for r in results) < time.monotonic() - start
    sizes = {(r["compression"], r["encoding"]): r["output_bytes"] for r in results}
    assert len(sizes) == len(results) == 25
    assert sizes["zstd", "none"] < sizes["snappy", "none"] < sizes["none", "none"]
    assert sizes["none", "fast_diff"] < sizes["none", "none"]
    for result in results:
        assert (result["path"], result["cells"]) == ("files", 16000)
        assert result["peak_memory_bytes"] > 1 << 20
    assert not list(Path().iterdir())


def test_the_users_own_input_is_timed_from_a_pipe_too():
    options = ["-", "--format", "csv", "--header", "--compression", "lz4"]
    lines = hbulk("bench", *options, stdin=b"id,name,city\nk1,a,b\nk2,c,d\n").stdout.splitlines()
    assert lines[0].startswith("4 cells from")
    assert sum(line.startswith("files lz4") and "#" in line for line in lines) == 5


def test_generated_records_have_the_shape_asked_for():
    rows = emitted("--rows", 50, "--columns", 3, "--value-size", 40, "--key-prefix", 200)
    assert {tuple(map(len, row)) for row in rows} == {(216, 40, 40, 40)}
    assert len({row[0] for row in rows}) == 50
    for order, backwards in ("sorted", False), ("reversed", True):
        keys = [row[0] for row in emitted("--rows", 500, "--key-order", order, "--skew", 2)]
        assert keys == sorted(set(keys), reverse=backwards)


def test_skew_crowds_distinct_keys_at_the_low_end():
    keys = {row[0] for row in emitted("--rows", 4000, "--skew", 3)}
    assert len(keys) == 4000
    assert 1800 < Counter(key[0] for key in keys)["0"] < 2200


def test_the_seed_alone_decides_the_records():
    assert (
        emitted("--rows", 9)
        == emitted("--rows", 9, "--seed", 1)
        != emitted("--rows", 9, "--seed", 2)
    )

"""Inputs and settings that hbulk was not tuned to, each against the orders workload."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.measure import COLUMNS, ORDERS, SNAPPY, Bench, Figure, Workload
from harness.program import PROGRAM

FLAT = ["--columns", ORDERS.columns]
WIDE = Workload("wide", 150_000, (), "--columns 256 --value-size 10")
TWENTY = Workload("twenty", 2_000_000, (), "--columns 20 --value-size 10")

# Makes an input in a directory, and returns the words that name and map it.
Shape = Callable[[Bench, Path], list[object]]


def _rewritten(change: Callable[[bytes, bytes], bytes], *options: object) -> Shape:
    """`change` gets each order's key, and the rest of its line."""

    def shape(bench: Bench, directory: Path) -> list[object]:
        with bench.sized(ORDERS).file().open("rb") as lines, (directory / "in").open("wb") as out:
            out.writelines(change(line[:16], line[16:]) for line in lines)
        return [directory / "in", *options]

    return shape


def _generated(workload: Workload, *options: object) -> Shape:
    return lambda bench, _: [bench.sized(workload).file(), *options]


def _small_files(bench: Bench, directory: Path) -> list[object]:
    subprocess.run(
        ["split", "-n", "l/10000", "-a", "4", bench.sized(ORDERS).file(), f"{directory}/"],
        check=True,
    )
    return [directory, *FLAT]


def _small_gzip_files(bench: Bench, directory: Path) -> list[object]:
    words = _small_files(bench, directory)
    subprocess.run(["gzip", "-1", "-r", directory], check=True)
    return words


def _many_fields(bench: Bench, directory: Path) -> list[object]:
    """Two files whose headers list the same names in opposite orders."""
    rows, names = bench.sized(ORDERS).rows // 12_500, [f"c{i}" for i in range(50_000)]
    for part, header in enumerate([names, names[::-1]]):
        values = "".join(f",{i * 7919 % 10**9:09}" for i in range(len(names)))
        lines = (f"r{part}-{row}{values}\n" for row in range(rows))
        (directory / f"{part}.csv").write_text(f"id,{','.join(header)}\n{''.join(lines)}")
    return [directory]


def _binary_key(key: bytes, rest: bytes) -> bytes:
    return bytes.fromhex(key.decode()).translate(None, b"\t\r\n") + key[:4] + rest


SHAPES: dict[str, Shape] = {
    "another seed": _generated(Workload("seed", ORDERS.rows, COLUMNS, "--seed 2"), *FLAT),
    "reversed keys": _generated(
        Workload("reversed", ORDERS.rows, COLUMNS, "--key-order reversed"), *FLAT
    ),
    "keys that differ after 200 bytes": _generated(
        Workload("prefix", 1_000_000, COLUMNS, "--key-prefix 200"), *FLAT
    ),
    "binary keys": _rewritten(_binary_key, *FLAT, "--charset", "binary"),
    "all keys equal": _rewritten(lambda _, rest: b"row" + rest, *FLAT, "--duplicates", "last"),
    "a log of changes to 256 keys": _rewritten(
        lambda key, rest: key[:2] + rest, *FLAT, "--duplicates", "last"
    ),
    "one row of five million columns": _rewritten(
        lambda key, rest: b"row\t" + key + rest[:12] + b"\n",
        "--schema",
        "k,n,v",
        "--columns",
        ":key,-,d:{n}",
    ),
    "1 MiB values": _generated(
        Workload("megabyte", 400, (), "--columns 1 --value-size 1M"), "--columns", ":key,d:a"
    ),
    "20 families": _generated(TWENTY, "--columns", ":key" + "".join(f",f{i}:a" for i in range(20))),
    "256 families": _generated(WIDE, "--columns", ":key" + "".join(f",f{i}:a" for i in range(256))),
    "50,000 fields": _many_fields,
    "--lenient, mending every record": _generated(
        ORDERS, "--columns", ORDERS.columns.rpartition(",")[0], "--lenient"
    ),
    "5,000 regions": _generated(ORDERS, *FLAT, "--regions", 5000),
    "10,000 input files": _small_files,
    "10,000 gzip files": _small_gzip_files,
    "64 threads in 256 MiB": _generated(ORDERS, *FLAT, "--threads", 64, "--memory", "256M"),
}


def shapes(bench: Bench) -> Iterator[Figure]:
    usual = bench.hbulk(ORDERS, SNAPPY)
    directory = bench.scratch / "shape"
    for name, shape in SHAPES.items():
        directory.mkdir()
        words = shape(bench, directory)
        command = [PROGRAM, "build", "-o", bench.output, "--json", *SNAPPY.split(), *words]
        source = Path(str(words[0]))
        run = bench.best(f"hbulk: {name}", source if source.is_file() else PROGRAM, command)
        shutil.rmtree(directory)
        read = json.loads(run.summary)["input_bytes"] / json.loads(usual.summary)["input_bytes"]
        # The summary counts a compressed file's own bytes, but these files hold the orders.
        read = 1 if shape is _small_gzip_files else read
        ratio = run.seconds / usual.seconds / read
        yield Figure(f"{name}: time for each input byte", ratio, at_most=2)
    source = bench.sized(ORDERS).file()
    command = ["sh", "-c", 'cat "$0" | "$@"', source, PROGRAM, "build", "-", "-o", bench.output]
    run = bench.best("hbulk: a pipe", source, [*command, *SNAPPY.split(), *FLAT])
    yield Figure("a pipe: time for each input byte", run.seconds / usual.seconds)


def serial(bench: Bench) -> Iterator[Figure]:
    run = bench.hbulk(ORDERS, SNAPPY)
    seconds = json.loads(run.summary)["seconds"]
    yield Figure(
        "CPU time in ordered steps", 100 * seconds["serial"] / run.cpu_seconds, "%", at_most=3
    )
    yield Figure(
        "that of the busiest in each phase", 100 * seconds["bottleneck"] / run.cpu_seconds, "%"
    )


CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "shapes": shapes,
    "serial": serial,
}

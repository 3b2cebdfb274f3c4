"""Times the Python package on an Arrow file and on its rows in memory, and prints both times.

Arguments: ARROW_STREAM_FILE SCRATCH_DIR REPEATS. It is a program of its own, as arrow_files.py is.
"""

import sys
import time
from pathlib import Path

import pyarrow

from bench.measure import REGIONS
from harness.package import python_package


def main(file: str, scratch: Path, repeats: int) -> None:
    hbulk = python_package(scratch)
    table = pyarrow.ipc.open_stream(file).read_all()

    def seconds(data: object) -> float:
        start = time.perf_counter()
        settings = {"compression": "snappy", "regions": REGIONS, "overwrite": True}
        assert hbulk.build(data, output=scratch / "out", **settings).records_read == len(table)
        return time.perf_counter() - start

    turns = [(seconds(file), seconds(table)) for _ in range(repeats)]
    print(*map(min, zip(*turns, strict=True)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))

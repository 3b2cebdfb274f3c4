"""Converts the orders with pyarrow, and counts the rows of a Parquet file.

It runs as a process of its own. Linux reports a child's peak memory as no less than its parent's,
so pyarrow must stay out of the process that measures.
"""

import sys

import pyarrow
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet

from bench.inputs import NAMES

_TYPES = {"amount": pyarrow.decimal128(7, 2), "date": pyarrow.date32(), "qty": pyarrow.int32()}


def convert(source: str, suffix: str) -> None:
    """Writes the orders with typed columns to standard output, in the form that `suffix` names."""
    types = {name: _TYPES.get(name, pyarrow.string()) for name in NAMES}
    table = pyarrow.csv.read_csv(
        source,
        pyarrow.csv.ReadOptions(column_names=NAMES),
        pyarrow.csv.ParseOptions(delimiter="\t"),
        pyarrow.csv.ConvertOptions(column_types=types),
    )
    out = sys.stdout.buffer
    if suffix == ".orc":
        pyarrow.orc.write_table(table, out, compression="snappy")
    elif suffix == ".arrows":
        with pyarrow.ipc.new_stream(out, table.schema) as stream:
            stream.write_table(table)
    else:
        rows = len(table) if suffix == ".one-group.parquet" else None
        pyarrow.parquet.write_table(table, out, row_group_size=rows, compression="snappy")


if __name__ == "__main__":
    if sys.argv[1] == "convert":
        convert(*sys.argv[2:])
    else:
        print(pyarrow.parquet.read_metadata(sys.argv[2]).num_rows)

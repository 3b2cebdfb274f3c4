"""Each public Parquet file gives the values that DuckDB reads. tests/interop has Spark read ORC."""

from pathlib import Path

import duckdb
import pytest

from harness.columnar import Entries, assert_stored

FILES = """alltypes_plain alltypes_plain.snappy binary byte_array_decimal datapage_v2.snappy
    delta_encoding_optional_column fixed_length_decimal float16_nonzeros_and_nans
    int32_with_null_pages list_columns lz4_raw_compressed nested_lists.snappy nested_maps.snappy
    nullable.impala old_list_structure"""


def with_maps(value, type_):
    """DuckDB gives both maps and structs as dicts."""
    if value is None or type_.id not in {"list", "map", "struct"}:
        return value
    members = dict(type_.children)
    if type_.id == "list":
        return [with_maps(member, members["child"]) for member in value]
    if type_.id == "map":
        return Entries({key: with_maps(member, members["value"]) for key, member in value.items()})
    return {name: with_maps(member, members[name]) for name, member in value.items()}


@pytest.mark.parametrize("name", FILES.split())
def test_parquet_gives_the_values_that_duckdb_reads(public_data, name):
    path = public_data / "parquet" / f"{name}.parquet"
    table = duckdb.read_parquet(str(path))
    rows = [
        dict(zip(table.columns, map(with_maps, row, table.types, strict=True), strict=True))
        for row in table.fetchall()
    ]
    assert_stored(path, rows, Path())

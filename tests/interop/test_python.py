"""The Python package loads, compares, copies and reads real tables."""

import shlex

import pandas as pd
import pytest

from harness.program import hbulk
from harness.proxy import lose_request
from harness.records import Records

pytestmark = pytest.mark.usefixtures("user")


def test_a_frame_goes_to_a_table_and_back(package, oracle):
    frame = pd.DataFrame({"customer": ["ann", "bo"], "id": [7, 8], "total": [1.5, 20.25]})
    table, other, key = oracle.table(), oracle.table(), ["customer", "id"]
    result = package.import_(frame, table=table.name, key=key, create=True)
    assert (result.records_written, result.load.created, result.load.cells) == (2, True, 2)
    assert [cell.value for cell in table.scan()] == [b"1.5", b"20.25"]

    assert package.copy(from_table=table.name, table=other.name).load.table == other.name
    assert package.scan(table=other.name).read_pandas().equals(frame)
    assert package.diff(frame, table=other.name, key=key).equal
    changed = package.diff(
        frame.assign(total=[1.5, 3.5]), table=other.name, key=key, output="delta"
    )
    assert [(one.input, one.table) for one in changed.examples] == [("3.5", "20.25")]
    assert package.load("delta", table=other.name).cells == 1
    assert [cell.value for cell in other.scan()] == [b"1.5", b"3.5"]


@pytest.mark.slow
def test_a_partial_load_has_its_own_class(package, oracle, build, proxy):
    records = Records.random(100)
    table = oracle.create_table("d", [b"8"])
    through = dict(zip(("master", "webhdfs"), proxy.options[1::2], strict=True))
    with (
        proxy.at("BulkLoadHFile", 2, lambda forward: (table.disable(), lose_request(forward))[1]),
        pytest.raises(package.PartialLoadError) as raised,
    ):
        package.load(build(records).path, table=table.name, **through)
    table.enable()
    hbulk(*shlex.split(raised.value.cure.splitlines()[-1])[1:])
    table.assert_holds(records.cells)

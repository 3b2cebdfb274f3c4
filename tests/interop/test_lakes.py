"""Parquet and ORC between HDFS, real HBase and Spark."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import spark as sparks
from harness.columnar import Entries, assert_stored
from harness.program import PROGRAM, build, hbulk, scan
from harness.records import TIMESTAMP

pytestmark = pytest.mark.usefixtures("user")


def test_parquet_on_hdfs_goes_through_a_gateway_and_is_exported_to_hdfs(cluster, oracle, user):
    """Parquet's library has a Thrift of its own, which must not meet the gateway's."""
    table = pa.table({"id": ["a", "b"], "n": pa.array([1, None], pa.int32()), "v": ["x", "y"]})
    pq.write_table(table, "in.parquet")
    source, export = user.put(Path("in.parquet"), f"{user.home}/in"), f"{user.home}/out.parquet"
    to = ["--table", oracle.create_table().name, "--thrift", cluster.thrift()]
    hbulk("import", source, *to, "--method", "puts")
    for again in [], ["--overwrite"]:
        hbulk("scan", *to, "--schema", "id, n int, v", "-o", f"hdfs://{export}", *again)
    assert pq.read_table(io.BytesIO(user.call("GET", export, "OPEN"))) == table
    assert sorted(user.entries(user.home)) == ["in", "out.parquet"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {"spark.master": "local[2]", "spark.sql.session.timeZone": "UTC"}
    with sparks.session(tmp_path_factory.mktemp("spark"), settings) as session:
        yield session


ORDERS = """SELECT concat('c', id % 70) customer, id n, id / 8 x, id % 2 = 0 ok,
    cast(id / 4 AS decimal(9,2)) price, date_add(date'1500-01-01', cast(id * 100 AS int)) day,
    timestamp_micros(1715938200000000 + id * 250000) at, array(id, NULL) parts,
    map('p', id) tags, if(id % 7 = 0, NULL, concat('a/', id % 3)) dt FROM range(2000)"""
SCHEMA = (
    "customer string, n bigint, x double, ok boolean, price decimal(9,2), day date, at timestamp,"
    " parts array<bigint>, tags map<string,bigint>, dt string"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "rebase"), [("parquet", "CORRECTED"), ("parquet", "LEGACY"), ("orc", "LEGACY")]
)
def test_a_partitioned_table_from_spark_is_imported_and_read_back(
    spark, oracle, user, form, rebase
):
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", rebase)
    orders = spark.sql(ORDERS)
    orders.write.partitionBy("dt").format(form).save(Path("orders").resolve().as_uri())
    table, key = oracle.table(), ["--key", "customer,n", "--timestamp", str(TIMESTAMP)]
    hbulk(
        "import",
        user.put(Path("orders"), f"{user.home}/orders"),
        *key,
        "--table",
        table.name,
        "--create",
    )

    sparks.driver().write(orders, [*key, "-o", str(Path("by-spark").resolve())], str(PROGRAM))
    assert table.scan() == scan("by-spark")
    hbulk("scan", "--table", table.name, "--schema", SCHEMA, *key[:2], "-o", "back.parquet")
    back = spark.read.parquet(Path("back.parquet").resolve().as_uri())
    as_text = "cast(struct(*) AS string)"
    assert sorted(back.selectExpr(as_text).collect()) == sorted(
        orders.selectExpr(as_text).collect()
    )


@pytest.mark.slow
def test_spark_reads_exported_orc(spark):
    Path("in.tsv").write_text("1\t7.10\t2024-02-29\t2024-05-17 09:30:00.25\ta\x02b\n")
    schema = ["--schema", "id int, price decimal(9,2), day date, at timestamp, parts array<string>"]
    hbulk("scan", build(Path("out"), "in.tsv", *schema).path, *schema, "-o", "out.orc")
    [[text]] = (
        spark.read.orc(Path("out.orc").resolve().as_uri())
        .selectExpr("cast(struct(*) AS string)")
        .collect()
    )
    assert text == "{1, 7.10, 2024-02-29, 2024-05-17 09:30:00.25, [a, b]}"


def plain(value):
    if hasattr(value, "asDict"):
        return {name: plain(member) for name, member in value.asDict().items()}
    if isinstance(value, dict):
        return Entries({key: plain(member) for key, member in value.items()})
    return list(map(plain, value)) if isinstance(value, list) else value


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *(f"orc/TestOrcFile.{n}.orc" for n in ("test1", "testDate1900", "testSnappy")),
        *(f"orc/{n}.orc" for n in ("complextypes_iceberg", "decimal", "over1k_bloom")),
        "parquet/hadoop_lz4_compressed.parquet",
    ],
)
def test_a_public_file_gives_the_values_that_spark_reads(spark, public_data, name):
    frame = spark.read.format(name.partition("/")[0]).load((public_data / name).as_uri())
    assert_stored(public_data / name, list(map(plain, frame.collect())), Path())

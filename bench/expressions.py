"""What a filter and a computed key cost, and a Hive script with them against local Spark."""

import os
from collections.abc import Callable, Iterator
from unittest import mock

from bench.inputs import NAMES, TYPES, build, fields, orders, per_cell
from bench.measure import COLUMNS, ORDERS, REGIONS, Bench, Figure
from harness import spark as sparks
from harness.program import PROGRAM

# It keeps every record, so that the job writes as many cells as the plain one does.
WHERE = "qty >= 0 AND status <> 'void'"
SELECT = f"concat(substr(customer, 6), '-', id) AS k, {', '.join(COLUMNS)}"


def filter_and_key(bench: Bench) -> Iterator[Figure]:
    file, rest = orders(bench), ", ".join(NAMES[1:])
    selects = {
        "a filter and a joined key": SELECT,
        "a filter and a salted key": f"concat(lpad(pmod(hash(id), 16), 2, '0'), id) AS k, {rest}",
        "a regular expression and a date": f"concat(regexp_extract(sku, '(\\\\d+)'), "
        f"date_format(`date`, 'yyMM'), id) AS k, {rest}",
    }
    for name, select in selects.items():
        options = ["--schema", fields({"qty": "int"}), "--where", WHERE, "--select", select]
        yield per_cell(bench, name, build(bench, name, file, file, *options), 1.25)


def hive_script(bench: Bench) -> Iterator[Figure]:
    """Both routes are whole commands, so Spark's time includes its start."""
    file, mapping = orders(bench), ",".join(f"d:{name}" for name in COLUMNS)
    script = f"""SET hive.hbase.generatehfiles=true; SET hfile.family.path={bench.output}/d;
        CREATE TABLE orders ({fields(TYPES)}) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t';
        LOAD DATA LOCAL INPATH '{file}' INTO TABLE orders;
        CREATE EXTERNAL TABLE h ({fields(TYPES)})
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,{mapping}');
        INSERT INTO h SELECT {SELECT} FROM orders WHERE {WHERE}"""
    command = [PROGRAM, "hive", "-e", script, "--compression", "snappy", "--regions", REGIONS]
    ours = bench.best(f"hbulk hive: {bench.sized(ORDERS)}, a filter and a key", file, command)
    settings = {
        "spark.master": "local[*]",
        "spark.driver.memory": "4g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    }
    with mock.patch.dict(
        os.environ, sparks.environment(bench.scratch / "hive-spark", settings, metastore=False)
    ):
        label = f"hbulk hive --on-spark: {bench.sized(ORDERS)}, a filter and a key"
        peer = bench.best(label, file, [*command, "--on-spark"], repeats=1)
    yield Figure("speed against local Spark", peer.seconds / ours.seconds, at_least=10)


CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "expressions": filter_and_key,
    "expressions-hive": hive_script,
}

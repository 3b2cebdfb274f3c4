"""Builds HFiles from a Spark DataFrame, and loads them into HBase.

    import hbulk_spark
    summary = hbulk_spark.write(frame, ["--table", "users", "--create", "--regions", "256"])

Spark reads, queries and shuffles. Everything else is done by steps of the hbulk program, which this
module feeds a batch at a time. `hbulk spark` runs it as a script.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import functools
import itertools
import json
import logging
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.parse
import uuid
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import pyarrow
from pyspark import AccumulatorParam, SparkConf, SparkContext, SparkFiles, TaskContext, cloudpickle
from pyspark.sql import Column, DataFrame, SparkSession, functions, types
from pyspark.sql.pandas.types import to_arrow_type

_SEPARATORS = "\x02\x03\x04\x05\x06\x07\x08"
_FAILURE = re.compile(r"<hbulk (\d+)>(.*?)</hbulk>", re.DOTALL)
_DEFAULTS = {
    "spark.log.level": "ERROR",
    "spark.sql.catalogImplementation": "hive",
    "spark.sql.session.timeZone": "UTC",
    # Hive's SerDes read a time in the zone of the JVM, and Spark prints it in the session's.
    "spark.executorEnv.TZ": "UTC",
    # A CREATE TABLE without USING then means what it does in Hive.
    "spark.sql.legacy.createHiveTableByDefault": "true",
}
_LITERAL = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`"""
_COMMENT = r"--[^\n]*|/\*.*?\*/"
# The statements that change nothing outside the session, in the form that _keywords gives.
_HARMLESS = re.compile(
    r"(SELECT|WITH|FROM|VALUES|TABLE)\b(?!.*\bINSERT (INTO|OVERWRITE)\b)"
    r"|(SET|RESET|USE|ADD|LIST|DECLARE|CACHE|UNCACHE|SHOW|DESC|DESCRIBE|EXPLAIN)\b"
    r"|(CREATE|DROP) (OR REPLACE )?(GLOBAL )?TEMP(ORARY)? "
)
_METASTORE_URL = "javax.jdo.option.ConnectionURL"


class HbulkError(Exception):
    """A failure that hbulk explained. `status` is its exit status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message

    def __str__(self) -> str:
        # An executor's exception reaches the driver only as text.
        return f"<hbulk {self.status}>{self.message}</hbulk>"


@dataclass(frozen=True)
class _Steps:
    program: str
    options: Sequence[str]
    shipped: bool = False

    def run(self, step: str, frames: Iterable[Any], *options: object) -> Iterator[bytes]:
        """Gives the frames to one step, and yields those that it gives back."""
        program = SparkFiles.get(self.program) if self.shipped else self.program
        if self.shipped and not os.access(program, os.X_OK):
            os.chmod(program, 0o755)  # Spark unpacks an archive without its modes.
        command = [program, "spark-step", "--step", step, *map(str, options), *self.options]
        pipe = subprocess.PIPE
        with contextlib.ExitStack() as stack:
            errors = stack.enter_context(tempfile.TemporaryFile())
            feeder = stack.enter_context(ThreadPoolExecutor(1))
            try:
                process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors)
            except OSError as error:
                raise HbulkError(1, f"cannot run {program}: {error.strerror}") from None
            assert process.stdin and process.stdout
            stack.callback(process.wait)
            stack.enter_context(process.stdout)
            stack.callback(process.terminate)
            feeding = feeder.submit(_feed, process, process.stdin, frames)
            while head := process.stdout.read(8):
                frame = process.stdout.read(size := int.from_bytes(head, "little"))
                if len(frame) == size:
                    yield frame
            status = process.wait()
            feeding.result()
            errors.seek(0)
            if status != 0:
                text = errors.read().decode(errors="replace").strip().removeprefix("hbulk: ")
                raise HbulkError(max(status, 1), text or f"{program} ended with signal {-status}")


def _feed(process: subprocess.Popen[bytes], pipe: IO[bytes], frames: Iterable[Any]) -> None:
    try:
        for frame in frames:
            pipe.write(memoryview(frame).nbytes.to_bytes(8, "little"))
            pipe.write(frame)
    except BrokenPipeError:
        pass  # The step has failed, and says why.
    except BaseException:
        process.kill()  # The step must not take the end of its input for the end of the data.
        raise
    finally:
        with contextlib.suppress(BrokenPipeError):
            pipe.close()


def _type_name(kind: types.DataType) -> str:
    """Returns the type's name for --schema. A type that Hive lacks travels as a string."""
    if isinstance(kind, types.ArrayType):
        return f"array<{_type_name(kind.elementType)}>"
    if isinstance(kind, types.MapType):
        return f"map<{_type_name(kind.keyType)},{_type_name(kind.valueType)}>"
    if isinstance(kind, types.StructType):
        return f"struct<{_schema(kind)}>"
    known = (types.NumericType, types.BinaryType, types.BooleanType, types.DateType)
    if isinstance(kind, types.TimestampType | types.TimestampNTZType):
        return "timestamp"
    return kind.simpleString() if isinstance(kind, known) else "string"


def _schema(fields: types.StructType) -> str:
    return ",".join(f"`{f.name.replace('`', '')}` {_type_name(f.dataType)}" for f in fields)


def _separator(level: int) -> str:
    if level >= len(_SEPARATORS):
        raise HbulkError(2, "a column is nested too deeply; wrap it in to_json()")
    return _SEPARATORS[level]


def _as_text(value: Column, kind: types.DataType, level: int = 0) -> Column:
    """Casts to text. A collection's members are escaped, and each level has its own separator."""

    def member(item: Column, its_kind: types.DataType, depth: int) -> Column:
        return functions.coalesce(_as_text(item, its_kind, level + depth), functions.lit("\\N"))

    def joined(items: Column) -> Column:
        return functions.when(value.isNotNull(), functions.array_join(items, _separator(level)))

    if isinstance(kind, types.ArrayType):
        return joined(functions.transform(value, lambda item: member(item, kind.elementType, 1)))
    if isinstance(kind, types.StructType):
        return joined(functions.array(*(member(value[f.name], f.dataType, 1) for f in kind)))
    if isinstance(kind, types.MapType):

        def entry(pair: Column) -> Column:
            key, item = member(pair.key, kind.keyType, 2), member(pair.value, kind.valueType, 2)
            return functions.concat(key, functions.lit(_separator(level + 1)), item)

        return joined(functions.transform(functions.map_entries(value), entry))
    text = value.cast("string")  # The cast keeps a binary value's bytes, and so does `replace`.
    for special in "\\" + _SEPARATORS if level and _type_name(kind) in ("string", "binary") else "":
        text = functions.replace(text, functions.lit(special), functions.lit("\\" + special))
    return text


def _in_row(value: Column, kind: types.DataType) -> Column:
    """Encodes a value in the form that records/batch_source.h describes."""
    text = _as_text(value, kind)
    if not isinstance(kind, types.NumericType | types.BooleanType | types.DateType):
        text = functions.replace(text, functions.lit("\x01"), functions.lit("\x01E"))
    return functions.ifnull(text, functions.lit("\x01N"))


def _packed_rows(frame: DataFrame, order_by: str | None) -> DataFrame:
    """Packs each row into one column, as Spark hands many over slowly. --order-by adds another."""
    plain = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    values = (_in_row(plain[f.name], f.dataType) for f in plain.schema)
    columns = [functions.concat_ws("\x01,", *values, functions.lit("")).cast("binary").alias("row")]
    if order_by is not None:
        found = [
            f
            for f, name in zip(plain.schema, frame.columns, strict=True)
            if name.lower() == order_by.lower()
        ]
        if len(found) != 1:
            raise HbulkError(2, f"--order-by must name one of {', '.join(frame.columns)}")
        order = plain[found[0].name]
        if _type_name(found[0].dataType) in ("timestamp", "date"):
            order = functions.unix_micros(order.cast("timestamp"))
        elif not isinstance(found[0].dataType, types.IntegralType):
            raise HbulkError(2, "--order-by must name a whole number, a date or a timestamp")
        columns.append(order.cast("long").alias("order"))
    return plain.select(*columns)


def _row_frames(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[Any]:
    for batch in batches:
        if batch.num_rows == 0:
            continue
        rows, *orders = batch.columns
        yield rows.buffers()[2][: rows.total_values_length]
        for order in orders:
            if order.null_count:
                raise HbulkError(1, "the column of --order-by is null in some row")
            yield order.buffers()[1][: 8 * batch.num_rows]


def _as_row(data: bytes) -> pyarrow.RecordBatch:
    """Makes a row of a step's frame and its region, without copying the frame."""
    region = int.from_bytes(data[:4], "little") % 2**31
    numbers = pyarrow.py_buffer(struct.pack("<3i", 0, len(data), region))
    columns = [
        pyarrow.Array.from_buffers(pyarrow.int32(), 1, [None, numbers[8:]]),
        pyarrow.Array.from_buffers(pyarrow.binary(), 1, [None, numbers, pyarrow.py_buffer(data)]),
    ]
    return pyarrow.RecordBatch.from_arrays(columns, ["region", "data"])


def _map_partitions(
    frame: DataFrame, steps: _Steps, step: str, plan: bytes, count: int
) -> DataFrame:
    """Runs a step on each partition. Each frame that it gives becomes a row."""

    def task(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        context = TaskContext.get()
        assert context
        frames: Iterable[Any] = _row_frames(batches)
        if step == "build":
            frames = (parcel.as_buffer() for batch in batches for parcel in batch.column("data"))
        partition = context.partitionId()
        options = ("--partition", partition, "--partitions", max(count, partition + 1))
        yield from map(_as_row, steps.run(step, itertools.chain([plan], frames), *options))

    return frame.mapInArrow(task, "region int, data binary")


def _by_region(parcels: DataFrame, regions: int) -> DataFrame:
    if hasattr(DataFrame, "repartitionById"):
        return parcels.repartitionById(regions, "region")
    return parcels.repartition(4 * regions, "region")  # Hashing then seldom pairs two regions.


@contextlib.contextmanager
def _setting(spark: SparkSession, key: str, value: str) -> Iterator[None]:
    before = spark.conf.get(key)
    spark.conf.set(key, value)
    try:
        yield
    finally:
        spark.conf.set(key, str(before))


def _every(options: Sequence[str], name: str) -> list[str]:
    """The values of an option that may be repeated."""
    apart = [value for word, value in itertools.pairwise(options) if word == name]
    return apart + [word[len(name) + 1 :] for word in options if word.startswith(f"{name}=")]


def _parse(options: Sequence[str], *names: str) -> tuple[argparse.Namespace, list[str]]:
    """Takes the named options, each of which has a value, out of `options`."""
    found = argparse.Namespace(**{name[2:].replace("-", "_"): None for name in names})
    rest, words = [], iter(options)
    for word in words:
        name, equals, value = word.partition("=")
        if name in names:
            setattr(found, name[2:].replace("-", "_"), value if equals else next(words, ""))
        else:
            rest.append(word)
    return found, rest


@functools.cache
def _pack(tree: Path) -> Path:
    """Returns an archive of an installed tree's program and libraries, which lasts until exit."""
    directory = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    path = Path(directory, "hbulk-program.tar")
    with tarfile.open(path, "w") as archive:
        for part in "bin/hbulk", "lib/hbulk":
            archive.add(tree / part, part)
    return path


def _ship(spark: SparkSession, program: Path) -> str:
    """Sends the program to the executors, and returns its name among their SparkFiles."""
    tree = program.parent.parent
    if not (tree / "lib/hbulk/spare").is_dir():
        spark.sparkContext.addFile(str(program))
        return program.name
    # The portable build needs the libraries that it comes with.
    spark.sparkContext.addArchive(str(_pack(tree)))
    return f"{_pack(tree).name}/bin/hbulk"


def _steps(spark: SparkSession, options: Sequence[str], program: str) -> tuple[_Steps, _Steps]:
    """Returns a runner for the driver's steps, and one for the executors' steps."""
    own, options = _parse(options, "--executor-program")
    # These options name files that only the driver has. Executors get their effect from the plan.
    portable = _parse(options, "--splits", "--conf")[1]
    if __name__ != "__main__":
        cloudpickle.register_pickle_by_value(sys.modules[__name__])
    there = own.executor_program or _ship(spark, Path(program).resolve())
    return _Steps(program, options), _Steps(there, portable, not own.executor_program)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Turns Spark's report of an executor's HbulkError back into that HbulkError."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, HbulkError) and (found := _FAILURE.search(str(error))):
            raise HbulkError(int(found[1]), found[2]) from None
        raise


def _arrow_type(kind: types.DataType) -> pyarrow.DataType:
    """Like to_arrow_type, whose way of taking a time zone differs between Spark's releases."""
    if isinstance(kind, types.ArrayType):
        return pyarrow.list_(_arrow_type(kind.elementType))
    if isinstance(kind, types.MapType):
        return pyarrow.map_(_arrow_type(kind.keyType), _arrow_type(kind.valueType))
    if isinstance(kind, types.StructType):
        return pyarrow.struct([(field.name, _arrow_type(field.dataType)) for field in kind])
    is_time = isinstance(kind, types.TimestampType)
    return pyarrow.timestamp("us", "UTC") if is_time else to_arrow_type(kind)


def _column(frames: Iterator[bytes], kind: pyarrow.DataType) -> pyarrow.Array:
    """Takes one column of a batch, in the form that records/column_batches.h describes."""
    present, ends, data = (pyarrow.py_buffer(next(frames)) for _ in range(3))
    count = present.size
    valid = pyarrow.Array.from_buffers(pyarrow.uint8(), count, [None, present]).cast("bool")
    buffers = [valid.buffers()[1], ends]
    if pyarrow.types.is_struct(kind):
        members = [_column(frames, field.type) for field in kind]
        return pyarrow.Array.from_buffers(kind, count, buffers[:1], children=members)
    if pyarrow.types.is_map(kind):
        pair = [_column(frames, kind.key_type), _column(frames, kind.item_type)]
        entries = pyarrow.StructArray.from_arrays(pair, fields=[kind.key_field, kind.item_field])
        return pyarrow.Array.from_buffers(kind, count, buffers, children=[entries])
    if pyarrow.types.is_list(kind):
        items = _column(frames, kind.value_type)
        return pyarrow.Array.from_buffers(kind, count, buffers, children=[items])
    text = pyarrow.Array.from_buffers(pyarrow.string(), count, [*buffers, data])
    if pyarrow.types.is_timestamp(kind):  # Without a zone, it is taken for UTC.
        text = text.cast(pyarrow.timestamp(kind.unit))
    return text.cast(kind)


class _ByFile(AccumulatorParam):  # type: ignore[misc]
    """Keeps one report for each file, however often Spark reads it."""

    def zero(self, value: dict[Any, bytes]) -> dict[Any, bytes]:
        return {}

    def addInPlace(self, value1: dict[Any, bytes], value2: dict[Any, bytes]) -> dict[Any, bytes]:
        for file, report in value2.items():  # A longer report has more bad records.
            value1[file] = max(report, value1.get(file, b""), key=lambda r: (len(r), r))
        return value1


class _Sources:
    """Makes a temporary view for each --source, which reads the files where they lie.

    A source is what HiveScript::AddSource writes. `reports` gets what hbulk has to say of each text
    file that a query has read.
    """

    def __init__(self, spark: SparkSession, steps: tuple[_Steps, _Steps], scratch: Path) -> None:
        self.spark, self.scratch = spark, scratch
        self.driver, self.executor = steps
        self.reports = spark.sparkContext.accumulator({}, _ByFile())

    def add(self, source: dict[str, Any]) -> None:
        partitions: dict[tuple[str | None, ...], list[Any]] = {}
        for root in source["paths"]:
            for path, plan in self._files(source, root):
                values = _partition_of(source, path, root)
                partitions.setdefault(values, []).append((path, plan))
        if not partitions and source["paths"]:
            paths = ", ".join(source["paths"])
            raise HbulkError(
                1, f"there are no files in {paths}; names that start with '_' or '.' do not count"
            )
        frames = []
        with _setting(self.spark, "spark.sql.session.timeZone", "UTC"):
            for values, files in (partitions or {(None,) * len(source["partition"]): []}).items():
                constants = (
                    functions.lit(value).cast(kind).alias(name)
                    for (name, kind, _), value in zip(source["partition"], values, strict=True)
                )
                # As constants, they let Spark leave out the partitions that a WHERE excludes.
                frames.append(self._read(source, files).select("*", *constants))
        _union(frames).createOrReplaceTempView(source["view"])

    def _files(self, source: dict[str, Any], root: str) -> Iterator[tuple[str, bytes]]:
        """Yields each file's path, and for a text file the plan that says how to reach it."""
        if "text" in source:
            frames = list(self.driver.run("list", [os.fsencode(root)]))
            yield from zip(map(os.fsdecode, frames[::3]), frames[1::3], strict=True)
            return
        context: Any = self.spark.sparkContext
        start = context._jvm.org.apache.hadoop.fs.Path(_as_uri(root))
        system = start.getFileSystem(context._jsc.hadoopConfiguration())
        pending = [system.getFileStatus(start)]
        while pending:
            status = pending.pop()
            if status.getPath().getName().endswith("._COPYING_"):
                name = status.getPath().toString()
                raise HbulkError(1, f"{name} is still being copied; wait for it, or remove it")
            if status.isFile():
                yield status.getPath().toString(), b""
                continue
            entries = {s.getPath().getName(): s for s in system.listStatus(status.getPath())}
            names = sorted((name for name in entries if name[0] not in "._"), reverse=True)
            pending += (entries[name] for name in names)

    def _read(self, source: dict[str, Any], files: list[tuple[str, bytes]]) -> DataFrame:
        if not files:
            return self.spark.createDataFrame([], source["columns"])
        if "text" in source:
            return self._read_text(source, files)
        paths = [re.sub(r"[\\{}\[\]*?]", r"\\\g<0>", path) for path, _ in files]
        if "format" in source:
            return self.spark.read.schema(source["columns"]).load(paths, source["format"])
        return _union([self._read_with_serde(source, path) for path in paths])

    def _read_text(self, source: dict[str, Any], files: list[tuple[str, bytes]]) -> DataFrame:
        context = self.spark.sparkContext
        is_here = re.fullmatch(r"local(\[.*\])?", str(context.master))
        requests = []
        for name, plan in files:
            shipped = "://" not in name and not is_here
            path = name if "://" in name else os.path.abspath(name)
            if shipped:  # Spark knows a file by its last name alone.
                suffix = re.sub(r"[^\w.]", "", Path(name).suffix)
                link = self.scratch / (uuid.uuid4().hex + suffix)
                link.symlink_to(path)
                context.addFile(link.as_uri())
                path = link.name
            requests.append((plan, name, path, shipped))
        schema = types.StructType.fromDDL(source["columns"])
        assert isinstance(schema, types.StructType)
        layout, reports = pyarrow.schema(_arrow_type(schema)), self.reports
        steps = replace(self.executor, options=[*self.executor.options, *source["text"]])

        def task(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
            for number in (n for batch in batches for n in batch.column(0).to_pylist()):
                plan, name, path, shipped = requests[number]
                path = SparkFiles.get(path) if shipped else path
                frames = steps.run("read", [plan, os.fsencode(name), os.fsencode(path)])
                while next(frames) == b"rows":
                    columns = [_column(frames, field.type) for field in layout]
                    yield pyarrow.RecordBatch.from_arrays(columns, schema=layout)
                [report] = frames
                reports.add({(source["table"], source["fill"], name): report})

        count = min(len(files), 4 * context.defaultParallelism)
        return self.spark.range(0, len(files), 1, count).mapInArrow(task, schema)

    def _read_with_serde(self, source: dict[str, Any], path: str) -> DataFrame:
        """Reads a file through a table in the job's own metastore, with the file as LOCATION."""
        name = f"hbulk_{uuid.uuid4().hex}"
        columns = f"({source['columns']})" if source["columns"] else ""
        empty = _sql_string(_as_uri(str(self.scratch / "empty")))
        self.spark.sql(f"CREATE EXTERNAL TABLE {name} {columns} {source['serde']} LOCATION {empty}")
        self.spark.sql(f"ALTER TABLE {name} SET LOCATION {_sql_string(path)}")
        frame = self.spark.table(name)
        if source["header"] == 0:
            return frame
        row = functions.monotonically_increasing_id() % 2**33  # Within its part of the file.
        is_header = (functions.input_file_block_start() == 0) & (row < source["header"])
        return frame.withColumn(name, is_header).where(f"NOT {name}").drop(name)


def _as_uri(path: str) -> str:
    return path if "://" in path else f"file:{os.path.abspath(path)}"


def _sql_string(text: str) -> str:
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


def _union(frames: Sequence[DataFrame]) -> DataFrame:
    """Unites the frames as a balanced tree, as Spark analyses the whole plan at each union."""
    half = len(frames) // 2
    return _union(frames[:half]).union(_union(frames[half:])) if half else frames[0]


def _partition_of(source: dict[str, Any], path: str, root: str) -> tuple[str | None, ...]:
    """A file's value for each partition column: the source's own, or else that of a folder."""
    folders = (folder.partition("=") for folder in path.split("/")[:-1])
    named = {
        name.lower(): urllib.parse.unquote(value) for name, is_pair, value in folders if is_pair
    }
    values = []
    for name, kind, fixed in source["partition"]:
        value = named.get(name) if fixed is None else fixed
        if value is None:
            raise HbulkError(
                1,
                f"{path} is in no folder {name}=VALUE of {source['table']}; move it out of {root}, "
                "or name each partition's folder with ALTER TABLE ... ADD PARTITION ... LOCATION",
            )
        is_null = value == "__HIVE_DEFAULT_PARTITION__"
        if kind.endswith("int") and not is_null and not re.fullmatch(r"[-+]?\d+", value):
            raise HbulkError(1, f"{path}: {name}={value} does not fit the type {kind}; correct one")
        values.append(None if is_null else value)
    return tuple(values)


def _refuse_misread_tables(frame: DataFrame) -> None:
    """Refuses a metastore table that skips header or footer lines, which Spark would read."""
    pending: list[Any] = [frame._jdf.queryExecution().analyzed()]
    while pending:
        plan = pending.pop()
        nested, leaves = plan.subqueriesAll(), plan.collectLeaves()
        pending += (nested.apply(i) for i in range(nested.size()))
        for leaf in (leaves.apply(i) for i in range(leaves.size())):
            if leaf.nodeName() != "HiveTableRelation":
                continue
            table = leaf.tableMeta()
            keys = "skip.header.line.count", "skip.footer.line.count"
            for key, known in itertools.product(
                keys, (table.properties(), table.storage().properties())
            ):
                if known.contains(key) and known.apply(key).strip() != "0":
                    raise HbulkError(
                        2,
                        f"Spark ignores {key} of the table {table.qualifiedName()}; put what `SHOW "
                        "CREATE TABLE` prints for it in a file, and give that to `hbulk hive -i`",
                    )


def _cast_as_hive(frame: DataFrame, schema: str) -> DataFrame:
    """Makes those casts of an INSERT that cannot be made from a value's text."""
    targets = types.StructType.fromDDL(re.sub(r"\b(var)?char\(\d+\)", "string", schema))
    assert isinstance(targets, types.StructType)
    apart = (types.BooleanType, types.DateType, types.TimestampType)
    columns = []
    for field, target in zip(frame.schema, targets, strict=True):
        kinds = field.dataType, target.dataType
        column = frame[f"`{field.name}`"]
        is_text = any(isinstance(kind, types.StringType) for kind in kinds)
        if not is_text and any(isinstance(kind, apart) for kind in kinds):
            column = column.cast(target.dataType).alias(field.name)
        columns.append(column)
    return frame.select(*columns)


def _run(
    frame: DataFrame, steps: tuple[_Steps, _Steps], sources: _Sources | None = None
) -> tuple[str, str]:
    """Returns the summary as JSON and as text."""
    spark, started = frame.sparkSession, int(time.time() * 1000)
    driver, executor = steps
    order_by = _parse(driver.options, "--order-by")[0].order_by
    _refuse_misread_tables(frame)
    with (
        _setting(spark, "spark.sql.session.timeZone", "UTC"),  # As hbulk reads a time.
        _setting(spark, "spark.sql.ansi.enabled", "true"),  # A decimal then has no exponent.
    ):
        rows = _packed_rows(frame, order_by)
    plan, regions = driver.run("prepare", [_schema(frame.schema).encode()])
    # An adaptive plan would run its shuffles to answer, and an estimate will do.
    with _setting(spark, "spark.sql.adaptive.enabled", "false"):
        count = rows.select("*").rdd.getNumPartitions()

    def run_everywhere(step: str, source: DataFrame) -> DataFrame:
        return _map_partitions(source, executor, step, plan, count)

    try:
        # A parcel is a large row, and a batch that stays in the cache costs the JVM least.
        with _setting(spark, "spark.sql.execution.arrow.maxBytesPerBatch", str(256 << 10)):
            if int(regions) == 0:
                samples = [row.data for row in run_everywhere("sample", rows).collect()]
                plan, regions = driver.run("choose", [plan, *samples])
            parcels = _by_region(run_everywhere("route", rows), int(regions))
            reports = [row.data for row in run_everywhere("build", parcels).collect()]
        if sources is not None:
            reports = [report for _, report in sorted(sources.reports.value.items())] + reports
        counts = "--started", started, "--partitions", max(len(reports), 1)
        as_json, as_text = driver.run("finish", [plan, *reports], *counts)
        return as_json.decode(), as_text.decode(errors="replace")
    finally:
        try:
            list(driver.run("clean", [plan]))
        except HbulkError as error:  # A failed clean-up must not hide how the job ended.
            print(f"hbulk: temporary files remain: {error.message}", file=sys.stderr)


def write(frame: DataFrame, options: Sequence[str], program: str = "hbulk") -> dict[str, Any]:
    """Does with `frame` what `hbulk spark` does with a query, and returns the summary of --json.

    `options` are that command's words, but for --sql and those for spark-submit.
    """
    beside = Path(__file__).parent / "hbulk/program/bin/hbulk"  # As the wheel has it.
    path = str(beside) if program == "hbulk" and beside.exists() else shutil.which(program)
    if path is None:
        raise HbulkError(2, f"{program} is not on the PATH; give its path as `program`")
    with _explained():
        steps = _steps(frame.sparkSession, options, os.path.abspath(path))
        return dict(json.loads(_run(frame, steps)[0]))


def _keywords(statement: str) -> str:
    """The statement's bare words, in upper case and with one space between them."""
    bare = re.sub(f"(?s){_LITERAL}|{_COMMENT}", " ", statement)
    return " ".join(re.findall(r"\w+", bare)).upper()


def _is_dry_run(words: Sequence[str]) -> bool:
    return any(re.fullmatch("--dry-run(=(?!false|0|no|off).*)?", word) for word in words)


def _statements(words: Sequence[str]) -> list[str]:
    """Splits --sql. Refuses a statement that moves its input, or that could write in a dry run."""
    pieces = re.findall(f"(?s)(?:{_LITERAL}|{_COMMENT}|[^;])+", _parse(words, "--sql")[0].sql)
    statements = [text for text in pieces if _keywords(text)]
    for text in statements:
        start = " ".join(text.split())[:60]
        if _keywords(text).startswith("LOAD DATA INPATH"):
            raise HbulkError(
                2,
                f"'{start}' would move its input; read the files where they are, with CREATE "
                "TEMPORARY VIEW ... USING, or with `hbulk hive`",
            )
        if _is_dry_run(words) and not _HARMLESS.match(_keywords(text)):
            raise HbulkError(
                2,
                f"a dry run changes nothing, and '{start}' could; leave that statement out, or "
                "write CREATE TEMPORARY VIEW in place of a table",
            )
    return statements


def _print(frame: DataFrame, path: Path) -> None:
    plain = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    texts = [
        functions.ifnull(plain[c].cast("string"), functions.lit("NULL")) for c in plain.columns
    ]
    lines = plain.select(functions.concat_ws("\t", *texts).cast("binary"))
    with path.open("wb") as data:
        data.writelines(row[0] + b"\n" for row in lines.toLocalIterator())


@_explained()
def _command(spark: SparkSession, results: Path, program: str, words: Sequence[str]) -> None:
    """spark-submit mixes our output with its own, so what is to be shown goes to files."""
    statements = _statements(words)
    options = _parse(words, "--sql", "--source", "--spark-master", "--spark-conf")[1]
    given = _parse(options, "--like", "--schema")[0]
    steps = _steps(spark, [word for word in options if word != "--print"], program)
    sources = _Sources(spark, steps, results)
    for source in _every(words, "--source"):
        sources.add(json.loads(source))
    frame = spark.range(0).select()
    for statement in statements:
        # A Hive script may have made the database, which no metastore then knows.
        used = re.fullmatch(r"\s*USE (`.*`)", statement) if given.like == "hive" else None
        is_unknown = used and not spark.catalog.databaseExists(used[1])
        frame = spark.sql("USE default" if is_unknown else statement)
    if "--print" in options:
        if frame.columns:
            _refuse_misread_tables(frame)
            _print(frame, results / "data")
    elif not frame.columns:
        raise HbulkError(2, "the last statement of --sql must be a query")
    else:
        # `hbulk hive` gives the query's columns the target's names, and their types in --schema.
        if given.like == "hive" and given.schema and ") AS inserted(" in statements[-1]:
            frame = _cast_as_hive(frame, given.schema)
        as_json, as_text = _run(frame, steps, sources)
        name, text = ("data", as_json + "\n") if "--json" in options else ("note", as_text)
        (results / name).write_text(text, "utf-8")


def _keep_metastore_in(scratch: Path, context: Any, words: Sequence[str]) -> None:
    """Spark would make a metastore and a warehouse in the current directory, if it knew of none."""
    hadoop = context._jsc.hadoopConfiguration()
    context._jvm.System.setProperty("derby.stream.error.file", str(scratch / "derby.log"))
    # A table that needs a SerDe has to be defined, and must not appear in the user's metastore.
    defines = any("serde" in json.loads(source) for source in _every(words, "--source"))
    if not defines and (hadoop.get("hive.metastore.uris") or hadoop.get(_METASTORE_URL)):
        return
    if not defines and Path("metastore_db").is_dir():
        if not _is_dry_run(words) and "hive" not in _every(words, "--like"):
            return
        # Derby writes even when it is only read.
        shutil.copytree("metastore_db", scratch / "metastore")
    settings = {
        "hive.metastore.uris": "",
        _METASTORE_URL: f"jdbc:derby:;databaseName={scratch}/metastore;create=true",
        "javax.jdo.option.ConnectionDriverName": "org.apache.derby.jdbc.EmbeddedDriver",
        "hive.metastore.schema.verification": "false",
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.warehouse.dir": (scratch / "warehouse").as_uri(),
        "hive.exec.scratchdir": (scratch / "hive").as_uri(),
    }
    for key, value in settings.items():
        hadoop.set(key, value)
        if context._conf.contains(f"spark.hadoop.{key}"):
            context._jsc.sc().conf().set(f"spark.hadoop.{key}", value)


def _start(scratch: Path, words: Sequence[str]) -> SparkSession:
    given = {setting.partition("=")[0] for setting in _every(words, "--spark-conf")}
    SparkContext._ensure_initialized()  # Only then does a SparkConf have spark-submit's settings.
    defaults = [(key, value) for key, value in _DEFAULTS.items() if key not in given]
    context: Any = SparkContext(conf=SparkConf().setAppName("hbulk").setAll(defaults))
    zones = context._jvm.java.util.TimeZone
    zones.setDefault(zones.getTimeZone("UTC"))
    _keep_metastore_in(scratch, context, words)
    return SparkSession(context)


def _main(results: Path, program: str, words: Sequence[str]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.disable(logging.ERROR)  # PySpark would log each error in a query, with its stack.
    warnings.filterwarnings("ignore", ".*pandas", FutureWarning)  # hbulk makes no use of pandas.
    try:
        _statements(words)  # A refusal need not wait for Spark.
        with _start(results.absolute(), words) as spark:
            try:
                _command(spark, results, program, words)
                return 0
            except HbulkError:
                raise
            except Exception as error:  # Its text is in the JVM, so that must still be running.
                status, message = 1, str(error).split("\n\nJVM stacktrace")[0].strip()[:4000]
    except HbulkError as error:
        status, message = error.status, error.message
    except KeyboardInterrupt:
        status, message = 1, "interrupted"
    (results / "failure").write_text(message, "utf-8")
    return status


if __name__ == "__main__":
    sys.exit(_main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))

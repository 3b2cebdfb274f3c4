"""Exchanges Arrow streams with a job."""

import weakref
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

import pyarrow as pa

from hbulk._job import Job

_BATCH_BYTES = 1 << 20  # A batch must fit in a share of even the least --memory.


@runtime_checkable
class ArrowStream(Protocol):
    """A table or a stream of pandas, Polars, DuckDB or pyarrow, among others."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def _without_views(kind: pa.DataType) -> pa.DataType:
    """A slice of a view would be sent with all the bytes of its whole column."""
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(kind.value_field.with_type(_without_views(kind.value_type)))
    return kind


def _is_row_number(field: pa.Field) -> bool:
    """Once a pandas frame is filtered or sorted, its rows' numbers come as a column."""
    return field.name == "__index_level_0__" and bool(pa.types.is_integer(field.type))


def _slices(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    count = max(1, batch.num_rows * _BATCH_BYTES // max(batch.nbytes, 1))
    for start in range(0, batch.num_rows, count):
        yield batch.slice(start, count)


def feed(job: Job, data: ArrowStream) -> None:
    """Sends the data. If reading it raises, the stream gets no end mark, so the job must fail."""
    assert job.input
    # Passing a reader through Arrow's C interface would turn its exception into another.
    is_reader = isinstance(data, pa.RecordBatchReader)
    reader: pa.RecordBatchReader = data if is_reader else pa.RecordBatchReader.from_stream(data)
    kept = [i for i, field in enumerate(reader.schema) if not _is_row_number(field)]
    schema = pa.schema(list(_without_views(pa.struct([reader.schema[i] for i in kept]))))
    writer = pa.ipc.new_stream(job.input, schema)
    for batch in reader:
        try:
            for part in _slices(batch.select(kept)):
                writer.write_batch(part if part.schema == schema else part.cast(schema))
        except BrokenPipeError:  # The job has ended, and will say why.
            return
    try:
        writer.close()
        job.input.close()
    except BrokenPipeError:
        return


def read(job: Job) -> pa.RecordBatchReader:
    """Returns the job's output. Dropping the reader stops the job."""
    try:
        reader = pa.ipc.open_stream(job.output)
    except BaseException as error:
        with job:
            if isinstance(error, Exception):
                job.finish()
        raise

    def batches() -> Iterator[pa.RecordBatch]:
        with job:
            try:
                yield from reader
            except OSError, pa.ArrowInvalid:  # The stream is cut off, and the job knows why.
                job.finish()
                raise
            job.finish()

    source = batches()
    weakref.finalize(source, job.stop)  # A generator that was never started runs no `with`.
    return pa.RecordBatchReader.from_batches(reader.schema, source)

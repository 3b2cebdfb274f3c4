"""Times reading and writing on a distant S3, and races `import` there against HBase's own tools."""

from collections.abc import Iterator

from bench.columnar import converted
from bench.loading import Arena, Step
from bench.measure import ORDERS, SNAPPY, Bench, Figure
from harness import peers
from harness.oracle import Table
from harness.program import PROGRAM
from harness.records import TIMESTAMP
from harness.s3 import Minio
from harness.s3_cluster import S3Cluster
from harness.s3_proxy import Latency

FILES = 1000


def latency(bench: Bench) -> Iterator[Figure]:
    """Both sides of each ratio pass through the same relay, which adds 30 ms or nothing."""
    workload = bench.sized(ORDERS)
    source = workload.file()
    options = [*workload.options, *SNAPPY.split()]
    parts = bench.scratch / "parts"
    parts.mkdir()
    lines = bench.sized(ORDERS.resized(ORDERS.rows // 5)).file().read_bytes().splitlines(True)
    for number in range(FILES):
        (parts / f"{number}.tsv").write_bytes(b"".join(lines[number::FILES]))
    with Minio() as minio, Latency(minio) as relay:
        bucket = minio.bucket()
        way = [f"--property={key}={value}" for key, value in minio.site(relay.endpoint).items()]
        jobs = {
            "reading one text file": [bucket.put(source, "in.tsv"), "-o", bench.output],
            f"reading {FILES:,} text files": [bucket.put(parts, "parts"), "-o", bench.output],
            "reading one Parquet file": [
                bucket.put(converted(bench, ".parquet"), "in.parquet"),
                "-o",
                bench.output,
            ],
            "writing": [source, "-o", bucket.url("out")],
        }
        for name, words in jobs.items():
            best = {}
            for relay.seconds in 0.0, 0.03:
                label = f"hbulk: {name}, S3 at {relay.seconds * 1000:.0f} ms"
                runs = []
                for _ in range(bench.repeats):
                    bench.best(label, source, [PROGRAM, "build", *words, *options, *way], repeats=1)
                    runs.append(bench.runs.pop(label))
                    for key in bucket.keys("out/"):
                        bucket.delete(key)
                bench.runs[label] = min(runs, key=lambda run: run.seconds)
                best[relay.seconds] = bench.runs[label].seconds
            yield Figure(
                f"time of {name} with 30 ms for each request", best[0.03] / best[0], at_most=1.5
            )


def import_against_peers(bench: Bench) -> Iterator[Figure]:
    """Both read the same object, and load into a cluster on the same store."""
    with (
        Minio() as minio,
        Arena(bench, ORDERS, start=lambda: S3Cluster(minio, timed=True)) as arena,
    ):
        bucket, workload = minio.bucket(), arena.workload
        bucket.put(arena.source, "in.tsv")
        url = bucket.url("in.tsv", "s3a")

        def ours(table: Table) -> Iterator[Step]:
            command = [PROGRAM, "import", url, *workload.options, "--table", table.name]
            yield f"hbulk import: {workload}, on S3", arena.source, [*command, "--conf", arena.conf]

        def stock(table: Table) -> Iterator[Step]:
            files = bucket.url(table.name, "s3a")
            options = (
                f"-Dimporttsv.columns={workload.columns}",
                f"-Dimporttsv.timestamp={TIMESTAMP}",
            )
            job = arena.conf, table.name, arena.source, files, bench.scratch
            commands = {
                "ImportTsv": peers.tuned_import_tsv(*job, *options, copy=url),
                "then completebulkload": peers.complete_bulk_load(arena.conf, files, table.name),
            }
            for name, command in commands.items():
                yield f"{name}: {workload}, on S3", arena.source, command

        ratio = arena.race(stock) / arena.race(ours)
    yield Figure("speed on S3 against ImportTsv and completebulkload", ratio, at_least=6)


CASES = {"s3-latency": latency, "s3-import": import_against_peers}

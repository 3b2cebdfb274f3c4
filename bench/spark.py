"""Races `hbulk_spark.write` against a Spark job in Java, in one session that is already warm."""

import functools
import hashlib
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.inputs import TYPES, fields
from bench.measure import CORES, ORDERS, SNAPPY, Bench, Figure, Run, codec_classes
from harness import HarnessError, spark
from harness.cells import format_splits
from harness.jvm import classpath
from harness.program import PROGRAM
from harness.records import TIMESTAMP
from harness.tools import run

_TUNING = "-XX:+UseParallelGC -XX:+UseTransparentHugePages -Xms2g"
# What HBase's writer needs and Spark lacks. Spark has a Hadoop of its own.
_JARS = ("hbase-", "opentelemetry-", "protobuf-java-2", "caffeine-", "agrona-")


def _peer_classpath(classes: Path) -> str:
    """Compiles SparkPeer.java, which the harness cannot do, as it has no Spark."""
    jars = [jar for jar in classpath().split(os.pathsep) if Path(jar).name.startswith(_JARS)]
    path = os.pathsep.join([str(classes), *jars])
    home = os.environ.get("JAVA_HOME")
    command = [f"{home}/bin/javac" if home else "javac", "-proc:none", "-d", str(classes)]
    command += ["-cp", f"{path}{os.pathsep}{spark.installation()}/jars/*"]
    source = Path(__file__).parent / "java" / "SparkPeer.java"
    run(*command, source)
    return path


def _digest(directory: Path) -> bytes:
    with subprocess.Popen([PROGRAM, "scan", directory], stdout=subprocess.PIPE) as process:
        digest = hashlib.sha256()
        while process.stdout and (text := process.stdout.read(1 << 20)):
            digest.update(text)
    if process.returncode:
        raise HarnessError(f"hbulk cannot scan {directory}")
    return digest.digest()


def _race(bench: Bench, jobs: dict[str, Callable[[], object]]) -> list[float]:
    """Each one's best time. They take turns in the same JVMs, which the first round warms."""
    times: dict[str, list[float]] = {label: [] for label in jobs}
    digests = set()
    for turn in range(1 + bench.repeats):
        for label, job in jobs.items():
            print(label, file=sys.stderr)
            os.sync()
            start = time.perf_counter()
            job()
            times[label].append(time.perf_counter() - start)
            if turn == 0:
                digests.add(_digest(bench.output))
            size, best = bench.remove_output() / 2**20, min(times[label][1:], default=math.nan)
            # The work is done in Spark's processes, whose CPU time and memory are not ours to see.
            bench.runs[label] = Run(label, best, math.nan, math.nan, size, None)
    if len(digests) != 1:
        raise HarnessError("hbulk and the job in Java wrote different cells")
    return [bench.runs[label].seconds for label in jobs]


def against_java_job(bench: Bench) -> Iterator[Figure]:
    """Both are given the split keys, and the same typed Parquet files, and write the same cells."""
    workload, home = bench.sized(ORDERS), bench.scratch / "spark"
    splits = bench.scratch / "splits"
    splits.write_text(format_splits(workload.splits()))
    path = _peer_classpath(home / "classes")
    settings = {
        "spark.master": f"local-cluster[{CORES},1,2048]",
        "spark.executor.memory": "2g",
        "spark.locality.wait": "0",
        "spark.driver.extraClassPath": path,
        "spark.executor.extraClassPath": path,
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.executor.extraJavaOptions": _TUNING,
    }
    with spark.session(home, settings) as session:
        parquet = (home / "orders").as_uri()
        text = session.read.csv(workload.file().as_uri(), fields(TYPES), sep="\t")
        text.repartition(CORES).write.parquet(parquet)
        frame = session.read.parquet(parquet)

        options = [*workload.options, "--compression", "snappy", "--splits", str(splits)]
        jobs: dict[str, Callable[[], object]] = {
            f"hbulk_spark.write: {workload}, snappy": functools.partial(
                spark.driver().write, frame, [*options, "-o", str(bench.output)], str(PROGRAM)
            )
        }
        for name, codec in codec_classes("snappy").items():
            arguments = splits.read_text().splitlines(), TIMESTAMP, codec.java_class
            jobs[f"Spark job in Java: {workload}, {name}"] = functools.partial(
                session._jvm.SparkPeer.write, frame._jdf, *arguments, bench.output.as_uri()
            )
        ours, *peers = _race(bench, jobs)
    command = [PROGRAM, "build", home / "orders", *options, "-o", bench.output]
    native = bench.best(f"hbulk: {workload}, Spark's Parquet files", PROGRAM, command)
    shutil.rmtree(home)
    alone = bench.hbulk(ORDERS, SNAPPY)
    yield Figure("speed against a Spark job in Java", min(peers) / ours, at_least=3)
    yield Figure("time against `hbulk build` of TSV", ours / alone.seconds)
    name = "speed of `hbulk build` of those files, against that job"
    yield Figure(name, min(peers) / native.seconds, at_least=5)


CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {"spark": against_java_job}

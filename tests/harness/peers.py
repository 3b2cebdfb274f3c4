"""Command lines of the programs that hbulk is measured against, each tuned to its best."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.codecs import CODECS, Codec
from harness.jvm import java_command, site

IMPORT_TSV = "org.apache.hadoop.hbase.mapreduce.ImportTsv"
EXPORT_SNAPSHOT = "org.apache.hadoop.hbase.snapshot.ExportSnapshot"
TUNING = ["-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", "-Xms2g", "-Xmn256m"]


def java_writer(
    source: Path,
    output: Path,
    qualifiers: Sequence[str],
    *,
    timestamp: int,
    family: str = "d",
    codec: Codec = CODECS["none"],
    encoding: str = "none",
    bloom: str = "row",
) -> list[str]:
    """JavaWriter.java. A `source` named *.csv is read as quoted CSV."""
    text_format = "csv" if source.suffix == ".csv" else "tsv"
    return java_command(
        "hbulk.JavaWriter",
        *(source, output, text_format, family, ",".join(qualifiers)),
        *(codec.algorithm, encoding, bloom, timestamp),
        flags=TUNING,
        conf_dir=site(codec.settings),
    )


def java_puts(
    conf_dir: Path, table: str, source: Path, qualifiers: Sequence[str], timestamp: int
) -> list[str]:
    """JavaPuts.java."""
    args = source, table, "d", ",".join(qualifiers), timestamp
    return java_command("hbulk.JavaPuts", *args, flags=TUNING, conf_dir=conf_dir)


def hadoop_put(conf_dir: Path, source: Path, target: str) -> list[str]:
    """What `hadoop fs -put` runs, with several files at once and no temporary names."""
    args = "-put", "-d", "-t", 8, source.resolve().as_uri(), target
    return java_command("org.apache.hadoop.fs.FsShell", *args, flags=TUNING, conf_dir=conf_dir)


def complete_bulk_load(conf_dir: Path, directory: str, table: str) -> list[str]:
    """What `hbase completebulkload` runs, with as many calls at once as hbulk makes."""
    return java_command(
        "org.apache.hadoop.hbase.tool.BulkLoadHFilesTool",
        *("-Dhbase.loadincremental.threads.max=16", directory, table),
        flags=TUNING,
        conf_dir=conf_dir,
    )


def pig(conf_dir: Path, script: Path, scratch: Path) -> list[str]:
    """What `pig -x local` runs. It is here for its cells, and is not tuned."""
    settings = {
        "hadoop.tmp.dir": scratch / "hadoop",
        "pig.temp.dir": scratch / "pig",
        "mapreduce.jobtracker.staging.root.dir": scratch / "staging",
        "mapreduce.client.completion.pollinterval": 50,
        "pig.jobcontrol.sleep": 50,
    }
    return java_command(
        "org.apache.pig.Main",
        *(f"-D{name}={value}" for name, value in settings.items()),
        *("-x", "local", "-stop_on_failure", "-logfile", scratch / "pig.log", "-f", script),
        flags=["-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", f"-Duser.home={scratch}"],
        conf_dir=conf_dir,
        pig=True,
    )


def pretty_printer(file: Path, option: str, codec: Codec) -> list[str]:
    """What `hbase hfile OPTION -f FILE` runs."""
    return java_command(
        "org.apache.hadoop.hbase.io.hfile.HFilePrettyPrinter",
        *(option, "-f", file.resolve().as_uri()),
        flags=TUNING,
        conf_dir=site(codec.settings),
    )


def _local_job(scratch: Path) -> list[str]:
    return [
        "-Dfs.defaultFS=file:///",
        "-Dmapreduce.framework.name=local",
        "-Dmapreduce.client.progressmonitor.pollinterval=50",
        "-Dmapreduce.client.completion.pollinterval=50",
        f"-Dhadoop.tmp.dir={scratch}/hadoop",
        f"-Dhbase.fs.tmp.dir={scratch}/hbase",
        f"-Dmapreduce.jobtracker.staging.root.dir={scratch}/staging",
    ]


def export(conf_dir: Path, table: str, output: Path, scratch: Path) -> list[str]:
    """HBase's Export. It does not compress."""
    return table_job(conf_dir, "Export", scratch, table, output.resolve().as_uri())


def export_snapshot_args(snapshot: str, root: Path, scratch: Path) -> list[str]:
    """HDFS and a local disk have no checksum in common."""
    to = ["--copy-to", root.resolve().as_uri(), "--no-checksum-verify"]
    return [*_local_job(scratch), "--snapshot", snapshot, *to]


def table_job(conf_dir: Path, tool: str, scratch: Path, *args: object) -> list[str]:
    """One of HBase's MapReduce jobs over a table, with tasks on every core and large replies."""
    cores = len(os.sched_getaffinity(0))
    tuning = [
        f"-Dmapreduce.local.map.tasks.maximum={cores}",
        f"-Dmapreduce.local.reduce.tasks.maximum={cores}",
        "-Dhbase.client.scanner.caching=10000",
    ]
    return java_command(
        f"org.apache.hadoop.hbase.mapreduce.{tool}",
        *(*_local_job(scratch), *tuning, *args),
        flags=TUNING,
        conf_dir=conf_dir,
    )


def _uri(place: Path | str) -> str:
    return place.resolve().as_uri() if isinstance(place, Path) else place


def import_tsv_args(
    table: str, source: Path | str, output: Path | str, scratch: Path, *options: str
) -> list[str]:
    """ImportTsv's arguments for a local job. The cluster gives it only the table's layout."""
    return [
        *_local_job(scratch),
        f"-Dimporttsv.bulk.output={_uri(output)}",
        *options,
        table,
        _uri(source),
    ]


def tuned_import_tsv(
    conf_dir: Path,
    table: str,
    source: Path,
    output: Path | str,
    scratch: Path,
    *options: str,
    copy: str = "",
) -> list[str]:
    """ImportTsv with the mapper that shuffles lines, a task on every core and no spills.

    `output` may be a URL. Given the URL of a `copy` of the source, it reads that instead.
    """
    cores = len(os.sched_getaffinity(0))
    tuning = [
        "-Dimporttsv.mapper.class=org.apache.hadoop.hbase.mapreduce.TsvImporterTextMapper",
        f"-Dmapreduce.input.fileinputformat.split.minsize={source.stat().st_size // cores + 1}",
        f"-Dmapreduce.local.map.tasks.maximum={cores}",
        f"-Dmapreduce.local.reduce.tasks.maximum={cores}",
        f"-Dmapreduce.task.io.sort.mb={min(1024, 2048 // cores)}",
    ]
    return java_command(
        IMPORT_TSV,
        *import_tsv_args(table, copy or source, output, scratch, *tuning, *options),
        flags=["-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", "-Xms5g", "-Xmx5g"],
        conf_dir=conf_dir,
    )

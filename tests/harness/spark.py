"""Apache Spark with two executor processes, on loopback. It needs requirements-spark.txt."""

import contextlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from harness.jvm import ROOT
from harness.tools import HarnessError

_SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.master.rest.enabled": "false",
}
# A JVM that is not timed starts sooner without the optimising compiler.
_UNTIMED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def installation() -> Path:
    found = importlib.util.find_spec("pyspark")
    if found is None or found.origin is None:
        raise HarnessError("This needs requirements-spark.txt; ./dev test --all installs it.")
    return Path(found.origin).parent


def environment(
    home: Path, settings: Mapping[str, str] | None = None, metastore: bool = True
) -> dict[str, str]:
    """Makes a $SPARK_HOME that takes all that Spark writes, and returns the variables to use it.

    Without `metastore`, it is configured as little as a new installation is.
    """
    (home / "conf").mkdir(parents=True)
    for name in "bin", "jars", "python":
        (home / name).symlink_to(installation() / name)
    (home / "RELEASE").touch()
    url = f"jdbc:derby:;databaseName={home}/metastore;create=true"
    catalog = {
        "spark.sql.warehouse.dir": (home / "warehouse").as_uri(),
        "spark.hadoop.javax.jdo.option.ConnectionURL": url,
        "spark.hadoop.hive.exec.scratchdir": str(home / "hive"),
        "spark.driver.extraJavaOptions": f"{_UNTIMED} -Dderby.stream.error.file={home}/derby.log",
    }
    defaults = _SETTINGS | {
        "spark.local.dir": str(home / "local"),
        "spark.driver.extraJavaOptions": _UNTIMED,
        **(catalog if metastore else {}),
        "spark.executor.extraJavaOptions": _UNTIMED,
        **(settings or {}),
    }
    lines = (f"{key} {value}\n" for key, value in defaults.items())
    (home / "conf" / "spark-defaults.conf").write_text("".join(lines))
    return {
        "SPARK_HOME": str(home),
        "SPARK_CONF_DIR": str(home / "conf"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }


def driver() -> Any:
    """The module hbulk_spark, from the source tree."""
    if (directory := str(ROOT / "python")) not in sys.path:
        sys.path.append(directory)
    return importlib.import_module("hbulk_spark")


@contextlib.contextmanager
def session(home: Path, settings: Mapping[str, str] | None = None) -> Iterator[Any]:
    """A SparkSession, of which a process can have one. It ends with this process at the latest."""
    variables = environment(home, settings)
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    before = dict(os.environ)
    os.environ.update(variables)
    try:
        spark: Any = (
            SparkSession.builder.config("spark.log.level", "ERROR")
            .config("spark.ui.showConsoleProgress", "false")
            .getOrCreate()
        )
    finally:
        os.environ.clear()
        os.environ.update(before)
    context: Any = SparkContext
    try:
        yield spark
    finally:
        spark.stop()
        gateway, context._gateway, context._jvm = context._gateway, None, None
        gateway.shutdown()
        gateway.proc.communicate()  # The JVM ends when its input does.

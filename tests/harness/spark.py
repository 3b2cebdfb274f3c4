"""Apache Spark with two executor processes, on loopback.

Spark 4 needs requirements-spark.txt. Spark 3.5 is installed on demand, which needs micromamba.
"""

import contextlib
import fcntl
import importlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.jvm import BUILD, ROOT
from harness.tools import HarnessError, run

_SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.master.rest.enabled": "false",
}
# A JVM that is not timed starts sooner without the optimising compiler.
UNTIMED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# The oldest Python and Java that Spark 3.5 supports, which long-lived clusters still have.
_OLD_SPARK = "pyspark==3.5.10"
_OLD_RUNTIMES = "python=3.8", "openjdk=8"


@dataclass(frozen=True)
class _Release:
    spark: Path
    scala: str
    python: Path
    java_home: Path | None = None  # None leaves the choice to the caller's variables.


def installation() -> Path:
    found = importlib.util.find_spec("pyspark")
    if found is None or found.origin is None:
        raise HarnessError("This needs requirements-spark.txt; ./dev test --all installs it.")
    return Path(found.origin).parent


def _old_release() -> _Release:
    """Installs Spark 3.5, unless the last installation was of these very packages."""
    root = BUILD / "spark-3.5"
    runtimes, stamp = root / "runtimes", root / "installed"
    packages = " ".join([_OLD_SPARK, *_OLD_RUNTIMES])
    BUILD.mkdir(parents=True, exist_ok=True)
    with (BUILD / "spark.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (stamp.exists() and stamp.read_text() == packages):
            if not shutil.which("micromamba"):
                raise HarnessError("Spark 3.5 needs micromamba, to install its Python and Java.")
            shutil.rmtree(root, ignore_errors=True)
            channel = "--override-channels", "-c", "conda-forge"
            run("micromamba", "create", "-q", "-y", *channel, "-p", runtimes, *_OLD_RUNTIMES)
            # The package stays off every Python's path, as in Apache's own distribution.
            apart = "--no-deps", "--no-compile", "--target", root / "packages"
            run(sys.executable, "-m", "pip", "install", "-q", *apart, _OLD_SPARK)
            bare_python(runtimes / "bin" / "python", root / "python")
            stamp.write_text(packages)
    python = root / "python" / "bin" / "python"
    return _Release(root / "packages" / "pyspark", "2.12", python, java_home=runtimes)


def _release(name: str) -> _Release:
    match name:
        case "4":
            return _Release(installation(), "2.13", Path(sys.executable))
        case "3.5":
            return _old_release()
    raise HarnessError(f'The releases of Spark are "4" and "3.5", not "{name}".')


def bare_python(python: Path, directory: Path) -> Path:
    """Makes and returns a copy of an interpreter that has the standard library alone."""
    run(python, "-m", "venv", "--without-pip", directory)
    return directory / "bin" / "python"


def environment(
    home: Path,
    settings: Mapping[str, str] | None = None,
    metastore: bool = True,
    release: str = "4",
) -> dict[str, str]:
    """Makes a $SPARK_HOME that takes all that Spark writes, and returns the variables to use it.

    Without `metastore`, it is configured as little as a new installation is. The `release`
    "3.5" runs on Java 8, and on a Python 3.8 that has the standard library alone.
    """
    chosen = _release(release)
    (home / "conf").mkdir(parents=True)
    for name in "bin", "jars", "python":
        (home / name).symlink_to(chosen.spark / name)
    (home / "RELEASE").touch()
    url = f"jdbc:derby:;databaseName={home}/metastore;create=true"
    catalog = {
        "spark.sql.warehouse.dir": (home / "warehouse").as_uri(),
        "spark.hadoop.javax.jdo.option.ConnectionURL": url,
        "spark.hadoop.hive.exec.scratchdir": str(home / "hive"),
        "spark.driver.extraJavaOptions": f"{UNTIMED} -Dderby.stream.error.file={home}/derby.log",
    }
    defaults = _SETTINGS | {
        "spark.local.dir": str(home / "local"),
        "spark.driver.extraJavaOptions": UNTIMED,
        **(catalog if metastore else {}),
        "spark.executor.extraJavaOptions": UNTIMED,
        **(settings or {}),
    }
    lines = (f"{key} {value}\n" for key, value in defaults.items())
    (home / "conf" / "spark-defaults.conf").write_text("".join(lines))
    return {
        "SPARK_HOME": str(home),
        "SPARK_CONF_DIR": str(home / "conf"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SCALA_VERSION": chosen.scala,
        "PYSPARK_PYTHON": str(chosen.python),
        **({"JAVA_HOME": str(chosen.java_home)} if chosen.java_home else {}),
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

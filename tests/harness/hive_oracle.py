"""Hive's own classes: its expressions, and its handler for HBase."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import jvm
from harness.tools import HarnessError

_QUICK = ["-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC", "-Duser.language=en"]


def _ask(java: str, jars: str, source: str, request: object) -> Any:
    """Runs one Java source file, which reads a JSON request and prints a JSON reply."""
    command = [java, *jvm.FLAGS, *_QUICK, "-cp", jars, str(jvm.SOURCE / "hive" / source)]
    done = subprocess.run(
        command, input=json.dumps(request), capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode:
        raise HarnessError(f"{source} failed:\n{done.stderr[-4000:]}")
    return json.loads(done.stdout)


def evaluate(schema: Mapping[str, str], lines: Sequence[str], expressions: Sequence[str]) -> Any:
    """For each expression, its `type` and its `values` on the lines, or else Hive's `error`.

    A value is its bytes in Hive's text format, as Latin-1, or else an object with an `error`.
    """
    home = os.environ.get("JAVA_HOME")
    java = str(Path(home, "bin", "java")) if home else "java"
    request = {"names": list(schema), "types": list(schema.values()), "lines": lines}
    jars = jvm.jars("hive/expressions.xml")
    return _ask(java, jars, "HiveExpressions.java", request | {"expressions": expressions})


def cells(
    source: Mapping[str, str], target: Mapping[str, str], lines: Sequence[str]
) -> list[tuple[bytes, ...]]:
    """The row, family, qualifier and value of each cell that Hive makes of a text table's lines.

    `source` and `target` are the properties of the two tables.
    """
    jars = os.pathsep.join([jvm.classpath(), jvm.jars("hive/serde.xml")])
    request = {"source": source, "target": target, "lines": lines}
    reply = _ask(jvm.hbase_java(), jars, "HiveCells.java", request)
    return [tuple(map(bytes.fromhex, cell)) for cell in reply]

"""Runs hbulk as its users do. $HBULK names the program; the default is build/hbulk."""

import json
import os
import random
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.cells import Cell, format_cells, parse_cells, unescape
from harness.jvm import ROOT

PROGRAM = Path(os.environ.get("HBULK", ROOT / "build" / "hbulk")).resolve()

# No run may ask an instance's metadata service, or find the developer's own account. Tests start
# the program in many ways, so this process's environment is changed for all of them to inherit.
AWS_GUARDS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
for _name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[_name]
os.environ.update(AWS_GUARDS)


@dataclass(frozen=True)
class Printed:
    stdout: str
    stderr: str


def hbulk(*args: object, stdin: bytes = b"", status: int = 0) -> Printed:
    """Runs the program, and fails unless it exits with `status`."""
    command = [str(PROGRAM), *map(str, args)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, check=False)
    printed = Printed(done.stdout.decode(), done.stderr.decode(errors="backslashreplace"))
    if done.returncode != status:
        raise AssertionError(
            f"{' '.join(command)}\nexited {done.returncode}, not {status}:\n{printed.stderr}"
        )
    return printed


def scan(*args: object) -> list[Cell]:
    return parse_cells(hbulk("scan", *args).stdout)


def report(command: str, *args: object, status: int = 0) -> Any:
    """What a command prints with --json."""
    return json.loads(hbulk(command, *args, "--json", status=status).stdout)


@dataclass(frozen=True)
class Output:
    """A directory that `hbulk build` made, and the summary that it printed."""

    path: Path
    summary: dict[str, Any]

    @property
    def manifest(self) -> list[dict[str, Any]]:
        return list(json.loads((self.path / "_manifest.json").read_text())["files"])

    @property
    def files(self) -> list[Path]:
        """The HFiles, by family and then in key order."""
        entries = sorted(self.manifest, key=lambda f: (f["family"], unescape(f["first_row"])))
        return [self.path / entry["path"] for entry in entries]

    @property
    def splits(self) -> list[bytes]:
        path = self.path / "_splits"
        return list(map(unescape, path.read_text().splitlines())) if path.exists() else []

    def scan(self, *options: object) -> list[Cell]:
        return scan(self.path, *options)

    def contents(self) -> dict[Path, bytes]:
        paths = filter(Path.is_file, self.path.rglob("*"))
        return {path.relative_to(self.path): path.read_bytes() for path in paths}


def build(output: Path, *args: object, stdin: bytes = b"") -> Output:
    printed = hbulk("build", *args, "-o", output, "--json", stdin=stdin)
    return Output(output, json.loads(printed.stdout))


def build_cells(output: Path, cells: Iterable[Cell], *options: object) -> Output:
    """Gives the cells to `build --format cells`, in shuffled order."""
    lines = format_cells(cells).encode().splitlines(keepends=True)
    random.Random(len(lines)).shuffle(lines)
    return build(output, "-", "--format", "cells", *options, stdin=b"".join(lines))

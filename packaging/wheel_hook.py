"""Puts the program into the wheel, with the functions that are made from its options.

$HBULK_TREE names an installed tree of the program, and $HBULK_PLATFORM the tag of the systems that
it runs on. Without them, this builds the program for this machine.
"""

import os
import runpy
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _build_tree(source: Path, work: Path) -> Path:
    build, tree = work / "build", work / "tree"
    for words in (
        ["-S", source, "-B", build],
        ["--build", build, "--parallel", os.process_cpu_count(), "--target", "hbulk_man_page"],
        ["--install", build, "--prefix", tree, "--component", "program", "--strip"],
    ):
        subprocess.run(["cmake", *map(str, words)], check=True)
    return tree


class ProgramHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._work = tempfile.TemporaryDirectory()
        source, work = Path(self.root), Path(self._work.name)
        given = os.environ.get("HBULK_TREE")
        tree = Path(given).resolve() if given else _build_tree(source, work)
        write = runpy.run_path(str(source / "packaging/python_commands.py"))["commands_module"]
        (work / "_commands.py").write_text(write(tree / "bin/hbulk"))
        build_data["force_include"] |= {
            str(tree): "hbulk/program",
            str(work / "_commands.py"): "hbulk/_commands.py",
        }
        platform = os.environ.get("HBULK_PLATFORM", sysconfig.get_platform().replace("-", "_"))
        build_data |= {"pure_python": False, "tag": f"py3-none-{platform}"}

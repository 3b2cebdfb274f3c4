"""The Python package, installed around the program under test."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

from harness.jvm import ROOT
from harness.program import PROGRAM
from harness.tools import run


def python_package(scratch: Path) -> Any:
    """Returns the module hbulk. It is installed in scratch/site, which joins sys.path."""
    tree, site = scratch / "tree", scratch / "site"
    run("cmake", "--install", PROGRAM.parent, "--prefix", tree, "--component", "program")
    alone = ["--no-deps", "--no-build-isolation", "--no-index", "--target", site, ROOT]
    run(sys.executable, "-m", "pip", "install", *alone, env={**os.environ, "HBULK_TREE": str(tree)})
    sys.path.insert(0, str(site))
    return importlib.import_module("hbulk")

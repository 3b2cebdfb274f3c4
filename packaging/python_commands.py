"""Writes the module hbulk._commands from the program's own table of options."""

import json
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_HEAD = '''"""The package's functions. The build writes this module from `hbulk --options`."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from pyarrow import RecordBatchReader

from hbulk import _calls, _results
from hbulk._calls import AnyPath, Data, Paths
'''


@dataclass(frozen=True)
class _Function:
    name: str
    result: str
    argument: str = ""
    about_argument: str = ""
    left_out: tuple[str, ...] = ("--json",)


_DATA = "data: Data | None = None", "Paths, or a table or stream with Arrow's stream interface"
_PATHS = "paths: Paths | None = None", "HFiles, or directories of them"
_FUNCTIONS = {
    "build": _Function("build", "_results.BuildResult", *_DATA),
    "import": _Function("import_", "_results.ImportResult", *_DATA),
    "load": _Function("load", "_results.LoadResult", "directory: AnyPath", "What to load"),
    "compact": _Function("compact", "_results.CompactResult", *_PATHS),
    "copy": _Function("copy", "_results.CopyResult"),
    "diff": _Function("diff", "_results.DiffResult", *_DATA),
    # It always returns Arrow batches, so the options that choose another output are left out.
    "scan": _Function(
        "scan", "RecordBatchReader", *_PATHS, ("--format", "--output", "--overwrite", "--count")
    ),
}
# The types of options' values, by the placeholder that the help has. Any other value is a str.
_TYPES = {
    r"N|SECONDS|MS": "int",
    r"SIZE|N\|N%\|all": "int | str",
    r"FILE|DIR": "AnyPath",
    r"KEY": "str | bytes",
    r"TIME": "int | str | datetime",
    r"KEY=VALUE": "Mapping[str, object] | str",
    r"SPEC|FIELDS|ADDRESSES|.*\.\.\.'?": "str | Sequence[str]",
}


def _type_of(option: dict[str, Any]) -> str:
    placeholder = option["placeholder"]
    if option["kind"] == "flag":
        return "bool"
    if re.fullmatch(r"[a-z0-9]+(\|[a-z0-9]+)+", placeholder):
        hint = f"Literal{placeholder.split('|')}"
    else:
        hint = next((t for form, t in _TYPES.items() if re.fullmatch(form, placeholder)), "str")
    if option["kind"] == "repeated":
        hint = f"{hint} | Sequence[{hint}]"
    return f"bool | {hint}" if option["optional_value"] else hint


def _source_of(function: _Function, command: dict[str, Any]) -> str:
    parameters = [function.argument, "*"] if function.argument else ["*"]
    notes = {function.argument.partition(":")[0]: function.about_argument}
    for option in command["options"]:
        if option["name"].startswith("--") and option["name"] not in function.left_out:
            keyword = option["name"].removeprefix("--").replace("-", "_")
            parameters.append(f"{keyword}: {_type_of(option)} | None = None")
            notes[keyword] = option["help"]
    arguments = "".join(f"    {name}: {note}.\n" for name, note in notes.items() if name)
    text = f"{command['summary']}.\n\nArgs:\n{arguments}".replace("\\", "\\\\").replace('"', '\\"')
    body = f'"""{text}"""\nreturn _calls.{function.name}(**locals())\n'
    signature = "".join(f"    {parameter},\n" for parameter in parameters)
    head = f"def {function.name}(\n{signature}) -> {function.result}:"
    return f"\n\n{head}\n{textwrap.indent(body, '    ')}"


def commands_module(program: Path) -> str:
    commands = json.loads(subprocess.check_output([program, "--options"]))
    return _HEAD + "".join(_source_of(one, commands[name]) for name, one in _FUNCTIONS.items())

"""Runs the program once."""

import contextlib
import datetime
import fcntl
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Self

from hbulk._errors import Error, error_of
from hbulk_launcher import PROGRAM

_DIFFERENT = 4  # The exit status of a diff that has found differences.
_PIPE_SIZE = 1 << 20


def _as_toml(name: str, value: object) -> str:
    match value:
        case bool() | int() | float():
            return json.dumps(value)
        case str():
            escaped = re.sub(r'[\0-\x1f\x7f"\\]', lambda found: f"\\u{ord(found[0]):04x}", value)
            return f'"{escaped}"'
        case os.PathLike():
            return _as_toml(name, os.fsdecode(value))
        case bytes():
            return _as_toml(name, "".join(f"\\x{byte:02X}" for byte in value))
        case datetime.datetime() if value.tzinfo:
            return _as_toml(name, value.isoformat(timespec="milliseconds"))
        case datetime.datetime():
            raise ValueError(f"{name} has no time zone; give it a tzinfo")
        case Mapping():
            return _as_toml(name, [f"{key}={entry}" for key, entry in value.items()])
        case Sequence():
            return f"[{', '.join(_as_toml(name, entry) for entry in value)}]"
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def _job_file(options: Mapping[str, object]) -> bytes:
    return "".join(
        f"{name.replace('_', '-')} = {_as_toml(name, value)}\n"
        for name, value in options.items()
        if value is not None
    ).encode()


class Job:
    """A running command. Leaving a `with` block stops it, if it has not ended.

    The options travel in a job file that has no name, so no password shows among the processes.
    """

    def __init__(
        self, command: str, options: Mapping[str, object], *, is_fed: bool = False
    ) -> None:
        with tempfile.TemporaryFile(buffering=0) as file:
            file.write(_job_file(options))
            self._job_path = f"/dev/fd/{file.fileno()}"
            self._process = subprocess.Popen(
                [PROGRAM, command, "--job", self._job_path],
                stdin=subprocess.PIPE if is_fed else None,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[file.fileno()],
                env={**os.environ, "HBULK_EVENTS": "json"},
            )
        assert self._process.stdout
        self.input, self.output = self._process.stdin, self._process.stdout
        with contextlib.suppress(PermissionError):  # The usual size only costs some speed.
            fcntl.fcntl(self.input or self.output, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
        self._failure: dict[str, Any] | None = None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        try:
            self._listener.start()
        except BaseException:  # Such as Ctrl-C, before any `with` block could stop the job.
            self._process.terminate()
            self._process.wait()
            raise

    def _listen(self) -> None:
        assert self._process.stderr
        shows_progress = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
        drawn = 0
        for line in self._process.stderr:
            try:
                event = json.loads(line)
            except ValueError:  # A database's driver may print as it pleases.
                event = {"note": line.decode(errors="replace")}
            match event:
                case {"error": failure}:
                    self._failure = failure
                case {"progress": text} if shows_progress:
                    _show(f"\r{text:{drawn}}")
                    drawn = max(drawn, len(text))
                case {"note": text}:
                    _show(f"\r{'':{drawn}}\r{text}" if drawn else text)
                    drawn = 0
        if drawn:
            _show(f"\r{'':{drawn}}\r")

    def finish(self) -> bytes:
        """Waits for the end. Returns what is left of the output, or raises the job's failure."""
        printed = self.output.read()
        status = self._process.wait()
        self._listener.join()
        if status not in (0, _DIFFERENT):
            raise self._error(status)
        return printed

    def _error(self, status: int) -> Error:
        if self._failure is None:
            cause = f"hbulk ended with the status {status}, and did not say why"
            return error_of({"kind": "killed", "message": cause, "cause": cause})
        failure = self._failure
        if failure["file"] == self._job_path:  # The caller has never seen that file.
            message = failure["message"].partition(": ")[2]
            failure |= {"message": message, "file": None, "line": None}
        return error_of(failure)

    def stop(self) -> None:
        """Lets a job that is still running clean up. A second Ctrl-C kills it."""
        try:
            self._process.terminate()
            self.output.close()
            self._process.wait()
        finally:
            self._process.kill()
            self._process.wait()
            self._listener.join()
            for pipe in self.input, self._process.stderr:
                with contextlib.suppress(BrokenPipeError):
                    if pipe:
                        pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.stop()
        is_partial = self._failure is not None and self._failure["kind"] == "partial"
        if self._failure and is_partial and error is not None and not isinstance(error, Error):
            error.add_note(self._failure["message"])


def _show(text: str) -> None:
    # The listener must go on reading, or the program would block.
    with contextlib.suppress(OSError, ValueError):
        if sys.stderr:
            print(text, end="", file=sys.stderr, flush=True)

"""Runs the machine's own programs."""

import subprocess


class HarnessError(Exception):
    """A server or a tool could not be built or started, or refused a request."""


def run(*words: object, env: dict[str, str] | None = None) -> None:
    command = list(map(str, words))
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise HarnessError(f"The harness needs {words[0]}; ./dev test installs it.") from None
    if done.returncode:
        raise HarnessError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")

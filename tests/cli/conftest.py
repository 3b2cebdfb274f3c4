import contextlib
import functools
from pathlib import Path

import pytest

from harness import program
from harness.databases import DATABASES
from harness.records import TIMESTAMP


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def started():
    """Starts each database once, on first use."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda name: stack.enter_context(DATABASES[name]()))


@pytest.fixture
def database(request, started, monkeypatch):
    """The database that the test's parameter names, without a table t."""
    monkeypatch.delenv("HBULK_ODBC_PASSWORD", raising=False)
    database = started(request.param)
    database.execute("DROP TABLE IF EXISTS t;")
    return database


@pytest.fixture
def values():
    """Builds a file of the given text, and returns {"row family:qualifier": value}."""

    def values(name, text, *options):
        Path(name).write_bytes(text.encode())
        cells = program.build(Path("out"), name, "--overwrite", *options).scan()
        return {(b"%s %s:%s" % cell[:3]).decode(): cell.value.decode() for cell in cells}

    return values


@pytest.fixture
def built():
    """Builds a file of the given text or bytes, at the fixed timestamp."""

    def built(name, data, *options):
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return program.build(Path("out"), name, "--overwrite", "--timestamp", TIMESTAMP, *options)

    return built


@pytest.fixture
def refusal():
    """The message with which a build of the given text or bytes stops, leaving no output."""

    def refusal(name, data, *options, status=1):
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        before = set(Path().iterdir())
        message = program.hbulk("build", name, "-o", "refused", *options, status=status).stderr
        assert set(Path().iterdir()) == before
        return message

    return refusal

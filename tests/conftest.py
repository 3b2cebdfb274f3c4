import signal
from pathlib import Path

import pytest

from harness.package import python_package

# A shell starts a background job with SIGINT ignored, and hbulk would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def public_data():
    """Other people's files, which are not part of the project."""
    path = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip(f"the public test data is not at {path}")
    return path


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The module hbulk."""
    return python_package(tmp_path_factory.mktemp("package"))

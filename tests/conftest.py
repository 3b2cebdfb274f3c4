import pytest

from harness.package import python_package


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The module hbulk."""
    return python_package(tmp_path_factory.mktemp("package"))

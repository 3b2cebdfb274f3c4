"""A real HBase for the tests to ask, and the Java peers for the benchmarks to race."""

from harness.cells import Cell
from harness.cluster import Cluster, Standalone
from harness.oracle import Layout, Oracle
from harness.tools import HarnessError

__all__ = ["Cell", "Cluster", "HarnessError", "Layout", "Oracle", "Standalone"]

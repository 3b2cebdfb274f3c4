"""A throwaway HBase, on HDFS or on the local disk."""

import contextlib
from collections.abc import Iterator

from harness.hdfs import SUPERUSER, Hdfs
from harness.jvm import LIFETIME, Service

STUMBLING = {"coprocessor$1": "|hbulk.Stumble|1001|"}  # The attributes of a table that can.


class _HBase(Service):
    """On loopback, and ready on return. It ends with this process at the latest."""

    def __init__(
        self, name: str, lifetime: int, release: str | None = None, timed: bool = False
    ) -> None:
        super().__init__(name)
        self.conf_dir = self.scratch / "conf"
        self.conf_dir.mkdir()
        self._launch(lifetime, release, timed)
        self.addresses = self._await_addresses()

    def _launch(self, lifetime: int, release: str | None, timed: bool) -> None:
        args = self.scratch / "data", self.conf_dir
        self._start(lifetime, *args, conf_dir=self.conf_dir, release=release, timed=timed)


class Standalone(_HBase):
    """One process on the local file system. `addresses` has the keys zookeeper and rootdir."""

    def __init__(self, lifetime: int = LIFETIME) -> None:
        super().__init__("Standalone", lifetime)


class SpreadCluster(_HBase):
    """Four DataNodes on hosts of their own, three of which have a region server.

    A block has one replica. `conf_dir` and `addresses` are as a Cluster's.
    """

    def __init__(self, lifetime: int = LIFETIME) -> None:
        super().__init__("SpreadCluster", lifetime)


class Cluster(_HBase):
    """Two region servers on HDFS. One that is `timed` runs at full speed, and rereads no file.

    `conf_dir` holds the site files for clients; `addresses` has the keys zookeeper, master, hdfs,
    webhdfs and rootdir. Compactions are off, so that reads are served from the files as loaded.
    """

    def __init__(
        self, lifetime: int = LIFETIME, *, release: str | None = None, timed: bool = False
    ) -> None:
        super().__init__("Cluster", lifetime, release, timed)
        self.hdfs = Hdfs(self.addresses["webhdfs"], SUPERUSER)
        self._gateways: dict[tuple[str, ...], str] = {}

    def checksum_failures(self) -> int:
        """The blocks whose checksum has failed in the servers. No answer would show them."""
        return int(self.call("checksum_failures"))

    def add_user(self, name: str) -> Hdfs:
        """HDFS as an ordinary user sees it, who may write to a home directory and nowhere else."""
        user = Hdfs(self.addresses["webhdfs"], name)
        self.hdfs.call("PUT", user.home, "MKDIRS")
        self.hdfs.call("PUT", user.home, "SETOWNER", owner=name, group=name)
        return user

    def leftovers(self, user: Hdfs) -> list[str]:
        """The user's staging directories: hbulk's own, and those of HBase's bulk-load tokens."""
        places = {user.home: ".hbulk", self.addresses["rootdir"] + "/staging": f"{user.user}__"}
        return [
            f"{place}/{name}"
            for place, prefix in places.items()
            for name in self.hdfs.entries(place)
            if name.startswith(prefix)
        ]

    def thrift(self, *options: str) -> str:
        """The address of a Thrift2 gateway, started on first use with --compact or --framed."""
        if options not in self._gateways:
            self._gateways[options] = self.call("thrift", options=" ".join(options))
        return self._gateways[options]

    def start_server(self) -> str:
        """Adds a region server, and returns its name."""
        return str(self.call("start_server"))

    def kill_server(self, server: str) -> None:
        self.call("kill_server", server=server)

    @contextlib.contextmanager
    def stumbling(self, how: str) -> Iterator[None]:
        """Within it, a STUMBLING table must once "pause", "fail" or "die": see Stumble.java."""
        self.call("stumble", how=how)
        try:
            yield
        finally:
            unused = self.call("stumble", how="")
        assert not unused, "no server stumbled"

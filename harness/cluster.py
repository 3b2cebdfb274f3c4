"""A throwaway HBase on HDFS."""

from harness.jvm import Service


class Cluster(Service):
    """Two region servers on loopback, ready on return. It ends with this process at the latest.

    `conf_dir` holds the site files for clients; `addresses` has the keys zookeeper, master,
    hdfs and webhdfs. Compactions are off, so that reads are served from the files as loaded.
    """

    def __init__(self, lifetime: int = 1800) -> None:
        super().__init__("Cluster")
        self.conf_dir = self.scratch / "conf"
        self._start(lifetime, self.scratch / "data", self.conf_dir)
        try:
            self.addresses: dict[str, str] = self.call("addresses")
        except BaseException:
            self.close()
            raise

    def checksum_failures(self) -> int:
        """The blocks whose checksum has failed in the servers. No answer would show them."""
        return int(self.call("checksum_failures"))

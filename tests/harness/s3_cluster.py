"""A throwaway HBase whose root is on S3."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from harness.cluster import Cluster
from harness.jvm import LIFETIME, site_xml
from harness.s3 import Minio

# The attributes of a table with either store file tracker. Without them a table has FILE.
# Under FILE, a load with a bulk token leaves a second copy, which `Table.stored_cells` counts.
TRACKERS = {name: {"hbase.store.file-tracker.impl": name} for name in ("FILE", "DEFAULT")}


class S3Cluster(Cluster):
    """A Cluster with its root at `root` in `bucket`, through S3A. Its logs stay on HDFS.

    The core-site.xml of `conf_dir` has the fs.s3a keys, so an Oracle and the peers that are given
    that directory can reach S3 too.
    """

    def __init__(self, minio: Minio, lifetime: int = LIFETIME, *, timed: bool = False) -> None:
        self.minio, self.bucket = minio, minio.bucket()
        super().__init__(lifetime, timed=timed)
        _extend(self.conf_dir / "core-site.xml", self._s3a())

    def conf_with(self, settings: Mapping[str, str]) -> Path:
        """A copy of `conf_dir` with more in its core-site.xml, such as a proxy's endpoint."""
        copy = self.conf_dir.copy_into(tempfile.mkdtemp(dir=self.scratch))
        _extend(copy / "core-site.xml", settings)
        return copy

    def _s3a(self) -> dict[str, str]:
        return self.minio.site() | {"fs.s3a.buffer.dir": str(self.scratch / "s3a")}

    def _launch(self, lifetime: int, release: str | None, timed: bool) -> None:
        # For a source in another bucket a store reads the site files anew, and ignores the
        # server's own settings. Without these keys there, it would look for an instance's role.
        servers = self.scratch / "servers"
        servers.mkdir()
        (servers / "core-site.xml").write_text(site_xml(self._s3a()))
        args = self.scratch / "data", self.conf_dir, self.bucket.url("root", "s3a")
        self._start(lifetime, *args, conf_dir=servers, timed=timed)


def _extend(site: Path, settings: Mapping[str, str]) -> None:
    entries = ElementTree.parse(site).iterfind("property")
    old = {entry.findtext("name", ""): entry.findtext("value", "") for entry in entries}
    site.write_text(site_xml({**old, **settings}))

"""A cluster as companies run theirs, on loopback."""

import contextlib
import itertools
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.certificates import PASSWORD, Authority
from harness.jvm import LIFETIME, Service, site_xml
from harness.secure import (
    ACCESS,
    KERBEROS,
    KERBEROS_SERVERS,
    KEYTAB_KEYS,
    REALM,
    TOKENS,
    TUNING,
    Account,
    SecureCluster,
)
from harness.tools import run

# These measure a table's size for its quota, by default only once in some minutes.
_QUOTA_CHORES = (
    "regionserver.quotas.fs.utilization",
    "regionserver.quotas.region.size.reporting",
    "master.quotas.observer",
)


@dataclass(frozen=True)
class StoredFile:
    """How HDFS holds a file."""

    path: str
    encrypted: bool
    erasure_coded: bool
    media: list[str]  # Of each replica of the first block, such as DISK or SSD.


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


class _HBase(Service):
    def __init__(self, settings: Path, krb5_conf: Path, lifetime: int) -> None:
        super().__init__("ProductionHBase")
        self._start(lifetime, krb5_conf, conf_dir=settings)
        self.addresses = self._await_addresses()


class StrictZooKeeper(Service):
    """A ZooKeeper that demands Kerberos, with a copy of the znodes that lead to a cluster.

    `addresses` has the keys plain and tls. The latter demands a client certificate too.
    """

    def __init__(self, cluster: ProductionCluster) -> None:
        super().__init__("StrictZooKeeper")
        keytab = cluster.add_principal("zookeeper/localhost")
        identity = cluster.authority.issue("zookeeper").pkcs12
        source = cluster.hbase.addresses["zookeeper"]
        self._start(
            LIFETIME, source, cluster.krb5_conf, keytab, identity, PASSWORD, cluster.trust_store
        )
        self.addresses = self._await_addresses()


class ProductionCluster(SecureCluster):
    """Two NameNodes, three DataNodes, Hadoop's KMS and three region servers, under Kerberos.

    HDFS and HBase run as users of their own, in a JVM each. HDFS has only HTTPS, with a JKS trust
    store, and HBase's root is an encryption zone. HBase has access control and quotas.
    """

    def __init__(self, lifetime: int = LIFETIME) -> None:
        Service.__init__(self, "ProductionHdfs")
        self.keytab = self.scratch / "servers.keytab"
        self.authority = Authority(self.scratch / "authority")
        self._numbers = itertools.count()
        own = self.scratch / "servers"
        own.mkdir()
        kms_port, *ports = free_ports(5)
        self.name_nodes = [f"localhost:{port}" for port in ports[2:]]  # Their HTTPS addresses.
        self.trust_store = self.scratch / "trust.jks"
        self._settings = (
            KERBEROS
            | self._hdfs_settings(ports)
            | {
                "hadoop.security.key.provider.path": f"kms://http@localhost:{kms_port}/kms",
                "hbase.rootdir": "hdfs://prod/hbase",
            }
        )
        servers = self._set_up_certificates(own, tls=False) | TUNING | KERBEROS_SERVERS
        servers |= dict.fromkeys(KEYTAB_KEYS.split(), str(self.keytab)) | {
            "dfs.datanode.kerberos.principal": self._settings["dfs.namenode.kerberos.principal"],
            "dfs.namenode.acls.enabled": "true",
            "hbase.coprocessor.region.classes": f"{TOKENS},{ACCESS}",
            "hbase.quota.enabled": "true",
            "hbase.lease.recovery.first.pause": "100",
            "hbase.lease.recovery.pause": "100",
        }
        for gateway, what in itertools.product(("httpfs", "knox"), ("users", "hosts")):
            servers[f"hadoop.proxyuser.{gateway}.{what}"] = "*"
        for chore, when in itertools.product(_QUOTA_CHORES, ("delay", "period")):
            servers[f"hbase.{chore}.chore.{when}"] = "1000"
        self._trust_by_jks()
        (own / "core-site.xml").write_text(site_xml(servers | self._settings))
        (own / "ssl-client.xml").write_text(site_xml(self._settings))
        self._set_up_kms(own, kms_port)
        self._start(lifetime, self.scratch, conf_dir=own)
        self.addresses = self._await_addresses()
        self.krb5_conf = self.kerberos_settings()
        try:
            self.hbase = _HBase(own, self.krb5_conf, lifetime)
        except BaseException:
            Service.close(self)
            raise
        host, port = self.hbase.addresses["zookeeper"].split(":")
        self._settings |= {
            "hbase.zookeeper.quorum": host,
            "hbase.zookeeper.property.clientPort": port,
        }
        self.conf_dir = self.site({})

    @staticmethod
    def _hdfs_settings(ports: list[int]) -> dict[str, str]:
        keys = itertools.product(("rpc", "https"), ("nn0", "nn1"))
        failover = "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
        return {
            "fs.defaultFS": "hdfs://prod",
            "dfs.nameservices": "prod",
            "dfs.ha.namenodes.prod": "nn0,nn1",
            **{
                f"dfs.namenode.{kind}-address.prod.{node}": f"localhost:{port}"
                for (kind, node), port in zip(keys, ports, strict=True)
            },
            "dfs.client.failover.proxy.provider.prod": failover,
            "dfs.namenode.kerberos.principal": f"hdfs/_HOST@{REALM}",
            "dfs.http.policy": "HTTPS_ONLY",
            "dfs.data.transfer.protection": "authentication",
            "dfs.replication": "2",
        }

    def _trust_by_jks(self) -> None:
        store = self.trust_store
        entry: list[object] = ["-importcert", "-noprompt", "-file", self.authority.pem]
        run("keytool", *entry, "-keystore", store, "-storetype", "jks", "-storepass", PASSWORD)
        self._settings |= {
            "ssl.client.truststore.location": str(store),
            "ssl.client.truststore.type": "jks",
        }

    def _set_up_kms(self, own: Path, port: int) -> None:
        settings = {
            "http.host": "localhost",
            "http.port": str(port),
            "key.provider.uri": f"jceks://file@{self.scratch}/kms.keystore",
            "authentication.type": "kerberos",
            "authentication.kerberos.keytab": str(self.keytab),
            "authentication.kerberos.principal": "HTTP/localhost",
            "authentication.kerberos.name.rules": "DEFAULT",
        }
        for user, what in itertools.product(("hdfs", "hbase", "httpfs"), ("users", "hosts")):
            settings[f"proxyuser.{user}.{what}"] = "*"
        (own / "kms-site.xml").write_text(
            site_xml({f"hadoop.kms.{k}": v for k, v in settings.items()})
        )
        uses = "MANAGEMENT", "GENERATE_EEK", "DECRYPT_EEK", "READ"
        (own / "kms-acls.xml").write_text(site_xml({f"default.key.acl.{use}": "*" for use in uses}))

    def grant(self, user: Account, letters: str, scope: str) -> None:
        self.hbase.call("grant", user=user.name, letters=letters, scope=scope)

    def checksum_failures(self) -> int:
        return int(self.hbase.call("checksum_failures"))

    def files_in(self, directory: str) -> list[StoredFile]:
        """Every file below a directory, but for the empty ones."""
        return [StoredFile(**file) for file in self.call("files_in", path=directory)]

    def limit_space(self, table: str, size: int) -> None:
        """Gives a table a space quota."""
        self.hbase.call("limit_space", table=table, size=str(size))

    def restart_server(self, server: str) -> None:
        """Kills a region server, and starts another."""
        self.hbase.call("restart_server", server=server)

    @contextlib.contextmanager
    def without_name_node(self) -> Iterator[None]:
        """Stops the active NameNode. The other takes over at the end."""
        self.call("stop_name_node")
        try:
            yield
        finally:
            self.call("fail_over")

    @contextlib.contextmanager
    def without_data_node(self) -> Iterator[None]:
        """Within it, a DataNode is dead, though the NameNodes have yet to notice."""
        self.call("stop_data_node")
        try:
            yield
        finally:
            self.call("start_data_node")

    def close(self) -> None:
        if hasattr(self, "hbase"):
            self.hbase.close()
        super().close()

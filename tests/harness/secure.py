"""A throwaway KDC, and HBase on HDFS under Kerberos, TLS or both."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.certificates import PASSWORD, Authority
from harness.jvm import LIFETIME, Service, site_xml
from harness.oracle import Oracle
from harness.tools import run

REALM = "EXAMPLE.COM"
LEVELS = {"authentication": "auth", "integrity": "auth-int", "privacy": "auth-conf"}  # In SASL.

_SERVER = f"hbase/_HOST@{REALM}"
_WEB = f"HTTP/localhost@{REALM}"
ACCESS = "org.apache.hadoop.hbase.security.access.AccessController"
TOKENS = "org.apache.hadoop.hbase.security.token.TokenProvider"

# What clients are told of a cluster under Kerberos, all but its protection.
KERBEROS = {
    "hadoop.security.authentication": "kerberos",
    "dfs.namenode.kerberos.principal": _SERVER,
    "hbase.security.authentication": "kerberos",
    "hbase.master.kerberos.principal": _SERVER,
    "hbase.regionserver.kerberos.principal": _SERVER,
    "hbase.thrift.kerberos.principal": _SERVER,
}
KERBEROS_SERVERS = {
    "hadoop.http.authentication.type": "kerberos",  # Or else WebHDFS believes user.name.
    "hadoop.http.authentication.kerberos.principal": _WEB,
    "dfs.web.authentication.kerberos.principal": _WEB,
    "dfs.datanode.kerberos.principal": _SERVER,
    "dfs.block.access.token.enable": "true",
    "ignore.secure.ports.for.testing": "true",
    "hadoop.proxyuser.hbase.hosts": "*",  # The Thrift gateway acts for its callers.
    "hadoop.proxyuser.hbase.users": "*",
    "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
    "hbase.security.authorization": "true",
    "hbase.coprocessor.master.classes": ACCESS,
    "hbase.coprocessor.regionserver.classes": ACCESS,
}
KEYTAB_KEYS = """hadoop.http.authentication.kerberos.keytab dfs.web.authentication.kerberos.keytab
    dfs.namenode.keytab.file dfs.datanode.keytab.file hbase.master.keytab.file
    hbase.regionserver.keytab.file hbase.thrift.keytab.file"""
# As in Cluster.java, which gives the reasons.
TUNING = {
    "hbase.wal.provider": "filesystem",
    "hbase.regionserver.compaction.enabled": "false",
    "hbase.hstore.blockingStoreFiles": "1000",
    "hbase.assignment.dispatch.wait.msec": "5",
    "hbase.procedure.remote.dispatcher.delay.msec": "5",
    "hbase.master.event.waiting.time": "10",
    "hbase.snapshot.master.wakeMillis": "20",
    "hbase.snapshot.region.wakefrequency": "20",
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": "2",
    "dfs.client.block.write.locateFollowingBlock.retries": "13",
}
_SITE_FILES = {
    "fs": "core-site",
    "hadoop": "core-site",
    "dfs": "hdfs-site",
    "ssl": "ssl-client",
    "yarn": "yarn-site",
}


@dataclass(frozen=True)
class Account:
    """An ordinary user, with a home in HDFS and no grant."""

    name: str
    keytab: Path

    @property
    def principal(self) -> str:
        return f"{self.name}@{REALM}"

    @property
    def options(self) -> list[object]:
        return ["--keytab", self.keytab, "--principal", self.principal]


@dataclass(frozen=True)
class Call:
    """What a region server saw of a bulk-load call. A text is empty if there was no such thing."""

    qop: str  # One of LEVELS' values.
    certificate: str  # The subject of the client's.
    token: str  # The HDFS delegation token, as WebHDFS spells it.
    password: str  # Of that token, in hex.
    modes: list[str]  # Of the staged files, in octal.


class SecureCluster(Service):
    """Two region servers on HDFS, on loopback, and ready on return.

    `protection` lists the levels that the servers offer; with none they do without Kerberos,
    though the KDC runs. With `tls` they take nothing but TLS, with a client certificate, and HTTPS.
    Without it WebHDFS has both HTTP and HTTPS, and `conf_dir` leads clients to HTTP. `addresses`
    has the keys kdc, zookeeper, master, hdfs, http, https and rootdir.
    """

    def __init__(
        self, *protection: str, tls: bool = False, timed: bool = False, lifetime: int = LIFETIME
    ) -> None:
        super().__init__("SecureCluster")
        self.keytab = self.scratch / "servers.keytab"
        self.authority = Authority(self.scratch / "authority")
        self.client = self.authority.issue("client")
        self._settings = {"dfs.replication": "1"}
        self._numbers = itertools.count()

        servers = TUNING | dict.fromkeys(KEYTAB_KEYS.split(), str(self.keytab))
        servers["hbase.master.init.timeout.localHBaseCluster"] = "120000"  # To fail sooner.
        servers["hbase.hstore.bulkload.verify"] = str(not timed)
        observers = [] if timed else ["hbulk.Witness"]
        if protection:
            self._settings |= KERBEROS | {"hbase.rpc.protection": ",".join(protection)}
            servers |= KERBEROS_SERVERS
            observers += [TOKENS, ACCESS]
        servers["hbase.coprocessor.region.classes"] = ",".join(observers)
        own = self.scratch / "servers"
        own.mkdir()
        servers |= self._set_up_certificates(own, tls)
        (own / "core-site.xml").write_text(site_xml(self._settings | servers))

        self._start(lifetime, self.scratch, conf_dir=own, timed=timed)
        self.addresses = self._await_addresses()
        host, port = self.addresses["zookeeper"].split(":")
        self._settings |= {
            "fs.defaultFS": self.addresses["hdfs"],
            "dfs.namenode.http-address": self.addresses["http"],
            "dfs.namenode.https-address": self.addresses["https"],
            "hbase.rootdir": self.addresses["rootdir"],
            "hbase.zookeeper.quorum": host,
            "hbase.zookeeper.property.clientPort": port,
        }
        self.conf_dir = self.site({})
        self.krb5_conf = self.kerberos_settings()

    def _set_up_certificates(self, own: Path, tls: bool) -> dict[str, str]:
        """Adds to what all are told, and returns what is for the servers alone."""
        identity = str(self.authority.issue("server").pkcs12)
        store = {"location": identity, "type": "pkcs12"}
        store |= {"password": PASSWORD, "keypassword": PASSWORD}
        https = {f"ssl.server.keystore.{key}": value for key, value in store.items()}
        (own / "ssl-server.xml").write_text(site_xml(https))
        self._settings |= {
            "ssl.client.truststore.location": str(self.authority.pkcs12),
            "ssl.client.truststore.type": "pkcs12",
            "ssl.client.truststore.password": PASSWORD,
        }
        ports = {
            f"dfs.{key}address": "localhost:0" for key in ("namenode.https-", "datanode.https.")
        }
        if not tls:
            return ports | {"dfs.http.policy": "HTTP_AND_HTTPS"}
        self._settings |= {
            "dfs.http.policy": "HTTPS_ONLY",
            "hbase.client.netty.tls.enabled": "true",
            "hbase.rpc.tls.truststore.location": str(self.authority.pem),
            "hbase.rpc.tls.keystore.location": str(self.client.pkcs12),
            "hbase.rpc.tls.keystore.password": PASSWORD,
        }
        return ports | {
            "hbase.server.netty.tls.enabled": "true",
            "hbase.server.netty.tls.supportplaintext": "false",
            "hbase.rpc.tls.keystore.location": identity,
        }

    def site(self, changes: Mapping[str, object]) -> Path:
        """A new directory of site files for clients. A change to None drops the setting."""
        files: dict[str, dict[str, str]] = {}
        for key, value in {**self._settings, **changes}.items():
            if value is not None:
                name = _SITE_FILES.get(key.partition(".")[0], "hbase-site")
                files.setdefault(name, {})[key] = str(value)
        directory = self.scratch / f"conf{next(self._numbers)}"
        directory.mkdir()
        for name, settings in files.items():
            (directory / f"{name}.xml").write_text(site_xml(settings))
        return directory

    def kerberos_settings(self, ticket_seconds: int = 36_000) -> Path:
        """A new file for $KRB5_CONFIG, which names this KDC and asks DNS nothing."""
        never = "rdns", "dns_canonicalize_hostname", "dns_lookup_kdc", "dns_lookup_realm"
        lines = ["[libdefaults]", f"default_realm = {REALM}", *(f"{key} = false" for key in never)]
        lines += ['qualify_shortname = ""', "udp_preference_limit = 1"]
        lines += [f"ticket_lifetime = {ticket_seconds}s"]
        lines += ["[realms]", f"{REALM} = {{", f"kdc = {self.addresses['kdc']}", "}", ""]
        path = self.scratch / f"krb5-{next(self._numbers)}.conf"
        path.write_text("\n".join(lines))
        return path

    def add_principal(self, name: str) -> Path:
        """Returns its keytab."""
        keytab = self.scratch / f"{next(self._numbers)}.keytab"
        self.call("add_principal", name=name, keytab=str(keytab))
        return keytab

    def add_user(self, name: str) -> Account:
        self.call("add_home", user=name)
        return Account(name, self.add_principal(name))

    def add_namespace(self, name: str) -> None:
        self.call("add_namespace", name=name)

    def kinit(self, user: Account, cache: Path, seconds: int = 36_000) -> None:
        words = ["-k", "-t", user.keytab, "-c", cache, "-l", f"{seconds}s", user.principal]
        run("kinit", *words, env={**os.environ, "KRB5_CONFIG": str(self.krb5_conf)})

    def grant(self, user: Account, letters: str, scope: str) -> None:
        """Sets the user's rights, such as "RC", on a table or on @NAMESPACE."""
        self.call("grant", user=user.name, letters=letters, scope=scope)

    def put(self, user: Account, source: Path) -> str:
        """Copies a file or a directory into the user's home, as theirs, and returns its URI."""
        return str(self.call("put", user=user.name, path=str(source.resolve())))

    def thrift(self, protection: str) -> str:
        """Starts a Thrift2 gateway that demands SASL at this level, and returns its address."""
        return str(self.call("thrift", protection=protection))

    def calls(self, user: Account) -> list[Call]:
        """The user's bulk-load calls so far. A `timed` cluster notes none."""
        return [Call(**call) for call in self.call("calls", user=user.name)]

    def live_tokens(self, user: Account) -> int:
        """The user's HDFS delegation tokens that have not been cancelled."""
        return int(self.call("live_tokens", owner=user.name))

    def leftovers(self, user: Account) -> list[str]:
        """The user's staging directories: hbulk's own, and those of HBase's bulk-load tokens."""
        own = self.call("names_in", path=f"/user/{user.name}")
        given = self.call("names_in", path=self.addresses["rootdir"] + "/staging")
        return [name for name in own + given if name.startswith((".hbulk", f"{user.name}__"))]

    def checksum_failures(self) -> int:
        return int(self.call("checksum_failures"))


class SecureOracle(Oracle):
    """HBase's Java client in a JVM of its own, as the superuser of a SecureCluster."""

    def __init__(self, cluster: SecureCluster, lifetime: int = LIFETIME) -> None:
        Service.__init__(self, "SecureOracle")
        self._names = (f"t{number}" for number in itertools.count())
        login = cluster.krb5_conf, f"hbase/localhost@{REALM}", cluster.keytab
        self._start(lifetime, *login, conf_dir=cluster.conf_dir)

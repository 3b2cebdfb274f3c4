"""HttpFS and Knox under Kerberos, each in front of a ProductionCluster's HDFS."""

import contextlib
import http.client
import os
import subprocess
import time
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness.certificates import PASSWORD
from harness.jvm import FLAGS, LIFETIME, classpath, hbase_java, jars, site_xml
from harness.production import ProductionCluster, free_ports
from harness.secure import REALM
from harness.tools import HarnessError, run


def _java(cluster: ProductionCluster, classes: str, properties: Mapping[str, object]) -> list[str]:
    everyones = {
        "java.security.krb5.conf": cluster.krb5_conf,
        "jdk.net.hosts.file": cluster.scratch / "hosts",
    }
    defined = [f"-D{key}={value}" for key, value in {**everyones, **properties}.items()]
    return [hbase_java(), *FLAGS, "-XX:TieredStopAtLevel=1", *defined, "-cp", classes]


@contextlib.contextmanager
def _serving(command: list[str], home: Path, port: int, prefix: str) -> Iterator[str]:
    """Runs a gateway, and yields its URL once it asks for a ticket."""
    log = home / "log"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["timeout", str(LIFETIME), *command], stdout=output, stderr=output, cwd=home
        )
    try:
        deadline = time.monotonic() + 180
        while _status_of(port, f"{prefix}/webhdfs/v1/?op=GETFILESTATUS") != 401:
            if process.poll() is not None or time.monotonic() > deadline:
                tail = log.read_text(errors="replace")[-4000:]
                raise HarnessError(f"{home.name} did not start. The end of its log:\n{tail}")
            time.sleep(0.2)
        yield f"http://localhost:{port}{prefix}"
    finally:
        process.terminate()
        process.wait()


def _status_of(port: int, target: str) -> int | None:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, 60)) as connection:
        try:
            connection.request("GET", target)
            return connection.getresponse().status
        except OSError:
            return None


def http_fs(cluster: ProductionCluster) -> contextlib.AbstractContextManager[str]:
    home, [port] = cluster.scratch / "httpfs", free_ports(1)
    home.mkdir()
    (home / "httpfs-signature.secret").write_text("signs the cookies")
    settings = {
        "httpfs.http.hostname": "localhost",
        "httpfs.http.port": str(port),
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": "HTTP/localhost",
        "hadoop.http.authentication.kerberos.keytab": str(cluster.keytab),
        "httpfs.hadoop.config.dir": str(cluster.conf_dir),
        "httpfs.hadoop.authentication.type": "kerberos",
        "httpfs.hadoop.authentication.kerberos.principal": "httpfs/localhost",
        "httpfs.hadoop.authentication.kerberos.keytab": str(
            cluster.add_principal("httpfs/localhost")
        ),
    }
    (home / "httpfs-site.xml").write_text(site_xml(settings))
    classes = os.pathsep.join([str(home), str(cluster.conf_dir), jars("httpfs.xml"), classpath()])
    places = {f"httpfs.{kind}.dir": home for kind in ("home", "config", "log", "temp")}
    main = "org.apache.hadoop.fs.http.server.HttpFSServerWebServer"
    return _serving([*_java(cluster, classes, places), main], home, port, "")


def _provider(role: str, name: str, settings: Mapping[str, str]) -> str:
    params = "".join(
        f"<param><name>{key}</name><value>{value}</value></param>"
        for key, value in settings.items()
    )
    return (
        f"<provider><role>{role}</role><name>{name}</name><enabled>true</enabled>{params}"
        "</provider>"
    )


def _topology(cluster: ProductionCluster) -> str:
    tickets = {
        "type": "kerberos",
        "signature.secret": "signs the cookies",
        "token.validity": "1800",
        "kerberos.principal": f"HTTP/localhost@{REALM}",
        "kerberos.keytab": str(cluster.keytab),
        "kerberos.name.rules": "DEFAULT",
    }
    prefixed = {f"auth.{key}": value for key, value in tickets.items()}
    providers = [
        _provider("authentication", "HadoopAuth", {"config.prefix": "auth", **prefixed}),
        _provider("identity-assertion", "Default", {}),
        _provider("ha", "HaProvider", {"WEBHDFS": "enabled=true;failoverSleep=10"}),
    ]
    urls = "".join(f"<url>https://{address}/webhdfs</url>" for address in cluster.name_nodes)
    return (
        f"<topology><gateway>{''.join(providers)}</gateway>"
        f"<service><role>WEBHDFS</role>{urls}</service></topology>"
    )


def knox(cluster: ProductionCluster) -> contextlib.AbstractContextManager[str]:
    home, [port] = cluster.scratch / "knox", free_ports(1)
    for folder in "topologies", "descriptors", "shared-providers":
        (home / "conf" / folder).mkdir(parents=True)
    (home / "conf/topologies/default.xml").write_text(_topology(cluster))
    keytab = cluster.add_principal("knox/localhost")
    # Knox also reads this as a file of properties, so the principal has a line of its own.
    (home / "login.conf").write_text(
        "com.sun.security.jgss.initiate { com.sun.security.auth.module.Krb5LoginModule required "
        f'useKeyTab=true keyTab="{keytab}"\nprincipal="knox/localhost"\ndoNotPrompt=true; }};'
    )
    settings = {
        "gateway.host": "127.0.0.1",
        "gateway.port": str(port),
        "gateway.path": "gateway",
        "ssl.enabled": "false",
        "gateway.hadoop.kerberos.secured": "true",
        "java.security.krb5.conf": str(cluster.krb5_conf),
        "java.security.auth.login.config": str(home / "login.conf"),
    }
    (home / "conf/gateway-site.xml").write_text(site_xml(settings))
    # Knox's own distribution names this class in a file that these jars lack.
    services = "org.apache.knox.gateway.services"
    (home / "META-INF/services").mkdir(parents=True)
    (home / f"META-INF/services/{services}.GatewayServices").write_text(
        f"{services}.DefaultGatewayServices"
    )
    classes = os.pathsep.join([str(home), jars("knox.xml")])
    [definitions] = [jar for jar in classes.split(os.pathsep) if "service-definitions" in jar]
    with zipfile.ZipFile(definitions) as archive:
        wanted = [name for name in archive.namelist() if name.startswith("services/webhdfs/")]
        archive.extractall(home / "data", wanted)
    properties = {"GATEWAY_HOME": home, "javax.net.ssl.trustStore": cluster.trust_store}
    java = _java(cluster, classes, properties | {"org.apache.logging.log4j.level": "WARN"})
    run(*java, "org.apache.knox.gateway.util.KnoxCLI", "create-master", "--master", PASSWORD)
    # Knox needs a key even without TLS, and its own way to make one fails on JDK 17.
    store = home / "data/security/keystores/gateway.jks"
    store.parent.mkdir(exist_ok=True)
    key = ["-alias", "gateway-identity", "-keyalg", "RSA", "-dname", "CN=localhost"]
    locks = ["-storetype", "jks", "-storepass", PASSWORD, "-keypass", PASSWORD]
    run("keytool", "-genkeypair", *key, "-keystore", store, *locks)
    main = "org.apache.knox.gateway.GatewayServer"
    return _serving([*java, main], home, port, "/gateway/default")

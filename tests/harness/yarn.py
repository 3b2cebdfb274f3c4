"""YARN under Kerberos, beside a SecureCluster, and Spark on it."""

import contextlib
import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness import spark
from harness.jvm import LIFETIME, Service
from harness.secure import KERBEROS_SERVERS, REALM, Account, SecureCluster
from harness.tools import HarnessError

_PRINCIPAL = f"hbase/localhost@{REALM}"  # The SecureCluster's keytab has it.
_PRINCIPALS = {f"yarn.{name}manager.principal": _PRINCIPAL for name in ("resource", "node")}
_KEYTAB_KEYS = """yarn.resourcemanager.keytab yarn.nodemanager.keytab
    hadoop.http.authentication.kerberos.keytab"""
_SERVERS = {
    "yarn.scheduler.capacity.root.queues": "default",
    "yarn.scheduler.capacity.root.default.capacity": "100",
    "yarn.scheduler.capacity.maximum-am-resource-percent": "1",
    "yarn.scheduler.minimum-allocation-mb": "128",
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "100",
    # A developer's disk may be fuller than a node's is allowed to be.
    "yarn.nodemanager.disk-health-checker.enable": "false",
    # Containers inherit no variable of the tests' own, since no variable has this name.
    "yarn.nodemanager.env-whitelist": "NOTHING_IS_INHERITED",
    "yarn.nodemanager.admin-env": "PATH=/usr/bin:/bin",
}
_SPARK = {
    "spark.master": "yarn",
    "spark.executor.instances": "2",
    "spark.executor.cores": "1",
    "spark.executor.memory": "512m",
    "spark.scheduler.minRegisteredResourcesRatio": "1",  # Or else one executor may do every task.
    "spark.yarn.maxAppAttempts": "1",
    "spark.yarn.report.interval": "200ms",
    "spark.yarn.am.extraJavaOptions": spark.UNTIMED,
}

# This stands before Java in every container, and so sees the variables and files of each.
_WITNESS = """#!/bin/sh
case "$*" in *ExecutorBackend*)
  note={notes}/$CONTAINER_ID
  klist -s; echo $? >"$note.klist"
  env -0 >"$note.env"
  {python} -c '
from importlib.util import find_spec
print(*filter(find_spec, ["numpy", "pandas", "pyarrow", "pyspark"]))' >"$note.modules"
esac
exec {java} -Djava.security.krb5.conf="$KRB5_CONFIG" "$@"
"""


@dataclass(frozen=True)
class Executor:
    """What an executor's container had as it started."""

    has_ticket: bool
    modules: list[str]  # Those of numpy, pandas, pyarrow and pyspark that its Python finds.
    variables: dict[str, str]


class Yarn(Service):
    """One node on loopback, ready on return. `conf_dir` leads clients to it, HDFS and HBase.

    Containers run as this process's user, so they can open any local path that they are told of.
    """

    def __init__(self, cluster: SecureCluster, lifetime: int = LIFETIME) -> None:
        super().__init__("YarnCluster")
        self._cluster = cluster
        keytabs = dict.fromkeys(_KEYTAB_KEYS.split(), str(cluster.keytab))
        own = cluster.site(KERBEROS_SERVERS | _PRINCIPALS | _SERVERS | keytabs)
        self._start(lifetime, cluster.krb5_conf, conf_dir=own)
        self.conf_dir = cluster.site(_PRINCIPALS | self._await_addresses())

    def environment(
        self,
        home: Path,
        user: Account,
        settings: Mapping[str, str] | None = None,
        release: str = "3.5",
    ) -> dict[str, str]:
        """As spark.environment, for `spark-submit --master yarn` by a user who has a ticket.

        The containers get no ticket, and a Python that has the standard library alone.
        """
        node = home / "node"
        in_containers = {
            "JAVA_HOME": node,
            "KRB5_CONFIG": node / "krb5.conf",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
        }
        defaults = _SPARK | {"spark.yarn.jars": f"local:{home}/jars/*"}  # This saves an upload.
        for prefix in "spark.executorEnv", "spark.yarn.appMasterEnv":
            defaults |= {f"{prefix}.{name}": str(value) for name, value in in_containers.items()}
        variables = spark.environment(home, {**defaults, **(settings or {})}, release=release)

        python = spark.bare_python(Path(variables["PYSPARK_PYTHON"]), node / "python")
        java_home = (os.environ | variables).get("JAVA_HOME")
        java = f"{java_home}/bin/java" if java_home else "java"
        self._set_up_node(node, python, shutil.which(java) or java)
        self._cluster.kinit(user, home / "ticket")
        return variables | {
            "PYSPARK_PYTHON": str(python),
            "PYSPARK_DRIVER_PYTHON": variables["PYSPARK_PYTHON"],
            "HADOOP_CONF_DIR": str(self.conf_dir),
            "HBASE_CONF_DIR": str(self.conf_dir),
            "KRB5CCNAME": f"FILE:{home}/ticket",
            "KRB5_CONFIG": str(self._cluster.krb5_conf),
            # Java does not read $KRB5_CONFIG.
            "SPARK_SUBMIT_OPTS": f"-Djava.security.krb5.conf={self._cluster.krb5_conf}",
        }

    def _set_up_node(self, node: Path, python: Path, java: str) -> None:
        for name in "bin", "notes":
            (node / name).mkdir()
        paths = {"notes": node / "notes", "python": python, "java": java}
        witness = node / "bin" / "java"
        witness.write_text(_WITNESS.format_map({k: shlex.quote(str(v)) for k, v in paths.items()}))
        witness.chmod(0o755)
        # The machine's default places may hold a developer's own ticket or keytab.
        places = "ccache", "keytab", "client_keytab"
        nowhere = "".join(f"\ndefault_{place}_name = FILE:{node}/absent" for place in places)
        heading, text = "[libdefaults]", self._cluster.krb5_conf.read_text()
        (node / "krb5.conf").write_text(text.replace(heading, heading + nowhere))

    def container_logs(self) -> str:
        """What the containers so far have written to standard error, for a failure's report."""
        paths = sorted(self.scratch.glob("**/container_*/stderr"))
        return "".join(f"{p.parent.name}:\n{p.read_text(errors='replace')}\n" for p in paths)

    def close(self) -> None:
        with contextlib.suppress(HarnessError):  # The JVM may have ended already.
            self.call("end_containers")
        super().close()


def executors(home: Path) -> list[Executor]:
    """Those of all the jobs that have run with the variables of Yarn.environment(home)."""
    found = []
    for modules in sorted((home / "node" / "notes").glob("*.modules")):
        status = int(modules.with_suffix(".klist").read_text())
        if status > 1:
            raise HarnessError(f"klist did not run in a container: its status was {status}.")
        pairs = modules.with_suffix(".env").read_text().split("\0")[:-1]
        variables = dict(pair.split("=", 1) for pair in pairs)
        found.append(Executor(status == 0, modules.read_text().split(), variables))
    return found

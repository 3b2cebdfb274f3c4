"""Throwaway databases for `--odbc`: SQLite in a file, PostgreSQL and MariaDB on loopback."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from harness.tools import HarnessError

# Runs a server until its standard input closes, which happens however this process ends, or until
# its lifetime is over. The words are: signal, seconds, command.
_GUARD = """
signal=$1 seconds=$2
shift 2
"$@" </dev/null &
server=$!
while kill -0 $server 2>/dev/null && ((SECONDS < seconds)); do
  read -r -t 0.5 || (($? > 128)) || break
done
kill -s "$signal" $server 2>/dev/null
wait $server
"""


def _program(name: str, package: str) -> str:
    places = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if path := shutil.which(name, path=os.pathsep.join(places)):
        return path
    raise HarnessError(f"There is no {name}; install the package {package}.")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Database(contextlib.ExitStack, ABC):
    """Empty and ready on return. Closing it stops its server and removes its files."""

    def __init__(self, lifetime: int = 900) -> None:
        super().__init__()
        self._lifetime = lifetime
        # Not under build/, which the user that a server runs as may be unable to reach.
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="hbulk-sql-")))
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def _start(self) -> None: ...

    @property
    @abstractmethod
    def connection(self) -> str:
        """For --odbc. It needs no password."""

    @abstractmethod
    def url(self, host: str = "127.0.0.1") -> str:
        """For Sqoop's --connect. It needs no password, and a server's takes more after '&'."""

    @property
    @abstractmethod
    def client(self) -> list[str]:
        """The database's own client, which takes SQL on its standard input."""

    def execute(self, sql: str) -> str:
        """Runs statements in the client, and returns their rows with tabs between the values."""
        done = subprocess.run(self.client, input=sql.encode(), capture_output=True, check=False)
        if done.returncode:
            raise HarnessError(f"{sql[:200]}\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode()


class Sqlite(Database):
    def _start(self) -> None:
        self.path = self.scratch / "test.sqlite"
        self.execute("VACUUM;")

    @property
    def connection(self) -> str:
        return f"Driver=SQLite3;Database={self.path}"

    def url(self, host: str = "") -> str:
        return f"jdbc:sqlite:{self.path}"

    @property
    def client(self) -> list[str]:
        return [_program("sqlite3", "sqlite3"), "-bail", "-tabs", str(self.path)]


class Server(Database):
    """One that has users. Started by root, it runs as nobody.

    It offers TLS if it has an `identity`, which is a PEM file with a key and a certificate.
    """

    _ADMINISTRATOR: str

    def __init__(self, lifetime: int = 900, identity: Path | None = None) -> None:
        self.port = _free_port()
        self._identity = identity
        super().__init__(lifetime)

    @property
    def connection(self) -> str:
        return self.connection_as(self._ADMINISTRATOR)

    @abstractmethod
    def connection_as(self, user: str) -> str:
        """For --odbc, without the password."""

    @abstractmethod
    def add_user(self, name: str, password: str) -> None:
        """One who may read every table, and must give the password."""

    def _tls_settings(self, *patterns: str) -> list[str]:
        """The patterns, with a copy of the identity that only the server can read for {}."""
        if not self._identity:
            return []
        copy = Path(shutil.copy(self._identity, self.scratch / "identity.pem"))
        copy.chmod(0o600)
        if os.geteuid() == 0:
            shutil.chown(copy, "nobody")
        return [pattern.format(copy) for pattern in patterns]

    def _spawn(self, *command: object) -> subprocess.Popen[bytes]:
        owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if owner:
            os.chown(self.scratch, owner.pw_uid, owner.pw_gid)
        with (self.scratch / "log").open("ab") as log:
            return subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self.scratch,
                user=owner.pw_uid if owner else None,
                group=owner.pw_gid if owner else None,
                extra_groups=[] if owner else None,
                start_new_session=True,  # Ctrl-C is for the caller, which then closes this.
            )

    def _failure(self) -> HarnessError:
        tail = (self.scratch / "log").read_text(errors="replace")[-4000:]
        return HarnessError(f"{type(self).__name__} did not start. The end of its log:\n{tail}")

    def _prepare(self, *command: object) -> None:
        process = self._spawn(*command)
        process.communicate()
        if process.returncode:
            raise self._failure()

    def _serve(self, stop_signal: str, *command: object) -> None:
        guard = self._spawn("bash", "-c", _GUARD, "guard", stop_signal, self._lifetime, *command)
        self.callback(guard.communicate)
        deadline = time.monotonic() + 60
        while guard.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(HarnessError):
                self.execute("SELECT 1;")
                return
            time.sleep(0.05)
        raise self._failure()


class Postgres(Server):
    _ADMINISTRATOR = "postgres"

    def _start(self) -> None:
        data = self.scratch / "data"
        settings = ["--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self._prepare(_program("initdb", "postgresql"), *settings, data)
        (data / "pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        settings = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        settings += [f"--port={self.port}", "--timezone=UTC"]
        settings += self._tls_settings("--ssl=on", "--ssl_cert_file={}", "--ssl_key_file={}")
        self._serve("QUIT", _program("postgres", "postgresql"), "-D", data, *settings)

    def connection_as(self, user: str) -> str:
        return (
            f"Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={self.port};Database=postgres;"
            f"UID={user}"
        )

    @property
    def client(self) -> list[str]:
        address = f"postgresql://postgres@127.0.0.1:{self.port}/postgres?client_encoding=UTF8"
        return [_program("psql", "postgresql"), "-XqAt", "-F\t", "-vON_ERROR_STOP=1", address]

    def url(self, host: str = "127.0.0.1") -> str:
        return f"jdbc:postgresql://{host}:{self.port}/postgres?user=postgres"

    def add_user(self, name: str, password: str) -> None:
        self.execute(f"CREATE USER {name} PASSWORD $pw${password}$pw$ IN ROLE pg_read_all_data;")


class MariaDb(Server):
    _ADMINISTRATOR = "root"

    def _start(self) -> None:
        settings = ["--no-defaults", f"--datadir={self.scratch / 'data'}", "--skip-name-resolve"]
        settings += ["--innodb-log-file-size=4M", "--debug-no-sync", f"--tmpdir={self.scratch}"]
        install = _program("mariadb-install-db", "mariadb-server")
        self._prepare(install, *settings, "--auth-root-authentication-method=normal")
        settings += ["--bind-address=127.0.0.1", f"--port={self.port}"]
        settings += [f"--socket={self.scratch / 'socket'}"]
        settings += self._tls_settings("--ssl-cert={}", "--ssl-key={}")
        self._serve("KILL", _program("mariadbd", "mariadb-server"), *settings)
        self.execute("ALTER DATABASE test CHARACTER SET utf8mb4;")

    def connection_as(self, user: str) -> str:
        return f"Driver=MariaDB Unicode;Server=127.0.0.1;Port={self.port};Database=test;UID={user}"

    @property
    def client(self) -> list[str]:
        options = ["--no-defaults", "--host=127.0.0.1", f"--port={self.port}", "--user=root"]
        options += ["--batch", "--quick", "--skip-column-names", "--default-character-set=utf8mb4"]
        return [_program("mariadb", "mariadb-server"), *options, "test"]

    def url(self, host: str = "127.0.0.1") -> str:
        return f"jdbc:mysql://{host}:{self.port}/test?user=root"

    def add_user(self, name: str, password: str) -> None:
        text = password.replace("\\", "\\\\").replace("'", "''")
        self.execute(f"GRANT SELECT ON test.* TO {name}@'127.0.0.1' IDENTIFIED BY '{text}';")


DATABASES: dict[str, Callable[[], Database]] = {
    "sqlite": Sqlite,
    "postgresql": Postgres,
    "mariadb": MariaDb,
}

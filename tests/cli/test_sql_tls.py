"""Each server says whether the connection that runs the query is encrypted."""

import contextlib
import shlex
from pathlib import Path

import pytest

from harness.certificates import Authority
from harness.databases import MariaDb, Postgres
from harness.program import hbulk

IS_ENCRYPTED = {
    Postgres: "SELECT 1 AS id, ssl::int AS v FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    MariaDb: "SELECT 1 AS id, variable_value <> '' AS v FROM information_schema.session_status "
    "WHERE variable_name = 'SSL_CIPHER'",
}
CERTIFIED, OTHER = "localhost", "127.0.0.1"  # Two names of the server; its certificate has one.


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls") / "authority")


@pytest.fixture(scope="module")
def servers(authority):
    identity = authority.issue("server").pem
    with contextlib.ExitStack() as stack:
        yield {kind: stack.enter_context(kind(identity=identity)) for kind in IS_ENCRYPTED}


def outcome(server, connection, succeeds):
    """Gives "encrypted", "clear", or the message with which the job stopped."""
    source = ["--odbc", connection, "--query", IS_ENCRYPTED[type(server)]]
    printed = hbulk("build", *source, "-o", "out", status=0 if succeeds else 1)
    if not succeeds:
        return printed.stderr
    answer = hbulk("scan", "out", "--schema", "id, v").stdout
    return {"1\t1\n": "encrypted", "1\t0\n": "clear"}[answer]


def connection_of(url):
    job = ["--table", "t", "--hbase-table", "t", "--column-family", "d", "--hbase-row-key", "id"]
    words = shlex.split(hbulk("sqoop", "import", "--connect", url, *job, "--explain").stdout)
    return words[words.index("--odbc") + 1]


@pytest.mark.parametrize("kind", IS_ENCRYPTED)
def test_a_connection_string_or_a_data_source_uses_tls_by_default(servers, kind, monkeypatch):
    server = servers[kind]
    assert outcome(server, server.connection, True) == "encrypted"
    Path("out").rename("first")
    Path("odbc.ini").write_text("[shop]\n" + server.connection.replace(";", "\n"))
    monkeypatch.setenv("ODBCINI", str(Path("odbc.ini").resolve()))
    assert outcome(server, "shop", True) == "encrypted"


def test_postgresql_honours_the_variables_of_psql(servers, monkeypatch):
    monkeypatch.setenv("PGSSLMODE", "verify-full")
    monkeypatch.setenv("PGSSLROOTCERT", str(Authority(Path("stranger").resolve()).pem))
    assert "certificate" in outcome(servers[Postgres], servers[Postgres].connection, False)


@pytest.mark.parametrize(
    ("kind", "host", "parameters", "expected"),
    [
        (Postgres, OTHER, "", "encrypted"),
        (Postgres, OTHER, "ssl=false", "encrypted"),
        (Postgres, OTHER, "sslmode=require", "encrypted"),
        (Postgres, OTHER, "sslmode=disable", "clear"),
        (Postgres, OTHER, "sslmode=verify-ca&sslrootcert={}", "encrypted"),
        (Postgres, OTHER, "sslmode=require&ssl=true", "encrypted"),
        (Postgres, CERTIFIED, "ssl=true&sslrootcert={}", "encrypted"),
        (Postgres, OTHER, "ssl=true&sslrootcert={}", "does not match"),
        (Postgres, OTHER, "ssl&sslrootcert={}", "does not match"),
        (MariaDb, OTHER, "", "encrypted"),
        (MariaDb, OTHER, "sslMode=PREFERRED", "encrypted"),
        (MariaDb, OTHER, "sslMode=REQUIRED", "encrypted"),
        (MariaDb, OTHER, "requireSSL=true", "encrypted"),
        (MariaDb, OTHER, "sslMode=DISABLED", "clear"),
        (MariaDb, OTHER, "useSSL=false", "clear"),
        (MariaDb, OTHER, "useSSL=false&sslMode=REQUIRED", "encrypted"),
        (MariaDb, OTHER, "useSSL=true&verifyServerCertificate=false", "encrypted"),
        (MariaDb, OTHER, "useSsl=true&trustServerCertificate=true", "encrypted"),
        (MariaDb, CERTIFIED, "useSsl=true&serverSslCert={}", "encrypted"),
        (MariaDb, CERTIFIED, "verifyServerCertificate=true&serverSslCert={}", "encrypted"),
        (MariaDb, CERTIFIED, "sslMode=VERIFY_IDENTITY&serverSslCert={}", "encrypted"),
        (MariaDb, CERTIFIED, "useSsl=true", "serverSslCert"),
        (MariaDb, CERTIFIED, "sslMode=VERIFY_CA", "serverSslCert"),
        (MariaDb, CERTIFIED, "verifyServerCertificate=true", "serverSslCert"),
        (MariaDb, OTHER, "useSsl=true&serverSslCert={}", "as its certificate does"),
        (MariaDb, OTHER, "sslMode=verify-full&serverSslCert={}", "as its certificate does"),
    ],
)
def test_a_url_protects_as_well_as_under_jdbc(servers, authority, kind, host, parameters, expected):
    url = f"{servers[kind].url(host)}&{parameters.format(authority.pem)}"
    succeeds = expected in {"encrypted", "clear"}
    assert expected in outcome(servers[kind], connection_of(url), succeeds)


@pytest.mark.parametrize(
    ("database", "attributes"),
    [
        ("postgresql", "SSLmode=require"),
        ("postgresql", "pqopt={sslmode=require}"),
        ("mariadb", "SSLMODE=REQUIRED"),
        ("mariadb", "FORCETLS=1"),
        ("mariadb", "SSLVERIFY=1"),
    ],
    indirect=["database"],
)
def test_a_server_without_tls_gets_no_login_if_tls_is_required(database, attributes):
    # The server would refuse this user, had it been asked.
    message = outcome(
        database, f"{database.connection_as('stranger')};PWD=wrong;{attributes}", False
    )
    assert "SSL" in message or "TLS" in message

"""What is refused before any server is asked."""

import socket
from pathlib import Path

import pytest

from harness.certificates import Authority
from harness.program import hbulk
from harness.tools import run

# A libcurl that knows no option, and must not be asked to send anything.
OLD_CURL = """
#include <stdlib.h>
void* curl_easy_init() { return malloc(1); }
int curl_easy_setopt() { return 48; }
int curl_easy_perform() { abort(); }
const char* curl_easy_strerror() { return "unknown option"; }
void curl_global_init() {}
void curl_easy_cleanup() {}
void curl_easy_reset() {}
void curl_easy_getinfo() {}
"""


@pytest.fixture
def server(monkeypatch):
    """An address that must get no connection."""
    for name in "HADOOP_CONF_DIR", "HBASE_CONF_DIR":
        monkeypatch.delenv(name, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "setting",
    [
        "dfs.encrypt.data.transfer=true",
        "dfs.data.transfer.protection=privacy",
        "hadoop.rpc.protection=Privacy",
        "hbase.rpc.protection=privacy,authentication",
        "hbase.client.netty.tls.enabled=true",
    ],
)
def test_plain_http_is_refused_where_the_settings_ask_for_encryption(server, setting):
    for command in ["scan", "hdfs:///out"], ["build", "-", "-o", "hdfs:///out"]:
        printed = hbulk(*command, "--webhdfs", server, "--property", setting, status=1)
        assert "ask for encryption" in printed.stderr


@pytest.mark.parametrize("words", [["--tls"], ["--property", "hbase.rpc.protection=privacy"]])
def test_a_plain_gateway_is_refused_where_the_settings_ask_for_encryption(server, words):
    printed = hbulk("scan", "--table", "t", "--thrift", server, *words, status=1)
    assert "ask for encryption" in printed.stderr


def test_a_libcurl_that_cannot_take_the_authorities_is_not_used(server, tmp_path, monkeypatch):
    Path("curl.c").write_text(OLD_CURL)
    run("cc", "-shared", "-fPIC", "curl.c", "-o", "libcurl.so.4")
    trust = ["--tls-ca", Authority(tmp_path / "authority").pem]
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    printed = hbulk("scan", "hdfs:///out", "--webhdfs", f"https://{server}", *trust, status=1)
    assert "which authorities to trust" in printed.stderr


def test_import_refuses_to_overwrite_a_table(server):
    printed = hbulk("import", "-", "--table", "t", "--overwrite", "--master", server, status=2)
    assert "a load merges" in printed.stderr


def test_temporary_files_cannot_go_to_hdfs(server):
    words = ["--table", "t", "--tmp-dir", "hdfs:///tmp", "--master", server]
    assert "a local directory" in hbulk("import", "-", *words, status=2).stderr
    assert list(Path().iterdir()) == []

"""Files on the cluster's HDFS, through WebHDFS."""

import contextlib
import http.client
import json
import os
import pwd
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from harness.tools import HarnessError

SUPERUSER = pwd.getpwuid(os.geteuid()).pw_name  # Whoever runs the NameNode.


@dataclass(frozen=True)
class Hdfs:
    """Paths may be plain or hdfs:// URIs."""

    address: str
    user: str

    @property
    def home(self) -> str:
        return f"/user/{self.user}"

    def call(
        self, method: str, path: str, op: str, data: bytes | None = None, **more: str
    ) -> bytes:
        query = urlencode({"op": op, "user.name": self.user, **more})
        url = f"http://{self.address}/webhdfs/v1{quote(urlsplit(path).path)}?{query}"
        reply, body = _request(method, url)
        if reply.status == 307:
            reply, body = _request(method, reply.headers["Location"], data)
        if reply.status == 404:
            raise FileNotFoundError(path)
        if reply.status >= 300:
            raise HarnessError(f"{op} {path}: {body[:1000]!r}")
        return body

    def entries(self, directory: str) -> dict[str, Any]:
        listing = json.loads(self.call("GET", directory, "LISTSTATUS"))["FileStatuses"]
        return {entry["pathSuffix"]: entry for entry in listing["FileStatus"]}

    def put(self, source: Path, target: str) -> str:
        """Copies a file or a directory, and returns the copy's URI."""
        if source.is_dir():
            for child in source.iterdir():
                self.put(child, f"{target}/{child.name}")
        else:
            self.call("PUT", target, "CREATE", source.read_bytes())
        return f"hdfs://{urlsplit(target).path}"

    def contents(self, directory: str) -> dict[Path, tuple[str, bytes]]:
        """The mode and the bytes of every file below a directory."""
        files: dict[Path, tuple[str, bytes]] = {}
        for name, entry in self.entries(directory).items():
            path = f"{directory}/{name}"
            if entry["type"] == "DIRECTORY":
                files |= {name / below: file for below, file in self.contents(path).items()}
            else:
                files[Path(name)] = entry["permission"], self.call("GET", path, "OPEN")
        return files


def _request(
    method: str, url: str, data: bytes | None = None
) -> tuple[http.client.HTTPResponse, bytes]:
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=120)) as connection:
        connection.request(method, f"{parts.path}?{parts.query}", data)
        reply = connection.getresponse()
        return reply, reply.read()

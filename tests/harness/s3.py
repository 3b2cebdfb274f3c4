"""A throwaway S3 on loopback: MinIO, with a client for the tests."""

import base64
import contextlib
import fcntl
import http.client
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Only the slow tests install boto3, but every run imports this module.
lazy import boto3  # type: ignore
lazy import botocore.config  # type: ignore

from harness.jvm import BUILD, LIFETIME
from harness.program import AWS_GUARDS
from harness.tools import HarnessError, run

RELEASE = "2025.01.20.14.49.07"
REGION = "eu-west-2"  # It is no client's default, so a client that ignores its settings fails.
KMS_KEY = "harness-key"  # The only key that SSE-KMS may name.


@dataclass(frozen=True)
class Keys:
    access: str
    secret: str
    token: str = ""


ROOT_KEYS = Keys("made-up-access-key", "made-up-secret-key")
WRONG_SECRET = Keys(ROOT_KEYS.access, "made-up-wrong-secret")


def _program() -> Path:
    """MinIO from conda-forge, which is installed on first use."""
    prefix = BUILD / f"minio-{RELEASE}"
    BUILD.mkdir(parents=True, exist_ok=True)
    with (BUILD / "minio.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            if not shutil.which("micromamba"):
                raise HarnessError("The tests of S3 get MinIO with micromamba; install that first.")
            shutil.rmtree(prefix, ignore_errors=True)
            source = "--override-channels", "-c", "conda-forge", f"minio-server={RELEASE}"
            run("micromamba", "create", "-q", "-y", "-p", prefix, *source)
            (prefix / "installed").touch()
    return prefix / "bin" / "minio"


class Minio(contextlib.ExitStack):
    """Ready on return. It checks signatures and their region, and accepts SSE-S3 and SSE-KMS."""

    def __init__(self, lifetime: int = LIFETIME) -> None:
        super().__init__()
        self._names = (f"bucket{number}" for number in itertools.count())
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = int(free.getsockname()[1])
        self.endpoint = f"http://127.0.0.1:{self.port}"
        try:
            self._start(_program(), lifetime)
            self.client = self.connect()
        except BaseException:
            self.close()
            raise

    def bucket(self) -> Bucket:
        """A new, empty bucket."""
        name, place = next(self._names), {"LocationConstraint": REGION}
        self.client.create_bucket(Bucket=name, CreateBucketConfiguration=place)
        return Bucket(self.client, name)

    def add_user(self, allow: Iterable[str] = ("s3:*",), deny: Iterable[str] = ()) -> Keys:
        """Temporary keys, as a role has them, for actions such as s3:PutObject on any bucket."""
        statements = [
            {"Effect": effect, "Action": actions, "Resource": "arn:aws:s3:::*"}
            for effect, actions in (("Allow", list(allow)), ("Deny", list(deny)))
            if actions
        ]
        granted = self.connect(service="sts").assume_role(
            RoleArn="arn:aws:iam::000000000000:role/unused",
            RoleSessionName="harness",
            Policy=json.dumps({"Version": "2012-10-17", "Statement": statements}),
            DurationSeconds=LIFETIME,
        )["Credentials"]
        return Keys(granted["AccessKeyId"], granted["SecretAccessKey"], granted["SessionToken"])

    def environment(self, endpoint: str = "", keys: Keys = ROOT_KEYS) -> dict[str, str]:
        """What leads AWS's own tools here, or to the `endpoint` of a proxy."""
        return {
            **AWS_GUARDS,
            "AWS_ENDPOINT_URL": endpoint or self.endpoint,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": keys.access,
            "AWS_SECRET_ACCESS_KEY": keys.secret,
            **({"AWS_SESSION_TOKEN": keys.token} if keys.token else {}),
        }

    def site(self, endpoint: str = "") -> dict[str, str]:
        """What leads Hadoop here, or to the `endpoint` of a proxy, from a core-site.xml."""
        return {
            "fs.s3a.endpoint": endpoint or self.endpoint,
            "fs.s3a.endpoint.region": REGION,
            "fs.s3a.path.style.access": "true",
            "fs.s3a.connection.ssl.enabled": "false",
            "fs.s3a.access.key": ROOT_KEYS.access,
            "fs.s3a.secret.key": ROOT_KEYS.secret,
            # The default chain ends with the instance's metadata service.
            "fs.s3a.aws.credentials.provider": (
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
            ),
        }

    def connect(
        self, endpoint: str = "", keys: Keys = ROOT_KEYS, region: str = REGION, service: str = "s3"
    ) -> Any:
        """A client of boto3. It mends a wrong region, but hides no other failure by retrying."""
        client = boto3.Session(keys.access, keys.secret, keys.token or None, region).client(
            service,
            endpoint_url=endpoint or self.endpoint,
            config=botocore.config.Config(
                s3={"addressing_style": "path"}, retries={"total_max_attempts": 1}, proxies={}
            ),
        )
        self.callback(client.close)
        return client

    def _start(self, program: Path, lifetime: int) -> None:
        home = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="minio-", dir=BUILD)))
        settings = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "MINIO_ROOT_USER": ROOT_KEYS.access,
            "MINIO_ROOT_PASSWORD": ROOT_KEYS.secret,
            "MINIO_SITE_REGION": REGION,
            "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{base64.b64encode(os.urandom(32)).decode()}",
            # These would call MinIO's makers, or listen on every address.
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_BROWSER": "off",
            # With the page cache, a benchmark times the clients and not this machine's disk.
            "MINIO_API_ODIRECT": "off",
        }
        command = ["timeout", str(lifetime), str(program), "server", str(home / "data")]
        command += ["--address", f"127.0.0.1:{self.port}", "--certs-dir", str(home / "certs")]
        log = home / "log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command, env=settings, stdout=output, stderr=output, start_new_session=True
            )

        @self.callback
        def stop() -> None:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # `timeout` cannot pass this signal on.
            process.wait()
            log.replace(BUILD / "minio.log")

        deadline = time.monotonic() + 60
        while not self._is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                tail = log.read_text(errors="replace")[-4000:]
                raise HarnessError(f"MinIO did not start. The end of its log:\n{tail}")
            time.sleep(0.05)

    def _is_ready(self) -> bool:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 10)) as server:
            try:
                server.request("GET", "/minio/health/cluster")
                return server.getresponse().status == 200
            except OSError:
                return False


@dataclass(frozen=True)
class Bucket:
    """It talks straight to MinIO, so no proxy sees what a test itself does."""

    client: Any
    name: str

    def url(self, key: str = "", scheme: str = "s3") -> str:
        """Hadoop knows only the scheme s3a."""
        return f"{scheme}://{self.name}/{key}".removesuffix("/")

    def put(self, source: Path | bytes, key: str) -> str:
        """Copies bytes, a file, or a directory without folder markers, and returns the URL."""
        if isinstance(source, bytes):
            self.client.put_object(Bucket=self.name, Key=key, Body=source)
        elif source.is_dir():
            files = [path for path in source.rglob("*") if path.is_file()]
            keys = [str(key / path.relative_to(source)) for path in files]
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(self.put, files, keys))
        else:
            with source.open("rb") as body:
                self.client.put_object(Bucket=self.name, Key=key, Body=body)
        return self.url(key)

    def mark_folder(self, key: str) -> str:
        """Puts the empty object with which S3A and AWS's console stand for a folder."""
        return self.put(b"", key.removesuffix("/") + "/")

    def keys(self, prefix: str = "") -> list[str]:
        """In order, and with folder markers."""
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.name, Prefix=prefix
        )
        return sorted(entry["Key"] for page in pages for entry in page.get("Contents", []))

    def read(self, key: str) -> bytes:
        return bytes(self.client.get_object(Bucket=self.name, Key=key)["Body"].read())

    def contents(self, folder: str) -> dict[Path, bytes]:
        """The bytes of every file below a folder, as `Output.contents` has them."""
        keys = [key for key in self.keys(f"{folder}/") if not key.endswith("/")]
        return {Path(key).relative_to(folder): self.read(key) for key in keys}

    def head(self, key: str) -> dict[str, str]:
        """The object's headers in lower case, such as x-amz-server-side-encryption."""
        reply = self.client.head_object(Bucket=self.name, Key=key)
        return dict(reply["ResponseMetadata"]["HTTPHeaders"])

    def delete(self, key: str) -> None:
        self.client.delete_object(Bucket=self.name, Key=key)

    def start_upload(self, key: str) -> str:
        """Leaves a multipart upload unfinished, as a killed client does, and returns its id."""
        return str(self.client.create_multipart_upload(Bucket=self.name, Key=key)["UploadId"])

    def uploads(self, prefix: str = "") -> list[str]:
        """The key of each unfinished multipart upload."""
        # MinIO takes a prefix for a whole key. Without one, it lists the uploads of all buckets.
        candidates = {key for key in self._uploads("") if key.startswith(prefix)}
        return [key for candidate in sorted(candidates) for key in self._uploads(candidate)]

    def _uploads(self, prefix: str) -> list[str]:
        pages = self.client.get_paginator("list_multipart_uploads").paginate(
            Bucket=self.name, Prefix=prefix
        )
        return [entry["Key"] for page in pages for entry in page.get("Uploads", [])]

"""Stands between a client and MinIO, to record its requests, to spoil them or to slow them."""

import contextlib
import fcntl
import functools
import http.client
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from urllib.parse import parse_qsl, unquote
from xml.sax.saxutils import escape

from harness.s3 import Minio

# The first entry that fits names a request: its method, whether it has a key, and a parameter.
_OPERATIONS = [
    ("GET", True, "uploadId", "ListParts"),
    ("GET", True, "", "GetObject"),
    ("HEAD", True, "", "HeadObject"),
    ("PUT", True, "uploadId", "UploadPart"),
    ("PUT", True, "", "PutObject"),
    ("POST", True, "uploads", "CreateMultipartUpload"),
    ("POST", True, "uploadId", "CompleteMultipartUpload"),
    ("DELETE", True, "uploadId", "AbortMultipartUpload"),
    ("DELETE", True, "", "DeleteObject"),
    ("GET", False, "uploads", "ListMultipartUploads"),
    ("GET", False, "location", "GetBucketLocation"),
    ("GET", False, "list-type", "ListObjectsV2"),
    ("HEAD", False, "", "HeadBucket"),
    ("POST", False, "delete", "DeleteObjects"),
]
_COPIES = {"PutObject": "CopyObject", "UploadPart": "UploadPartCopy"}
_REQUEST_LINE = re.compile(rb"(GET|HEAD|PUT|POST|DELETE) /")
_PIPE_SIZE = 1 << 20


@dataclass
class Request:
    """The key and the query are decoded, and the names of headers are in lower case."""

    method: str
    bucket: str
    key: str
    query: dict[str, str]
    headers: dict[str, str]
    start: float  # By time.monotonic, when its head had come.
    end: float | None = None  # When its reply was about to leave, or was dropped.
    status: int | None = None  # It stays None if the client got no reply.

    @property
    def operation(self) -> str:
        """Its name in S3's API, such as UploadPart, or else its method."""
        for method, keyed, parameter, name in _OPERATIONS:
            if (method, keyed) == (self.method, bool(self.key)) and parameter in {"", *self.query}:
                return _COPIES.get(name, name) if "x-amz-copy-source" in self.headers else name
        return self.method


@dataclass
class Reply:
    """The connection is cut after a body that is shorter than its content-length header."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)  # Their names are in lower case.


Forward = Callable[[], Reply]  # Passes the request to MinIO, even long after hanging up.
Hook = Callable[[Forward], Reply | None]  # Returns the reply for the client, or None to hang up.


@dataclass(eq=False)
class _Rule:
    fits: Callable[[Request], bool]
    hook: Hook
    nth: int
    times: int | None
    seen: int = 0
    chosen: list[Request] = field(default_factory=list)

    def chooses(self, request: Request) -> bool:
        if len(self.chosen) == self.times or not self.fits(request):
            return False
        self.seen += 1
        if self.seen >= self.nth:
            self.chosen.append(request)
        return self.seen >= self.nth


class _Listener(contextlib.ExitStack):
    """Serves each connection to `endpoint` on a thread of its own."""

    def __init__(self, minio: Minio) -> None:
        super().__init__()
        self._server = "127.0.0.1", minio.port
        listener = self.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
        self.callback(listener.shutdown, socket.SHUT_RDWR)  # Closing alone leaves accept waiting.
        self.endpoint = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def serve(client: socket.socket) -> None:
            with contextlib.suppress(OSError), client:
                self._relay(_without_nagle(client))

        def accept() -> None:
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

        self._accepting = threading.Thread(target=accept, daemon=True)

    def _relay(self, client: socket.socket) -> None:
        raise NotImplementedError

    def _connect(self) -> socket.socket:
        return _without_nagle(socket.create_connection(self._server))


class S3Proxy(_Listener):
    """Relays requests side by side and byte for byte, so that their signatures hold.

    It keeps each body in memory, and so is no place for a benchmark: see `Latency`.
    """

    def __init__(self, minio: Minio) -> None:
        super().__init__(minio)
        self.requests: list[Request] = []
        self._rules: list[_Rule] = []
        self._errors: list[BaseException] = []
        self._lock = threading.Lock()
        self._accepting.start()

    def named(self, operation: str) -> list[Request]:
        return [request for request in self.requests if request.operation == operation]

    @contextlib.contextmanager
    def at(
        self,
        which: str | Callable[[Request], bool],
        hook: Hook,
        *,
        key: str = "",
        nth: int = 1,
        times: int | None = 1,
    ) -> Iterator[list[Request]]:
        """Within it, some requests are left to the hook, and one at least must come.

        They are of the operation `which`, or pass that test, and the pattern `key` is found in
        their keys. From the `nth` of those on it takes `times`, or all if that is None. It yields
        the list of those that it has taken.
        """

        def fits(request: Request) -> bool:
            wanted = request.operation == which if isinstance(which, str) else which(request)
            return wanted and bool(re.search(key, request.key))

        rule = _Rule(fits, hook, nth, times)
        with self._lock:
            self._rules.append(rule)
        try:
            yield rule.chosen
        finally:
            with self._lock:
                self._rules.remove(rule)
            if self._errors:
                raise self._errors.pop()
        came = [f"{request.operation} {request.key}" for request in self.requests[-30:]]
        assert rule.chosen, f"request {nth} of {which} {key} never came; the last were {came}"

    @contextlib.contextmanager
    def holding(
        self,
        which: str | Callable[[Request], bool],
        *,
        key: str = "",
        nth: int = 1,
        times: int | None = 1,
        deliver: bool = True,
    ) -> Iterator[list[Request]]:
        """As `at`, but the requests wait for its end, and then go on or are dropped."""
        released = threading.Event()

        def hook(forward: Forward) -> Reply | None:
            released.wait()
            return forward() if deliver else None

        try:
            with self.at(which, hook, key=key, nth=nth, times=times) as held:
                yield held
        finally:
            released.set()

    def _relay(self, client: socket.socket) -> None:
        with client.makefile("rb") as stream:
            while stream.peek(1):
                head = _lines_to_blank(stream)
                request = _parse(head)
                if request.headers.get("expect", "").lower() == "100-continue":
                    client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
                whole = head + _body(stream, request.headers)
                reply = self._decide(request, functools.partial(self._forward, request, whole))
                # A test may look as soon as the client has its reply, so these are set first.
                request.end, request.status = time.monotonic(), reply.status if reply else None
                if not (reply and _send(client, request, reply)):
                    return

    def _decide(self, request: Request, forward: Forward) -> Reply | None:
        try:
            with self._lock:
                self.requests.append(request)
                hook = next((rule.hook for rule in self._rules if rule.chooses(request)), None)
            return hook(forward) if hook else forward()
        except ConnectionError:
            return None  # MinIO has stopped.
        except BaseException as error:
            self._errors.append(error)
            return None

    def _forward(self, request: Request, whole: bytes) -> Reply:
        with self._connect() as server:
            # MinIO may refuse a request and hang up before it has read the body.
            with contextlib.suppress(ConnectionError):
                server.sendall(whole)
            with http.client.HTTPResponse(server, method=request.method) as reply:
                reply.begin()
                headers = {name.lower(): value for name, value in reply.getheaders()}
                for name in "connection", "transfer-encoding":
                    headers.pop(name, None)
                return Reply(reply.status, reply.read(), headers)


class Latency(_Listener):
    """Makes each request wait before it goes on. The kernel moves the bytes, at little cost."""

    def __init__(self, minio: Minio, seconds: float = 0.03) -> None:
        super().__init__(minio)
        self.seconds = seconds  # At 0 it is the baseline that pays for the same relay.
        self._accepting.start()

    def _relay(self, client: socket.socket) -> None:
        # Clients wait for a reply before they ask again, so a request starts a run of bytes.
        def delay() -> None:
            if _REQUEST_LINE.match(client.recv(8, socket.MSG_PEEK)):
                time.sleep(self.seconds)

        with self._connect() as server:
            replies = threading.Thread(target=_pump, args=[server, client], daemon=True)
            replies.start()
            _pump(client, server, delay)
            replies.join()


def refuse(status: int, code: str, message: str = "", **more: str) -> Hook:
    """Answers with one of S3's errors. `more` are further elements, such as Region."""
    elements = {"Code": code, "Message": message or code, **more}
    text = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in elements.items())
    return answer(status, f'<?xml version="1.0" encoding="UTF-8"?>\n<Error>{text}</Error>'.encode())


def answer(status: int, body: bytes, headers: dict[str, str] | None = None) -> Hook:
    """Answers in MinIO's place, which never sees the request."""
    return lambda _: Reply(status, body, {"content-type": "application/xml", **(headers or {})})


slow_down = refuse(503, "SlowDown", "Please reduce your request rate.")


def before(action: Callable[[], object]) -> Hook:
    def hook(forward: Forward) -> Reply:
        action()
        return forward()

    return hook


def after(action: Callable[[], object]) -> Hook:
    """The action runs once MinIO has answered, and before the client knows."""

    def hook(forward: Forward) -> Reply:
        reply = forward()
        action()
        return reply

    return hook


def lose_reply(forward: Forward) -> None:
    forward()


def lose_request(_: Forward) -> None:
    return


def cut_short(forward: Forward) -> Reply:
    """Hangs up half way through the reply's body."""
    reply = forward()
    headers = reply.headers | {"content-length": str(len(reply.body))}
    return Reply(reply.status, reply.body[: len(reply.body) // 2], headers)


def _without_nagle(connection: socket.socket) -> socket.socket:
    """A body that is sent after its head would otherwise wait 40 ms for an acknowledgement."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _parse(head: bytes) -> Request:
    first, *lines = head.decode("latin-1").removesuffix("\r\n\r\n").split("\r\n")
    method, target, _ = first.split()
    path, _, query = target.partition("?")
    bucket, _, key = unquote(path).removeprefix("/").partition("/")
    fields = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in fields}
    parameters = dict(parse_qsl(query, keep_blank_values=True))
    return Request(method, bucket, key, parameters, headers, time.monotonic())


def _line(stream: BufferedReader) -> bytes:
    if not (line := stream.readline()).endswith(b"\n"):
        raise ConnectionResetError
    return line


def _lines_to_blank(stream: BufferedReader) -> bytes:
    return b"".join(iter(lambda: _line(stream), b"\r\n")) + b"\r\n"


def _exactly(stream: BufferedReader, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise ConnectionResetError
    return data


def _body(stream: BufferedReader, headers: dict[str, str]) -> bytes:
    """As it was sent, with any framing of chunks and any trailers."""
    if "chunked" not in headers.get("transfer-encoding", "").lower():
        return _exactly(stream, int(headers.get("content-length", 0)))
    pieces = [_line(stream)]
    while size := int(pieces[-1].partition(b";")[0], 16):
        pieces += _exactly(stream, size + 2), _line(stream)
    return b"".join([*pieces, _lines_to_blank(stream)])


def _send(client: socket.socket, request: Request, reply: Reply) -> bool:
    """Returns whether the connection can take another request."""
    headers = {"content-length": str(len(reply.body)), **reply.headers}
    lines = [f"HTTP/1.1 {reply.status} -", *(f"{name}: {text}" for name, text in headers.items())]
    client.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))
    if request.method != "HEAD":
        client.sendall(reply.body)
    whole = request.method == "HEAD" or len(reply.body) == int(headers["content-length"])
    return whole and request.headers.get("connection", "").lower() != "close"


def _pump(
    source: socket.socket, target: socket.socket, wait: Callable[[], None] = lambda: None
) -> None:
    """Moves bytes until either side ends, and then ends the other direction too."""
    out, into = os.pipe()
    try:
        with contextlib.suppress(PermissionError):  # A user's large pipes are rationed.
            fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
        with contextlib.suppress(OSError):
            while True:
                wait()
                if not (size := os.splice(source.fileno(), into, _PIPE_SIZE)):
                    break
                while size:
                    size -= os.splice(out, target.fileno(), size)
    finally:
        os.close(out)
        os.close(into)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

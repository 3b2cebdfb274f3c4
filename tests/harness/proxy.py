"""Stands between hbulk and the harness's cluster, so that a test can act at an exact moment."""

import contextlib
import functools
import http.client
import re
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from io import BufferedReader

from harness.cluster import Cluster
from harness.program import PROGRAM

Forward = Callable[[], bytes]  # Passes the call to its server, and returns the reply.
Hook = Callable[[Forward], bytes | None]  # Returns the reply for the client, or None to hang up.

# A server's address, as hbase:meta and as a ServerName spell it. The system's free ports all have
# five digits and a varint of three bytes, so that putting ours in their place changes no length.
_ADDRESS = re.compile(rb"(?<=\x0flocalhost:)\d{5}|(?<=\x09localhost\x10)[\x80-\xff]{2}[\x01-\x03]")
_READS = (
    *("GetClusterId", "GetActiveMaster", "GetMetaRegionLocations", "GetCompletedSnapshots"),
    *("GetRegionLoad", "Scan", "getProcedureResult", "IsSnapshotDone"),
    *("OPEN", "GETFILESTATUS", "GETHOMEDIRECTORY", "LISTSTATUS"),
)


class Proxy(contextlib.ExitStack):
    """Relays HBase's RPC and the NameNode's WebHDFS, one call at a time, on loopback.

    A call is named by its method, such as BulkLoadHFile, or by its op, such as RENAME. `options`
    lead hbulk here, and it stays, since every server's address in a reply is replaced.
    """

    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self.calls: list[str] = []
        self._hooks: dict[tuple[str, int], Hook] = {}
        self._errors: list[BaseException] = []
        self._turn = threading.RLock()
        self._ports: dict[int, int] = {}
        master, web = (int(cluster.addresses[key].split(":")[1]) for key in ("master", "webhdfs"))
        self.webhdfs = f"127.0.0.1:{self._listen(web, self._relay_http)}"
        self.options = ["--master", f"127.0.0.1:{self._stand_in(master)}"]
        self.options += ["--webhdfs", self.webhdfs]

    @contextlib.contextmanager
    def at(self, name: str, nth: int, hook: Hook) -> Iterator[None]:
        """Within it, the `nth` call of that name must come, and is left to the hook."""
        key = name, self.calls.count(name) + nth
        self._hooks[key] = hook
        try:
            yield
        finally:
            with self._turn:  # The hook may still be running.
                missed = self._hooks.pop(key, None)
            if self._errors:
                raise self._errors.pop()
        assert not missed, f"call {nth} of {name} never came: {self.calls}"

    def before(
        self, name: str, nth: int, action: Callable[[], object]
    ) -> contextlib.AbstractContextManager[None]:
        """Holds that call while the action runs."""

        def hook(forward: Forward) -> bytes:
            action()
            return forward()

        return self.at(name, nth, hook)

    def kill(
        self,
        name: str,
        nth: int,
        *args: object,
        deliver: bool = True,
        once: Callable[[], bool] = lambda: True,
    ) -> Forward:
        """Runs hbulk, and kills it in that call, `once` that holds.

        Returns the call, to be delivered late.
        """
        client: Future[subprocess.Popen[bytes]] = Future()
        call: Future[Forward] = Future()

        def hook(forward: Forward) -> None:
            if deliver:
                forward()
            call.set_result(forward)
            wait_until(once)
            client.result().kill()
            client.result().wait()

        command = [str(PROGRAM), *map(str, args), *self.options]
        with self.at(name, nth, hook), subprocess.Popen(command) as process:
            client.set_result(process)
        assert process.returncode == -signal.SIGKILL
        return call.result()

    def _decide(self, name: str, forward: Forward, client: socket.socket) -> bytes | None:
        with self._turn:
            with contextlib.suppress(BlockingIOError):
                if not client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT):
                    return None  # Killed while it waited for its turn.
            self.calls.append(name)
            hook = self._hooks.pop((name, self.calls.count(name)), None)
            try:
                return hook(forward) if hook else forward()
            except OSError:
                return None  # The server is dead.
            except BaseException as error:
                self._errors.append(error)
                return None

    def _listen(
        self, port: int, relay: Callable[[socket.socket, BufferedReader, int], None]
    ) -> int:
        listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.callback(listener.shutdown, socket.SHUT_RDWR)  # Closing alone leaves accept waiting.

        def serve(client: socket.socket) -> None:
            with contextlib.suppress(OSError), client, client.makefile("rb") as requests:
                relay(client, requests, port)

        def accept() -> None:
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        return int(listener.getsockname()[1])

    def _stand_in(self, port: int) -> int:
        with self._turn:
            if port not in self._ports:
                self._ports[port] = self._listen(port, self._relay_rpc)
            return self._ports[port]

    def _readdress(self, match: re.Match[bytes]) -> bytes:
        if match[0].isdigit():
            return b"%d" % self._stand_in(int(match[0]))
        port = self._stand_in(sum((byte & 127) << 7 * i for i, byte in enumerate(match[0])))
        return bytes([port & 127 | 128, port >> 7 & 127 | 128, port >> 14])

    def _relay_rpc(self, client: socket.socket, requests: BufferedReader, port: int) -> None:
        greeting = requests.read(6) + _frame(requests)

        # On a connection of its own, so that a hook may deliver a call long after hanging up.
        def forward(request: bytes) -> bytes:
            with socket.create_connection(("127.0.0.1", port), timeout=60) as server:
                server.sendall(greeting + request)
                with server.makefile("rb") as replies:
                    return _ADDRESS.sub(self._readdress, _frame(replies))

        while True:
            request = _frame(requests)
            # The header's length, its call id, and its method.
            header = re.match(rb"(?s).{5}\x08[\x80-\xff]*.\x1a.(\w+)", request)
            assert header
            reply = self._decide(header[1].decode(), functools.partial(forward, request), client)
            if reply is None:
                return
            client.sendall(reply)

    def _relay_http(self, client: socket.socket, requests: BufferedReader, port: int) -> None:
        # No request to a NameNode has a body: a file's bytes go straight to the DataNode.
        def forward(method: str, target: str) -> bytes:
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, 60)) as server:
                server.request(method, target)
                reply = server.getresponse()
                return http_reply(reply.status, reply.read(), reply.headers["Location"])

        while line := requests.readline():
            method, target, _ = line.decode().split()
            http.client.parse_headers(requests)
            op = target.partition("?op=")[2].partition("&")[0]
            reply = self._decide(op, functools.partial(forward, method, target), client)
            if reply is None:
                return
            client.sendall(reply)


def changes(calls: Iterable[str]) -> list[tuple[str, int]]:
    """Each call that may change something, as its name and which of that name it is."""
    counts = Counter(name for name in calls if name not in _READS)
    return [(name, nth) for name, count in counts.items() for nth in range(1, count + 1)]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited for a minute in vain"
        time.sleep(0.005)


def lose_reply(forward: Forward) -> None:
    forward()


def lose_request(_: Forward) -> None:
    return


def http_reply(status: int, body: bytes, location: str | None = None) -> bytes:
    redirect = f"Location: {location}\r\n" if location else ""
    return f"HTTP/1.1 {status} -\r\n{redirect}Content-Length: {len(body)}\r\n\r\n".encode() + body


def _frame(stream: BufferedReader) -> bytes:
    head = stream.read(4)
    body = stream.read(size := int.from_bytes(head))
    if len(head) < 4 or len(body) < size:
        raise ConnectionResetError
    return head + body

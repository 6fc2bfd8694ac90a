"""A server of objects on loopback that delays each reply, and counts. It lists as S3 does.

It has one thread and parses little, so that it leaves the CPUs to its clients.
"""

import asyncio
import bisect
import contextlib
import re
import threading
import zlib
from collections.abc import Iterator
from typing import cast
from urllib.parse import parse_qsl

BUCKET = "bench"
RANGE = re.compile(rb"\r\nrange: *bytes=(\d*)-(\d*)", re.IGNORECASE)
PAGE = 1000


class Server:
    def __init__(self) -> None:
        self.origin = ""
        self.objects: dict[str, bytes] = {}  # by keys that need no encoding
        self.keys: list[str] = []
        self.delay = 0.0
        self.requests = 0
        self.sent = 0  # bytes, with the headers

    def serve(self, objects: dict[str, bytes], delay: float = 0) -> list[str]:
        """Starts the counts afresh. Returns the objects' URLs."""
        self.objects, self.keys, self.delay = objects, sorted(objects), delay
        self.requests = self.sent = 0
        return [f"{self.origin}/{BUCKET}/{key}" for key in objects]

    def etag(self, key: str) -> str:
        return f'"{zlib.crc32(key.encode()):08x}-{len(self.objects[key])}"'

    def listing(self, query: dict[str, str]) -> bytes:
        start = bisect.bisect_right(self.keys, query.get("continuation-token", ""))
        page = self.keys[start : start + PAGE]
        is_truncated = start + PAGE < len(self.keys)
        parts = [f"<IsTruncated>{str(is_truncated).lower()}</IsTruncated>"]
        if is_truncated:
            parts.append(f"<NextContinuationToken>{page[-1]}</NextContinuationToken>")
        for key in page:
            facts = f"<ETag>{self.etag(key)}</ETag><Size>{len(self.objects[key])}</Size>"
            parts.append(f"<Contents><Key>{key}</Key>{facts}</Contents>")
        return f"<ListBucketResult>{''.join(parts)}</ListBucketResult>".encode()

    def answer(self, request: bytes) -> tuple[str, memoryview]:
        """The status with any headers, and the body."""
        path, _, query = request.split(b" ", 2)[1].decode().partition("?")
        if query:
            return "200 OK", memoryview(self.listing(dict(parse_qsl(query))))
        key = path.removeprefix(f"/{BUCKET}/")
        if key not in self.objects:
            return "404 Not Found", memoryview(b"")
        data, headers = memoryview(self.objects[key]), f"\r\nETag: {self.etag(key)}"
        if not (found := RANGE.search(request)):
            return f"200 OK{headers}", data
        first, last = found.groups()
        start = int(first) if first else max(len(data) - int(last), 0)
        end = min(int(last) + 1, len(data)) if first and last else len(data)
        if start >= end:
            return f"416 Range Not Satisfiable\r\nContent-Range: bytes */{len(data)}", data[:0]
        headers += f"\r\nContent-Range: bytes {start}-{end - 1}/{len(data)}"
        return f"206 Partial Content{headers}", data[start:end]


class Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *requests, self.received = (self.received + data).split(b"\r\n\r\n")
        for request in requests:
            asyncio.get_running_loop().call_later(self.server.delay, self.reply, request)

    def reply(self, request: bytes) -> None:
        status, body = self.server.answer(request)
        head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        self.server.requests += 1
        self.server.sent += len(head) + len(body)
        if not self.transport.is_closing():
            self.transport.write(head + body)


@contextlib.contextmanager
def running() -> Iterator[Server]:
    server, loop = Server(), asyncio.new_event_loop()
    listener = loop.run_until_complete(
        loop.create_server(lambda: Connection(server), "127.0.0.1", 0, backlog=1024)
    )
    server.origin = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        listener.close()
        loop.close()

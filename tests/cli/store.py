"""A small server that logs its requests, speaks enough of S3, and misbehaves on demand."""

import base64
import contextlib
import hashlib
import hmac
import http.server
import itertools
import re
import socket
import socketserver
import threading
import time
from dataclasses import dataclass, field, replace
from email.message import Message
from urllib.parse import parse_qsl, quote, quote_plus, unquote
from xml.sax.saxutils import escape

BUCKET = "lab"


@dataclass
class Request:
    target: str  # as it was sent
    headers: Message
    connection: int
    status: int = 0
    size: int = 0  # of the reply's body

    @property
    def path(self):
        return unquote(self.target.partition("?")[0])

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def is_listing(self):
        return "list-type" in self.query

    @property
    def key_id(self):
        found = re.search(r"Credential=([^/]+)/", self.headers.get("Authorization", ""))
        return found and found[1]


@dataclass
class Reply:
    status: int
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    is_chunked: bool = False
    ending: str = "whole"  # or, after half of the body, "cut" or "stall"; or "silence", before any


def s3_error(status, code, more="", headers=()):
    body = f'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>{code}</Code>{more}</Error>'
    return Reply(status, {"Content-Type": "application/xml", **dict(headers)}, body.encode())


def redirect(location, status=302):
    return Reply(status, {"Location": location}, b"moved")


def etag(data):
    return f'"{hashlib.md5(data).hexdigest()}"'


def ranged(data, headers):
    """The reply of RFC 9110 to a GET with at most one range."""
    tag, size = {"ETag": etag(data)}, len(data)
    if headers.get("If-Match", tag["ETag"]) != tag["ETag"]:
        return s3_error(412, "PreconditionFailed")
    if "Range" not in headers:
        return Reply(200, tag, data)
    first, last = re.fullmatch(r"bytes=(\d*)-(\d*)", headers["Range"]).groups()
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1, size) if first and last else size
    if start >= end:
        return s3_error(416, "InvalidRange", headers={"Content-Range": f"bytes */{size}"})
    return Reply(206, {**tag, "Content-Range": f"bytes {start}-{end - 1}/{size}"}, data[start:end])


def signature(request, names, scope, secret):
    """Version 4, from AWS's description. Like S3, it encodes the decoded target afresh."""
    pairs = sorted((quote(k, safe=""), quote(v, safe="")) for k, v in request.query.items())
    canonical = [
        "GET",
        quote(request.path),
        "&".join(map("=".join, pairs)),
        "".join(f"{name}:{request.headers[name].strip()}\n" for name in names.split(";")),
        names,
        request.headers["x-amz-content-sha256"],
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, digest])
    key = f"AWS4{secret}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


class Store:
    """Serves `objects` under /lab/, which is both a folder of the web and the bucket s3://lab.
    A test replaces `answer` to add a fault."""

    def __init__(self, port):
        self.port = port
        self.origin = f"http://127.0.0.1:{port}"
        self.url = f"{self.origin}/{BUCKET}/"
        self.objects = {}
        self.secrets = {}  # by key id. With any, each request must be signed.
        self.tokens = {}  # by key id
        self.region = "us-east-1"
        self.page_size = 1000
        self.delay = 0
        self.answer = self.honest
        self.log = []
        self.listener = None

    def start(self):
        self.listener = Listener(self)

    def stop(self):
        if self.listener:
            self.listener.stop()
        self.listener = None

    def asked_for(self, key):
        return [request for request in self.log if request.path == f"/{BUCKET}/{key}"]

    def spoil(self, fault, when=lambda request: True, times=None):
        """Sends fault(the honest reply) to the chosen requests, or to the first of them."""
        count = itertools.count()

        def answer(request):
            is_hit = when(request) and (times is None or next(count) < times)
            return fault(self.honest(request)) if is_hit else self.honest(request)

        self.answer = answer

    def honest(self, request):
        if self.secrets and (refused := self.refusal(request)):
            return refused
        bucket, _, key = request.path[1:].partition("/")
        if bucket != BUCKET:
            return s3_error(404, "NoSuchBucket")
        if request.is_listing and not key:
            return self.listing(request.query)
        if key not in self.objects:
            return s3_error(404, "NoSuchKey")
        return ranged(self.objects[key], request.headers)

    def refusal(self, request):
        form = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)"
        found = re.fullmatch(form, request.headers.get("Authorization", ""))
        if not found:
            return s3_error(403, "AccessDenied")
        key_id, scope, names, given = found.groups()
        if key_id not in self.secrets:
            return s3_error(403, "InvalidAccessKeyId")
        if scope != f"{request.headers['x-amz-date'][:8]}/{self.region}/s3/aws4_request":
            told = {"x-amz-bucket-region": self.region}
            return s3_error(
                400, "AuthorizationHeaderMalformed", f"<Region>{self.region}</Region>", told
            )
        amazons = {name.lower() for name in request.headers if name.lower().startswith("x-amz-")}
        if not {"host", "x-amz-content-sha256", *amazons} <= set(names.split(";")):
            return s3_error(403, "AccessDenied")
        if given != signature(request, names, scope, self.secrets[key_id]):
            # S3 repeats the signature, so a client that quotes the reply would show it.
            return s3_error(403, "SignatureDoesNotMatch", f"<Message>{given}</Message>")
        if request.headers["x-amz-security-token"] != self.tokens.get(key_id):
            return s3_error(400, "InvalidToken")
        return None

    def listing(self, query):
        prefix, delimiter = query.get("prefix", ""), query.get("delimiter")
        is_encoded = query.get("encoding-type") == "url"
        after = query.get("start-after", "").encode()
        if token := query.get("continuation-token"):
            after = base64.b64decode(token.removeprefix("1+/="))

        def entry(key):
            name, found, _ = key[len(prefix) :].partition(delimiter or "\0")
            return prefix + name + found, bool(found)

        def element(name, is_folder):
            text = quote_plus(name, safe="/") if is_encoded else escape(name)
            if is_folder:
                return f"<CommonPrefixes><Prefix>{text}</Prefix></CommonPrefixes>"
            tag, size = etag(self.objects[name]).replace('"', "&quot;"), len(self.objects[name])
            return f"<Contents><Key>{text}</Key><ETag>{tag}</ETag><Size>{size}</Size></Contents>"

        entries = sorted({entry(key) for key in self.objects if key.startswith(prefix)})
        left = [each for each in entries if each[0].encode() > after]
        page = left[: min(self.page_size, int(query.get("max-keys", 1000)))]
        is_truncated = len(left) > len(page)
        xml = f"<Name>{BUCKET}</Name><IsTruncated>{str(is_truncated).lower()}</IsTruncated>"
        if is_truncated:  # with the characters that signers get wrong
            token = "1+/=" + base64.b64encode(page[-1][0].encode()).decode()
            xml += f"<NextContinuationToken>{token}</NextContinuationToken>"
        xml += "".join(element(*each) for each in sorted(page, key=lambda each: each[1]))
        xml += "<EncodingType>url</EncodingType>" * is_encoded
        space = "http://s3.amazonaws.com/doc/2006-03-01/"
        return Reply(
            200, {}, f'<ListBucketResult xmlns="{space}">{xml}</ListBucketResult>'.encode()
        )


def ending(how):
    """A fault for Store.spoil."""
    return lambda reply: replace(reply, ending=how)


def instead(other):
    """A fault for Store.spoil."""
    return lambda reply: other


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.number = next(self.server.numbers)
        with contextlib.suppress(OSError):  # the client may be killed
            super().handle()

    def do_GET(self):
        store = self.server.store
        request = Request(self.requestline.split()[1], self.headers, self.number)
        store.log.append(request)
        time.sleep(store.delay)
        reply = store.answer(request)
        request.status, request.size = reply.status, len(reply.body)
        if reply.ending != "silence":
            self.send(reply)
        if reply.ending in ("silence", "stall"):
            self.rfile.read()  # until the client gives up, or the store stops
        self.close_connection = reply.ending != "whole"

    do_CONNECT = do_GET  # where it stands in for a proxy

    def send(self, reply):
        body, headers = reply.body, {"Content-Length": len(reply.body)}
        if reply.is_chunked:
            pieces = [*(body[at : at + 5000] for at in range(0, len(body), 5000)), b""]
            body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
            headers = {"Transfer-Encoding": "chunked"}
        lines = "".join(f"{name}: {text}\r\n" for name, text in (headers | reply.headers).items())
        head = f"HTTP/1.1 {reply.status} Reply\r\n{lines}\r\n".encode()
        self.wfile.write(head + (body if reply.ending == "whole" else body[: len(body) // 2]))


class Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 512

    def __init__(self, store):
        super().__init__(("127.0.0.1", store.port), Handler)
        self.store = store
        self.numbers = itertools.count()
        self.connections = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def stop(self):
        """As a server that dies: open connections end too."""
        self.shutdown()
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

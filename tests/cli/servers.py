"""Real servers for the tests, on loopback: nginx, with TLS too, and MinIO."""

import contextlib
import io
import os
import shutil
import socket
import subprocess
import tarfile
from dataclasses import dataclass

import pytest
from support import wait_for

KEY_ID, SECRET = "madeupkey", "made-up/secret+key"


@contextlib.contextmanager
def reserved_port():
    """A port that refuses connections whenever no server of ours listens there."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def find(program):
    """Also among root's programs, which are not on a user's PATH."""
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")


def needed(program):
    return find(program) or pytest.skip(f"{program} is absent")


@contextlib.contextmanager
def running(words, **options):
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def make_certificates(folder):
    """ca.pem signs server.pem, which names 127.0.0.1 and not localhost. other.pem signs nothing."""

    def make(name, *words):
        start = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split()
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        words = [needed("openssl"), *start, *files, *words]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)

    make("ca")
    make("other")
    make(
        *("server", "-CA", "ca.pem", "-CAkey", "ca.key"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
    )
    return folder


# Without a master there is one process to stop, and root does not become a user who cannot read
# pytest's folders. Every path is given, so the system's nginx and its files play no part.
NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 900; }}
http {{
    access_log off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    gzip on;
    gzip_types *;
    server {{
        listen 127.0.0.1:{ports[0]};
        listen 127.0.0.1:{ports[1]} ssl;
        listen 127.0.0.1:{ports[2]} ssl http2;
        ssl_certificate "{certificates}/server.pem";
        ssl_certificate_key "{certificates}/server.key";
        root "{root}";
        location = /redirect.mp4 {{ return 302 $arg_to; }}
    }}
}}
"""


@dataclass
class Nginx:
    """Its addresses, without a slash at the end."""

    http: str
    https: str
    http2: str


@contextlib.contextmanager
def nginx_serving(root, certificates, folder):
    with reserved_port() as plain, reserved_port() as tls, reserved_port() as http2:
        config = NGINX_CONFIG.format(
            root=root, certificates=certificates, ports=(plain, tls, http2)
        )
        (folder / "nginx.conf").write_text(config)
        words = [needed("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
        with running(words) as process:
            # It writes this file once it listens.
            wait_for(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield Nginx(
                f"http://127.0.0.1:{plain}", *(f"https://127.0.0.1:{p}" for p in (tls, http2))
            )


@dataclass
class Minio:
    inside: list  # the words that run a command in its network
    endpoint: str

    def request(self, method, path, body=b"", headers=()):
        """Whether it worked. curl signs it, so that no code of ours is on both sides."""
        words = [*self.inside, needed("curl"), "-qfs", "--noproxy", "*", "-m", "100", "-X", method]
        words += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY_ID}:{SECRET}"]
        for header in ("x-amz-content-sha256: UNSIGNED-PAYLOAD", *headers):
            words += ["-H", header]
        words += ["--data-binary", "@-", f"{self.endpoint}/{path}"]
        return subprocess.run(words, input=body, capture_output=True, check=False).returncode == 0

    def put(self, bucket, objects):
        """In one request: MinIO unpacks a tar, whose names need no encoding."""
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for key, data in objects.items():
                member = tarfile.TarInfo(key)
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
        unpack = ["x-amz-meta-snowball-auto-extract: true"]
        assert self.request("PUT", f"{bucket}/all.tar", packed.getvalue(), unpack)


def without_minio(reason):
    (pytest.fail if os.environ.get("FRAMEPICK_NEEDS_MINIO") else pytest.skip)(reason)


@contextlib.contextmanager
def minio_serving(bucket, folder):
    """In a network namespace that has only 127.0.0.1, where every port is free. Outside one, MinIO
    would also listen on ::1, and could reach an update server."""
    program = os.environ.get("MINIO") or find("minio")
    if not program or not os.access(program, os.X_OK):
        without_minio("MinIO is absent: set MINIO to the program of conda-forge's minio-server")
    is_root = os.geteuid() == 0
    unshare = ["unshare", "-n" if is_root else "-rn"]
    if not find("ip") or subprocess.run([*unshare, "true"], check=False).returncode:
        without_minio("MinIO needs ip, and the right to make a network namespace")

    script = '"$0" link set lo up || exit; "$0" -6 address flush dev lo; echo apart; exec "$@" >&2'
    serve = [program, "server", "--quiet", "--address", "127.0.0.1:9000", folder / "data"]
    env = {
        "HOME": str(folder),
        "PATH": os.environ["PATH"],
        "MINIO_ROOT_USER": KEY_ID,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_SITE_REGION": "us-east-1",
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    words = [*unshare, "sh", "-c", script, find("ip"), *serve]
    log = folder / "log"
    with (
        log.open("w") as err,
        running(words, env=env, stdout=subprocess.PIPE, stderr=err) as process,
    ):
        # Until it says so, its network is still the machine's.
        assert process.stdout.readline() == b"apart\n", log.read_text()
        as_user = [] if is_root else ["--user", "--preserve-credentials"]
        minio = Minio(
            ["nsenter", f"--target={process.pid}", "--net", *as_user], "http://127.0.0.1:9000"
        )
        wait_for(lambda: process.poll() is not None or minio.request("PUT", bucket))
        assert process.poll() is None, log.read_text()
        yield minio

"""Only what --remote allows is asked for, and no secret goes where it should not."""

import os
import pathlib
import subprocess

import pytest
from servers import needed
from store import Reply, instead, redirect, s3_error
from support import causes, command, jsonl, records, run, snapshot, with_rejects

SIGNATURES = "X-Amz-Signature=hush1&X-Amz-Security-Token=hush2&token=hush3&sig=hush4"


def test_urls_outside_the_prefixes_are_never_asked_for(store, stranger):
    here, there = f"127.0.0.1:{store.port}", f"127.0.0.1:{stranger.port}"
    urls = [
        *(f"http://{here}/lab/{path}" for path in ("a.mp4", "set2/a.mp4", "set.mp4", "SET/a.mp4")),
        *(f"http://{here}/lab/set/{up}/a.mp4" for up in ("..", "%2e%2e", ".%2E", "x/../..")),
        f"http://{here}/lab/set/..%2fa.mp4",
        f"http://{here}/lab/a.mp4?/lab/set/",
        f"https://{here}/lab/set/a.mp4",
        f"http://localhost:{store.port}/lab/set/a.mp4",
        f"http://{there}/lab/set/a.mp4",
        f"http://{here}@{there}/lab/set/a.mp4",
        f"http://user@{here}/lab/set/a.mp4",
        *("s3://lab/a.mp4", "s3://lab/set2/a.mp4", "s3://lab2/set/a.mp4", "s3://lab/set/../a.mp4"),
    ]
    allowed = ["--remote", f"{store.url}set", "--remote", "s3://lab/set"]
    rows = jsonl({"path": url} for url in urls)
    got, rejects = with_rejects("probe", *allowed, "--timeout", 1, "--from", "-", stdin=rows)
    assert (got, store.log, stranger.log) == ([], [], [])
    assert causes(rejects) == ["unsupported"] * len(urls)
    assert [reject for reject in rejects if "--remote" not in reject["message"]] == []


@pytest.mark.parametrize("scheme", ["s3", "http"])
def test_a_relative_path_does_not_leave_the_prefix(store, scheme):
    prefix = "s3://lab/set/" if scheme == "s3" else f"{store.url}set/"
    store.objects["set/a.mp4"] = store.objects["a.mp4"]
    _, rejects = with_rejects("probe", "--remote", prefix, "--root", prefix, "../a.mp4")
    assert causes(rejects) == ["unsupported"]
    assert all(request.query.get("prefix") == "set/" for request in store.log)


def test_other_files_need_a_prefix_too(store, stranger):
    url = f"{stranger.url}a.csv"
    for words in (
        ["probe", "--from", url],
        ["sample", "--catalog", url],
        ["probe", "a.mp4", "--root", stranger.url],
        ["verify", url],
        ["report", url],
        ["extract", "-d", "out", url],
        ["probe", "a.mp4", "--reuse", url],
        ["probe", "a.mp4", "--scenes", url],
    ):
        for allowed in ([], ["--remote", store.url]):
            done = run(*words, *allowed, status=None)
            assert done.returncode in (1, 2) and "--remote" in done.err, (words, done.err)
    assert store.log == stranger.log == []


def test_without_remote_nothing_connects_and_no_keys_are_read(store):
    aws = pathlib.Path.home() / ".aws"
    aws.mkdir()
    (aws / "config").write_text("[default]\nregion = us-east-1\n")
    (aws / "credentials").write_text("[default]\naws_access_key_id=a\naws_secret_access_key=b\n")
    # LeakSanitizer does not work under a tracer.
    env = {**os.environ, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}

    def calls(*flags):
        trace = [needed("strace"), "-f", "-o", "calls", "-e", "trace=%network,%file"]
        probe = command("probe", "-j", 1, "a.mp4", "s3://lab/a.mp4", f"{store.url}a.mp4", *flags)
        done = subprocess.run([*trace, *probe], env=env, capture_output=True, check=False)
        assert done.stdout, done.stderr
        return pathlib.Path("calls").read_text()

    without = calls()
    assert "AF_INET" not in without and str(aws.parent) not in without and not store.log
    allowed = calls("--remote", "s3://lab/")
    assert "AF_INET" in allowed and str(aws) in allowed


def test_signatures_are_used_and_never_shown(store):
    def answer(request):
        if not request.target.endswith(f"?{SIGNATURES}"):
            return s3_error(403, "AccessDenied")
        return (
            Reply(403, {}, request.target.encode()) if "closed" in request.path else honest(request)
        )

    honest, store.answer = store.honest, answer
    urls = [f"{store.url}{name}?{SIGNATURES}" for name in ("a.mp4", "gone.mp4", "closed.mp4")]
    urls.append(f"{store.origin}/elsewhere/a.mp4?{SIGNATURES}")
    store.objects["list.csv"] = "\n".join(["path", *urls, ""]).encode()
    for name, inputs in {
        "paths": urls,
        "rows": ["--from", f"{store.url}list.csv?{SIGNATURES}"],
    }.items():
        flags = ["--remote", store.url, "-o", name, "--rejects", f"{name}.bad", "--resume"]
        done = run("probe", *inputs, *flags, status=1)
        assert b'"frames":100' in pathlib.Path(name).read_bytes()
        assert "hush" not in done.err + run("probe", *inputs, *flags[:2], status=1).err
    assert {path: data for path, data in snapshot().items() if b"hush" in data} == {}


def test_a_stopped_run_shows_no_signature(store):
    store.stop()
    for words in ([f"{store.url}a.mp4?{SIGNATURES}"], ["--from", f"{store.url}l?{SIGNATURES}"]):
        flags = ["--remote", store.url, "--timeout", 1, "-o", "out", "--resume"]
        assert "hush" not in run("probe", *words, *flags, status=2).err
        assert [path for path, data in snapshot().items() if b"hush" in data] == []
        for path in pathlib.Path().glob("out*"):
            path.unlink()


def test_the_signature_of_a_redirect_is_not_shown(store, stranger):
    store.spoil(instead(redirect(f"{stranger.url}gone.mp4?Policy=hush&{SIGNATURES}")))
    _, rejects = with_rejects("probe", "--remote", store.url, f"{store.url}a.mp4")
    assert causes(rejects) == ["not_found"] and "hush" not in str(rejects)


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"])
def test_a_variable_names_the_authority(nginx, certificates, monkeypatch, name):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv(name, str(certificates / "ca.pem"))
    monkeypatch.setenv("AWS_ENDPOINT_URL", nginx.https)
    pathlib.Path("lab").symlink_to(".")
    prefix = "s3://lab/" if name.startswith("AWS") else nginx.https
    assert records("probe", "--remote", prefix, "--root", prefix, "a.mp4") == records(
        "probe", "a.mp4"
    )


@pytest.mark.parametrize("flaw", ["unknown", "another authority", "another name"])
def test_a_bad_certificate_stops_the_run(nginx, certificates, monkeypatch, flaw):
    origin = nginx.https
    if flaw == "unknown":
        monkeypatch.delenv("SSL_CERT_FILE")
    elif flaw == "another authority":
        monkeypatch.setenv("SSL_CERT_FILE", str(certificates / "other.pem"))
    else:
        origin = origin.replace("127.0.0.1", "localhost")
    done = run("probe", "--remote", origin, f"{origin}/a.mp4", "--timeout", 2, status=2)
    assert "certificate" in done.err and not done.stdout


def test_a_redirect_never_drops_tls(nginx, store):
    def frames(origin, to):
        url = f"{origin}/redirect.mp4?to={to}"
        done = run("probe", "--remote", origin, url, "--fields", "frames", status=None)
        return done.returncode, done.stdout

    assert frames(nginx.http, f"{nginx.https}/a.mp4") == (0, b'{"frames":100}\n')
    assert frames(nginx.https, f"{store.url}a.mp4") == (1, b"")
    assert store.log == []


@pytest.mark.parametrize(
    "to", ["file://{here}/a.mp4", "ftp://127.0.0.1:{port}/a", "s3://lab/b.webm"]
)
def test_a_redirect_stays_on_http(store, stranger, to):
    stranger.spoil(instead(redirect(to.format(here=os.getcwd(), port=store.port))))
    got, rejects = with_rejects("probe", "--remote", stranger.url, f"{stranger.url}a.mp4")
    assert (got, len(rejects), store.listener.connections) == ([], 1, [])


def test_aws_keys_follow_no_redirect_and_sign_no_http_url(bucket, stranger, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hush")
    bucket.spoil(instead(redirect(f"{stranger.url}a.mp4", 307)))
    allowed = ["--remote", "s3://lab/", "--remote", stranger.url, "--timeout", 1]
    run("probe", *allowed, f"{stranger.url}b.webm", "s3://lab/a.mp4", status=None)
    assert bucket.log[0].key_id and stranger.log
    for request in stranger.log:
        assert "Authorization" not in request.headers and "hush" not in str(request.headers)


def test_the_hubs_token_goes_only_to_the_hub(store, stranger, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", store.origin)
    monkeypatch.setenv("HF_TOKEN", "hf_hush")
    moves = {"/lab/old.mp4": "resolve.mp4", "/lab/resolve.mp4": f"{stranger.url}a.mp4?sig=1"}
    store.answer = lambda r: redirect(moves[r.path]) if r.path in moves else store.honest(r)
    alias = store.url.replace("127.0.0.1", "localhost")
    urls = [f"{store.url}old.mp4", f"{stranger.url}b.webm", f"{alias}b.webm", "s3://lab/a.mp4"]
    allowed = [f"--remote={prefix}" for prefix in (store.url, stranger.url, alias, "s3://lab/")]
    done = run("probe", *allowed, *urls)
    assert b"hush" not in done.stdout + done.stderr
    assert stranger.asked_for("a.mp4")
    for request in store.log + stranger.log:
        assert request.headers["Authorization"] == (
            "Bearer hf_hush" if request.path in moves else None
        )


def test_the_hubs_token_needs_its_scheme(store, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", store.origin.replace("http", "https"))
    monkeypatch.setenv("HF_TOKEN", "hf_hush")
    run("probe", "--remote", store.url, f"{store.url}a.mp4")
    assert {request.headers["Authorization"] for request in store.log} == {None}

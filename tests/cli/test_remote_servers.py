"""Servers as they really are: their dialects, their dead links, and what an archive costs there."""

import itertools
import pathlib
import random
import struct
import tarfile
import time
import zipfile
from dataclasses import replace

import pytest
from parquet_files import SNAPPY, snappy_literals, write_cells
from servers import reserved_port
from store import Reply, instead, ranged, redirect, s3_error
from support import causes, jsonl, records, refusal, run, with_rejects


def probe(store, *words):
    return ["probe", "--remote", store.url, "--root", store.url, *words]


def served(store):
    return sum(request.size for request in store.log)


def publish(store, name):
    store.objects[name] = pathlib.Path(name).read_bytes()
    return len(store.objects[name])


def padded(store, count, padding):
    """Copies of a.mp4 that each end in a box of other bytes, which do not compress."""
    draw = random.Random(1)
    box = struct.pack(">I4s", 8 + padding, b"free")
    return [store.objects["a.mp4"] + box + draw.randbytes(padding) for _ in range(count)]


def write_zip(name, videos, method):
    with zipfile.ZipFile(name, "w", method) as archive:
        for number, video in enumerate(videos):
            archive.writestr(f"{number}.mp4", video)


ARCHIVES = {
    "plain.parquet": lambda name, videos: write_cells(name, [videos]),
    "snappy.parquet": lambda name, videos: write_cells(name, [videos], SNAPPY, snappy_literals),
    "stored.zip": lambda name, videos: write_zip(name, videos, zipfile.ZIP_STORED),
    "deflated.zip": lambda name, videos: write_zip(name, videos, zipfile.ZIP_DEFLATED),
}


@pytest.mark.parametrize("name", ARCHIVES)
@pytest.mark.parametrize("has_ranges", [True, False])
def test_an_archive_is_fetched_once_by_any_number_of_workers(store, name, has_ranges):
    ARCHIVES[name](name, padded(store, 40, 50_000))
    size = publish(store, name)
    if not has_ranges:
        store.answer = lambda request: ranged(store.objects[name], {})
    assert records(*probe(store, name, "-j", 24)) == records("probe", name)
    assert served(store) < 1.1 * size

    rows = records("sample", name)
    random.Random(1).shuffle(rows)
    store.log.clear()
    run("verify", *probe(store, "-j", 24, "--count", "scan", "-")[1:], stdin=jsonl(rows))
    assert served(store) < 1.1 * size


def test_an_uncompressed_column_costs_about_its_videos_indexes(store):
    videos = padded(store, 24, 600_000)
    write_cells("v.parquet", [videos])
    publish(store, "v.parquet")
    store.objects |= {f"{number}.mp4": video for number, video in enumerate(videos)}
    run(*probe(store, *(f"{number}.mp4" for number in range(24))))
    of_files = served(store)
    store.log.clear()
    assert len(records(*probe(store, "v.parquet", "-j", 24))) == 24
    assert served(store) < 1.5 * of_files


def test_an_archive_is_read_where_no_cache_can_be_made(store, monkeypatch):
    write_zip("v.zip", padded(store, 3, 50_000), zipfile.ZIP_STORED)
    publish(store, "v.zip")
    monkeypatch.setenv("TMPDIR", "missing")
    assert records(*probe(store, "v.zip")) == records("probe", "v.zip")


def test_a_200_with_a_content_range_is_a_part(store, large):
    rows = [{"path": f"{number}.mp4", "frames": 100} for number in range(2000)]
    store.objects |= {"c.jsonl": jsonl(rows).encode(), "large.mp4": large}
    pathlib.Path("large.mp4").write_bytes(large)
    store.spoil(lambda reply: replace(reply, status=200) if reply.status == 206 else reply)
    assert records("probe", "--remote", store.url, "--catalog", f"{store.url}c.jsonl") == rows
    assert records(*probe(store, "large.mp4", "a.mp4")) == records("probe", "large.mp4", "a.mp4")


@pytest.mark.parametrize("fault", ["503", "429", "long pause", "dead host"])
@pytest.mark.parametrize("place", [0, 1])
def test_one_url_that_always_fails_costs_one_line(store, fault, place):
    with reserved_port() as port:
        replies = {
            "503": Reply(503),
            "429": Reply(429),
            "long pause": Reply(503, {"Retry-After": "9999"}),
            "dead host": redirect(f"http://127.0.0.1:{port}/x.mp4"),
        }
        store.spoil(instead(replies[fault]), lambda request: request.path.endswith("bad.mp4"))
        names = ["a.mp4", "b.webm"]
        names.insert(place, "bad.mp4")
        found, rejects = with_rejects(*probe(store, *names, "-j", 1, "--timeout", 0.5))
    assert (len(found), causes(rejects)) == (2, ["unreadable"])


def test_only_the_first_member_of_a_failing_archive_waits_for_it(store):
    store.spoil(instead(Reply(500)), lambda request: request.path.endswith("v.zip"))
    names = [f"v.zip/{number}.mp4" for number in range(50)]
    _, rejects = with_rejects(*probe(store, *names, "-j", 1, "--timeout", 0.5))
    assert causes(rejects) == ["unreadable"] * 50
    assert len(store.asked_for("v.zip")) < 70


@pytest.mark.parametrize("requests_before", range(1, 6))
def test_a_sidecar_and_its_video_come_from_one_version_of_an_archive(store, requests_before):
    def zipped(video, caption):
        with zipfile.ZipFile("v.zip", "w") as archive:
            for number in range(12):
                archive.writestr(f"{number}.txt", caption)
            for number in range(12):
                archive.writestr(f"{number}.mp4", video)
        return pathlib.Path("v.zip").read_bytes()

    versions = [zipped(store.objects[name], name) for name in ("a.mp4", "b.webm")]

    def answer(request):
        store.objects["v.zip"] = versions[len(store.log) > requests_before]
        return store.honest(request)

    store.answer = answer
    names = [f"v.zip/{number}.mp4" for number in range(12)]
    found = records(*probe(store, *names, "--sidecars", "txt", "-j", 1))
    assert all((record["codec"] == "h264") == (record["txt"] == "a.mp4") for record in found)
    assert found[-1]["txt"] == "b.webm"


@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_redirect_with_a_space_is_followed(store, is_absolute):
    store.objects["new place/a.mp4"] = store.objects["a.mp4"]
    location = (store.url if is_absolute else "") + "new place/a.mp4"
    store.spoil(instead(redirect(location)), lambda request: request.path == "/lab/a.mp4")
    assert records(*probe(store, "a.mp4")) == records("probe", "a.mp4")


def test_the_hubs_ratelimit_says_how_long_to_wait(store):
    times = []

    def answer(request):
        times.append(time.monotonic())
        if times[-1] < times[0] + 1.9:
            return Reply(429, {"RateLimit": '"api";r=9;t=200, "resolvers";r=0;t=2'})
        return store.honest(request)

    store.answer = answer
    assert len(records(*probe(store, "a.mp4", "--timeout", 0.5))) == 1
    assert sum(request.status == 429 for request in store.log) <= 2


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [
        ("HOME", "home", "home/.cache/huggingface/token"),
        ("XDG_CACHE_HOME", "cache", "cache/huggingface/token"),
        ("HF_HOME", "hub", "hub/token"),
        ("HF_TOKEN_PATH", "saved/key", "saved/key"),
    ],
)
def test_the_hubs_saved_token_goes_to_the_hub_alone(
    store, stranger, monkeypatch, variable, value, file
):
    monkeypatch.setenv("HF_ENDPOINT", store.origin)
    store.spoil(instead(Reply(401)), lambda r: r.headers["Authorization"] != "Bearer made-up")
    assert "hf auth login" in run(*probe(store, "a.mp4"), status=1).err

    pathlib.Path(file).parent.mkdir(parents=True)
    pathlib.Path(file).write_text("made-up\n")
    monkeypatch.setenv(variable, value)
    assert (
        len(records(*probe(store, "a.mp4", "--remote", stranger.url, f"{stranger.url}a.mp4"))) == 2
    )
    assert {request.headers["Authorization"] for request in stranger.log} == {None}
    assert "both an input and an output" in refusal(*probe(store, "a.mp4"), "-o", file)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    run(*probe(store, "a.mp4"), status=1)


@pytest.mark.parametrize("name", ["v.tar", "v.zip", "v.parquet"])
def test_an_archives_link_may_end_in_download_true(store, name):
    with tarfile.open("v.tar", "w") as archive:
        archive.add("a.mp4")
    write_zip("v.zip", [store.objects["a.mp4"]], zipfile.ZIP_STORED)
    write_cells("v.parquet", [[store.objects["a.mp4"]]])
    publish(store, name)
    job, url = ["probe", "--remote", store.url], store.url + name
    expected = records(*job, url)
    assert records(*job, f"{url}?download=true") == expected
    assert records(*job, "--from", "-", stdin=f"{url}?download=true\n") == expected
    if name == "v.parquet":
        assert records(*job, "--from", f"{url}?download=true") == expected
    assert "query" in run(*job, f"{url}?sig=made-up", status=1).err


def test_addressing_style_virtual_puts_the_bucket_in_the_host(store, monkeypatch):
    """libcurl keeps every name under localhost on loopback."""

    def answer(request):
        assert request.headers["Host"] == f"lab.localhost:{store.port}"
        return store.honest(replace(request, target=f"/lab{request.target}"))

    config = pathlib.Path.home() / ".aws/config"
    config.parent.mkdir()
    config.write_text("[default]\ns3 =\n  addressing_style = virtual\n")
    job = ["probe", "--remote", "s3://lab/", "--root", "s3://lab/", "--timeout", 1]
    expected = records("probe", "a.mp4", "b.webm")
    assert "both an input and an output" in refusal(*job, "-o", config)
    assert records(*job) == expected  # an IP address can have no name before it
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://localhost:{store.port}")
    store.answer = answer
    assert records(*job) == expected


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (s3_error(403, "AccessDenied", "<Message>Request has expired</Message>"), "has expired"),
        (s3_error(400, "ExpiredToken"), "has expired"),
        (s3_error(403, "AccessDenied"), "may have expired"),
    ],
)
def test_an_expired_signature_is_named(store, reply, words):
    store.spoil(instead(reply))
    job = ["probe", "--remote", store.url]
    assert words in run(*job, f"{store.url}a.mp4?X-Amz-Signature=00", status=1).err
    assert "expired" not in run(*job, f"{store.url}a.mp4", status=1).err


def test_signing_an_azure_url_again_changes_no_path(store):
    def path_of(query):
        return records("probe", "--remote", store.url, f"{store.url}a.mp4?{query}")[0]["path"]

    names = ["skoid", "sktid", "skt", "ske", "sks", "skv", "ss", "srt", "sip", "si", "sig"]
    signed = "&".join(f"{name}={value}" for name, value in zip(names, itertools.count()))
    assert path_of(f"snapshot=1&{signed}") == f"{store.url}a.mp4?snapshot=1"
    assert path_of("si=1") == f"{store.url}a.mp4?si=1"


@pytest.mark.parametrize("status", [403, 407])
def test_a_proxys_refusal_is_named_at_once(store, monkeypatch, status):
    store.spoil(instead(Reply(status)))
    monkeypatch.setenv("https_proxy", store.origin)
    with reserved_port() as port:
        url = f"https://127.0.0.1:{port}/"
        assert f"the proxy answers HTTP {status}" in refusal(
            "probe", "--remote", url, f"{url}a.mp4"
        )
    assert len(store.log) <= 2

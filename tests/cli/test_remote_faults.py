"""The network's trouble is not the video's."""

import itertools
import pathlib
import random
import signal
import struct
import subprocess
import tarfile
import time
from dataclasses import replace

import pytest
from store import Reply, ending, instead, ranged, redirect, s3_error
from support import (
    causes,
    ffmpeg,
    jsonl,
    load,
    parse,
    records,
    run,
    started,
    state_of,
    wait_for,
    with_rejects,
)

JOB = ["sample", "--from", "list", "-o", "out", "--rejects", "bad", "--resume"]
SCAN = ["large.mp4", "--count", "scan"]  # many requests for one object
PASSING = {
    **{str(status): instead(s3_error(status, "SlowDown")) for status in (429, 500, 502, 503, 504)},
    "cut": ending("cut"),
    "cut chunks": lambda reply: replace(reply, is_chunked=True, ending="cut"),
}


def probe(store, *words):
    return ["probe", "--remote", store.url, "--root", store.url, *words]


def read(*names):
    return [pathlib.Path(name).read_bytes() for name in names]


@pytest.fixture(scope="module")
def scanned(large, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scanned")
    (folder / "large.mp4").write_bytes(large)
    return records("probe", *SCAN, cwd=folder)


@pytest.fixture
def truth(store, large, scanned):
    """What SCAN gives from disk. The store has its video."""
    store.objects["large.mp4"] = large
    return scanned


@pytest.mark.parametrize("fault", PASSING)
def test_passing_trouble_is_retried(store, truth, fault):
    turns = itertools.count()
    store.spoil(PASSING[fault], lambda request: next(turns) in (0, 1, 4))
    assert records(*probe(store, *SCAN)) == truth
    assert len(store.log) > 5


@pytest.mark.parametrize("fault", ["503", "cut"])
def test_a_listing_is_retried(bucket, fault):
    bucket.page_size = 1
    bucket.spoil(PASSING[fault], lambda request: "continuation-token" in request.query, times=2)
    assert len(records("probe", "--remote", "s3://lab/")) == 2


@pytest.mark.parametrize("page", [s3_error(503, "SlowDown"), Reply(200, {}, b"<ListBucketResult>")])
def test_half_a_listing_is_no_result(bucket, page):
    bucket.page_size = 1
    bucket.spoil(instead(page), lambda request: "continuation-token" in request.query)
    job = ["probe", "--remote", "s3://lab/", "-o", "out", "--resume"]
    run(*job, "--timeout", 1, status=2)
    assert not pathlib.Path("out").exists()
    bucket.answer = bucket.honest
    run(*job)
    assert len(load("out")) == 2


def test_retry_after_is_honoured(store):
    """The server counts what comes too early. A slow machine only makes requests later."""
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        is_early = arrivals[-1] < arrivals[0] + 1
        return Reply(429, {"Retry-After": "1"}) if is_early else store.honest(request)

    store.answer = answer
    assert records(*probe(store, "a.mp4")) == records("probe", "a.mp4")
    assert sum(request.status == 429 for request in store.log) <= 2  # the head and the tail


@pytest.mark.parametrize("how", ["stall", "silence"])
def test_a_reply_that_stalls_is_asked_for_again(store, how):
    store.spoil(ending(how), times=1)
    assert records(*probe(store, "a.mp4", "--timeout", 3)) == records("probe", "a.mp4")


@pytest.mark.parametrize("fault", [PASSING["500"], ending("stall")], ids=["500", "stall"])
def test_one_object_that_keeps_failing_is_one_reject(store, fault):
    store.objects["bad.mp4"] = store.objects["a.mp4"]
    store.spoil(fault, lambda request: "bad" in request.path)
    got, rejects = with_rejects(*probe(store, "a.mp4", "bad.mp4", "b.webm", "--timeout", 1))
    assert got == records("probe", "a.mp4", "b.webm")
    assert [reject["path"] for reject in rejects] == ["bad.mp4"]
    assert causes(rejects)[0] in ("unreadable", "timeout")


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_are_followed_once_for_each_object(store, stranger, truth, status):
    stranger.objects["far.mp4"] = store.objects["large.mp4"]
    moves = {"/lab/large.mp4": "x/../y/z", "/lab/y/z": "/last", "/last": f"{stranger.url}far.mp4"}
    store.answer = lambda request: redirect(moves[request.path], status)
    assert records(*probe(store, *SCAN)) == truth
    assert len(store.log) <= 2 * len(moves) and len(stranger.log) > 2


def test_a_loop_of_redirects_is_one_reject(store):
    store.spoil(instead(redirect("a.mp4")), lambda request: "a.mp4" in request.path)
    got, rejects = with_rejects(*probe(store, "a.mp4", "b.webm"))
    assert (len(got), causes(rejects)) == (1, ["unreadable"])


def test_an_address_that_expires_is_resolved_again(store, stranger, truth):
    def period():
        return str(sum(request.status == 206 for request in stranger.log) >= 2)

    stranger.objects = store.objects
    store.answer = lambda request: redirect(f"{stranger.url}large.mp4?sig={period()}")
    stranger.spoil(instead(Reply(403)), lambda request: request.query["sig"] != period())
    assert records(*probe(store, *SCAN)) == truth
    assert 403 in {request.status for request in stranger.log}


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_server_without_ranges(store, truth, large, is_chunked):
    store.answer = lambda request: Reply(200, {}, large, is_chunked)
    assert records(*probe(store, *SCAN)) == truth
    assert len(store.log) <= 2


def test_a_server_without_ranges_has_a_limit(store, large):
    store.answer = lambda request: Reply(200, {"Content-Length": 1 << 40}, large, ending="stall")
    _, rejects = with_rejects(*probe(store, "a.mp4", "--timeout", 2))
    assert "range" in rejects[0]["message"].lower()


def test_a_server_without_etags_or_with_weak_ones(store, truth, large):
    for tag in ({}, {"ETag": 'W/"weak"'}):

        def answer(request, tag=tag):
            reply = ranged(large, request.headers)
            reply.headers.pop("ETag", None)
            return replace(reply, headers=reply.headers | tag)

        store.answer = answer
        assert records(*probe(store, *SCAN)) == truth


@pytest.mark.parametrize("given", ["bytes 7-106/{size}", "bytes 9-1/{size}", "pages", None])
def test_other_bytes_than_were_asked_for_give_no_record(store, large, given):
    headers = {"Content-Range": given.format(size=len(large))} if given else {}
    store.spoil(instead(Reply(206, headers, large[7:107])), lambda r: "large" in r.path)
    got, rejects = with_rejects(*probe(store, "a.mp4", "large.mp4", "b.webm", "--timeout", 1))
    assert (len(got), causes(rejects)) == (2, ["unreadable"])


def twins():
    """Two videos of one size and layout, so that only their pictures could betray a mix."""
    for name, change in {"old": "null", "new": "negate"}.items():
        source = f"testsrc2=size=96x64:duration=4,{change}"
        ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, "-c:v", "rawvideo", f"{name}.avi")
    return read("old.avi", "new.avi")


@pytest.mark.parametrize("heeds_if_match", [True, False])
def test_an_object_that_changes_is_never_a_mix(store, heeds_if_match):
    old, new = twins()
    flags = ["--scores", "--fields", "frames,clip_brightness,clip_motion"]
    assert len(old) == len(new)
    assert records("probe", "old.avi", *flags) != (truth := records("probe", "new.avi", *flags))
    for moment in (1, 2, 3):
        turns = itertools.count()

        def answer(request, turns=turns, moment=moment):
            if not heeds_if_match:
                del request.headers["If-Match"]
            return ranged(old if next(turns) < moment else new, request.headers)

        store.answer = answer
        assert records(*probe(store, "x.avi", *flags)) == truth


def test_an_object_that_never_stops_changing_is_one_reject(store, large):
    turns = itertools.count()
    store.answer = lambda r: ranged(
        large + struct.pack(">I4sI", 12, b"free", next(turns)), r.headers
    )
    got, rejects = with_rejects(*probe(store, *SCAN, "--timeout", 2))
    assert not got and "change" in rejects[0]["message"]


def test_pictures_are_never_a_mix(store):
    old, new = twins()
    manifest = run("sample", "old.avi", "-n", 4).stdout
    flags = ["extract", "--as", "npy", "-"]
    pathlib.Path("new.avi").replace("old.avi")
    (truth,) = records(*flags, "-d", "near", stdin=manifest)
    store.answer = lambda request: ranged(old, request.headers)
    run(*flags, "-d", "rehearsal", *probe(store)[1:], stdin=manifest)
    last = 2 * len(store.log)  # the change comes before the next run's last request
    store.answer = lambda r: ranged(old if len(store.log) < last else new, r.headers)
    (got,) = records(*flags, "-d", "far", *probe(store)[1:], stdin=manifest)
    assert read(*got["files"]) == read(*truth["files"])
    assert 412 in {request.status for request in store.log}


def test_a_tar_that_changes_gives_no_member_anothers_record(store):
    """Both tars have the same members, so only the offsets of one in the other give a wrong one."""

    def packed(numbers):
        with tarfile.open("s.tar", "w") as tar:
            for number in numbers:
                tar.add(f"{number}.mp4")
        return read("s.tar")[0]

    for number in range(12):
        video = store.objects["b.webm" if number % 2 else "a.mp4"]
        pathlib.Path(f"{number}.mp4").write_bytes(video.ljust(40_000, b"\0"))
    old, new = packed(range(12)), packed(reversed(range(12)))
    truth = records("probe", "s.tar")
    store.answer = lambda request: ranged(old, request.headers)
    assert records(*probe(store, "s.tar", "-j", 1)) == truth[::-1]
    for moment in (2, len(store.log) // 2, len(store.log) - 1):
        store.log.clear()
        store.answer = lambda r, last=moment: ranged(new if store.log[last:] else old, r.headers)
        done = run(*probe(store, "s.tar", "-j", 1), status=None)
        got = parse(done.stdout)
        assert [record for record in got if record not in truth] == []
        assert done.returncode or len(got) == 12


def test_a_list_that_changes_is_never_a_mix(store):
    (row,) = records("probe", "a.mp4")
    old, new = (jsonl([{**row, "list": name}] * 20_000).encode() for name in ("old", "new"))
    store.answer = lambda r: ranged(old if len(store.log) <= 3 else new, r.headers)
    words = ["sample", "--remote", store.url, "--catalog", f"{store.url}list", "-o", "out"]
    assert "change" in run(*words, status=2).err
    assert not pathlib.Path("out").exists()


def test_trouble_behind_a_redirect_is_not_each_videos(store, stranger):
    """A hub answers for itself, while the servers that hold its files are down."""
    store.answer = lambda r: (
        redirect(stranger.origin + r.path) if r.path.endswith(".mp4") else Reply(404)
    )
    stranger.spoil(PASSING["502"])
    names = [f"{number}.mp4" for number in range(4)]
    assert not run(*probe(store, *names, "--timeout", 1), status=2).stdout


def test_one_object_that_fails_behind_a_redirect_is_one_reject(store, stranger):
    store.answer = lambda r: redirect(stranger.origin + r.path)
    stranger.answer = lambda r: Reply(502) if r.path.endswith("b.webm") else stranger.honest(r)
    done = run(*probe(store, "a.mp4", "b.webm", "--timeout", 1), status=1)
    assert done.stdout.count(b"\n") == 1
    assert b"b.webm: unreadable" in done.stderr


@pytest.fixture
def clean(store):
    """The manifest and rejects of a run of JOB that nothing disturbed."""
    video = store.objects["a.mp4"]
    store.objects = {f"{number}.mp4": video for number in range(60) if number % 37 != 5}
    pathlib.Path("list").write_text("".join(f"{store.url}{n}.mp4\n" for n in range(60)))
    run(*JOB[:3], "--remote", store.url, "-j", 2, "-o", "clean", "--rejects", "clean-bad", status=1)
    store.log.clear()
    return read("clean", "clean-bad")


@pytest.mark.parametrize("trouble", ["down", "503", "429", "silence"])
def test_a_server_that_stays_away_stops_the_run_resumably(store, clean, trouble):
    job = [*JOB, "--remote", store.url, "-j", 3]
    fault = ending("silence") if trouble in ("down", "silence") else PASSING[trouble]
    store.spoil(fault, lambda request: len(store.log) > 40)
    with started(*job, "--timeout", 1) as process:
        if trouble == "down":
            wait_for(lambda: len(store.log) > 40)
            store.stop()
        assert process.wait(60) == 2
        assert f"the server 127.0.0.1:{store.port} is down" in process.stderr.read().decode()
    assert not pathlib.Path("out").exists()
    store.stop()
    store.answer = store.honest
    store.start()
    run(*job, status=1)
    assert read("out", "bad") == clean


def test_a_server_that_goes_away_and_returns(store, clean):
    store.spoil(ending("stall"), lambda request: len(store.log) > 40)
    with started(*JOB, "--remote", store.url) as process:
        wait_for(lambda: len(store.log) > 40)
        store.stop()
        time.sleep(0.3)
        store.answer = store.honest
        store.start()
        assert process.wait(60) == 1
    assert read("out", "bad") == clean


def test_a_signal_ends_a_run_that_waits_for_a_server(store):
    store.spoil(ending("silence"))
    with started(*probe(store, "a.mp4", "--timeout", 600, "-o", "out")) as process:
        wait_for(lambda: store.log)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == -signal.SIGTERM


def test_a_walk_killed_at_random_moments(bucket):
    bucket.objects = {
        f"{n % 7}/{n}.mp4": bucket.objects["a.mp4"] * (n % 37 != 5) for n in range(120)
    }
    bucket.page_size = 40
    job = ["sample", "--remote", "s3://lab/", "--resume"]
    run(*job, "-j", 2, "-o", "clean", "--rejects", "clean-bad", status=1)
    job += ["-o", "out", "--rejects", "bad"]
    draw, checkpoints = random.Random(16), set()
    bucket.delay = 0.003
    for _ in range(8):
        moment = len(bucket.log) + draw.randint(1, 50)
        with started(*job, "-j", draw.randint(1, 4), stderr=subprocess.DEVNULL) as process:
            wait_for(lambda moment=moment: len(bucket.log) >= moment or process.poll() is not None)
            process.send_signal(draw.choice([signal.SIGKILL, signal.SIGTERM]))
            assert process.wait() in (1, -signal.SIGKILL, -signal.SIGTERM)
        checkpoints.add(state_of("out").get("consumed"))
    run(*job, status=1)
    assert read("out", "bad") == read("clean", "clean-bad")
    assert len(checkpoints) > 2, "the kills must meet real checkpoints"

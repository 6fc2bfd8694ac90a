"""--reuse asks a server only for what has changed."""

import pathlib

from store import etag
from support import load, run


def test_a_listing_spares_every_request_for_unchanged_objects(bucket):
    video, other = bucket.objects["a.mp4"], bucket.objects["b.webm"]
    bucket.objects = {f"{number}.mp4": video for number in range(20)}
    bucket.page_size = 8
    walk = ["probe", "--remote", "s3://lab/", "-j", 2]
    run(*walk, "--add", "version", "-o", "old.jsonl")
    assert all(etag(video).strip('"') in record["version"] for record in load("old.jsonl"))

    bucket.objects |= {"3.mp4": other, "new.mp4": video}
    del bucket.objects["7.mp4"]
    bucket.log.clear()
    reused = run(*walk, "--reuse", "old.jsonl").stdout
    assert {r.path for r in bucket.log if not r.is_listing} == {"/lab/3.mp4", "/lab/new.mp4"}
    assert reused == run(*walk, "--add", "version").stdout


def test_without_a_listing_an_unchanged_object_is_not_read_through(store, large):
    store.objects["large.mp4"] = large
    words = ["probe", "--remote", store.url, "--root", store.url, "a.mp4", "large.mp4"]
    words += ["--count", "scan"]
    run(*words, "--add", "version", "-o", "old.jsonl")
    store.objects["a.mp4"] = store.objects["b.webm"]
    store.objects["old.jsonl"] = pathlib.Path("old.jsonl").read_bytes()
    fresh = run(*words, "--add", "version").stdout
    for old in ("old.jsonl", f"{store.url}old.jsonl"):
        store.log.clear()
        assert run(*words, "--reuse", old).stdout == fresh
        assert len(store.asked_for("large.mp4")) <= 2

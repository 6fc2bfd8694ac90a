"""Videos and catalogs behind a server on loopback, which has no ranges."""

import functools
import http.server
import os
import pathlib
import pickle
import threading

import framepick
import pytest
from support import records


@pytest.fixture
def site(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("HF_", "AWS_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_video_at_a_url_equals_its_file(site):
    with framepick.Video("count.mp4") as local:
        with framepick.Video(site + "count.mp4", remote=site) as video:
            assert len(video) == len(local)
            assert (video.read([3, 42]) == local.read([3, 42])).all()


def test_a_sampler_gives_an_objects_version(site):
    url = site + "count.mp4"
    (record,) = framepick.Sampler(add="version").sample(url, remote=site)
    assert record["version"]
    assert [record] == records("sample", "--add", "version", "--remote", site, url)


def test_a_url_needs_its_prefix_and_an_error_shows_no_signature(site):
    for remote, cause in (None, "unsupported"), (site + "in/", "unsupported"), (site, "not_found"):
        with pytest.raises(framepick.Error) as caught:
            framepick.Video(site + "gone.mp4?sig=hush", remote=remote)
        assert caught.value.cause == cause
        assert "hush" not in str(caught.value)


def test_a_dataset_reads_its_list_and_videos_from_urls(site):
    pathlib.Path("list.txt").write_text("count.mp4\nweb.webm\n")
    options = {"sampler": framepick.Sampler("fixed", num_frames=2), "size": 32}
    local = framepick.Dataset("list.txt", **options)
    remote = framepick.Dataset(site + "list.txt", root=site, remote=[site], **options)
    for dataset in remote, pickle.loads(pickle.dumps(remote)):
        assert [dataset.record(i) for i in range(len(dataset))] == [*map(local.record, (0, 1))]
        assert (dataset[1]["video"] == local[1]["video"]).all()

"""s3:// against MinIO, which checks signatures and pages its listings as S3 does."""

import subprocess

from servers import KEY_ID, SECRET, minio_serving
from support import SAMPLES, causes, command, ffmpeg, load, parse, run

AWKWARD = [
    *("a.mp4", "a-b/x.mp4", "a/x.mp4", "a b.mp4", "a+b.mp4", "k=v&w.mp4", "100%.mp4", "%41.mp4"),
    *("what?.mp4", "#1.mp4", "日本語/動画.mp4", "it's (1), [2]; ~$@!*.mp4", '<a> "b".mp4'),
]


def tiny_video(path):
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", "color=s=16x16:d=0.08", "-c:v", "mpeg4", path)
    return path.read_bytes()


def check_awkward_keys(remote, folder):
    disk = run("probe", "--root", folder / "odd").stdout
    assert len(parse(disk)) == len(AWKWARD)
    assert remote("--root", "s3://videos/odd/").stdout == disk
    urls = [f"s3://videos/odd/{record['path']}" for record in parse(disk)]
    assert [record["path"] for record in parse(remote(*urls).stdout)] == urls


def check_a_long_listing(remote, folder):
    disk = run("probe", "--root", folder / "many").stdout
    assert len(parse(disk)) > 1000
    assert remote("--root", "s3://videos/many/").stdout == disk


def check_empty_and_missing_objects(remote):
    remote("s3://videos/empty.mp4", "s3://videos/gone.mp4", "--rejects", "bad", status=1)
    assert causes(load("bad")) == ["not_video", "not_found"]


def check_wrong_keys(remote, monkeypatch):
    for name in ("AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID"):
        monkeypatch.setenv(name, "mistaken")
        for path in ("s3://videos/odd/", "s3://videos/odd/a.mp4"):
            done = remote(path, "--timeout", 1, status=2)
            assert not done.stdout and SECRET.encode() not in done.stderr


def check_a_missing_bucket(remote):
    assert b"nothing" in remote("--remote", "s3://nothing/", "s3://nothing/a.mp4", status=2).stderr


def check_a_wrong_region(remote, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-3")
    assert len(parse(remote("s3://videos/odd/").stdout)) == len(AWKWARD)


def test_minio(offline, tmp_path, tmp_path_factory, monkeypatch):
    """One test, since each of pytest's workers would start and fill a server of its own."""
    video, tiny = (SAMPLES / "count.mp4").read_bytes(), tiny_video(tmp_path / "tiny.mp4")
    objects = {f"odd/{key}": video for key in AWKWARD} | {"empty.mp4": b""}
    objects |= {f"many/{number % 3}/a +{number}.mp4": tiny for number in range(1010)}
    for key, data in objects.items():
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_bytes(data)

    with minio_serving("videos", tmp_path_factory.mktemp("minio")) as minio:
        minio.put("videos", objects)
        monkeypatch.setenv("AWS_ENDPOINT_URL", minio.endpoint)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)

        def remote(*args, status=0):
            words = [*minio.inside, *command("probe", "--remote", "s3://videos/", *args)]
            done = subprocess.run(words, input=b"", capture_output=True, timeout=120, check=False)
            assert done.returncode == status, done.stderr.decode()
            return done

        check_awkward_keys(remote, tmp_path)
        check_a_long_listing(remote, tmp_path)
        check_empty_and_missing_objects(remote)
        check_a_missing_bucket(remote)
        check_a_wrong_region(remote, monkeypatch)
        check_wrong_keys(remote, monkeypatch)

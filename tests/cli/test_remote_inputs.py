"""Whatever is read from a server gives what the same files give on disk."""

import pathlib
import re
import shutil
import subprocess
import tarfile
import zipfile
from urllib.parse import quote

import numpy as np
import pytest
from parquet_files import write_cells
from store import Reply, instead, s3_error
from support import BUILD, CLIPS, SAMPLES, causes, jsonl, load, parse, records, run, with_rejects

NAMES = [
    "a b.mp4",
    "a+b.mp4",
    "k=v&w.mp4",
    "100%.mp4",
    "%41.mp4",
    "what?.mp4",
    "#1.mp4",
    "動画.mp4",
]


def put(store, objects):
    """Both in the store and in the folder disk."""
    store.objects = dict(objects)
    for key, data in objects.items():
        path = pathlib.Path("disk", key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def under(prefix):
    return ["--remote", prefix, "--root", prefix]


@pytest.fixture(params=["s3", "http"])
def prefix(request, store):
    """The store, both ways."""
    if request.param == "http":
        return store.url
    request.getfixturevalue("bucket")
    return "s3://lab/"


@pytest.mark.parametrize("address, count", [("http", "auto"), ("http2", "scan")])
def test_every_clip_equals_its_record_from_disk(nginx, address, count):
    pathlib.Path("clips").symlink_to(CLIPS)
    names = sorted(path.name for path in CLIPS.iterdir() if path.is_file())
    flags = ["probe", "--count", count, "--add", "bytes,start_time", "--from", "-"]
    disk = with_rejects(*flags, "--root", "clips", stdin="\n".join(names))
    got = with_rejects(*flags, *under(f"{getattr(nginx, address)}/clips/"), stdin="\n".join(names))
    assert len(disk[0]) > 50
    assert got[0] == disk[0]
    assert causes(got[1]) == causes(disk[1])


@pytest.mark.parametrize("page_size", [2, 1000])
def test_a_prefix_is_walked_like_a_folder(bucket, page_size):
    keys = ["a.mp4", "a-b/x.mp4", "a/x.mp4", "a/b/c.mp4", "a/b.mp4", "a0.mp4", "B.MP4", "a.b/x.mp4"]
    keys += ["notes.txt", ".hidden.mp4", "._a.mp4", ".cache/x.mp4", *NAMES]
    video = bucket.objects["a.mp4"]
    put(bucket, {f"set/{key}": video for key in keys} | {"set2/a.mp4": video})
    bucket.objects |= {"set/": b"", "set/a/": b""}  # the folders that consoles make
    bucket.page_size = page_size
    flags = ["sample", "-s", "consecutive", "--strides", "1,2,3"]
    disk = run(*flags, "--root", "disk/set").stdout
    assert run(*flags, *under("s3://lab/set/")).stdout == disk
    urls = [f"s3://lab/set/{record['path']}" for record in parse(disk)]
    for spelling in ("s3://lab/set/", "s3://lab/set"):
        assert [record["path"] for record in records("probe", "--remote", spelling)] == urls


def test_several_prefixes_are_walked_in_turn(bucket):
    bucket.objects = {f"{name}/a.mp4": bucket.objects["a.mp4"] for name in "xyz"}
    got = records("probe", "--remote", "s3://lab/z/", "--remote", "s3://lab/x/")
    assert [record["path"] for record in got] == ["s3://lab/z/a.mp4", "s3://lab/x/a.mp4"]


def test_a_page_may_have_no_keys(bucket):
    page = b"<IsTruncated>true</IsTruncated><NextContinuationToken>1+/=AA==</NextContinuationToken>"
    empty = Reply(200, {}, b"<ListBucketResult>%s</ListBucketResult>" % page)
    bucket.spoil(instead(empty), lambda r: r.is_listing and "continuation-token" not in r.query)
    assert len(records("probe", "--remote", "s3://lab/")) == 2


def test_shards_of_a_bucket_are_those_of_a_folder(bucket):
    put(bucket, {f"{number}.mp4": bucket.objects["a.mp4"] for number in range(12)})
    disk = run("probe", "--shard", "1/2", "--root", "disk").stdout
    bucket.log.clear()
    assert run("probe", "--shard", "1/2", *under("s3://lab/")).stdout == disk
    read = {request.path for request in bucket.log if not request.is_listing}
    assert read == {f"/lab/{record['path']}" for record in parse(disk)}


def test_relative_paths_are_names(store, prefix):
    put(store, dict.fromkeys(NAMES, store.objects["a.mp4"]))
    rows = jsonl({"path": name} for name in NAMES)
    disk = run("probe", "--root", "disk", "--from", "-", stdin=rows).stdout
    assert run("probe", *under(prefix), "--from", "-", stdin=rows).stdout == disk


def test_whole_urls_are_literal_keys_in_s3_and_as_typed_in_http(store, prefix):
    store.objects = dict.fromkeys(NAMES, store.objects["a.mp4"])
    urls = [prefix + (name if prefix.startswith("s3") else quote(name)) for name in NAMES]
    assert [record["path"] for record in records("probe", "--remote", prefix, *urls)] == urls
    assert {request.path for request in store.log} == {f"/lab/{name}" for name in NAMES}


def test_files_and_urls_mix_in_one_list(store, prefix):
    paths = ["a.mp4", f"{prefix}b.webm", "b.webm", f"{prefix}a.mp4"]
    got = records("probe", "--remote", prefix, "--from", "-", stdin="\n".join(paths))
    disk = records("probe", "a.mp4", "b.webm", "b.webm", "a.mp4")
    assert got == [{**record, "path": path} for record, path in zip(disk, paths, strict=True)]


@pytest.mark.parametrize("prefix, form", [("http", "csv"), ("s3", "parquet")], indirect=["prefix"])
def test_tables_and_manifests_are_read_from_urls(store, prefix, form):
    name = f"table.{form}"
    run("sample", "a.mp4", "b.webm", "-o", name)
    store.objects[name] = pathlib.Path(name).read_bytes()
    for words in (["probe", "--from"], ["sample", "--catalog"], ["report", "--json"], ["verify"]):
        assert run(*words, prefix + name, *under(prefix)).stdout == run(*words, name).stdout
    store.objects["a.mp4"] = store.objects["b.webm"]
    failed = records("verify", prefix + name, *under(prefix), status=1)
    assert [record["path"] for record in failed] == ["a.mp4"]


def test_a_long_catalog_is_read_whole(store, prefix):
    (row,) = records("probe", "a.mp4")
    rows = jsonl({**row, "path": f"{number}.mp4"} for number in range(10_000))
    store.objects["catalog.jsonl"] = rows.encode()
    got = run("sample", "--remote", prefix, "--catalog", f"{prefix}catalog.jsonl").stdout
    assert got == run("sample", "--catalog", "-", stdin=rows).stdout
    assert len(store.log) < 100


def test_sidecars_and_scenes_are_read_beside_the_video(store, prefix):
    scenes = (SAMPLES / "inputs/cuts/count-Scenes.csv").read_bytes()
    put(store, {**store.objects, "a.txt": b"a caption", "cuts/a-Scenes.csv": scenes})
    for flags, word in [
        (["a.mp4", "b.webm", "--sidecars", "txt"], b"a caption"),
        (["a.mp4", "--scenes", "cuts/{stem}-Scenes.csv"], b"clips"),
    ]:
        disk = run("probe", *flags, "--root", ".", cwd="disk").stdout
        assert word in disk
        flags = [flag.replace("cuts/", f"{prefix}cuts/") for flag in flags]
        assert run("probe", *flags, *under(prefix)).stdout == disk


def test_members_of_archives(store, prefix, large):
    pathlib.Path("large.mp4").write_bytes(large)
    names = ["a.mp4", "large.mp4", "b.webm"]
    with tarfile.open("s.tar", "w") as tar, zipfile.ZipFile("z.zip", "w") as archive:
        for name in names:
            tar.add(name)
            archive.write(name)
        archive.write("a.mp4", "deflated.mp4", zipfile.ZIP_DEFLATED)
    write_cells("p.parquet", [[pathlib.Path(name).read_bytes()] for name in names])
    shutil.copyfile(SAMPLES / "inputs/lance.parquet", "lance.parquet")
    holders = ["s.tar", "z.zip", "p.parquet", "lance.parquet"]
    store.objects = {name: pathlib.Path(name).read_bytes() for name in holders}

    disk = run("sample", *holders).stdout
    assert run("sample", *holders, *under(prefix)).stdout == disk
    assert sum(request.size for request in store.log) < len(large), "members are read in place"
    members = [record["path"] for record in parse(disk)]
    assert run("sample", *members, *under(prefix)).stdout == run("sample", *members).stdout
    assert records("verify", "-", *under(prefix), stdin=disk) == []
    assert causes(with_rejects("probe", "s.tar/gone.mp4", *under(prefix))[1]) == ["not_found"]


def test_a_walk_opens_the_tars_that_it_meets(bucket):
    """More of them than are listed ahead, with videos between them."""
    tar, video = (SAMPLES / "inputs/shard.tar").read_bytes(), bucket.objects["a.mp4"]
    objects = {f"in/{number}.tar": tar for number in range(40)}
    put(bucket, objects | {f"in/{number}.mp4": video for number in range(0, 40, 3)})
    disk = run("probe", "--sidecars", "txt", "--root", "disk").stdout
    assert b"in/39.tar/" in disk
    assert run("probe", "--sidecars", "txt", *under("s3://lab/")).stdout == disk


def test_objects_that_give_no_record(store, prefix):
    store.objects |= {"empty.mp4": b"", "text.mp4": b"no video"}
    store.spoil(instead(s3_error(403, "AccessDenied")), lambda r: "closed" in r.path)
    names = ["a.mp4", "gone.mp4", "closed.mp4", "empty.mp4", "text.mp4", "b.webm"]
    got, rejects = with_rejects("probe", *names, *under(prefix))
    assert got == records("probe", "a.mp4", "b.webm")
    assert causes(rejects) == ["not_found", "unreadable", "not_video", "not_video"]


def test_extract_moves_only_the_index_and_the_gops(store, prefix, large):
    put(store, {"large.mp4": large})
    manifest = run("sample", "-n", "3", "--root", "disk").stdout
    flags = ["extract", "--as", "npy", "-"]
    (disk,) = records(*flags, "-d", "near", "--root", "disk", stdin=manifest)
    (got,) = records(*flags, "-d", "far", *under(prefix), stdin=manifest)
    assert np.array_equal(np.load(got["files"][0]), np.load(disk["files"][0]))
    assert sum(request.size for request in store.log) < len(large) / 4


def test_extract_keeps_the_pictures_of_a_url_in_its_folder(store, prefix):
    manifest = run("sample", "-n", "2", "--remote", prefix, f"{prefix}a.mp4").stdout
    (got,) = records("extract", "-d", "out", "--remote", prefix, "-", stdin=manifest)
    files = {pathlib.Path(name).resolve() for name in got["files"]}
    assert len(files) == 2 and files == set(pathlib.Path("out").resolve().rglob("*.png"))


def test_connections_are_kept_and_the_summary_counts_requests(store, prefix):
    store.objects = {f"{number}.mp4": store.objects["a.mp4"] for number in range(60)}
    done = run("probe", "-j", "2", *under(prefix), *store.objects, "-o", "out")
    assert len(load("out")) == 60
    assert len({request.connection for request in store.log}) <= 8
    assert sum(not request.is_listing for request in store.log) <= 2 * 60
    assert re.search(rf"\b{len(store.log)} requests\b.*\d ?[kKMG]?i?B", done.err), done.err


def test_the_library_opens_only_the_urls_that_it_is_allowed(store, prefix):
    def client(*words):
        words = [BUILD / "tests/library/client", *words]
        return parse(subprocess.run(words, capture_output=True, timeout=120, check=True).stdout)

    url = f"{prefix}a.mp4"
    refused = client("--", url) + client(f"remote={prefix}set/", "--", url)
    assert (causes(refused), store.log) == (["unsupported"] * 2, [])
    assert client(f"remote={prefix}", "--", url) == [{**client("--", "a.mp4")[0], "path": url}]

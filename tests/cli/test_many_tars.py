"""Lists over many tars: whose headers are read, and which shard gets what."""

import collections
import os
import pathlib
import random
import signal
import tarfile

import pytest
from support import (
    causes,
    faults,
    load,
    logged_reads,
    records,
    refusal,
    run,
    started,
    state_of,
    wait_for,
    with_rejects,
)

TARS = [f"data/{number}.tar" for number in range(7)]
MEMBERS = [f"{tar}/{number}.mp4" for tar in TARS for number in range(5)]
MERGE = ["merge", "-o", "all", "part-{shard}"]
HEADER_READ = 8192


@pytest.fixture(autouse=True)
def _tars(_scratch):
    os.mkdir("data")
    for path in TARS:
        with tarfile.open(path, "w", dereference=True) as tar:
            for number in range(5):
                tar.add("a.mp4", f"{number}.mp4")


def write_list(paths):
    pathlib.Path("list").write_text("".join(f"{path}\n" for path in paths))


def shard(number, *inputs):
    by = ["--shard", f"{number}/3", "--shard-by", "container"]
    return ["probe", *inputs, *by, "-o", "part-{shard}", "--resume"]


def test_workers_share_what_they_know_of_a_tars_headers():
    write_list(MEMBERS[::5])
    once = [size for size, _ in logged_reads("probe", "--from", "list")].count(HEADER_READ)
    write_list([*MEMBERS[::5], *random.Random(1).choices(MEMBERS, k=300)])
    reads = logged_reads("probe", "--from", "list", "-j", "7", settings={"delay_us": 500})
    assert 0 < once <= [size for size, _ in reads].count(HEADER_READ) < 3 * once


def test_a_known_tar_still_names_what_it_lacks():
    write_list([MEMBERS[0], MEMBERS[5], f"{TARS[0]}/none.mp4", MEMBERS[1]])
    got, rejects = with_rejects("probe", "--from", "list", "-j", "1")
    assert (len(got), causes(rejects)) == (3, ["not_found"])


@pytest.mark.parametrize("kind", ["folder", "tars", "members"])
def test_whole_tars_are_dealt_in_turn_and_merge(kind):
    write_list(["a.mp4", *(TARS if kind == "tars" else MEMBERS), "b.webm"])
    inputs = ["data", "a.mp4"] if kind == "folder" else ["--from", "list"]
    for number in range(3):
        opened = {name for _, name in logged_reads(*shard(number, *inputs)) if ".tar" in name}
        assert opened == {os.path.basename(tar) for tar in TARS[number::3]}
    run("status", "part-{shard}")
    run(*MERGE)
    merged = load("all")
    assert sorted(map(str, merged)) == sorted(map(str, records("probe", *inputs)))


def test_a_bad_tar_is_one_shards_reject():
    pathlib.Path("empty.tar").write_bytes(bytes(1024))
    os.truncate(TARS[1], os.path.getsize(TARS[1]) // 2)
    write_list([TARS[0], TARS[1], "gone.tar", "empty.tar"])
    found = collections.Counter()
    for number in range(3):
        found.update(causes(with_rejects(*shard(number, "--from", "list"))[1]))
    assert found == {"corrupt": 1, "not_found": 1, "not_video": 1}
    run(*MERGE, status=None)
    assert len(load("all")) == 7


def test_shards_of_other_lists_or_rules_do_not_merge():
    for number in range(2):
        run(*shard(number, TARS[0], TARS[1]))
    run(*shard(2, TARS[0], TARS[2]))
    assert load("part-00002") == []
    assert "another list of inputs" in refusal(*MERGE)
    by_path = ["probe", TARS[0], TARS[1], "--shard", "1/3", "-o", "part-{shard}"]
    assert "--shard-by" in refusal(*by_path, "--resume")
    run(*by_path)
    assert "--shard-by" in refusal(*MERGE)


def test_a_shard_by_container_resumes():
    write_list(TARS * 20)
    clean = run(*shard(0, "--from", "list")[:-3]).stdout
    with started(*shard(0, "--from", "list"), "-j", "1", env=faults(delay_us=5000)) as process:
        wait_for(lambda: state_of("part-00000").get("done"))
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert "done before" in run(*shard(0, "--from", "list")).err
    assert pathlib.Path("part-00000").read_bytes() == clean

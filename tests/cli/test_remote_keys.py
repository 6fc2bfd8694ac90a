"""AWS's credentials, against a server that checks each signature."""

import datetime
import json
import pathlib
import threading
import time
from dataclasses import replace

import pytest
from servers import KEY_ID, SECRET
from store import instead, s3_error
from support import records, run, snapshot

WALK = ["probe", "--remote", "s3://lab/", "--root", "s3://lab/"]
KEYS = f"aws_access_key_id = {KEY_ID}\naws_secret_access_key = {SECRET}\n"
OTHER_KEYS = "aws_access_key_id = other\naws_secret_access_key = other\n"


@pytest.fixture
def locked(store):
    """The store, where it asks for keys, and the environment has none."""
    store.secrets[KEY_ID] = SECRET
    return store


def write_aws(**files):
    (pathlib.Path.home() / ".aws").mkdir(exist_ok=True)
    for name, text in files.items():
        (pathlib.Path.home() / ".aws" / name).write_text(text)


def check_walk():
    assert records(*WALK) == records("probe", "a.mp4", "b.webm")


def test_anonymous_access_signs_nothing(store):
    check_walk()
    assert {request.headers["Authorization"] for request in store.log} == {None}


def test_the_environment_comes_before_the_files(bucket, monkeypatch):
    write_aws(credentials=f"[default]\n{OTHER_KEYS}")
    bucket.tokens[KEY_ID] = "a/session+token=" * 100
    monkeypatch.setenv("AWS_SESSION_TOKEN", bucket.tokens[KEY_ID])
    check_walk()


@pytest.mark.parametrize(
    "profile, files",
    [
        (None, {"credentials": f"[work]\n{OTHER_KEYS}# mine\n[default]\n{KEYS}"}),
        ("work", {"credentials": f"[default]\n{OTHER_KEYS}[work]\n{KEYS}".replace("\n", "\r\n")}),
        ("work", {"config": f"[default]\n{OTHER_KEYS}[profile work]\ns3 =\n  a = b\n{KEYS}"}),
        (None, {"config": f"[default]\n{OTHER_KEYS}", "credentials": f"[default]\n{KEYS}"}),
    ],
    ids=["default", "named", "config", "both"],
)
def test_profiles(locked, monkeypatch, profile, files):
    write_aws(**files)
    if profile:
        monkeypatch.setenv("AWS_PROFILE", profile)
    check_walk()


def test_variables_name_the_files_and_a_profile_its_region(locked, monkeypatch):
    locked.region, locked.tokens[KEY_ID] = "eu-west-3", "session"
    pathlib.Path("keys").write_text(f"[default]\n{KEYS}aws_session_token = session\n")
    pathlib.Path("settings").write_text("[default]\nregion = eu-west-3\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "keys")
    monkeypatch.setenv("AWS_CONFIG_FILE", "settings")
    check_walk()
    assert 400 not in {request.status for request in locked.log}


def test_a_missing_profile_is_not_anonymous_access(store, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "absent")
    assert "absent" in run(*WALK, status=2).err
    assert store.log == []


def give_keys(store, key_id, lasts=3600):
    """What the profile's credential_process prints from now on. It counts its runs in `runs`."""
    store.secrets[key_id], store.tokens[key_id] = f"hush/{key_id}", f"hush-token-{key_id}"
    end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=lasts)
    keys = {
        "Version": 1,
        "AccessKeyId": key_id,
        "SecretAccessKey": store.secrets[key_id],
        "SessionToken": store.tokens[key_id],
        "Expiration": end.isoformat(timespec="seconds"),
    }
    pathlib.Path("keys.new").write_text(json.dumps(keys, indent=2))
    pathlib.Path("keys.new").replace("the keys")


def use_a_process(script='echo >>runs; cat "the keys"'):
    pathlib.Path("get keys").write_text(script)
    write_aws(config='[default]\ncredential_process = /bin/sh "get keys"\n')


def test_a_process_gives_the_keys_and_is_not_run_for_each_video(store):
    store.objects = {f"{number}.mp4": store.objects["a.mp4"] for number in range(40)}
    use_a_process()
    give_keys(store, "first")
    assert len(records(*WALK, "-j", 2)) == 40
    assert 1 <= len(pathlib.Path("runs").read_text()) <= 4


def test_keys_are_renewed_when_the_server_says_that_they_expired(store):
    use_a_process()
    give_keys(store, "first")

    def answer(request):
        if request.key_id == "first" and request.path.endswith("b.webm"):
            with lock:
                give_keys(store, "second")
            return s3_error(400, "ExpiredToken")
        return store.honest(request)

    lock, store.answer = threading.Lock(), answer
    check_walk()
    assert store.asked_for("b.webm")[-1].key_id == "second"


def test_keys_are_renewed_when_their_time_is_up(store):
    give_keys(store, "first", lasts=2)
    pathlib.Path("the keys").rename("short")
    give_keys(store, "second")
    use_a_process('if [ -e late ]; then cat "the keys"; else cat short; fi')

    def answer(request):
        if request.path.endswith("a.mp4"):
            pathlib.Path("late").touch()
            time.sleep(2)
        return store.honest(request)

    store.answer = answer
    run(*WALK, "-j", 1, "a.mp4", "b.webm")
    assert {request.key_id for request in store.asked_for("b.webm")} == {"second"}


@pytest.mark.parametrize("script", ["echo hush; exit 3", 'echo \'{"SecretAccessKey": "hush"\''])
def test_a_process_that_fails_stops_the_run(store, script):
    use_a_process(script)
    done = run(*WALK, "a.mp4", status=2)
    assert "credential_process" in done.err and "hush" not in done.err
    assert store.log == []


@pytest.mark.parametrize(
    "flaw, inputs", [("id", []), ("secret", ["a.mp4", "b.webm"]), ("expired", ["a.mp4", "b.webm"])]
)
def test_refused_keys_stop_the_run_until_they_are_right(bucket, monkeypatch, flaw, inputs):
    bucket.tokens[KEY_ID] = "hush"
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hush")
    if flaw == "expired":
        bucket.spoil(instead(s3_error(400, "ExpiredToken", "<Token-0>hush</Token-0>")))
    else:
        bucket.secrets = {"other": SECRET} if flaw == "id" else {KEY_ID: "other"}
    job = [*WALK, *inputs, "-o", "out", "--resume"]
    shown = run(*job, "--timeout", 1, status=2).stderr + b"".join(snapshot().values())
    signatures = [request.headers["Authorization"][-64:] for request in bucket.log]
    assert [word for word in (SECRET, "hush", *signatures) if word.encode() in shown] == []

    bucket.secrets, bucket.answer = {KEY_ID: SECRET}, bucket.honest
    run(*job)
    assert pathlib.Path("out").read_bytes() == run("probe", "a.mp4", "b.webm").stdout


def test_a_private_bucket_without_keys_is_not_an_empty_one(locked):
    assert not run(*WALK, status=2).stdout


@pytest.mark.parametrize("inputs", [[], ["s3://absent/a.mp4"]], ids=["walk", "path"])
def test_a_missing_bucket_stops_the_run(bucket, inputs):
    assert "absent" in run("probe", "--remote", "s3://absent/", *inputs, status=2).err


@pytest.mark.parametrize("status", [301, 307, 400])
def test_the_buckets_region_is_learned_and_kept(bucket, status):
    bucket.objects = {f"{number}.mp4": bucket.objects["a.mp4"] for number in range(20)}
    bucket.region = "ap-south-1"
    bucket.spoil(lambda reply: replace(reply, status=status) if reply.status == 400 else reply)
    assert len(records(*WALK, "-j", 1)) == 20
    assert 1 <= sum(request.status == status for request in bucket.log) <= 4

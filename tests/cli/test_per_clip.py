"""--per-clip keeps each entry with its clip, and --where says what it has dropped."""

import csv
import json
import pathlib
import random
import shutil

import pytest
from support import causes, jsonl, load, parse, records, refusal, run, with_rejects

CLIPS = [[0, 30], [30, 60], [60, 100]]
ROW = {"path": "a.mp4", "frames": 100, "fps": 25, "clips": CLIPS, "caption": ["A", "B", "C"]}
PER_CLIP = ("--per-clip", "caption")


def sampled(row, *flags):
    return records("sample", "--catalog", "-", "-n", 1, *flags, stdin=jsonl([row]))


def captions(found):
    return [record["caption"] for record in found]


def test_a_record_of_one_clip_gets_its_entry_and_others_keep_a_list():
    assert captions(sampled(ROW, *PER_CLIP)) == ["A", "B", "C"]
    for command in (["probe"], ["sample", "-s", "multi-clip"]):
        flags = [*command, "--catalog", "-", *PER_CLIP, "--where", "caption=B"]
        (record,) = records(*flags, stdin=jsonl([ROW]))
        assert (record["clips"], record["caption"]) == ([[30, 60]], ["B"])


def test_a_condition_on_entries_drops_clips_and_leaves_the_others_draws():
    row = {**ROW, "score": [0.9, None, 0.4]}
    flags = ["--per-clip", "Caption, score", "-s", "segments", "--pick", "random"]
    everything = sampled(row, *flags)
    assert sampled(row, *flags, "--where", "score<0.5") == everything[2:]
    assert sampled(row, *flags, "--where", "score=null") == everything[1:2]
    assert sampled(row, *flags, "--where", "score>0.1", "--where", "caption!=C") == everything[:1]


def test_a_row_without_a_wanted_entry_is_not_opened():
    rows = jsonl([{**ROW, "path": "absent.mp4"}])
    found, rejects = with_rejects("probe", *PER_CLIP, "--where", "caption=D", stdin=rows, status=0)
    assert (found, causes(rejects)) == ([], ["filtered"])


@pytest.mark.parametrize(
    ("caption", "fault"),
    [
        (["A", "B"], "caption has 2 entries, and the row has 3 clips"),
        ([], "caption has 0 entries"),
        ("A", "caption is not a list, and the row has 3 clips"),
        ("['A' 'B' 'C']", "caption is not a list as JSON or Python writes one"),
        ("[A, B, C]", "caption is not a list as JSON or Python writes one"),
    ],
)
def test_a_list_that_does_not_fit_is_a_bad_row(caption, fault):
    rows = [{**ROW, "caption": caption}, ROW]
    found, (reject,) = with_rejects("sample", "--catalog", "-", *PER_CLIP, stdin=jsonl(rows))
    assert (len(found), reject["cause"], reject["row"]) == (3, "bad_row", rows[0])
    assert fault in reject["message"]


def test_entries_do_not_move_to_clips_that_replace_their_own():
    flags = ["sample", "--clips", "0:5,5:9,9:20", *PER_CLIP]
    assert causes(with_rejects(*flags, stdin=jsonl([ROW]))[1]) == ["bad_row"]
    bare = {"path": "a.mp4", "caption": ROW["caption"]}
    assert captions(records(*flags, stdin=jsonl([bare]))) == ["A", "B", "C"]


def test_a_row_may_lack_the_column_but_some_row_must_have_it():
    rows = jsonl([{**ROW, "caption": None}, {"path": "a.mp4", "caption": "whole"}, ROW])
    found = records("sample", *PER_CLIP, stdin=rows)
    assert captions(found) == [None, None, None, "whole", "A", "B", "C"]
    assert 'no row has "captions"' in refusal("sample", "--per-clip", "captions", stdin=rows)


def test_pythons_lists_are_read_as_python_reads_them():
    draw = random.Random(0)
    letters = "ab '\"\\\n\t,[]()é\xa0\u2028\U000e0001😀="
    rows = []
    for _ in range(200):
        texts = ["".join(draw.choices(letters, k=draw.randint(0, 6))) for _ in range(4)]
        rows.append([texts[0], draw.choice([None, True, -1.5e-7, 3, texts[1]]), texts[2:]])
    with open("rows.csv", "w", newline="", encoding="utf-8") as file:
        cells = [["a.mp4", 100, CLIPS, repr(row)] for row in rows]
        csv.writer(file).writerows([["path", "frames", "clips", "caption"], *cells])
    assert captions(records("probe", "--catalog", "rows.csv", *PER_CLIP)) == rows


def test_a_tuple_is_a_list_and_other_text_in_parentheses_is_not():
    rows = "path,caption\na.mp4,\"('A',)\"\na.mp4,(laughs)\n"
    assert captions(records("sample", *PER_CLIP, stdin=rows)) == ["A", "(laughs)"]


def test_an_entry_that_is_a_list_survives_a_manifest():
    row = {**ROW, "caption": [["A"], ["B", "b"], []]}
    manifest = jsonl(sampled(row, *PER_CLIP))
    assert (
        captions(records("sample", "--catalog", "-", *PER_CLIP, stdin=manifest)) == row["caption"]
    )


def test_sidecars_and_scene_lists_give_entries_and_clips():
    pathlib.Path("a.json").write_text('["A", "B"]')
    pathlib.Path("a.csv").write_text("Start Frame,End Frame\n1,40\n41,100\n")
    flags = ["--sidecars", "json", "--scenes", "{stem}.csv", "--per-clip", "json"]
    (record,) = records("sample", "a.mp4", *flags, "--where", "json=B")
    assert (record["clips"], record["json"]) == ([[40, 100]], "B")


def test_one_note_names_a_list_that_did_not_follow():
    rows = jsonl([{**ROW, "tags": [1, 2], "clip_motion": [0, 5, 5]}] * 300)
    catalog = ["probe", "-q", "--catalog", "-"]
    done = run(*catalog, "--where", "clip_motion>1", stdin=rows)
    assert done.err.count("\n") == done.err.count("give --per-clip caption") == 1
    assert captions(parse(done.stdout))[0] == ["A", "B", "C"]
    assert "--per-clip caption" in run("probe", "--max-scene", 1, stdin=jsonl([ROW])).err
    assert not run(*catalog, "--where", "clip_motion>=0", stdin=rows).err
    assert not run(*catalog, "--where", "clip_motion>1", *PER_CLIP, stdin=rows).err


def test_the_summary_counts_what_each_condition_dropped():
    rows = [
        {**ROW, "split": "test", "clip_motion": [5, 5, 5]},
        {**ROW, "split": "train", "clip_motion": [0, 5, 5]},
        {**ROW, "split": "train", "clip_motion": [0, 0, 5]},
    ]
    conditions = ["split=train", "clip_motion>1", "caption!=C", "draw=0", "frames>1"]
    flags = ["sample", "--catalog", "-", "--draws", 3, *PER_CLIP]
    flags += [word for condition in conditions for word in ("--where", condition)]
    assert run(*flags, stdin=jsonl(rows)).err.splitlines()[:-1] == [
        "framepick: --where split=train dropped 1 row, 3 clips",
        "framepick: --where clip_motion>1 dropped 0 rows, 3 clips",
        "framepick: --where caption!=C dropped 1 row, 2 clips",
        "framepick: --where draw=0 dropped 0 rows, 0 clips, 2 records",
        "framepick: --where frames>1 dropped 0 rows, 0 clips",
    ]


def test_the_counts_survive_a_resume():
    pathlib.Path("rows.jsonl").write_text(jsonl([ROW] * 5))
    flags = ["probe", "--catalog", "rows.jsonl", *PER_CLIP, "--where", "caption=A", "--resume"]
    run(*flags, "-o", "out.jsonl")
    (state,) = load("out.jsonl.state")
    pathlib.Path("out.jsonl").rename("out.jsonl.part")
    unfinished = {**state, "state": "failed", "complete": False}
    pathlib.Path("out.jsonl.state").write_text(json.dumps(unfinished))
    said = run(*flags, "-o", "out.jsonl").err
    assert "dropped 0 rows, 10 clips" in said and "5 done before" in said


def test_a_row_that_lost_clips_to_its_entries_is_not_reused():
    flags = ["probe", "--scores", *PER_CLIP, "--where", "caption!=B", "--add", "version"]
    run(*flags, "-o", "old.jsonl", stdin=jsonl([ROW]))
    changed = {**ROW, "caption": ["A", "b", "C"]}
    (record,) = records(*flags, "--reuse", "old.jsonl", stdin=jsonl([changed]))
    assert (record["clips"], record["caption"]) == (CLIPS, changed["caption"])


def random_row(draw, path):
    """The ranges may leave gaps, overlap, and be out of order. A caption names its range."""
    ends = sorted(draw.sample(range(211), 2 * draw.randint(1, 4)))
    if draw.random() < 0.3:
        draw.shuffle(ends)
    clips = [sorted(pair) for pair in zip(ends[::2], ends[1::2], strict=True)]
    caption = [f'={start}:{end}:"é,\n' for start, end in clips]
    return {"path": path, "clips": clips, "caption": caption, "size": [b - a for a, b in clips]}


def random_step(draw, table):
    """The words of a run that reads the table."""
    flags = ["--per-clip", "caption,size", "--from", table]
    options = [["--detect-scenes"], ["--max-scene", draw.choice([0.7, 2])], ["--scores"]]
    chosen = [option for option in options if draw.random() < 0.5]
    if not chosen and table != "given.jsonl" and draw.random() < 0.7:
        flags[2] = "--catalog"
    if ["--scores"] in chosen and draw.random() < 0.5:
        chosen.append(["--where", "clip_motion>0.5"])
    if draw.random() < 0.3:
        chosen.append(["--where", f"size>{draw.randint(5, 25)}"])
    return flags + [word for option in chosen for word in option]


@pytest.mark.parametrize("seed", range(16))
def test_a_caption_is_that_of_the_given_range_through_any_chain(seed, shots):
    draw = random.Random(seed)
    rows = [random_row(draw, shutil.copy(shots, f"{number}.mp4")) for number in range(6)]
    pathlib.Path("given.jsonl").write_text(jsonl(rows))
    table = "given.jsonl"
    for step in range(draw.randint(1, 4)):
        command = draw.choice([["probe"], ["probe"], ["probe"], ["sample", "-n", 2]])
        flags = random_step(draw, table)
        table = f"{step}.{draw.choice(['jsonl', 'csv', 'tsv', 'parquet'])}"
        if "--from" in flags and draw.random() < 0.6:
            run("probe", *flags, "--add", "version", "-o", "old.parquet")
            anew = run(*command, *flags, "--add", "version").stdout
            flags += ["--reuse", "old.parquet"]
            assert run(*command, *flags).stdout == anew
        run(*command, *flags, "-o", table)

    found = records("sample", "--catalog", table, "--per-clip", "caption,size", "-n", 3)
    assert found
    for record in found:
        (row,) = (row for row in rows if row["path"] == record["path"])
        start, end = row["clips"][row["caption"].index(record["caption"])]
        assert int(record["size"]) == end - start
        assert all(start <= index < end for index in record["indices"])


def test_split_clips_with_entries_are_reused(shots):
    rows = jsonl([{"path": str(shots), "clips": [[0, 100], [100, 210]], "caption": ["A", "B"]}])
    flags = ["probe", "--detect-scenes", "--add", "clip_box,version", *PER_CLIP]
    run(*flags, "-o", "old.csv", stdin=rows)
    done = run(*flags, "--reuse", "old.csv", stdin=rows)
    assert "1 reused" in done.err
    assert captions(parse(done.stdout)) == [["A", "A", "B", "B", "B"]]
    assert done.stdout == run(*flags, stdin=rows).stdout

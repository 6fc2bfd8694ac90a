"""clip_box follows its clips, and --crop-bars reads only that part of the pictures."""

import numpy as np
import pytest
from support import causes, extracted, extracted_of_each, jsonl, records, run, with_rejects

BOXES = [[0, 10, 192, 80], [40, 0, 100, 108], [8, 8, 64, 64]]
ROW = {"path": "a.mp4", "frames": 100, "clips": [[0, 5], [5, 9], [9, 20]], "clip_box": BOXES}


@pytest.mark.parametrize("table", ["kept.jsonl", "kept.csv", "kept.parquet"])
def test_the_boxes_follow_their_clips(table):
    rows = jsonl([{**ROW, "clip_motion": [0, 5, 5]}])
    run("probe", "--catalog", "-", "--where", "clip_motion>1", "-o", table, stdin=rows)
    found = records("sample", "--catalog", table)
    assert [record["clip_box"] for record in found] == [[box] for box in BOXES[1:]]


def test_old_boxes_are_not_taken_for_those_of_new_clips():
    (record,) = records("probe", "--max-scene", 0.2, stdin=jsonl([ROW]))
    assert "clip_box" not in record and record["input_clip_box"] == BOXES


@pytest.mark.parametrize("value", ["blue", [1, 2, 3, 4], BOXES[:2]])
def test_any_other_column_of_that_name_is_the_users(value):
    found = records("sample", "--scores", stdin=jsonl([{**ROW, "clip_box": value}]))
    assert [record["clip_box"] for record in found] == [value] * 3


def test_crop_bars_reads_each_records_own_box():
    """The records share a GOP, and have the same indices."""
    record = {"path": "a.mp4", "indices": [3, 7]}
    whole = extracted([record], "--interpolation", "bilinear")
    cases = [
        ({"clip_box": [BOXES[0]], "content_box": BOXES[2]}, BOXES[0]),
        ({"clip_box": [BOXES[1]]}, BOXES[1]),
        ({"clip_box": None, "content_box": BOXES[2]}, BOXES[2]),
        ({"clip_box": str(BOXES[1:])}, [8, 0, 132, 108]),
    ]
    rows = [{**record, **fields} for fields, _ in cases]
    cropped = extracted_of_each(rows, "--crop-bars", apart=False)
    for pictures, (_, (left, top, width, height)) in zip(cropped, cases, strict=True):
        wanted = whole[:, top : top + height, left : left + width]
        assert pictures.shape == wanted.shape
        assert np.abs(pictures.astype(int) - wanted).mean() < 1


def test_boxes_of_other_clips_are_not_cropped_to():
    manifest = run("sample", "--catalog", "-", stdin=jsonl([{**ROW, "clips": [[0, 5]]}])).stdout
    _, (reject,) = with_rejects("extract", "-d", "out", "--crop-bars", "-", stdin=manifest)
    assert "clip_box has 3 boxes, and clips has 1" in reject["message"]


def test_a_record_without_a_usable_box_is_rejected():
    boxes = [None, [[0, 0, 0, 5]], [[0, 0, 5]], [], [[100, 0, 100, 50]]]
    rows = jsonl({"path": "a.mp4", "indices": [0], "clip_box": box} for box in boxes)
    _, rejects = with_rejects("extract", "-d", "out", "--crop-bars", "-", stdin=rows)
    assert causes(rejects) == ["bad_row"] * 4 + ["mismatch"]
    assert "--add clip_box" in rejects[0]["message"]

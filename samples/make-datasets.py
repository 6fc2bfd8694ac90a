"""Makes the sample datasets from the sample videos. Needs pyarrow and ffmpeg."""

import pathlib
import shutil
import subprocess
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

SAMPLES = pathlib.Path(__file__).parent
INPUTS = SAMPLES / "inputs"
NAMES = ["count.mp4", "web.webm"]
VIDEOS = [(SAMPLES / name).read_bytes() for name in NAMES]

captions = ["Counting to 99.", "Counting to 89."]
pq.write_table(pa.table({"caption": captions, "video_bytes": VIDEOS}), INPUTS / "lance.parquet")

files = [{"bytes": video, "path": name} for video, name in zip(VIDEOS, NAMES, strict=True)]
table = pa.table({"video": files, "label": [0, 1]})
pq.write_table(table, INPUTS / "hugging-face.parquet", compression="none", use_dictionary=False)

chunk = INPUTS / "lerobot/videos/front/chunk-000"
chunk.mkdir(parents=True, exist_ok=True)
shutil.copyfile(SAMPLES / "count.mp4", chunk / "file-000.mp4")
episodes = {
    "episode_index": [0, 1],
    "videos/front/chunk_index": [0, 0],
    "videos/front/file_index": [0, 0],
    "videos/front/from_timestamp": [0.0, sum([0.04] * 30)],
    "videos/front/to_timestamp": [sum([0.04] * 30), sum([0.04] * 100)],
    "videos/wrist/chunk_index": [0, 0],
    "videos/wrist/file_index": [0, 0],
    "videos/wrist/from_timestamp": [sum([0.04] * 10), sum([0.04] * 40)],
    "videos/wrist/to_timestamp": [sum([0.04] * 40), sum([0.04] * 110)],
}
pq.write_table(pa.table(episodes), INPUTS / "lerobot/episodes.parquet")

with zipfile.ZipFile(INPUTS / "videos.zip", "w") as archive:
    archive.writestr(zipfile.ZipInfo("clips/count.mp4"), VIDEOS[0])
    archive.writestr(zipfile.ZipInfo("clips/web.webm"), VIDEOS[1], zipfile.ZIP_DEFLATED)

frames = INPUTS / "frames/count"
frames.mkdir(parents=True, exist_ok=True)
options = ["-frames:v", "12", "-s", "64x36", "-bitexact", "-start_number", "0"]
subprocess.run(
    ["ffmpeg", "-v", "error", "-y", "-i", SAMPLES / "count.mp4", *options, frames / "%d.jpg"],
    check=True,
)

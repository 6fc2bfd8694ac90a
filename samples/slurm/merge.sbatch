#!/bin/bash
# Joins the shards that probe.sbatch made into FOLDER/catalog.jsonl and FOLDER/rejects.jsonl.
# usage: sbatch merge.sbatch FOLDER
#SBATCH --job-name=framepick-merge
#SBATCH --requeue
set -eu
"${FRAMEPICK:-framepick}" merge -o "$1/catalog.jsonl" "$1/part-{shard}.jsonl"
cat "$1"/rejects-[0-9]*.jsonl >"$1/rejects.jsonl"

#!/bin/bash
# One shard of a catalog. ./submit starts all of them.
# usage: sbatch --array=0-63 probe.sbatch LIST FOLDER 64 [OPTION]...
#SBATCH --job-name=framepick
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
list=$1 folder=$2 shards=$3
shift 3

# The number of shards is an argument because SLURM_ARRAY_TASK_COUNT is 1 when a single task is
# submitted again. A requeued task runs this same line, and goes on from its checkpoint.
"${FRAMEPICK:-framepick}" probe --from "$list" --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
    -o "$folder/part-{shard}.jsonl" --rejects "$folder/rejects-{shard}.jsonl" \
    --jobs "${SLURM_CPUS_PER_TASK:-0}" --progress always "$@"
status=$?

# 1 means that the shard is finished and some videos were bad. That must not block the merge.
[ "$status" -eq 1 ] || exit "$status"

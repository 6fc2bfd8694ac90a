"""Prints how long each epoch's first batch takes to choose, from the catalog that is named."""

import sys
import time

import framepick

catalog, rounds = sys.argv[1], int(sys.argv[2])
dataset = framepick.Dataset(
    catalog,
    framepick.Sampler("adaptive", lengths=[17, 33], strides=[1, 2]),
    buckets=framepick.buckets(480 * 832, ["16:9", "1:1", "9:16"], 16),
    random_crop=framepick.RandomCrop(),
)
batches = framepick.Batches(dataset, 8, rank=1, world_size=8)
for _ in range(rounds):
    start = time.perf_counter()
    next(iter(batches))
    print(time.perf_counter() - start)

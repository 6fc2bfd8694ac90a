EXTRA_PROGRAMS += bench/floor bench/decode
bench_floor_SOURCES = bench/floor.c
bench_floor_LDADD =
bench_decode_SOURCES = bench/decode.c
bench_decode_LDADD = $(FFMPEG_LIBS)

CLEANFILES += bench/floor$(EXEEXT) bench/decode$(EXEEXT)
EXTRA_DIST += bench/bench.py bench/containers.py bench/datasets.py bench/fetching.py bench/inputs.py \
	bench/first_batch.py bench/measure.py bench/packing.py bench/peer.py bench/read_frames.py \
	bench/remote.py bench/scenes.py bench/slow_server.py bench/training.py bench/write_parquet.py

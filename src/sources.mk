## The files of each library, but for the variants of registry.mk.

core_sources = \
	src/lib/analysis/analysis.c src/lib/analysis/analysis.h \
	src/lib/analysis/bars.c src/lib/analysis/bars.h src/lib/analysis/cuts.c \
	src/lib/analysis/cuts.h src/lib/analysis/history.h src/lib/analysis/measure.c \
	src/lib/analysis/measure.h src/lib/analysis/pixels.h src/lib/analysis/score.c \
	src/lib/analysis/score.h src/lib/analysis/slides.c src/lib/analysis/slides.h \
	src/lib/analysis/thumbnail.c src/lib/analysis/thumbnail.h \
	src/lib/codec/av1.c src/lib/codec/bits.h src/lib/codec/codec.c src/lib/codec/codec.h \
	src/lib/codec/h263.c src/lib/codec/h264.c src/lib/codec/hevc.c src/lib/codec/intra.c \
	src/lib/codec/mpeg.h src/lib/codec/mpeg2.c src/lib/codec/mpeg4.c src/lib/codec/nal.c \
	src/lib/codec/nal.h src/lib/codec/vpx.c \
	src/lib/container/container.c src/lib/container/container.h src/lib/container/demux.c \
	src/lib/container/demux.h \
	src/lib/container/matroska/blocks.c src/lib/container/matroska/matroska.h \
	src/lib/container/matroska/tracks.c \
	src/lib/container/mp4/fragment.c src/lib/container/mp4/moov.c src/lib/container/mp4/mp4.h \
	src/lib/container/mp4/samples.c \
	src/lib/io/archive.c src/lib/io/archive.h src/lib/io/file.h src/lib/io/file_type.c \
	src/lib/io/file_type.h src/lib/io/frame_folder.c src/lib/io/frame_folder.h \
	src/lib/io/opener.c src/lib/io/opener.h src/lib/io/paths.c src/lib/io/paths.h \
	src/lib/io/reader.c src/lib/io/reader.h src/lib/io/source.c src/lib/io/source.h \
	src/lib/parquet/leaf.c src/lib/parquet/leaf.h src/lib/parquet/metadata.c \
	src/lib/parquet/metadata.h src/lib/parquet/page.c src/lib/parquet/page.h \
	src/lib/parquet/spec.h src/lib/parquet/thrift.c src/lib/parquet/thrift.h \
	src/lib/parquet/values.c src/lib/parquet/values.h \
	src/lib/remote/bucket.c src/lib/remote/bucket.h src/lib/remote/cache.c \
	src/lib/remote/cache.h src/lib/remote/client.c src/lib/remote/client.h \
	src/lib/remote/http.c src/lib/remote/http.h src/lib/remote/remote.c \
	src/lib/remote/remote.h src/lib/remote/request.c src/lib/remote/request.h \
	src/lib/remote/url.c src/lib/remote/url.h \
	src/lib/remote/aws/credentials.c src/lib/remote/aws/credentials.h \
	src/lib/remote/aws/profile.c src/lib/remote/aws/profile.h src/lib/remote/aws/s3.c \
	src/lib/remote/aws/s3.h src/lib/remote/aws/sigv4.c \
	src/lib/sampler/choices.c src/lib/sampler/choices.h src/lib/sampler/clips.c \
	src/lib/sampler/clips.h src/lib/sampler/helpers.c src/lib/sampler/helpers.h \
	src/lib/sampler/plan.c src/lib/sampler/plan.h src/lib/sampler/rng.c src/lib/sampler/rng.h \
	src/lib/sampler/sampler.c src/lib/sampler/sampler.h \
	src/lib/util/array.c src/lib/util/array.h src/lib/util/bytes.h src/lib/util/clock.c \
	src/lib/util/clock.h src/lib/util/error.c src/lib/util/error.h src/lib/util/hash.h \
	src/lib/util/json_scan.c src/lib/util/json_scan.h src/lib/util/limits.h \
	src/lib/util/number.c src/lib/util/number.h src/lib/util/option.c src/lib/util/option.h \
	src/lib/util/text.c src/lib/util/text.h src/lib/util/timeline.c src/lib/util/timeline.h \
	src/lib/video/pictures.c src/lib/video/pictures.h src/lib/video/shape.c \
	src/lib/video/shape.h src/lib/video/video.c src/lib/video/video.h \
	src/lib/video/count/checks.c src/lib/video/count/checks.h src/lib/video/count/count.c \
	src/lib/video/count/count.h src/lib/video/count/index.c src/lib/video/count/index.h \
	src/lib/video/count/scan.c src/lib/video/count/scan.h src/lib/video/count/timestamps.c \
	src/lib/video/count/timestamps.h \
	src/lib/video/decode/decoder.c src/lib/video/decode/decoder.h src/lib/video/decode/fetch.c \
	src/lib/video/decode/fetch.h src/lib/video/decode/preview.c src/lib/video/decode/preview.h \
	src/lib/video/decode/request.h src/lib/video/decode/stills.c src/lib/video/decode/stills.h \
	src/lib/video/decode/threads.c src/lib/video/decode/threads.h \
	src/lib/video/scale/convert.c src/lib/video/scale/convert.h src/lib/video/scale/kernels.c \
	src/lib/video/scale/kernels.h src/lib/video/scale/kernels_avx2.c \
	src/lib/video/scale/planes.c src/lib/video/scale/planes.h src/lib/video/scale/scaler.c \
	src/lib/video/scale/scaler.h src/lib/video/scale/weights.c src/lib/video/scale/weights.h

api_sources = \
	src/lib/api/analyse.c src/lib/api/api.h src/lib/api/open.c src/lib/api/pictures.c \
	src/lib/api/sampling.c

dataset_sources = \
	src/dataset/batches.c src/dataset/batches.h src/dataset/cursor.c src/dataset/cursor.h \
	src/dataset/framing.c src/dataset/framing.h src/dataset/long_rows.c src/dataset/long_rows.h \
	src/dataset/survey.c src/dataset/survey.h \
	src/dataset/columns.c src/dataset/columns.h src/dataset/config.c src/dataset/config.h \
	src/dataset/dataset.c src/dataset/dataset.h src/dataset/match.c src/dataset/match.h \
	src/dataset/open_videos.c src/dataset/open_videos.h \
	src/dataset/options.c src/dataset/options.h src/dataset/prepare.c src/dataset/prepare.h \
	src/dataset/probed_with.c src/dataset/probed_with.h src/dataset/row_reader.c \
	src/dataset/row_reader.h src/dataset/sample.c src/dataset/sample.h \
	src/dataset/input/archives.c src/dataset/input/archives.h src/dataset/input/enumerator.c \
	src/dataset/input/enumerator.h src/dataset/input/items.h src/dataset/input/preview.c \
	src/dataset/input/preview.h src/dataset/input/walk.c src/dataset/input/walk.h \
	src/dataset/reuse/file_map.c src/dataset/reuse/file_map.h src/dataset/reuse/reuse.c \
	src/dataset/reuse/reuse.h src/dataset/reuse/stored_video.c \
	src/dataset/reuse/stored_video.h \
	src/table/boxes.c src/table/boxes.h \
	src/table/clips.c src/table/clips.h src/table/columns.c src/table/columns.h \
	src/table/fields.c src/table/fields.h src/table/filter.c src/table/filter.h \
	src/table/format.c src/table/format.h src/table/inputs.c src/table/inputs.h \
	src/table/layout.c src/table/layout.h src/table/list.c src/table/list.h src/table/parse.c \
	src/table/parser.h src/table/per_clip.c src/table/per_clip.h \
	src/table/record.c src/table/record.h src/table/reject.c \
	src/table/reject.h src/table/repeats.c src/table/repeats.h src/table/row.c src/table/row.h \
	src/table/row_scores.c src/table/row_scores.h src/table/scores.c src/table/scores.h \
	src/table/sidecars.c src/table/sidecars.h src/table/stream.c src/table/stream.h \
	src/table/value.c src/table/value.h \
	src/table/formats/csv.h src/table/formats/csv_reader.c \
	src/table/parquet/chunk.c src/table/parquet/chunk.h src/table/parquet/feed.c \
	src/table/parquet/feed.h src/table/parquet/parts.c src/table/parquet/parts.h \
	src/table/parquet/rows.c src/table/parquet/rows.h src/table/parquet/video_column.c \
	src/table/parquet/video_column.h src/table/parquet/write.c src/table/parquet/write.h \
	src/text/buffer.c src/text/buffer.h src/text/files.c src/text/files.h src/text/json.c \
	src/text/json.h src/text/numbers.c src/text/numbers.h src/text/running_hash.h

command_sources = \
	src/cli/arguments.c src/cli/command.h src/cli/help.c src/cli/launch.c src/cli/launch.h \
	src/cli/progress.c src/cli/progress.h src/cli/reuse_notes.c src/cli/reuse_notes.h \
	src/cli/terminal.c src/cli/terminal.h \
	src/cli/commands/extract.c src/cli/commands/merge.c src/cli/commands/report.c \
	src/cli/commands/sample.c src/cli/commands/status.c src/cli/commands/verify.c \
	src/cli/commands/pack.c \
	src/cli/copies/catalog.c src/cli/copies/catalog.h src/cli/copies/copy.h \
	src/cli/copies/encoder.c src/cli/copies/encoder.h src/cli/copies/pass.c src/cli/copies/pass.h \
	src/cli/copies/times.c src/cli/copies/times.h \
	src/cli/pictures/shapes.c src/cli/pictures/shapes.h \
	src/cli/pictures/encode.c src/cli/pictures/encode.h src/cli/pictures/files.c \
	src/cli/pictures/files.h src/cli/pictures/folder.c src/cli/pictures/folder.h \
	src/cli/pictures/sheet.c src/cli/pictures/sheet.h \
	src/job/feeder.c src/job/feeder.h src/job/job.h src/job/outputs.c src/job/outputs.h \
	src/job/supervisor.c \
	src/job/journal/journal.c src/job/journal/journal.h src/job/journal/shards.c \
	src/job/journal/shards.h src/job/journal/sink.c src/job/journal/sink.h \
	src/job/journal/state.c src/job/journal/state.h \
	src/job/journal/tars.c src/job/journal/tars.h \
	src/job/os/process.c src/job/os/process.h src/job/os/signals.c src/job/os/signals.h \
	src/job/pool/batch.c src/job/pool/batch.h src/job/pool/lister.c src/job/pool/lister.h \
	src/job/pool/pool.c src/job/pool/pool.h src/job/pool/queue.c src/job/pool/queue.h \
	src/job/pool/task.h src/job/pool/worker.c src/job/pool/worker.h

python_sources = \
	src/python/binding.c src/python/binding.h src/python/interpreter.c src/python/interpreter.h

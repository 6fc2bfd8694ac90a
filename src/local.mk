include src/lib/sampler/registry.mk

noinst_LIBRARIES = libframepick.a
libframepick_a_SOURCES = \
	src/cli/arguments.c src/cli/command.h src/cli/help.c src/cli/launch.c src/cli/launch.h \
	src/cli/options.c src/cli/progress.c src/cli/progress.h src/cli/terminal.c \
	src/cli/terminal.h \
	src/cli/commands/extract.c src/cli/commands/extract_task.c src/cli/commands/extract_task.h \
	src/cli/commands/match.c src/cli/commands/match.h src/cli/commands/merge.c \
	src/cli/commands/report.c src/cli/commands/sample.c src/cli/commands/sample_columns.c \
	src/cli/commands/sample_task.c src/cli/commands/sample_task.h \
	src/cli/commands/statistics.c src/cli/commands/statistics.h src/cli/commands/status.c \
	src/cli/commands/verify.c \
	src/cli/config/block.c src/cli/config/config.c src/cli/config/config.h \
	src/cli/config/yaml_nodes.c src/cli/config/yaml_nodes.h \
	src/cli/pictures/encode.c src/cli/pictures/encode.h src/cli/pictures/folder.c \
	src/cli/pictures/folder.h src/cli/pictures/npy.c src/cli/pictures/npy.h \
	src/cli/pictures/sheet.c src/cli/pictures/sheet.h \
	src/job/job.c src/job/job.h src/job/outputs.c src/job/outputs.h src/job/supervisor.c \
	src/job/supervisor.h \
	src/job/input/enumerator.c src/job/input/enumerator.h src/job/input/feeder.c \
	src/job/input/feeder.h src/job/input/preview.c src/job/input/preview.h \
	src/job/input/walk.c src/job/input/walk.h src/job/input/wire.h \
	src/job/journal/journal.c src/job/journal/journal.h src/job/journal/merge.c \
	src/job/journal/merge.h src/job/journal/saver.c src/job/journal/saver.h \
	src/job/journal/shards.c src/job/journal/shards.h src/job/journal/sink.c \
	src/job/journal/sink.h src/job/journal/state.c src/job/journal/state.h \
	src/job/pool/pool.c src/job/pool/pool.h src/job/pool/queue.c src/job/pool/queue.h \
	src/job/pool/runner.c src/job/pool/runner.h src/job/pool/tally.h src/job/pool/task.h \
	src/job/pool/worker.c src/job/pool/worker.h \
	src/job/system/cpus.c src/job/system/cpus.h src/job/system/signals.c \
	src/job/system/signals.h \
	src/lib/codec/av1.c src/lib/codec/bits.h src/lib/codec/codec.c src/lib/codec/codec.h \
	src/lib/codec/h263.c src/lib/codec/h264.c src/lib/codec/hevc.c src/lib/codec/intra.c \
	src/lib/codec/mpeg.c src/lib/codec/nal.c src/lib/codec/nal.h src/lib/codec/vpx.c \
	src/lib/container/container.c src/lib/container/container.h \
	src/lib/container/libav/demux.c src/lib/container/libav/demux.h \
	src/lib/container/libav/unsupported.c src/lib/container/libav/unsupported.h \
	src/lib/container/mp4/box.c src/lib/container/mp4/box.h src/lib/container/mp4/edits.c \
	src/lib/container/mp4/edits.h src/lib/container/mp4/fragment.c \
	src/lib/container/mp4/moov.c src/lib/container/mp4/tables.c src/lib/container/mp4/track.h \
	src/lib/io/file.c src/lib/io/file.h src/lib/io/file_type.c src/lib/io/file_type.h \
	src/lib/io/opener.c src/lib/io/opener.h src/lib/io/reader.c src/lib/io/reader.h \
	src/lib/io/tar.c src/lib/io/tar.h \
	src/lib/sampler/choices.c src/lib/sampler/choices.h src/lib/sampler/grid.h \
	src/lib/sampler/placement.c src/lib/sampler/placement.h src/lib/sampler/preset.c \
	src/lib/sampler/preset.h src/lib/sampler/quota.c src/lib/sampler/quota.h \
	src/lib/sampler/registry.c src/lib/sampler/rng.c src/lib/sampler/rng.h \
	src/lib/sampler/sampler.c src/lib/sampler/sampler.h src/lib/sampler/shortfall.h \
	src/lib/util/buffer.c src/lib/util/buffer.h src/lib/util/clock.c src/lib/util/clock.h \
	src/lib/util/error.c src/lib/util/error.h src/lib/util/hash.h src/lib/util/json.h \
	src/lib/util/json_read.c src/lib/util/json_write.c src/lib/util/limits.h \
	src/lib/util/nearest.c src/lib/util/nearest.h src/lib/util/number.c src/lib/util/number.h \
	src/lib/util/option.c src/lib/util/option.h src/lib/util/path.c src/lib/util/path.h \
	src/lib/util/text.c src/lib/util/text.h src/lib/util/timeline.c src/lib/util/timeline.h \
	src/lib/video/convert.c src/lib/video/convert.h src/lib/video/count.c \
	src/lib/video/count.h src/lib/video/count_index.c src/lib/video/count_index.h \
	src/lib/video/count_scan.c src/lib/video/count_scan.h src/lib/video/decoder.c \
	src/lib/video/decoder.h src/lib/video/fetch.c src/lib/video/fetch.h src/lib/video/image.c \
	src/lib/video/image.h src/lib/video/packet_checks.c src/lib/video/packet_checks.h \
	src/lib/video/repair.c src/lib/video/repair.h src/lib/video/spot_checks.c \
	src/lib/video/spot_checks.h src/lib/video/video.c src/lib/video/video.h \
	src/table/cell.c src/table/cell.h src/table/clips.c src/table/clips.h src/table/columns.c \
	src/table/columns.h src/table/detect.c src/table/guard.c src/table/guard.h \
	src/table/inputs.c src/table/inputs.h src/table/layout.c src/table/list.c src/table/list.h \
	src/table/names.c src/table/names.h src/table/parser.c src/table/parser.h \
	src/table/record.c src/table/record.h src/table/repeats.c src/table/repeats.h \
	src/table/retype.c src/table/retype.h src/table/row.h src/table/scenes.c \
	src/table/scenes.h src/table/stream.c src/table/stream.h src/table/template.c \
	src/table/template.h src/table/writer.c src/table/writer.h \
	src/table/csv/reader.c src/table/csv/reader.h src/table/csv/tsv_style.c \
	src/table/csv/tsv_style.h \
	src/table/formats/json.c src/table/formats/json.h \
	$(samplers)

bin_PROGRAMS = framepick
framepick_SOURCES = src/cli/main.c


samplers.inc: $(srcdir)/src/lib/sampler/registry.mk
	$(AM_V_GEN)for file in $(samplers); do echo "FP_SAMPLER($$(basename $$file .c))"; done >$@
src/lib/sampler/registry.$(OBJEXT): samplers.inc

noinst_PROGRAMS = print-completion
print_completion_SOURCES = src/cli/completion.c

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/framepick
completion/framepick: print-completion$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./print-completion$(EXEEXT) >$@.tmp && mv $@.tmp $@

CLEANFILES += samplers.inc completion/framepick

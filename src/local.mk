include src/sample/registry.mk

noinst_LIBRARIES = libframepick.a
libframepick_a_SOURCES = \
	src/base/buffer.c src/base/buffer.h src/base/clock.c src/base/clock.h src/base/error.c \
	src/base/error.h src/base/file.c src/base/file.h src/base/foreign.c src/base/foreign.h \
	src/base/guard.c src/base/guard.h src/base/nearest.c src/base/nearest.h \
	src/base/hash.h src/base/image.c src/base/image.h src/base/json.h src/base/json_read.c \
	src/base/json_write.c src/base/limits.h src/base/number.c src/base/number.h \
	src/base/option.c src/base/option.h src/base/path.c src/base/path.h src/base/row.h \
	src/base/text.c src/base/text.h src/base/video.c src/base/video.h \
	src/sample/grid.h src/sample/placement.c src/sample/placement.h src/sample/quota.c \
	src/sample/quota.h src/sample/registry.c src/sample/rng.c src/sample/rng.h \
	src/sample/sampler.c src/sample/sampler.h src/sample/shortfall.h \
	src/media/container.c src/media/container.h src/media/convert.c src/media/convert.h \
	src/media/decoder.c src/media/decoder.h src/media/demux.c src/media/demux.h \
	src/media/encode.c src/media/encode.h src/media/fetch.c src/media/fetch.h \
	src/media/pass.c src/media/pass.h src/media/probe.c src/media/probe.h \
	src/media/reader.c src/media/reader.h src/media/signs.c src/media/signs.h \
	src/media/survey.c src/media/survey.h src/media/repair.c src/media/repair.h \
	src/media/unsupported.c src/media/unsupported.h \
	src/media/codec/av1.c src/media/codec/bits.h src/media/codec/codec.c \
	src/media/codec/codec.h src/media/codec/h264.c src/media/codec/hevc.c \
	src/media/codec/mpeg.c src/media/codec/nal.c src/media/codec/nal.h \
	src/media/codec/h263.c src/media/codec/intra.c src/media/codec/vpx.c \
	src/media/mp4/box.c src/media/mp4/box.h src/media/mp4/fragment.c src/media/mp4/index.c \
	src/media/mp4/index.h src/media/mp4/moov.c src/media/mp4/peek.c src/media/mp4/peek.h src/media/mp4/present.c \
	src/media/mp4/present.h src/media/mp4/tables.c src/media/mp4/track.h \
	src/source/cell.c src/source/cell.h src/source/clips.c src/source/clips.h \
	src/source/columns.c src/source/columns.h src/source/csv.c src/source/csv.h \
	src/source/inputs.c src/source/inputs.h src/source/json_array.c src/source/json_array.h \
	src/source/layout.c src/source/list.c src/source/list.h src/source/names.c \
	src/source/names.h src/source/opener.c src/source/opener.h src/source/parser.c \
	src/source/parser.h src/source/scenes.c src/source/scenes.h src/source/sniff.c \
	src/source/source.c src/source/source.h src/source/stream.c src/source/stream.h \
	src/source/tar.c src/source/tar.h src/source/template.c src/source/template.h \
	src/source/repeats.c src/source/repeats.h src/source/tsv.c src/source/tsv.h \
	src/output/npy.c src/output/npy.h src/output/record.c src/output/record.h \
	src/output/sheet.c src/output/sheet.h src/output/table.c src/output/table.h \
	src/output/tree.c src/output/tree.h \
	src/run/census.c src/run/census.h src/run/cpus.c src/run/cpus.h src/run/feeder.c \
	src/run/feeder.h src/run/job.c src/run/job.h src/run/journal.c src/run/journal.h \
	src/run/merge.c src/run/merge.h src/run/pool.c src/run/pool.h src/run/preview.c \
	src/run/preview.h src/run/queue.c src/run/queue.h src/run/runner.c src/run/runner.h \
	src/run/saver.c src/run/saver.h src/run/shards.c src/run/shards.h src/run/signals.c \
	src/run/signals.h src/run/sink.c src/run/sink.h src/run/state.c src/run/state.h \
	src/run/supervisor.c src/run/supervisor.h src/run/tally.h src/run/task.h src/run/wire.h \
	src/run/worker.c src/run/worker.h src/run/outputs.c src/run/outputs.h \
	src/task/digest.c src/task/digest.h src/task/extract.c src/task/extract.h \
	src/task/match.c src/task/match.h src/task/sample.c src/task/sample.h \
	src/task/sample_columns.c src/task/echo.c src/task/echo.h \
	src/cli/arguments.c src/cli/choices.c src/cli/choices.h src/cli/command.h \
	src/cli/config.c src/cli/config.h src/cli/config_block.c src/cli/extract.c \
	src/cli/help.c src/cli/launch.c src/cli/launch.h src/cli/merge.c src/cli/options.c \
	src/cli/preset.c src/cli/preset.h src/cli/progress.c src/cli/progress.h \
	src/cli/report.c src/cli/sample.c src/cli/status.c src/cli/terminal.c \
	src/cli/terminal.h src/cli/verify.c src/cli/yaml_tree.c src/cli/yaml_tree.h \
	$(samplers)

bin_PROGRAMS = framepick
framepick_SOURCES = src/cli/main.c


samplers.inc: $(srcdir)/src/sample/registry.mk
	$(AM_V_GEN)for file in $(samplers); do echo "FP_SAMPLER($$(basename $$file .c))"; done >$@
src/sample/registry.$(OBJEXT): samplers.inc

noinst_PROGRAMS = print-completion
print_completion_SOURCES = src/cli/completion.c

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/framepick
completion/framepick: print-completion$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./print-completion$(EXEEXT) >$@.tmp && mv $@.tmp $@

CLEANFILES += samplers.inc completion/framepick

## The registries. A variant is one file, with one line here. Within a list, the order counts.

## NAME.c defines `const fp_sampler fp_NAME_sampler`. --help shows them in this order.
samplers =
samplers += src/lib/sampler/fixed.c
samplers += src/lib/sampler/all.c
samplers += src/lib/sampler/first.c
samplers += src/lib/sampler/consecutive.c
samplers += src/lib/sampler/adaptive.c
samplers += src/lib/sampler/advanced_adaptive.c
samplers += src/lib/sampler/multi_clip.c
samplers += src/lib/sampler/segments.c
samplers += src/lib/sampler/windows.c
samplers += src/lib/sampler/fps.c
samplers += src/lib/sampler/keyframes.c

## `const fp_score_kind fp_NAME_score`. Its field is clip_NAME, and they are written in this order.
scores =
scores += src/lib/analysis/scores/seconds.c
scores += src/lib/analysis/scores/motion.c
scores += src/lib/analysis/scores/brightness.c
scores += src/lib/analysis/scores/sharpness.c

## `const fp_container fp_NAME_container`. The first that detects a file has it.
containers =
containers += src/lib/container/mp4/mp4.c
containers += src/lib/container/matroska/matroska.c
containers += src/lib/container/avi.c
containers += src/lib/container/flv.c
containers += src/lib/container/ts.c
containers += src/lib/container/asf.c

## `const fp_storage fp_NAME_storage`. The first that claims a path has it, so files come last.
storages =
storages += src/lib/remote/object.c
storages += src/lib/io/file.c

## `const fp_archive_format fp_NAME_archive`.
archives =
archives += src/lib/io/tar.c
archives += src/lib/io/zip.c
archives += src/lib/parquet/parquet.c

## Each file defines one or more `const fp_format fp_NAME_format`, at the start of a line. The first
## format that detects a list reads it.
formats =
formats += src/table/formats/json.c
formats += src/table/formats/lists.c
formats += src/table/formats/csv.c
formats += src/table/formats/text.c
formats += src/table/formats/parquet.c

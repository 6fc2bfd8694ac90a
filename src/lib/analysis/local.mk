analysis_sources = \
	src/lib/analysis/analysis.c src/lib/analysis/analysis.h src/lib/analysis/content.c \
	src/lib/analysis/content.h src/lib/analysis/detector.c src/lib/analysis/detector.h \
	src/lib/analysis/dissolves.c src/lib/analysis/dissolves.h src/lib/analysis/distance.c \
	src/lib/analysis/distance.h src/lib/analysis/fades.c src/lib/analysis/fades.h \
	src/lib/analysis/findings.h src/lib/analysis/hard_cuts.c src/lib/analysis/hard_cuts.h \
	src/lib/analysis/kernels.h src/lib/analysis/pass.c src/lib/analysis/pass.h \
	src/lib/analysis/rows.h src/lib/analysis/scores.c src/lib/analysis/scores.h \
	src/lib/analysis/series.h src/lib/analysis/sharpness.c src/lib/analysis/sharpness.h \
	src/lib/analysis/shots.c src/lib/analysis/shots.h src/lib/analysis/thumbnail.c \
	src/lib/analysis/thumbnail.h

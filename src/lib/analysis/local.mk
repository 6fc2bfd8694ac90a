analysis_sources = \
	src/lib/analysis/analysis.h

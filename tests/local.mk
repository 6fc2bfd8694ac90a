TESTS =
check_PROGRAMS =
check_DATA = tests/faults.so

if HAS_CHECK
TESTS += tests/unit/run
check_PROGRAMS += tests/unit/run
endif
tests_unit_run_SOURCES = tests/unit/suites.h tests/unit/main.c tests/unit/base.c \
	tests/unit/run.c tests/unit/samplers.c tests/unit/source.c tests/unit/times.c
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)

TESTS += tests/run-cli
AM_TESTS_ENVIRONMENT = FRAMEPICK_BUILD='$(abs_builddir)'; export FRAMEPICK_BUILD;

# Without the user's flags: a preloaded library must not need a sanitizer's runtime.
tests/faults.so: tests/faults.c
	$(AM_V_CCLD)$(MKDIR_P) tests && \
	    $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -fvisibility=default -O2 -shared -o $@ $(srcdir)/tests/faults.c

EXTRA_PROGRAMS += tests/fuzz/media tests/fuzz/rows tests/fuzz/texts
tests_fuzz_media_SOURCES = tests/fuzz/fuzz.h tests/fuzz/media.c
tests_fuzz_media_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_rows_SOURCES = tests/fuzz/fuzz.h tests/fuzz/rows.c
tests_fuzz_rows_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_texts_SOURCES = tests/fuzz/fuzz.h tests/fuzz/texts.c
tests_fuzz_texts_LDFLAGS = -fsanitize=fuzzer

CLEANFILES += tests/faults.so
EXTRA_DIST += tests/cli tests/clips tests/data tests/faults.c tests/fuzz/run tests/lint tests/make-clips tests/run-cli \
	tests/with-slurm

clean-local:
	rm -rf clips clips-changing clips-changing.made

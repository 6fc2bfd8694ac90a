TESTS =
check_PROGRAMS =
check_DATA = tests/faults.so

if HAS_CHECK
TESTS += tests/unit/run tests/library/calls
check_PROGRAMS += tests/unit/run tests/library/calls
endif
check_flags = -I$(srcdir)/tests -DSAMPLES_FOLDER='"$(abs_srcdir)/samples"' $(CHECK_CFLAGS)

tests_unit_run_SOURCES = tests/harness.h tests/unit/suites.h tests/unit/main.c tests/unit/aws.c \
	tests/unit/clips.c tests/unit/codecs.c tests/unit/containers.c tests/unit/csv.c \
	tests/unit/journal.c tests/unit/mp4.c tests/unit/queue.c tests/unit/remote.c \
	tests/unit/samplers.c tests/unit/scaler.c tests/unit/sources.c tests/unit/system.c \
	tests/unit/text.c tests/unit/times.c
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(check_flags)
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)

## These two see only the public header and the shared library. An RPATH, unlike a RUNPATH, comes
## first, so that no installed copy is tested in its place.
client_flags = -D_GNU_SOURCE -I$(srcdir)/include
client_link = -Wl,--disable-new-dtags -Wl,-rpath,$(abs_builddir)
tests_library_calls_SOURCES = tests/library/calls.c
tests_library_calls_CPPFLAGS = $(client_flags) $(check_flags)
tests_library_calls_LDFLAGS = $(client_link)
tests_library_calls_LDADD = libframepick.so.1 $(CHECK_LIBS)

check_PROGRAMS += tests/library/client
tests_library_client_SOURCES = tests/library/client.c
tests_library_client_CPPFLAGS = $(client_flags)
tests_library_client_LDFLAGS = $(client_link)
tests_library_client_LDADD = libframepick.so.1

.PHONY: test-programs
test-programs: all $(check_PROGRAMS) $(check_DATA)

TESTS += tests/run-cli
AM_TESTS_ENVIRONMENT = FRAMEPICK_BUILD='$(abs_builddir)'; export FRAMEPICK_BUILD;

# Without the user's flags: a preloaded library must not need a sanitizer's runtime.
tests/faults.so: tests/faults.c
	$(AM_V_CCLD)$(MKDIR_P) tests && \
	    $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -fvisibility=default -O2 -shared -o $@ $(srcdir)/tests/faults.c

EXTRA_PROGRAMS += tests/fuzz/aws tests/fuzz/media tests/fuzz/parquet tests/fuzz/pictures \
	tests/fuzz/rows tests/fuzz/texts tests/fuzz/urls
tests_fuzz_aws_SOURCES = tests/fuzz/fuzz.h tests/fuzz/aws.c
tests_fuzz_aws_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_parquet_SOURCES = tests/fuzz/fuzz.h tests/fuzz/parquet.c
tests_fuzz_parquet_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_media_SOURCES = tests/fuzz/fuzz.h tests/fuzz/media.c
tests_fuzz_media_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_pictures_SOURCES = tests/fuzz/fuzz.h tests/fuzz/pictures.c $(api_sources)
tests_fuzz_pictures_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_rows_SOURCES = tests/fuzz/fuzz.h tests/fuzz/rows.c
tests_fuzz_rows_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_texts_SOURCES = tests/fuzz/fuzz.h tests/fuzz/texts.c
tests_fuzz_texts_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_urls_SOURCES = tests/fuzz/fuzz.h tests/fuzz/urls.c
tests_fuzz_urls_LDFLAGS = -fsanitize=fuzzer

CLEANFILES += tests/faults.so
EXTRA_DIST += tests/arm tests/cli tests/clips tests/data tests/faults.c tests/fuzz/run tests/lint \
	tests/make-clips tests/python tests/run-cli tests/wheel tests/with-slurm tests/fuzz/aws-seeds

clean-local:
	rm -rf clips clips-changing clips-changing.made

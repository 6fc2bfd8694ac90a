AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src $(FFMPEG_CFLAGS) $(YAML_CFLAGS) \
	$(ARCHIVE_CFLAGS) $(CODECS_CFLAGS) $(NETWORK_CFLAGS)
# Fused multiply-adds would round otherwise than NumPy, and change the samplers' results.
# A plain char is signed on x86 and unsigned on ARM, and both must give the same results.
# Callbacks share one signature, so unused parameters are normal.
# The program and the shared library are linked from the same objects.
AM_CFLAGS = -std=c11 -ffp-contract=off -fsigned-char -fno-math-errno -Wall -Wextra \
	-Wno-unused-parameter -Wshadow $(WERROR) -fPIC -fvisibility=hidden
dataset_libs = libdataset.a libcore.a $(FFMPEG_LIBS) $(YAML_LIBS) $(ARCHIVE_LIBS) $(CODECS_LIBS) \
	$(NETWORK_LIBS)
LDADD = libcommand.a $(dataset_libs)

ARFLAGS = cr
CLEANFILES =
EXTRA_PROGRAMS =
EXTRA_DIST = CONTRIBUTING.md LICENSE NEWS NOTICE README README.md debian dev docs packaging samples \
	.clang-format .clang-tidy ruff.toml pyproject.toml python/backend/autotools_backend.py

dist_man_MANS = man/framepick.1 man/libframepick.3 man/framepick-manifest.5

include src/local.mk
include python/local.mk
include tests/local.mk
include bench/local.mk

## Compiles every C file, for its warnings. The extra programs are not linked, since the fuzzers
## need clang for that. Each has its own code in one file, which is named after it.
## The sample leaves no object, since `make dist` would take a samples/ in the build folder along.
.PHONY: all-objects
all-objects: test-programs $(EXTRA_PROGRAMS:=.o)
	$(AM_V_at)$(COMPILE) -S -o /dev/null $(srcdir)/samples/frames.c

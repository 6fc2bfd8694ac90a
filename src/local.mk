include src/registry.mk
include src/sources.mk

## libcore.a is lib/ without its entry points. The shared library links only that, Python's also
## libdataset.a, and the program all three.
noinst_LIBRARIES = libcore.a libdataset.a libcommand.a
libcore_a_SOURCES = $(core_sources) $(samplers) $(scores) $(containers) $(storages) $(archives)
libdataset_a_SOURCES = $(dataset_sources) $(formats)
libcommand_a_SOURCES = $(command_sources)

bin_PROGRAMS = framepick
framepick_SOURCES = src/cli/main.c

## Only Linux is supported, so the shared library needs no libtool. The soname's number changes only
## with a break of include/framepick.h.
sharedexecdir = $(libdir)
sharedexec_PROGRAMS = libframepick.so.1
libframepick_so_1_SOURCES = $(api_sources) $(include_HEADERS)
libframepick_so_1_LDADD = libcore.a $(FFMPEG_LIBS) $(ARCHIVE_LIBS) $(CODECS_LIBS) $(NETWORK_LIBS)
libframepick_so_1_LDFLAGS = -shared -Wl,-soname,libframepick.so.1

include_HEADERS = include/framepick.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = framepick.pc

all-local:
	$(AM_V_at)ln -sf libframepick.so.1 libframepick.so
install-exec-hook:
	ln -sf libframepick.so.1 "$(DESTDIR)$(libdir)/libframepick.so"
	chmod 644 "$(DESTDIR)$(libdir)/libframepick.so.1"
uninstall-local:
	rm -f "$(DESTDIR)$(libdir)/libframepick.so"

## Each list of registry.mk becomes a macro that calls X with every variant's name.
registered.h: $(srcdir)/src/registry.mk $(formats)
	$(AM_V_GEN)list() { \
	    printf '#define FP_EACH_%s(X)' "$$1"; shift; \
	    for file; do printf ' X(%s)' "$$(basename "$$file" .c)"; done; echo; }; \
	{ list SAMPLER $(samplers); list CONTAINER $(containers); list STORAGE $(storages); \
	    list ARCHIVE $(archives); \
	    list FORMAT $$(cd $(srcdir) && \
	        sed -n 's/^const fp_format fp_\(.*\)_format =.*/\1/p' $(formats)); } >$@
src/lib/sampler/sampler.$(OBJEXT) src/lib/container/container.$(OBJEXT) \
src/lib/io/paths.$(OBJEXT) src/table/format.$(OBJEXT): registered.h

## The same for the scores, with each name also in capitals, for its enum constant. Many headers
## include this one, so it is made before any object that may need it. The objects also depend on
## VERSION, which reaches the compiler as a flag.
registered_scores.h: $(srcdir)/src/registry.mk
	$(AM_V_GEN){ printf '#define FP_EACH_SCORE(X)'; \
	    for file in $(scores); do name=$$(basename $$file .c); \
	        printf ' X(%s, %s)' $$name "$$(echo $$name | LC_ALL=C tr a-z A-Z)"; done; echo; } >$@
$(libcore_a_OBJECTS) $(libdataset_a_OBJECTS) $(libcommand_a_OBJECTS) $(framepick_OBJECTS) \
$(libframepick_so_1_OBJECTS) $(print_completion_OBJECTS) \
$(python_framepick_libframepick_python_so_OBJECTS) $(tests_unit_run_OBJECTS) \
$(tests_fuzz_media_OBJECTS) $(tests_fuzz_parquet_OBJECTS) $(tests_fuzz_rows_OBJECTS) \
$(tests_fuzz_texts_OBJECTS): $(srcdir)/VERSION | registered_scores.h

noinst_PROGRAMS = print-completion
print_completion_SOURCES = src/cli/completion.c

completiondir = $(datadir)/bash-completion/completions
## It comes from a program that has to run here.
if !CROSS_COMPILING
completion_DATA = completion/framepick
endif
completion/framepick: print-completion$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./print-completion$(EXEEXT) >$@.tmp && mv $@.tmp $@

CLEANFILES += registered.h registered_scores.h completion/framepick libframepick.so

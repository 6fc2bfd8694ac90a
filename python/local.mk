## The importable package is put together in the build folder. pip and debian/rules take it from there.
python_files = \
	python/framepick/__init__.py python/framepick/_analysis.py python/framepick/_handle.py \
	python/framepick/_library.py python/framepick/_numbering.py python/framepick/_pictures.py \
	python/framepick/_reading.py python/framepick/_remote.py python/framepick/_sources.py \
	python/framepick/_table.py python/framepick/batches.py python/framepick/dataset.py \
	python/framepick/decord/__init__.py python/framepick/decord/bridge.py \
	python/framepick/decord/_ffi/__init__.py python/framepick/decord/_ffi/base.py \
	python/framepick/decord/logging.py python/framepick/decord/ndarray.py \
	python/framepick/decord/video_loader.py python/framepick/decord/video_reader.py \
	python/framepick/errors.py python/framepick/framing.py python/framepick/items.py \
	python/framepick/py.typed python/framepick/sampler.py python/framepick/video.py
EXTRA_DIST += $(python_files)

## -Bsymbolic keeps its calls within it, in a process that has libframepick.so.1 too.
noinst_PROGRAMS += python/framepick/libframepick-python.so
python_framepick_libframepick_python_so_SOURCES = $(api_sources) $(python_sources)
python_framepick_libframepick_python_so_LDADD = $(dataset_libs)
python_framepick_libframepick_python_so_LDFLAGS = -shared -Wl,-Bsymbolic

.PHONY: python-package clean-python-package
all-local: python-package
python-package: python/framepick/libframepick-python.so
	$(AM_V_at)for file in $(python_files); do \
	    cmp -s $(srcdir)/$$file $$file || install -D -m 644 $(srcdir)/$$file $$file || exit; done

clean-local: clean-python-package
clean-python-package:
	[ $(srcdir) -ef . ] || rm -f $(python_files)

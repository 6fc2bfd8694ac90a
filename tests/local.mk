tests/faults.so: tests/faults.c
	$(AM_V_CCLD)$(MKDIR_P) tests && $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -O2 -shared -fPIC -o $@ $(srcdir)/tests/faults.c

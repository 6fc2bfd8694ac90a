AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(FFMPEG_CFLAGS) $(YAML_CFLAGS) $(ARCHIVE_CFLAGS)
# Fused multiply-adds would round otherwise than NumPy, and change the samplers' results.
# Callbacks share one signature, so unused parameters are normal.
AM_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno -Wall -Wextra -Wno-unused-parameter -Wshadow
LDADD = libframepick.a $(FFMPEG_LIBS) $(YAML_LIBS) $(ARCHIVE_LIBS)

CLEANFILES =

include src/local.mk

AC_PREREQ([2.69])
AC_INIT([framepick], m4_normalize(m4_include([VERSION])))
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is missing (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian: pkg-config)])])

dnl Everything that is missing is named at once.
missing=
AC_DEFUN([FP_MISSING], [missing="$missing
  $1 (Debian: $2)"])
dnl FP_LIBRARY(VARIABLE, MODULES, HEADERS, NAME, DEBIAN_PACKAGES)
dnl The headers are tried too: a pkg-config file can be there without them.
AC_DEFUN([FP_LIBRARY], [
    PKG_CHECK_MODULES([$1], [$2], [found=yes], [found=no])
    given_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $[]$1[]_CFLAGS"
    AC_PREPROC_IFELSE([AC_LANG_SOURCE([m4_foreach_w([fp_header], [$3], [
@%:@include <fp_header>])])], [], [found=no])
    CPPFLAGS=$given_cppflags
    AS_IF([test $found = no], [FP_MISSING([$4, with m4_normalize([$3])], [$5])])])
FP_LIBRARY([FFMPEG],
    [libavformat >= 59.27 libavcodec >= 59.37 libavutil >= 57.28 libswscale >= 6.7],
    [libavformat/avformat.h libswscale/swscale.h], [FFmpeg 5.1 or later],
    [libavformat-dev libavcodec-dev libavutil-dev libswscale-dev])
FP_LIBRARY([YAML], [yaml-0.1], [yaml.h], [libyaml], [libyaml-dev])
FP_LIBRARY([ARCHIVE], [libarchive], [archive.h], [libarchive], [libarchive-dev])
FP_LIBRARY([CODECS], [zlib libzstd liblz4 libbrotlidec], [zlib.h zstd.h lz4.h brotli/decode.h],
    [zlib, Zstandard, LZ4 and Brotli], [zlib1g-dev libzstd-dev liblz4-dev libbrotli-dev])
FP_LIBRARY([NETWORK], [libcurl >= 7.85 expat], [curl/curl.h expat.h], [libcurl 7.85 or later, and Expat],
    [libcurl4-openssl-dev libexpat1-dev])
dnl Not every build of Snappy has a file for pkg-config.
AC_CHECK_LIB([snappy], [snappy_uncompress], [found=yes], [found=no])
AC_CHECK_DECL([snappy_uncompress], [], [found=no], [#include <snappy-c.h>])
AS_IF([test $found = yes], [CODECS_LIBS="$CODECS_LIBS -lsnappy"],
    [FP_MISSING([Snappy, with snappy-c.h], [libsnappy-dev])])
AC_CHECK_DECL([XXH3_64bits], [],
    [FP_MISSING([xxHash 0.8 or later, with xxhash.h], [libxxhash-dev])], [#include <xxhash.h>])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_MSG_CHECKING([for the library that has iconv])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[return !iconv_open("", "");]])],
    [AC_MSG_RESULT([libc])], [AC_MSG_RESULT([libiconv]); LIBS="-liconv $LIBS"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing:$missing])])

PKG_CHECK_MODULES([CHECK], [check], [has_check=yes],
    [AC_MSG_WARN([Check is missing (Debian: check), so make check will not run the unit tests])])
AM_CONDITIONAL([HAS_CHECK], [test -n "$has_check"])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror], [WERROR=])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile framepick.pc])
AC_OUTPUT

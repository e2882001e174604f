AC_PREREQ([2.69])
AC_INIT([ctrstat], [0.2.0])
AC_CONFIG_SRCDIR([src/cmd/ctrstat.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AS
AM_PROG_AR
LT_INIT
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AC_PROG_AWK
AC_PROG_LN_S

AC_CHECK_HEADER([linux/perf_event.h], [], [AC_MSG_ERROR([ctrstat needs Linux and its headers])])
AC_CHECK_MEMBER([struct perf_event_attr.inherit_thread], [],
  [AC_MSG_ERROR([ctrstat needs the headers of Linux 5.13 or later])], [#include <linux/perf_event.h>])
AC_CHECK_FUNC([argp_parse], [], [AC_MSG_ERROR([ctrstat needs glibc's argp])])
AC_CHECK_FUNC([closefrom], [], [AC_MSG_ERROR([ctrstat needs glibc 2.34 or later])])
dnl libpfm4 and libelf are loaded at run time, so only their headers are needed here.
AC_CHECK_HEADER([perfmon/pfmlib.h], [],
  [AC_MSG_ERROR([libpfm4's headers are missing: install libpfm4-dev or libpfm-devel])])
AC_CHECK_HEADER([gelf.h], [],
  [AC_MSG_ERROR([libelf's headers are missing: install libelf-dev or elfutils-libelf-devel])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
AC_SUBST([SHARED_JANSSON_LIBS], [$JANSSON_LIBS])
dnl Loading one more shared library is a twentieth of a whole run of ctrstat.
AC_ARG_ENABLE([static-jansson],
  [AS_HELP_STRING([--disable-static-jansson], [link jansson's shared library, at a cost in start-up time])])
AS_IF([test "$enable_static_jansson" != no], [
  AC_MSG_CHECKING([for jansson's static library])
  other_libs=$LIBS
  static_jansson=`echo "$JANSSON_LIBS" | sed 's/-ljansson/-l:libjansson.a/'`
  LIBS="$static_jansson $LIBS"
  AC_LINK_IFELSE([AC_LANG_CALL([], [json_object])],
    [JANSSON_LIBS=$static_jansson; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  LIBS=$other_libs])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AM_CONDITIONAL([ARCH_X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([ARCH_AARCH64], [test "$host_cpu" = aarch64])
AM_CONDITIONAL([ARCH_PPC64LE], [test "$host_cpu" = powerpc64le])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [make warnings in src/ errors])])
STRICT_CFLAGS="-Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wwrite-strings -Wformat=2 \
-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wvla -Wundef"
AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS="$STRICT_CFLAGS -Werror"])
AC_SUBST([STRICT_CFLAGS])
dnl A unit test that is left out of its list shows only as an unused function.
AS_IF([test "$enable_werror" = yes], [UNIT_CFLAGS=-Werror=unused-function])
AC_SUBST([UNIT_CFLAGS])

dnl Every build is hardened as a package's is, so that tests and benchmarks see the code that ships.
AH_VERBATIM([_FORTIFY_SOURCE], [/* Bounds checks in glibc. They need optimisation, and would hide calls from ASan. */
#if !defined _FORTIFY_SOURCE && defined __OPTIMIZE__ && !defined __SANITIZE_ADDRESS__
# define _FORTIFY_SOURCE 2
#endif])

dnl Merging the strings of all objects would scatter those of src/launch.mk. Clang has no such flag.
AC_CHECK_DECL([__clang__], [], [LOCAL_CONSTANTS_CFLAGS=-fno-merge-constants], [ ])
AC_SUBST([LOCAL_CONSTANTS_CFLAGS])

dnl objcopy hides the library's inner names, which it cannot do in the compiler's intermediate code.
AS_CASE([$CFLAGS], [*-flto*], [CFLAGS="$CFLAGS -fno-lto"])

dnl The programs look for catalogs beside themselves first, so an install can still be moved.
expand_folder() (
  test "$prefix" != NONE || prefix=$ac_default_prefix
  test "$exec_prefix" != NONE || exec_prefix=$prefix
  eval "folder=\"$1\""
  eval "printf %s \"$folder\""
)
prefix_folder=`expand_folder '${prefix}'`
bin_folder=`expand_folder "$bindir"`
lib_folder=`expand_folder "$libdir"`
data_folder=`expand_folder "$datadir"`
AC_DEFINE_UNQUOTED([BIN_DIR], ["$bin_folder"], [Where the programs are installed.])
AC_DEFINE_UNQUOTED([LIB_DIR], ["$lib_folder"], [Where the library is installed.])
AC_DEFINE_UNQUOTED([CATALOG_DIR], ["$data_folder/$PACKAGE/catalogs"],
  [Where catalogs are installed.])

dnl AC_PROG_FC would take the build machine's compiler in a cross build that has none of its own.
AC_ARG_VAR([FC], [Fortran compiler for the module ctrstat, or "no"])
AC_ARG_VAR([FCFLAGS], [Fortran compiler flags])
fc_was_given=${FC:+yes}
: "${FCFLAGS=-g -O2}"
AC_CHECK_PROGS([FC], [${ac_tool_prefix}gfortran ${ac_tool_prefix}flang ${ac_tool_prefix}ifx], [no])
have_fortran=no
AS_IF([test "$FC" != no], [
  AC_MSG_CHECKING([whether $FC builds the Fortran module])
  mkdir -p conftest.dir && cp "$srcdir/bindings/fortran/ctrstat.f90" conftest.dir
  (cd conftest.dir && $FC $FCFLAGS -fPIC -c ctrstat.f90 && test -f ctrstat.mod) \
    >&AS_MESSAGE_LOG_FD 2>&1 && have_fortran=yes
  rm -rf conftest.dir
  AC_MSG_RESULT([$have_fortran])
  AS_IF([test "$have_fortran,$fc_was_given" = no,yes],
    [AC_MSG_ERROR([$FC cannot build the Fortran module: see config.log, or set FC=no])])])
AS_IF([test "$have_fortran" = yes && $FC --version 2>&1 | grep '^GNU Fortran' >/dev/null], [
  STRICT_FCFLAGS="-std=f2008 -pedantic -Wall -Wextra -Wimplicit-interface"
  test "$enable_werror" != yes || STRICT_FCFLAGS="$STRICT_FCFLAGS -Werror"])
AC_SUBST([STRICT_FCFLAGS])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])

dnl AM_PATH_PYTHON would choose site-packages, which Debian's Python does not search. The first
dnl Python that searches the prefix names the directory, or else the first one that is new enough.
AC_ARG_VAR([PYTHON], [Python 3.9 or later, to install the module ctrstat for, or "no"])
AC_MSG_CHECKING([where the Python module goes])
python_site=
python_advice=", which needs PYTHONPATH"
AS_IF([test "$PYTHON" != no && test "$enable_shared" = yes], [
  for python in "${PYTHON:-python3}" "${PYTHON:-/usr/bin/python3}"; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>&AS_MESSAGE_LOG_FD || continue
    AS_IF([site=`"$python" "$srcdir/bindings/python/site_directory.py" "$prefix_folder"`],
      [python_site=$site python_advice=", where $python looks"; break])
    : "${python_site:=$site}"
  done])
AS_IF([test -n "$python_site"],
  [AC_MSG_RESULT([$prefix_folder/$python_site$python_advice])],
  [AC_MSG_RESULT([nowhere: it needs Python 3.9 and the shared library])])
AC_SUBST([pythondir], ['${prefix}'/${python_site:-lib/python3}])
AM_CONDITIONAL([HAVE_PYTHON], [test -n "$python_site"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

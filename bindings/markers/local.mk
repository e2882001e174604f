# The library that ctrstat --markers preloads. Every process of the command loads it, so it links
# only the C library, and has no sanitizer's runtime even where the rest of the build has one.
pkglib_LTLIBRARIES = libctrstat-markers.la
libctrstat_markers_la_SOURCES = \
	bindings/markers/likwid.c \
	bindings/markers/names.c \
	bindings/markers/names.h \
	bindings/markers/papi.c \
	bindings/markers/redirect.c \
	bindings/markers/shim.c \
	bindings/markers/shim.h
libctrstat_markers_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt -pthread
libctrstat_markers_la_LIBTOOLFLAGS = --tag=disable-static
libctrstat_markers_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -Wl,--as-needed
libctrstat-markers.la $(am_libctrstat_markers_la_OBJECTS): \
	private override CFLAGS := $(filter-out -fsanitize=%,$(CFLAGS))

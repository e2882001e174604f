ACLOCAL_AMFLAGS = -I build-aux
AM_CPPFLAGS = -include config.h -I$(top_srcdir)/src $(JANSSON_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra
AM_LDFLAGS = -Wl,-z,relro,-z,now
ARFLAGS = cr

check_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = README.md docs scripts .ci .clang-format .clang-tidy .flake8

include src/local.mk
include src/lib/local.mk
include src/check/local.mk
include bindings/markers/local.mk
include data/local.mk
include bindings/local.mk

dist_man_MANS = man/ctrstat.1 man/ctrlist.1 man/ctrcheck.1 man/ctrreport.1 \
	man/ctrstat-events.7 man/ctrstat-guide.7

include man/local.mk
include completions/local.mk
include debian/local.mk

dist_doc_DATA = NEWS README
examplesdir = $(docdir)/examples
dist_examples_DATA = examples/loop.c examples/regions.c examples/sample.c examples/watch.c \
	examples/openmp.c examples/openmp.f90 examples/mpi.c examples/scopes.cpp examples/marks.py \
	examples/papi.c examples/CMakeLists.txt examples/github-workflow.yml
schemadir = $(pkgdatadir)/schema
schema_DATA = docs/schema/report.schema.json docs/schema/plan.schema.json \
	docs/schema/catalog.schema.json \
	docs/schema/check.schema.json \
	docs/schema/comparison.schema.json \
	docs/schema/doctor.schema.json \
	docs/schema/overhead.schema.json \
	docs/schema/trend.schema.json \
	docs/schema/list.schema.json

install-data-hook: install-man-links install-pc install-bindings

# The directories that only ctrstat uses go too, unless someone has put files of their own there.
uninstall-hook: uninstall-man-links uninstall-pc uninstall-perf-link uninstall-bindings
	for dir in '$(cpucatalogdir)' '$(catalogdir)/full' '$(catalogdir)' \
	    '$(schemadir)' '$(pkgdatadir)' '$(examplesdir)' '$(docdir)' \
	    '$(cmakedir)' '$(pythonpackagedir)' '$(fortrandir)' '$(pkglibdir)' \
	    '$(pkglibexecdir)'; do \
	  test ! -d '$(DESTDIR)'"$$dir" || rmdir --ignore-fail-on-non-empty '$(DESTDIR)'"$$dir" || exit; \
	done

include tests/local.mk
include tests/unit/local.mk
include tests/guest/local.mk
include tests/bench/local.mk
include tests/faults/local.mk
include tests/fuzz/local.mk
include tests/oracle/seeded.mk

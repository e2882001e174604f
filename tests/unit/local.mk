# Unit tests (cmocka). A program NAME in this list is built from NAME.c.

if HAVE_CMOCKA
unit_programs = \
	tests/unit/checks \
	tests/unit/corpus \
	tests/unit/cpuset \
	tests/unit/detach \
	tests/unit/downsample \
	tests/unit/escape \
	tests/unit/field \
	tests/unit/finding \
	tests/unit/fitting \
	tests/unit/formula \
	tests/unit/number \
	tests/unit/overflow \
	tests/unit/probes \
	tests/unit/ring_buffer \
	tests/unit/sampling \
	tests/unit/secrets \
	tests/unit/set \
	tests/unit/shorten \
	tests/unit/spec \
	tests/unit/statistics \
	tests/unit/steps \
	tests/unit/stream \
	tests/unit/symbols \
	tests/unit/aggregate \
	tests/unit/table \
	tests/unit/text \
	tests/unit/user_page \
	tests/unit/known_loops

known_loops = src/check/arch/known_loops.c src/check/arch/aarch64.S src/check/arch/ppc64le.S \
	src/check/arch/x86_64.S
tests_unit_checks_SOURCES = tests/unit/checks.c src/check/finding.c src/check/fixture.c \
	src/check/library.c src/check/overflow.c src/check/scopes.c $(known_loops)
tests_unit_finding_SOURCES = tests/unit/finding.c src/check/finding.c src/check/loops.c \
	$(known_loops)
tests_unit_known_loops_SOURCES = tests/unit/known_loops.c $(known_loops)
tests_unit_statistics_LDADD = $(LDADD) -lm

tests_unit_corpus_SOURCES = tests/unit/corpus.c tests/fuzz/imports.c tests/fuzz/reports.c tests/fuzz/symbols.c tests/fuzz/targets.c tests/fuzz/targets.h

check_PROGRAMS += $(unit_programs)
TESTS += $(unit_programs)
endif

# These are defaults: they also reach any other program that has no flags or libraries of its own.
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
AM_CFLAGS += $(UNIT_CFLAGS)
LDADD = libapi.a libcore.a $(JANSSON_LIBS) $(CMOCKA_LIBS)

LOG_DRIVER = $(BATS_LOG_DRIVER)
LOG_COMPILER = env CMOCKA_MESSAGE_OUTPUT=TAP

EXTRA_DIST += tests/unit/library.h tests/unit/unit.h

# Without this empty directory beside it, the test would read the CPU catalogs of an installed ctrstat.
EXTRA_tests_unit_table_DEPENDENCIES = tests/unit/catalogs/cpus/stamp
tests/unit/catalogs/cpus/stamp:
	$(AM_V_GEN)$(MKDIR_P) tests/unit/catalogs/cpus && touch $@
CLEANFILES += tests/unit/catalogs/cpus/stamp

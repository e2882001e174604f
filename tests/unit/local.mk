# Unit tests (cmocka). A program NAME in this list is built from NAME.c.

if HAVE_CMOCKA
unit_programs = \
	tests/unit/cpuset \
	tests/unit/escape \
	tests/unit/field \
	tests/unit/fitting \
	tests/unit/number \
	tests/unit/overflow \
	tests/unit/probes \
	tests/unit/set \
	tests/unit/spec \
	tests/unit/statistics \
	tests/unit/stream \
	tests/unit/tally \
	tests/unit/table \
	tests/unit/text \
	tests/unit/user_page

check_PROGRAMS += $(unit_programs)
TESTS += $(unit_programs)
endif

# These are defaults: they also reach any other program that has no flags or libraries of its own.
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
LDADD = libself.a libcore.a $(JANSSON_LIBS) $(CMOCKA_LIBS)

LOG_DRIVER = $(BATS_LOG_DRIVER)
LOG_COMPILER = env CMOCKA_MESSAGE_OUTPUT=TAP

EXTRA_DIST += tests/unit/library.h tests/unit/unit.h

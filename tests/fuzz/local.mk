# `make fuzz` fuzzes every parser, and `make fuzz FUZZ=events FUZZ_SECONDS=60` one of them.
EXTRA_PROGRAMS += tests/fuzz/fuzz
tests_fuzz_fuzz_SOURCES = tests/fuzz/fuzz.c tests/fuzz/imports.c tests/fuzz/reports.c tests/fuzz/symbols.c tests/fuzz/targets.c tests/fuzz/targets.h
tests_fuzz_fuzz_LDADD = libcore.a $(JANSSON_LIBS)
tests_fuzz_fuzz_LDFLAGS = -Xcompiler -fsanitize=fuzzer -Wl,--wrap=dlopen

.PHONY: fuzz
fuzz:
	@FUZZ_SECONDS='$(FUZZ_SECONDS)' $(srcdir)/tests/fuzz/run $(FUZZ)

EXTRA_DIST += tests/fuzz/corpus tests/fuzz/run

# `make bench` runs every benchmark, and `make bench BENCH=cycles ROUNDS=2000` just one.
bench_programs = tests/bench/compare tests/bench/minimal tests/bench/timer
bench_programs += tests/bench/reads
bench_programs += tests/bench/idle

EXTRA_PROGRAMS = $(bench_programs)
tests_bench_compare_SOURCES = tests/bench/compare.c
tests_bench_compare_LDADD =
tests_bench_idle_SOURCES = tests/bench/idle.c
tests_bench_idle_LDADD = libctrstat.la
tests_bench_idle_LDFLAGS = -no-install
tests_bench_minimal_SOURCES = tests/bench/minimal.c
tests_bench_minimal_LDADD =
tests_bench_reads_SOURCES = tests/bench/reads.c
tests_bench_reads_LDADD = libctrstat.la
tests_bench_reads_LDFLAGS = -no-install
tests_bench_timer_SOURCES = tests/bench/timer.c
tests_bench_timer_LDADD =

.PHONY: bench
bench: all workloads $(bench_programs)
bench: all
	@$(MAKE) $(AM_MAKEFLAGS) $(bench_programs)
	@ROUNDS='$(ROUNDS)' $(srcdir)/tests/bench/run $(BENCH)

CLEANFILES += $(bench_programs)
EXTRA_DIST += tests/bench/run tests/bench/ticks
EXTRA_DIST += tests/bench/functions tests/bench/simulate
EXTRA_DIST += tests/bench/guest tests/bench/marks.c tests/bench/papi.c
EXTRA_DIST += tests/bench/reports

# The command-line tests, and the programs with known counts that they measure.

workload_sources = \
	tests/workloads/careless.c \
	tests/workloads/catch.c \
	tests/workloads/family.c \
	tests/workloads/crowd.c \
	tests/workloads/prefork.c \
	tests/workloads/probe.c \
	tests/workloads/refuse.c \
	tests/workloads/strain.c \
	tests/workloads/work.c
workload_programs = $(workload_sources:.c=)

# Workloads have a rule of their own because automake's would apply CFLAGS, and a sanitizer or
# profiler there changes what they do. Without PIE, an address is the same in every run.
$(workload_programs): $(workload_sources)
	@$(MKDIR_P) tests/workloads
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -O2 -g -Wall -Wextra -fno-sanitize=all -fno-pie -no-pie \
		-pthread -o $@ $(srcdir)/$@.c

.PHONY: workloads
workloads: $(workload_programs)
check_DATA = $(workload_programs)
CLEANFILES += $(workload_programs)

cli_tests = \
	tests/cli/abi.bats \
	tests/cli/access.bats \
	tests/cli/attach.bats \
	tests/cli/bindings.bats \
	tests/cli/breakdown.bats \
	tests/cli/catalog.bats \
	tests/cli/cgroups.bats \
	tests/cli/children.bats \
	tests/cli/clusters.bats \
	tests/cli/compare.bats \
	tests/cli/command.bats \
	tests/cli/check.bats \
	tests/cli/completions.bats \
	tests/cli/control.bats \
	tests/cli/cpu-names.bats \
	tests/cli/cpu-times.bats \
	tests/cli/counting.bats \
	tests/cli/destinations.bats \
	tests/cli/detach.bats \
	tests/cli/doctor.bats \
	tests/cli/drop-in.bats \
	tests/cli/fitting.bats \
	tests/cli/flags.bats \
	tests/cli/faults.bats \
	tests/cli/formats.bats \
	tests/cli/formulas.bats \
	tests/cli/gate-functions.bats \
	tests/cli/gate.bats \
	tests/cli/hpc.bats \
	tests/cli/html.bats \
	tests/cli/import.bats \
	tests/cli/intervals.bats \
	tests/cli/layers.bats \
	tests/cli/library.bats \
	tests/cli/limits.bats \
	tests/cli/list-catalogs.bats \
	tests/cli/list-codes.bats \
	tests/cli/list.bats \
	tests/cli/markers.bats \
	tests/cli/max-rss.bats \
	tests/cli/merge.bats \
	tests/cli/metrics.bats \
	tests/cli/multiplex.bats \
	tests/cli/names.bats \
	tests/cli/native.bats \
	tests/cli/no-pmu.bats \
	tests/cli/overhead.bats \
	tests/cli/package.bats \
	tests/cli/parameters.bats \
	tests/cli/perf-files.bats \
	tests/cli/perf-formats.bats \
	tests/cli/plan.bats \
	tests/cli/presets.bats \
	tests/cli/profile.bats \
	tests/cli/recorded.bats \
	tests/cli/prometheus.bats \
	tests/cli/repeats.bats \
	tests/cli/sample-functions.bats \
	tests/cli/secrets.bats \
	tests/cli/show.bats \
	tests/cli/region-tree.bats \
	tests/cli/regions.bats \
	tests/cli/regions-threads.bats \
	tests/cli/signals.bats \
	tests/cli/simulate-functions.bats \
	tests/cli/simulate.bats \
	tests/cli/symbols.bats \
	tests/cli/system-wide.bats \
	tests/cli/table.bats \
	tests/cli/target.bats \
	tests/cli/throughput.bats \
	tests/cli/topdown.bats \
	tests/cli/topology.bats \
	tests/cli/tree.bats \
	tests/cli/trend.bats \
	tests/cli/uncore.bats \
	tests/cli/width.bats \
	tests/cli/usage.bats

TESTS += $(cli_tests)
TEST_EXTENSIONS = .bats
BATS_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
BATS_LOG_COMPILER = env CTRSTAT_BUILD='$(abs_top_builddir)' $(SHELL) $(srcdir)/tests/cli/run-bats

EXTRA_DIST += tests/cli/abi.c tests/cli/file_server.c tests/cli/libpfm_peer.c tests/cli/miscount.c
EXTRA_DIST += tests/cli/catalog-v1.json
EXTRA_DIST += tests/cli/marked.bash
EXTRA_DIST += tests/cli/installed.bash tests/cli/library.bash
EXTRA_DIST += tests/cli/presets.py tests/cli/presets-differences.txt
EXTRA_DIST += $(workload_sources) $(cli_tests) \
	tests/cli/helper.bash tests/cli/list.bash tests/cli/attach.bash tests/cli/run-bats tests/cli/validate.py
EXTRA_DIST += tests/cli/.shellcheckrc tests/cli/fetch-program
EXTRA_DIST += tests/cli/html_probe.js tests/cli/html_reports.py tests/cli/tree_reports.py
EXTRA_DIST += tests/cli/profile_reports.py
EXTRA_DIST += tests/cli/samples
EXTRA_DIST += tests/workloads/faulters.c
EXTRA_DIST += tests/workloads/loop.S tests/workloads/places.c
EXTRA_DIST += tests/workloads/steps.c tests/workloads/tree.S
EXTRA_DIST += tests/cli/mpi.bash tests/workloads/ranks.c
EXTRA_DIST += tests/workloads/bindings.cpp tests/workloads/bindings.f90 tests/workloads/bindings.py
EXTRA_DIST += tests/workloads/markers
EXTRA_DIST += tests/machines/make
EXTRA_DIST += tests/oracle/containers.cc tests/oracle/top-functions tests/oracle/top_functions.py
EXTRA_DIST += tests/oracle/function-intervals
EXTRA_DIST += tests/oracle/event-codes tests/oracle/event_codes.py tests/oracle/fetch-perf
EXTRA_DIST += tests/workloads/marked.c tests/workloads/named.c

# The library under ThreadSanitizer, unoptimised so that it builds quickly.
tsan_objects = $(patsubst src/%.c,tests/tsan/%.o,$(filter %.c,$(libapi_a_SOURCES) $(libcore_a_SOURCES)))
tsan_library_objects = $(filter-out $(foreach layer,explain format list run,tests/tsan/$(layer)/%),$(tsan_objects))

$(tsan_objects): tests/tsan/%.o: src/%.c api.lo
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(CC) $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) -std=gnu11 -w \
		-fsanitize=thread -c -o $@ $<

tests/tsan/libctrstat.a: $(tsan_library_objects) libapi.a libcore.a
	$(AM_V_GEN)$(LD) -r -o tests/tsan/api.o $^ && rm -f $@ && $(AR) rcs $@ tests/tsan/api.o

CLEANFILES += $(tsan_objects) tests/tsan/api.o tests/tsan/libctrstat.a

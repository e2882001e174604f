# A copy of ctrstat that runs on a made-up machine, for the comparison of its metrics with perf's.
# It is built beside ctrstat, where it finds the same catalogs.
check_PROGRAMS += seeded-ctrstat
seeded_ctrstat_SOURCES = tests/oracle/sysroot.c
seeded_ctrstat_LDADD = $(ctrstat_OBJECTS) $(ctrstat_LDADD)
seeded_ctrstat_LDFLAGS = -Wl,--wrap=machine_open
seeded_ctrstat_DEPENDENCIES = $(ctrstat_OBJECTS) libcore.a

EXTRA_DIST += tests/oracle/metrics tests/oracle/metrics.py tests/oracle/seeded.c
EXTRA_DIST += tests/oracle/seeded_machines.py tests/oracle/seeded_runs.py
EXTRA_DIST += tests/oracle/topdown-in-guest

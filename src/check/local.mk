# ctrcheck. It has the library linked in, so that it can be copied to the machine in doubt.
bin_PROGRAMS += ctrcheck
ctrcheck_CFLAGS = $(libcore_a_CFLAGS)
ctrcheck_LDADD = libapi.a $(ctrstat_LDADD)
ctrcheck_SOURCES = \
	src/check/arch/aarch64.S \
	src/check/arch/cpuid.c \
	src/check/arch/cpuid.h \
	src/check/arch/known_loops.c \
	src/check/arch/known_loops.h \
	src/check/arch/ppc64le.S \
	src/check/arch/probes.c \
	src/check/arch/x86_64.S \
	src/check/calibrated.c \
	src/check/cause.h \
	src/check/checks.c \
	src/check/checks.h \
	src/check/doctor/access.c \
	src/check/doctor/counters.c \
	src/check/doctor/doctor.c \
	src/check/doctor/doctor.h \
	src/check/doctor/limits.c \
	src/check/doctor/machine.c \
	src/check/doctor/show.c \
	src/check/domains.c \
	src/check/faults.c \
	src/check/finding.c \
	src/check/finding.h \
	src/check/gauge.c \
	src/check/gauge.h \
	src/check/inherit.c \
	src/check/loops.c \
	src/check/multiplex.c \
	src/check/overflow.c \
	src/check/overhead/entries.c \
	src/check/overhead/entries.h \
	src/check/overhead/json.c \
	src/check/overhead/overhead.h \
	src/check/overhead/probe.c \
	src/check/overhead/probe.h \
	src/check/overhead/sweep.c \
	src/check/overhead/text.c \
	src/check/overhead/trials.c \
	src/check/overhead/trials.h \
	src/check/presets.c \
	src/check/registers.c \
	src/check/registers.h \
	src/check/request.h \
	src/check/show.h \
	src/check/show_json.c \
	src/check/show_table.c \
	src/check/suite.c \
	src/check/suite.h \
	src/check/tasks.c \
	src/check/tasks.h \
	src/check/uncore.c \
	src/check/watchpoint.c \
	src/cmd/ctrcheck.c \
	src/cmd/ctrcheck_options.c \
	src/cmd/ctrcheck_options.h \
	src/cmd/options.c \
	src/cmd/options.h

# ctrcheck. It has the library linked in, so that it can be copied to the machine in doubt.
bin_PROGRAMS += ctrcheck
ctrcheck_CFLAGS = $(libcore_a_CFLAGS)
ctrcheck_LDADD = libapi.a $(core_libraries)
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
	src/check/checks.c \
	src/check/checks.h \
	src/check/doctor/access.c \
	src/check/doctor/counters.c \
	src/check/doctor/doctor.c \
	src/check/doctor/doctor.h \
	src/check/doctor/machine.c \
	src/check/finding.c \
	src/check/finding.h \
	src/check/fixture.c \
	src/check/fixture.h \
	src/check/library.c \
	src/check/library.h \
	src/check/loops.c \
	src/check/memory.c \
	src/check/multiplex.c \
	src/check/overflow.c \
	src/check/overhead/overhead.h \
	src/check/overhead/show.c \
	src/check/overhead/sweep.c \
	src/check/overhead/trials.c \
	src/check/scopes.c \
	src/check/uncore.c \
	src/cmd/ctrcheck.c \
	src/cmd/options.c \
	src/cmd/options.h

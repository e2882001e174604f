# ctrcheck. It has the library linked in, so that it can be copied to the machine in doubt.
bin_PROGRAMS += ctrcheck
ctrcheck_CFLAGS = $(libcore_a_CFLAGS)
ctrcheck_LDADD = libself.a $(ctrstat_LDADD)
ctrcheck_SOURCES = \
	src/check/arch/aarch64.S \
	src/check/arch/ppc64le.S \
	src/check/arch/workloads.c \
	src/check/arch/workloads.h \
	src/check/arch/x86_64.S \
	src/check/calibrated.c \
	src/check/checks.c \
	src/check/checks.h \
	src/check/finding.c \
	src/check/finding.h \
	src/check/gauge.c \
	src/check/gauge.h \
	src/check/loops.c \
	src/check/request.h \
	src/check/show.h \
	src/check/show_json.c \
	src/check/show_table.c \
	src/check/suite.c \
	src/check/suite.h \
	src/cmd/ctrcheck.c \
	src/cmd/ctrcheck_options.c \
	src/cmd/ctrcheck_options.h \
	src/cmd/options.c \
	src/cmd/options.h

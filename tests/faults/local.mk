# Copies of the programs in which any one allocation or system call can be made to fail.
faulty_calls = malloc calloc realloc strdup open_memstream mmap fopen opendir mkostemp rename read \
	write fork pipe2 socketpair signalfd epoll_create1 epoll_ctl syscall ioctl open __open_2
faulty_flags = $(faulty_calls:%=-Wl,--wrap=%)
faulty_programs = tests/faults/ctrlist tests/faults/ctrreport tests/faults/ctrstat tests/faults/watch
check_PROGRAMS += $(faulty_programs)

tests_faults_ctrlist_SOURCES = tests/faults/inject.c
tests_faults_ctrlist_LDADD = $(ctrlist_OBJECTS) $(ctrlist_LDADD)
tests_faults_ctrlist_LDFLAGS = $(faulty_flags)
tests_faults_ctrreport_SOURCES = tests/faults/inject.c
tests_faults_ctrreport_LDADD = $(ctrreport_OBJECTS) $(ctrreport_LDADD)
tests_faults_ctrreport_LDFLAGS = $(faulty_flags)
tests_faults_ctrstat_SOURCES = tests/faults/inject.c
tests_faults_ctrstat_LDADD = $(ctrstat_OBJECTS) $(ctrstat_LDADD)
tests_faults_ctrstat_LDFLAGS = $(faulty_flags)
tests_faults_watch_SOURCES = tests/faults/inject.c examples/watch.c
tests_faults_watch_LDADD = libapi.a libcore.a $(JANSSON_LIBS)
tests_faults_watch_LDFLAGS = $(faulty_flags)
faulty_objects = $(ctrlist_OBJECTS) $(ctrreport_OBJECTS) $(ctrstat_OBJECTS) libapi.a libcore.a
tests_faults_ctrlist_DEPENDENCIES = $(faulty_objects)
tests_faults_ctrreport_DEPENDENCIES = $(faulty_objects)
tests_faults_ctrstat_DEPENDENCIES = $(faulty_objects)

.PHONY: faulty
faulty: $(faulty_programs)

EXTRA_DIST += tests/faults/each.py tests/faults/signals.py

/*
 * For LD_PRELOAD: a PMU that refuses to count unless exclude_guest is set, as Apple's does, and as
 * x86's does while KVM lends it to a virtual machine.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>

enum { MOST_ARGUMENTS = 6 };

long syscall(long number, ...);

long syscall(long number, ...)
{
    void *words[MOST_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);

    const struct perf_event_attr *attr = words[0];
    if (number == SYS_perf_event_open && !attr->exclude_guest &&
        (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW)) {
        errno = EOPNOTSUPP;
        return -1;
    }
    long (*next)(long, ...) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

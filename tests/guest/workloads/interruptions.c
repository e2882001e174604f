/*
 * For LD_PRELOAD, in a program that is pinned to one CPU. Each time that the program disables a
 * counter, this writes "interruptions N" to standard error. N is the number of interrupts, context
 * switches and page faults since the program enabled the counter.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Adds up this CPU's column of /proc/interrupts, whose lines are "NAME: CPU0 CPU1 ... TEXT". */
static long interrupts_so_far(void)
{
    static char text[1 << 16];
    static int fd = -1;
    if (fd < 0)
        fd = open("/proc/interrupts", O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    ssize_t got = 0;
    while ((got = pread(fd, text + length, sizeof text - 1 - length, (off_t)length)) > 0)
        length += (size_t)got;
    if (got < 0)
        err(125, "/proc/interrupts");
    text[length] = '\0';

    long sum = 0;
    const int own_cpu = sched_getcpu();
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        char *colon = strchr(line, ':');
        if (!colon)
            continue;
        char *column = colon + 1;
        long count = 0;
        for (int cpu = 0; cpu <= own_cpu; cpu++)
            count = strtol(column, &column, 10);
        sum += count;
    }
    return sum;
}

static long switches_and_faults_so_far(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) < 0)
        err(125, "getrusage");
    return usage.ru_nvcsw + usage.ru_nivcsw + usage.ru_minflt + usage.ru_majflt;
}

int ioctl(int fd, unsigned long request, ...)
{
    static long at_enable;
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int (*next)(int, unsigned long, ...) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "ioctl");
    if (request == PERF_EVENT_IOC_ENABLE)
        at_enable = interrupts_so_far() + switches_and_faults_so_far();
    const int result = next(fd, request, argument);
    if (request == PERF_EVENT_IOC_DISABLE)
        dprintf(STDERR_FILENO, "interruptions %ld\n",
                interrupts_so_far() + switches_and_faults_so_far() - at_enable);
    return result;
}

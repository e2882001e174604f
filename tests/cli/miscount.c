/* For LD_PRELOAD: a kernel whose counts are PER_MILLE thousandths of the true ones. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PER_MILLE
#define PER_MILLE 1000
#endif

/* A lone counter reads as its value and two times. */
static ssize_t read_wrongly(int fd, void *buffer, size_t size)
{
    const ssize_t length = syscall(SYS_read, fd, buffer, size);
    uint64_t id = 0;
    if (length == 3 * sizeof id && ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
        *(uint64_t *)buffer = *(uint64_t *)buffer * PER_MILLE / 1000;
    return length;
}

__typeof__(read) read __attribute__((alias("read_wrongly")));

#include "sys/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/process.h"

static int open_event(const union perf_attr *attr, int pid_or_cgroup, int cpu, int leader,
                      unsigned long flags)
{
    /* An older kernel accepts a larger size as long as the bytes it doesn't know are zero. */
    union perf_attr sized = *attr;
    sized.fields.size = sizeof sized;
    const long fd = syscall(SYS_perf_event_open, &sized, pid_or_cgroup, cpu, leader,
                            flags | PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

int sys_perf_open(const union perf_attr *attr, pid_t pid, int cpu, int leader)
{
    return open_event(attr, pid, cpu, leader, 0);
}

int sys_perf_open_cgroup(const union perf_attr *attr, const char *path, int cpu, int leader)
{
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return -errno;
    const int fd = open_event(attr, directory, cpu, leader, PERF_FLAG_PID_CGROUP);
    close(directory);
    return fd;
}

union perf_attr sys_perf_dummy(void)
{
    union perf_attr attr = {.words = {0}};
    attr.fields = (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                           .config = PERF_COUNT_SW_DUMMY,
                                           .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
                                           .exclude_kernel = 1,
                                           .exclude_hv = 1};
    return attr;
}

int sys_perf_try_task(pid_t tid)
{
    const union perf_attr attr = sys_perf_dummy();
    const int fd = sys_perf_open(&attr, tid, -1, -1);
    if (fd >= 0)
        sys_perf_close(fd);
    return fd < 0 ? fd : 0;
}

/* The kernel checks the privilege before it looks at the group, so nothing has to be opened. */
bool sys_perf_allows_kernel_mode(void)
{
    union perf_attr attr = sys_perf_dummy();
    attr.fields.exclude_kernel = 0;
    return sys_perf_open(&attr, 0, -1, INT_MAX) == -EBADF;
}

bool sys_perf_group_is_torn(int leader)
{
    uint64_t words[2048]; /* the kernel's limit on the size of a group read */
    return read(leader, words, sizeof words) < 0 && errno == ECHILD;
}

ssize_t sys_perf_read(int fd, uint64_t *words, size_t count)
{
    /* An inherited group gives ECHILD while a child's copy is being taken apart. */
    ssize_t bytes = read(fd, words, count * sizeof *words);
    for (int tries = 0; bytes < 0 && errno == ECHILD && tries < 1000; tries++) {
        usleep(50);
        bytes = read(fd, words, count * sizeof *words);
    }
    return bytes < 0 ? -errno : bytes / (ssize_t)sizeof *words;
}

void sys_perf_close(int fd)
{
    close(fd);
}

struct perf_event_mmap_page *sys_perf_map(int fd, size_t bytes, bool writable)
{
    void *ring = mmap(NULL, bytes + (size_t)getpagesize(), PROT_READ | (writable ? PROT_WRITE : 0),
                      MAP_SHARED, fd, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

void sys_perf_unmap(struct perf_event_mmap_page *ring, size_t bytes)
{
    munmap(ring, bytes + (size_t)getpagesize());
}

int sys_perf_share_ring(int fd, int owner)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner) < 0 ? -errno : 0;
}

int sys_perf_id(int fd, uint64_t *id)
{
    return ioctl(fd, PERF_EVENT_IOC_ID, id) < 0 ? -errno : 0;
}

bool sys_perf_has_id(int fd, uint64_t id)
{
    uint64_t found = 0;
    return sys_perf_id(fd, &found) == 0 && found == id;
}

int sys_perf_enable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0 ? -errno : 0;
}

int sys_perf_disable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) < 0 ? -errno : 0;
}

int sys_perf_period(int fd, uint64_t period)
{
    return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) < 0 ? -errno : 0;
}

int sys_perf_signal(int fd, pid_t thread, int signal)
{
    const struct f_owner_ex owner = {F_OWNER_TID, thread};
    if (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, signal) < 0)
        return -errno;
    return fcntl(fd, F_SETFL, O_ASYNC) < 0 ? -errno : 0;
}

int sys_perf_filter(int fd, const char *filter)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) < 0 ? -errno : 0;
}

int sys_perf_move(int fd, const union perf_attr *attr)
{
    union perf_attr sized = *attr;
    sized.fields.size = sizeof sized;
    return ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &sized) < 0 ? -errno : 0;
}

bool sys_perf_moves_copies(void)
{
    return sys_kernel_is_at_least(5, 13);
}

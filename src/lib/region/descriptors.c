#include "lib/region/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sys/perf.h"

/* The counters may stay in this fraction of the soft limit at its bottom, and never at its top. */
enum { SHARE_OF_LIMIT = 8 };

/* A mutex would stay locked in a child that another thread forks meanwhile. */
static pid_t limit_holder;

static void lock_limit(void)
{
    const pid_t self = getpid();
    while (__atomic_exchange_n(&limit_holder, self, __ATOMIC_ACQUIRE) == self)
        usleep(1);
}

static void unlock_limit(void)
{
    __atomic_store_n(&limit_holder, 0, __ATOMIC_RELEASE);
}

/* A descriptor stays open when the limit falls below it. */
static int copy_beyond(int fd, struct rlimit limit)
{
    if (limit.rlim_cur >= limit.rlim_max || limit.rlim_cur > INT_MAX ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) != 0)
        return -1;
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
    return copy;
}

int descriptor_move_aside(int fd)
{
    if (fd < 0)
        return fd;
    struct rlimit limit = {0};
    lock_limit();
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t share = limit.rlim_cur / SHARE_OF_LIMIT;
    const int copy = (rlim_t)fd < share ? -1 : copy_beyond(fd, limit);
    unlock_limit();
    if (copy < 0 && (rlim_t)fd < limit.rlim_cur - share)
        return fd;
    sys_perf_close(fd);
    return copy < 0 ? -EMFILE : copy;
}

#include "lib/region/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sys/perf.h"

/* The counters may take this fraction of the soft limit, but not from its top. */
enum { SHARE_OF_LIMIT = 8 };

static rlim_t held;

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

/* Puts a limit in place of the expected one, unless another thread has set its own meanwhile. */
static void replace_limit(struct rlimit expected, struct rlimit wanted)
{
    struct rlimit found;
    while (prlimit(0, RLIMIT_NOFILE, &wanted, &found) == 0 &&
           (found.rlim_cur != expected.rlim_cur || found.rlim_max != expected.rlim_max)) {
        expected = wanted;
        wanted = found;
    }
}

/* A descriptor stays open when the limit falls below it. */
static int copy_beyond(int fd, struct rlimit limit)
{
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (limit.rlim_cur >= limit.rlim_max || limit.rlim_cur > INT_MAX ||
        prlimit(0, RLIMIT_NOFILE, &raised, &limit) != 0)
        return -1;
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    replace_limit(raised, limit);
    return copy;
}

/* Gives fd itself, a copy of it, or -1. */
static int find_place(int fd)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t share = limit.rlim_cur / SHARE_OF_LIMIT;
    const bool is_at_top = (rlim_t)fd >= limit.rlim_cur - share;
    const bool are_many = __atomic_load_n(&held, __ATOMIC_RELAXED) >= share;
    const int copy = is_at_top || are_many ? copy_beyond(fd, limit) : -1;
    if (copy >= 0 || is_at_top)
        return copy;
    return fd > STDERR_FILENO ? fd : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int descriptor_move_aside(int fd)
{
    if (fd < 0)
        return fd;
    lock_limit();
    const int placed = find_place(fd);
    __atomic_add_fetch(&held, placed >= 0, __ATOMIC_RELAXED);
    unlock_limit();
    if (placed != fd)
        sys_perf_close(fd);
    return placed < 0 ? -EMFILE : placed;
}

void descriptor_note_closed(void)
{
    __atomic_sub_fetch(&held, 1, __ATOMIC_RELAXED);
}

/* For LD_PRELOAD: every file is on an NFS server whose clock is an hour behind this machine's. */
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static __attribute__((constructor)) void spare_the_command(void)
{
    unsetenv("LD_PRELOAD");
}

static int read_clock_ahead(clockid_t clock, struct timespec *time)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_REALTIME)
        time->tv_sec += 3600;
    return result;
}

static int describe_as_nfs(const char *path, struct statfs *system)
{
    const int result = (int)syscall(SYS_statfs, path, system);
    system->f_type = NFS_SUPER_MAGIC;
    return result;
}

__typeof__(clock_gettime) clock_gettime __attribute__((alias("read_clock_ahead")));
__typeof__(statfs) statfs __attribute__((alias("describe_as_nfs")));

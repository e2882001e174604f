#include "sys/process.h"

#include <errno.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/count.h"
#include "base/cpuset.h"
#include "sys/file.h"

static bool in_initial_user_namespace(void)
{
    const ino_t initial = 0xeffffffd; /* fixed by the kernel: PROC_USER_INIT_INO */
    struct stat status;
    return stat("/proc/self/ns/user", &status) != 0 || status.st_ino == initial;
}

bool sys_may_monitor(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    const uint64_t effective = (uint64_t)sets[1].effective << 32 | sets[0].effective;
    const uint64_t enough = UINT64_C(1) << CAP_SYS_ADMIN | UINT64_C(1) << CAP_PERFMON;
    return (effective & enough) && in_initial_user_namespace();
}

bool sys_is_filtered(void)
{
    return prctl(PR_GET_SECCOMP) > 0;
}

uint64_t sys_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t sys_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* The file's first line is "monotonic SECONDS NANOSECONDS". A negative offset wraps around. */
static uint64_t time_namespace_offset_ns(void)
{
    static __thread bool is_known;
    static __thread uint64_t offset_ns;
    if (is_known)
        return offset_ns;
    is_known = true;
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", "/proc/self/timens_offsets");
    char *at = text ? strchr(text, ' ') : NULL;
    if (at) {
        offset_ns = (uint64_t)strtoll(at, &at, 10) * NS_PER_SECOND;
        offset_ns += strtoull(at, NULL, 10);
    }
    return offset_ns;
}

uint64_t sys_perf_now_ns(void)
{
    const uint64_t offset_ns = time_namespace_offset_ns();
    return sys_now_ns() - offset_ns;
}

uint64_t sys_await_file_clock(void)
{
    const uint64_t now = sys_now_ns();
    while (read_clock(CLOCK_MONOTONIC_COARSE) <= now)
        usleep(1000);
    return now - time_namespace_offset_ns();
}

/* The C library names only some of a task's clocks. The kernel's ids for them are part of its ABI.
 */
enum { USER_AND_SYSTEM_TIME = 0, SCHEDULER_TIME = 2, OF_THREAD = 4, CLOCK_TYPE_BITS = 3 };

static uint64_t read_cpu_clock(pid_t task, unsigned type)
{
    return read_clock((clockid_t)(~(unsigned)task << CLOCK_TYPE_BITS | type));
}

uint64_t sys_process_time(pid_t pid)
{
    return read_cpu_clock(pid, SCHEDULER_TIME);
}

uint64_t sys_process_accounted_time(pid_t pid)
{
    return read_cpu_clock(pid, USER_AND_SYSTEM_TIME);
}

uint64_t sys_thread_time(pid_t tid)
{
    return read_cpu_clock(tid, OF_THREAD | SCHEDULER_TIME);
}

int sys_pidfd_open(pid_t pid)
{
    const long fd = syscall(SYS_pidfd_open, pid, 0);
    return fd < 0 ? -errno : (int)fd;
}

bool sys_kernel_is_at_least(int major, int minor)
{
    struct utsname names = {0};
    char wanted[32];
    uname(&names);
    (void)snprintf(wanted, sizeof wanted, "%d.%d", major, minor);
    return strverscmp(names.release, wanted) >= 0;
}

int sys_stay_on_cpu(void)
{
    const int cpu = sched_getcpu();
    cpu_set_t only[CPU_LIMIT / CPU_SETSIZE] = {0};
    if (cpu < 0)
        return -1;
    CPU_SET_S((size_t)cpu, sizeof only, only);
    return sched_setaffinity(0, sizeof only, only) == 0 ? cpu : -1;
}

bool sys_call_on_cpus(const struct cpuset *cpus, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all_signals;
    sigfillset(&all_signals);
    if (pthread_attr_init(&attributes) != 0)
        return false;
    int failure =
        pthread_attr_setaffinity_np(&attributes, sizeof cpus->words, (const void *)cpus->words);
    if (!failure)
        failure = pthread_attr_setsigmask_np(&attributes, &all_signals);
    if (!failure)
        failure = pthread_create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    if (!failure)
        pthread_join(thread, NULL);
    return !failure;
}

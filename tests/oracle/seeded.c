/*
 * For LD_PRELOAD: a kernel that opens every event, and gives each a count that depends only on its
 * encoding, its CPU and a seed. Two programs that open the same events thus read the same counts.
 *
 *     SEEDED_SEED     a number, in hex
 *     SEEDED_COUNTS   words of TYPE:CONFIG=COUNT, in hex, for events whose count is not to be drawn
 *     SEEDED_ALIASES  words of CODE=OTHER, in hex: a config or config1 that counts as another does
 *     SEEDED_SYSROOT  the directory with the made-up machine's sys and proc
 *     SEEDED_LOG      if set, each open is described on standard error
 *
 * The counters and the clock stand still until the program's command has ended. Then they jump to
 * the end of the run.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
/* Defines a function of the C library, under another name so that the headers' own does not clash.
 */
#define REPLACE(name) __typeof__(name)(name) __attribute__((alias("seeded_" #name)))

enum { MAX_DESCRIPTORS = 1 << 16, START_SECONDS = 1000, RUN_SECONDS = 3 };

struct counter {
    bool is_open;
    uint64_t count;
    uint64_t read_format;
    int next; /* the next member of its group, or 0 */
};

static struct counter counters[MAX_DESCRIPTORS];
static bool has_ended;

/* perf does not reap a command whose SIGCHLD comes early, so a zombie counts too. */
static bool has_run(void)
{
    siginfo_t child = {0};
    const int cause = errno;
    has_ended =
        has_ended || (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid);
    errno = cause;
    return has_ended;
}

static bool is_counter(int fd)
{
    return fd >= 0 && fd < MAX_DESCRIPTORS && counters[fd].is_open;
}

static uint64_t mix(uint64_t state, uint64_t word)
{
    for (int round = 0; round < 3; round++) {
        state = (state ^ word) * 0x9e3779b97f4a7c15 + 1;
        state ^= state >> 29;
    }
    return state;
}

/* Returns the number after the key in an environment variable, or else the fallback. */
static uint64_t look_up(const char *variable, const char *key, uint64_t fallback)
{
    const char *words = getenv(variable);
    const char *found = words ? strstr(words, key) : NULL;
    return found ? strtoull(found + strlen(key), NULL, 16) : fallback;
}

static uint64_t without_alias(uint64_t code)
{
    char key[32];
    (void)snprintf(key, sizeof key, " %" PRIx64 "=", code);
    return look_up("SEEDED_ALIASES", key, code);
}

/* Drawn counts lie between 2^20 and 2^30, so that either side of a formula's condition can win. */
static uint64_t count_of(const struct perf_event_attr *attr, int cpu)
{
    uint64_t state = mix(0, look_up("SEEDED_SEED", "", 0));
    state = mix(state, (uint64_t)cpu);
    state = mix(state, attr->exclude_user * 2U + attr->exclude_kernel);

    const uint64_t config = without_alias(attr->config);
    char key[64];
    (void)snprintf(key, sizeof key, " %x:%" PRIx64 "=", attr->type, config);
    const uint64_t fixed = look_up("SEEDED_COUNTS", key, 0);
    if (fixed)
        return fixed / 256 * (240 + state % 16);

    const uint64_t words[] = {attr->type, config, without_alias(attr->config1), attr->config2};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        state = mix(state, words[i]);
    const uint64_t least = (uint64_t)1 << (20 + (state >> 40) % 10);
    return least + state % least;
}

static int open_counter(const struct perf_event_attr *attr, int cpu, int leader)
{
    const int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fd >= MAX_DESCRIPTORS)
        return -1;
    counters[fd] = (struct counter){true, count_of(attr, cpu), attr->read_format, 0};
    if (is_counter(leader)) {
        int last = leader;
        while (counters[last].next)
            last = counters[last].next;
        counters[last].next = fd;
    }
    if (getenv("SEEDED_LOG"))
        dprintf(STDERR_FILENO, "open %x:%llx:%llx on CPU %d counts %llu\n", attr->type,
                (unsigned long long)attr->config, (unsigned long long)attr->config1, cpu,
                (unsigned long long)counters[fd].count);
    return fd;
}

/* A dummy event counts nothing and is there for its ring buffer, which only the kernel can give. */
static bool is_for_kernel(const struct perf_event_attr *attr, int leader)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY &&
           (attr->task || attr->comm || attr->mmap) && !is_counter(leader);
}

static long seeded_syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    va_list first;
    va_copy(first, arguments);
    const struct perf_event_attr *attr = va_arg(first, const struct perf_event_attr *);
    va_end(first);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open && !is_for_kernel(attr, (int)words[3]))
        return open_counter(attr, (int)words[2], (int)words[3]);
    return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
REPLACE(syscall);

static int seeded_ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    uint64_t *argument = va_arg(arguments, uint64_t *);
    va_end(arguments);
    if (!is_counter(fd))
        return REAL(ioctl)(fd, request, argument);
    if (request == PERF_EVENT_IOC_ID)
        *argument = (uint64_t)fd;
    return 0;
}
REPLACE(ioctl);

static uint64_t *put_times(uint64_t *word, uint64_t format)
{
    const uint64_t time_ns = has_run() ? RUN_SECONDS * 1000000000ULL : 0;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        *word++ = time_ns;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *word++ = time_ns;
    return word;
}

static ssize_t seeded_read(int fd, void *buffer, size_t size)
{
    if (!is_counter(fd))
        return REAL(read)(fd, buffer, size);
    const uint64_t format = counters[fd].read_format;
    uint64_t *const start = buffer;
    uint64_t *word = start + 1;
    *start = has_run() && !(format & PERF_FORMAT_GROUP) ? counters[fd].count : 0;
    word = put_times(word, format);
    if (format & PERF_FORMAT_GROUP) {
        for (int member = fd; member; member = counters[member].next) {
            ++*start;
            *word++ = has_run() ? counters[member].count : 0;
            if (format & PERF_FORMAT_ID)
                *word++ = (uint64_t)member;
        }
    } else if (format & PERF_FORMAT_ID) {
        *word++ = (uint64_t)fd;
    }
    return (word - start) * (ssize_t)sizeof *word;
}
REPLACE(read);

/* What _FORTIFY_SOURCE makes of a read into a buffer of known size. */
ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room);
static ssize_t seeded___read_chk(int fd, void *buffer, size_t size, size_t room)
{
    return seeded_read(fd, buffer, size < room ? size : room);
}
REPLACE(__read_chk);

static int seeded_close(int fd)
{
    if (is_counter(fd)) {
        for (int other = 0; other < fd; other++)
            if (counters[other].next == fd)
                counters[other].next = counters[fd].next;
        counters[fd] = (struct counter){0};
    }
    return REAL(close)(fd);
}
REPLACE(close);

static pid_t seeded_wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    const pid_t reaped = REAL(wait4)(pid, status, options, usage);
    has_ended |= reaped > 0;
    return reaped;
}
REPLACE(wait4);

static int seeded_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC)
        return REAL(clock_gettime)(clock, now);
    *now = (struct timespec){.tv_sec = START_SECONDS + (has_run() ? RUN_SECONDS : 0)};
    return 0;
}
REPLACE(clock_gettime);

/* perf opens these two files by their usual paths, whatever PROCFS_PATH and SYSFS_PATH say. */
static FILE *seeded_fopen64(const char *path, const char *mode)
{
    const char *root = getenv("SEEDED_SYSROOT");
    const bool is_made_up = root && (strcmp(path, "/proc/cpuinfo") == 0 ||
                                     strcmp(path, "/sys/devices/system/cpu/online") == 0);
    char whole[PATH_MAX];
    (void)snprintf(whole, sizeof whole, "%s%s", is_made_up ? root : "", path);
    return REAL(fopen64)(whole, mode);
}
REPLACE(fopen64);

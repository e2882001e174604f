/*
 * Does one thing a known number of times, so that a count of it has one right answer.
 *
 *   work writes|variables|bytes|calls|pages|getppid|spin N [PROCESSES [THREADS]]
 *   work address writes|variables|bytes|calls
 *
 * Every thread of every process does it N times; the first task is one of them. "address" prints
 * where to put a watchpoint, which holds for every run because the program is not relocatable.
 * "variables" stores to the Kth of eight adjacent 8-byte variables K times N times, and "bytes" to
 * each byte of a 64-byte array, and to the byte on either side of it, N times.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 64, VARIABLES = 8, BYTES = 64 };

struct job {
    void (*action)(long times);
    long times;
};

/* Has a value so that it is not in .bss, whose start is cleared by a write during loading. */
static volatile uint64_t watched __attribute__((aligned(64))) = 1;
static volatile uint64_t variable[VARIABLES] __attribute__((aligned(64))) = {1};
static volatile uint8_t array[3 * BYTES] __attribute__((aligned(64))) = {1};

__attribute__((noinline)) static void callee(void)
{
    __asm__ volatile("");
}

static void writes(long times)
{
    for (long i = 0; i < times; i++)
        watched = (uint64_t)i;
}

static void variables(long times)
{
    for (long i = 0; i < times; i++)
        for (int k = 0; k < VARIABLES; k++)
            for (int store = 0; store <= k; store++)
                variable[k] = (uint64_t)i;
}

static void bytes(long times)
{
    for (long i = 0; i < times; i++)
        for (int k = -1; k <= BYTES; k++)
            array[BYTES + k] = (uint8_t)i;
}

static void calls(long times)
{
    for (long i = 0; i < times; i++)
        callee();
}

static void pages(long times)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = page * ((size_t)times + 1);
    char *const memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    /* A huge page would take one fault for hundreds. This fails only where there are none. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < (size_t)times; i++)
        ((volatile char *)memory)[i * page] = 1;
}

static void getppids(long times)
{
    for (long i = 0; i < times; i++)
        syscall(SYS_getppid);
}

static void spin(long cpu_milliseconds)
{
    struct timespec used;
    do {
        calls(100000);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < cpu_milliseconds);
}

static void *run_job(void *argument)
{
    const struct job *const job = argument;
    job->action(job->times);
    return NULL;
}

static void run_threads(struct job *job, long threads)
{
    pthread_t others[MAX_THREADS];
    for (long i = 1; i < threads; i++)
        if (pthread_create(&others[i], NULL, run_job, job) != 0)
            errx(1, "cannot start a thread");
    run_job(job);
    for (long i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
}

static void run_processes(struct job *job, long processes, long threads)
{
    for (long i = 1; i < processes; i++) {
        const pid_t child = fork();
        if (child < 0)
            err(1, "fork");
        if (child == 0) {
            run_threads(job, threads);
            _exit(0);
        }
    }
    run_threads(job, threads);
    for (int status; wait(&status) > 0;)
        if (status != 0)
            errx(1, "a child failed");
}

static long number(const char *text, long most)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *end != '\0' || value < 0 || value > most)
        errx(2, "'%s' is not a number from 0 to %ld", text, most);
    return value;
}

static uintptr_t address_of(const char *kind)
{
    return strcmp(kind, "calls") == 0       ? (uintptr_t)callee
           : strcmp(kind, "variables") == 0 ? (uintptr_t)variable
           : strcmp(kind, "bytes") == 0     ? (uintptr_t)&array[BYTES]
                                            : (uintptr_t)&watched;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*action)(long times);
    } kinds[] = {
        {"writes", writes}, {"calls", calls},         {"pages", pages}, {"getppid", getppids},
        {"spin", spin},     {"variables", variables}, {"bytes", bytes},
    };

    if (argc < 3)
        errx(2, "usage: work KIND N [PROCESSES [THREADS]] | work address KIND");
    if (strcmp(argv[1], "address") == 0) {
        printf("%#" PRIxPTR "\n", address_of(argv[2]));
        return 0;
    }
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        struct job job = {kinds[i].action, number(argv[2], INT32_MAX)};
        run_processes(&job, argc > 3 ? number(argv[3], INT16_MAX) : 1,
                      argc > 4 ? number(argv[4], MAX_THREADS) : 1);
        return 0;
    }
    errx(2, "no such kind of work: %s", argv[1]);
}

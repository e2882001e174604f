/*
 * Uses POWER's event-based branches, and prints what it finds as lines of NAME VALUE.
 *
 * Usage: ebb ten|registers|reads|wide|spurious|stall|rules | ebb add EVENTS
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ctrstat.h"

enum { PERIOD = 10000000, FROZEN_SHIFT = 31 };

struct registers {
    uint64_t gprs[32];
    uint64_t cr, lr, xer, tar, vrsave, fpscr;
    uint64_t vscr[2];
    uint64_t vsrs[64][2];
    uint64_t zone[64]; /* below the stack pointer */
} __attribute__((aligned(16)));

long hold_registers(const struct registers *in, struct registers *out, struct registers *callers,
                    long turns);
void spoil_registers(void);
void branch_without_cause(void);
uint64_t swap_mmcr0(uint64_t value);

static volatile int calls, calls_in_hold;

static void show(const char *name, int64_t value)
{
    printf("%s %jd\n", name, (intmax_t)value);
}

static void call(const struct ctr_overflow *overflow)
{
    const uintptr_t address = (uintptr_t)overflow->address;
    calls += address != 0;
    calls_in_hold += address >= (uintptr_t)hold_registers && address < (uintptr_t)spoil_registers;
    spoil_registers();
}

static ctr_set *made(const char *events, uint64_t period)
{
    ctr_set *set = NULL;
    const struct ctr_options options = {.size = sizeof options, .flags = CTR_EBB};
    if (ctr_create(&set, &options) < 0 || ctr_add(set, events) < 0 ||
        (period && ctr_on_overflow(set, 0, period, CTR_INTERRUPT, call, NULL) < 0))
        errx(1, "%s", ctr_error());
    return set;
}

static ctr_set *started(const char *events, uint64_t period)
{
    ctr_set *set = made(events, period);
    if (ctr_start(set) < 0)
        errx(1, "%s", ctr_error());
    return set;
}

static void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        __asm__ volatile("");
}

static int64_t count_of(ctr_set *set)
{
    struct ctr_value values[6];
    if (ctr_read(set, values, 6) < 0 || values[0].status != CTR_COUNTED)
        errx(1, "no exact count: %s", ctr_error());
    return values[0].count;
}

static void run_until(ctr_set *set, int64_t goal)
{
    for (int64_t count = 0, last = 0; (count = count_of(set)) < goal; last = count) {
        if (count < last)
            errx(1, "the count went from %jd to %jd", (intmax_t)last, (intmax_t)count);
        spin(10000);
    }
}

static void finish(ctr_set *set)
{
    struct ctr_value values[6];
    uint64_t taken = 0;
    uint64_t spurious = 0;
    show("in_user_space", ctr_read_path(set) == CTR_PATH_USER);
    const int count = ctr_stop(set, values, 6);
    if (count < 0 || ctr_ebb_branches(set, &taken, &spurious) < 0)
        errx(1, "%s", ctr_error());
    show("first", values[0].count);
    show("last", values[count - 1].count);
    show("is_partial", values[0].status == CTR_PARTIAL);
    show("taken", (int64_t)taken);
    show("spurious", (int64_t)spurious);
    show("calls", calls);
    ctr_destroy(set);
}

/* With a reset and a pause on the way. */
static void ten(void)
{
    ctr_set *set = started("cycles", PERIOD);
    run_until(set, PERIOD / 2);
    ctr_reset(set);
    run_until(set, 9 * PERIOD / 2);
    ctr_stop(set, NULL, 0);
    spin(PERIOD);
    ctr_start(set);
    run_until(set, 21 * PERIOD / 2);
    finish(set);
}

static void registers(void)
{
    static struct registers in, callers, quiet, interrupted;
    const long turns = 5000000;
    for (size_t i = 0; i < sizeof in; i++)
        ((unsigned char *)&in)[i] = (unsigned char)(i * 7 + i / 256 + 1);
    in.fpscr = 0x02000003; /* inexact, and rounding down */
    in.xer = 0xe0000055;
    in.vscr[0] = 0x10001;
    /* Some have bits that don't stick, so a run without branches is what to compare with. */
    hold_registers(&in, &quiet, &callers, 1);
    ctr_set *set = started("PM_CYC", PERIOD);
    show("lost_turns", turns - hold_registers(&in, &interrupted, &callers, turns));
    int changed = 0;
    for (size_t i = 0; i < sizeof in; i++)
        changed += ((char *)&quiet)[i] != ((char *)&interrupted)[i];
    show("changed_bytes", changed);
    show("were_loaded", memcmp(in.vsrs, quiet.vsrs, sizeof in.vsrs) == 0 && in.lr == quiet.lr &&
                            in.fpscr == quiet.fpscr && in.zone[0] == quiet.zone[0]);
    show("calls_in_hold", calls_in_hold);
    finish(set);
}

/* The least that two reads are apart, with nothing between them and with a cheap system call. */
static void reads(void)
{
    ctr_set *set = started("cycles", 0);
    int64_t least[2] = {INT64_MAX, INT64_MAX};
    for (int i = 0; i < 200; i++) {
        const int64_t before = count_of(set);
        if (i % 2)
            getppid();
        const int64_t apart = count_of(set) - before;
        least[i % 2] = MIN(least[i % 2], apart);
    }
    show("read_cycles", least[0]);
    show("syscall_cycles", least[1] - least[0]);
    finish(set);
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void wide(void)
{
    ctr_set *set = started("cycles,instructions", 0);
    const int64_t start = now_ns();
    run_until(set, 5000000000);
    show("ns", now_ns() - start);
    finish(set);
}

static void spurious(void)
{
    ctr_set *set = started("cycles", 0);
    branch_without_cause();
    const uint64_t running = swap_mmcr0(UINT64_C(1) << FROZEN_SHIFT);
    const int64_t before = count_of(set);
    branch_without_cause();
    spin(100000);
    show("while_frozen", count_of(set) - before);
    show("was_frozen", (int64_t)(running >> FROZEN_SHIFT));
    show("stayed_frozen", (int64_t)(swap_mmcr0(running) >> FROZEN_SHIFT));
    run_until(set, before + PERIOD);
    finish(set);
}

static void stall(void)
{
    ctr_set *set = started("r400fa", 100000);
    spin(1000000);
    finish(set);
}

static void *stop_elsewhere(void *set)
{
    show("other_thread_is_refused", ctr_stop(set, NULL, 0) == -EPERM);
    return NULL;
}

static void rules(void)
{
    ctr_set *second = made("cycles", 0);
    ctr_set *set = started("cycles", 0);
    pthread_t thread;
    int status = 0;
    show("second_is_refused", ctr_start(second) == -EBUSY);
    pthread_create(&thread, NULL, stop_elsewhere, set);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        ctr_on_overflow(set, 0, PERIOD, CTR_INTERRUPT, call, NULL);
        ctr_start(set);
        run_until(set, 7 * PERIOD / 2);
        _exit(calls);
    }
    wait(&status);
    show("childs_calls", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    run_until(set, count_of(set) + PERIOD);
    ctr_destroy(set);
    show("second_starts_later", ctr_start(second) == 0);
    finish(second);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"ten", ten},           {"reads", reads}, {"registers", registers}, {"wide", wide},
                 {"spurious", spurious}, {"stall", stall}, {"rules", rules}};
    if (argc == 3 && strcmp(argv[1], "add") == 0) {
        finish(started(argv[2], 0));
        return 0;
    }
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].run();
            return 0;
        }
    }
    errx(2, "see the head of ebb.c for the usage");
}

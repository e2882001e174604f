/*
 * Finds out which phase of a program an event happens in, from a callback for every 100 of them.
 *
 *     cc -O2 sample.c $(pkg-config --cflags --libs ctrstat) && ./a.out
 */
#include <ctrstat.h>
#include <signal.h>
#include <stdio.h>

enum { PERIOD = 100, PHASES = 2 };

static volatile long variable;
static volatile sig_atomic_t phase;
static volatile sig_atomic_t samples[PHASES];

/* This runs in a signal handler. A profiler would keep overflow->address. */
static void take_sample(const struct ctr_overflow *overflow)
{
    (void)overflow;
    samples[phase]++;
}

static void work(int writes)
{
    for (int i = 0; i < writes; i++)
        variable = i;
}

int main(void)
{
    ctr_set *set = NULL;
    if (ctr_create(&set, NULL) < 0 || ctr_add_range(set, &variable, sizeof variable, "w") < 0 ||
        ctr_on_overflow(set, 0, PERIOD, CTR_INTERRUPT, take_sample, NULL) < 0 ||
        ctr_start(set) < 0) {
        fprintf(stderr, "%s\n", ctr_error());
        ctr_destroy(set);
        return 1;
    }

    work(350);
    phase = 1;
    work(650);

    ctr_stop(set, NULL, 0);
    ctr_destroy(set);
    printf("%d samples in the first phase, %d in the second\n", samples[0], samples[1]);
    return 0;
}

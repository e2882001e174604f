/* The check that overflow callbacks come once for each period of the count. */
#include <signal.h>

#include "check/fixture.h"

/* A round of work ends half way through a period, well clear of the last interrupt. */
enum {
    HALF_PERIODS = 21,
    INSTRUCTION_PERIOD = 10000000, /* an interrupt may be as late as the next tick */
    WRITE_PERIOD = 20,
    ENOUGH_TICKS = 3,
    MAX_ROUNDS = 50
};

struct callback_counts {
    int64_t period;
    volatile sig_atomic_t calls;
    volatile sig_atomic_t timely; /* calls that came from a signal, each in a new period */
    int64_t periods;              /* at the last call */
};

static volatile uint64_t watched;

/* The library makes up for lost interrupts with extra calls. Those do not count as timely. */
static void on_overflow(const struct ctr_overflow *overflow)
{
    struct callback_counts *callbacks = overflow->data;
    const int64_t periods = overflow->count / callbacks->period;
    callbacks->calls++;
    callbacks->timely += overflow->context && periods != callbacks->periods;
    callbacks->periods = periods;
}

static void run_one_round(void)
{
    for (int i = 0; i < WRITE_PERIOD / 2 * HALF_PERIODS; i++)
        watched = 1;
    known_loops.block(INSTRUCTION_PERIOD / 2 * HALF_PERIODS / BLOCK_INSTRUCTIONS);
}

static void judge(struct fixture *fixture, int64_t period, enum ctr_trigger trigger)
{
    struct callback_counts callbacks = {.period = period};
    const bool is_timer = trigger != CTR_INTERRUPT;
    const int code =
        ctr_on_overflow(fixture->set, 0, (uint64_t)period, trigger, on_overflow, &callbacks);
    if (!fixture_accepts(fixture, code) || !fixture_start(fixture))
        return;
    int rounds = 0;
    do
        run_one_round();
    while (is_timer && callbacks.timely < ENOUGH_TICKS && ++rounds < MAX_ROUNDS);
    if (!fixture_stop(fixture))
        return;
    const int64_t periods = fixture->count / period;
    /* Any call can make the total too high, but only timely calls can make it high enough. */
    const int64_t calls = callbacks.calls > periods ? callbacks.calls : callbacks.timely;
    const enum relation relation = is_timer ? RELATION_AT_MOST : RELATION_EQUAL;
    if (calls)
        result_judge(fixture->result, (struct finding){fixture->label, periods, relation,
                                                       .counts = run_counts_of(calls)});
    else
        fixture_fail(fixture, "no callback came in %jd periods", (intmax_t)periods);
}

void check_overflow(struct check_result *result)
{
    static const char *const labels[] = {[CTR_INTERRUPT] = "interrupt",
                                         [CTR_PROFILING_TIMER] = "profiling timer",
                                         [CTR_VIRTUAL_TIMER] = "virtual timer",
                                         [CTR_REAL_TIMER] = "real-time timer"};
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .slice_ms = 1};
    const bool has_pmu = ctr_query("instructions", &options) > 0;
    FIXTURE(fixture, result, labels[CTR_INTERRUPT]);
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, has_pmu ? "instructions" : NULL, options))
        return;
    if (!has_pmu &&
        !fixture_accepts(&fixture, ctr_add_range(fixture.set, &watched, sizeof watched, "w")))
        return;
    for (enum ctr_trigger trigger = CTR_INTERRUPT; trigger <= CTR_REAL_TIMER; trigger++) {
        fixture.label = labels[trigger];
        judge(&fixture, has_pmu ? INSTRUCTION_PERIOD : WRITE_PERIOD, trigger);
        if (!has_pmu)
            result_remark(result, "on a watchpoint, as instructions can't be counted here");
    }
}

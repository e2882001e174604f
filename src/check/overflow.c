/* The check that callbacks come as often as the count says they must. */
#include <signal.h>

#include "check/checks.h"
#include "check/fixture.h"

/* A spell of work ends half way through a period, well clear of the last interrupt. */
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
    volatile sig_atomic_t timely; /* those that a signal brought, each for a new period */
    int64_t periods;              /* at the last call */
};

static volatile uint64_t watched;

/* The library makes up for lost interrupts with more calls, which must not hide the loss. */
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
    if (!fixture_accepts(fixture, ctr_on_overflow(fixture->set, 0, (uint64_t)period, trigger,
                                                  on_overflow, &callbacks)) ||
        !fixture_start(fixture))
        return;
    int rounds = 0;
    do
        run_one_round();
    while (is_timer && callbacks.timely < ENOUGH_TICKS && ++rounds < MAX_ROUNDS);
    if (!fixture_stop(fixture))
        return;
    const int64_t periods = fixture->count / period;
    /* Every call counts towards too many, and only a timely one towards enough. */
    const int64_t calls = callbacks.calls > periods ? callbacks.calls : callbacks.timely;
    if (!calls)
        result_fail(fixture->result, fixture->label, "no callback came in %jd periods",
                    (intmax_t)periods);
    else
        result_judge(fixture->result,
                     (struct finding){.label = fixture->label,
                                      .expected = periods,
                                      .relation = is_timer ? RELATION_AT_MOST : RELATION_EQUAL,
                                      .counts = run_counts_of(calls)});
}

void check_overflow(struct check_result *result)
{
    static const char *const labels[] = {[CTR_INTERRUPT] = "interrupt",
                                         [CTR_PROFILING_TIMER] = "profiling timer",
                                         [CTR_VIRTUAL_TIMER] = "virtual timer",
                                         [CTR_REAL_TIMER] = "real-time timer"};
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .slice_ms = 1};
    const bool has_pmu = ctr_query("instructions", &options) > 0;
    SCOPED_FIXTURE fixture = {.result = result, .label = labels[CTR_INTERRUPT]};
    if (!fixture_has_loop(&fixture, known_loops.block) ||
        !fixture_open(&fixture, has_pmu ? "instructions" : NULL, options) ||
        (!has_pmu &&
         !fixture_accepts(&fixture, ctr_add_range(fixture.set, &watched, sizeof watched, "w"))))
        return;
    for (enum ctr_trigger trigger = CTR_INTERRUPT; trigger <= CTR_REAL_TIMER; trigger++) {
        fixture.label = labels[trigger];
        judge(&fixture, has_pmu ? INSTRUCTION_PERIOD : WRITE_PERIOD, trigger);
        if (!has_pmu)
            result_remark(result, "on a watchpoint, as instructions can't be counted here");
    }
}

/* The check that callbacks come as often as the count says they must. */
#include <signal.h>

#include "check/checks.h"
#include "check/gauge.h"

/* A spell of work ends half way through a period, well clear of the last interrupt. */
enum {
    HALF_PERIODS = 21,
    INSTRUCTION_PERIOD = 10000000, /* an interrupt may be as late as the next tick */
    WRITE_PERIOD = 20,
    ENOUGH_TICKS = 3,
    MOST_SPELLS = 50
};

struct listener {
    int64_t period;
    volatile sig_atomic_t calls;
    volatile sig_atomic_t timely; /* those that a signal brought, each for a new period */
    int64_t periods;              /* at the last call */
};

static volatile uint64_t watched;

/* The library makes up for lost interrupts with more calls, which must not hide the loss. */
static void hear(const struct ctr_overflow *overflow)
{
    struct listener *listener = overflow->data;
    const int64_t periods = overflow->count / listener->period;
    listener->calls++;
    listener->timely += overflow->context && periods != listener->periods;
    listener->periods = periods;
}

static void work_a_spell(void)
{
    for (int i = 0; i < WRITE_PERIOD / 2 * HALF_PERIODS; i++)
        watched = 1;
    known_loops.block(INSTRUCTION_PERIOD / 2 * HALF_PERIODS / BLOCK_INSTRUCTIONS);
}

static void judge(struct gauge *gauge, int64_t period, enum ctr_trigger trigger)
{
    struct listener listener = {.period = period};
    const bool is_timer = trigger != CTR_INTERRUPT;
    if (!gauge_accepts(
            gauge, ctr_on_overflow(gauge->set, 0, (uint64_t)period, trigger, hear, &listener)) ||
        !gauge_start(gauge))
        return;
    int spells = 0;
    do
        work_a_spell();
    while (is_timer && listener.timely < ENOUGH_TICKS && ++spells < MOST_SPELLS);
    if (!gauge_stop(gauge))
        return;
    const int64_t periods = gauge->count / period;
    /* Every call counts towards too many, and only a timely one towards enough. */
    const int64_t calls = listener.calls > periods ? listener.calls : listener.timely;
    if (!calls)
        inquiry_fail(gauge->inquiry, gauge->label, "no callback came in %jd periods",
                     (intmax_t)periods);
    else
        inquiry_judge(gauge->inquiry,
                      (struct finding){.label = gauge->label,
                                       .expected = periods,
                                       .relation = is_timer ? RELATION_AT_MOST : RELATION_EQUAL,
                                       .sample = sample_of(calls)});
}

void check_overflow(struct inquiry *inquiry)
{
    static const char *const labels[] = {[CTR_INTERRUPT] = "interrupt",
                                         [CTR_PROFILING_TIMER] = "profiling timer",
                                         [CTR_VIRTUAL_TIMER] = "virtual timer",
                                         [CTR_REAL_TIMER] = "real-time timer"};
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER, .slice_ms = 1};
    const bool has_pmu = ctr_query("instructions", &options) > 0;
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = labels[CTR_INTERRUPT]};
    if (!gauge_has(&gauge, known_loops.block) ||
        !gauge_open(&gauge, has_pmu ? "instructions" : NULL, options) ||
        (!has_pmu &&
         !gauge_accepts(&gauge, ctr_add_range(gauge.set, &watched, sizeof watched, "w"))))
        return;
    for (enum ctr_trigger trigger = CTR_INTERRUPT; trigger <= CTR_REAL_TIMER; trigger++) {
        gauge.label = labels[trigger];
        judge(&gauge, has_pmu ? INSTRUCTION_PERIOD : WRITE_PERIOD, trigger);
        if (!has_pmu)
            inquiry_remark(inquiry, "on a watchpoint, as instructions can't be counted here");
    }
}

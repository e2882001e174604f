#include "check/gauge.h"

#include "check/cause.h"

void gauge_close(struct gauge *gauge)
{
    ctr_destroy(gauge->set);
    gauge->set = NULL;
}

bool gauge_accepts(const struct gauge *gauge, int result)
{
    if (result < 0)
        inquiry_skip(gauge->inquiry, gauge->label, "%s", library_cause(gauge->inquiry->arena));
    return result >= 0;
}

bool gauge_has(const struct gauge *gauge, known_loop *work)
{
    if (!work)
        inquiry_skip(gauge->inquiry, gauge->label, "its workload is for another architecture");
    return work != NULL;
}

bool gauge_open(struct gauge *gauge, const char *events, struct ctr_options options)
{
    options.size = sizeof options;
    return gauge_accepts(gauge, ctr_create(&gauge->set, &options)) &&
           (!events || gauge_accepts(gauge, ctr_add(gauge->set, events)));
}

bool gauge_start(struct gauge *gauge)
{
    return gauge_accepts(gauge, ctr_reset(gauge->set)) &&
           gauge_accepts(gauge, ctr_start(gauge->set));
}

bool gauge_stop(struct gauge *gauge)
{
    struct ctr_value value;
    if (!gauge_accepts(gauge, ctr_stop(gauge->set, &value, 1)))
        return false;
    if (value.status != CTR_COUNTED) {
        inquiry_skip(gauge->inquiry, gauge->label, "%s has no exact count: %s", value.name,
                     value.reason);
        return false;
    }
    gauge->count = value.count;
    return true;
}

/* One copy, so that empty and full runs take the same way. */
static __attribute__((noinline)) bool gauge_run(struct gauge *gauge, known_loop *work,
                                                uint64_t turns)
{
    if (!gauge_start(gauge))
        return false;
    work(turns);
    return gauge_stop(gauge);
}

bool gauge_least(struct gauge *gauge, known_loop *work, uint64_t turns, unsigned runs,
                 int64_t *least)
{
    struct sample sample = {0};
    while (sample.runs < runs) {
        if (!gauge_run(gauge, work, turns))
            return false;
        sample_add(&sample, gauge->count);
    }
    *least = sample.lowest;
    return true;
}

bool gauge_floor(struct gauge *gauge, known_loop *work, int64_t *floor)
{
    work(1); /* Its code and data are paged in here, and not while they are counted. */
    return gauge_least(gauge, work, 0, 100, floor);
}

static bool take_sample(struct gauge *gauge, const struct trial *trial, int64_t floor,
                        struct sample *sample)
{
    while (sample->runs < trial->runs) {
        int64_t count = 0;
        if (!gauge_least(gauge, trial->work, trial->turns, 1 + trial->retries, &count))
            return false;
        sample_add(sample, count - floor);
    }
    return true;
}

void gauge_judge(struct gauge *gauge, const struct trial *trial, int64_t floor)
{
    struct finding finding = {.label = trial->label,
                              .expected = (int64_t)trial->turns * trial->per_turn,
                              .tolerance_percent = trial->tolerance_percent};
    gauge->label = trial->label;
    if (take_sample(gauge, trial, floor, &finding.sample))
        inquiry_judge(gauge->inquiry, finding);
}

const struct finding *trial_judge(struct inquiry *inquiry, const struct trial *trial)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = trial->label};
    int64_t floor = 0;
    if (gauge_has(&gauge, trial->work) &&
        gauge_open(&gauge, trial->event, (struct ctr_options){.domain = CTR_USER}) &&
        gauge_floor(&gauge, trial->work, &floor))
        gauge_judge(&gauge, trial, floor);
    return inquiry->arena->failed ? NULL : &inquiry->findings.items[inquiry->findings.count - 1];
}

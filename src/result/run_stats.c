#include "result/run_stats.h"

#include <sys/param.h>

#include "result/statistics.h"

bool run_stats_reference(const struct report *report, struct reference_spread *spread)
{
    struct value_range range = {0};
    value_t total = 0;
    EACH (run, report->runs)
        if (run->has_reference) {
            value_range_add(&range, run->reference);
            total += run->reference;
        }
    const value_t percent = total > 0 ? 100 * (range.most - range.least) * range.count / total : 0;
    *spread = (struct reference_spread){range.least, range.most, percent};
    return range.count > 1 && total > 0;
}

struct run run_stats_mean(const struct report *report)
{
    struct run mean = {0};
    size_t count = 0;
    EACH (run, report->runs) {
        mean.exit_status = run->exit_status;
        if (run->is_left_out)
            continue;
        mean.elapsed_ns += run->elapsed_ns;
        mean.paused_ns += run->paused_ns;
        mean.user_ns += run->user_ns;
        mean.system_ns += run->system_ns;
        count++;
    }
    count = MAX(count, 1);
    mean.elapsed_ns /= count;
    mean.paused_ns /= count;
    mean.user_ns /= count;
    mean.system_ns /= count;
    return mean;
}

uint64_t run_stats_rate_time(const struct report *report)
{
    return !report_is_timed(report) ? 0 : run_stats_mean(report).elapsed_ns;
}

struct stats run_stats_elapsed(struct arena *arena, const struct report *report)
{
    ARRAY(value_t) times = {0};
    EACH (run, report->runs)
        if (!run->is_left_out)
            APPEND(arena, times, run->elapsed_ns);
    return times.count ? statistics_of(times.items, times.count) : (struct stats){0};
}

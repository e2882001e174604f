#include "result/noise.h"

#include <sys/param.h>

#include "base/text.h"

/*
 * Reports come from other machines and releases, so an event's name is all that tells its kind.
 * These count time, or depend on the state of the caches, the predictors or the scheduler.
 */
static const char noisy_names[] =
    "@(*@(cycle|clock|clk|_time|slots|stall|miss|cache|llc|tlb|prefetch|switch|migration|major)*"
    "|cs?(:*)|ipc|cpi|@(sched|irq|irq_vectors|timer|power|block|kmem|lock|rcu):*)";
/* A raw or vendor event may count anything, unless its name says that it counts retired work. */
static const char native_names[] = "@(*[./]*|*::*|r+([0-9a-f])?(:*))";
static const char retired_names[] = "*@(instructions|inst_retired)*";
/* Watchpoints and system calls are exact, whatever words their names hold. */
static const char exact_names[] = "@(mem|syscalls):*";

static bool has_noisy_operand(const struct row *row)
{
    SCOPED_ARENA arena = {0};
    const string_list names = text_split(&arena, row->operands ? row->operands : "", " ");
    return FIND(name, names,
                glob_matches_nocase(noisy_names, *name) &&
                    !glob_matches_nocase(exact_names, *name));
}

static bool is_steady(const struct report *report, const struct row *row)
{
    if (row->status.code == STATUS_SIMULATED)
        return true;
    if (row_is_time(row) || row->is_level || row->is_socket_wide)
        return false;
    /* What else runs on a CPU, or what an attached process is asked to do, differs each time. */
    if (report->cpus || report->has_all_cpus || report->attached.count)
        return text_starts_with_nocase(row->event, "mem:");
    if (glob_matches_nocase(exact_names, row->event))
        return true;
    if (glob_matches_nocase(noisy_names, row->event))
        return false;
    if (row->formula)
        return !glob_matches_nocase(noisy_names, row->formula) && !has_noisy_operand(row);
    return !glob_matches_nocase(native_names, row->event) ||
           glob_matches_nocase(retired_names, row->event);
}

#define FAULTS_NAME "?(page-|minor-)faults?(:*)"

static bool is_total_of_faults(const struct row *row)
{
    return !row->scope.keys && status_has_value(row->status.code) &&
           glob_matches_nocase(FAULTS_NAME, row->event);
}

/*
 * Address randomisation moves a program's page faults by one or two, and a large one's by 0.1%. A
 * formula over them moves by the same share, or by that of the smallest program's.
 */
static value_t jitter_of(const struct report *report, const struct row *row)
{
    enum { FEWEST_FAULTS = 40 };
    if (glob_matches_nocase(FAULTS_NAME, row->event))
        return 1.5L + row->value / 1000;
    if (!row->operands || !glob_matches_nocase("?(* )" FAULTS_NAME "?( *)", row->operands))
        return 0;
    const struct row *faults =
        row->scope.keys ? NULL
                        : FIND(other, *report_whole_counts(report), is_total_of_faults(other));
    const value_t count = faults ? MAX(faults->value, FEWEST_FAULTS) : FEWEST_FAULTS;
    return __builtin_fabsl(row->value) * (1.5L / count + 0.001L);
}

/* perf does not tell how many runs it made, so this is the 95% margin for the fewest, two. */
static value_t margin_of_perf_repeats(const struct row *row)
{
    return 12.7L * __builtin_fabsl(row->value * row->standard_error) / 100;
}

bool row_is_from_samples(const struct row *row)
{
    return row->sampled ||
           (row->stats && row->status.code == STATUS_SCALED && row_is_of_function(row));
}

/* An interval of few samples is lopsided, and its longer side is taken. */
static value_t sampling_error_of(const struct row *row)
{
    if (!row->sampled || (row->stats && row->stats->stddev > 0))
        return 0;
    return MAX(row->sampled->high - row->value, row->value - row->sampled->low);
}

/*
 * An estimate assumes that the event kept its rate while it had no counter. A program with phases
 * breaks that in the same way in every repeat, so all of the part that was not seen is in doubt.
 */
static value_t roughness_of(const struct row *row)
{
    if (row->status.code != STATUS_SCALED)
        return 0;
    const bool knows_share = row->running_ns < row->enabled_ns;
    if (!knows_share && row_is_from_samples(row))
        return 0;
    const value_t seen = knows_share ? (value_t)row->running_ns / row->enabled_ns : 0;
    return __builtin_fabsl(row->value) * (1 - seen);
}

static bool is_part_of(const struct row *part, const struct row *total)
{
    struct scope scope = part->scope;
    scope.keys &= total->scope.keys | 1U << SCOPE_REGION;
    return text_equal_nocase(part->event, total->event) && !scope_compare(&scope, &total->scope);
}

/*
 * A merged total has no repeats of its own, but its ranks may have. Ranks that wait for each other
 * vary together, so their deviations are added, which is the most that the total's can be.
 */
static struct stats stats_of_ranks(const struct report *report, const struct row *total)
{
    const struct stats single = {.n = 1, .mean = total->value};
    struct stats stats = {.n = SIZE_MAX, .mean = total->value};
    size_t parts = 0;
    EACH (run, report->runs) {
        EACH (part, run->counts) {
            if (!is_part_of(part, total))
                continue;
            if (!part->stats || part->stats->n < 2)
                return single;
            stats.n = MIN(stats.n, part->stats->n);
            stats.stddev += part->stats->stddev;
            parts++;
        }
    }
    if (parts && total_is_mean(total))
        stats.stddev /= parts;
    return parts ? stats : single;
}

struct noise noise_measured(const struct report *report, const struct row *row)
{
    struct noise noise = {.stats = {.n = 1, .mean = row->value},
                          .roughness = roughness_of(row),
                          .sampling_error = sampling_error_of(row)};
    if (row->stats)
        noise.stats = *row->stats;
    else if (report_is_merged(report) && !row_is_of_function(row))
        noise.stats = stats_of_ranks(report, row);
    return noise;
}

struct noise noise_of(const struct report *report, const struct row *row)
{
    struct noise noise = noise_measured(report, row);
    noise.is_steady = is_steady(report, row);
    noise.jitter = jitter_of(report, row) + margin_of_perf_repeats(row);
    return noise;
}

bool row_is_exact(const struct row *row)
{
    return row->status.code == STATUS_SIMULATED || glob_matches_nocase(exact_names, row->event);
}

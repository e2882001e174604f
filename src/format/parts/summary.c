/* The sentences that head and end a report, and two helpers for the tables between them. */
#include "format/parts/parts.h"

#include <string.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/ranks.h"
#include "result/statistics.h"

struct columns headed_columns(const struct writer *writer, const char *alignment, enum color color,
                              const char *const headings[])
{
    struct columns columns = {.alignment = alignment};
    for (size_t i = 0; alignment[i]; i++)
        columns_add(writer, &columns, color, headings[i]);
    return columns;
}

void add_marked_number(const struct writer *writer, struct columns *columns, enum status status,
                       enum color color, const char *number)
{
    if (!status_has_value(status))
        columns_add(writer, columns, COLOR_FAINT, status_name(status));
    else if (status == STATUS_COUNTED)
        columns_add(writer, columns, color, number);
    else
        columns_add(
            writer, columns, COLOR_CAUTION,
            arena_printf(writer->arena, "%s%s", status == STATUS_PARTIAL ? ">" : "~", number));
}

static const char *attached_text(struct arena *arena, const struct report *report)
{
    string_list names = {0};
    EACH (scope, report->attached) {
        const bool is_thread = scope_has(scope, SCOPE_TID);
        APPEND(arena, names,
               arena_printf(arena, "%s %lld (%s)", is_thread ? "thread" : "process",
                            (long long)scope->values[is_thread ? SCOPE_TID : SCOPE_PID].number,
                            escape(arena, scope->values[SCOPE_COMM].text, ESCAPE_CONTROLS)));
    }
    const char *descendants = names.count > 1 ? " and their descendants" : " and its descendants";
    return arena_printf(arena, "%s%s", list_join(arena, names, ", "),
                        report->has_descendants ? descendants : "");
}

static const char *ranks_text(struct arena *arena, const struct report *report)
{
    const size_t count = report->runs.count;
    const size_t hosts = ranks_count_hosts(arena, report);
    const size_t size = report->rank_info.size > count ? report->rank_info.size : count;
    return arena_printf(arena, "%zu%s %s%s on %zu host%s", count,
                        size > count ? arena_printf(arena, " of %zu", size) : "",
                        ranks_noun(report), size > 1 ? "s" : "", hosts, hosts > 1 ? "s" : "");
}

const char *summary_title(struct arena *arena, const struct report *report)
{
    const char *command = escape_command_line(arena, &report->environment, &report->command);
    const char *title = command;
    if (report->source)
        title = arena_printf(arena, "a run of %s", escape(arena, report->source, ESCAPE_CONTROLS));
    if (report->cpus)
        title = arena_printf(arena, "%s %s%s%s", strpbrk(report->cpus, ",-") ? "CPUs" : "CPU",
                             report->cpus, *command ? " during " : "", command);
    if (report->attached.count)
        title = arena_printf(arena, "%s%s%s", attached_text(arena, report),
                             *command ? " during " : "", command);
    if (report_is_merged(report))
        title = arena_printf(arena, "%s%s%s", title, *title ? ", " : "", ranks_text(arena, report));
    else if (rank_is_parallel(&report->rank_info))
        title = arena_printf(arena, "%s, rank %u", title, (unsigned)report->rank_info.rank);
    if (report->interval_ns)
        title = arena_printf(arena, "%s, every %s ms", title,
                             number_grouped(arena, (value_t)report->interval_ns / NS_PER_MS, 0));
    if (report->repeats)
        title = arena_printf(arena, report->repeats > 1 ? "%s, mean of %zu runs" : "%s, %zu run",
                             title, report->repeats);
    if (report->is_incomplete)
        title = arena_printf(arena, "%s, incomplete", title);
    EACH (label, report->labels)
        title = arena_printf(arena, "%s, %s=%s", title, label->key, label->value);
    return title;
}

static const char *seconds(struct arena *arena, uint64_t nanoseconds)
{
    return number_grouped(arena, (value_t)nanoseconds / NS_PER_SECOND, 6);
}

const char *summary_times(struct arena *arena, const struct report *report)
{
    const struct simulator *simulator = &report->simulator;
    if (simulator->name)
        return escape(arena,
                      arena_printf(arena, "Not timed: %s %s, %s", simulator->name,
                                   simulator->version, simulator->caches),
                      ESCAPE_CONTROLS);
    if (report->lacks_elapsed)
        return "Not timed: perf stat records the time only with -I or -e duration_time";
    const struct run run = run_stats_mean(report);
    const char *text = arena_printf(arena, "%s s elapsed", seconds(arena, run.elapsed_ns));
    if (run.paused_ns)
        text = arena_printf(arena, "%s, %s s not counting", text, seconds(arena, run.paused_ns));
    if (report_has_cpu_times(report))
        text = arena_printf(arena, "%s, %s s user, %s s system", text, seconds(arena, run.user_ns),
                            seconds(arena, run.system_ns));
    return report->runs.count > 1 || report->passes > 1
               ? arena_printf(arena, "%s, on average", text)
               : text;
}

const char *summary_passes(struct arena *arena, const struct report *report)
{
    struct reference_spread spread;
    const char *text = arena_printf(arena, "%d passes", report->passes);
    if (report->runs.count < (size_t)report->passes)
        text = arena_printf(arena, "%zu of %s", report->runs.count, text);
    if (!run_stats_reference(report, &spread))
        return text;
    return arena_printf(arena, "%s, between which %s varied by %s%%", text,
                        escape(arena, report->reference, ESCAPE_CONTROLS),
                        number_grouped(arena, spread.percent, 2));
}

const char *summary_failure(struct arena *arena, const struct report *report)
{
    const struct run *rank = report_is_merged(report) ? report_failed_run(report) : NULL;
    const struct exit_status exit_status =
        rank ? rank->exit_status : run_stats_mean(report).exit_status;
    if (!exit_status_is_failure(exit_status))
        return NULL;
    const char *how = exit_status.signal
                          ? arena_printf(arena, "was ended by signal %d (%s)", exit_status.signal,
                                         strsignal(exit_status.signal))
                          : arena_printf(arena, "exited with status %d", exit_status.code);
    return arena_printf(arena, "The command %s%s%s%s.",
                        exit_status.timed_out ? "timed out and " : "", how, rank ? " in " : "",
                        rank ? escape(arena, ranks_name(arena, &rank->scope), ESCAPE_CONTROLS)
                             : "");
}

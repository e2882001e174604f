#include "result/merge.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/likeness.h"
#include "result/ranks.h"

/* The ranks' own warnings are limited, because one that names a process differs in each rank. */
enum { MOST_WARNINGS = 10 };

static bool texts_match(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

void merge_warn_of(struct arena *arena, struct report *report, const char *what,
                   const struct rank_list *list)
{
    if (list->count)
        report_warn(arena, report, arena_printf(arena, "%s %s", what, rank_list_text(arena, list)));
}

/* Says which ranks counted another part of their run than the first did, or gives NULL. */
static const char *find_unlike_parts(struct arena *arena, const rank_report_list *ranks)
{
    const struct rank_report *first = ranks->items;
    struct rank_list unlike = {0};
    EACH (rank, *ranks)
        if (rank->delay_ns != first->delay_ns || !rank->run.paused_ns != !first->run.paused_ns)
            rank_list_add_run(arena, &unlike, &rank->run);
    if (!unlike.count)
        return NULL;
    return arena_printf(arena,
                        "-D, --control or --interval-count chose another part of the run in %s",
                        rank_list_text(arena, &unlike));
}

static void keep_common_labels(struct arena *arena, const rank_report_list *ranks,
                               struct report *report)
{
    EACH (label, ranks->items->labels) {
        bool is_shared = true;
        EACH (rank, *ranks)
            is_shared &= labels_have(&rank->labels, label);
        if (is_shared)
            APPEND(arena, report->labels, *label);
    }
}

static void warn_of_odd_ranks(struct arena *arena, const rank_report_list *ranks,
                              struct report *report)
{
    const struct rank_report *first = ranks->items;
    const char *program = first->command.count ? *first->command.items : NULL;
    struct rank_list failed = {0};
    struct rank_list interrupted = {0};
    struct rank_list programs = {0};
    struct rank_list arguments = {0};
    struct rank_list cpus = {0};
    struct rank_list childless = {0};
    EACH (rank, *ranks) {
        if (exit_status_is_failure(rank->run.exit_status))
            rank_list_add_run(arena, &failed, &rank->run);
        if (rank->run.interruption)
            rank_list_add_run(arena, &interrupted, &rank->run);
        if (!texts_match(rank->command.count ? *rank->command.items : NULL, program))
            rank_list_add_run(arena, &programs, &rank->run);
        else if (!commands_match(&rank->command, &first->command) ||
                 !commands_match(&rank->environment, &first->environment))
            rank_list_add_run(arena, &arguments, &rank->run);
        if (!texts_match(rank->cpu, first->cpu))
            rank_list_add_run(arena, &cpus, &rank->run);
        if (rank->lacks_children)
            rank_list_add_run(arena, &childless, &rank->run);
    }
    if (childless.count < ranks->count)
        merge_warn_of(arena, report, "-i left out threads and children in", &childless);
    merge_warn_of(arena, report, "the command failed in", &failed);
    merge_warn_of(arena, report, "the run was interrupted in", &interrupted);
    merge_warn_of(arena, report, "another program than the one named was counted in", &programs);
    merge_warn_of(arena, report, "the command had other arguments than those named in", &arguments);
    merge_warn_of(arena, report, arena_printf(arena, "the CPU is not '%s' in", first->cpu), &cpus);
}

/* A warning that only some ranks gave names those ranks, unless it is also a row's reason. */
static void gather_warnings(struct arena *arena, const rank_report_list *ranks,
                            struct report *report)
{
    string_list seen = {0};
    EACH (rank, *ranks) {
        EACH (warning, rank->warnings) {
            if (list_has(&seen, *warning))
                continue;
            if (seen.count == MOST_WARNINGS) {
                report_warn(arena, report, "there are more warnings in the separate reports");
                return;
            }
            APPEND(arena, seen, *warning);
            struct rank_list list = {0};
            EACH (other, *ranks)
                if (list_has(&other->warnings, *warning))
                    rank_list_add_run(arena, &list, &other->run);
            const char *text = *warning;
            if (list.count < ranks->count && !rows_give_reason(&rank->run.counts, text))
                text = arena_printf(arena, "%s: %s", rank_list_text(arena, &list), text);
            report_warn(arena, report, text);
        }
    }
}

void merge_make(struct arena *arena, rank_report_list ranks, struct report *report)
{
    *report = (struct report){.passes = 1};
    const char *flaw = merge_choose(arena, &ranks, report);
    flaw = flaw ? flaw : find_unlike_parts(arena, &ranks);
    if (flaw)
        report_warn(arena, report, flaw);

    const struct rank_report *first = ranks.items;
    report->command = first->command;
    report->environment = first->environment;
    report->cpus = first->cpus;
    report->started = first->started;
    report->machine.host = first->run.scope.values[SCOPE_HOST].text;
    report->machine.kernel = first->kernel;
    report->machine.cpu = first->cpu;
    /* Metrics are worked out later by these, so they must hold for every rank. */
    if (!FIND(rank, ranks, !texts_match(rank->cpu_id, first->cpu_id)))
        report->machine.cpu_id = first->cpu_id;
    if (!FIND(rank, ranks, !constants_match(&rank->constants, &first->constants)))
        report->machine.constants = first->constants;
    report->simulator = first->simulator;
    report->delay_ns = first->delay_ns;
    report->has_all_cpus = !FIND(rank, ranks, !rank->has_all_cpus);
    const struct rank_report *attacher = FIND(rank, ranks, rank->attached.count);
    if (attacher)
        EACH (scope, attacher->attached)
            APPEND(arena, report->attached, *scope);
    keep_common_labels(arena, &ranks, report);
    EACH (rank, ranks) {
        report->source = rank->source ? rank->source : report->source;
        report->lacks_elapsed |= rank->lacks_elapsed;
        report->started = MIN(report->started, rank->started);
        report->cpus = texts_match(rank->cpus, report->cpus) ? report->cpus : NULL;
        report->has_descendants |= rank->has_descendants;
        report->lacks_children |= rank->lacks_children;
        report->time_limit_ns = MAX(report->time_limit_ns, rank->time_limit_ns);
        report->is_controlled |= rank->is_controlled;
        report->hidden = MAX(report->hidden, rank->hidden);
        APPEND(arena, report->runs, rank->run);
    }
    if (arena->failed)
        return;
    warn_of_odd_ranks(arena, &ranks, report);
    merge_add_up(arena, &ranks, flaw, report);
    merge_add_up_functions(arena, &ranks, report);
    gather_warnings(arena, &ranks, report);
    EACH (run, report->runs)
        EACH (row, run->counts)
            scope_add(&row->scope, &run->scope);
}

/* Decides where the lines of a trend break, because the reports on the two sides are unlike. */
#include <string.h>

#include "base/text.h"
#include "result/likeness.h"
#include "result/trend.h"

static const char *texts_unlike(struct arena *arena, const char *what, const char *a, const char *b)
{
    if (!a || !b || !*a || !*b || strcmp(a, b) == 0)
        return NULL;
    return arena_printf(arena, "the %s differ: '%s' and '%s'", what, a, b);
}

/* Each commit may be built in a directory of its own, so the program goes by its base name. */
static const char *program_of(const struct report *report)
{
    return report->command.count ? basename(report->command.items[0]) : NULL;
}

bool trend_arguments_differ(const struct report *earlier, const struct report *later)
{
    const string_list *a = &earlier->command;
    const string_list *b = &later->command;
    return a->count && b->count &&
           !(commands_match(&(string_list){a->items + 1, a->count - 1, 0},
                            &(string_list){b->items + 1, b->count - 1, 0}) &&
             commands_match(&earlier->environment, &later->environment));
}

const char *trend_reports_unlike(struct arena *arena, const struct report *earlier,
                                 const struct report *later)
{
    /* Two equal rows differ only in what the reports counted on. */
    static const struct row any = {.event = "", .unit = ""};
    const char *why = simulators_mismatch(arena, &earlier->simulator, &later->simulator);
    if (!why && later->simulator.name)
        why = texts_unlike(arena, "simulator's versions", earlier->simulator.version,
                           later->simulator.version);
    else if (!why)
        why = texts_unlike(arena, "CPUs", earlier->machine.cpu, later->machine.cpu);
    why = why ? why : texts_unlike(arena, "programs", program_of(earlier), program_of(later));
    why = why ? why : runs_unlike(arena, earlier, later);
    return why ? why
               : counts_unlike(arena, (const struct report *[]){earlier, later},
                               (const struct row *[]){&any, &any});
}

const char *trend_machine_moved(struct arena *arena, const struct report *earlier,
                                const struct report *later)
{
    if (later->simulator.name)
        return NULL;
    const char *why = texts_unlike(arena, "hosts", earlier->machine.host, later->machine.host);
    return why ? why
               : texts_unlike(arena, "kernels", earlier->machine.kernel, later->machine.kernel);
}

/* Begins a new stretch at the first point after each break of the whole trend. */
static void break_series(struct trend *trend, struct trend_series *series, const size_t *breaks)
{
    const __auto_type stretches = series->stretches;
    const struct trend_stretch *next = stretches.items;
    memset(&series->stretches, 0, sizeof series->stretches);
    EACH (point, series->points) {
        const uint32_t index = (uint32_t)(point - series->points.items);
        if (next < stretches.items + stretches.count && next->first == index) {
            APPEND(trend->arena, series->stretches, *next);
            next++;
        } else if (index && breaks[point->report] != breaks[point[-1].report]) {
            APPEND(trend->arena, series->stretches,
                   (struct trend_stretch){index, point->report, next[-1].unit, NULL,
                                          next[-1].steadiness, next[-1].flicker});
        }
    }
}

/* A CI service gives each job a new host, and breaking there would leave no line at all. */
void trend_break_at_moves(struct trend *trend)
{
    size_t moves = 0;
    EACH (report, trend->reports)
        moves += report->moved != NULL;
    if (moves > 1 && moves * 3 > trend->reports.count) {
        APPEND(trend->arena, trend->warnings,
               arena_printf(trend->arena,
                            "the host or kernel changes at %zu of %zu reports, so it is taken for "
                            "a pool of like machines, and does not break the lines",
                            moves, trend->reports.count));
        return;
    }
    size_t *breaks = moves ? NEW(trend->arena, size_t, trend->reports.count) : NULL;
    if (!breaks)
        return;
    for (size_t i = 1; i < trend->reports.count; i++) {
        struct trend_report *report = &trend->reports.items[i];
        report->unlike = report->unlike ? report->unlike : report->moved;
        breaks[i] = breaks[i - 1] + (report->unlike != NULL);
    }
    EACH (series, trend->series)
        break_series(trend, *series, breaks);
}

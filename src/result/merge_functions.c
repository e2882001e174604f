/* Adds up the functions of a merge's ranks, once their totals have been added. */
#include <string.h>

#include "base/text.h"
#include "result/function_profile.h"
#include "result/merge.h"
#include "result/ranks.h"

/* Whether any rank has a count of the event that it could not split by function. */
static bool is_whole_somewhere(const rank_report_list *ranks, const struct row *total)
{
    EACH (rank, *ranks)
        if (FIND(name, rank->unsplit_events, text_equal_nocase(*name, total->event)))
            return true;
    return false;
}

/* A function's row is no better than the total that it is a part of. */
static void append_parts(struct arena *arena, const row_list *parts, struct count_status flaw,
                         struct report *report)
{
    EACH (part, *parts) {
        struct row row = *part;
        if (flaw.code >= STATUS_PARTIAL && status_has_value(row.status.code))
            row.status = flaw;
        APPEND(arena, report->counts, row);
    }
}

/* Each rank draws its own period of sampling, and a total has the note of only one. */
static void qualify_note(struct arena *arena, const rank_report_list *ranks, struct row *total)
{
    const struct rank_report *first = ranks->items;
    const struct row *own = totals_next_match(&first->run.counts, total, &(size_t){0});
    if (!own || !own->note || !total->note || strcmp(own->note, total->note) != 0)
        return;
    EACH (rank, *ranks) {
        const struct row *other = totals_next_match(&rank->run.counts, total, &(size_t){0});
        if (other && other->note && strcmp(other->note, own->note) != 0) {
            total->note =
                arena_printf(arena, "%s, in %s", own->note, ranks_name(arena, &first->run.scope));
            return;
        }
    }
}

static bool all_have_functions(struct arena *arena, const rank_report_list *ranks,
                               struct report *report)
{
    struct rank_list lacking = {0};
    EACH (rank, *ranks)
        if (!rank->functions.count)
            rank_list_add_run(arena, &lacking, &rank->run);
    if (lacking.count && lacking.count < ranks->count)
        report_warn(arena, report,
                    arena_printf(arena, "the functions are left out, as there are none in %s",
                                 rank_list_text(arena, &lacking)));
    return !lacking.count;
}

void merge_add_up_functions(struct arena *arena, const rank_report_list *ranks,
                            struct report *report)
{
    static const struct count_status unsplit = {
        STATUS_PARTIAL, CAUSE_OTHER,
        "a lower bound: not every report could split this event by function"};
    if (!all_have_functions(arena, ranks, report))
        return;
    SCOPED_ARENA scratch = {0};
    rank_report_list by_function = {0};
    EACH (rank, *ranks) {
        struct rank_report copy = *rank;
        copy.run.counts = rank->functions;
        APPEND(&scratch, by_function, copy);
    }
    struct report sums = {.runs = report->runs, .hidden = report->hidden};
    merge_add_up(arena, &by_function, NULL, &sums);

    report->totals = report->counts;
    report->counts = (row_list){0};
    EACH (total, report->totals)
        qualify_note(arena, ranks, total);
    row_list *parts = NEW(&scratch, row_list, report->totals.count);
    for (size_t next = 0, next_total = 0; parts && next < sums.counts.count;) {
        const row_list event = rows_next_event(&sums.counts, &next);
        const struct row *total = totals_next_match(&report->totals, event.items, &next_total);
        if (total)
            parts[total - report->totals.items] = event;
    }
    for (size_t i = 0; parts && i < report->totals.count; i++) {
        const struct row *total = &report->totals.items[i];
        if (parts[i].count)
            append_parts(arena, &parts[i],
                         is_whole_somewhere(ranks, total) ? unsplit : total->status, report);
        else
            APPEND(arena, report->counts, *total);
    }
    functions_renumber(&scratch, report);
    arena->failed |= scratch.failed;
}

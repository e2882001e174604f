/* Adding up the rows of a merge's members. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "result/box_imbalance.h"
#include "result/merge.h"
#include "result/ranks.h"

/* These mean the same on every host, as the number of a CPU or a process does not. */
enum { LASTING_KEYS = 1U << SCOPE_CGROUP | 1U << SCOPE_REGION };

struct adder {
    struct arena *arena;
    const rank_report_list *members;
    const char *shortfall;
    struct report *report;
};

static struct scope lasting_scope(const struct row *row)
{
    struct scope scope = row->scope;
    scope.keys &= LASTING_KEYS;
    return scope;
}

static int compare_events(const struct rank_row *a, const struct rank_row *b)
{
    int order = a->row->event == b->row->event ? 0 : strcasecmp(a->row->event, b->row->event);
    order = order ? order : ORDER(a->row->is_metric, b->row->is_metric);
    return order ? order : ORDER(a->copy, b->copy);
}

static int compare_cells(const struct rank_row *a, const struct rank_row *b)
{
    const int order = compare_events(a, b);
    if (order || !((a->row->scope.keys | b->row->scope.keys) & LASTING_KEYS))
        return order;
    const struct scope scopes[] = {lasting_scope(a->row), lasting_scope(b->row)};
    return scope_compare(&scopes[0], &scopes[1]);
}

static int by_cell(const void *a, const void *b)
{
    int order = compare_cells(a, b);
    order = order
                ? order
                : ORDER(((const struct rank_row *)a)->member, ((const struct rank_row *)b)->member);
    order = order ? order : rank_rows_compare_places(a, b);
    return order ? order : rank_rows_by_position(a, b);
}

static int by_event_as_typed(const void *first, const void *second)
{
    const struct rank_rows *a = first;
    const struct rank_rows *b = second;
    int order = ORDER(a->first.row->is_metric, b->first.row->is_metric);
    order = order ? order : rank_rows_by_position(a->earliest, b->earliest);
    return order ? order : ORDER(a->items, b->items);
}

/* Even a simulated count is no longer that, since a gate would take it for the whole. */
static void mark_partial(struct row *total, const char *reason)
{
    if (status_has_value(total->status.code) && total->status.code != STATUS_PARTIAL)
        total->status = status_new(STATUS_PARTIAL, reason);
}

static bool has_sum(const struct row *row)
{
    return row_adds_up(row) && !row->is_averaged && !row->is_level;
}

/* A preset has another formula on each CPU. */
static bool mean_the_same(const struct rank_row *a, const struct rank_row *b)
{
    return strcmp(a->row->unit, b->row->unit) == 0 && a->row->is_ratio == b->row->is_ratio &&
           (rows_share_formula(a->row, b->row) || strcmp(a->member->cpu, b->member->cpu) != 0);
}

/* The weakest status, and whose it is. What can't be added has no total. */
static struct count_status judge(const struct adder *self, const struct rank_rows *cell)
{
    const struct rank_row *model = NULL;
    struct count_status status = {0};
    EACH (sample, *cell) {
        const struct row *row = sample->row;
        status = sample->is_covered ? status : status_weaker(status, row->status);
        if (!status_has_value(row->status.code))
            continue;
        model = model ? model : sample;
        const bool is_mixed =
            (row->status.code == STATUS_SIMULATED) != (model->row->status.code == STATUS_SIMULATED);
        if (is_mixed || !mean_the_same(sample, model))
            return status_new(STATUS_NOT_COUNTED,
                              is_mixed ? "some of its counts are simulated, and others real"
                                       : "the name means different things in the reports");
    }
    struct rank_list list = {0};
    const struct rank_report *last = NULL;
    bool is_shared = true;
    EACH (sample, *cell) {
        const bool is_so = sample->row->status.code == status.code;
        is_shared &= is_so;
        if (status.reason && is_so && sample->member != last)
            rank_list_add_run(self->arena, &list, &(last = sample->member)->run);
    }
    if (status.reason && !is_shared)
        status.reason =
            arena_printf(self->arena, "%s: %s", rank_list_text(self->arena, &list), status.reason);
    return status;
}

static size_t count_members(const struct rank_rows *cell)
{
    size_t count = 0;
    EACH (sample, *cell)
        count += sample == cell->items || sample->member != sample[-1].member;
    return count;
}

/* The report does not say which rows are hidden, so any part of a split count may be. */
static void mark_hidden(const struct adder *self, const struct rank_rows *cell, struct row *total)
{
    bool may_lack =
        scope_has(&total->scope, SCOPE_REGION) && count_members(cell) < self->members->count;
    EACH (sample, *cell)
        may_lack |= sample->row->scope.keys != total->scope.keys && sample->member->hidden;
    if (may_lack)
        mark_partial(total, "a lower bound: --cutoff may have hidden some of its parts");
}

/* A region that a rank never entered leaves no hole in the total. */
static void mark_absences(const struct adder *self, const struct rank_rows *cell, struct row *total)
{
    struct arena *arena = self->arena;
    const struct rank_row *sample = cell->items;
    struct rank_list absent = {0};
    if (scope_has(&total->scope, SCOPE_REGION)) {
        if (!cell->is_event_in_all)
            mark_partial(total,
                         arena_printf(arena, "the event lists differ: '%s' is not in every %s",
                                      total->event, ranks_noun(self->report)));
        return;
    }
    EACH (member, *self->members) {
        if (sample == cell->items + cell->count || sample->member != member)
            rank_list_add_run(arena, &absent, &member->run);
        while (sample < cell->items + cell->count && sample->member == member)
            sample++;
    }
    if (!absent.count)
        return;
    const char *reason = arena_printf(arena, "the event lists differ: '%s' is not in %s",
                                      total->event, rank_list_text(arena, &absent));
    mark_partial(total, reason);
    if (!total->stands_in_for)
        report_warn(arena, self->report, reason);
}

/* A member's figure is the sum, or else the mean, of its CPUs or the like. */
static struct over_ranks add_members(const struct rank_rows *cell, struct row *total)
{
    const bool adds = has_sum(total);
    struct over_ranks figures = {0};
    value_t value = 0;
    value_t raw = 0;
    size_t parts = 0;
    EACH (sample, *cell) {
        const struct row *row = sample->row;
        if (!sample->is_covered) {
            value += row->value;
            raw += row->raw;
            parts++;
            total->enabled_ns += row->enabled_ns;
            total->running_ns += row->running_ns;
            total->domain |= row->domain;
            total->is_narrowed |= row->is_narrowed;
        }
        const bool is_last =
            sample + 1 == cell->items + cell->count || sample[1].member != sample->member;
        if (!is_last || !parts)
            continue;
        ranks_add_figure(&figures, &sample->member->run.scope, adds ? value : value / parts);
        total->raw += adds ? raw : raw / parts;
        value = raw = 0;
        parts = 0;
    }
    total->value = adds ? figures.sum : figures.mean;
    total->raw /= adds ? 1 : figures.n;
    return figures;
}

static const struct calls *add_calls(struct arena *arena, const struct rank_rows *cell)
{
    struct calls *all = cell->first.row->calls ? NEW(arena, struct calls, 1) : NULL;
    EACH (sample, *cell) {
        const struct calls *calls = sample->row->calls;
        if (all && calls)
            *all = calls_merged(*all, *calls);
    }
    return all;
}

static struct row make_total(const struct adder *self, const struct rank_rows *cell)
{
    struct arena *arena = self->arena;
    const struct row *model = cell->first.row;
    const bool is_whole = rank_rows_mark_covered(cell);
    struct row total = {.event = model->event,
                        .scope = lasting_scope(model),
                        .status = judge(self, cell),
                        .unit = model->unit,
                        .stands_in_for = model->stands_in_for,
                        .formula = model->formula,
                        .is_metric = model->is_metric,
                        .is_ratio = model->is_ratio,
                        .subtracts = model->subtracts,
                        .is_averaged = model->is_averaged,
                        .is_level = model->is_level,
                        .is_cpu_time = model->is_cpu_time,
                        .calls = add_calls(arena, cell),
                        .is_socket_wide = model->is_socket_wide};
    const struct over_ranks figures = add_members(cell, &total);
    bool has_covered = false;
    EACH (sample, *cell) {
        total.note = total.note ? total.note : sample->row->note;
        has_covered |= sample->is_covered;
        if (!sample->is_covered && sample->row->domain != total.domain)
            mark_partial(&total, "the reports count it at different privilege levels");
    }
    mark_absences(self, cell, &total);
    if (self->report->hidden)
        mark_hidden(self, cell, &total);
    if (self->shortfall)
        mark_partial(&total, self->shortfall);
    if (!is_whole)
        mark_partial(&total,
                     "a lower bound: reports from one host count other CPUs, sockets, "
                     "tasks or times, which may overlap. -A or --per-socket tells places apart");
    if (has_covered)
        row_add_note(arena, &total,
                     "taken once for each host, from the report that ran the longest");
    if (!has_sum(&total))
        row_add_note(
            arena, &total,
            arena_printf(arena, "the mean over %ss, as it has no sum", ranks_noun(self->report)));
    struct over_ranks *kept = NEW(arena, struct over_ranks, 1);
    if (kept && status_has_value(total.status.code))
        total.over_ranks = memcpy(kept, &figures, sizeof figures);
    return total;
}

/* The ratio of the totals. Each divisor is got back from its quotient, which a 0 does not allow. */
static void add_ratio(const struct adder *self, const struct rank_rows *cell, struct row *total)
{
    struct shadow_metric ratio = cell->first.row->shadow;
    total->shadow = (struct shadow_metric){0};
    if (!ratio.name || !status_has_value(total->status.code))
        return;
    value_t divisor = 0;
    ratio.status = total->status;
    EACH (sample, *cell) {
        if (sample->is_covered)
            continue;
        const struct shadow_metric *own = &sample->row->shadow;
        if (!own->name || (own->value <= 0 && total->value > 0))
            return;
        ratio.status = status_weaker(ratio.status, own->status);
        divisor += own->value > 0 ? sample->row->value / own->value : 0;
    }
    ratio.value = divisor > 0 ? total->value / divisor : 0;
    /* That divisor is the elapsed time, which a member has once however many rows it has. */
    if (total->is_cpu_time && total->over_ranks) {
        const struct rank_report *last = NULL;
        value_t elapsed_ns = 0;
        EACH (sample, *cell)
            if (!sample->is_covered && sample->member != last)
                elapsed_ns += (last = sample->member)->run.elapsed_ns;
        ratio.value = elapsed_ns > 0 ? total->value / elapsed_ns : 0;
        ratio.unit = arena_printf(self->arena, "%s each", ratio.unit);
    }
    total->shadow = ratio;
}

/* In order of cell, and then of member. */
static struct rank_rows gather_samples(struct arena *scratch, const rank_report_list *members)
{
    struct rank_rows all = {0};
    size_t count = 0;
    EACH (member, *members)
        count += member->run.counts.count;
    all.items = count ? NEW(scratch, struct rank_row, count) : NULL;
    if (!all.items)
        return all;
    EACH (member, *members) {
        struct rank_row *own = all.items + all.count;
        const row_list *rows = &member->run.counts;
        /* A machine's imbalance is given, and is not the mean of its sockets'. */
        EACH (row, *rows)
            if (!(box_imbalance_is_metric(row) && row->scope.keys))
                all.items[all.count++] = (struct rank_row){.member = member, .row = row};
        qsort(own, (size_t)(all.items + all.count - own), sizeof *own, by_cell);
        for (struct rank_row *at = own + 1; at < all.items + all.count; at++)
            if (!compare_events(&(struct rank_row){.row = at[-1].row}, at) &&
                !rank_rows_compare_places(at, at - 1))
                at->copy = at[-1].copy + 1;
    }
    SORT(all, by_cell);
    return all;
}

void merge_add_up(struct arena *arena, const rank_report_list *members, const char *shortfall,
                  struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct adder self = {arena, members, shortfall, report};
    const struct rank_rows all = gather_samples(&scratch, members);
    ARRAY(struct rank_rows) cells = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && !compare_cells(&all.items[first], &all.items[end]))
            end++;
        APPEND(&scratch, cells,
               (struct rank_rows){all.items + first, end - first, .first = all.items[first]});
    }
    for (size_t first = 0, end = 0; first < cells.count; first = end) {
        const struct rank_row *earliest = cells.items[first].items;
        bool is_in_all = false;
        for (; end < cells.count && !compare_events(cells.items[end].items, earliest); end++) {
            if (rank_rows_by_position(cells.items[end].items, earliest) < 0)
                earliest = cells.items[end].items;
            is_in_all |= count_members(&cells.items[end]) == members->count;
        }
        for (size_t i = first; i < end; i++) {
            cells.items[i].earliest = earliest;
            cells.items[i].is_event_in_all = is_in_all;
        }
    }
    SORT(cells, by_event_as_typed);
    EACH (cell, cells) {
        struct row total = make_total(&self, cell);
        add_ratio(&self, cell, &total);
        APPEND(arena, report->counts, total);
    }
    arena->failed |= scratch.failed;
}

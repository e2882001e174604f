/* Adding up the rows of a merge's members. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/cpuset.h"
#include "result/merge.h"
#include "result/ranks.h"

/* These mean the same on every host, as the number of a CPU or a process does not. */
enum { LASTING_KEYS = 1U << SCOPE_CGROUP | 1U << SCOPE_REGION };

/* One row of one member. */
struct sample {
    const struct member *member;
    const struct row *row;
    const struct metric *beside; /* or NULL */
    uint32_t copy;               /* from 0, for an event that was typed twice */
    bool is_covered;             /* by another member's count of the same CPUs or sockets */
};

/* The samples of one total. */
struct cell {
    struct sample *items;
    size_t count;
    struct sample first; /* by member, and then as typed */
};

struct adder {
    struct arena *arena;
    const member_list *members;
    const char *shortfall;
    struct report *report;
};

static struct scope lasting_scope(const struct row *row)
{
    struct scope scope = row->scope;
    scope.keys &= LASTING_KEYS;
    return scope;
}

static int compare_events(const struct row *a, const struct row *b)
{
    int order = a->event == b->event ? 0 : strcasecmp(a->event, b->event);
    order = order ? order : ORDER(a->is_metric, b->is_metric);
    if (order || !((a->scope.keys | b->scope.keys) & LASTING_KEYS))
        return order;
    const struct scope scopes[] = {lasting_scope(a), lasting_scope(b)};
    return scope_compare(&scopes[0], &scopes[1]);
}

static int compare_places(const struct sample *a, const struct sample *b)
{
    return a->row->scope.keys | b->row->scope.keys ? scope_compare(&a->row->scope, &b->row->scope)
                                                   : 0;
}

static int by_position(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;
    return a->member != b->member ? ORDER(a->member, b->member) : ORDER(a->row, b->row);
}

static int compare_cells(const struct sample *a, const struct sample *b)
{
    const int order = compare_events(a->row, b->row);
    return order ? order : ORDER(a->copy, b->copy);
}

static int by_cell(const void *a, const void *b)
{
    int order = compare_cells(a, b);
    order = order ? order
                  : ORDER(((const struct sample *)a)->member, ((const struct sample *)b)->member);
    order = order ? order : compare_places(a, b);
    return order ? order : by_position(a, b);
}

static int by_first(const void *first, const void *second)
{
    const struct sample *a = &((const struct cell *)first)->first;
    const struct sample *b = &((const struct cell *)second)->first;
    const int order = ORDER(a->row->is_metric, b->row->is_metric);
    return order ? order : by_position(a, b);
}

/* Whether it counts all that ran on some CPUs or sockets, and not only the member's own tasks. */
static bool is_of_host(const struct sample *sample)
{
    return sample->row->is_socket_wide || sample->member->cpus;
}

static int compare_sites(const struct sample *a, const struct sample *b)
{
    int order = ORDER(is_of_host(a), is_of_host(b));
    order = order ? order
                  : strcmp(a->member->run.scope.values[SCOPE_HOST].text,
                           b->member->run.scope.values[SCOPE_HOST].text);
    return order ? order : compare_places(a, b);
}

/* At a site, the one that has a value and ran the longest saw the most. */
static int by_site(const void *first, const void *second)
{
    const struct sample *a = first;
    const struct sample *b = second;
    int order = compare_sites(a, b);
    order = order ? order
                  : ORDER(status_has_value(b->row->verdict.status),
                          status_has_value(a->row->verdict.status));
    order = order ? order : ORDER(b->member->run.elapsed_ns, a->member->run.elapsed_ns);
    return order ? order : by_position(a, b);
}

/* Starts are known to the second, rounded down. */
static bool ended_before(const struct member *a, const struct member *b)
{
    return a->started + 2 + (time_t)((a->run.elapsed_ns + a->run.paused_ns) / NS_PER_SECOND) <=
           b->started;
}

/* Marks it if taken has some of its CPUs, and else adds them. False if it has some but not all. */
static bool cover_cpus(struct sample *sample, struct cpuset *taken)
{
    struct cpuset own = {0};
    struct error error;
    int shared = 0;
    const bool is_known =
        cpuset_parse(&own, (struct place){.text = sample->member->cpus}, NULL, &error);
    EACH_CPU (cpu, &own)
        shared += cpuset_has(taken, cpu);
    sample->is_covered = shared > 0;
    if (!shared)
        EACH_CPU (cpu, &own)
            cpuset_add(taken, cpu);
    return is_known && (!shared || shared == cpuset_count(&own));
}

/* Marks the samples of one site that another covers. False if they hold counts that it lacks. */
static bool cover_site(struct sample *first, const struct sample *end)
{
    const struct row *row = first->row;
    const char *cpus = first->member->cpus;
    const bool is_one_place = row->is_socket_wide ? scope_has(&row->scope, SCOPE_SOCKET)
                                                  : scope_has(&row->scope, SCOPE_CPU);
    struct cpuset taken = {0};
    bool is_whole = !cpus || cover_cpus(first, &taken);
    for (struct sample *sample = first + 1; sample < end; sample++) {
        const char *own = sample->member->cpus;
        sample->is_covered = true;
        if (!is_one_place && cpus && (!own || strcmp(own, cpus) != 0))
            is_whole &= own && !row->is_socket_wide && cover_cpus(sample, &taken);
        is_whole &= !sample->is_covered || !(ended_before(sample->member, first->member) ||
                                             ended_before(first->member, sample->member));
    }
    return is_whole;
}

static bool cover(const struct cell *cell)
{
    bool has_any = false;
    bool is_whole = true;
    EACH (sample, *cell)
        has_any |= is_of_host(sample);
    if (!has_any)
        return true;
    const struct sample *last = cell->items + cell->count;
    qsort(cell->items, cell->count, sizeof *cell->items, by_site);
    for (struct sample *first = cell->items, *end = first; first < last; first = end) {
        while (end < last && !compare_sites(first, end))
            end++;
        if (is_of_host(first) && end - first > 1)
            is_whole &= cover_site(first, end);
    }
    qsort(cell->items, cell->count, sizeof *cell->items, by_position);
    return is_whole;
}

static void add_note(struct arena *arena, struct row *row, const char *note)
{
    row->note = row->note ? arena_printf(arena, "%s; %s", row->note, note) : note;
}

/* Even a simulated count is no longer that, since a gate would take it for the whole. */
static void mark_partial(struct row *total, const char *reason)
{
    if (status_has_value(total->verdict.status) && total->verdict.status != STATUS_PARTIAL)
        total->verdict = (struct verdict){STATUS_PARTIAL, reason};
}

static bool has_sum(const struct row *row)
{
    return row_adds_up(row) && !row->is_averaged && !row->is_level;
}

/* The weakest status, and whose it is. What can't be added has no total. */
static struct verdict judge(const struct adder *self, const struct cell *cell)
{
    const struct row *model = NULL;
    struct verdict verdict = {0};
    EACH (sample, *cell) {
        const struct row *row = sample->row;
        verdict = sample->is_covered ? verdict : verdict_weaker(verdict, row->verdict);
        if (!status_has_value(row->verdict.status))
            continue;
        model = model ? model : row;
        const bool is_mixed = (row->verdict.status == STATUS_SIMULATED) !=
                              (model->verdict.status == STATUS_SIMULATED);
        if (is_mixed || strcmp(row->unit, model->unit) != 0 ||
            (row->formula && model->formula && has_sum(row) != has_sum(model)))
            return (struct verdict){STATUS_NOT_COUNTED,
                                    is_mixed ? "some of its counts are simulated, and others real"
                                             : "the name means different things in the reports"};
    }
    struct roll roll = {0};
    const struct member *last = NULL;
    bool is_shared = true;
    EACH (sample, *cell) {
        const bool is_so = sample->row->verdict.status == verdict.status;
        is_shared &= is_so;
        if (verdict.reason && is_so && sample->member != last)
            roll_add_run(self->arena, &roll, &(last = sample->member)->run);
    }
    if (verdict.reason && !is_shared)
        verdict.reason =
            arena_printf(self->arena, "%s: %s", roll_text(self->arena, &roll), verdict.reason);
    return verdict;
}

/* A region that a rank never entered leaves no hole in the total. */
static void mark_absences(const struct adder *self, const struct cell *cell, struct row *total)
{
    struct arena *arena = self->arena;
    const struct sample *sample = cell->items;
    struct roll absent = {0};
    if (scope_has(&total->scope, SCOPE_REGION))
        return;
    EACH (member, *self->members) {
        if (sample == cell->items + cell->count || sample->member != member)
            roll_add_run(arena, &absent, &member->run);
        while (sample < cell->items + cell->count && sample->member == member)
            sample++;
    }
    if (!absent.count)
        return;
    const char *reason = arena_printf(arena, "the event lists differ: '%s' is not in %s",
                                      total->event, roll_text(arena, &absent));
    mark_partial(total, reason);
    if (!total->stands_in_for)
        report_warn(arena, self->report, reason);
}

/* A member's figure is the sum, or else the mean, of its CPUs or the like. */
static struct over_ranks add_members(const struct cell *cell, struct row *total)
{
    const bool adds = has_sum(total);
    struct over_ranks figures = {0};
    amount value = 0;
    amount raw = 0;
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

static struct row make_total(const struct adder *self, const struct cell *cell)
{
    struct arena *arena = self->arena;
    const struct row *model = cell->first.row;
    const bool is_whole = cover(cell);
    struct row total = {.event = model->event,
                        .scope = lasting_scope(model),
                        .verdict = judge(self, cell),
                        .unit = model->unit,
                        .stands_in_for = model->stands_in_for,
                        .formula = model->formula,
                        .is_metric = model->is_metric,
                        .is_averaged = model->is_averaged,
                        .is_level = model->is_level,
                        .is_cpu_time = model->is_cpu_time,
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
    if (self->shortfall)
        mark_partial(&total, self->shortfall);
    if (!is_whole)
        mark_partial(&total, "a lower bound: reports from one host count other CPUs, sockets or "
                             "times, which may overlap. -A or --per-socket tells places apart");
    if (has_covered)
        add_note(arena, &total, "taken once for each host, from the report that ran the longest");
    if (!has_sum(&total))
        add_note(
            arena, &total,
            arena_printf(arena, "the mean over %ss, as it has no sum", ranks_noun(self->report)));
    struct over_ranks *kept = NEW(arena, struct over_ranks, 1);
    if (kept && status_has_value(total.verdict.status))
        total.over_ranks = memcpy(kept, &figures, sizeof figures);
    return total;
}

/* The ratio of the totals. Each divisor is got back from its quotient, which a 0 does not allow. */
static void add_ratio(const struct adder *self, const struct cell *cell, const struct row *total)
{
    struct report *report = self->report;
    if (!cell->first.beside || !status_has_value(total->verdict.status))
        return;
    struct metric ratio = *cell->first.beside;
    amount divisor = 0;
    ratio.verdict = total->verdict;
    EACH (sample, *cell) {
        if (sample->is_covered)
            continue;
        if (!sample->beside || (sample->beside->value <= 0 && total->value > 0))
            return;
        ratio.verdict = verdict_weaker(ratio.verdict, sample->beside->verdict);
        divisor += sample->beside->value > 0 ? sample->row->value / sample->beside->value : 0;
    }
    ratio.value = divisor > 0 ? total->value / divisor : 0;
    /* That divisor is the elapsed time, which a member has once however many rows it has. */
    if (total->is_cpu_time && total->over_ranks) {
        const struct member *last = NULL;
        amount elapsed_ns = 0;
        EACH (sample, *cell)
            if (!sample->is_covered && sample->member != last)
                elapsed_ns += (last = sample->member)->run.elapsed_ns;
        ratio.value = elapsed_ns > 0 ? total->value / elapsed_ns : 0;
        ratio.unit = arena_printf(self->arena, "%s each", ratio.unit);
    }
    ratio.scope = total->scope;
    ratio.row = report->counts.count;
    APPEND(self->arena, report->metrics, ratio);
}

/* In order of cell, and then of member. */
static struct cell gather_samples(struct arena *scratch, const member_list *members)
{
    struct cell all = {0};
    size_t count = 0;
    EACH (member, *members)
        count += member->run.counts.count;
    all.items = count ? NEW(scratch, struct sample, count) : NULL;
    if (!all.items)
        return all;
    EACH (member, *members) {
        struct sample *own = all.items + all.count;
        EACH (row, member->run.counts)
            all.items[all.count++] = (struct sample){member, .row = row};
        EACH (ratio, member->run.metrics)
            own[ratio->row].beside = ratio;
        qsort(own, member->run.counts.count, sizeof *own, by_cell);
        for (struct sample *at = own + 1; at < all.items + all.count; at++)
            if (!compare_events(at->row, at[-1].row) && !compare_places(at, at - 1))
                at->copy = at[-1].copy + 1;
    }
    qsort(all.items, all.count, sizeof *all.items, by_cell);
    return all;
}

void merge_add_up(struct arena *arena, const member_list *members, const char *shortfall,
                  struct report *report)
{
    SCOPED_ARENA scratch = {0};
    const struct adder self = {arena, members, shortfall, report};
    const struct cell all = gather_samples(&scratch, members);
    ARRAY(struct cell) cells = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && !compare_cells(&all.items[first], &all.items[end]))
            end++;
        APPEND(&scratch, cells, (struct cell){all.items + first, end - first, all.items[first]});
    }
    if (cells.count)
        qsort(cells.items, cells.count, sizeof *cells.items, by_first);
    EACH (cell, cells) {
        const struct row total = make_total(&self, cell);
        add_ratio(&self, cell, &total);
        APPEND(arena, report->counts, total);
    }
    arena->failed |= scratch.failed;
}

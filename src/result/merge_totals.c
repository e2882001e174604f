/* Adds up the rows of a merge's ranks, into one total for each event and portable scope. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "result/box_imbalance.h"
#include "result/calls.h"
#include "result/likeness.h"
#include "result/merge.h"
#include "result/ranks.h"
#include "result/threshold.h"
#include "result/topdown.h"

/* A cgroup, region or function means the same on every host, unlike a CPU's or a task's number. */
enum { PORTABLE_KEYS = 1U << SCOPE_CGROUP | 1U << SCOPE_REGION | SCOPE_CODE_KEYS };

struct rank_adder {
    struct arena *arena;
    const rank_report_list *ranks;
    const char *flaw;
    bool lacks_regions; /* only some of the ranks were counted with --regions */
    struct report *report;
    struct path_index paths;
};

/* The box of a top-down tree is a kind of core, and each kind has a tree of its own. */
static uint32_t portable_keys(const struct row *row)
{
    const bool is_of_tree = row->tree.level || row_is_topdown_cycles(row);
    return row->scope.keys & (PORTABLE_KEYS | (is_of_tree ? 1U << SCOPE_BOX : 0));
}

static struct scope portable_scope(const struct row *row)
{
    struct scope scope = row->scope;
    scope.keys = portable_keys(row);
    return scope;
}

static int compare_events(const struct rank_row *a, const struct rank_row *b)
{
    int order = a->row->event == b->row->event ? 0 : strcasecmp(a->row->event, b->row->event);
    order = order ? order : ORDER(a->row->is_metric, b->row->is_metric);
    return order ? order : ORDER(a->copy, b->copy);
}

static int compare_totals(const struct rank_row *a, const struct rank_row *b)
{
    const int order = compare_events(a, b);
    if (order || !(portable_keys(a->row) | portable_keys(b->row)))
        return order;
    const struct scope scopes[] = {portable_scope(a->row), portable_scope(b->row)};
    return scope_compare(&scopes[0], &scopes[1]);
}

static int by_total(const void *first, const void *second)
{
    const struct rank_row *a = first;
    const struct rank_row *b = second;
    int order = compare_totals(a, b);
    order = order ? order : ORDER(a->rank, b->rank);
    order = order ? order : scope_compare(&a->row->scope, &b->row->scope);
    return order ? order : ORDER(a->row, b->row);
}

static int by_event_as_typed(const void *first, const void *second)
{
    const struct rank_rows *a = first;
    const struct rank_rows *b = second;
    int order = ORDER(a->first.row->is_metric, b->first.row->is_metric);
    order = order ? order : rank_rows_by_position(a->earliest, b->earliest);
    return order ? order : ORDER(a->items, b->items);
}

/* A simulated total becomes partial too, or a gate would take it for the whole count. */
static void mark_partial(struct row *total, const char *reason)
{
    if (status_has_value(total->status.code) && total->status.code != STATUS_PARTIAL)
        total->status = status_new(STATUS_PARTIAL, reason);
}

static bool has_sum(const struct row *row)
{
    return row_adds_up(row) && !row->is_averaged && !row->is_level;
}

/* Gives the weakest status, with the ranks that have it. Unlike counts get no total. */
static struct count_status total_status(const struct rank_adder *self,
                                        const struct rank_rows *inputs)
{
    const struct rank_row *model = NULL;
    struct count_status status = {0};
    EACH (input, *inputs) {
        const struct row *row = input->row;
        status = input->is_covered ? status : status_weaker(status, row->status);
        if (!status_has_value(row->status.code))
            continue;
        model = model ? model : input;
        const char *why = rows_mismatch(row, model->row, input->rank->cpu, model->rank->cpu);
        if (!why && row->is_ratio != model->row->is_ratio)
            why = "only one is a ratio";
        if (!why && !rows_share_filter(row, model->row))
            why = "their filters differ";
        if (why)
            return status_new(
                STATUS_NOT_COUNTED,
                arena_printf(self->arena, "two reports' counts can't be added: %s", why));
    }
    struct rank_list list = {0};
    const struct rank_report *last = NULL;
    bool is_shared = true;
    EACH (input, *inputs) {
        if (input->row->status.code != status.code) {
            is_shared = false;
        } else if (status.reason && input->rank != last) {
            rank_list_add_run(self->arena, &list, &input->rank->run);
            last = input->rank;
        }
    }
    if (status.reason && !is_shared)
        status.reason =
            arena_printf(self->arena, "%s: %s", rank_list_text(self->arena, &list), status.reason);
    return status;
}

static size_t count_ranks(const struct rank_rows *inputs)
{
    size_t count = 0;
    EACH (input, *inputs)
        count += input == inputs->items || input->rank != input[-1].rank;
    return count;
}

/* A total is partial if a rank lacks its event, but not if a rank never entered its region. */
static void mark_absences(const struct rank_adder *self, const struct rank_rows *inputs,
                          struct row *total)
{
    struct arena *arena = self->arena;
    const struct rank_row *input = inputs->items;
    struct rank_list absent = {0};
    if (row_is_of_function(total))
        return; /* merge_add_up_functions() gives it the flaws of its event's total */
    if (scope_has(&total->scope, SCOPE_REGION)) {
        if (!inputs->is_event_in_all)
            mark_partial(total,
                         arena_printf(arena, "the event lists differ: '%s' is not in every %s",
                                      total->event, ranks_noun(self->report)));
        if (self->lacks_regions)
            mark_partial(
                total, arena_printf(arena, "a lower bound: not every %s was counted with --regions",
                                    ranks_noun(self->report)));
        return;
    }
    EACH (rank, *self->ranks) {
        if (input == inputs->items + inputs->count || input->rank != rank)
            rank_list_add_run(arena, &absent, &rank->run);
        while (input < inputs->items + inputs->count && input->rank == rank)
            input++;
    }
    if (!absent.count)
        return;
    const char *reason = arena_printf(arena, "the event lists differ: '%s' is not in %s",
                                      total->event, rank_list_text(arena, &absent));
    mark_partial(total, reason);
    if (!total->stands_in_for)
        report_warn(arena, self->report, reason);
}

/* Sets the total's values. A rank's value is the sum, or else the mean, of its own rows. */
static struct over_ranks add_ranks(const struct rank_rows *inputs, struct row *total)
{
    const bool adds = has_sum(total);
    struct over_ranks over_ranks = {0};
    value_t value = 0;
    value_t raw = 0;
    size_t parts = 0;
    EACH (input, *inputs) {
        const struct row *row = input->row;
        if (!input->is_covered) {
            value += row->value;
            raw += row->raw;
            parts++;
            total->enabled_ns += row->enabled_ns;
            total->running_ns += row->running_ns;
            total->standard_error = MAX(total->standard_error, row->standard_error);
            total->domain |= row->domain;
            total->is_narrowed |= row->is_narrowed;
        }
        const bool is_last =
            input + 1 == inputs->items + inputs->count || input[1].rank != input->rank;
        if (!is_last || !parts)
            continue;
        over_ranks_add(&over_ranks, &input->rank->run.scope, adds ? value : value / parts);
        total->raw += adds ? raw : raw / parts;
        value = raw = 0;
        parts = 0;
    }
    total->value = adds ? over_ranks.sum : over_ranks.mean;
    total->raw /= adds ? 1 : over_ranks.n;
    if (total->is_peak)
        total->value = total->raw = over_ranks.max;
    return over_ranks;
}

/* A rank without a function's row spent nothing in it, which its minimum and mean must show. */
static void add_absent_ranks(const struct rank_adder *self, const struct rank_rows *inputs,
                             struct over_ranks *over_ranks)
{
    const struct rank_row *input = inputs->items;
    const struct rank_row *end = inputs->items + inputs->count;
    EACH (rank, *self->ranks) {
        if (input == end || input->rank != rank)
            over_ranks_add(over_ranks, &rank->run.scope, 0);
        while (input < end && input->rank == rank)
            input++;
    }
}

/* The ranks' samples are independent, so the margins on each side add in quadrature. */
static const struct sample_interval *total_interval(struct arena *arena,
                                                    const struct rank_rows *inputs, value_t total)
{
    value_t below = 0;
    value_t above = 0;
    EACH (input, *inputs) {
        const struct row *row = input->row;
        struct sample_interval own;
        if (input->is_covered || !row_interval(row, &own))
            continue;
        below += (row->value - own.low) * (row->value - own.low);
        above += (own.high - row->value) * (own.high - row->value);
    }
    struct sample_interval *interval =
        below + above > 0 ? NEW(arena, struct sample_interval, 1) : NULL;
    if (interval)
        *interval = (struct sample_interval){total - __builtin_sqrt((double)below),
                                             total + __builtin_sqrt((double)above)};
    return interval;
}

static const struct calls *total_calls(const struct rank_adder *self,
                                       const struct rank_rows *inputs, const struct row *total)
{
    SCOPED_ARENA scratch = {0};
    calls_input_list list = {0};
    EACH (input, *inputs)
        APPEND(&scratch, list,
               (struct calls_input){input->row, &input->rank->run.scope, input->is_covered});
    self->arena->failed |= scratch.failed;
    return calls_combine(self->arena, &self->paths, &list,
                         (struct calls_rule){.has_sum = has_sum(total)});
}

static struct row make_total(const struct rank_adder *self, const struct rank_rows *inputs)
{
    struct arena *arena = self->arena;
    const struct row *model = inputs->first.row;
    const bool is_whole = rank_rows_mark_covered(inputs);
    struct row total = {.event = model->event,
                        .scope = portable_scope(model),
                        .status = total_status(self, inputs),
                        .unit = model->unit,
                        .stands_in_for = model->stands_in_for,
                        .spec = model->spec,
                        .filter = model->filter,
                        .formula = model->formula,
                        .operands = model->operands,
                        .is_metric = model->is_metric,
                        .is_ratio = model->is_ratio,
                        .subtracts = model->subtracts,
                        .is_averaged = model->is_averaged,
                        .is_level = model->is_level,
                        .is_peak = model->is_peak,
                        .is_cpu_time = model->is_cpu_time,
                        .is_socket_wide = model->is_socket_wide,
                        .is_operand = model->is_operand,
                        .tree = model->tree,
                        .threshold_limit = model->threshold_limit};
    struct over_ranks over_ranks = add_ranks(inputs, &total);
    if (row_is_of_function(&total) && has_sum(&total)) {
        add_absent_ranks(self, inputs, &over_ranks);
        total.sampled = total_interval(arena, inputs, total.value);
    }
    bool has_covered = false;
    /* A report does not say which rows --cutoff hid, so any split count may lack a part. */
    bool may_lack_part = (scope_has(&total.scope, SCOPE_REGION) || row_is_of_function(&total)) &&
                         count_ranks(inputs) < self->ranks->count;
    total.calls = model->calls ? total_calls(self, inputs, &total) : NULL;
    struct threshold_tally verdicts = {0};
    EACH (input, *inputs) {
        threshold_tally_add(&verdicts, input->row);
        total.note = total.note ? total.note : input->row->note;
        has_covered |= input->is_covered;
        may_lack_part |= input->row->scope.keys != total.scope.keys && input->rank->hidden;
        if (!input->is_covered && input->row->domain != total.domain)
            mark_partial(&total, "the reports count this event at different privilege levels");
    }
    total.threshold = threshold_of_mean(&verdicts, &total);
    mark_absences(self, inputs, &total);
    if (self->report->hidden && may_lack_part)
        mark_partial(&total, "a lower bound: --cutoff may have hidden some of its parts");
    if (self->flaw)
        mark_partial(&total, self->flaw);
    if (!is_whole)
        mark_partial(&total,
                     "a lower bound: reports from one host count other CPUs, sockets, "
                     "tasks or times, which may overlap. -A or --per-socket shows which ones do");
    if (has_covered)
        row_add_note(arena, &total,
                     "taken once for each host, from the report that ran the longest");
    if (!has_sum(&total))
        row_add_note(arena, &total,
                     arena_printf(arena, "the %s over %ss, as this value has no sum",
                                  total.is_peak ? "greatest" : "mean", ranks_noun(self->report)));
    struct over_ranks *kept = NEW(arena, struct over_ranks, 1);
    if (kept && status_has_value(total.status.code))
        total.over_ranks = memcpy(kept, &over_ranks, sizeof over_ranks);
    return total;
}

/*
 * Gives the shadow metric of a total. Rows don't keep their divisors, so each is recovered as the
 * count over its ratio. A ratio of 0 hides its divisor, and the total then has no shadow metric.
 */
static struct shadow_metric total_shadow(struct arena *arena, const struct rank_rows *inputs,
                                         const struct row *total)
{
    struct shadow_metric ratio = inputs->first.row->shadow;
    if (!ratio.name || !status_has_value(total->status.code))
        return (struct shadow_metric){0};
    const struct rank_report *last = NULL;
    value_t divisor = 0;
    ratio.status = total->status;
    EACH (input, *inputs) {
        if (input->is_covered)
            continue;
        const struct shadow_metric *own = &input->row->shadow;
        if (!own->name || (own->value <= 0 && total->value > 0))
            return (struct shadow_metric){0};
        ratio.status = status_weaker(ratio.status, own->status);
        /* A run's CPU time is divided by its elapsed time, once for all of a rank's rows. */
        if (total->is_cpu_time && !total->calls)
            divisor += input->rank != last ? input->rank->run.elapsed_ns : 0;
        else if (own->value > 0)
            divisor += input->row->value / own->value;
        last = input->rank;
    }
    ratio.value = divisor > 0 ? total->value / divisor : 0;
    if (total->is_cpu_time)
        ratio.unit = arena_printf(arena, "%s each", ratio.unit);
    return ratio;
}

/* Lists the rows of all ranks, sorted by the total that they belong to, and then by rank. */
static struct rank_rows gather_rows(struct arena *scratch, const rank_report_list *ranks)
{
    struct rank_rows all = {0};
    size_t count = 0;
    EACH (rank, *ranks)
        count += rank->run.counts.count;
    all.items = count ? NEW(scratch, struct rank_row, count) : NULL;
    if (!all.items)
        return all;
    EACH (rank, *ranks) {
        struct rank_row *own = all.items + all.count;
        const row_list *rows = &rank->run.counts;
        /* Only a whole machine's imbalance is merged, as it is not the mean of its sockets'. */
        EACH (row, *rows)
            if (!(box_imbalance_is_metric(row) && row->scope.keys))
                all.items[all.count++] = (struct rank_row){.rank = rank, .row = row};
        qsort(own, (size_t)(all.items + all.count - own), sizeof *own, by_total);
        for (struct rank_row *at = own + 1; at < all.items + all.count; at++)
            if (!compare_events(&(struct rank_row){.row = at[-1].row}, at) &&
                !scope_compare(&at->row->scope, &at[-1].row->scope))
                at->copy = at[-1].copy + 1;
    }
    SORT(all, by_total);
    return all;
}

void merge_add_up(struct arena *arena, const rank_report_list *ranks, const char *flaw,
                  struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct rank_adder self = {arena, ranks, flaw, .report = report};
    self.lacks_regions =
        FIND(rank, *ranks, rank->counts_regions) && FIND(rank, *ranks, !rank->counts_regions);
    EACH (rank, *ranks)
        path_index_add(&scratch, &self.paths, &rank->run.counts);
    path_index_number(&self.paths);
    const struct rank_rows all = gather_rows(&scratch, ranks);
    ARRAY(struct rank_rows) totals = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && !compare_totals(&all.items[first], &all.items[end]))
            end++;
        APPEND(&scratch, totals,
               (struct rank_rows){all.items + first, end - first, .first = all.items[first]});
    }
    for (size_t first = 0, end = 0; first < totals.count; first = end) {
        const struct rank_row *earliest = totals.items[first].items;
        bool is_in_all = false;
        for (; end < totals.count && !compare_events(totals.items[end].items, earliest); end++) {
            if (rank_rows_by_position(totals.items[end].items, earliest) < 0)
                earliest = totals.items[end].items;
            is_in_all |= count_ranks(&totals.items[end]) == ranks->count;
        }
        for (size_t i = first; i < end; i++) {
            totals.items[i].earliest = earliest;
            totals.items[i].is_event_in_all = is_in_all;
        }
    }
    SORT(totals, by_event_as_typed);
    EACH (inputs, totals) {
        struct row total = make_total(&self, inputs);
        total.shadow = total_shadow(arena, inputs, &total);
        APPEND(arena, report->counts, total);
    }
    arena->failed |= scratch.failed;
}

#include "result/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "result/box_imbalance.h"

enum { MOST_ITEMS = 8 };

const char *ranks_noun(const struct report *report)
{
    return scope_has(&report->runs.items->scope, SCOPE_RANK) ? "rank" : "report";
}

const char *ranks_name(struct arena *arena, const struct scope *scope)
{
    const char *host = scope->values[SCOPE_HOST].text;
    return scope_has(scope, SCOPE_RANK) ? arena_printf(arena, "rank %" PRId64 " on %s",
                                                       scope->values[SCOPE_RANK].number, host)
                                        : host;
}

size_t ranks_count_hosts(struct arena *arena, const struct report *report)
{
    string_list hosts = {0};
    size_t count = 0;
    EACH (run, report->runs)
        APPEND(arena, hosts, run->scope.values[SCOPE_HOST].text);
    SORT(hosts, list_order);
    EACH (host, hosts)
        count += host == hosts.items || list_order(host, host - 1);
    return count;
}

void over_ranks_add(struct over_ranks *figures, const struct scope *who, value_t value)
{
    if (!figures->n || value < figures->min) {
        figures->min = value;
        figures->min_at = *who;
    }
    if (!figures->n || value > figures->max) {
        figures->max = value;
        figures->max_at = *who;
    }
    figures->sum += value;
    figures->mean = figures->sum / ++figures->n;
}

value_t over_ranks_imbalance(const struct over_ranks *figures)
{
    const struct box_stats stats = {.boxes = figures->n, .sum = figures->sum, .most = figures->max};
    struct count_status status;
    return box_stats_imbalance(&stats, &status);
}

struct over_ranks ranks_elapsed(const struct report *report)
{
    struct over_ranks figures = {0};
    EACH (run, report->runs)
        over_ranks_add(&figures, &run->scope, run->elapsed_ns);
    return figures;
}

void rank_list_add_name(struct arena *arena, struct rank_list *list, const char *name)
{
    list->count++;
    if (list->items.count < MOST_ITEMS && APPEND(arena, list->items, name))
        list->shown++;
}

void rank_list_add_ranks(struct arena *arena, struct rank_list *list, int64_t first, int64_t last)
{
    const size_t count = (size_t)(last - first + 1);
    const bool joins = list->items.count && list->shown == list->count && first == list->last + 1;
    list->has_ranks = true;
    list->count += count;
    if (!joins && (list->items.count == MOST_ITEMS || !APPEND(arena, list->items, "")))
        return;
    list->shown += count;
    list->first = joins ? list->first : first;
    list->last = last;
    list->items.items[list->items.count - 1] =
        list->first == last ? arena_printf(arena, "%" PRId64, last)
                            : arena_printf(arena, "%" PRId64 "-%" PRId64, list->first, last);
}

void rank_list_add_run(struct arena *arena, struct rank_list *list, const struct run *run)
{
    const int64_t rank = run->scope.values[SCOPE_RANK].number;
    if (scope_has(&run->scope, SCOPE_RANK))
        rank_list_add_ranks(arena, list, rank, rank);
    else
        rank_list_add_name(arena, list, run->scope.values[SCOPE_HOST].text);
}

const char *rank_list_text(struct arena *arena, const struct rank_list *list)
{
    const char *text = list_join(arena, list->items, ", ");
    if (list->has_ranks)
        text = arena_printf(arena, "%s %s", list->count > 1 ? "ranks" : "rank", text);
    const size_t more = list->count - list->shown;
    return more ? arena_printf(arena, "%s and %zu more", text, more) : text;
}

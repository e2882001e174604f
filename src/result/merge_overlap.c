/*
 * Ranks on one host that each count whole CPUs or sockets (-a, -C or uncore events) see the same
 * events. This file finds such overlapping rows, so that a merge adds only one of them.
 */
#include "result/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpuset.h"

int rank_rows_by_position(const void *first, const void *second)
{
    const struct rank_row *a = first;
    const struct rank_row *b = second;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->row, b->row);
}

/* Whether the row counts all that ran on some CPUs or sockets, and not only the rank's tasks. */
static bool is_system_wide(const struct rank_row *input)
{
    return input->row->is_socket_wide || (input->rank->cpus && !input->row->calls);
}

static int compare_hosts(const struct rank_row *a, const struct rank_row *b)
{
    return strcmp(a->rank->run.scope.values[SCOPE_HOST].text,
                  b->rank->run.scope.values[SCOPE_HOST].text);
}

static int compare_targets(const struct rank_row *a, const struct rank_row *b)
{
    int order = compare_hosts(a, b);
    order = order ? order : ORDER(is_system_wide(a), is_system_wide(b));
    return order ? order : scope_compare(&a->row->scope, &b->row->scope);
}

/* Puts first the row that saw the most: it is system-wide, has a value and ran the longest. */
static int compare_coverage(const struct rank_row *a, const struct rank_row *b)
{
    int order = ORDER(is_system_wide(b), is_system_wide(a));
    if (!order)
        order = ORDER(status_has_value(b->row->status.code), status_has_value(a->row->status.code));
    order = order ? order : ORDER(b->rank->run.elapsed_ns, a->rank->run.elapsed_ns);
    return order ? order : rank_rows_by_position(a, b);
}

static int by_target(const void *a, const void *b)
{
    const int order = compare_targets(a, b);
    return order ? order : compare_coverage(a, b);
}

/* Start times are rounded down to the second, as is the duration here, hence the 2. */
static bool ended_before(const struct rank_report *a, const struct rank_report *b)
{
    const time_t seconds = (time_t)((a->run.elapsed_ns + a->run.paused_ns) / NS_PER_SECOND);
    return a->started + seconds + 2 <= b->started;
}

static bool ran_together(const struct rank_report *a, const struct rank_report *b)
{
    return !ended_before(a, b) && !ended_before(b, a);
}

/*
 * Marks the row as covered if any of its CPUs is in taken, and otherwise adds its CPUs to taken.
 * Returns false if the overlap is only partial, because the other CPUs' counts are then lost.
 */
static bool cover_cpus(struct rank_row *input, struct cpuset *taken)
{
    struct cpuset own = {0};
    struct error error;
    int shared = 0;
    const bool is_known =
        cpuset_parse(&own, (struct source_location){.text = input->rank->cpus}, NULL, &error);
    EACH_CPU (cpu, &own)
        shared += cpuset_has(taken, cpu);
    input->is_covered = shared > 0;
    if (!shared)
        EACH_CPU (cpu, &own)
            cpuset_add(taken, cpu);
    return is_known && (!shared || shared == cpuset_count(&own));
}

/* Marks the rows of one host and scope that an earlier row covers. False if counts are lost. */
static bool cover_target(struct rank_row *first, const struct rank_row *end)
{
    const struct row *row = first->row;
    const char *cpus = first->rank->cpus;
    const bool is_one_place = row->is_socket_wide
                                  ? scope_has(&row->scope, SCOPE_SOCKET) && !row->is_part_of_socket
                                  : scope_has(&row->scope, SCOPE_CPU);
    struct cpuset taken = {0};
    bool is_whole = !cpus || cover_cpus(first, &taken);
    for (struct rank_row *input = first + 1; input < end; input++) {
        const char *own = input->rank->cpus;
        input->is_covered = true;
        const bool has_other_cpus = !is_one_place && cpus && (!own || strcmp(own, cpus) != 0);
        if (has_other_cpus && (!own || row->is_socket_wide))
            is_whole = false;
        else if (has_other_cpus)
            is_whole &= cover_cpus(input, &taken);
        is_whole &= !input->is_covered || ran_together(input->rank, first->rank);
    }
    return is_whole;
}

/* Marks rows that count tasks, or are split unlike the leader's. False if counts are lost. */
static bool cover_others(struct rank_row *first, const struct rank_row *end,
                         const struct rank_report *leader)
{
    bool is_whole = true;
    for (struct rank_row *input = first; input < end; input++) {
        const char *own = input->rank->cpus;
        input->is_covered = input->rank != leader;
        is_whole &= is_system_wide(input) && ran_together(input->rank, leader) &&
                    (own && leader->cpus ? strcmp(own, leader->cpus) == 0 : own == leader->cpus);
    }
    return is_whole;
}

/*
 * Only rows that are split in the same way can be shown not to overlap. So the row that saw the
 * most is the host's leader, and only rows that are split like it are kept.
 */
static bool cover_host(struct rank_row *first, const struct rank_row *last)
{
    const struct rank_row *leader = first;
    bool is_whole = true;
    for (const struct rank_row *input = first; input < last; input++)
        leader = compare_coverage(input, leader) < 0 ? input : leader;
    for (struct rank_row *end = first; is_system_wide(leader) && first < last; first = end) {
        while (end < last && !compare_targets(first, end))
            end++;
        if (!is_system_wide(first) || first->row->scope.keys != leader->row->scope.keys)
            is_whole &= cover_others(first, end, leader->rank);
        else if (end - first > 1)
            is_whole &= cover_target(first, end);
    }
    return is_whole;
}

bool rank_rows_mark_covered(const struct rank_rows *inputs)
{
    bool has_any = false;
    bool is_whole = true;
    EACH (input, *inputs)
        has_any |= is_system_wide(input);
    if (!has_any)
        return true;
    const struct rank_row *last = inputs->items + inputs->count;
    SORT(*inputs, by_target);
    for (struct rank_row *first = inputs->items, *end = first; first < last; first = end) {
        while (end < last && !compare_hosts(first, end))
            end++;
        is_whole &= cover_host(first, end);
    }
    SORT(*inputs, rank_rows_by_position);
    return is_whole;
}

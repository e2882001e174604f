#include "result/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/cpuset.h"

int rank_rows_compare_places(const struct rank_row *a, const struct rank_row *b)
{
    return a->row->scope.keys | b->row->scope.keys ? scope_compare(&a->row->scope, &b->row->scope)
                                                   : 0;
}

int rank_rows_by_position(const void *first, const void *second)
{
    const struct rank_row *a = first;
    const struct rank_row *b = second;
    return a->member != b->member ? ORDER(a->member, b->member) : ORDER(a->row, b->row);
}

/* Whether it counts all that ran on some CPUs or sockets, and not only the member's own tasks. */
static bool is_of_host(const struct rank_row *sample)
{
    return sample->row->is_socket_wide || (sample->member->cpus && !sample->row->calls);
}

static int compare_hosts(const struct rank_row *a, const struct rank_row *b)
{
    return strcmp(a->member->run.scope.values[SCOPE_HOST].text,
                  b->member->run.scope.values[SCOPE_HOST].text);
}

static int compare_sites(const struct rank_row *a, const struct rank_row *b)
{
    int order = compare_hosts(a, b);
    order = order ? order : ORDER(is_of_host(a), is_of_host(b));
    return order ? order : rank_rows_compare_places(a, b);
}

/* First the one that saw the most: it is of the host, has a value and ran the longest. */
static int compare_reach(const struct rank_row *a, const struct rank_row *b)
{
    int order = ORDER(is_of_host(b), is_of_host(a));
    order =
        order ? order
              : ORDER(status_has_value(b->row->status.code), status_has_value(a->row->status.code));
    order = order ? order : ORDER(b->member->run.elapsed_ns, a->member->run.elapsed_ns);
    return order ? order : rank_rows_by_position(a, b);
}

static int by_site(const void *a, const void *b)
{
    const int order = compare_sites(a, b);
    return order ? order : compare_reach(a, b);
}

/* Starts are known to the second, rounded down. */
static bool ended_before(const struct rank_report *a, const struct rank_report *b)
{
    return a->started + 2 + (time_t)((a->run.elapsed_ns + a->run.paused_ns) / NS_PER_SECOND) <=
           b->started;
}

static bool ran_together(const struct rank_report *a, const struct rank_report *b)
{
    return !ended_before(a, b) && !ended_before(b, a);
}

/* Marks it if taken has some of its CPUs, and else adds them. False if it has some but not all. */
static bool cover_cpus(struct rank_row *sample, struct cpuset *taken)
{
    struct cpuset own = {0};
    struct error error;
    int shared = 0;
    const bool is_known =
        cpuset_parse(&own, (struct source_location){.text = sample->member->cpus}, NULL, &error);
    EACH_CPU (cpu, &own)
        shared += cpuset_has(taken, cpu);
    sample->is_covered = shared > 0;
    if (!shared)
        EACH_CPU (cpu, &own)
            cpuset_add(taken, cpu);
    return is_known && (!shared || shared == cpuset_count(&own));
}

/* Marks the samples of one site that another covers. False if they hold counts that it lacks. */
static bool cover_site(struct rank_row *first, const struct rank_row *end)
{
    const struct row *row = first->row;
    const char *cpus = first->member->cpus;
    const bool is_one_place = row->is_socket_wide
                                  ? scope_has(&row->scope, SCOPE_SOCKET) && !row->is_part_of_socket
                                  : scope_has(&row->scope, SCOPE_CPU);
    struct cpuset taken = {0};
    bool is_whole = !cpus || cover_cpus(first, &taken);
    for (struct rank_row *sample = first + 1; sample < end; sample++) {
        const char *own = sample->member->cpus;
        sample->is_covered = true;
        if (!is_one_place && cpus && (!own || strcmp(own, cpus) != 0))
            is_whole &= own && !row->is_socket_wide && cover_cpus(sample, &taken);
        is_whole &= !sample->is_covered || ran_together(sample->member, first->member);
    }
    return is_whole;
}

/* Marks samples that are split otherwise than the leader's, or are of tasks. False likewise. */
static bool cover_others(struct rank_row *first, const struct rank_row *end,
                         const struct rank_report *leader)
{
    bool is_whole = true;
    for (struct rank_row *sample = first; sample < end; sample++) {
        const char *own = sample->member->cpus;
        sample->is_covered = sample->member != leader;
        is_whole &= is_of_host(sample) && ran_together(sample->member, leader) &&
                    (own && leader->cpus ? strcmp(own, leader->cpus) == 0 : own == leader->cpus);
    }
    return is_whole;
}

/* Only rows that are split alike can be seen not to overlap, so one way of splitting is kept. */
static bool cover_host(struct rank_row *first, const struct rank_row *last)
{
    const struct rank_row *leader = first;
    bool is_whole = true;
    for (const struct rank_row *sample = first; sample < last; sample++)
        leader = compare_reach(sample, leader) < 0 ? sample : leader;
    for (struct rank_row *end = first; is_of_host(leader) && first < last; first = end) {
        while (end < last && !compare_sites(first, end))
            end++;
        if (!is_of_host(first) || first->row->scope.keys != leader->row->scope.keys)
            is_whole &= cover_others(first, end, leader->member);
        else if (end - first > 1)
            is_whole &= cover_site(first, end);
    }
    return is_whole;
}

bool rank_rows_mark_covered(const struct rank_rows *cell)
{
    bool has_any = false;
    bool is_whole = true;
    EACH (sample, *cell)
        has_any |= is_of_host(sample);
    if (!has_any)
        return true;
    const struct rank_row *last = cell->items + cell->count;
    SORT(*cell, by_site);
    for (struct rank_row *first = cell->items, *end = first; first < last; first = end) {
        while (end < last && !compare_hosts(first, end))
            end++;
        is_whole &= cover_host(first, end);
    }
    SORT(*cell, rank_rows_by_position);
    return is_whole;
}

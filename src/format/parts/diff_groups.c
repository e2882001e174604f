#include "format/parts/diff_groups.h"

#include <strings.h>

#include "format/parts/diff.h"

static int compare_subjects(const struct change *a, const struct change *b)
{
    const int order = strcasecmp(change_subject(a)->event, change_subject(b)->event);
    return order ? order : scope_compare(&change_subject(a)->scope, &change_subject(b)->scope);
}

static int by_subject(const void *first, const void *second)
{
    const struct change *a = *(const struct change *const *)first;
    const struct change *b = *(const struct change *const *)second;
    const int order = compare_subjects(a, b);
    if (order)
        return order;
    return a->report != b->report ? ORDER(a->report, b->report) : ORDER(a, b);
}

static int by_first_change(const void *a, const void *b)
{
    return ORDER(*((const change_group *)a)->items, *((const change_group *)b)->items);
}

change_group_list diff_groups(const struct writer *writer, const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    change_group listed = {0};
    EACH (change, comparison->changes)
        if (change_is_listed(writer, comparison, change))
            APPEND_IN_PLACE(arena, listed, change);
    SORT(listed, by_subject);
    change_group_list groups = {0};
    size_t first = 0; /* the first group of the current subject */
    size_t copy = 0;  /* an event that was typed twice has a group for each copy */
    EACH (change, listed) {
        const bool is_new = change == listed.items || compare_subjects(change[-1], *change) != 0;
        first = is_new ? groups.count : first;
        copy = !is_new && change[-1]->report == (*change)->report ? copy + 1 : 0;
        if (first + copy == groups.count)
            APPEND(arena, groups, (change_group){0});
        if (arena->failed || !APPEND(arena, groups.items[first + copy], *change))
            return (change_group_list){0};
    }
    SORT(groups, by_first_change);
    return groups;
}

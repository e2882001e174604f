#include "result/function_profile.h"

#include <sys/param.h>

/* A function with this share of any event is shown, however small it is in the leading one. */
static const value_t notable_share = 0.2L;
/* One that has none of the leading event is folded unless it has this share of another. */
static const value_t least_share = 0.05L;

static const struct count_status thinned_out = {
    STATUS_PARTIAL, CAUSE_OTHER, "a lower bound: --cutoff may have hidden some of its parts"};

struct event_row {
    struct row *row;
    size_t event;
};

/* All the rows of one function or object. */
struct code_group {
    struct {
        const struct event_row *items;
        size_t count;
    } rows;
    struct scope scope;
    value_t weight;        /* its value in the leading event */
    value_t largest_share; /* in any event */
    bool has_count;        /* it has more than ratios, which --cutoff leaves behind */
    bool is_unattributed;
    bool is_kept;
};

typedef ARRAY(struct code_group) code_group_list;

bool profile_event_has_shares(const struct profile_event *event)
{
    const struct row *total = &event->total;
    return !total_is_mean(total) && status_has_value(total->status.code) && total->value > 0;
}

static bool can_lead(const struct profile_event *event)
{
    return profile_event_has_shares(event) &&
           FIND(row, event->rows,
                status_has_value(row->status.code) && row->value > 0 && !row_is_unattributed(row));
}

static struct function_profile find_events(struct arena *arena, const struct report *report,
                                           enum scope_key key)
{
    struct function_profile profile = {.key = key};
    for (size_t next = 0, next_total = 0; next < report->counts.count;) {
        const row_list rows = rows_next_event(&report->counts, &next);
        const struct row *total = totals_next_match(&report->totals, rows.items, &next_total);
        if (row_is_of_function(rows.items))
            APPEND(arena, profile.events,
                   (struct profile_event){rows, total ? *total : total_row(&rows)});
    }
    const struct profile_event *leading = FIND(event, profile.events, can_lead(event));
    if (!leading)
        leading = FIND(event, profile.events, profile_event_has_shares(event));
    profile.leading = leading ? (size_t)(leading - profile.events.items) : 0;
    return profile;
}

static struct scope scope_at(const struct row *row, enum scope_key key)
{
    struct scope scope = row->scope;
    scope.keys &= key == SCOPE_OBJECT ? 1U << SCOPE_OBJECT : SCOPE_CODE_KEYS;
    return scope;
}

static int by_scope(const void *first, const void *second)
{
    const struct event_row *a = first;
    const struct event_row *b = second;
    const struct scope scopes[] = {scope_at(a->row, SCOPE_FUNCTION),
                                   scope_at(b->row, SCOPE_FUNCTION)};
    const int order = scope_compare(&scopes[0], &scopes[1]);
    return order ? order : ORDER(a->event, b->event);
}

static int largest_first(const void *first, const void *second)
{
    const struct code_group *a = first;
    const struct code_group *b = second;
    int order = ORDER(a->is_unattributed, b->is_unattributed);
    order = order ? order : ORDER(b->weight, a->weight);
    order = order ? order : ORDER(b->largest_share, a->largest_share);
    return order ? order : scope_compare(&a->scope, &b->scope);
}

static void weigh(const struct function_profile *profile, struct code_group *group)
{
    EACH (each, group->rows) {
        const struct profile_event *event = &profile->events.items[each->event];
        const struct row *row = each->row;
        group->has_count |= row_adds_up(row);
        if (!status_has_value(row->status.code))
            continue;
        if (each->event == profile->leading)
            group->weight += row->value;
        if (profile_event_has_shares(event))
            group->largest_share = MAX(group->largest_share, row->value / event->total.value);
    }
}

/* Returns the functions or objects, largest first. */
static code_group_list gather_groups(struct arena *scratch, const struct function_profile *profile)
{
    ARRAY(struct event_row) all = {0};
    code_group_list groups = {0};
    for (size_t event = 0; event < profile->events.count; event++)
        EACH (row, profile->events.items[event].rows)
            APPEND(scratch, all, (struct event_row){row, event});
    SORT(all, by_scope);
    EACH (each, all) {
        const struct scope scope = scope_at(each->row, profile->key);
        struct code_group *last = groups.count ? &groups.items[groups.count - 1] : NULL;
        if (last && scope_compare(&last->scope, &scope) == 0)
            last->rows.count++;
        else
            APPEND(scratch, groups,
                   (struct code_group){{each, 1},
                                       scope,
                                       .is_unattributed =
                                           !scope.keys || row_is_unattributed(each->row)});
    }
    EACH (group, groups)
        weigh(profile, group);
    SORT(groups, largest_first);
    return groups;
}

static void choose_groups(const code_group_list *groups, size_t most, bool folds_zeros)
{
    size_t kept = 0;
    for (size_t i = most; i < groups->count && kept < most / 4; i++) {
        struct code_group *group = &groups->items[i];
        group->is_kept = !group->is_unattributed && group->largest_share >= notable_share;
        kept += group->is_kept;
    }
    /* The lines that these take the place of must not be notable themselves. */
    size_t owed = kept;
    for (size_t i = MIN(most, groups->count); i-- > 0;) {
        struct code_group *group = &groups->items[i];
        group->is_kept = !owed || (group->largest_share >= notable_share && i >= owed);
        owed -= !group->is_kept;
        if (folds_zeros && group->weight == 0 && group->largest_share < least_share)
            group->is_kept = false;
    }
}

/* A sum has no ratio and no interval, since neither can be added up. */
static void add_to_sum(struct row *sum, const struct row *row, bool may_lack_part)
{
    if (total_is_mean(row))
        return;
    if (!sum->event)
        *sum = (struct row){.event = row->event, .unit = row->unit, .status = row->status};
    const bool had_value = status_has_value(sum->status.code);
    const bool has_value = status_has_value(row->status.code);
    sum->status = status_weaker(sum->status, row->status);
    sum->value += has_value ? row->value : 0;
    if (had_value != has_value)
        sum->status.code = STATUS_PARTIAL;
    else if (may_lack_part)
        sum->status = status_weaker(sum->status, thinned_out);
}

static struct profile_line new_line(struct arena *arena, const struct function_profile *profile,
                                    enum profile_line_kind kind)
{
    return (struct profile_line){kind, .cells = NEW(arena, struct row, profile->events.count)};
}

static void add_group(struct profile_line *line, const struct code_group *group, bool is_sum,
                      const struct report *report)
{
    for (size_t i = 0; line->cells && i < group->rows.count; i++) {
        const struct event_row *each = &group->rows.items[i];
        if (is_sum)
            add_to_sum(&line->cells[each->event], each->row, report->hidden);
        else
            line->cells[each->event] = *each->row;
    }
}

static void drop_groups_without_counts(code_group_list *groups)
{
    size_t count = 0;
    if (!FIND(group, *groups, group->has_count))
        return;
    EACH (group, *groups)
        if (group->has_count)
            groups->items[count++] = *group;
    groups->count = count;
}

struct function_profile function_profile_build(struct arena *arena, const struct report *report,
                                               enum scope_key key, size_t most)
{
    SCOPED_ARENA scratch = {0};
    struct function_profile profile = find_events(arena, report, key);
    if (!profile.events.count)
        return profile;
    code_group_list groups = gather_groups(&scratch, &profile);
    struct profile_line fold = new_line(arena, &profile, LINE_FOLD);
    struct profile_line rest = new_line(arena, &profile, LINE_UNATTRIBUTED);
    bool has_rest = false;
    drop_groups_without_counts(&groups);
    choose_groups(&groups, most,
                  most != SIZE_MAX && can_lead(&profile.events.items[profile.leading]));
    EACH (group, groups) {
        if (group->is_unattributed) {
            add_group(&rest, group, key == SCOPE_OBJECT, report);
            rest.scope = group->rows.items->row->scope;
            has_rest |= group->largest_share > 0 || group->weight != 0;
        } else if (group->is_kept) {
            struct profile_line line = new_line(arena, &profile, LINE_NAMED);
            add_group(&line, group, key == SCOPE_OBJECT, report);
            line.scope = group->scope;
            APPEND(arena, profile.lines, line);
        } else {
            add_group(&fold, group, true, report);
            fold.folded++;
        }
    }
    if (fold.folded)
        APPEND(arena, profile.lines, fold);
    if (has_rest)
        APPEND(arena, profile.lines, rest);
    arena->failed |= scratch.failed;
    return arena->failed ? (struct function_profile){0} : profile;
}

void function_profile_keep_leading(struct function_profile *profile)
{
    EACH (line, profile->lines)
        line->cells += profile->leading;
    profile->events.items[0] = profile->events.items[profile->leading];
    profile->events.count = 1;
    profile->leading = 0;
}

static int by_serial(const void *a, const void *b)
{
    return ORDER(((const struct row *)a)->ancestry.serial,
                 ((const struct row *)b)->ancestry.serial);
}

void functions_renumber(struct arena *scratch, const struct report *report)
{
    const struct function_profile profile = find_events(scratch, report, SCOPE_FUNCTION);
    const code_group_list groups = gather_groups(scratch, &profile);
    EACH (group, groups)
        EACH (each, group->rows)
            each->row->ancestry.serial = (uint32_t)(group - groups.items) + 1;
    EACH (event, profile.events)
        SORT(event->rows, by_serial);
}

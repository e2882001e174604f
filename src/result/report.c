#include "result/report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "result/threshold.h"

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

void labels_sort(const label_list *labels)
{
    SORT(*labels, by_key);
}

bool labels_have(const label_list *labels, const struct label *wanted)
{
    return FIND(label, *labels,
                strcmp(label->key, wanted->key) == 0 && strcmp(label->value, wanted->value) == 0);
}

void report_warn(struct arena *arena, struct report *report, const char *warning)
{
    list_add_once(arena, &report->warnings, warning);
}

const struct run *report_failed_run(const struct report *report)
{
    EACH (run, report->runs)
        if (exit_status_is_failure(run->exit_status))
            return run;
    return NULL;
}

bool report_has_functions(const struct report *report)
{
    return FIND(row, report->counts, row_is_of_function(row));
}

bool rows_give_reason(const row_list *rows, const char *text)
{
    EACH (row, *rows)
        if (row->status.reason && strcmp(row->status.reason, text) == 0)
            return true;
    return false;
}

/* Whether row is the next scope of the same event. An event typed twice starts its scopes again. */
static bool continues(const struct row *row, const struct row *previous)
{
    if (strcmp(row->event, previous->event) != 0 || row->is_metric != previous->is_metric)
        return false;
    if (row_is_of_function(row) != row_is_of_function(previous))
        return false;
    if (previous->ancestry.serial)
        return previous->ancestry.serial < row->ancestry.serial;
    return (previous->scope.keys || row->calls) && scope_compare(&previous->scope, &row->scope) < 0;
}

row_list rows_next_event(const row_list *rows, size_t *next)
{
    row_list event = {.items = &rows->items[*next]};
    do
        event.count++;
    while (++*next < rows->count && continues(&rows->items[*next], &rows->items[*next - 1]));
    return event;
}

const struct row *totals_next_match(const row_list *totals, const struct row *row, size_t *next)
{
    for (size_t i = 0; i < totals->count; i++) {
        const size_t index = (*next + i) % totals->count;
        const struct row *total = &totals->items[index];
        if (total->is_metric == row->is_metric && text_equal_nocase(total->event, row->event)) {
            *next = index + 1;
            return total;
        }
    }
    return NULL;
}

/* Compares formulas without regard to spaces and case. Two rows without a formula also match. */
static bool rows_share_formula(const struct row *a, const struct row *b)
{
    const char *one = a->formula ? a->formula : "";
    const char *other = b->formula ? b->formula : "";
    for (;; one++, other++) {
        one = skip_space(one);
        other = skip_space(other);
        if (!*one || strncasecmp(one, other, 1) != 0)
            return !*one && !*other;
    }
}

/* Either may be NULL. A watchpoint's address rightly moves with a build. */
static bool are_other_events(const char *a, const char *b)
{
    return a && b && !text_equal_nocase(a, b) && !strcasestr(a, "mem:");
}

const char *rows_mismatch(const struct row *a, const struct row *b, const char *cpu_a,
                          const char *cpu_b)
{
    /* The status of a partial count does not say whether the count was simulated. */
    if (a->status.code != STATUS_PARTIAL && b->status.code != STATUS_PARTIAL &&
        (a->status.code == STATUS_SIMULATED) != (b->status.code == STATUS_SIMULATED))
        return "one count is simulated, and the other real";
    if (strcmp(a->unit, b->unit) != 0)
        return "their units differ";
    if (a->calls && b->calls && a->calls->is_of_process != b->calls->is_of_process)
        return "one region counts the whole process, by --regions=process, and the other only the "
               "threads that entered it";
    /* A preset rightly has a different formula on each CPU model. */
    if (cpu_a && cpu_b && strcmp(cpu_a, cpu_b) != 0)
        return NULL;
    if (!rows_share_formula(a, b))
        return "their formulas differ";
    return are_other_events(a->spec, b->spec) || are_other_events(a->operands, b->operands)
               ? "one name stands for different events"
               : NULL;
}

const char *simulators_mismatch(struct arena *arena, const struct simulator *a,
                                const struct simulator *b)
{
    if (!a->name != !b->name)
        return "one is simulated, and the other real";
    if (a->name && strcmp(a->name, b->name) != 0)
        return arena_printf(arena,
                            "one is from %s and the other from %s, which count differently; count "
                            "the baseline again",
                            a->name, b->name);
    if (!a->caches || !b->caches || strcmp(a->caches, b->caches) == 0)
        return NULL;
    return arena_printf(arena, "their simulated caches differ: '%s' and '%s'", a->caches,
                        b->caches);
}

bool row_adds_up(const struct row *row)
{
    return !row->is_metric && !row->is_ratio;
}

struct running_stats row_per_call(const struct row *row)
{
    return row->calls && status_has_value(row->status.code) ? row->calls->each
                                                            : (struct running_stats){0};
}

bool row_interval(const struct row *row, struct sample_interval *interval)
{
    *interval = (struct sample_interval){row->value, row->value};
    if (!status_has_value(row->status.code))
        return false;
    if (row->stats && row->stats->n > 1) {
        *interval = (struct sample_interval){row->stats->low, row->stats->high};
        return true;
    }
    if (row->sampled)
        *interval = *row->sampled;
    return row->sampled != NULL;
}

unsigned row_running(const struct row *row)
{
    return row->running_ns >= row->enabled_ns
               ? 10000
               : (unsigned)((value_t)row->running_ns * 10000 / row->enabled_ns);
}

bool row_shares_note(const struct row *row, const char **note)
{
    if (!status_has_value(row->status.code) || row->stands_in_for)
        return true;
    if (!row->note || (*note && strcmp(*note, row->note) != 0))
        return false;
    *note = row->note;
    return true;
}

bool row_is_unattributed(const struct row *row)
{
    const enum scope_key key = row_is_of_function(row) ? SCOPE_FUNCTION : SCOPE_COMM;
    return (key == SCOPE_FUNCTION || row->ancestry.serial) &&
           strcmp(row->scope.values[key].text, ROW_UNATTRIBUTED_NAME) == 0;
}

bool row_is_time(const struct row *row)
{
    return !row->is_metric && strcmp(row->unit, "ns") == 0;
}

void row_add_note(struct arena *arena, struct row *row, const char *note)
{
    if (!row->note)
        row->note = note;
    else if (!strstr(row->note, note))
        row->note = arena_printf(arena, "%s; %s", row->note, note);
}

struct row row_of_shadow(const struct row *row)
{
    return (struct row){.event = row->shadow.name,
                        .scope = row->scope,
                        .status = row->shadow.status,
                        .unit = row->shadow.unit,
                        .is_metric = true,
                        .value = row->shadow.value};
}

void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff)
{
    row_list kept = {0};
    size_t low = 0;
    size_t valueless = 0;
    EACH (row, report->counts) {
        const bool has_value = status_has_value(row->status.code);
        if (row->is_metric || row->is_operand || (has_value && row->value > cutoff))
            APPEND(arena, kept, *row);
        else if (has_value)
            low++;
        else
            valueless++;
    }
    report->counts = kept;
    report->hidden = low + valueless;
    const char *also = arena_printf(arena, ", and %zu that could not be counted", valueless);
    if (low)
        report_warn(arena, report,
                    arena_printf(arena, "--cutoff hides %zu count%s of %.15Lg or less%s", low,
                                 low == 1 ? "" : "s", cutoff, valueless ? also : ""));
    else if (valueless)
        report_warn(
            arena, report,
            arena_printf(
                arena,
                "--cutoff hides %zu event%s that could not be counted; run without it to see why",
                valueless, valueless == 1 ? "" : "s"));
}

struct row total_row(const row_list *event)
{
    const struct row *first = event->items;
    if (total_is_given(event))
        return *first;
    struct row whole = *first;
    const bool is_weighted =
        FIND(row, *event, row->weight > 0 && status_has_value(row->status.code));
    value_t weights = 0;
    size_t measured = 0;
    whole.scope = (struct scope){0};
    whole.stats = NULL;
    whole.sampled = NULL;
    whole.shadow = (struct shadow_metric){0};
    whole.value = whole.enabled_ns = whole.running_ns = 0;
    struct threshold_tally verdicts = {0};
    size_t counted = 0;
    EACH (row, *event) {
        /* A CPU that ran no cycles has no shares, and the mean lacks nothing without them. */
        if (is_weighted && !(row->weight > 0))
            continue;
        whole.status = counted++ ? whole.status : row->status;
        threshold_tally_add(&verdicts, row);
        whole.status = status_weaker(whole.status, row->status);
        if (status_has_value(row->status.code)) {
            const value_t weight = is_weighted ? row->weight : 1;
            whole.value += row->value * weight;
            weights += weight;
            measured++;
        }
    }
    if (measured && measured < counted)
        whole.status.code = STATUS_PARTIAL;
    if (measured && total_is_mean(first))
        whole.value /= weights;
    whole.threshold = threshold_of_mean(&verdicts, &whole);
    return whole;
}

bool total_find(const row_list *rows, const struct row *subject, struct row *found)
{
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (text_equal_nocase(event.items->event, subject->event) &&
            strcmp(event.items->unit, subject->unit) == 0) {
            *found = total_row(&event);
            return true;
        }
    }
    return false;
}

/* The modifiers follow the last colon or slash. A tracepoint's name has other letters there. */
const char *event_modifier_letters(const char *event)
{
    const char *at = strchr(event, '\0');
    while (at > event && strchr("ukhpPGHSDIWebRX", at[-1]))
        at--;
    return at > event && strchr(":/", at[-1]) ? at : "";
}

void row_take_count(struct row *row, struct count_value count)
{
    row->status = status_weaker(row->status, count.status);
    row->value = count.value;
    row->raw = count.raw;
    row->enabled_ns = count.enabled_ns;
    row->running_ns = count.running_ns;
}

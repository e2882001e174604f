#include "replay/recording.h"

#include <linux/perf_event.h>
#include <string.h>

#include "event/generic.h"
#include "machine/pmu.h"
#include "replay/same_event.h"
#include "result/likeness.h"

static const char *box_of(const struct row *row)
{
    return scope_has(&row->scope, SCOPE_BOX) ? row->scope.values[SCOPE_BOX].text : "";
}

static bool are_of_one_event(const struct row *a, const struct row *b)
{
    return a->domain == b->domain && strcmp(a->event, b->event) == 0 &&
           strcmp(box_of(a), box_of(b)) == 0 && rows_share_filter(a, b);
}

const struct recorded_event *recording_event_of(const struct recording *recording,
                                                const struct row *row,
                                                const struct recorded_event *near)
{
    const size_t count = recording->events.count;
    const size_t start = near ? (size_t)(near - recording->events.items) : 0;
    for (size_t i = 0; i < count; i++) {
        const struct recorded_event *event = &recording->events.items[(start + i) % count];
        if (are_of_one_event(&event->row, row))
            return event;
    }
    return NULL;
}

static const char *without_modifiers(struct arena *arena, const char *name)
{
    const char *letters = event_modifier_letters(name);
    if (!*letters)
        return name;
    return arena_slice(arena, name, (size_t)(letters - name) - (letters[-1] == ':'));
}

static bool decode_text(const struct resolver *resolver, const char *text, struct evsel *evsel)
{
    struct spec_list list = {0};
    evsel_list found = {0};
    struct error ignored;
    if (text_is_glob(text) ||
        !spec_parse(resolver->machine->arena, (struct source_location){.text = text}, &list,
                    &ignored) ||
        list.specs.count != 1)
        return false;
    if (!resolver_find(resolver, list.specs.items, false, &found, &ignored) || found.count != 1)
        return false;
    *evsel = found.items[0];
    /* A tracepoint's number holds only on one running kernel. */
    return evsel->is_tool_clock ||
           (evsel->parts.count && evsel->parts.items->type != PERF_TYPE_TRACEPOINT);
}

/*
 * The machine that counted may have had more boxes than the model of its CPU has. So the name of
 * one box, as in uncore_imc_9/cas_count_read/, is taken off, and the family's is put in its place.
 */
static const char *take_named_box(const struct resolver *resolver, const char *text,
                                  struct recorded_event *event)
{
    struct arena *arena = resolver->machine->arena;
    const char *slash = strchr(text, '/');
    const char *pmu = arena_slice(arena, text, slash ? (size_t)(slash - text) : 0);
    const char *family = pmu_family_name(arena, pmu);
    const pmu_family boxes = machine_family(resolver->machine, family);
    if (!slash || strcmp(family, pmu) == 0 || !boxes.count || boxes.items[0]->is_core)
        return text;
    event->has_named_box = !event->box;
    event->box = arena_printf(arena, "%s%s", pmu_family_name(arena, boxes.items[0]->name),
                              pmu + strlen(family));
    return arena_printf(arena, "%s%s", family, slash);
}

static bool decode(const struct resolver *resolver, const struct row *row,
                   struct recorded_event *event)
{
    const char *text = row->spec ? row->spec : row->formula;
    text = take_named_box(resolver, text ? text : row->event, event);
    /* perf has modifiers that ctrstat does not, and that make no difference to a count. */
    if (!decode_text(resolver, text, &event->evsel) &&
        !decode_text(resolver, without_modifiers(resolver->machine->arena, text), &event->evsel))
        return false;
    const struct encoding *first = event->evsel.parts.items;
    if (!event->box && event->evsel.parts.count == 1 && first->on_one_core_type)
        event->box = first->pmu_name;
    /* Another unit means another scale, which is not known. */
    return strcmp(row->unit, event->evsel.unit ? event->evsel.unit : "") == 0;
}

static const struct recorded_event *find_undecoded(const struct recording *recording,
                                                   const char *name)
{
    return FIND(event, recording->events,
                !event->is_decoded && text_equal_nocase(event->name, name));
}

static struct evsel make_up_evsel(const struct recording *recording,
                                  const struct recorded_event *event)
{
    const struct recorded_event *namesake = find_undecoded(recording, event->name);
    const size_t number =
        namesake ? (size_t)(namesake - recording->events.items) : recording->events.count;
    struct evsel evsel = {.name = event->name, .unit = event->row.unit};
    APPEND(recording->arena, evsel.parts,
           (struct encoding){.pmu_name = "recorded", .type = UINT32_MAX, .config = {number}});
    return evsel;
}

static struct recorded_event describe(struct arena *arena, const struct row *row)
{
    struct recorded_event event = {
        .row = {.event = arena_copy(arena, row->event),
                .scope = scope_copy(arena, row->scope),
                .domain = row->domain,
                .unit = arena_copy(arena, row->unit),
                .filter = row->filter ? arena_copy(arena, row->filter) : NULL,
                .spec = row->spec ? arena_copy(arena, row->spec) : NULL,
                .operands = row->operands ? arena_copy(arena, row->operands) : NULL,
                .standard_error = row->standard_error,
                .is_socket_wide = row->is_socket_wide},
        .is_renamed = row->spec || row->formula};
    event.name = without_modifiers(arena, event.row.event);
    event.box = *box_of(row) ? box_of(&event.row) : NULL;
    return event;
}

void recording_add(struct recording *recording, const struct resolver *resolver,
                   const row_list *rows)
{
    const struct recorded_event *known = NULL;
    EACH (row, *rows) {
        /* A tree's cycles are worked out anew with it. */
        if (row->is_metric || (row->is_operand && row->formula))
            continue;
        known = recording_event_of(recording, row, known);
        if (known)
            continue;
        struct recorded_event event = describe(recording->arena, row);
        struct recorded_event decoded = event;
        decoded.is_decoded = decode(resolver, row, &decoded);
        if (decoded.is_decoded)
            event = decoded;
        else
            event.evsel = make_up_evsel(recording, &event);
        event.evsel.modifiers.domain = row->domain;
        APPEND(recording->arena, recording->events, event);
    }
}

/* The name of a definition, or of a name= term, means nothing to the machine. */
static bool goes_by_name(const struct recorded_event *event, const char *name)
{
    return (!event->is_decoded || (event->is_renamed && !generic_named(name))) &&
           text_equal_nocase(event->name, name);
}

bool recording_find_name(const struct recording *recording, const char *name, struct evsel *evsel)
{
    const char *bare = without_modifiers(recording->arena, name);
    const struct recorded_event *event = FIND(each, recording->events, goes_by_name(each, bare));
    if (!event)
        return false;
    const struct word letters = {.text = event_modifier_letters(name)};
    struct error ignored;
    *evsel = event->evsel;
    evsel->name = name;
    /* A name may stand for an event with modifiers, which the row's name does not show. */
    if (*letters.text || *event_modifier_letters(event->row.event))
        evsel->modifiers = (struct modifiers){0};
    return modifiers_add(&evsel->modifiers, &letters, &ignored);
}

static bool count_under_same_conditions(const struct recorded_event *event,
                                        const struct evsel *evsel)
{
    const struct modifiers *had = &event->evsel.modifiers;
    const struct modifiers *wanted = &evsel->modifiers;
    const bool has_no_domain =
        event->row.is_socket_wide || evsel_is_uncore(evsel) || evsel_is_cpu_time(evsel);
    return (has_no_domain || had->domain == wanted->domain) &&
           (had->guest && !had->host) == (wanted->guest && !wanted->host);
}

/* Whether the event's name has the part's encoding, on that kind of core if there are several. */
static bool has_encoding(const struct recording *recording, const struct recorded_event *event,
                         const struct encoding *part)
{
    EACH (own, event->evsel.parts)
        if (!part->on_one_core_type || own->pmu == part->pmu)
            return encodings_count_same(recording->catalog, own, part);
    return false;
}

/* Whether one of the event's rows holds the counts of all the evsel's parts, and of no others. */
static bool is_whole(const struct recording *recording, const struct recorded_event *event,
                     const struct evsel *evsel)
{
    if (evsel->is_tool_clock)
        return event->evsel.is_tool_clock && event->evsel.clock == evsel->clock;
    if (event->box || !count_under_same_conditions(event, evsel))
        return false;
    /* Of an event that its formula renames, perf writes only the new name. */
    if (evsel->spec && !event->is_decoded && !event->is_renamed)
        return text_equal_nocase(event->name, without_modifiers(recording->arena, evsel->name));
    if (event->evsel.parts.count != evsel->parts.count)
        return false;
    return !FIND(part, evsel->parts, !has_encoding(recording, event, part));
}

/* Returns the events that counted the part on that one box or kind of core. */
static struct addend match_box(const struct recording *recording, const struct evsel *evsel,
                               const struct encoding *part, const char *box)
{
    struct addend addend = {0};
    EACH (event, recording->events)
        if (event->box && strcmp(event->box, box) == 0 &&
            count_under_same_conditions(event, evsel) && has_encoding(recording, event, part))
            APPEND(recording->arena, addend.events, (size_t)(event - recording->events.items));
    return addend;
}

/* Whether the evsel counts on as many boxes as the machine has, which only the file can tell. */
static bool takes_every_box(const struct recording *recording, const struct evsel *evsel)
{
    const struct encoding *first = evsel->parts.items;
    if (!encoding_is_uncore(first))
        return !first->on_one_core_type;
    const char *family = pmu_family_name(recording->arena, first->pmu_name);
    return evsel->parts.count == machine_family(recording->catalog->machine, family).count;
}

static addend_list match_boxes(const struct recording *recording, const struct evsel *evsel)
{
    addend_list addends = {0};
    string_list boxes = {0};
    if (takes_every_box(recording, evsel)) {
        EACH (event, recording->events)
            if (event->box && count_under_same_conditions(event, evsel) &&
                has_encoding(recording, event, evsel->parts.items) &&
                list_add_once(recording->arena, &boxes, event->box))
                APPEND(recording->arena, addends,
                       match_box(recording, evsel, evsel->parts.items, event->box));
        return addends;
    }
    EACH (part, evsel->parts) {
        const struct addend addend = match_box(recording, evsel, part, part->pmu_name);
        if (!addend.events.count)
            return (addend_list){0};
        APPEND(recording->arena, addends, addend);
    }
    return addends;
}

static bool is_generic(const struct evsel *evsel)
{
    return evsel->parts.count && encoding_is_generic(evsel->parts.items);
}

addend_list recording_match(const struct recording *recording, const struct evsel *evsel)
{
    addend_list addends = {0};
    struct addend whole = {0};
    if (!evsel->parts.count && !evsel->is_tool_clock)
        return addends;
    /* The first copy wins a tie, so those that were asked for in the same way come first. */
    for (int is_alike = 1; is_alike >= 0; is_alike--)
        EACH (event, recording->events)
            if ((is_generic(&event->evsel) == is_generic(evsel)) == is_alike &&
                is_whole(recording, event, evsel))
                APPEND(recording->arena, whole.events, (size_t)(event - recording->events.items));
    if (whole.events.count)
        APPEND(recording->arena, addends, whole);
    return whole.events.count || evsel->is_tool_clock ? addends : match_boxes(recording, evsel);
}

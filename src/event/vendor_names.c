/* Vendors' event names, [table::]EVENT[:UMASK...], looked up in libpfm4's tables for the CPU. */
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog_parts.h"
#include "event/foreign.h"
#include "vendor/cpu_models.h"
#include "vendor/pmu_rules.h"

/* A name, cut into its words. Intel's manuals and perf put a dot where libpfm4 puts a colon. */
struct query {
    struct lookup *lookup;
    const char *label; /* the evsel's name */
    const char *event;
    string_list words;  /* unit masks, the hardware's modifiers, and perf's */
    int box;            /* the box that the table's name chose, or NO_BOX for all */
    const char *dotted; /* the word after its first dot, which can only be a unit mask; or NULL */
};

/* Why the first table that has the event could not encode it. */
struct encode_failure {
    struct event_table *table;
    const struct pmu_event *event;
    const char *cause;
    const char *unknown_word; /* the first word that the event does not have, or "" */
};

static bool is_table_word(const struct pmu_event *event, const char *word)
{
    /* Unit masks such as I and E, and Intel's i (invert) and e (edge), look like perf's letters. */
    if (!is_modifier_text(word) || pmu_event_umask(event, word))
        return true;
    return FIND(modifier, event->modifiers,
                strcmp(modifier->name, word) == 0 && !strchr("ukh", *word)) != NULL;
}

/*
 * Intel's OCR.DEMAND_DATA_RD.L3_MISS is one unit mask to libpfm4. And where Intel has X for a fixed
 * counter and X_P for the others, libpfm4 has only X_P, which the kernel may put on either.
 */
static void respell_umask(struct arena *arena, const struct pmu_event *event, string_list *words)
{
    if (!words->count || pmu_event_umask(event, words->items[0]))
        return;
    for (size_t count = words->count; count > 0; count--) {
        const char *joined = text_join(arena, words->items, count, "_");
        const struct umask *umask = pmu_event_umask(event, joined);
        if (!umask)
            umask = pmu_event_umask(event, arena_printf(arena, "%s_P", joined));
        if (umask) {
            words->items += count - 1;
            words->count -= count - 1;
            words->items[0] = umask->name;
            return;
        }
    }
}

/* Where L2_LINES_IN has no unit mask E, L2_LINES_IN.E must not pass for its default and a flag. */
static bool lacks_umask(const struct query *query, const struct pmu_event *event)
{
    return query->dotted && event->umasks.count && is_modifier_text(query->dotted) &&
           !pmu_event_umask(event, query->dotted);
}

static const char *first_unknown_word(const struct pmu_event *event, const string_list *words)
{
    EACH (word, *words)
        if (!pmu_event_umask(event, *word) && !pmu_event_modifier(event, *word))
            return *word;
    return "";
}

static bool encode(const struct query *query, struct event_table *table,
                   struct pmu_event_code *code, struct modifiers *modifiers,
                   struct encode_failure *failure)
{
    struct arena *arena = query->lookup->arena;
    struct pmu_event *event = table_event(table, query->event);
    if (!event)
        return false;
    string_list words = {0};
    struct modifiers letters = {0};
    EACH (word, query->words) {
        if (is_table_word(event, *word))
            APPEND(arena, words, *word);
        else
            modifiers_add(&letters, &(struct word){.text = *word}, query->lookup->error);
    }
    respell_umask(arena, event, &words);
    const char *cause = table_encode(table, event, list_join(arena, words, ":"), code);
    const char *unknown = first_unknown_word(event, &words);
    if (lacks_umask(query, event)) {
        cause = "invalid event attribute";
        unknown = query->dotted;
    }
    if (!cause) {
        letters.domain |= code->domain;
        *modifiers = letters;
    } else if (!failure->table) {
        *failure = (struct encode_failure){table, event, cause, unknown};
    }
    return !cause;
}

static void add_part(struct arena *arena, struct evsel *evsel, struct encoding encoding,
                     const struct pmu_event_code *code)
{
    ARRAY(struct alternative) others = {0};
    EACH (other, code->event->alternates)
        if ((*other)->code != code->config[0])
            APPEND(arena, others,
                   (struct alternative){(*other)->code, (*other)->counters,
                                        pmu_rules_selector(code->table->name, (*other)->code)});
    const uint64_t twin = pmu_rules_fixed_twin(code->table->name, code->config[0]);
    if (twin)
        APPEND(arena, others,
               (struct alternative){twin, pmu_rules_counters(code->table->name, twin), 0});
    memcpy(encoding.config, code->config, sizeof code->config);
    encoding.counters = code->counters;
    encoding.selector = pmu_rules_selector(code->table->name, code->config[0]);
    encoding.alternatives = others.items;
    encoding.alternative_count = others.count;
    APPEND(arena, evsel->parts, encoding);
}

static void add_boxes(const struct query *query, struct evsel *evsel,
                      const struct pmu_event_code *code)
{
    const struct lookup *lookup = query->lookup;
    const struct event_table *table = code->table;
    const int box = query->box;
    const pmu_family family = machine_family(lookup->machine, table->family);
    EACH (pmu, family)
        if (text_starts_with_nocase((*pmu)->name, table->family) &&
            pmu_is_box(lookup->arena, *pmu, box))
            add_part(lookup->arena, evsel, encoding_on_pmu(*pmu), code);

    if (text_equal_nocase(table->family, "power")) {
        evsel->scale = 0x1p-32; /* the kernel's unit for RAPL, on every CPU */
        evsel->unit = "Joules";
    }
    if (!evsel->parts.count)
        evsel->status = unsupported_because(lookup->arena,
                                            "the kernel offers no PMU for %s: there is no %s%s in "
                                            "/sys/bus/event_source/devices",
                                            table_stem(table), table->family,
                                            box > 0 ? arena_printf(lookup->arena, "_%d", box) : "");
}

static bool is_hybrid(const struct event_table *table)
{
    return table->is_core && !text_equal_nocase(table->family, "cpu");
}

static void add_core(const struct query *query, struct evsel *evsel,
                     const struct pmu_event_code *code)
{
    struct machine *machine = query->lookup->machine;
    const char *family = code->table->family;
    const struct pmu *pmu = is_hybrid(code->table) ? machine_pmu(machine, family) : NULL;
    /* With its small cores turned off, a hybrid CPU has the one usual PMU. */
    if (pmu)
        add_part(machine->arena, evsel, encoding_on_pmu(pmu), code);
    else if (!text_equal_nocase(family, "cpu_atom"))
        add_part(machine->arena, evsel, encoding_of_type(machine, PERF_TYPE_RAW, 0), code);
}

static void settle_hybrid(const struct lookup *lookup, struct evsel *evsel)
{
    if (!evsel->parts.count)
        evsel->status =
            status_new(STATUS_UNSUPPORTED,
                       "an event of the small cores, and this machine has no cpu_atom PMU");
    evsel_note_core_types(lookup, evsel);
}

/* The first table that can encode gives the evsel. A hybrid CPU's two give a part each. */
static enum match add_event(const struct query *query, table_list tables,
                            struct encode_failure *failure)
{
    struct evsel evsel = {.name = query->label};
    const struct event_table *first = NULL;
    EACH (table, tables) {
        struct pmu_event_code code;
        if (first && !(is_hybrid(first) && is_hybrid(*table)))
            continue;
        if (!encode(query, *table, &code, &evsel.modifiers, failure))
            continue;
        first = *table;
        if (first->is_core)
            add_core(query, &evsel, &code);
        else
            add_boxes(query, &evsel, &code);
    }
    if (!first)
        return MATCH_NONE;
    if (is_hybrid(first))
        settle_hybrid(query->lookup, &evsel);
    return lookup_add(query->lookup, evsel, NULL, query->lookup->spec->parts.count);
}

static bool has_umask_glob(const struct query *query)
{
    return query->words.count && text_is_glob(query->words.items[0]);
}

/* Makes the query for one match of a glob. A umask that is given replaces the unit mask glob. */
static struct query query_for_match(const struct query *query, const char *event, const char *umask)
{
    struct arena *arena = query->lookup->arena;
    const char *prefix = query->lookup->spec->table.text;
    struct query one = {.lookup = query->lookup, .event = event, .box = query->box};
    if (umask)
        APPEND(arena, one.words, umask);
    for (size_t i = has_umask_glob(query); i < query->words.count; i++)
        APPEND(arena, one.words, query->words.items[i]);
    one.label = arena_printf(arena, "%s%s%s%s%s", prefix ? prefix : "", prefix ? "::" : "", event,
                             one.words.count ? ":" : "", list_join(arena, one.words, ":"));
    return one;
}

typedef ARRAY(struct query) query_list;

static bool can_encode(const struct query *query, struct event_table *table,
                       struct encode_failure *failure)
{
    return encode(query, table, &(struct pmu_event_code){0}, &(struct modifiers){0}, failure);
}

static bool keep_if_valid(struct query one, struct event_table *table, query_list *matches)
{
    return can_encode(&one, table, &(struct encode_failure){0}) &&
           APPEND(one.lookup->arena, *matches, one);
}

/* Lists the events and unit masks of one table that a query with a glob matches. */
static query_list expand_glob(const struct query *query, struct event_table *table)
{
    query_list matches = {0};
    const bool by_umask = has_umask_glob(query);
    const pmu_event_list *events = table_events(table);
    EACH (event, *events) {
        if (fnmatch(query->event, event->name, FNM_CASEFOLD) != 0)
            continue;
        if (!by_umask && keep_if_valid(query_for_match(query, event->name, NULL), table, &matches))
            continue;
        pmu_event_load_details(table, event);
        EACH (umask, event->umasks)
            if (by_umask ? fnmatch(query->words.items[0], umask->name, FNM_CASEFOLD) == 0
                         : text_is_glob(query->event))
                keep_if_valid(query_for_match(query, event->name, umask->name), table, &matches);
    }
    return matches;
}

/* A match gets the code that it would have if it were typed, and so the catalog's comes first. */
static enum match add_match(const struct query *one, table_list tables)
{
    struct lookup *lookup = one->lookup;
    const struct spec *glob = lookup->spec;
    struct spec spec = {.whole = {one->label, glob->whole.location},
                        .table = glob->table,
                        .head = {one->event, glob->head.location}};
    EACH (word, one->words)
        APPEND(lookup->arena, spec.parts, (struct word){*word, glob->head.location});
    lookup->spec = &spec;
    const enum match match = catalog_name_find(lookup);
    lookup->spec = glob;
    return match == MATCH_NONE ? add_event(one, tables, &(struct encode_failure){0}) : match;
}

static enum match add_matches(const struct query *query, table_list tables)
{
    EACH (table, tables) {
        const query_list matches = expand_glob(query, *table);
        EACH (one, matches)
            if (!FIND(evsel, query->lookup->found, text_equal_nocase(evsel->name, one->label)) &&
                add_match(one, tables) == MATCH_FAILED)
                return MATCH_FAILED;
    }
    return query->lookup->found.count ? MATCH_FOUND : MATCH_NONE;
}

static void hint_umasks(struct lookup *lookup, const struct encode_failure *failure)
{
    const char *name = failure->event->name;
    struct suggestion suggestion = {.typed = failure->unknown_word};
    string_list umasks = {0};
    EACH (umask, failure->event->umasks)
        APPEND(lookup->arena, umasks, umask->name);
    suggestion_offer_all(&suggestion, umasks);
    if (text_equal_nocase(name, "CPU_CLK_UNHALTED") &&
        text_equal_nocase(failure->unknown_word, "REF_TSC"))
        error_hint(lookup->error, "did you mean 'UNHALTED_REFERENCE_CYCLES'?");
    else if (suggestion.best[0] && suggestion.distance <= 2)
        error_hint(lookup->error, "did you mean '%s:%s'?", name, suggestion.best);
    else if (umasks.count)
        error_hint(lookup->error, "the unit masks of %s are %s", name,
                   list_join(lookup->arena, umasks, ", "));
}

static enum match explain_failure(struct lookup *lookup, const struct encode_failure *failure)
{
    const struct spec *spec = lookup->spec;
    const struct word *at = &spec->head;
    EACH (part, spec->parts)
        if (part == spec->parts.items || text_equal_nocase(part->text, failure->unknown_word))
            at = part;
    (void)fail_unknown(lookup->error, at->location, "cannot encode '%s' for %s: %s",
                       spec->whole.text, failure->table->name, failure->cause);
    if (text_starts_with_nocase(failure->unknown_word, "cpu="))
        error_hint(lookup->error, "leave out PAPI's cpu=, and choose CPUs with -C");
    else if (strchr(failure->unknown_word, '=') && failure->event->modifiers.count)
        error_hint(lookup->error, "the modifiers of %s are %s", failure->event->name,
                   pmu_event_modifiers_text(lookup->arena, failure->event));
    else
        hint_umasks(lookup, failure);
    return MATCH_FAILED;
}

/* A distribution's libpfm4 holds its own architecture's tables only, and not the newest. */
static enum match refuse_missing_table(struct lookup *lookup, const char *prefix)
{
    const struct cpu_model *model = cpu_model_named(prefix);
    if (!model)
        model = cpu_model_owning(prefix);
    if (!model)
        return MATCH_NONE;
    const table_list tables = catalog_tables(lookup->catalog);
    EACH (table, tables)
        if ((*table)->box != NO_BOX && cpu_model_has(model, (*table)->name))
            return MATCH_NONE; /* its uncore is known, so the prefix is mistyped */
    const char *owner = arena_printf(lookup->arena, "%s (%s)", model->title, prefix);
    if (!lookup->catalog->model || strcmp(model->table, lookup->catalog->model->table) != 0)
        return foreign_refuse(lookup, (string_list){&owner, 1, 1}, true);
    const char *reason =
        arena_printf(lookup->arena, "libpfm4 has no table %s: install a newer libpfm4", prefix);
    return lookup_refuse(lookup, status_new(STATUS_UNSUPPORTED, reason));
}

/* Refuses an event of other CPUs and names them, newest first, as those are likeliest meant. */
static enum match find_foreign(const struct query *query, table_list tables,
                               struct encode_failure *failure)
{
    struct arena *arena = query->lookup->arena;
    const bool is_glob = text_is_glob(query->event) || has_umask_glob(query);
    string_list owners = {0};
    for (size_t i = tables.count; i-- > 0 && owners.count <= MOST_NAMED_OWNERS;) {
        struct event_table *table = tables.items[i];
        if (is_glob ? !expand_glob(query, table).count : !can_encode(query, table, failure))
            continue;
        const struct cpu_model *model = cpu_model_owning(table->name);
        const char *title = model ? model->title : table->description;
        APPEND(arena, owners, arena_printf(arena, "%s (%s)", title, table_stem(table)));
    }
    return foreign_refuse(query->lookup, owners, true);
}

/* Finds the table that a prefix names. A box's number may be higher than any that has a table. */
static struct event_table *prefix_table(struct query *query, const char *prefix)
{
    struct catalog *catalog = query->lookup->catalog;
    struct event_table *table = catalog_table(catalog, cpu_model_table(prefix));
    if (table) {
        query->box = text_equal_nocase(table->name, prefix) ? table->box : NO_BOX;
        return table;
    }
    const size_t length = text_stem_length(prefix);
    table = catalog_table(catalog, arena_slice(query->lookup->arena, prefix, length));
    if (!table || table->box == NO_BOX || strlen(prefix + length) > 4)
        return NULL;
    query->box = (int)strtol(prefix + length, NULL, 10);
    return table;
}

static struct query query_of(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    const char *head = spec->head.text;
    const size_t length = strcspn(head, ".");
    struct query query = {.lookup = lookup,
                          .label = spec->whole.text,
                          .event = arena_slice(lookup->arena, head, length),
                          .words = text_split(lookup->arena, head + length, "."),
                          .box = NO_BOX};
    query.dotted = query.words.count ? query.words.items[0] : NULL;
    EACH (part, spec->parts) {
        const string_list words = text_split(lookup->arena, part->text, ".");
        EACH (word, words)
            APPEND(lookup->arena, query.words, *word);
    }
    return query;
}

/* libpfm4's explanation of a name that it has nearly right is kept, as it is in that spelling. */
static enum match find_without_table(struct lookup *lookup, const struct encode_failure *failure)
{
    enum match match = architectural_find(lookup);
    if (match == MATCH_NONE)
        match = catalog_name_find_loosely(lookup);
    const bool is_dotted = strchr(lookup->spec->head.text, '.') != NULL;
    if (failure->table && (match == MATCH_NONE || (match == MATCH_FAILED && !is_dotted)))
        return explain_failure(lookup, failure);
    return match;
}

enum match vendor_find(struct lookup *lookup)
{
    const char *prefix = lookup->spec->table.text;
    if (lookup->spec->has_terms)
        return MATCH_NONE;
    struct query query = query_of(lookup);
    table_list own = catalog_cpu_tables(lookup->catalog);
    table_list named = {0};
    if (prefix) {
        struct event_table *table = prefix_table(&query, prefix);
        if (table)
            APPEND(lookup->arena, named, table);
        own = table && tables_have_family(own, table) ? named : (table_list){0};
    }

    struct encode_failure failure = {0};
    enum match match = text_is_glob(query.event) || has_umask_glob(&query)
                           ? add_matches(&query, own)
                           : add_event(&query, own, &failure);
    if (match == MATCH_NONE)
        match = find_without_table(lookup, &failure);
    if (match != MATCH_NONE)
        return match;
    if (prefix && !named.count)
        return refuse_missing_table(lookup, prefix);
    match = find_foreign(
        &query,
        prefix ? named : first_of_each_family(lookup->arena, catalog_tables(lookup->catalog)),
        &failure);
    if (match == MATCH_NONE)
        match = foreign_find_in_catalogs(lookup);
    return match != MATCH_NONE || !failure.table ? match : explain_failure(lookup, &failure);
}

void vendor_suggest(struct catalog *catalog, struct suggestion *suggestion)
{
    struct arena *arena = catalog->machine->arena;
    const char *typed = suggestion->typed;
    const size_t length = strcspn(typed, ".");
    const table_list tables = catalog_why_no_table(catalog) && !catalog_reader(catalog)
                                  ? first_of_each_family(arena, catalog_tables(catalog))
                                  : catalog_cpu_tables(catalog);
    EACH (table, tables) {
        const pmu_event_list *events = table_events(*table);
        EACH (event, *events)
            suggestion_offer(
                suggestion, typed[length] ? arena_printf(arena, "%s%s", event->name, typed + length)
                                          : event->name);
    }
}

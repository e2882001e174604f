#include "list/spellings.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "list/print.h"
#include "vendor/catalog_encode.h"
#include "vendor/cpu_models.h"

struct query {
    struct list_context *context;
    const char *prefix; /* what was typed before "::", or NULL */
    string_list words;  /* the rest, cut at its colons and dots */
    const struct encoding *encoding;
};

static bool has_config(const struct query *query, const uint64_t config[PMU_EVENT_WORDS])
{
    return memcmp(config, query->encoding->config, PMU_EVENT_WORDS * sizeof *config) == 0;
}

/* The typed name may end in perf's modifiers, so shorter and shorter starts of it are tried. */
static bool name_as_typed(const struct query *query, struct event_table *table,
                          struct pmu_event_code *code)
{
    const string_list words = query->words;
    struct pmu_event *event = words.count ? table_event(table, words.items[0]) : NULL;
    for (size_t count = words.count; event && count > 0; count--)
        if (!table_encode(table, event, text_join(table->arena, words.items + 1, count - 1, ":"),
                          code) &&
            has_config(query, code->config))
            return true;
    return false;
}

static bool name_by_code(const struct query *query, struct event_table *table,
                         struct pmu_event_code *code)
{
    const pmu_event_code_list codes = table_decode(table, query->encoding->config[0]);
    const struct pmu_event_code *same = FIND(other, codes, has_config(query, other->config));
    if (same)
        *code = *same;
    return same != NULL;
}

/* pmu is a table's family or a catalog event's PMU. A hybrid CPU's kinds of core differ. */
static bool is_counted_by(const struct query *query, const char *pmu, bool is_core)
{
    const struct encoding *encoding = query->encoding;
    if (!is_core)
        return text_equal_nocase(pmu, pmu_family_name(query->context->arena, encoding->pmu_name)) ||
               text_equal_nocase(pmu, encoding->pmu_name);
    if (encoding->type != PERF_TYPE_RAW &&
        (encoding->type < PERF_TYPE_MAX || !encoding->pmu || !encoding->pmu->is_core))
        return false;
    if (strcmp(pmu, CORE_PMU) == 0 || strcmp(pmu, encoding->pmu_name) == 0)
        return true;
    return strcmp(pmu, "cpu_core") == 0 && strcmp(encoding->pmu_name, CORE_PMU) == 0;
}

static table_list tables_of(const struct query *query)
{
    const table_list all = catalog_cpu_tables(&query->context->catalog);
    table_list tables = {0};
    EACH (table, all)
        if (is_counted_by(query, (*table)->family, (*table)->is_core))
            APPEND(query->context->arena, tables, *table);
    return tables;
}

static struct pmu_event_code libpfm_name(const struct query *query, table_list tables)
{
    struct pmu_event_code code;
    struct event_table *named =
        query->prefix ? catalog_table(&query->context->catalog, query->prefix) : NULL;
    if (named && name_as_typed(query, named, &code))
        return code;
    EACH (table, tables)
        if (name_as_typed(query, *table, &code))
            return code;
    EACH (table, tables)
        if (name_by_code(query, *table, &code))
            return code;
    return (struct pmu_event_code){0};
}

static bool was_typed(const struct query *query, const struct catalog_event *event)
{
    SCOPED_ARENA scratch = {0};
    for (size_t count = query->words.count; count > 0; count--)
        if (names_match_loosely(event->name, text_join(&scratch, query->words.items, count, ".")))
            return true;
    return false;
}

static const struct catalog_event *perf_name(const struct query *query)
{
    struct catalog *catalog = &query->context->catalog;
    const catalog_event_list events = catalog_events(catalog);
    const struct catalog_event *best = NULL;
    EACH (event, events) {
        uint64_t config[CONFIG_WORDS];
        if (!is_counted_by(query, event->pmu, catalog_event_is_core(event)) ||
            !catalog_event_config(catalog, event, config) ||
            memcmp(config, query->encoding->config, sizeof config) != 0)
            continue;
        if (was_typed(query, event))
            return event;
        if (!best || (best->is_deprecated && !event->is_deprecated))
            best = event;
    }
    return best;
}

/* Encodes libpfm4's spelling of perf's name: OCR:DEMAND_RFO_L3_MISS for ocr.demand_rfo.l3_miss. */
static struct pmu_event_code libpfm_namesake(struct arena *arena, table_list tables,
                                             const char *name)
{
    const size_t length = strcspn(name, ".");
    const char *umask = name[length] ? text_replace(arena, name + length + 1, ".", '_') : "";
    struct pmu_event_code code;
    EACH (table, tables) {
        struct pmu_event *event = table_event(*table, arena_slice(arena, name, length));
        if (event && (!*umask || pmu_event_umask(event, umask)) &&
            !table_encode(*table, event, umask, &code))
            return code;
    }
    return (struct pmu_event_code){0};
}

struct spellings spellings_find(struct list_context *context, const char *typed,
                                const struct encoding *encoding)
{
    struct arena *arena = context->arena;
    const char *colons = strstr(typed, "::");
    const struct query query = {
        .context = context,
        .prefix = colons ? arena_slice(arena, typed, (size_t)(colons - typed)) : NULL,
        .words = text_split(arena, colons ? colons + 2 : typed, ":."),
        .encoding = encoding};
    const table_list tables = tables_of(&query);
    struct spellings spellings = {.libpfm = libpfm_name(&query, tables),
                                  .perf = perf_name(&query),
                                  .vendor = catalog_cpu(&context->catalog)->vendor};
    if (spellings.perf)
        spellings.counters = catalog_counters(context, spellings.perf, encoding->config[0]);
    if (spellings.libpfm.name && !spellings.counters) {
        spellings.counters = spellings.libpfm.counters;
        spellings.vendor = spellings.libpfm.table->vendor;
    }

    struct pmu_event_code namesake = {0};
    if (spellings.perf && was_typed(&query, spellings.perf))
        namesake = libpfm_namesake(arena, tables, spellings.perf->name);
    if (!namesake.name)
        namesake = spellings.libpfm;
    if (namesake.name && !has_config(&query, namesake.uncorrected))
        spellings.disagreement = namesake;
    return spellings;
}

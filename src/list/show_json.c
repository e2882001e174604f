/* Makes the JSON object of a listing's entry; see docs/schema/list.schema.json. */
#include "list/listing.h"
#include "list/print.h"

static void put_texts(struct arena *arena, json_t **object, const char *key,
                      const string_list *texts)
{
    if (texts->count)
        json_put(object, key, json_texts(arena, texts));
}

/* A catalog's name is whole, so it has none of the parts that libpfm4's events have. */
static void put_catalog_event(struct arena *arena, json_t **object, struct list_context *cpu,
                              const struct list_entry *entry)
{
    const struct catalog_event *event = entry->catalog_event;
    json_put_text(arena, object, "code", entry->code);
    for (size_t i = 1; entry->code && i < CONFIG_WORDS; i++)
        if (entry->config[i])
            json_put(object, config_names[i], json_hex(entry->config[i]));
    json_put_text(arena, object, "fields", event->terms);
    json_put(object, "counters",
             counters_json(catalog_cpu(&cpu->catalog)->vendor, entry->counters));
    json_put(object, "alternates", json_array());
    json_put(object, "umasks", json_array());
    json_put(object, "modifiers", json_array());
    json_put(object, "deprecated", json_boolean(event->is_deprecated));
    json_put(object, "experimental", json_boolean(event->is_experimental));
}

static void put_formula(struct arena *arena, json_t **object, const struct list_entry *entry)
{
    json_put(object, "formula", entry->formula ? json_text(arena, entry->formula) : json_null());
    json_put(object, "terms", json_texts(arena, &entry->evsels));
    json_put_text(arena, object, "caveat", entry->caveat);
    json_put_text(arena, object, "threshold", entry->threshold);
    json_put_text(arena, object, "core_type", entry->core_type);
    json_put_text(arena, object, "parent", entry->parent);
    if (entry->level)
        json_put(object, "level", json_integer(entry->level));
    put_texts(arena, object, "groups", &entry->groups);
}

static void put_native(struct arena *arena, json_t **object, struct event_table *table,
                       const struct list_entry *entry)
{
    const struct pmu_event *event = pmu_event_load_details(table, entry->pmu_event);
    json_t *umasks = json_array();
    EACH (umask, event->umasks) {
        json_t *item = named_json(arena, umask->name, umask->description);
        json_put(&item, "code", json_hex(umask->code));
        struct pmu_event_code code;
        if (!table_encode(table, entry->pmu_event, umask->name, &code)) {
            json_put(&item, "config", json_hex(code.config[0]));
            json_put(&item, "config1", json_hex(code.config[1]));
        }
        json_put(&item, "default", json_boolean(umask->is_default));
        json_push(&umasks, item);
    }
    json_t *modifiers = json_array();
    EACH (modifier, event->modifiers) {
        json_t *item = named_json(arena, modifier->name, modifier->description);
        json_put(&item, "flag", json_boolean(modifier->is_flag));
        json_push(&modifiers, item);
    }
    string_list matched = {0};
    EACH (umask, entry->matched)
        APPEND(arena, matched, (*umask)->name);
    const string_list alternates = alternate_names(arena, event);

    json_put_text(arena, object, "code", entry->code);
    json_put_text(arena, object, "libpfm4_code", entry->libpfm_code);
    json_put(object, "counters", counters_json(table->vendor, entry->counters));
    json_put(object, "alternates", json_texts(arena, &alternates));
    json_put(object, "umasks", umasks);
    json_put(object, "modifiers", modifiers);
    put_texts(arena, object, "matched_umasks", &matched);
}

json_t *entry_json(struct arena *arena, const struct list_section *section,
                   const struct list_entry *entry)
{
    json_t *object = named_json(arena, entry->name, entry->description);
    json_put_text(arena, &object, "kind", entry_kind_name(section->kind));
    json_put_text(arena, &object, "pmu", section->pmu);
    json_put_text(arena, &object, "state", entry_state_name(entry->state));
    json_put(&object, "available", json_boolean(!entry->status.reason));
    if (entry->status.reason) {
        json_put_text(arena, &object, "status", status_name(entry->status.code));
        json_put_text(arena, &object, "reason", entry->status.reason);
    }
    json_put_text(arena, &object, "unit", entry->unit);
    json_put_text(arena, &object, "scale", entry->scale);
    put_texts(arena, &object, "aliases", &entry->aliases);
    put_texts(arena, &object, "boxes", &section->boxes);
    if (section->cpu)
        json_put_text(arena, &object, "catalog", list_context_catalog(section->cpu));
    if (entry->pmu_event)
        put_native(arena, &object, section->table, entry);
    else if (entry->catalog_event)
        put_catalog_event(arena, &object, section->cpu, entry);
    else if (section->kind == ENTRY_GROUP)
        json_put(&object, "members", json_texts(arena, &entry->members));
    else if (section->kind == ENTRY_PRESET || section->kind == ENTRY_METRIC ||
             section->kind == ENTRY_USER)
        put_formula(arena, &object, entry);
    return object;
}

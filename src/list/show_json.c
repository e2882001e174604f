#include "list/show.h"
#include "print/json_util.h"

enum { LIST_VERSION = 1 };

json_t *json_counters(struct arena *arena, const struct event_table *table, uint32_t counters)
{
    const counter_list numbers = counter_numbers(arena, table, counters);
    json_t *array = json_array();
    EACH (number, numbers)
        json_push(&array, json_integer(*number));
    return array;
}

static json_t *named(struct arena *arena, const char *name, const char *description)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "name", name);
    json_put_text(arena, &object, "description", description);
    return object;
}

static void put_native(struct arena *arena, json_t **object, struct event_table *table,
                       const struct entry *entry)
{
    const struct pmu_event *event = pmu_event_load_details(table, entry->pmu_event);
    json_t *umasks = json_array();
    EACH (umask, event->umasks) {
        json_t *item = named(arena, umask->name, umask->description);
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
        json_t *item = named(arena, modifier->name, modifier->description);
        json_put(&item, "flag", json_boolean(modifier->is_flag));
        json_push(&modifiers, item);
    }
    string_list matched = {0};
    EACH (umask, entry->matched)
        APPEND(arena, matched, (*umask)->name);
    const string_list alternates = alternate_names(arena, event);

    json_put_text(arena, object, "code", entry->code);
    json_put(object, "counters", json_counters(arena, table, event->counters));
    json_put(object, "alternates", json_texts(arena, &alternates));
    json_put(object, "umasks", umasks);
    json_put(object, "modifiers", modifiers);
    if (matched.count)
        json_put(object, "matched_umasks", json_texts(arena, &matched));
}

static void put_definition(struct arena *arena, json_t **object, const struct entry *entry)
{
    json_put(object, "formula", entry->formula ? json_text(arena, entry->formula) : json_null());
    json_put(object, "terms", json_texts(arena, &entry->evsels));
    json_put_text(arena, object, "caveat", entry->caveat);
}

static json_t *entry_json(struct arena *arena, const struct section *section,
                          const struct entry *entry)
{
    json_t *object = named(arena, entry->name, entry->description);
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
    if (entry->aliases.count)
        json_put(&object, "aliases", json_texts(arena, &entry->aliases));
    if (section->boxes.count)
        json_put(&object, "boxes", json_texts(arena, &section->boxes));
    if (entry->pmu_event)
        put_native(arena, &object, section->table, entry);
    if (section->kind == ENTRY_PRESET || section->kind == ENTRY_METRIC ||
        section->kind == ENTRY_USER)
        put_definition(arena, &object, entry);
    return object;
}

void show_document(const struct answer *answer, const char *key, json_t *items)
{
    json_t *document = json_pack("{sssi}", "format", "ctrlist", "version", LIST_VERSION);
    json_put(&document, key, items);
    json_put(&document, "notes", json_texts(answer->writer->arena, &answer->notes));
    json_write(answer->writer, document);
}

void show_json(const struct answer *answer, const struct listing *listing)
{
    json_t *events = json_array();
    EACH (section, listing->sections)
        EACH (entry, section->entries)
            json_push(&events, entry_json(answer->writer->arena, section, entry));
    show_document(answer, "events", events);
}

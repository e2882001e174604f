/* Writes tables as a catalog file. */
#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog.h"
#include "event/catalog_file.h"

struct writer {
    bool compact;
    bool failed;
};

static void put(struct writer *writer, json_t *object, const char *key, json_t *value)
{
    writer->failed |= json_object_set_new(object, key, value) != 0;
}

static void push(struct writer *writer, json_t *array, json_t *value)
{
    writer->failed |= json_array_append_new(array, value) != 0;
}

static json_t *hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

/* A few of libpfm4's descriptions hold stray bytes that are not UTF-8. */
static json_t *prose(const char *text)
{
    json_t *value = json_string(text);
    char *plain = value ? NULL : strdup(text);
    for (char *at = plain; at && *at; at++)
        if (!isascii(*at))
            *at = '?';
    if (plain)
        value = json_string(plain);
    free(plain);
    return value;
}

static json_t *write_named(struct writer *writer, const char *name, const char *description)
{
    json_t *object = json_pack("{s:s}", "name", name);
    if (!writer->compact && *description)
        put(writer, object, "description", prose(description));
    return object;
}

static json_t *write_config(struct writer *writer, const struct native_code *code)
{
    size_t count = NATIVE_WORDS;
    while (count > 1 && !code->config[count - 1])
        count--;
    json_t *words = json_array();
    for (size_t i = 0; i < count; i++)
        push(writer, words, hex(code->config[i]));
    return words;
}

static json_t *write_umasks(struct writer *writer, struct table *table, struct native *event)
{
    json_t *list = json_array();
    EACH (umask, event->umasks) {
        struct native_code code;
        json_t *object = write_named(writer, umask->name, umask->description);
        put(writer, object, "code", hex(umask->code));
        if (umask->is_default)
            put(writer, object, "default", json_true());
        put(writer, object, "config",
            table_encode(table, event, umask->name, &code) ? json_null()
                                                           : write_config(writer, &code));
        push(writer, list, object);
    }
    return list;
}

static json_t *write_modifiers(struct writer *writer, const struct native *event)
{
    json_t *list = json_array();
    EACH (modifier, event->modifiers) {
        json_t *object = write_named(writer, modifier->name, modifier->description);
        put(writer, object, "flag", json_boolean(modifier->is_flag));
        push(writer, list, object);
    }
    return list;
}

static json_t *write_event(struct writer *writer, struct table *table, struct native *event)
{
    struct native_code code;
    json_t *object = write_named(writer, event->name, event->description);
    put(writer, object, "code", hex(event->code));
    if (table_encode(table, event, "", &code))
        put(writer, object, "config", json_null());
    else if (code.config[0] != event->code || code.config[1] || code.config[2])
        put(writer, object, "config", write_config(writer, &code));
    if (event->umasks.count)
        put(writer, object, "umasks", write_umasks(writer, table, event));
    if (event->modifiers.count)
        put(writer, object, "modifiers", write_modifiers(writer, event));
    return object;
}

static json_t *write_table(struct writer *writer, struct table *table)
{
    json_t *object = json_pack("{s:s, s:o, s:s, s:b, s:s, s:i, s:i, s:b}", "name", table->name,
                               "description", prose(table->description), "vendor", table->vendor,
                               "core", table->is_core, "family", table->family, "general_counters",
                               table->general_counters, "fixed_counters", table->fixed_counters,
                               "compact", writer->compact || table->is_compact);
    if (table->box != NO_BOX) {
        put(writer, object, "box", json_integer(table->box));
        put(writer, object, "box_count", json_integer(table->box_count));
    }
    json_t *list = json_array();
    const native_list *events = table_events(table);
    EACH (event, *events)
        push(writer, list, write_event(writer, table, event));
    put(writer, object, "events", list);
    writer->failed |= table->arena->failed;
    return object;
}

bool catalog_write(table_list tables, bool compact, FILE *stream, struct error *error)
{
    struct writer writer = {.compact = compact};
    json_t *list = json_array();
    EACH (table, tables)
        push(&writer, list, write_table(&writer, *table));
    json_t *root = json_pack("{s:s, s:i}", "format", CATALOG_FORMAT, "version", CATALOG_VERSION);
    put(&writer, root, "tables", list);
    if (!writer.failed && json_dumpf(root, stream, JSON_INDENT(1)) != 0 && !ferror(stream))
        writer.failed = true;
    json_decref(root);
    return writer.failed ? fail_memory(error) : (fputc('\n', stream), true);
}

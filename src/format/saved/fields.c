#include "format/saved/fields.h"

void fields_refuse(struct fields *fields, const char *key, const char *fault)
{
    if (!fields->has_failed)
        (void)fail(
            fields->error, ERROR_INVALID, "report %s is damaged: %s%s%s %s", fields->path,
            fields->list ? arena_printf(fields->arena, "%s[%zu]", fields->list, fields->index) : "",
            fields->list && *key ? "." : "", key, fault);
    fields->has_failed = true;
}

void fields_refuse_newer(struct fields *fields, const char *what, const char *value)
{
    if (!fields->has_failed)
        (void)(fail(fields->error, ERROR_INVALID,
                    "report %s is too new for ctrstat " PACKAGE_VERSION ": it has the %s '%s'",
                    fields->path, what, value) ||
               with_hint(fields->error, "read it with the release that wrote it, or a later one"));
    fields->has_failed = true;
}

bool fields_ok(const struct fields *fields)
{
    return !fields->has_failed && arena_ok(fields->arena, fields->error);
}

static json_t *take(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence, unsigned types, const char *fault)
{
    json_t *value = json_object_get(object, key);
    if (value && types >> json_typeof(value) & 1)
        return value;
    if (presence == REQUIRED || (value && !json_is_null(value)))
        fields_refuse(fields, key, value ? fault : "is missing");
    return NULL;
}

const char *field_text(struct fields *fields, const json_t *object, const char *key,
                       enum presence presence)
{
    const json_t *value = take(fields, object, key, presence, 1U << JSON_STRING, "is not a string");
    return value                  ? arena_copy(fields->arena, json_string_value(value))
           : presence == REQUIRED ? ""
                                  : NULL;
}

value_t field_value(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence)
{
    const json_t *value = take(fields, object, key, presence, 1U << JSON_INTEGER | 1U << JSON_REAL,
                               "is not a number");
    return json_is_integer(value) ? (value_t)json_integer_value(value) : json_real_value(value);
}

uint64_t field_whole(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence, uint64_t most)
{
    const value_t value = field_value(fields, object, key, presence);
    if (value >= 0 && value <= most && value == (value_t)(uint64_t)value)
        return (uint64_t)value;
    fields_refuse(fields, key, "is out of range, or not a whole number");
    return 0;
}

bool field_flag(struct fields *fields, const json_t *object, const char *key)
{
    const json_t *value = take(fields, object, key, OPTIONAL, 1U << JSON_TRUE | 1U << JSON_FALSE,
                               "is not true or false");
    return json_is_true(value);
}

json_t *field_object(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence)
{
    return take(fields, object, key, presence, 1U << JSON_OBJECT, "is not an object");
}

json_t *field_array(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence)
{
    return take(fields, object, key, presence, 1U << JSON_ARRAY, "is not an array");
}

string_list field_texts(struct fields *fields, const json_t *object, const char *key,
                        enum presence presence)
{
    const json_t *array = field_array(fields, object, key, presence);
    string_list texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            APPEND(fields->arena, texts, arena_copy(fields->arena, text));
        else
            fields_refuse(fields, key, "holds something other than a string");
    }
    return texts;
}

void fields_enter(struct fields *fields, const json_t *item, const char *list, size_t index)
{
    fields->list = list;
    fields->index = index;
    if (!json_is_object(item))
        fields_refuse(fields, "", "is not an object");
}

json_t *field_item(struct fields *fields, const json_t *array, const char *list, size_t index)
{
    json_t *item = json_array_get(array, index);
    fields_enter(fields, item, list, index);
    return item;
}

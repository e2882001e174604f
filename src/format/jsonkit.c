#include "format/jsonkit.h"

#include <inttypes.h>

#include "format/escape.h"

json_t *json_text(struct arena *arena, const char *text)
{
    return json_string(escape(arena, text, ESCAPE_INVALID));
}

json_t *json_texts(struct arena *arena, const string_list *texts)
{
    json_t *array = json_array();
    EACH (text, *texts)
        json_push(&array, json_text(arena, *text));
    return array;
}

json_t *json_amount(amount value)
{
    return amount_is_whole(value) ? json_integer((json_int_t)value) : json_real((double)value);
}

json_t *json_hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

json_t *json_domain(unsigned domain)
{
    json_t *names = json_array();
    for (unsigned bit = DOMAIN_USER; bit & DOMAIN_ALL; bit <<= 1)
        if (domain & bit)
            json_push(&names, json_string(domain_text(bit)));
    return names;
}

static void drop(json_t **container)
{
    json_decref(*container);
    *container = NULL;
}

void json_put(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0)
        drop(object);
}

void json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0)
        drop(array);
}

void json_put_text(struct arena *arena, json_t **object, const char *key, const char *text)
{
    if (text)
        json_put(object, key, json_text(arena, text));
}

void json_write_part(const struct page *page, json_t *value, size_t flags)
{
    /* Plain ASCII, so that no character can steer a terminal or trip a reader's encoding. */
    flags |= JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    if (!value || json_dumpf(value, page->file, flags) != 0)
        page->arena->failed = true;
    json_decref(value);
}

void json_write(const struct page *page, json_t *document)
{
    json_write_part(page, document, JSON_INDENT(2));
    page_printf(page, "\n");
}

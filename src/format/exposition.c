#include "format/exposition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/number.h"

const char *exposition_label(struct arena *arena, const char *labels, const char *name,
                             const char *value)
{
    if (!value || !*value)
        return labels;
    value = escape(arena, value, ESCAPE_BUT_NEWLINE);
    char *quoted = arena_alloc(arena, strlen(value) + 1, 2);
    for (char *end = quoted; end && *value; value++) {
        if (strchr("\\\"\n", *value))
            *end++ = '\\';
        *end++ = (char)(*value == '\n' ? 'n' : *value);
    }
    return arena_printf(arena, "%s%s%s=\"%s\"", labels, *labels ? "," : "", name,
                        quoted ? quoted : "");
}

static const char *valid_name(struct arena *arena, const char *key)
{
    char *name = arena_alloc(arena, strlen(key) + 1, 1);
    for (size_t i = 0; name && key[i]; i++)
        name[i] = (char)(isascii(key[i]) && isalnum(key[i]) ? tolower(key[i]) : '_');
    return name ? name : "";
}

const char *exposition_user_labels(struct arena *arena, const label_list *labels,
                                   string_list reserved)
{
    const char *text = "";
    APPEND(arena, reserved, "copy");
    APPEND(arena, reserved, "le");
    APPEND(arena, reserved, "quantile");
    EACH (label, *labels) {
        const char *name = valid_name(arena, label->key);
        while (!arena->failed && (!isalpha((unsigned char)*name) || list_has(&reserved, name)))
            name = arena_printf(arena, "label_%s", name);
        APPEND(arena, reserved, name);
        text = exposition_label(arena, text, name, label->value);
    }
    return text;
}

static int compare_families(const struct exposed *a, const struct exposed *b)
{
    const int order = strcmp(a->prefix, b->prefix);
    return order ? order : ORDER(a->family, b->family);
}

static int by_series(const void *first, const void *second)
{
    const struct exposed *a = *(const struct exposed *const *)first;
    const struct exposed *b = *(const struct exposed *const *)second;
    int order = compare_families(a, b);
    order = order ? order : strverscmp(a->labels, b->labels);
    return order ? order : ORDER(a, b);
}

static void write_family(const struct writer *writer, const struct exposed *sample)
{
    const char *name = sample->family->name;
    const char *suffix = strrchr(name, '_');
    writer_printf(writer, "# HELP %s%s %s\n# TYPE %s%s %s\n", sample->prefix, name,
                  sample->family->help, sample->prefix, name,
                  suffix && strcmp(suffix, "_total") == 0 ? "counter" : "gauge");
}

void exposition_write(const struct writer *writer, const exposition *samples)
{
    struct arena *arena = writer->arena;
    ARRAY(const struct exposed *) sorted = {0};
    EACH (sample, *samples)
        APPEND(arena, sorted, sample);
    SORT(sorted, by_series);
    for (size_t i = 0, copy = 1; i < sorted.count; i++) {
        const struct exposed *sample = sorted.items[i];
        const bool is_first = !i || compare_families(sample, sorted.items[i - 1]);
        copy = is_first || strcmp(sample->labels, sorted.items[i - 1]->labels) != 0 ? 1 : copy + 1;
        const char *labels = exposition_label(arena, sample->labels, "copy",
                                              copy > 1 ? number_exact(arena, copy) : NULL);
        if (is_first)
            write_family(writer, sample);
        writer_printf(writer, "%s%s%s%s%s %s\n", sample->prefix, sample->family->name,
                      *labels ? "{" : "", labels, *labels ? "}" : "",
                      number_exact(arena, sample->value));
    }
}

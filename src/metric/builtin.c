/*
 * A line of a table is one of these; docs/presets.md has the rules.
 *
 *     NAME (UNIT): DESCRIPTION
 *     [CPU...]
 *     NAME = FORMULA ! CAVEAT
 *     NAME (UNIT) = FORMULA
 */
#include "metric/builtin.h"

#include <string.h>

#include "base/text.h"

#define TABLE_IN(directory, name)                                                                \
    __asm__(".pushsection .rodata\n" #name "_table: .incbin \"" TABLES_DIRECTORY directory #name \
            ".txt\"\n.byte 0\n.popsection");                                                     \
    extern const char name##_table[] __attribute__((visibility("hidden")))
#define TABLE(name) TABLE_IN("/", name)

TABLE(presets);
TABLE(metrics);
TABLE(intel);
TABLE(amd);
TABLE(power);
TABLE(arm);
TABLE(cachegrind);
TABLE_IN("/uncore/", sweeps);

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

/* Skips the line's name and unit, to the ':' of a declaration or the '=' of a definition. */
static const char *after_name(const char *line, const char *name, size_t *length)
{
    if (name && !text_starts_with_nocase(line, name))
        return "";
    *length = strcspn(line, " (:=#[\n");
    if (!*length || (name && *length != strlen(name)))
        return "";
    const char *rest = line + *length + strspn(line + *length, " ");
    return *rest == '(' ? skip_space(strchr(rest, ')') + 1) : rest;
}

/* The rest of the line, and the indented lines that continue it. */
static const char *whole_entry(struct arena *arena, const char *start)
{
    const char *end = next_line(start);
    while (*end == ' ')
        end = next_line(end);
    const string_list lines =
        text_split(arena, arena_slice(arena, start, (size_t)(end - start)), "\n");
    return list_join(arena, lines, " ");
}

/* The unit in parentheses between the line's name and its ':' or '='; or NULL. */
static const char *unit_of(struct arena *arena, const char *line, const char *sign)
{
    const char *open = memchr(line, '(', (size_t)(sign - line));
    return open ? arena_slice(arena, open + 1, strcspn(open + 1, ")")) : NULL;
}

/* Lists the declarations of that kind or, given a name, only the one with that name. */
static builtin_list declarations(struct arena *arena, enum builtin_kind kind, const char *name)
{
    builtin_list list = {0};
    for (const char *line = kind == BUILTIN_PRESET ? presets_table : metrics_table; *line;
         line = next_line(line)) {
        size_t length = 0;
        const char *colon = after_name(line, name, &length);
        if (*colon != ':')
            continue;
        const char *unit = unit_of(arena, line, colon);
        APPEND(arena, list,
               (struct builtin){kind, arena_slice(arena, line, length),
                                whole_entry(arena, colon + 1), unit ? unit : ""});
    }
    return list;
}

builtin_list builtin_declarations(struct arena *arena, enum builtin_kind kind)
{
    return declarations(arena, kind, NULL);
}

bool builtin_named(struct arena *arena, const char *name, struct builtin *found)
{
    const builtin_list list = declarations(
        arena, text_starts_with_nocase(name, "PAPI_") ? BUILTIN_PRESET : BUILTIN_METRIC, name);
    if (list.count)
        *found = list.items[0];
    return list.count > 0;
}

static struct definition read_definition(struct arena *arena, const char *name, const char *section,
                                         const char *line, const char *equals)
{
    const char *text = whole_entry(arena, equals + 1);
    const size_t length = strcspn(text, "!");
    const char *body = text_trim(arena, text, length);
    return (struct definition){
        .name = name,
        .unit = unit_of(arena, line, equals),
        .cpus = text_split(arena, arena_slice(arena, section, strcspn(section, "]")), " \n"),
        .formula = {name, text_equal_nocase(body, "none") ? NULL : body, 0},
        .note = text[length] ? skip_space(text + length + 1) : NULL};
}

/* Returns the list with the definitions of the name in one table appended. */
static definition_list add_definitions(struct arena *arena, const char *table, const char *name,
                                       definition_list list)
{
    const char *section = "*";
    for (const char *line = table; *line; line = next_line(line)) {
        size_t length = 0;
        const char *equals = after_name(line, name, &length);
        if (*line == '[')
            section = line + 1;
        else if (*equals == '=')
            APPEND(arena, list, read_definition(arena, name, section, line, equals));
    }
    return list;
}

definition_list builtin_definitions(struct arena *arena, const char *name)
{
    const char *const tables[] = {presets_table, metrics_table, intel_table,     amd_table,
                                  power_table,   arm_table,     cachegrind_table};
    definition_list list = {0};
    for (size_t i = 0; i < LENGTH(tables); i++)
        list = add_definitions(arena, tables[i], name, list);
    return list;
}

definition_list builtin_generic_metric(struct arena *arena, const char *name)
{
    return add_definitions(arena, metrics_table, name, (definition_list){0});
}

definition_list builtin_sweeps(struct arena *arena, const char *family)
{
    return add_definitions(arena, sweeps_table, family, (definition_list){0});
}

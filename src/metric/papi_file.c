/*
 * PAPI's format for user-defined events, turned into formulas of ours:
 *
 *     CPU,NAME
 *     EVENT,NAME,KIND,[FORMULA,]OPERAND...[,SDESC,TEXT][,LDESC,TEXT][,NOTE,TEXT]
 *
 * A line COMPONENT,DEVICE, such as cuda,GH100, begins a section for another of PAPI's components.
 * Its events, named COMPONENT:::EVENT, are not the CPU's, so they are skipped.
 */
#include <ctype.h>
#include <string.h>

#include "base/csv_reader.h"
#include "base/text.h"
#include "event/generic.h"
#include "metric/definition.h"
#include "sys/file.h"
#include "vendor/cpu_models.h"

enum { FILE_LIMIT = 4 << 20, DEFINITION_LIMIT = 5000, TEXT_LIMIT = 64 * 1024 };

/* PAPI's '#' and its per-second kinds use the CPU's nominal clock; we use the measured one. */
static const char hertz[] = "(1e9 * cycles / task-clock)";

struct papi_reader {
    struct arena *arena;
    const char *where; /* file:line: */
    struct error *error;
    string_list cpus;
    bool in_cpu_lines;
    const char *component, *component_where; /* of the section being skipped, or NULL */
    definition_list *definitions;
};

#define fail_here(reader, format, ...) \
    fail((reader)->error, ERROR_INVALID, "%s " format, (reader)->where, ##__VA_ARGS__)

/* Replaces N0, N1... or '#' by its meaning, and keeps other tokens. Returns NULL on an error. */
static const char *substitute(const struct papi_reader *reader, const char *token,
                              const string_list *operands)
{
    uint64_t index = 0;
    if (*token == '#')
        return hertz;
    if (toupper((unsigned char)*token) != 'N' || !parse_number(token + 1, &index))
        return token;
    if (index < operands->count)
        return operands->items[index];
    (void)fail_here(reader, "the formula uses %s, and the line's operands end at N%zu", token,
                    operands->count - 1);
    return NULL;
}

static const char *from_infix(const struct papi_reader *reader, const char *text,
                              const string_list *operands)
{
    string_list pieces = {0};
    while (*text) {
        const size_t word = strcspn(text, " \t()+-*/,#");
        const size_t length = word ? word : 1;
        const char *piece = substitute(reader, arena_slice(reader->arena, text, length), operands);
        if (!piece)
            return NULL;
        const bool spaced = !word && strchr("+-*/", *text);
        APPEND(reader->arena, pieces, spaced ? arena_printf(reader->arena, " %s ", piece) : piece);
        text += length;
    }
    return list_join(reader->arena, pieces, "");
}

static const char *from_postfix(const struct papi_reader *reader, const char *text,
                                const string_list *operands)
{
    struct arena *arena = reader->arena;
    const string_list tokens = text_split(arena, text, "|");
    string_list stack = {0};
    bool valid = true;
    EACH (token, tokens) {
        if ((*token)[1] || !strchr("+-*/", **token)) {
            const char *value = substitute(reader, *token, operands);
            if (!value)
                return NULL;
            APPEND(arena, stack, value);
        } else if (!valid || stack.count < 2) {
            valid = false;
        } else {
            const char **top = &stack.items[--stack.count];
            valid = strlen(top[-1]) + strlen(top[0]) < TEXT_LIMIT;
            top[-1] = arena_printf(arena, "(%s %s %s)", top[-1], *token, top[0]);
        }
    }
    if (valid && stack.count == 1)
        return stack.items[0];
    (void)fail_here(reader, "the postfix formula '%s' does not come to one value", text);
    return NULL;
}

/* Builds the formula of a kind that has no FORMULA field. Returns NULL on an error. */
static const char *from_kind(const struct papi_reader *reader, const char *kind,
                             const string_list *operands)
{
    struct arena *arena = reader->arena;
    const char *const *names = operands->items;
    const bool per_second = glob_matches_nocase("DERIVED_?(ADD_)PS", kind);
    if (text_equal_nocase(kind, "DERIVED_CMPD") ||
        (text_equal_nocase(kind, "NOT_DERIVED") && operands->count == 1))
        return names[0];
    if (text_equal_nocase(kind, "DERIVED_ADD"))
        return text_join(arena, names, operands->count, " + ");
    if (text_equal_nocase(kind, "DERIVED_SUB"))
        return text_join(arena, names, operands->count, " - ");
    if (per_second && operands->count > 1)
        return arena_printf(arena, "(%s) * %s / %s",
                            text_join(arena, names + 1, operands->count - 1, " + "), hertz,
                            names[0]);
    if (per_second)
        (void)fail_here(reader, "%s takes cycles and then at least one event", kind);
    else if (text_equal_nocase(kind, "NOT_DERIVED"))
        (void)fail_here(reader, "%s takes one event", kind);
    else
        (void)(fail_here(reader, "unknown kind '%s'", kind) ||
               with_hint(reader->error,
                         "the kinds are NOT_DERIVED and DERIVED_ADD, _SUB, _POSTFIX, "
                         "_INFIX, _PS, _ADD_PS and _CMPD"));
    return NULL;
}

static bool is_text_key(const char *field)
{
    return glob_matches_nocase("@(SDESC|LDESC|NOTE)", field);
}

static const char *find_note(struct arena *arena, const string_list *fields, size_t from)
{
    while (from < fields->count && !text_equal_nocase(fields->items[from], "NOTE"))
        from++;
    size_t end = ++from;
    while (end < fields->count && !is_text_key(fields->items[end]))
        end++;
    return end > from ? text_join(arena, fields->items + from, end - from, ", ") : NULL;
}

static bool read_event(const struct papi_reader *reader, const string_list *fields)
{
    struct arena *arena = reader->arena;
    const char *kind = fields->count > 2 ? fields->items[2] : "";
    const bool infix = text_equal_nocase(kind, "DERIVED_INFIX");
    const bool postfix = text_equal_nocase(kind, "DERIVED_POSTFIX");
    size_t next = infix || postfix ? 4 : 3;
    string_list operands = {0};
    for (; next < fields->count && !is_text_key(fields->items[next]); next++)
        APPEND(arena, operands, formula_quote(arena, fields->items[next], generic_is_name));
    if (!operands.count)
        return fail_here(reader, "expected EVENT,NAME,KIND,%sEVENT...",
                         infix || postfix ? "FORMULA," : "");
    if (reader->definitions->count >= DEFINITION_LIMIT)
        return fail_here(reader, "more than %d definitions", DEFINITION_LIMIT);
    const char *name = fields->items[1];
    if (name[strcspn(name, " \t\n:/{},[]")])
        return fail_here(reader, "'%s' cannot be an event's name", name);

    const char *text = NULL;
    if (infix)
        text = from_infix(reader, fields->items[3], &operands);
    else if (postfix)
        text = from_postfix(reader, fields->items[3], &operands);
    else
        text = from_kind(reader, kind, &operands);
    if (!text)
        return false;
    const struct definition definition = {.name = name,
                                          .cpus = reader->cpus,
                                          .formula = {reader->where, text, 0},
                                          .note = find_note(arena, fields, next)};
    return definition_add(arena, &definition, reader->definitions, reader->error);
}

/* A mistyped CPU line looks like a component's, and only the events after it tell them apart. */
static bool skip_component_event(const struct papi_reader *reader, const string_list *fields)
{
    return FIND(field, *fields, strstr(*field, ":::")) ||
           fail(reader->error, ERROR_INVALID, "%s expected CPU, EVENT or PRESET, not '%.40s'",
                reader->component_where, reader->component);
}

static bool read_record(struct papi_reader *reader, const string_list *fields)
{
    const char *key = fields->items[0];
    const bool spaced_cpu = text_starts_with_nocase(key, "CPU ");
    if (spaced_cpu || text_equal_nocase(key, "CPU")) {
        if (!spaced_cpu && fields->count < 2)
            return fail_here(reader, "expected a name after CPU");
        /* CPU lines that follow each other share the events after them. */
        if (!reader->in_cpu_lines)
            reader->cpus = (string_list){0};
        reader->in_cpu_lines = true;
        reader->component = NULL;
        const char *name = spaced_cpu ? skip_space(key + strlen("CPU")) : fields->items[1];
        APPEND(reader->arena, reader->cpus, cpu_model_table(name));
        return true;
    }
    reader->in_cpu_lines = false;
    if (text_equal_nocase(key, "EVENT") || text_equal_nocase(key, "PRESET"))
        return reader->component ? skip_component_event(reader, fields)
                                 : read_event(reader, fields);
    if (fields->count != 2 || !formula_is_identifier(key))
        return fail_here(reader, "expected CPU, EVENT or PRESET, not '%.40s'", key);
    reader->component = key;
    reader->component_where = reader->where;
    return true;
}

bool definitions_read(struct arena *arena, const char *path, definition_list *definitions,
                      struct error *error)
{
    struct csv_reader records = {.arena = arena,
                                 .at = sys_read_text(arena, path, FILE_LIMIT, error)};
    struct papi_reader reader = {.arena = arena, .error = error, .definitions = definitions};
    if (!records.at)
        return false;
    for (string_list fields; csv_read_record(&records, &fields);) {
        reader.where = arena_printf(arena, "%s:%zu:", path, records.line);
        if (records.unclosed)
            return fail_here(&reader, "a quote is never closed");
        if (!read_record(&reader, &fields))
            return false;
    }
    return arena_ok(arena, error);
}

#include "event/filter.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

static bool attach(struct evsel *evsel, const char *filter, struct error *error)
{
    if (evsel->parts.count ? evsel->parts.items[0].type != PERF_TYPE_TRACEPOINT
                           : evsel->is_tool_clock)
        return fail(error, ERROR_INVALID, "--filter is for tracepoints, and '%s' is not one",
                    evsel->name) ||
               with_hint(error,
                         "a filter applies to every event of the -e before it; give '%s' an -e of "
                         "its own",
                         evsel->name);
    evsel->filter = filter;
    return true;
}

bool filter_attach(struct arena *arena, struct event *event, const char *filter,
                   struct error *error)
{
    EACH (evsel, event->operands)
        if (!evsel->is_tool_clock && !attach(evsel, filter, error))
            return false;
    evsel_add_note(arena, &event->evsel, arena_printf(arena, "only where %s", filter));
    return attach(&event->evsel, filter, error);
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Reads the tracepoint's field names from format lines such as "field:char comm[16];". */
static string_list fields_of(const struct machine *machine, const struct evsel *evsel)
{
    string_list fields = {0};
    const char *text =
        evsel->format_file ? sys_read(machine->arena, machine->root, evsel->format_file) : NULL;
    while (text && (text = strstr(text, "\tfield:"))) {
        const char *end = text + strcspn(text, ";");
        if (end[-1] == ']')
            while (end > text && *end != '[')
                end--;
        const char *start = end;
        while (start > text && is_name_character(start[-1]))
            start--;
        APPEND(machine->arena, fields, arena_slice(machine->arena, start, (size_t)(end - start)));
        text++;
    }
    return fields;
}

/* Finds the next field name, which starts the filter or follows && or ||. Returns NULL if none. */
static const char *next_field(const char *at, bool expected)
{
    for (; *at; at++) {
        if (expected && is_name_character(*at))
            return at;
        if (*at == '"' || *at == '\'') {
            if (!(at = strchr(at + 1, *at)))
                break;
        } else if ((*at == '&' || *at == '|') && at[1] == *at) {
            expected = true;
        }
    }
    return NULL;
}

bool filter_explain(const struct machine *machine, const struct evsel *evsel, int cause,
                    struct error *error)
{
    struct arena *arena = machine->arena;
    const struct source_location source = {"--filter", evsel->filter, 0};
    if (cause != EINVAL)
        return fail(error, ERROR_SYSTEM, "cannot set the filter of '%s': %s", evsel->name,
                    strerror(cause));

    const string_list fields = fields_of(machine, evsel);
    const string_list everywhere = text_split(arena, "comm COMM cpu CPU common_cpu", " ");
    string_list shown = {0};
    EACH (field, fields)
        if (!text_starts_with_nocase(*field, "common_") && !text_starts_with_nocase(*field, "__"))
            APPEND(arena, shown, *field);
    APPEND(arena, shown, "common_pid");
    const char *names = list_join(arena, shown, ", ");

    for (const char *at = next_field(evsel->filter, true); at && fields.count;
         at = next_field(at, false)) {
        size_t length = 0;
        while (is_name_character(at[length]))
            length++;
        const char *name = arena_slice(arena, at, length);
        if (!list_has(&fields, name) && !list_has(&everywhere, name))
            return fail_at(error, location_at(source, at), "'%s' has no field '%s'", evsel->name,
                           name) ||
                   with_hint(error, "its fields are %s", names);
    }
    return fail(error, ERROR_INVALID, "the kernel refuses the filter '%s' for '%s'", evsel->filter,
                evsel->name) ||
           with_hint(error,
                     "compare a number with == != < <= > >= or &, and text in quotes with == != or "
                     "~; join with && or ||%s%s",
                     fields.count ? ". The fields are " : "", fields.count ? names : "");
}

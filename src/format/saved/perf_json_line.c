/* A line of perf stat -j is one object, which perf does not always write as valid JSON. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "format/saved/perf_line.h"

static const char *const place_keys[] = {"core", "cache", "cluster", "die", "socket", "node"};

bool perf_json_begins(const char *text)
{
    /* Any of them may come first once a tool has reordered the keys. */
    static const char *const other_keys[] = {
        "interval",      "cpu",      "thread",           "counter-value", "metric-value",
        "event-runtime", "variance", "aggregate-number", "cgroup",        "counters",
        "event",         "unit",     "pcnt-running",     "metric-unit",   "metric-threshold",
        "metricgroup",   "partial"};
    if (*text != '{' || *(text = skip_space(text + 1)) != '"')
        return false;
    const size_t length = strcspn(++text, "\"");
    for (size_t i = 0; i < LENGTH(place_keys) + LENGTH(other_keys); i++) {
        const char *key =
            i < LENGTH(place_keys) ? place_keys[i] : other_keys[i - LENGTH(place_keys)];
        if (strlen(key) == length && strncmp(text, key, length) == 0)
            return true;
    }
    return false;
}

/* Whether the quote at this place ends a string, and is not one that perf left unescaped. */
static bool ends_string(const char *quote)
{
    return !quote[1] || strcmp(quote + 1, "}") == 0 || strncmp(quote + 1, " : ", 3) == 0 ||
           strncmp(quote + 1, ", \"", 3) == 0;
}

/*
 * perf escapes nothing in a name, writes decimals as the locale does, and may give a metric as nan
 * or leave out its closing brace. The metric comes last and is not needed, so it is cut off.
 */
static const char *repaired(struct arena *arena, const char *line)
{
    const char *end = strstr(line, ", \"metric-value\" : ");
    const char *last = end ? end : strrchr(line, '}');
    char *copy = last ? NEW(arena, char, 6 * (size_t)(last - line) + 2) : NULL;
    if (!copy)
        return "";
    char *to = copy;
    bool is_in_string = false;
    for (const char *at = line; at < last; at++) {
        const unsigned char byte = (unsigned char)*at;
        const bool is_delimiter = byte == '"' && (!is_in_string || ends_string(at));
        is_in_string ^= is_delimiter;
        if (is_in_string && !is_delimiter && (strchr("\"\\", byte) || !isprint(byte)))
            to += sprintf(to, "\\u%04x", byte);
        else
            *to++ = (char)(!is_in_string && byte == ',' && isdigit(at[1] & 0xff) ? '.' : *at);
    }
    *to = '}';
    return copy;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Gives a number from 0 up to 2^63, which is as much as any of perf's can be. */
static bool number_at(const json_t *object, const char *key, value_t *number)
{
    const json_t *value = json_object_get(object, key);
    const value_t found =
        json_is_integer(value) ? (value_t)json_integer_value(value) : json_real_value(value);
    if (!json_is_number(value) || found < 0 || found > INT64_MAX)
        return false;
    *number = found;
    return true;
}

static bool read_scope(struct arena *arena, const json_t *object, struct perf_count *count)
{
    const char *cgroup = text_at(object, "cgroup");
    const char *thread = text_at(object, "thread");
    const char *cpu = text_at(object, "cpu");
    const char *place = cpu ? arena_printf(arena, "CPU%s", cpu) : NULL;
    value_t cpus = 0;
    if (cgroup && *cgroup)
        scope_set_text(&count->scope, SCOPE_CGROUP, arena_copy(arena, cgroup));
    if (thread)
        return perf_take_thread(arena, thread, strlen(thread), &count->scope);
    for (size_t i = 0; !place && i < LENGTH(place_keys); i++)
        place = text_at(object, place_keys[i]);
    if (number_at(object, "counters", &cpus) || number_at(object, "aggregate-number", &cpus))
        count->cpus = (uint32_t)(uint64_t)cpus;
    const char *end = place ? perf_scan_place(place, &count->scope) : "";
    return end && !*end;
}

enum perf_line_kind perf_json_read(struct arena *arena, const json_t *object,
                                   struct perf_count *count)
{
    const char *value = text_at(object, "counter-value");
    const char *unit = text_at(object, "unit");
    const char *event = text_at(object, "event");
    const char *partial_reason = text_at(object, "partial");
    value_t seconds = 0;
    value_t running_ns = 0;
    *count = (struct perf_count){0};
    if (!json_object_get(object, "counter-value"))
        return json_object_get(object, "metric-value") || json_object_get(object, "metricgroup")
                   ? PERF_LINE_METRIC
                   : PERF_LINE_FOREIGN;
    const char *end = value ? perf_scan_value(value, true, count) : NULL;
    if (!end || *end || !event || !*event || !read_scope(arena, object, count))
        return PERF_LINE_DAMAGED;
    if (!number_at(object, "event-runtime", &running_ns) ||
        !number_at(object, "pcnt-running", &count->running_percent))
        return PERF_LINE_DAMAGED;
    count->running_ns = (uint64_t)running_ns;
    count->has_time = number_at(object, "interval", &seconds) && seconds < UINT32_MAX;
    count->time_ns = count->has_time ? (uint64_t)(seconds * NS_PER_SECOND + 0.5L) : 0;
    count->has_noise = number_at(object, "variance", &count->noise_percent);
    count->unit = arena_copy(arena, unit ? unit : "");
    count->event = arena_copy(arena, event);
    count->partial_reason = partial_reason ? arena_copy(arena, partial_reason) : NULL;
    return PERF_LINE_COUNT;
}

enum perf_line_kind perf_json_parse(struct arena *arena, const char *line, struct perf_count *count)
{
    json_auto_t *object = json_loads(line, 0, NULL);
    if (object)
        return perf_json_read(arena, object, count);
    const bool has_count = strstr(line, "\"counter-value\"") != NULL;
    if (!has_count && strstr(line, "\"metric"))
        return PERF_LINE_METRIC;
    object = json_loads(repaired(arena, line), 0, NULL);
    return has_count && !object ? PERF_LINE_DAMAGED : perf_json_read(arena, object, count);
}

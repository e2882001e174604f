/*
 * A line of perf stat -x has no heading and no quoting, and its columns depend on the options:
 *
 *   [time] [place [cpus]] value unit event [cgroup] [noise%] running percent metric metric-unit
 *
 * The time running and its percentage have a fixed form, so they are found first. What stands
 * between them is the separator, and the percentage shows whether decimals follow a comma.
 */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "format/saved/perf_line.h"

static const char digits[] = "0123456789";

enum { MOST_DIGITS = 20, TIME_DECIMALS = 9 };

static const char *after(const char *text, const char *start)
{
    const size_t length = strlen(start);
    return text && strncmp(text, start, length) == 0 ? text + length : NULL;
}

static const char *scan_decimal(const char *text, bool takes_comma, value_t *value)
{
    const size_t whole = strspn(text, digits);
    if (!whole || whole > MOST_DIGITS)
        return NULL;
    value_t number = 0;
    for (size_t i = 0; i < whole; i++)
        number = number * 10 + (text[i] - '0');
    text += whole;
    const bool has_mark = *text == '.' || (*text == ',' && takes_comma);
    const size_t decimals = has_mark ? strspn(text + 1, digits) : 0;
    value_t fraction = 0;
    for (size_t i = decimals; i > 0; i--)
        fraction = (fraction + (text[i] - '0')) / 10;
    *value = number + fraction;
    return decimals ? text + 1 + decimals : text;
}

const char *perf_scan_value(const char *text, bool takes_comma, struct perf_count *count)
{
    const char *end = after(text, "<not counted>");
    count->status = STATUS_NOT_COUNTED;
    if (end)
        return end;
    count->status = STATUS_UNSUPPORTED;
    if ((end = after(text, "<not supported>")))
        return end;
    count->status = STATUS_COUNTED;
    /* ctrstat -x writes a negative value for a formula that subtracts. */
    end = scan_decimal(text + (*text == '-'), takes_comma, &count->value);
    count->value *= *text == '-' ? -1 : 1;
    return end;
}

/* Scans one part of a place, such as D1. perf writes -1 for a number that the kernel lacks. */
static const char *scan_place_part(const char *text, struct scope *scope)
{
    for (enum scope_key key = SCOPE_NODE; key <= SCOPE_CPU; key++) {
        const char *number = after(text, scope_columns[key].prefix);
        const size_t length = number ? strspn(number, digits) : 0;
        if (length && length < 10) {
            scope_set_number(scope, key, strtol(number, NULL, 10));
            return number + length;
        }
        if (after(number, "-1"))
            return after(number, "-1");
    }
    return NULL;
}

const char *perf_scan_place(const char *text, struct scope *scope)
{
    const char *end = scan_place_part(text, scope);
    for (const char *more; end && *end == '-' && (more = scan_place_part(end + 1, scope));)
        end = more;
    return end;
}

bool perf_take_thread(struct arena *arena, const char *text, size_t length, struct scope *scope)
{
    const char *hyphen = memrchr(text, '-', length);
    const size_t tid_length = hyphen ? (size_t)(text + length - hyphen - 1) : 0;
    if (!tid_length || tid_length > 9 || strspn(hyphen + 1, digits) < tid_length)
        return false;
    scope_set_text(scope, SCOPE_COMM, arena_slice(arena, text, (size_t)(hyphen - text)));
    scope_set_number(scope, SCOPE_TID, strtol(hyphen + 1, NULL, 10));
    return true;
}

struct dialect {
    struct arena *arena;
    const char *separator;
    bool has_decimal_comma;
};

/* Copies a field. ctrstat -x writes a separator or a quote inside one as \xNN. */
static const char *field_of(const struct dialect *dialect, const char *text, const char *end)
{
    char *copy = NEW(dialect->arena, char, (size_t)(end - text) + 1);
    for (char *to = copy; copy && text < end; to++) {
        uint64_t byte = 0;
        const bool is_escape = end - text >= 4 && after(text, "\\x") &&
                               parse_hex((const char[]){text[2], text[3], '\0'}, &byte) && byte;
        *to = (char)(is_escape ? (int)byte : *text);
        text += is_escape ? 4 : 1;
    }
    return copy ? copy : "";
}

/* Returns where the next field begins, which is the text itself if it has no time. */
static const char *scan_time(const char *text, const char *separator, struct perf_count *count)
{
    const char *time = text + strspn(text, " ");
    const char *rest = after(after(time, "summary"), separator);
    if (rest)
        return rest;
    const size_t whole = strspn(time, digits);
    if (!whole || whole > 9 || time[whole] != '.' ||
        strspn(time + whole + 1, digits) != TIME_DECIMALS)
        return *separator == ' ' ? text : time;
    count->has_time = true;
    count->time_ns =
        strtoull(time, NULL, 10) * NS_PER_SECOND + strtoull(time + whole + 1, NULL, 10);
    return after(time + whole + 1 + TIME_DECIMALS, separator);
}

/* A separator inside pmu/a,b/ or a metric's pmu@a\,b@ is a part of the event's name. */
static const char *event_end(const char *text, const char *separator)
{
    /* Any event may hold one of these, so a cgroup cannot be told from the rest of a name. */
    if (!separator[1] && strchr(":/-_.=", *separator))
        return strchr(text, '\0');
    const bool is_watchpoint = after(text, "mem:"); /* its slash comes before a length */
    for (const char *at = text;; at++) {
        const bool opens = *at == '@' || (*at == '/' && !(is_watchpoint && isdigit(at[1] & 0xff)));
        if (opens && strchr(at + 1, *at))
            at = strchr(at + 1, *at);
        else if (after(at, " [") && strchr(at, ']'))
            at = strchr(at, ']');
        else if (!*at || after(at, separator))
            return at;
    }
}

/* Parses "value unit event [cgroup]", which is all of the text. */
static bool parse_count(const struct dialect *dialect, const char *text, struct perf_count *count)
{
    const char *separator = dialect->separator;
    const char *unit =
        text ? after(perf_scan_value(text, dialect->has_decimal_comma, count), separator) : NULL;
    const char *unit_end = unit ? strstr(unit, separator) : NULL;
    if (!unit_end || (unit < unit_end && strspn(unit, "0123456789.,") >= (size_t)(unit_end - unit)))
        return false;
    const char *event = unit_end + strlen(separator);
    const char *end = event_end(event, separator);
    if (end == event)
        return false;
    count->unit = text_trimmed(dialect->arena, field_of(dialect, unit, unit_end));
    count->event = text_trimmed(dialect->arena, field_of(dialect, event, end));
    const char *cgroup = after(end, separator);
    if (cgroup && *cgroup)
        scope_set_text(&count->scope, SCOPE_CGROUP,
                       field_of(dialect, cgroup, strchr(cgroup, '\0')));
    return true;
}

/* Parses a count that follows a place, or a thread, whose name may hold anything. */
static bool parse_placed_count(const struct dialect *dialect, const char *text,
                               struct perf_count *count)
{
    const char *separator = dialect->separator;
    const char *rest = after(perf_scan_place(text, &count->scope), separator);
    if (rest) {
        const char *after_cpus = after(rest + strspn(rest, digits), separator);
        if (scope_has(&count->scope, SCOPE_CPU) || !parse_count(dialect, after_cpus, count))
            return parse_count(dialect, rest, count);
        count->cpus = (uint32_t)strtoul(rest, NULL, 10);
        return true;
    }
    count->scope = (struct scope){0};
    for (const char *hyphen = text; (hyphen = strchr(hyphen, '-')); hyphen++) {
        const char *end = hyphen + 1 + strspn(hyphen + 1, digits);
        if (end > hyphen + 1 && parse_count(dialect, after(end, separator), count)) {
            const char *thread = field_of(dialect, text, end);
            return perf_take_thread(dialect->arena, thread, strlen(thread), &count->scope);
        }
    }
    return false;
}

static const char *digits_before(const char *line, const char *end)
{
    while (end > line && isdigit(end[-1] & 0xff))
        end--;
    return end;
}

/* Returns where the separator before the text begins, or NULL if none is there. */
static const char *separator_before(const char *line, const char *text, const char *separator)
{
    const size_t length = strlen(separator);
    return (size_t)(text - line) >= length && after(text - length, separator) ? text - length
                                                                              : NULL;
}

/* Returns where the fields before the noise end, which is end itself if there is no noise. */
static const char *take_noise(const struct dialect *dialect, const char *line, const char *end,
                              struct perf_count *count)
{
    if (end - line < 5 || end[-1] != '%' || !strchr(".,", end[-4]))
        return end;
    const char *noise = digits_before(line, end - 4);
    const char *before = separator_before(line, noise, dialect->separator);
    count->has_noise = before && scan_decimal(noise, true, &count->noise_percent) == end - 1;
    return count->has_noise ? before : end;
}

/* Parses the line, supposing that mark is the decimal mark of its percentage. */
static bool parse_at(struct arena *arena, const char *line, const char *mark, char *separator,
                     struct perf_count *count)
{
    const char *percent = digits_before(line, mark);
    const char *running_end = percent;
    while (running_end > line && !isdigit(running_end[-1] & 0xff))
        running_end--;
    const size_t length = (size_t)(percent - running_end);
    if (percent == mark || mark - percent > 3 || !length || length >= PERF_SEPARATOR_SIZE)
        return false;
    char found[PERF_SEPARATOR_SIZE] = "";
    memcpy(found, running_end, length);
    const char *running = digits_before(line, running_end);
    const char *end = separator_before(line, running, found);
    if (!end || (mark[3] && !after(mark + 3, found)) ||
        (*separator && strcmp(separator, found) != 0))
        return false;

    const struct dialect dialect = {arena, found, *mark == ','};
    *count = (struct perf_count){.running_ns = strtoull(running, NULL, 10)};
    (void)scan_decimal(percent, true, &count->running_percent);
    end = take_noise(&dialect, line, end, count);
    const char *rest = scan_time(arena_slice(arena, line, (size_t)(end - line)), found, count);
    if (!rest || !(parse_count(&dialect, rest, count) || parse_placed_count(&dialect, rest, count)))
        return false;
    memcpy(separator, found, sizeof found);
    return true;
}

/* A line that has only a metric leaves the value and the unit empty, or begins with no value. */
static bool is_metric_line(const char *line, const char *separator)
{
    struct perf_count ignored = {0};
    const char *rest = scan_time(line, separator, &ignored);
    if (!rest)
        return false;
    const char *place_end = perf_scan_place(rest, &ignored.scope);
    const char *value = after(place_end, separator);
    if (value && !scope_has(&ignored.scope, SCOPE_CPU) && isdigit(*value & 0xff))
        value = after(value + strspn(value, digits), separator);
    for (const char *hyphen = rest; !place_end && (hyphen = strchr(hyphen, '-')); hyphen++)
        if (isdigit(hyphen[1] & 0xff) && !value)
            value = after(hyphen + 1 + strspn(hyphen + 1, digits), separator);
    return after(rest, separator) || after(value, separator);
}

/* perf quotes nothing, but a script that has passed the file on may have quoted every field. */
static const char *without_quotes(struct arena *arena, const char *line)
{
    char *copy = NEW(arena, char, strlen(line) + 1);
    for (char *to = copy; copy && *line; line++)
        if (*line != '"')
            *to++ = *line;
    return copy ? copy : "";
}

/* This bounds the work on a line, so that a wide table of numbers is refused quickly. */
enum { MOST_TRIES = 16 };

static bool parse_line(struct arena *arena, const char *line, char *separator,
                       struct perf_count *count)
{
    int tries = 0;
    for (const char *mark = line; tries < MOST_TRIES && (mark = strpbrk(mark, ".,")); mark++) {
        if (strspn(mark + 1, digits) != 2)
            continue;
        if (parse_at(arena, line, mark, separator, count))
            return true;
        tries++;
    }
    return false;
}

/* Returns the first time of an interval in the line, with its nine decimals; or NULL. */
static const char *find_time(const char *line)
{
    for (const char *mark = line; (mark = strchr(mark, '.')); mark++)
        if (strspn(mark + 1, digits) == TIME_DECIMALS && digits_before(line, mark) < mark)
            return digits_before(line, mark);
    return NULL;
}

static bool ends_in_count(struct arena *arena, const char *line, const char *separator)
{
    char found[PERF_SEPARATOR_SIZE];
    struct perf_count ignored;
    memcpy(found, separator, sizeof found);
    int tries = 0;
    for (const char *at = line; tries < MOST_TRIES && (at = strpbrk(at, digits)); tries++) {
        if (parse_line(arena, at, found, &ignored))
            return true;
        at += strspn(at, digits);
    }
    return false;
}

/*
 * perf shares its standard error with the command, whose unfinished line then runs into a count.
 * Only the padding before an interval's time shows where the count begins.
 */
static enum perf_line_kind parse_mixed_line(struct arena *arena, const char *line, char *separator,
                                            struct perf_count *count)
{
    const char *time = find_time(line);
    if (time && time > line && time[-1] == ' ' && parse_line(arena, time, separator, count))
        return PERF_LINE_COUNT;
    const bool begins_count =
        time && *separator && after(strchr(time, '.') + 1 + TIME_DECIMALS, separator);
    return begins_count || ends_in_count(arena, line, separator) ? PERF_LINE_DAMAGED
                                                                 : PERF_LINE_FOREIGN;
}

enum perf_line_kind perf_csv_parse(struct arena *arena, const char *line,
                                   char separator[static PERF_SEPARATOR_SIZE],
                                   struct perf_count *count)
{
    line = *line == '"' ? without_quotes(arena, line) : line;
    if (parse_line(arena, line, separator, count))
        return PERF_LINE_COUNT;
    if (*separator && is_metric_line(line, separator))
        return PERF_LINE_METRIC;
    return parse_mixed_line(arena, line, separator, count);
}

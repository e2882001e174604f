#include "cmd/sink.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "cmd/append.h"
#include "cmd/options.h"
#include "metric/builtin.h"
#include "print/message.h"

static const char *describe_node(struct arena *arena, const char *name)
{
    struct builtin node;
    return builtin_named(arena, name, &node) && node.level ? node.description : NULL;
}

bool sink_open(struct sink *sink, struct arena *arena, const struct format *format,
               struct style style, struct destination destination, struct error *error)
{
    destination.whole |= format->is_whole_file;
    /* A JSON document that is cut short or mixed with another would spoil those that follow. */
    destination.whole |= destination.append && format == &json_format;
    destination.has_header = format == &csv_format;
    if (!output_open(&sink->output, arena, destination, error))
        return false;
    sink->format = format;
    sink->output.writer.style = style;
    sink->output.writer.describe_node = describe_node;
    return true;
}

static bool is_writable(const struct sink *sink)
{
    return sink->format && !sink->has_failed;
}

static bool send_text(struct sink *sink, const struct arena *arena,
                      bool (*send)(struct output *, struct error *))
{
    struct error error;
    if (sink->csv_columns)
        csv_append_trim(&sink->output, sink->csv_columns);
    sink->has_failed = !arena_ok(arena, &error) || !send(&sink->output, &error);
    if (sink->has_failed)
        message_error(program_invocation_short_name, &error);
    return !sink->has_failed;
}

bool sink_write_interval(struct sink *sink, const struct arena *arena, const struct report *report,
                         const struct interval *interval)
{
    if (!is_writable(sink))
        return false;
    format_interval(sink->format, &sink->output.writer, report, interval);
    const bool replaces = sink->format->is_snapshot && sink->output.writer.is_rewritten;
    return send_text(sink, arena, replaces ? output_rewrite : output_flush);
}

bool sink_write_report(struct sink *sink, const struct arena *arena, const struct report *report)
{
    if (!is_writable(sink))
        return false;
    sink->format->write(&sink->output.writer, report);
    return send_text(sink, arena, output_deliver);
}

bool sink_write_comparison(struct sink *sink, const struct arena *arena,
                           const struct comparison *comparison)
{
    if (!is_writable(sink))
        return false;
    sink->format->write_comparison(&sink->output.writer, comparison);
    return send_text(sink, arena, output_deliver);
}

bool sink_write_trend(struct sink *sink, const struct arena *arena, const struct trend *trend)
{
    if (!is_writable(sink))
        return false;
    sink->format->write_trend(&sink->output.writer, trend);
    return send_text(sink, arena, output_deliver);
}

static size_t most_functions_of(const char *text)
{
    const char *word = skip_space(text);
    if (text_starts_with_nocase(word, "all") && !*skip_space(word + strlen("all")))
        return SIZE_MAX;
    uint64_t number = 0;
    if (isalpha((unsigned char)*word) || (parse_number(word, &number) && !number))
        options_refuse("--max-functions takes a number from 1, or 'all', not '%s'", text);
    return options_number("--max-functions", text, 1, INT_MAX);
}

bool options_choose_format(int key, const char *arg, const struct format **chosen,
                           struct style *style)
{
    struct error error;
    const struct format *format = NULL;
    if (key == KEY_MAX_FUNCTIONS) {
        style->most_functions = most_functions_of(arg);
        return true;
    }
    if (key == KEY_FORMAT) {
        format = format_named(arg, &error);
        if (!format)
            options_fail(&error);
    } else if (key == KEY_JSON || key == KEY_CSV) {
        format = key == KEY_JSON ? &json_format : &csv_format;
    } else if (key == 'j') {
        format = &perf_json_format;
    } else if (key == 'x') {
        if (!*arg || strchr(arg, '\n'))
            options_refuse("-x needs a separator within a line, such as -x, or -x '\\t'");
        style->separator = strcmp(arg, "\\t") == 0 ? "\t" : arg; /* as in perf */
        format = &perf_csv_format;
    } else {
        return false;
    }
    if (*chosen && *chosen != format)
        options_refuse("choose one format, not %s and %s; ctrstat --save adds JSON beside any",
                       (*chosen)->name, format->name);
    *chosen = format;
    return true;
}

#include "cmd/sink.h"

#include <errno.h>
#include <string.h>

#include "cmd/options.h"
#include "print/message.h"

bool sink_open(struct sink *sink, struct arena *arena, const struct format *format,
               struct style style, struct destination destination, struct error *error)
{
    destination.whole |= format->is_whole_file;
    if (!output_open(&sink->output, arena, destination, error))
        return false;
    sink->format = format;
    sink->output.writer.style = style;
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
    return send_text(sink, arena, replaces ? output_deliver : output_flush);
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

void options_choose_format(const struct format **chosen, const struct format *format)
{
    if (*chosen && *chosen != format)
        options_refuse("choose one format, not %s and %s; ctrstat --save adds JSON beside any",
                       (*chosen)->name, format->name);
    *chosen = format;
}

void options_name_format(const struct format **chosen, const char *name)
{
    struct error error;
    const struct format *format = format_named(name, &error);
    if (!format)
        options_fail(&error);
    options_choose_format(chosen, format);
}

const char *options_separator(const char *text)
{
    if (!*text || strchr(text, '\n'))
        options_refuse("-x needs a separator within a line, such as -x, or -x '\\t'");
    return strcmp(text, "\\t") == 0 ? "\t" : text;
}

#include "format/format.h"

#include "base/text.h"

static const struct format *const formats[] = {&table_format,     &json_format,     &csv_format,
                                               &gnuplot_format,   &markdown_format, &html_format,
                                               &prometheus_format};

static void write_nothing(const struct writer *writer, const struct report *report)
{
    (void)writer;
    (void)report;
}

static void write_no_comparison(const struct writer *writer, const struct comparison *comparison)
{
    write_nothing(writer, comparison->reports.items);
}

const struct format quiet_format = {
    .name = "--quiet", .write = write_nothing, .write_comparison = write_no_comparison};

const struct format *format_at(size_t index)
{
    return index < LENGTH(formats) ? formats[index] : NULL;
}

const struct format *format_named(const char *name, struct error *error)
{
    SCOPED_ARENA arena = {0};
    const char *names[LENGTH(formats)];
    for (size_t i = 0; i < LENGTH(formats); i++) {
        names[i] = formats[i]->name;
        if (text_equal_nocase(text_trimmed(&arena, name), names[i]))
            return formats[i];
    }
    (void)fail(error, ERROR_INVALID, "unknown format '%s'", name);
    error_hint(error, "the formats are %s", text_join(&arena, names, LENGTH(names), ", "));
    return NULL;
}

void format_interval(const struct format *format, const struct writer *writer,
                     const struct report *report, const struct interval *interval)
{
    if (format->write_interval)
        format->write_interval(writer, report, interval);
    writer->stream->intervals++;
}

/* A flush frees the output's own arena, so the format has this one for its strings. */
struct relay {
    struct output *output;
    struct arena arena;
    struct error *error;
    bool has_failed;
};

static ssize_t relay_text(void *context, const char *text, size_t length)
{
    enum { MOST_HELD = 1 << 20 };
    struct relay *relay = context;
    FILE *file = relay->output->writer.file;
    if (relay->has_failed || relay->arena.failed)
        return (ssize_t)length;
    if (fwrite(text, 1, length, file) != length)
        arena_fail(&relay->arena);
    else if (ftello(file) >= MOST_HELD)
        relay->has_failed = !output_flush(relay->output, relay->error);
    return (ssize_t)length;
}

bool format_report(const struct format *format, struct output *output, const struct report *report,
                   struct error *error)
{
    struct relay relay = {.output = output, .error = error};
    struct writer writer = output->writer;
    writer.arena = &relay.arena;
    writer.file = fopencookie(&relay, "w", (cookie_io_functions_t){.write = relay_text});
    if (!writer.file)
        return fail_memory(error);
    format->write(&writer, report);
    (void)fclose(writer.file);
    const bool is_written = !relay.has_failed && arena_ok(&relay.arena, error);
    arena_free(&relay.arena);
    return is_written;
}

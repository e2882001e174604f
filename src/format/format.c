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

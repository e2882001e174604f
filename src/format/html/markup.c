#include "format/html/markup.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/html/style.h"
#include "print/escape.h"
#include "print/number.h"

enum { MOST_INDENTS = 8 };

const char *html_text(const struct writer *writer, const char *text)
{
    static const char special[] = "<>&\"'";
    text = escape(writer->arena, text, ESCAPE_CONTROLS);
    if (!strpbrk(text, special))
        return text;
    char *copy = arena_alloc(writer->arena, strlen(text) + 1, strlen("&#NN;"));
    for (char *end = copy; copy && *text; text++)
        if (strchr(special, *text))
            end += snprintf(end, sizeof "&#NN;", "&#%d;", *text & 0x3f);
        else
            *end++ = *text;
    return copy ? copy : "";
}

const char *html_textf(const struct writer *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(writer->arena, format, args);
    va_end(args);
    return html_text(writer, text);
}

const char *html_margin(const struct writer *writer, const char *text)
{
    return text_starts_with_nocase(text, "+-") ? arena_printf(writer->arena, "±%s", text + 2)
                                               : text;
}

const char *html_many(const struct writer *writer, uint64_t count, const char *noun)
{
    return arena_printf(writer->arena, "%s %s%s", number_grouped(writer->arena, count, 0), noun,
                        count == 1                                ? ""
                        : strchr("sx", *(strchr(noun, '\0') - 1)) ? "es"
                                                                  : "s");
}

void html_tell_of_limit(const struct writer *writer, size_t shown, size_t all, const char *noun)
{
    if (all > shown)
        writer_printf(writer, "<p class=guide>Only the first %zu of %s are drawn.</p>\n", shown,
                      html_many(writer, all, noun));
}

/* The policy has the browser itself refuse scripts and every fetch. */
void html_begin(const struct writer *writer, const char *kind, const char *title)
{
    title = html_text(writer, title);
    writer_printf(writer,
                  "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                  "<meta http-equiv=Content-Security-Policy "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
                  "<title>%s %s</title>\n<style>\n%s</style>\n%s<main>\n"
                  "<h1><small>%s</small> %s</h1>\n",
                  kind, title, html_style, html_patterns, kind, title);
}

void html_end(const struct writer *writer)
{
    writer_printf(writer, "</main>\n</html>\n");
}

void section_open(struct section *section)
{
    writer_printf(section->writer, "%s", section->is_in_charts ? "</div>\n" : "");
    section->is_in_charts = false;
    if (section->is_open)
        return;
    section->is_open = true;
    writer_printf(section->writer, "<section id=%s>\n<h2>%s</h2>\n", section->id,
                  html_text(section->writer, section->heading));
    if (section->guide)
        writer_printf(section->writer, "<p class=guide>%s</p>\n", section->guide);
}

void section_open_charts(struct section *section)
{
    if (section->is_in_charts)
        return;
    section_open(section);
    writer_printf(section->writer, "<div class=charts>\n");
    section->is_in_charts = true;
}

void section_close(struct section *section)
{
    const struct writer *writer = section->writer;
    if (!section->is_open)
        return;
    section_open(section);
    for (size_t i = 0; i < section->notes.count; i++)
        writer_printf(writer, "<p class=note>[%zu] %s</p>\n", i + 1,
                      html_text(writer, section->notes.items[i]));
    writer_printf(writer, "</section>\n");
}

const char *html_color(enum color color)
{
    static const char names[][8] = {
        [COLOR_STRONG] = "strong", [COLOR_FAINT] = "faint", [COLOR_CAUTION] = "caution"};
    return names[color];
}

void html_table_begin(const struct writer *writer, const char *name, const char *class)
{
    writer_printf(writer,
                  "<div class=scroll tabindex=0 role=group aria-label='%s'><table class='%s'>\n",
                  html_text(writer, name), class);
}

void html_table_end(const struct writer *writer)
{
    writer_printf(writer, "</table></div>\n");
}

static void write_cell(const struct writer *writer, const struct cell *cell, const char *tag,
                       bool is_right, size_t indent)
{
    writer_printf(writer, "<%s", tag);
    if (is_right || cell->color != COLOR_PLAIN)
        writer_printf(writer, " class='%s%s'", is_right ? "r " : "", html_color(cell->color));
    if (indent)
        writer_printf(writer, " style='padding-left:%.1fem'",
                      0.8 * (double)MIN(indent, MOST_INDENTS));
    writer_printf(writer, ">%s%s",
                  indent ? "<span class=faint aria-hidden=true>└&nbsp;</span>" : "",
                  html_text(writer, is_right ? html_margin(writer, cell->text) : cell->text));
}

void html_table(const struct writer *writer, const char *name, const struct columns *columns,
                const struct trimming *trimmings)
{
    const size_t count = strlen(columns->alignment);
    html_table_begin(writer, name, trimmings ? "drawn" : "");
    for (size_t line = 0; line < columns->cells.count / count; line++) {
        writer_printf(writer, "<tr>");
        for (size_t i = 0; i < count; i++) {
            write_cell(writer, &columns->cells.items[line * count + i],
                       !line ? "th scope=col"
                       : i   ? "td"
                             : "th scope=row",
                       columns->alignment[i] == 'r', trimmings && !i ? trimmings[line].indent : 0);
            if (trimmings && !i)
                writer_printf(writer, "<%s class=picture>%s", line ? "td" : "th scope=col",
                              trimmings[line].picture ? trimmings[line].picture : "");
        }
        writer_printf(writer, "\n");
    }
    html_table_end(writer);
}

void html_banner(const struct writer *writer, enum tone tone, const char *text)
{
    static const char classes[][8] = {"good", "caution", "bad"};
    static const char signs[][4] = {"✓", "!", "✗"};
    writer_printf(writer, "<p class='banner %s'><b aria-hidden=true>%s</b> <span>%s</span></p>\n",
                  classes[tone], signs[tone], html_text(writer, text));
}

#include "format/html/markup.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "format/html/style.h"
#include "print/escape.h"
#include "print/number.h"

enum { MOST_INDENTS = 8 };

const char *html_text(const struct page *page, const char *text)
{
    static const char special[] = "<>&\"'";
    text = escape(page->arena, text, ESCAPE_CONTROLS);
    if (!strpbrk(text, special))
        return text;
    char *copy = arena_alloc(page->arena, strlen(text) + 1, strlen("&#NN;"));
    for (char *end = copy; copy && *text; text++)
        if (strchr(special, *text))
            end += snprintf(end, sizeof "&#NN;", "&#%d;", *text & 0x3f);
        else
            *end++ = *text;
    return copy ? copy : "";
}

const char *html_textf(const struct page *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(page->arena, format, args);
    va_end(args);
    return html_text(page, text);
}

const char *html_margin(const struct page *page, const char *text)
{
    return starts_with(text, "+-") ? arena_printf(page->arena, "±%s", text + 2) : text;
}

const char *html_many(const struct page *page, uint64_t count, const char *noun)
{
    return arena_printf(page->arena, "%s %s%s", number_grouped(page->arena, count, 0), noun,
                        count == 1                                ? ""
                        : strchr("sx", *(strchr(noun, '\0') - 1)) ? "es"
                                                                  : "s");
}

void html_tell_of_limit(const struct page *page, size_t shown, size_t all, const char *noun)
{
    if (all > shown)
        page_printf(page, "<p class=guide>Only the first %zu of %s are drawn.</p>\n", shown,
                    html_many(page, all, noun));
}

/* The policy has the browser itself refuse scripts and every fetch. */
void html_begin(const struct page *page, const char *kind, const char *title)
{
    title = html_text(page, title);
    page_printf(page,
                "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                "<meta http-equiv=Content-Security-Policy "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
                "<title>%s %s</title>\n<style>\n%s</style>\n%s<main>\n"
                "<h1><small>%s</small> %s</h1>\n",
                kind, title, html_style, html_patterns, kind, title);
}

void html_end(const struct page *page)
{
    page_printf(page, "</main>\n</html>\n");
}

void section_open(struct section *section)
{
    page_printf(section->page, "%s", section->is_in_charts ? "</div>\n" : "");
    section->is_in_charts = false;
    if (section->is_open)
        return;
    section->is_open = true;
    page_printf(section->page, "<section id=%s>\n<h2>%s</h2>\n", section->id,
                html_text(section->page, section->heading));
    if (section->guide)
        page_printf(section->page, "<p class=guide>%s</p>\n", section->guide);
}

void section_open_charts(struct section *section)
{
    if (section->is_in_charts)
        return;
    section_open(section);
    page_printf(section->page, "<div class=charts>\n");
    section->is_in_charts = true;
}

void section_close(struct section *section)
{
    const struct page *page = section->page;
    if (!section->is_open)
        return;
    section_open(section);
    for (size_t i = 0; i < section->notes.count; i++)
        page_printf(page, "<p class=note>[%zu] %s</p>\n", i + 1,
                    html_text(page, section->notes.items[i]));
    page_printf(page, "</section>\n");
}

const char *html_ink(enum ink ink)
{
    static const char names[][8] = {
        [INK_STRONG] = "strong", [INK_FAINT] = "faint", [INK_CAUTION] = "caution"};
    return names[ink];
}

void html_table_begin(const struct page *page, const char *name, const char *class)
{
    page_printf(page,
                "<div class=scroll tabindex=0 role=group aria-label='%s'><table class='%s'>\n",
                html_text(page, name), class);
}

void html_table_end(const struct page *page)
{
    page_printf(page, "</table></div>\n");
}

static void write_cell(const struct page *page, const struct cell *cell, const char *tag,
                       bool is_right, size_t indent)
{
    page_printf(page, "<%s", tag);
    if (is_right || cell->ink != INK_PLAIN)
        page_printf(page, " class='%s%s'", is_right ? "r " : "", html_ink(cell->ink));
    if (indent)
        page_printf(page, " style='padding-left:%.1fem'", 0.8 * (double)MIN(indent, MOST_INDENTS));
    page_printf(page, ">%s%s", indent ? "<span class=faint aria-hidden=true>└&nbsp;</span>" : "",
                html_text(page, is_right ? html_margin(page, cell->text) : cell->text));
}

void html_table(const struct page *page, const char *name, const struct columns *columns,
                const struct trimming *trimmings)
{
    const size_t count = strlen(columns->alignment);
    html_table_begin(page, name, trimmings ? "drawn" : "");
    for (size_t line = 0; line < columns->cells.count / count; line++) {
        page_printf(page, "<tr>");
        for (size_t i = 0; i < count; i++) {
            write_cell(page, &columns->cells.items[line * count + i],
                       !line ? "th scope=col"
                       : i   ? "td"
                             : "th scope=row",
                       columns->alignment[i] == 'r', trimmings && !i ? trimmings[line].indent : 0);
            if (trimmings && !i)
                page_printf(page, "<%s class=picture>%s", line ? "td" : "th scope=col",
                            trimmings[line].picture ? trimmings[line].picture : "");
        }
        page_printf(page, "\n");
    }
    html_table_end(page);
}

void html_banner(const struct page *page, enum tone tone, const char *text)
{
    static const char classes[][8] = {"good", "caution", "bad"};
    static const char signs[][4] = {"✓", "!", "✗"};
    page_printf(page, "<p class='banner %s'><b aria-hidden=true>%s</b> <span>%s</span></p>\n",
                classes[tone], signs[tone], html_text(page, text));
}

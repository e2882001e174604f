/* The frame of the HTML page: its style sheet, sections, tables and banners. */
#include "base/text.h"
#include "format/html/html.h"
#include "print/escape.h"
#include "print/number.h"
#include <string.h>
#include <sys/param.h>

/* The style covers light and dark screens, phones and paper. */
static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1b2128;--faint:#59636e;--rule:#d8dee4;\n"
    "--panel:#f4f6f8;--data:#0b62c4;--band:#a9cbf0;--good:#17692f;--caution:#8a5300;--bad:#b91c2b;"
    "\n"
    "--h0:#eef4fb;--h1:#d3e4f7;--h2:#b3d1f1;--h3:#8dbae9;--h4:#62a0df;--h5:#2470c2;--h6:#14549c;\n"
    "--h7:#0a386e}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--paper:#11151a;--ink:#e4e9ef;\n"
    "--faint:#9ba6b2;--rule:#313943;--panel:#1a2028;--data:#6cb2ff;--band:#29527f;--good:#62cf7f;\n"
    "--caution:#e8b34b;--bad:#ff8b8b;--h0:#172230;--h1:#1a324e;--h2:#1e446e;--h3:#235790;\n"
    "--h4:#2868ad;--h5:#589ce6;--h6:#8abdf5;--h7:#c3defc}}\n"
    "*{box-sizing:border-box;print-color-adjust:exact}\n"
    "body{margin:0;background:var(--paper);color:var(--ink);font:15px/1.45 system-ui,sans-serif;\n"
    "font-variant-numeric:tabular-nums;overflow-wrap:anywhere}\n"
    "main{max-width:68rem;margin:auto;padding:1.2rem 1rem 3rem}\n"
    "h1{font-size:1.3rem;line-height:1.3;margin:0 0 .5rem}\n"
    "h1 small{display:block;font-size:.85rem;font-weight:400}\n"
    "h2{font-size:1.1rem;margin:2rem 0 .4rem;padding-bottom:.2rem;border-bottom:2px solid "
    "var(--rule)}\n"
    "h3{font-size:1rem;margin:1.5rem 0 .2rem}\n"
    "p{margin:.35rem 0}\n"
    "small,.faint,.guide,.note,summary{color:var(--faint)}\n"
    ".guide,.note,summary,figcaption small{font-size:.85rem}\n"
    ".strong{font-weight:700}.good{color:var(--good)}.caution{color:var(--caution)}.bad{color:var(-"
    "-bad)}\n"
    ".banner{display:flex;gap:.6rem;padding:.45rem .7rem;border-left:4px "
    "solid;background:var(--panel)}\n"
    ".banner span{color:var(--ink)}.banner b{flex:none;width:1em;text-align:center}\n"
    "summary{cursor:pointer;padding:.3rem 0}\n"
    ".scroll{overflow-x:auto;margin:.4rem 0;background:\n"
    "linear-gradient(var(--paper),var(--paper)) right/12px 100% no-repeat local,\n"
    "linear-gradient(90deg,#8880,#888a) right/10px 100% no-repeat}\n"
    "table{border-collapse:collapse;font-size:.9rem}\n"
    "th,td{padding:.25rem .7rem;text-align:left;border-bottom:1px solid "
    "var(--rule);white-space:nowrap}\n"
    "th{font-weight:400}th[scope=col]{color:var(--faint);font-size:.8rem;vertical-align:bottom}\n"
    "th:first-child{padding-left:0;white-space:normal;overflow-wrap:break-word;max-width:min(26rem,"
    "42vw)}\n"
    ".r{text-align:right}\n"
    ".drawn{width:100%}.drawn th:first-child{min-width:min(9rem,26vw)}\n"
    ".picture{width:50%;min-width:8.5rem;padding:0 1.1rem}\n"
    "th.picture{text-align:center;white-space:normal}\n"
    ".picture svg{height:1.7rem}\n"
    ".charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(26rem,100%),1fr));gap:"
    "0 2rem}\n"
    ".map{display:inline-block;vertical-align:top;max-width:100%;padding-right:1.5rem}\n"
    "figure{margin:.8rem 0;min-width:0;break-inside:avoid}\n"
    "figcaption small{display:block}\n"
    ".plot{padding:1.7rem 1.2rem 2.4rem 0;font-size:12px}\n"
    "svg{display:block;width:100%;overflow:visible}\n"
    "text{fill:var(--faint);font-size:12px;text-anchor:middle}\n"
    ".end{text-anchor:end}.start{text-anchor:start}\n"
    "line,path{vector-effect:non-scaling-stroke}\n"
    ".grid{stroke:var(--rule)}.tick{fill:var(--faint)}.seam{stroke:var(--paper)}.zero{stroke:var(--"
    "faint)}\n"
    ".line{fill:none;stroke:var(--data);stroke-width:1.5;stroke-linejoin:round}\n"
    ".limit{stroke:var(--ink);stroke-width:1.5}\n"
    "code{padding:.2rem .4rem;background:var(--panel);user-select:all}\n"
    ".mean{stroke:var(--ink);stroke-dasharray:5 3}\n"
    ".band{fill:var(--band)}path.band{stroke:var(--h4);stroke-width:1.5}\n"
    ".plot rect.band{opacity:.5}\n"
    ".data{fill:var(--data)}.inexact{fill:var(--caution)}\n"
    ".column{fill:var(--h4);shape-rendering:crispEdges}\n"
    ".reach{fill:var(--data);stroke:var(--data);stroke-width:1.5}\n"
    ".hollow{fill:var(--paper);stroke:var(--data);stroke-width:1.5}\n"
    ".gap{fill:url(#hatch)}.failed{fill:var(--bad);font-weight:700}.mark{fill:var(--ink)}\n"
    ".heat td{border:2px solid var(--paper)}.heat{width:100%}\n"
    "path[class^=h]{shape-rendering:crispEdges}\n"
    ".key{display:inline-block;width:1.1em;height:.8em}\n"
    ".h0{background:var(--h0);fill:var(--h0)}.h1{background:var(--h1);fill:var(--h1)}\n"
    ".h2{background:var(--h2);fill:var(--h2)}.h3{background:var(--h3);fill:var(--h3)}\n"
    ".h4{background:var(--h4);fill:var(--h4)}.h5{background:var(--h5);fill:var(--h5)}\n"
    ".h6{background:var(--h6);fill:var(--h6)}.h7{background:var(--h7);fill:var(--h7)}\n"
    ".h5,.h6,.h7{color:var(--paper)}\n"
    "@media (max-width:34rem){th,td{padding:.25rem .35rem}table{font-size:.8rem}\n"
    ".minor{display:none}\n"
    "h1{font-size:1.05rem}.picture{min-width:7.5rem;padding:0 .9rem}\n"
    ".counts td,.drawn td{white-space:normal;overflow-wrap:normal}}\n";

/* Hatching stands for what was not measured. */
static const char hatching[] =
    "<svg height=0 aria-hidden=true><pattern id=hatch width=6 height=6 "
    "patternUnits=userSpaceOnUse patternTransform='rotate(45)'>"
    "<rect width=1 height=6 style='fill:var(--faint)' /></pattern></svg>\n";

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

const char *html_margin(const struct writer *writer, const char *text)
{
    return text_starts_with_nocase(text, "+-") ? arena_printf(writer->arena, "±%s", text + 2)
                                               : text;
}

const char *html_plural(const struct writer *writer, uint64_t count, const char *noun)
{
    const char *ending = strchr("sx", noun[strlen(noun) - 1]) ? "es" : "s";
    return arena_printf(writer->arena, "%s %s%s", number_grouped(writer->arena, count, 0), noun,
                        count == 1 ? "" : ending);
}

/* The Content-Security-Policy makes the browser itself refuse all scripts and fetches. */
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
                  kind, title, style, hatching, kind, title);
}

struct html_section section_new(const struct writer *writer, const char *id, const char *heading,
                                const char *guide)
{
    return (struct html_section){.writer = writer, .id = id, .heading = heading, .guide = guide};
}

void section_open(struct html_section *section)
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

void section_open_charts(struct html_section *section)
{
    if (section->is_in_charts)
        return;
    section_open(section);
    writer_printf(section->writer, "<div class=charts>\n");
    section->is_in_charts = true;
}

void section_limit_note(struct html_section *section, size_t shown, size_t all, const char *noun)
{
    section_open(section);
    if (all > shown)
        writer_printf(section->writer, "<p class=guide>Only the first %zu of %s are drawn.</p>\n",
                      shown, html_plural(section->writer, all, noun));
}

void section_close(struct html_section *section)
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
                       bool is_right, struct line_extras extras)
{
    const size_t indent = extras.indent;
    writer_printf(writer, "<%s", tag);
    if (extras.title && strcmp(extras.title, cell->text) != 0)
        writer_printf(writer, " title='%s'", html_text(writer, extras.title));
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
                const struct line_extras *extras)
{
    const size_t count = strlen(columns->alignment);
    const bool has_pictures = extras && extras->picture;
    html_table_begin(writer, name, has_pictures ? "drawn" : "");
    for (size_t line = 0; line < columns->cells.count / count; line++) {
        writer_printf(writer, "<tr>");
        for (size_t i = 0; i < count; i++) {
            const char *tag = i ? "td" : "th scope=row";
            write_cell(writer, &columns->cells.items[line * count + i], line ? tag : "th scope=col",
                       columns->alignment[i] == 'r',
                       extras && !i ? extras[line] : (struct line_extras){0});
            if (has_pictures && !i)
                writer_printf(writer, "<%s class=picture>%s", line ? "td" : "th scope=col",
                              extras[line].picture ? extras[line].picture : "");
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

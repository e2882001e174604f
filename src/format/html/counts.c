/* The page's summary: each event's value, and how it was obtained. */
#include "format/html/markup.h"
#include "format/html/parts.h"
#include "format/html/split.h"
#include "format/parts/counts.h"
#include "result/box_imbalance.h"
#include "result/total.h"
#include "result/run_stats.h"

/* What the value is of, where that is not simply everything. */
static const char *extent_text(const struct page *page, const row_list *event,
                               const struct row *whole)
{
    const char *scope = grid_scope(page->arena, &whole->scope);
    const char *mode = whole->domain && !(whole->domain & DOMAIN_KERNEL) ? "user mode"
                       : whole->domain && !(whole->domain & DOMAIN_USER) ? "no user mode"
                                                                         : "";
    if (!status_has_value(whole->verdict.status))
        return scope;
    size_t measured = 0;
    EACH (row, *event)
        measured += status_has_value(row->verdict.status);
    if (!overall_is_given(event))
        scope = arena_printf(
            page->arena, "%s of %s%s", overall_is_mean(whole) ? "mean" : "sum",
            measured < event->count ? arena_printf(page->arena, "%zu of ", measured) : "",
            html_many(page, event->count, split_noun(&event->items->scope)));
    return arena_printf(page->arena, "%s%s%s", scope, *scope && *mode ? ", " : "", mode);
}

static void write_line(struct section *section, const row_list *event, const struct metric *beside,
                       uint64_t elapsed_ns)
{
    const struct page *page = section->page;
    const struct row whole = overall_row(event);
    const enum status status = whole.verdict.status;
    const struct grid_words words =
        grid_words(page->arena, &whole, beside, elapsed_ns, &section->notes);
    const bool has_value = status_has_value(status);
    page_printf(page, "<tr><th scope=row>%s <small>%s</small>", html_text(page, words.event),
                html_text(page, extent_text(page, event, &whole)));
    if (has_value)
        page_printf(page, "<td class=r><b>%s</b> %s <small>%s</small>", words.value,
                    html_text(page, words.unit), html_margin(page, words.margin));
    else
        page_printf(page, "<td class='r faint'>no value");
    page_printf(page, "<td class=%s>%s<td class=r>%s %s\n",
                !has_value      ? "bad"
                : *words.status ? "caution"
                                : "good",
                *words.status ? words.status : status_name(status), words.ratio,
                html_text(page, words.ratio_unit));
}

string_list html_counts(const struct page *page, const struct report *report)
{
    const row_list *rows = report_whole_counts(report);
    const struct metric **beside = rows_beside(page->arena, rows, report_whole_metrics(report));
    const uint64_t elapsed_ns = spread_rate_time(report);
    struct section section = {
        page, "counts", "Counts",
        .guide = report->repeats > 1 ? "± gives the 95% confidence interval of a mean." : NULL};
    section_open(&section);
    html_table_begin(page, "Counts", "counts");
    page_printf(page, "<tr><th scope=col>event<th scope=col class=r>value<th scope=col>status"
                      "<th scope=col class=r>rate or ratio\n");
    for (size_t next = 0; next < rows->count;) {
        const size_t first = next;
        const row_list event = rows_next_event(rows, &next);
        if (!balance_is_metric(event.items))
            write_line(&section, &event, beside && overall_is_given(&event) ? beside[first] : NULL,
                       elapsed_ns);
    }
    html_table_end(page);
    section_close(&section);
    return section.notes;
}

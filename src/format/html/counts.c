/* The page's summary: each event's value, and how it was obtained. */
#include "format/parts/counts.h"
#include "format/html/markup.h"
#include "format/html/parts.h"
#include "format/html/split.h"
#include "result/box_imbalance.h"
#include "result/run_stats.h"
#include "result/total.h"

/* What the value is of, where that is not simply everything. */
static const char *extent_text(const struct writer *writer, const row_list *event,
                               const struct row *whole)
{
    const char *scope = counts_scope(writer->arena, &whole->scope);
    const char *mode = whole->domain && !(whole->domain & DOMAIN_KERNEL) ? "user mode"
                       : whole->domain && !(whole->domain & DOMAIN_USER) ? "no user mode"
                                                                         : "";
    if (!status_has_value(whole->status.code))
        return scope;
    size_t measured = 0;
    EACH (row, *event)
        measured += status_has_value(row->status.code);
    if (!total_is_given(event))
        scope = arena_printf(
            writer->arena, "%s of %s%s", total_is_mean(whole) ? "mean" : "sum",
            measured < event->count ? arena_printf(writer->arena, "%zu of ", measured) : "",
            html_many(writer, event->count, split_noun(&event->items->scope)));
    return arena_printf(writer->arena, "%s%s%s", scope, *scope && *mode ? ", " : "", mode);
}

static void write_line(struct section *section, const row_list *event, uint64_t elapsed_ns)
{
    const struct writer *writer = section->writer;
    const struct row whole = total_row(event);
    const enum status status = whole.status.code;
    const struct counts_words words =
        counts_words(writer->arena, &whole, elapsed_ns, &section->notes);
    const bool has_value = status_has_value(status);
    writer_printf(writer, "<tr><th scope=row>%s <small>%s</small>", html_text(writer, words.event),
                  html_text(writer, extent_text(writer, event, &whole)));
    if (has_value)
        writer_printf(writer, "<td class=r><b>%s</b> %s <small>%s</small>", words.value,
                      html_text(writer, words.unit), html_margin(writer, words.margin));
    else
        writer_printf(writer, "<td class='r faint'>no value");
    writer_printf(writer, "<td class=%s>%s<td class=r>%s %s\n",
                  !has_value      ? "bad"
                  : *words.status ? "caution"
                                  : "good",
                  *words.status ? words.status : status_name(status), words.ratio,
                  html_text(writer, words.ratio_unit));
}

string_list html_counts(const struct writer *writer, const struct report *report)
{
    const row_list *rows = report_whole_counts(report);
    const uint64_t elapsed_ns = run_stats_rate_time(report);
    struct section section = {
        writer, "counts", "Counts",
        .guide = report->repeats > 1 ? "± gives the 95% confidence interval of a mean." : NULL};
    section_open(&section);
    html_table_begin(writer, "Counts", "counts");
    writer_printf(writer, "<tr><th scope=col>event<th scope=col class=r>value<th scope=col>status"
                          "<th scope=col class=r>rate or ratio\n");
    for (size_t next = 0; next < rows->count;) {
        const row_list event = rows_next_event(rows, &next);
        if (!box_imbalance_is_metric(event.items))
            write_line(&section, &event, elapsed_ns);
    }
    html_table_end(writer);
    section_close(&section);
    return section.notes;
}

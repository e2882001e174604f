/* The page's section on how the ranks of a merged report differed. */
#include "result/ranks.h"

#include "format/html/parts.h"
#include "format/html/split.h"
#include "format/parts/rank_stats.h"
#include "result/total.h"

enum { MOST_CHARTS = 48 };

/* A row for each rank. With no subject it is of the elapsed time. */
static void write_chart(struct section *section, const struct report *report,
                        const struct row *subject, struct row *rows)
{
    EACH (run, report->runs) {
        struct row *row = &rows[run - report->runs.items];
        if (!subject)
            *row = (struct row){.event = "elapsed", .unit = "ns", .value = run->elapsed_ns};
        else if (!total_find(&run->counts, subject, row))
            *row = (struct row){.event = subject->event,
                                .unit = subject->unit,
                                .status =
                                    status_new(STATUS_NOT_COUNTED, "its report lacks the event")};
        row->scope = run->scope;
    }
    split_write(section, &(row_list){.items = rows, .count = report->runs.count});
}

void html_ranks(const struct writer *writer, const struct report *report)
{
    struct row *rows =
        report_is_merged(report) ? NEW(writer->arena, struct row, report->runs.count) : NULL;
    if (!rows)
        return;
    struct section section = {writer, "ranks",
                              arena_printf(writer->arena, "By %s", ranks_noun(report)),
                              .guide = SPLIT_GUIDE};
    const struct columns columns = rank_stats_columns(writer, report);
    size_t charts = 0;
    section_open(&section);
    writer_printf(writer, "<p>%s</p>\n",
                  html_text(writer, rank_stats_slowest(writer->arena, report)));
    html_table(writer, section.heading, &columns, NULL);
    if (report_is_timed(report))
        write_chart(&section, report, NULL, rows);
    for (size_t next = 0; next < report->counts.count;) {
        const row_list event = rows_next_event(&report->counts, &next);
        /* A socket's count is no rank's own. */
        if (!event.items->is_socket_wide && charts++ < MOST_CHARTS)
            write_chart(&section, report, event.items, rows);
    }
    section_open(&section);
    html_tell_of_limit(writer, MOST_CHARTS, charts, "event");
    section_close(&section);
}

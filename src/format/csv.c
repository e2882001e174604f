/* The counts as CSV: one header, RFC 4180 quoting, and the same columns in every mode. */
#include <string.h>

#include "format/format.h"
#include "print/escape.h"
#include "print/number.h"

static const char header[] =
    "event,value,unit,status,reason,domain,raw,enabled_ns,running_ns,stands_in_for,note";

/* Columns are only ever added at the end, so these keys come after time_ns. */
enum { LATE_KEYS = 1U << SCOPE_CACHE_LEVEL | 1U << SCOPE_CACHE | 1U << SCOPE_CLUSTER };

static void write_text(const struct page *page, const char *separator, const char *text)
{
    text = escape(page->arena, text ? text : "", ESCAPE_BUT_NEWLINE);
    const bool quoted = strpbrk(text, ",\"\n") != NULL;
    /* A spreadsheet would run a cell that starts like a formula. */
    const char first = text[strspn(text, " \n")];
    const bool defused = first && strchr("=+-@", first);
    page_printf(page, "%s%s%s", separator, quoted ? "\"" : "", defused ? "'" : "");
    for (const char *quote = strchr(text, '"'); quote; quote = strchr(text, '"')) {
        page_printf(page, "%.*s\"\"", (int)(quote - text), text);
        text = quote + 1;
    }
    page_printf(page, "%s%s", text, quoted ? "\"" : "");
}

static void write_number(const struct page *page, bool present, amount value)
{
    page_printf(page, ",%s", present ? number_exact(page->arena, value) : "");
}

static void write_scope(const struct page *page, const struct scope *scope, uint32_t keys)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++) {
        const bool present = scope_has(scope, key);
        if (!(keys >> key & 1))
            continue;
        if (scope_columns[key].is_text)
            write_text(page, ",", present ? scope->values[key].text : NULL);
        else
            write_number(page, present, scope->values[key].number);
    }
}

static void write_scope_names(const struct page *page, uint32_t keys)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (keys >> key & 1)
            page_printf(page, ",%s", scope_columns[key].name);
}

static void write_stats(const struct page *page, const struct stats *given)
{
    const struct stats stats = given ? *given : (struct stats){0};
    write_number(page, stats.n, stats.n);
    write_number(page, stats.n, stats.min);
    write_number(page, stats.n, stats.max);
    write_number(page, stats.n, stats.median);
    write_number(page, stats.n > 1, stats.stddev);
    write_number(page, stats.n > 1, stats.low);
    write_number(page, stats.n > 1, stats.high);
}

static void write_calls(const struct page *page, const struct row *row)
{
    const struct moments each = row_per_call(row);
    write_number(page, row->calls, row->calls ? row->calls->finished : 0);
    write_number(page, each.count > 0, each.min);
    write_number(page, each.count > 0, each.mean);
    write_number(page, each.count > 0, each.max);
    write_number(page, each.count > 1, each.count > 1 ? moments_deviation(each) : 0);
}

static void write_row(const struct page *page, const struct row *row,
                      const struct interval *interval)
{
    const bool has_value = status_has_value(row->verdict.status);
    write_text(page, "", row->event);
    write_number(page, has_value, row->value);
    write_text(page, ",", row->unit);
    write_text(page, ",", status_name(row->verdict.status));
    write_text(page, ",", row->verdict.reason);
    write_text(page, ",", domain_text(row->domain));
    write_number(page, has_value, row->raw);
    write_number(page, true, row->enabled_ns);
    write_number(page, true, row->running_ns);
    write_text(page, ",", row->stands_in_for);
    write_text(page, ",", row->note);
    write_scope(page, &row->scope, ~(uint32_t)LATE_KEYS);
    write_number(page, interval != NULL, interval ? interval->time_ns : 0);
    write_scope(page, &row->scope, LATE_KEYS);
    write_stats(page, row->stats);
    write_calls(page, row);
    page_printf(page, "\n");
}

static void write_rows(const struct page *page, const row_list *rows,
                       const struct interval *interval)
{
    if (!page->continues && !page->stream->intervals) {
        page_printf(page, "%s", header);
        write_scope_names(page, ~(uint32_t)LATE_KEYS);
        page_printf(page, ",time_ns");
        write_scope_names(page, LATE_KEYS);
        page_printf(page, ",n,min,max,median,stddev,ci95_low,ci95_high");
        page_printf(page, ",calls,call_min,call_mean,call_max,call_stddev\n");
    }
    EACH (row, *rows)
        write_row(page, row, interval);
}

static void write_csv(const struct page *page, const struct report *report)
{
    if (!page->stream->intervals || page->style.summary)
        write_rows(page, &report->counts, NULL);
    for (size_t i = 0; report_is_merged(report) && i < report->runs.count; i++)
        EACH (row, report->runs.items[i].counts)
            write_row(page, row, NULL);
}

static void write_interval(const struct page *page, const struct report *report,
                           const struct interval *interval)
{
    (void)report;
    write_rows(page, &interval->counts, interval);
}

static void write_value(const struct page *page, const struct row *row)
{
    write_number(page, row && status_has_value(row->verdict.status), row ? row->value : 0);
    write_text(page, ",", row ? status_name(row->verdict.status) : NULL);
}

static void write_comparison(const struct page *page, const struct comparison *comparison)
{
    if (!page->continues) {
        page_printf(page, "event,report,base,base_status,value,status,unit,percent,ci95_low,ci95_"
                          "high,verdict,reason");
        write_scope_names(page, UINT32_MAX);
        page_printf(page, "\n");
    }
    EACH (change, comparison->changes) {
        const struct row *row = change_subject(change);
        write_text(page, "", row->event);
        write_number(page, true, change->report);
        write_value(page, change->base);
        write_value(page, change->row);
        write_text(page, ",", row->unit);
        write_number(page, change->has_percent, change->percent);
        write_number(page, change->has_interval, change->interval.low);
        write_number(page, change->has_interval, change->interval.high);
        write_text(page, ",", direction_name(change->direction));
        write_text(page, ",", change->obstacle);
        write_scope(page, &row->scope, UINT32_MAX);
        page_printf(page, "\n");
    }
}

const struct format csv_format = {.name = "csv",
                                  .write = write_csv,
                                  .write_interval = write_interval,
                                  .write_comparison = write_comparison};

/* The counts as CSV: one header, RFC 4180 quoting, and the same columns in every mode. */
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/parts/trend.h"
#include "print/escape.h"
#include "print/number.h"
#include "result/elapsed.h"
#include "result/threshold.h"

static const char header[] =
    "event,value,unit,status,reason,domain,raw,enabled_ns,running_ns,stands_in_for,note";

/* New columns go at the end, to keep readers working, so the scope keys are in three places. */
enum {
    LATE_KEYS = 1U << SCOPE_CACHE_LEVEL | 1U << SCOPE_CACHE | 1U << SCOPE_CLUSTER,
    EARLY_KEYS = (1U << SCOPE_KEYS) - 1 - LATE_KEYS - SCOPE_CODE_KEYS,
};

bool csv_starts_with_header(const char *text)
{
    return text_starts_with_nocase(text, "event,value,unit,status,") ||
           text_starts_with_nocase(text, "event,report,base,") ||
           text_starts_with_nocase(text, "report,name,file,event,");
}

/* A report may have millions of cells, so text is written without printf(). */
static void put_text(const struct writer *writer, const char *text)
{
    for (; *text; text++)
        (void)putc_unlocked(*text, writer->file);
}

static void write_text(const struct writer *writer, const char *separator, const char *text)
{
    put_text(writer, separator);
    if (!text)
        return;
    text = escape(writer->arena, text, ESCAPE_BUT_NEWLINE);
    const char *quote = strpbrk(text, ",\"\n") ? "\"" : "";
    put_text(writer, quote);
    /* A spreadsheet would evaluate a cell that starts like a formula, unless a ' comes first. */
    const char first = text[strspn(text, " \n")];
    if (first && strchr("=+-@", first))
        put_text(writer, "'");
    for (; *text; text++) {
        if (*text == '"')
            put_text(writer, "\"");
        (void)putc_unlocked(*text, writer->file);
    }
    put_text(writer, quote);
}

/* A whole number is written directly, as a string for each would stay in the arena to the end. */
static void write_number(const struct writer *writer, bool present, value_t value)
{
    put_text(writer, ",");
    if (present && value_is_whole(value))
        writer_printf(writer, "%lld", (long long)value);
    else if (present)
        put_text(writer, number_exact(writer->arena, value));
}

static void write_scope(const struct writer *writer, const struct scope *scope, uint32_t keys)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++) {
        const bool present = scope_has(scope, key);
        if (!(keys >> key & 1))
            continue;
        if (scope_columns[key].is_text)
            write_text(writer, ",", present ? scope->values[key].text : NULL);
        else
            write_number(writer, present, scope->values[key].number);
    }
}

static void write_scope_names(const struct writer *writer, uint32_t keys)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (keys >> key & 1)
            writer_printf(writer, ",%s", scope_columns[key].name);
}

/* The interval is that of the mean over repeats or, in a single run, that of the samples. */
static void write_stats(const struct writer *writer, const struct row *row)
{
    const struct stats stats = row->stats ? *row->stats : (struct stats){0};
    struct sample_interval interval;
    const bool has_interval = row_interval(row, &interval);
    write_number(writer, stats.n, stats.n);
    write_number(writer, stats.n, stats.min);
    write_number(writer, stats.n, stats.max);
    write_number(writer, stats.n, stats.median);
    write_number(writer, stats.n > 1, stats.stddev);
    write_number(writer, has_interval, interval.low);
    write_number(writer, has_interval, interval.high);
}

static void write_calls(const struct writer *writer, const struct row *row)
{
    const struct running_stats each = row_per_call(row);
    write_number(writer, row->calls, row->calls ? row->calls->finished : 0);
    write_number(writer, each.count > 0, each.min);
    write_number(writer, each.count > 0, each.mean);
    write_number(writer, each.count > 0, each.max);
    write_number(writer, each.count > 1, each.count > 1 ? running_stats_stddev(each) : 0);
}

static void write_tree_place(const struct writer *writer, const struct row *row)
{
    write_text(writer, ",", row->tree.parent);
    write_number(writer, row->tree.level, row->tree.level);
    write_text(writer, ",", NULL);
    if (row_has_verdict(row))
        put_text(writer, row_exceeds_threshold(row) ? "true" : "false");
}

/* The cells that tell the rows of one report from those of others in a file. */
struct origin {
    const char *started, *labels;
};

static struct origin origin_of(struct arena *arena, const struct report *report)
{
    string_list labels = {0};
    EACH (label, report->labels)
        APPEND(arena, labels, arena_printf(arena, "%s=%s", label->key, label->value));
    return (struct origin){report->started ? number_date(arena, report->started) : NULL,
                           escape_command(arena, &labels)};
}

static void write_origin(const struct writer *writer, struct origin origin)
{
    write_text(writer, ",", origin.started);
    write_text(writer, ",", origin.labels);
}

static void write_row(const struct writer *writer, struct origin origin, const struct row *row,
                      const struct interval *interval)
{
    const bool has_value = status_has_value(row->status.code);
    write_text(writer, "", row->event);
    write_number(writer, has_value, row->value);
    write_text(writer, ",", row->unit);
    write_text(writer, ",", status_name(row->status.code));
    write_text(writer, ",", row->status.reason);
    write_text(writer, ",", domain_text(row->domain));
    write_number(writer, has_value, row->raw);
    write_number(writer, true, row->enabled_ns);
    write_number(writer, true, row->running_ns);
    write_text(writer, ",", row->stands_in_for);
    write_text(writer, ",", row->note);
    write_scope(writer, &row->scope, EARLY_KEYS);
    write_number(writer, interval != NULL, interval ? interval->time_ns : 0);
    write_scope(writer, &row->scope, LATE_KEYS);
    write_stats(writer, row);
    write_calls(writer, row);
    write_tree_place(writer, row);
    write_scope(writer, &row->scope, SCOPE_CODE_KEYS);
    const bool has_threads = row->calls && row->calls->threads > 0;
    write_number(writer, has_threads, has_threads ? row->calls->threads : 0);
    write_number(writer, has_threads, has_threads ? row->calls->elapsed_ns : 0);
    write_origin(writer, origin);
    writer_printf(writer, "\n");
}

static void write_rows(const struct writer *writer, struct origin origin, const row_list *rows,
                       const struct interval *interval)
{
    if (!writer->continues && !writer->stream->intervals) {
        writer_printf(writer, "%s", header);
        write_scope_names(writer, EARLY_KEYS);
        writer_printf(writer, ",time_ns");
        write_scope_names(writer, LATE_KEYS);
        writer_printf(writer, ",n,min,max,median,stddev,ci95_low,ci95_high");
        writer_printf(writer, ",calls,call_min,call_mean,call_max,call_stddev");
        writer_printf(writer, ",parent,level,exceeds_threshold");
        write_scope_names(writer, SCOPE_CODE_KEYS);
        writer_printf(writer, ",threads,elapsed_ns,started,labels\n");
    }
    EACH (row, *rows)
        write_row(writer, origin, row, interval);
}

/* A command that was only timed has no counts, and CSV has no other place for its time. */
static void write_elapsed(const struct writer *writer, struct origin origin,
                          const struct report *report)
{
    const struct row *elapsed = elapsed_row(writer->arena, report);
    if (!elapsed)
        return;
    struct row row = *elapsed;
    row.raw = row.enabled_ns = row.running_ns = (uint64_t)row.value;
    row.stats = row.stats->n > 1 ? row.stats : NULL;
    write_row(writer, origin, &row, NULL);
}

static void write_csv(const struct writer *writer, const struct report *report)
{
    const struct origin origin = origin_of(writer->arena, report);
    if (!writer->stream->intervals || writer->style.summary)
        write_rows(writer, origin, &report->counts, NULL);
    if (!report->counts.count && !report->hidden && !writer->stream->intervals)
        write_elapsed(writer, origin, report);
    for (size_t i = 0; report_is_merged(report) && i < report->runs.count; i++)
        EACH (row, report->runs.items[i].counts)
            write_row(writer, origin, row, NULL);
}

static void write_interval(const struct writer *writer, const struct report *report,
                           const struct interval *interval)
{
    write_rows(writer, origin_of(writer->arena, report), &interval->counts, interval);
}

static void write_value(const struct writer *writer, const struct row *row)
{
    write_number(writer, row && status_has_value(row->status.code), row ? row->value : 0);
    write_text(writer, ",", row ? status_name(row->status.code) : NULL);
}

static void write_comparison(const struct writer *writer, const struct comparison *comparison)
{
    if (!writer->continues) {
        writer_printf(writer, "event,report,base,base_status,value,status,unit,percent,"
                              "ci95_low,ci95_high,verdict,reason");
        write_scope_names(writer, UINT32_MAX);
        writer_printf(writer, ",speedup,speedup_ci95_low,speedup_ci95_high,started,labels\n");
    }
    ARRAY(struct origin) origins = {0};
    EACH (report, comparison->reports)
        if (!APPEND(writer->arena, origins, origin_of(writer->arena, report)))
            return;
    EACH (change, comparison->changes) {
        const struct row *row = change_subject(change);
        write_text(writer, "", row->event);
        write_number(writer, true, change->report);
        write_value(writer, change->base);
        write_value(writer, change->row);
        write_text(writer, ",", row->unit);
        write_number(writer, change->has_percent, change->percent);
        write_number(writer, change->has_interval, change->interval.low);
        write_number(writer, change->has_interval, change->interval.high);
        write_text(writer, ",", direction_name(change->direction));
        write_text(writer, ",", change->obstacle);
        write_scope(writer, &row->scope, UINT32_MAX);
        const struct speedup *speedup = &change->speedup;
        write_number(writer, speedup->has_value, speedup->value);
        write_number(writer, speedup->has_interval, speedup->interval.low);
        write_number(writer, speedup->has_interval, speedup->interval.high);
        write_origin(writer, origins.items[change->report]);
        writer_printf(writer, "\n");
    }
}

static void write_trend_point(const struct writer *writer, const struct trend *trend,
                              const struct trend_series *series, const struct step_point *point)
{
    const struct trend_report *report = &trend->reports.items[point->report];
    const struct shift *step =
        FIND(shift, series->shifts, shift->kind == SHIFT_STEP && shift->report == point->report);
    writer_printf(writer, "%u", (unsigned)point->report);
    write_text(writer, ",", report->name);
    write_text(writer, ",", report->path);
    write_text(writer, ",", series->subject.event);
    write_text(writer, ",", trend_scope_text(writer->arena, series));
    write_number(writer, true, point->value);
    write_text(writer, ",", trend_stretch_at(series, point->report)->unit);
    write_text(writer, ",", status_name(point->status));
    write_number(writer, step, step ? step->after - step->before : 0);
    write_number(writer, true, trend_stretch_at(series, point->report) - series->stretches.items);
    put_text(writer, "\n");
}

static void write_trend(const struct writer *writer, const struct trend *trend)
{
    put_text(writer, "report,name,file,event,scope,value,unit,status,step,stretch\n");
    EACH (series, trend->series)
        EACH (point, (*series)->points) {
            SCOPED_ARENA scratch = {0};
            struct writer line = *writer;
            line.arena = &scratch;
            write_trend_point(&line, trend, *series, point);
            writer->arena->failed |= scratch.failed;
        }
}

const struct format csv_format = {.name = "csv",
                                  .write_trend = write_trend,
                                  .write = write_csv,
                                  .write_interval = write_interval,
                                  .write_comparison = write_comparison};

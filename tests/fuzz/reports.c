/* Fuzz targets that read saved reports, and then show, compare and merge them. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/saved/saved.h"
#include "replay/replay.h"
#include "result/comparison.h"
#include "result/merge.h"
#include "result/trend.h"
#include "targets.h"

enum { MAX_REPORTS = 8 };

static const struct format *any_format(size_t index)
{
    static const struct format *const perfs[] = {&perf_table_format, &perf_csv_format,
                                                 &perf_json_format};
    return index < LENGTH(perfs) ? perfs[index] : format_at(index - LENGTH(perfs));
}

static struct writer writer_to(FILE *file, struct arena *arena, struct stream *stream)
{
    return (struct writer){file, arena,
                           .style = {.summary = true, .lists_runs = true, .separator = ","},
                           .stream = stream, .terminal = true};
}

static bool read_first(struct arena *arena, const char *path,
                       const struct interval_listener *listener, struct saved *saved,
                       struct error *error)
{
    SCOPED_SAVED_FILE file;
    saved_open(&file, path);
    return saved_read(&file, arena, listener, saved, error);
}

struct showing {
    const struct format *format;
    struct writer writer;
};

static bool show_interval(void *context, const struct report *heading,
                          const struct interval *interval)
{
    const struct showing *showing = context;
    format_interval(showing->format, &showing->writer, heading, interval);
    return true;
}

/* Writes the report in every format, with the intervals in the file unless path is NULL. */
static void show(const struct report *report, const char *path)
{
    for (size_t i = 0; any_format(i); i++) {
        SCOPED_ARENA arena = {0};
        struct stream stream = {0};
        struct showing showing = {any_format(i), writer_to(sink, &arena, &stream)};
        const struct interval_listener listener = {show_interval, &showing};
        struct saved saved;
        struct error error;
        if (!path || read_first(&arena, path, &listener, &saved, &error))
            showing.format->write(&showing.writer, report);
        arena_free(&stream.arena);
    }
}

/* Compares the reports, with an upper and a lower limit on the first event, and one on its parts.
 */
static void diff(report_list reports)
{
    SCOPED_ARENA arena = {0};
    const row_list *rows = &reports.items->counts;
    const char *event = rows->count ? rows->items->event : "faults";
    struct limit limits[] = {{"up", event, .percent = 1},
                             {"down", event, 1, .is_floor = true},
                             {"parts", event, 1, .glob = "*", .key = SCOPE_FUNCTION}};
    struct comparison comparison;
    comparison_make(&arena, reports, &comparison);
    const enum outcome outcome =
        gate_apply(&arena, &comparison, &(limit_list){limits, LENGTH(limits), LENGTH(limits)});
    bool is_measured = false;
    EACH (row, *rows)
        is_measured |= status_has_value(row->status.code);
    require(outcome == OUTCOME_UNJUDGED || is_measured || reports.items->totals.count,
            "what was not measured is not judged");
    for (size_t i = 0; any_format(i); i++) {
        struct stream stream = {0};
        const struct writer writer = writer_to(sink, &arena, &stream);
        if (any_format(i)->write_comparison)
            any_format(i)->write_comparison(&writer, &comparison);
        arena_free(&stream.arena);
    }
}

bool run_reports(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct saved saved;
    const char *path = put_file("/input", text, size);
    const bool is_taken = read_first(&arena, path, NULL, &saved, &error);
    if (is_taken) {
        show(saved.reports.items, path);
        if (saved.reports.count > 1 || APPEND(&arena, saved.reports, saved.reports.items[0]))
            diff(saved.reports);
    }
    return is_explained(is_taken, &error);
}

/* Adds metrics to a report or to perf's counts. The input's first byte chooses the CPU. */
bool run_recorded(const char *text, size_t size)
{
    static const char *const cpus[] = {"skx", "spr", "adl", "zen4", NULL};
    const char *metrics[] = {"ipc,cpus_utilized,memory_bandwidth"};
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    struct saved saved;
    if (!size)
        return false;
    const unsigned choice = (unsigned char)*text;
    const bool asks_topdown = choice / LENGTH(cpus) % 2;
    const struct replay_request request = {
        .what.metric_lists = {metrics, asks_topdown ? 0 : LENGTH(metrics)},
        .asks_topdown = asks_topdown,
        .pmu = cpus[choice % LENGTH(cpus)]};
    const char *path = put_file("/input", text + 1, size - 1);
    struct replay replay = replay_new(&arena, &request, path);
    if (!read_first(&arena, path, NULL, &saved, &error) ||
        !replay_report(&replay, saved.reports.items, &error))
        return is_explained(false, &error);
    show(saved.reports.items, NULL);
    return true;
}

static bool merge(struct arena *arena, report_list reports, bool is_backwards,
                  struct report *merged, struct error *error)
{
    rank_report_list members = {0};
    for (size_t i = 0; i < reports.count; i++) {
        const size_t index = is_backwards ? reports.count - 1 - i : i;
        if (!merge_add(arena, &members, arena_printf(arena, "%zu.json", index),
                       &reports.items[index], error))
            return false;
    }
    merge_make(arena, members, merged);
    return true;
}

static const char *as_csv(struct arena *arena, const struct report *report)
{
    char *text = NULL;
    size_t length = 0;
    struct stream stream = {0};
    const struct writer writer = writer_to(open_memstream(&text, &length), arena, &stream);
    require(writer.file, "there is memory");
    csv_format.write(&writer, report);
    require(fclose(writer.file) == 0, "there is memory");
    const char *copy = arena_copy(arena, text);
    free(text);
    return copy;
}

static bool read_lines(struct arena *arena, const char *text, report_list *reports,
                       struct error *error)
{
    const string_list lines = text_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count && i < MAX_REPORTS; i++) {
        struct saved saved;
        const char *path = put_file("/input", lines.items[i], strlen(lines.items[i]));
        if (!read_first(arena, path, NULL, &saved, error))
            return false;
        APPEND(arena, *reports, saved.reports.items[0]);
    }
    return reports->count || fail(error, ERROR_INVALID, "there is no report");
}

/* The reports come round three times, so that a few of them make a history with noise. */
static void show_trend(report_list reports)
{
    SCOPED_ARENA arena = {0};
    SCOPED_TREND trend = {.arena = &arena};
    for (int round = 0; round < 3; round++)
        EACH (report, reports)
            trend_add(&trend, "input", report, &(struct arena){0});
    trend_finish(&trend);
    for (size_t i = 0; format_at(i); i++) {
        struct stream stream = {0};
        const struct writer writer = writer_to(sink, &arena, &stream);
        if (format_at(i)->write_trend)
            format_at(i)->write_trend(&writer, &trend);
    }
}

/* The input has one report on each line. */
bool run_merges(const char *text, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct error error = {0};
    report_list reports = {0};
    struct report merged[2];
    (void)size;
    if (!read_lines(&arena, text, &reports, &error))
        return is_explained(false, &error);
    if (reports.count > 1)
        diff(reports);
    show_trend(reports);
    if (!merge(&arena, reports, false, &merged[0], &error))
        return is_explained(false, &error);
    require(merge(&arena, reports, true, &merged[1], &error) &&
                strcmp(as_csv(&arena, &merged[0]), as_csv(&arena, &merged[1])) == 0,
            "the order of a merge's files makes no difference");
    show(merged, NULL);
    merged[1] = reports.items[0];
    diff((report_list){merged, LENGTH(merged), LENGTH(merged)});
    return true;
}

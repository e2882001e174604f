#include "format/saved/saved.h"

#include <limits.h>
#include <string.h>

#include "format/format.h"
#include "format/saved/intervals.h"
#include "format/saved/members.h"
#include "format/saved/perf_file.h"
#include "format/saved/rows.h"

/*
 * A tool may have moved "format" behind the large arrays. Until that key is seen, the walk goes at
 * most this far without finding a row, which bounds the cost of another program's JSON.
 */
enum { MOST_UNRECOGNIZED = 2 << 20 };

static const char report_format[] = "ctrstat";
static const char comparison_format[] = "ctrstat-comparison";

/* A report or a comparison while it is read. Its members may come in any order. */
struct document {
    struct reader *reader;
    const struct interval_listener *listener; /* may be NULL */
    json_t *members;                          /* the small ones */
    struct report report;                     /* has only the attached tasks and the runs */
    struct saved_rows rows, totals;
    json_t *total_members;
    bool first_run_repeats; /* its counts are the report's, and were not stored again */
    bool has_run_without_exit;
    struct saved_intervals intervals;
    struct json_walker *deferred; /* at the second interval, if they came before the heading */
    struct saved *saved;          /* gets the limits and reports of a comparison */
    bool skips_runs;
    bool is_cut_by_next; /* the next document begins where an interval should */
};

static void document_release(struct document *self)
{
    json_decref(self->members);
    json_decref(self->total_members);
    if (self->deferred)
        json_walk_close(self->deferred);
}

#define SCOPED_DOCUMENT __attribute__((cleanup(document_release))) struct document

static bool has_format(const struct document *self, const char *format)
{
    const char *name = json_string_value(json_object_get(self->members, "format"));
    return name && strcmp(name, format) == 0;
}

static bool is_ours(const struct document *self)
{
    return has_format(self, report_format) || has_format(self, comparison_format);
}

/* A fault in the version replaces any earlier fault, which a newer format would explain. */
static void check_version(const struct document *self)
{
    struct fields *shared = &self->reader->fields;
    struct fields fields = fields_new(shared->arena, shared->kind, shared->path, shared->error);
    const uint64_t latest = has_format(self, report_format) ? REPORT_VERSION : COMPARISON_VERSION;
    const uint64_t version = field_whole(&fields, self->members, "version", REQUIRED, INT_MAX);
    if (version > latest)
        fields_refuse_newer(&fields, "format version",
                            arena_printf(fields.arena, "%d", (int)version));
    else if (!version)
        fields_refuse(&fields, "version", "is 0");
    shared->has_failed |= fields.has_failed;
}

/* Whether a fault has been found that no later member can explain. */
static bool is_refused(const struct document *self)
{
    if (!json_object_get(self->members, "format"))
        return false;
    return !is_ours(self) ||
           (!fields_ok(&self->reader->fields) && json_object_get(self->members, "version"));
}

static struct report read_heading(const struct document *self)
{
    struct report report = {.attached = self->report.attached};
    saved_heading(&self->reader->fields, self->members, &report);
    return report;
}

static void stream_intervals(struct document *self)
{
    struct reader *reader = self->reader;
    check_version(self);
    const struct report heading = read_heading(self);
    while (fields_ok(&reader->fields) && !self->is_cut_by_next &&
           saved_intervals_next(reader, &self->intervals, &heading, self->listener))
        self->is_cut_by_next = json_walk_peek(reader->walker) == '{';
}

/* A listener needs the heading, so only the first interval is read now, to see that it is one. */
static void defer_intervals(struct document *self)
{
    struct reader *reader = self->reader;
    while (saved_intervals_next(reader, &self->intervals, NULL, NULL)) {
        if (!self->listener || !fields_ok(&reader->fields))
            continue;
        self->deferred = NEW(reader->fields.arena, struct json_walker, 1);
        if (self->deferred) {
            json_walk_defer(reader->walker, self->deferred);
            return;
        }
    }
}

static bool replay_intervals(struct document *self)
{
    const struct report heading = read_heading(self);
    struct reader reader = {self->deferred, self->reader->fields};
    if (fields_ok(&reader.fields))
        saved_intervals_give(&reader, self->listener, &heading, &self->intervals.sum);
    bool has_more = true;
    while (has_more && fields_ok(&reader.fields))
        has_more = saved_intervals_next(&reader, &self->intervals, &heading, self->listener);
    return fields_ok(&reader.fields) && json_walk_ok(reader.walker, reader.fields.error);
}

static void add_run(struct document *self, size_t index)
{
    struct fields *fields = &self->reader->fields;
    struct saved_rows rows = {.original = index == 0 ? &self->rows.counts : NULL,
                              .is_wanted_only_of_rank = self->skips_runs};
    json_auto_t *members = saved_rows_object(self->reader, &rows);
    if (self->reader->walker->fault || !fields_ok(fields))
        return;
    fields_enter(fields, members, "runs", index);
    const bool is_rank =
        index == 0 ? json_object_get(members, "scope") != NULL : report_is_merged(&self->report);
    struct run run = saved_run(fields, members, is_rank);
    self->has_run_without_exit |= !json_is_object(json_object_get(members, "exit"));
    if (saved_rows_are_repeated(&rows))
        self->first_run_repeats = true;
    else
        run.counts = saved_rows_finish(fields, members, &rows);
    fields->list = NULL;
    APPEND_IN_PLACE(fields->arena, self->report.runs, run);
}

static void add_attached(struct document *self, json_t *object)
{
    struct fields *fields = &self->reader->fields;
    const struct scope scope = saved_scope(fields, object);
    if (!scope_has(&scope, SCOPE_COMM) || !scope_has(&scope, SCOPE_PID))
        fields_refuse(fields, "", "does not name a task");
    APPEND(fields->arena, self->report.attached, scope);
}

static void read_report_member(struct document *self, const char *key)
{
    struct json_walker *walker = self->reader->walker;
    struct items items = {.reader = self->reader};
    if (items_enter(&items, self->members, key, "intervals")) {
        if (has_format(self, report_format) && saved_has_heading(self->members))
            stream_intervals(self);
        else
            defer_intervals(self);
    } else if (items_enter(&items, self->members, key, "runs")) {
        for (size_t i = 0; json_walk_next(walker, ']', i); i++)
            add_run(self, i);
    } else if (items_enter(&items, self->members, key, "attached")) {
        while (items_next(&items))
            add_attached(self, items.value);
    } else if (strcmp(key, "total") == 0 && json_walk_peek(walker) == '{') {
        self->total_members = saved_rows_object(self->reader, &self->totals);
    } else {
        saved_rows_member(self->reader, self->members, key, &self->rows);
    }
}

static struct report finish_report(struct document *self)
{
    struct fields *fields = &self->reader->fields;
    struct report report = read_heading(self);
    const size_t count = self->rows.counts.count;
    report.counts = saved_rows_finish(fields, self->members, &self->rows);
    if (self->total_members)
        report.totals = saved_rows_finish(fields, self->total_members, &self->totals);
    saved_ending(fields, self->members, &report);

    /* These were read in the walk, unless they have the wrong type. */
    (void)field_object(fields, self->members, "total", OPTIONAL);
    (void)field_array(fields, self->members, "attached", OPTIONAL);
    (void)field_array(fields, self->members, "intervals", OPTIONAL);
    (void)field_array(fields, self->members, "runs", REQUIRED);
    report.runs = self->report.runs;
    if (!report.runs.count)
        fields_refuse(fields, "runs", "is empty");
    else if (self->first_run_repeats)
        report.runs.items->counts = (row_list){report.counts.items, count, count};
    if (self->has_run_without_exit && report_has_exit_status(&report))
        fields_refuse(fields, "runs", "has a run without an exit");
    return report;
}

static void add_compared_report(const struct document *outer, size_t index)
{
    struct reader *reader = outer->reader;
    SCOPED_DOCUMENT self = {.reader = reader, .members = json_object()};
    if (json_walk_accept(reader->walker, '{')) {
        for (const char *key; (key = json_walk_key(reader->walker, self.members));)
            read_report_member(&self, key);
    } else {
        json_decref(json_walk_value(reader->walker));
    }
    if (reader->walker->fault)
        return;
    fields_enter(&reader->fields, self.members, "reports", index);
    if (has_format(&self, report_format))
        check_version(&self);
    else
        fields_refuse(&reader->fields, "", "is not a report");
    reader->fields.list = NULL;
    if (fields_ok(&reader->fields))
        APPEND(reader->fields.arena, outer->saved->reports, finish_report(&self));
}

static void read_member(struct document *self, const char *key)
{
    struct fields *fields = &self->reader->fields;
    struct items items = {.reader = self->reader};
    if (items_enter(&items, self->members, key, "changes")) {
        /* The changes are worked out again from the reports. */
        while (items_next(&items))
            (void)field_object(fields, items.value, "scope", REQUIRED);
    } else if (items_enter(&items, self->members, key, "limits")) {
        while (items_next(&items))
            APPEND(fields->arena, self->saved->limit_results,
                   saved_limit_result(fields, items.value));
    } else if (items_enter(&items, self->members, key, "reports")) {
        for (size_t i = 0; json_walk_next(self->reader->walker, ']', i); i++)
            add_compared_report(self, i);
    } else {
        read_report_member(self, key);
    }
}

static void walk_document(struct document *self)
{
    struct json_walker *walker = self->reader->walker;
    walker->size = 0;
    walker->limit = MOST_UNRECOGNIZED;
    if (!json_walk_accept(walker, '{')) {
        json_decref(json_walk_value(walker));
        return;
    }
    for (const char *key; (key = json_walk_key(walker, self->members));) {
        read_member(self, key);
        if (is_refused(self) || self->is_cut_by_next)
            return;
        if (is_ours(self))
            walker->limit = SIZE_MAX;
    }
}

static bool refuse_foreign(const struct document *self, struct error *error)
{
    const char *path = self->reader->walker->path;
    const char *name = json_string_value(json_object_get(self->members, "format"));
    if (name)
        (void)fail(error, ERROR_INVALID, "%s is not a ctrstat report: its format is '%s'", path,
                   name);
    else
        (void)fail(error, ERROR_INVALID, "%s is not a ctrstat report, but some other JSON", path);
    return with_hint(error, "ctrstat --save FILE writes one");
}

static bool finish_comparison(const struct document *self)
{
    struct fields *fields = &self->reader->fields;
    (void)field_array(fields, self->members, "limits", OPTIONAL);
    (void)field_array(fields, self->members, "reports", REQUIRED);
    if (self->saved->reports.count < 2)
        fields_refuse(fields, "reports", "has fewer than two elements");
    return fields_ok(fields);
}

/* Whatever followed the last whole interval is dropped, as it cannot be known to be complete. */
static struct report finish_cut_report(const struct document *self)
{
    struct report report = read_heading(self);
    saved_intervals_stand_in(self->reader->fields.arena, &self->intervals, &report);
    return report;
}

static bool read_document(struct saved_file *file, struct arena *arena,
                          const struct interval_listener *listener, struct saved *saved,
                          struct error *error)
{
    struct json_walker *walker = &file->walker;
    struct reader reader = {walker, fields_new(arena, "report", walker->path, error)};
    SCOPED_DOCUMENT self = {.reader = &reader,
                            .listener = listener,
                            .members = json_object(),
                            .saved = saved,
                            .skips_runs = file->skips_runs};
    walk_document(&self);

    const bool has_intervals = self.intervals.count && !self.deferred &&
                               has_format(&self, report_format) && saved_has_heading(self.members);
    file->is_cut = has_intervals && walker->fault == WALK_TRUNCATED;
    if (!file->is_cut && walker->fault != WALK_OVER_LIMIT && !json_walk_ok(walker, error))
        return with_hint(error, "ctrstat writes a report with --save FILE, or --json -o FILE");
    if (!is_ours(&self))
        return refuse_foreign(&self, error);
    check_version(&self);
    if (!fields_ok(&reader.fields))
        return false;
    if (has_format(&self, comparison_format))
        return finish_comparison(&self);
    const bool is_cut = file->is_cut || self.is_cut_by_next;
    *saved = (struct saved){0};
    APPEND(arena, saved->reports, is_cut ? finish_cut_report(&self) : finish_report(&self));
    return fields_ok(&reader.fields) && (!self.deferred || replay_intervals(&self));
}

bool saved_read(struct saved_file *file, struct arena *arena,
                const struct interval_listener *listener, struct saved *saved, struct error *error)
{
    const bool is_perf = perf_file_is_next(file);
    *saved = (struct saved){0};
    file->documents++;
    if (!is_perf)
        return read_document(file, arena, listener, saved, error);
    struct report *report = APPEND(arena, saved->reports, (struct report){0});
    return report ? perf_file_read(file, arena, listener, report, error) : fail_memory(error);
}

void saved_open(struct saved_file *file, const char *path)
{
    *file = (struct saved_file){0};
    json_walk_open_text(&file->walker, "report", path, SIZE_MAX);
}

bool saved_has_more(struct saved_file *file)
{
    if (file->is_cut)
        return false;
    return json_walk_peek(&file->walker) != EOF || file->walker.fault;
}

void saved_close(struct saved_file *file)
{
    json_walk_close(&file->walker);
}

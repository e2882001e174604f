#include "format/saved/perf_file.h"

#include <string.h>

#include "base/text.h"
#include "format/format.h"
#include "format/saved/perf_rows.h"

/* The command's own output may come first, as perf shares its standard error. */
enum { MOST_BEFORE_COUNTS = 2 << 20, FIRST_KEY_ROOM = 64 };

static const char start_comment[] = "# started on ";

/* This many bytes tell ctrstat's CSV from perf's. */
enum { LONGEST_CSV_SIGN = 28 };

struct perf_reader {
    struct json_walker *walker;
    const struct interval_listener *listener; /* may be NULL */
    struct report *report;
    struct error *error;
    struct perf_rows rows;
    char separator[PERF_SEPARATOR_SIZE];

    size_t counts; /* how many lines had one */
    size_t intervals;
    size_t interval_counts; /* how many the current interval has so far */
    bool has_untimed_counts;
    uint64_t time_ns, earlier_ns; /* when the current interval and the one before it ended */
    bool knows_all_rows;          /* an earlier pass over the file has found them */

    size_t foreign_lines, first_foreign_line;
    size_t damaged_line; /* the first, or 0. Only the last interval may end in such lines */
    bool has_table, has_metrics, has_binary, has_json; /* what a file without counts has */
};

bool perf_file_is_next(struct saved_file *file)
{
    struct json_walker *walker = &file->walker;
    const int first = file->documents ? EOF : json_walk_peek(walker);
    if (first == '{')
        file->is_perf = perf_json_begins(json_walk_ahead(walker, FIRST_KEY_ROOM));
    else if (first == '[') /* a log's line, such as "[info] ...", or else an array */
        file->is_perf = !strchr("{[]\"", *skip_space(json_walk_ahead(walker, FIRST_KEY_ROOM) + 1));
    else if (first != EOF)
        file->is_perf = true;
    return file->is_perf;
}

/* perf does not record its -I. This is the roundest time that the first tick is a little past. */
static uint64_t period_of(uint64_t first_tick_ns)
{
    const uint64_t most_late_ns = 5 * (uint64_t)NS_PER_MS + first_tick_ns / 100;
    uint64_t unit_ns = NS_PER_SECOND;
    while (unit_ns > NS_PER_MS &&
           (unit_ns > first_tick_ns || first_tick_ns % unit_ns > most_late_ns))
        unit_ns /= 10;
    return first_tick_ns < unit_ns ? unit_ns : first_tick_ns / unit_ns * unit_ns;
}

static bool end_interval(struct perf_reader *self)
{
    SCOPED_ARENA scratch = {0};
    const struct interval interval = {self->time_ns, self->time_ns - self->earlier_ns,
                                      perf_rows_end_interval(&self->rows, &scratch)};
    if (!self->intervals++)
        self->report->interval_ns = period_of(self->time_ns);
    self->earlier_ns = self->time_ns;
    self->interval_counts = 0;
    if (!arena_ok(&scratch, self->error) || !arena_ok(self->rows.arena, self->error))
        return false;
    /* A thread has no line until it counts something, so a file is read to its end first. */
    const bool can_reread = self->walker->offset >= 0;
    if (!self->listener || (self->rows.has_threads && can_reread && !self->knows_all_rows))
        return true;
    return self->listener->take(self->listener->context, self->report, &interval);
}

/* Whether the count is of a later run, which was appended without a comment. */
static bool begins_next_run(const struct perf_reader *self, const struct perf_count *count)
{
    if (!count->has_time || !self->counts)
        return false;
    return self->has_untimed_counts || count->time_ns < self->time_ns;
}

/* A total without the line would be short, and nothing would show by how much. */
static bool refuse_damaged_line(const struct perf_reader *self)
{
    return fail(self->error, ERROR_INVALID,
                "%s: line %zu has a count that can't be read. The command's own output may have "
                "run into it, or a spreadsheet may have rewritten its numbers",
                self->walker->path, self->damaged_line) ||
           with_hint(self->error, "mend that line, or record again with perf stat -o FILE");
}

static void note_damaged_line(struct perf_reader *self)
{
    if (!self->damaged_line)
        self->damaged_line = json_walk_line_number(self->walker);
}

static bool add_count(struct perf_reader *self, struct arena *scratch,
                      const struct perf_count *count)
{
    if (self->damaged_line)
        return refuse_damaged_line(self);
    if (perf_count_is_filler(count))
        return true;
    const bool ends_interval = !count->has_time || count->time_ns != self->time_ns;
    if (self->interval_counts && ends_interval && !end_interval(self))
        return false;
    self->interval_counts += count->has_time;
    self->has_untimed_counts |= !count->has_time;
    self->time_ns = count->has_time ? count->time_ns : self->time_ns;
    self->counts++;
    self->walker->limit = SIZE_MAX;
    const bool is_new = perf_rows_add(&self->rows, scratch, count);
    const bool will_reread = self->rows.has_threads && self->walker->offset >= 0;
    if (!count->has_time || !self->intervals || !self->listener || will_reread)
        return true;
    /* An interval from a pipe is shown once it has all its lines, as the next may be far off. */
    if (!is_new)
        return self->rows.has_threads || self->interval_counts < self->rows.series.count ||
               end_interval(self);
    return fail(self->error, ERROR_INVALID,
                "%s: line %zu has a count of %s that the first interval has no line for",
                self->walker->path, json_walk_line_number(self->walker), count->event) ||
           with_hint(self->error, "%s",
                     self->rows.has_threads
                         ? "save perf's output and name the file, which can be read twice"
                         : "record it with perf stat -o FILE, and without --hide-zero-events");
}

static void note_foreign_line(struct perf_reader *self, const char *line, bool is_binary)
{
    if (!self->foreign_lines++)
        self->first_foreign_line = json_walk_line_number(self->walker);
    self->has_table |= text_starts_with_nocase(line, "Performance counter stats");
    self->has_json |= *line == '{' || glob_matches("[[]?(*])", line);
    self->has_binary |= is_binary;
}

/* perf gives the local time, and does not say of which zone. */
static void read_start(struct report *report, const char *date)
{
    struct tm moment = {.tm_isdst = -1};
    if (strptime(date, "%a %b %d %T %Y", &moment))
        report->started = mktime(&moment);
}

enum progress { READ_ON, READ_ENDED, READ_FAILED };

/* jq spreads each object over several lines. */
static enum progress read_indented_object(struct perf_reader *self, struct arena *scratch)
{
    struct perf_count count;
    json_auto_t *object = json_walk_value(self->walker);
    const enum perf_line_kind kind = perf_json_read(scratch, object, &count);
    self->has_json = true;
    if (kind == PERF_LINE_DAMAGED)
        note_damaged_line(self);
    if (kind != PERF_LINE_COUNT)
        return READ_ON;
    if (!begins_next_run(self, &count))
        return add_count(self, scratch, &count) ? READ_ON : READ_FAILED;
    (void)fail(self->error, ERROR_INVALID, "%s: the time goes back at line %zu", self->walker->path,
               json_walk_line_number(self->walker));
    return READ_FAILED;
}

static enum progress read_line(struct perf_reader *self, struct arena *scratch)
{
    size_t length = 0;
    const char *text = json_walk_line(self->walker, &length);
    if (!text)
        return READ_ENDED;
    /* A progress meter of the command's may have ended its line with a carriage return alone. */
    const char *carriage_return = memchr(text, '\r', length);
    length = carriage_return ? (size_t)(carriage_return + 1 - text) : length;
    char *copy = NEW(scratch, char, length + 1);
    if (!copy)
        return READ_ENDED;
    memcpy(copy, text, length);
    const bool is_binary = strlen(copy) < length;
    copy[strcspn(copy, "\r\n")] = '\0';
    const char *line = skip_bom(copy);
    const char *content = skip_space(line);
    if (strcmp(content, "{") == 0 && (self->has_json || !self->foreign_lines))
        return read_indented_object(self, scratch);

    if (text_starts_with_nocase(content, start_comment)) {
        if (self->counts)
            return READ_ENDED;
        read_start(self->report, content + strlen(start_comment));
    }
    /* The comment does not say which counts it is about. */
    if (text_starts_with_nocase(content, PERF_PARTIAL_COMMENT) && !self->rows.partial_reason)
        self->rows.partial_reason =
            arena_printf(self->rows.arena, "the file says of this or another count: %s",
                         content + strlen(PERF_PARTIAL_COMMENT));
    struct perf_count count;
    /* The command's own unfinished line may come before an object of perf's. */
    const char *object = strstr(content, "{\"");
    if (!object || !perf_json_begins(object))
        object = *content == '{' ? content : NULL;
    const enum perf_line_kind kind = object
                                         ? perf_json_parse(scratch, object, &count)
                                         : perf_csv_parse(scratch, line, self->separator, &count);
    switch (kind) {
    case PERF_LINE_COUNT:
        if (begins_next_run(self, &count))
            return READ_ENDED;
        if (!add_count(self, scratch, &count))
            return READ_FAILED;
        break;
    case PERF_LINE_DAMAGED:
        note_damaged_line(self);
        break;
    case PERF_LINE_METRIC:
        self->has_metrics = true;
        break;
    case PERF_LINE_FOREIGN:
        if (*content != '#' && (*content || is_binary))
            note_foreign_line(self, content, is_binary);
        break;
    }
    self->walker->next += length;
    return READ_ON;
}

static bool read_lines(struct perf_reader *self)
{
    enum progress progress = READ_ON;
    while (progress == READ_ON && !(self->has_binary && !self->counts)) {
        SCOPED_ARENA scratch = {0};
        progress = read_line(self, &scratch);
        if (!arena_ok(&scratch, self->error) || !arena_ok(self->rows.arena, self->error))
            return false;
    }
    if (progress == READ_FAILED)
        return false;
    if (self->walker->fault != WALK_OVER_LIMIT && !json_walk_ok(self->walker, self->error))
        return false;
    return !self->interval_counts || end_interval(self);
}

static bool refuse(const struct perf_reader *self)
{
    const char *path = self->walker->path;
    if (self->has_table)
        return fail(self->error, ERROR_INVALID, "%s is perf stat's table for people", path) ||
               with_hint(self->error, "ctrreport reads what perf stat -x, or -j writes");
    if (self->has_metrics)
        return fail(self->error, ERROR_INVALID, "%s has perf's metrics, but no counts", path) ||
               with_hint(self->error, "name events or metrics, and leave out --metric-only");
    const char *cause = "no line has the columns of a count, such as 1024,,faults,5000,100.00";
    if (self->has_binary)
        cause = "it is not text in UTF-8";
    else if (self->has_json)
        cause = "it is some other JSON";
    else if (!self->foreign_lines)
        cause = "it has only comments";
    return fail(self->error, ERROR_INVALID,
                "%s is not a ctrstat report, nor the counts of perf stat -x or -j: %s", path,
                cause) ||
           with_hint(self->error, "ctrstat writes a report with --save FILE, and perf stat its "
                                  "counts with -x, or -j but not --metric-only");
}

static void add_warnings(const struct perf_reader *self, struct arena *arena)
{
    if (self->foreign_lines)
        report_warn(arena, self->report,
                    self->foreign_lines == 1
                        ? arena_printf(arena, "line %zu is no count of perf's, and was left out",
                                       self->first_foreign_line)
                        : arena_printf(arena,
                                       "%zu lines are no counts of perf's, and were left out; the "
                                       "first is line %zu",
                                       self->foreign_lines, self->first_foreign_line));
    if (self->damaged_line)
        report_warn(arena, self->report,
                    arena_printf(arena, "line %zu can't be read, so the counts end before it",
                                 self->damaged_line));
    if (self->rows.lacks_lines)
        report_warn(arena, self->report,
                    "some intervals lack lines, so the file may have been cut short or edited");
    if (self->rows.has_noise)
        report_warn(arena, self->report,
                    "perf stat -r does not record its runs, so each count is taken as that of one "
                    "run. It should be their mean, but perf 6.1 writes the last run's count");
}

static bool read_again(struct perf_reader *self, const struct json_walker *start)
{
    *self->walker = *start;
    perf_rows_rewind(&self->rows);
    *self = (struct perf_reader){self->walker, self->listener, self->report,
                                 self->error,  self->rows,     .knows_all_rows = true};
    return read_lines(self);
}

bool perf_file_read(struct saved_file *file, struct arena *arena,
                    const struct interval_listener *listener, struct report *report,
                    struct error *error)
{
    struct json_walker *walker = &file->walker;
    struct perf_reader self = {walker, listener, report, error, .rows = perf_rows_new(arena)};
    *report = (struct report){
        .source = "perf stat", .machine = {.host = "", .kernel = "", .cpu = ""}, .passes = 1};
    walker->size = 0;
    walker->limit = MOST_BEFORE_COUNTS;
    if (csv_starts_with_header(skip_bom(json_walk_ahead(walker, LONGEST_CSV_SIGN))))
        return fail(error, ERROR_INVALID, "%s is ctrstat's CSV, which can't be read back",
                    walker->path) ||
               with_hint(error, "add --save FILE to the run, and give ctrreport that file");
    const struct json_walker start = *walker;
    if (!arena_ok(arena, error) || !read_lines(&self))
        return false;
    if (self.damaged_line && !self.intervals)
        return refuse_damaged_line(&self);
    if (!self.counts)
        return refuse(&self);
    const bool has_waited =
        listener && self.intervals && self.rows.has_threads && start.offset >= 0;
    if (has_waited && !read_again(&self, &start))
        return false;

    report->counts = perf_rows_total(&self.rows);
    const uint64_t elapsed_ns = self.intervals ? self.time_ns : perf_rows_elapsed(&report->counts);
    report->lacks_elapsed = !elapsed_ns;
    report->is_incomplete = self.damaged_line != 0;
    APPEND(arena, report->runs, (struct run){.elapsed_ns = elapsed_ns, .counts = report->counts});
    add_warnings(&self, arena);
    return arena_ok(arena, error);
}

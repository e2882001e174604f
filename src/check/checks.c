/* Runs the checks that were asked for, and prints their results as tables or as JSON. */
#include "check/checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "print/columns.h"
#include "print/json_util.h"
#include "print/number.h"
#include "print/writer.h"

/* SHARED_WIDTH is for the label, expected and measured columns together. */
enum { SHARED_WIDTH = 44, OUTCOME_COLUMN = 71 };
static const char alignment[] = "lrrrru";

typedef ARRAY(struct check_result) check_result_list;

/* An upper or lower bound that holds has no error to show. */
static const char *error_text(struct arena *arena, const struct finding *finding)
{
    double error = 0;
    if (!finding_error(finding, &error) ||
        (finding->relation != RELATION_EQUAL && finding->outcome == CHECK_PASS))
        return "";
    const double size = __builtin_fabs(error);
    if (size < 1e-5)
        return size > 0 ? arena_printf(arena, "%+.0e%%", error) : "0%";
    if (size < 0.01)
        return arena_printf(arena, "%+.5f%%", error);
    return arena_printf(arena, "%+.*f%%", size < 1000 ? 2 : 0, error);
}

/* Each check is printed when it ends, so these widths line its rows up with those above. */
static void write_table(const struct writer *writer, struct columns *table)
{
    int widths[] = {0, 0, 13, 9, 7, 0};
    columns_measure(table, widths);
    widths[1] = MAX(widths[1], SHARED_WIDTH - widths[0] - widths[2]);
    columns_write_sized(writer, table, widths);
}

static void write_heading(const struct writer *writer)
{
    static const char *const titles[] = {" ", "expected", "measured", "error", "limit", ""};
    struct columns table = {.alignment = alignment};
    for (size_t i = 0; i < LENGTH(titles); i++)
        columns_add(writer, &table, COLOR_FAINT, titles[i]);
    write_table(writer, &table);
}

static void add_finding(const struct writer *writer, struct columns *table,
                        const struct finding *finding, string_list *notes)
{
    static const char *const signs[] = {
        [RELATION_EQUAL] = "", [RELATION_AT_MOST] = "<= ", [RELATION_AT_LEAST] = ">= "};
    static const enum color colors[] = {
        [CHECK_SKIP] = COLOR_FAINT, [CHECK_PASS] = COLOR_PLAIN, [CHECK_FAIL] = COLOR_CAUTION};
    struct arena *arena = writer->arena;
    const struct run_counts *counts = &finding->counts;
    const char *cells[5] = {finding->label};
    if (counts->runs) {
        cells[1] = arena_printf(arena, "%s%s", signs[finding->relation],
                                number_grouped(arena, finding->expected, 0));
        cells[2] = number_grouped(arena, run_counts_mean(counts), counts->sum % counts->runs != 0);
        cells[3] = error_text(arena, finding);
        if (finding->tolerance_percent > 0)
            cells[4] = arena_printf(arena, "%g%%", finding->tolerance_percent);
        else if (finding->relation == RELATION_EQUAL)
            cells[4] = "exact";
    }
    for (size_t i = 0; i < LENGTH(cells); i++)
        columns_add(writer, table, counts->runs ? COLOR_PLAIN : COLOR_FAINT, cells[i]);
    const char *outcome =
        finding->outcome == CHECK_FAIL ? "FAIL" : check_outcome_name(finding->outcome);
    columns_add(writer, table, colors[finding->outcome],
                arena_printf(arena, "%s%s", outcome, notes_mark(arena, notes, finding->reason)));
    if (counts->runs > 1)
        columns_add_detail(writer, table, arena_printf(arena, "%u runs", counts->runs),
                           arena_printf(arena, "%s to %s", number_grouped(arena, counts->min, 0),
                                        number_grouped(arena, counts->max, 0)));
}

/* A check whose findings were all skipped for the same reason takes one line. */
static void write_result(const struct writer *writer, const struct check_result *result,
                         string_list *notes)
{
    const struct finding *summary = result_summary(result);
    bool is_one_line = summary->outcome == CHECK_SKIP;
    EACH (finding, result->findings)
        is_one_line = is_one_line && strcmp(finding->reason, summary->reason) == 0;
    if (is_one_line) {
        writer_cell(writer, COLOR_FAINT, -OUTCOME_COLUMN, result->name);
        writer_printf(writer, "skip%s\n", notes_mark(writer->arena, notes, summary->reason));
        return;
    }
    writer_cell(writer, COLOR_STRONG, 0, result->name);
    writer_printf(writer, "\n");
    struct columns table = {.alignment = alignment};
    EACH (finding, result->findings)
        add_finding(writer, &table, finding, notes);
    write_table(writer, &table);
}

static void put_finding(struct arena *arena, json_t **object, const struct finding *finding)
{
    static const char *const relations[] = {[RELATION_EQUAL] = "equal",
                                            [RELATION_AT_MOST] = "at-most",
                                            [RELATION_AT_LEAST] = "at-least"};
    const struct run_counts *counts = &finding->counts;
    const bool ran = counts->runs > 0;
    double error = 0;
    json_put_text(arena, object, "label", finding->label);
    json_put_text(arena, object, "verdict", check_outcome_name(finding->outcome));
    json_put(object, "relation", ran ? json_string(relations[finding->relation]) : json_null());
    json_put(object, "expected", ran ? json_integer(finding->expected) : json_null());
    json_put(object, "measured", ran ? json_from_value(run_counts_mean(counts)) : json_null());
    json_put(object, "lowest", ran ? json_integer(counts->min) : json_null());
    json_put(object, "highest", ran ? json_integer(counts->max) : json_null());
    json_put(object, "runs", json_integer(counts->runs));
    json_put(object, "error_percent",
             finding_error(finding, &error) ? json_real(error) : json_null());
    json_put(object, "tolerance_percent",
             ran ? json_real(finding->tolerance_percent) : json_null());
    json_put_text(arena, object, "reason", finding->reason);
}

static json_t *result_json(struct arena *arena, const struct check_result *result)
{
    json_t *object = json_pack("{ss}", "name", result->name);
    json_t *lines = json_array();
    put_finding(arena, &object, result_summary(result));
    EACH (finding, result->findings) {
        json_t *line = json_object();
        put_finding(arena, &line, finding);
        json_push(&lines, line);
    }
    json_put(&object, "lines", lines);
    return object;
}

static void write_json(const struct writer *writer, const check_result_list *results)
{
    json_t *document = json_pack("{sssi}", "format", "ctrcheck", "version", 1);
    json_t *items = json_array();
    EACH (result, *results)
        json_push(&items, result_json(writer->arena, result));
    json_put(&document, "checks", items);
    json_write(writer, document);
}

int checks_run(struct arena *arena, const struct check_request *request, struct output *output,
               struct error *error)
{
    /* A flush frees the output's own arena, and the notes must last until the end. */
    struct writer writer = output->writer;
    writer.arena = arena;
    check_result_list results = {0};
    string_list notes = {0};
    unsigned totals[CHECK_FAIL + 1] = {0};
    unsigned partly_skipped = 0;
    if (!request->json)
        write_heading(&writer);
    EACH (check, request->checks) {
        struct check_result result = {arena, (*check)->name, .is_long = request->is_long};
        (*check)->run(&result);
        APPEND(arena, results, result);
        if (!arena_ok(arena, error))
            return EXIT_CHECK_ERROR;
        const enum check_outcome outcome = result_summary(&result)->outcome;
        totals[outcome]++;
        bool has_skip = false;
        EACH (finding, result.findings)
            has_skip |= finding->outcome == CHECK_SKIP;
        partly_skipped += outcome == CHECK_PASS && has_skip;
        if (request->json)
            continue;
        write_result(&writer, &result, &notes);
        if (!arena_ok(arena, error) || !output_flush(output, error))
            return EXIT_CHECK_ERROR;
    }
    if (request->json) {
        write_json(&output->writer, &results);
    } else {
        notes_write(&output->writer, 0, &notes, 0);
        writer_printf(&writer, "\n%u passed", totals[CHECK_PASS]);
        if (partly_skipped)
            writer_printf(&writer, " (%u with lines skipped)", partly_skipped);
        writer_printf(&writer, ", %u failed, %u skipped\n", totals[CHECK_FAIL], totals[CHECK_SKIP]);
    }
    if (totals[CHECK_FAIL])
        return EXIT_CHECK_FAILED;
    return totals[CHECK_PASS] ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}

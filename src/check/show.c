/* Prints the results of the checks as tables or as JSON. */
#include <string.h>

#include "check/show.h"
#include "print/escape.h"
#include "print/json_util.h"
#include "print/notes.h"
#include "print/number.h"

enum {
    LABEL_WIDTH = 18,
    NUMBER_WIDTH = 15,
    ERROR_WIDTH = 9,
    LIMIT_WIDTH = 7,
    VERDICT_COLUMN = 2 + LABEL_WIDTH + 2 * NUMBER_WIDTH + ERROR_WIDTH + LIMIT_WIDTH + 5,
};

/* A label that is too long for its column has a line to itself. */
static void write_row(const struct writer *writer, enum color color, const char *const cells[5])
{
    const char *label = escape(writer->arena, cells[0], ESCAPE_CONTROLS);
    writer_printf(writer, "  ");
    writer_cell(writer, color, -LABEL_WIDTH, label);
    if (text_width(label) > LABEL_WIDTH)
        writer_printf(writer, "\n  %*s", LABEL_WIDTH, "");
    for (int i = 1; i < 5; i++) {
        writer_printf(writer, " ");
        writer_cell(writer, color,
                    i < 3    ? NUMBER_WIDTH
                    : i == 3 ? ERROR_WIDTH
                             : LIMIT_WIDTH,
                    cells[i]);
    }
}

void show_heading(const struct writer *writer)
{
    write_row(writer, COLOR_FAINT, (const char *[]){"", "expected", "measured", "error", "limit"});
    writer_printf(writer, "\n");
}

static const char *whole(struct arena *arena, int64_t number)
{
    return number_grouped(arena, (value_t)number, 0);
}

/* A bound has no error while it holds. */
static const char *error_text(struct arena *arena, const struct finding *finding)
{
    double error = 0;
    if (!finding_error(finding, &error) ||
        (finding->relation != RELATION_EQUAL && finding->outcome == CHECK_PASS))
        return "";
    const double size = error < 0 ? -error : error;
    if (size < 1e-5)
        return size > 0 ? arena_printf(arena, "%+.0e%%", error) : "0%";
    return arena_printf(arena, "%+.*f%%", size < 0.01 ? 5 : size < 1000 ? 2 : 0, error);
}

static void write_numbers(const struct writer *writer, const struct finding *finding)
{
    static const char *const signs[] = {
        [RELATION_EQUAL] = "", [RELATION_AT_MOST] = "<= ", [RELATION_AT_LEAST] = ">= "};
    struct arena *arena = writer->arena;
    const struct run_counts *counts = &finding->counts;
    write_row(
        writer, COLOR_PLAIN,
        (const char *[]){
            finding->label,
            arena_printf(arena, "%s%s", signs[finding->relation], whole(arena, finding->expected)),
            number_grouped(arena, run_counts_mean(counts), counts->sum % counts->runs ? 1 : 0),
            error_text(arena, finding),
            finding->tolerance_percent > 0 ? arena_printf(arena, "%g%%", finding->tolerance_percent)
            : finding->relation == RELATION_EQUAL ? "exact"
                                                  : ""});
}

static void write_finding(const struct writer *writer, const struct finding *finding,
                          string_list *notes)
{
    const struct run_counts *counts = &finding->counts;
    const bool failed = finding->outcome == CHECK_FAIL;
    if (counts->runs)
        write_numbers(writer, finding);
    else
        write_row(writer, COLOR_FAINT, (const char *[]){finding->label, "", "", "", ""});
    writer_printf(writer, " ");
    writer_cell(writer,
                failed         ? COLOR_CAUTION
                : counts->runs ? COLOR_PLAIN
                               : COLOR_FAINT,
                0, failed ? "FAIL" : check_outcome_name(finding->outcome));
    writer_printf(writer, "%s\n", notes_mark(writer->arena, notes, finding->reason));
    if (counts->runs < 2)
        return;
    writer_cell(writer, COLOR_FAINT, 0,
                arena_printf(writer->arena, "    lowest %s, highest %s, of %u",
                             whole(writer->arena, counts->min), whole(writer->arena, counts->max),
                             counts->runs));
    writer_printf(writer, "\n");
}

static bool all_skipped_for_one_reason(const struct check_result *result)
{
    EACH (finding, result->findings)
        if (finding->outcome != CHECK_SKIP ||
            strcmp(finding->reason, result->findings.items->reason) != 0)
            return false;
    return true;
}

void show_lines(const struct writer *writer, const struct check_result *result, string_list *notes)
{
    if (all_skipped_for_one_reason(result)) {
        writer_cell(writer, COLOR_FAINT, -VERDICT_COLUMN, result->name);
        writer_cell(writer, COLOR_FAINT, 0, check_outcome_name(CHECK_SKIP));
        writer_printf(writer, "%s\n",
                      notes_mark(writer->arena, notes, result_summary(result)->reason));
        return;
    }
    writer_cell(writer, COLOR_STRONG, 0, result->name);
    writer_printf(writer, "\n");
    EACH (finding, result->findings)
        write_finding(writer, finding, notes);
}

static bool has_skip(const struct check_result *result)
{
    EACH (finding, result->findings)
        if (finding->outcome == CHECK_SKIP)
            return true;
    return false;
}

void show_ending(const struct writer *writer, const check_result_list *results,
                 const string_list *notes)
{
    unsigned totals[CHECK_FAIL + 1] = {0};
    unsigned in_part = 0;
    EACH (result, *results) {
        const enum check_outcome outcome = result_summary(result)->outcome;
        totals[outcome]++;
        in_part += outcome == CHECK_PASS && has_skip(result);
    }
    notes_write(writer, 0, notes, 0);
    writer_printf(writer, "\n%u passed%s, %u failed, %u skipped\n", totals[CHECK_PASS],
                  in_part ? arena_printf(writer->arena, " (%u with lines skipped)", in_part) : "",
                  totals[CHECK_FAIL], totals[CHECK_SKIP]);
}

enum { CHECK_VERSION = 1 };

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

void show_findings_json(const struct writer *writer, const check_result_list *results)
{
    json_t *document = json_pack("{sssi}", "format", "ctrcheck", "version", CHECK_VERSION);
    json_t *items = json_array();
    EACH (result, *results)
        json_push(&items, result_json(writer->arena, result));
    json_put(&document, "checks", items);
    json_write(writer, document);
}

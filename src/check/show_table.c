#include <string.h>

#include "check/show.h"
#include "print/escape.h"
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
        (finding->relation != RELATION_EQUAL && finding->outcome == OUTCOME_PASS))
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
    const struct sample *sample = &finding->sample;
    write_row(
        writer, COLOR_PLAIN,
        (const char *[]){
            finding->label,
            arena_printf(arena, "%s%s", signs[finding->relation], whole(arena, finding->expected)),
            number_grouped(arena, sample_mean(sample), sample->sum % sample->runs ? 1 : 0),
            error_text(arena, finding),
            finding->tolerance_percent > 0 ? arena_printf(arena, "%g%%", finding->tolerance_percent)
            : finding->relation == RELATION_EQUAL ? "exact"
                                                  : ""});
}

static void write_finding(const struct writer *writer, const struct finding *finding,
                          string_list *notes)
{
    const struct sample *sample = &finding->sample;
    const bool failed = finding->outcome == OUTCOME_FAIL;
    if (sample->runs)
        write_numbers(writer, finding);
    else
        write_row(writer, COLOR_FAINT, (const char *[]){finding->label, "", "", "", ""});
    writer_printf(writer, " ");
    writer_cell(writer,
                failed         ? COLOR_CAUTION
                : sample->runs ? COLOR_PLAIN
                               : COLOR_FAINT,
                0, failed ? "FAIL" : finding_outcome_name(finding->outcome));
    writer_printf(writer, "%s\n", notes_mark(writer->arena, notes, finding->reason));
    if (sample->runs < 2)
        return;
    writer_cell(writer, COLOR_FAINT, 0,
                arena_printf(writer->arena, "    lowest %s, highest %s, of %u",
                             whole(writer->arena, sample->lowest),
                             whole(writer->arena, sample->highest), sample->runs));
    writer_printf(writer, "\n");
}

static bool has_one_excuse(const struct inquiry *inquiry)
{
    EACH (finding, inquiry->findings)
        if (finding->outcome != OUTCOME_SKIP ||
            strcmp(finding->reason, inquiry->findings.items->reason) != 0)
            return false;
    return true;
}

void show_lines(const struct writer *writer, const struct inquiry *inquiry, string_list *notes)
{
    if (has_one_excuse(inquiry)) {
        writer_cell(writer, COLOR_FAINT, -VERDICT_COLUMN, inquiry->name);
        writer_cell(writer, COLOR_FAINT, 0, finding_outcome_name(OUTCOME_SKIP));
        writer_printf(writer, "%s\n",
                      notes_mark(writer->arena, notes, inquiry_summary(inquiry)->reason));
        return;
    }
    writer_cell(writer, COLOR_STRONG, 0, inquiry->name);
    writer_printf(writer, "\n");
    EACH (finding, inquiry->findings)
        write_finding(writer, finding, notes);
}

static bool has_skip(const struct inquiry *inquiry)
{
    EACH (finding, inquiry->findings)
        if (finding->outcome == OUTCOME_SKIP)
            return true;
    return false;
}

void show_ending(const struct writer *writer, const inquiry_list *inquiries,
                 const string_list *notes)
{
    unsigned totals[OUTCOME_FAIL + 1] = {0};
    unsigned in_part = 0;
    EACH (inquiry, *inquiries) {
        const enum outcome outcome = inquiry_summary(inquiry)->outcome;
        totals[outcome]++;
        in_part += outcome == OUTCOME_PASS && has_skip(inquiry);
    }
    notes_write(writer, 0, notes, 0);
    writer_printf(writer, "\n%u passed%s, %u failed, %u skipped\n", totals[OUTCOME_PASS],
                  in_part ? arena_printf(writer->arena, " (%u with lines skipped)", in_part) : "",
                  totals[OUTCOME_FAIL], totals[OUTCOME_SKIP]);
}

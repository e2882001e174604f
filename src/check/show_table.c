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
static void write_row(const struct page *page, enum ink ink, const char *const cells[5])
{
    const char *label = escape(page->arena, cells[0], ESCAPE_CONTROLS);
    page_printf(page, "  ");
    page_cell(page, ink, -LABEL_WIDTH, label);
    if (text_width(label) > LABEL_WIDTH)
        page_printf(page, "\n  %*s", LABEL_WIDTH, "");
    for (int i = 1; i < 5; i++) {
        page_printf(page, " ");
        page_cell(page, ink, i < 3 ? NUMBER_WIDTH : i == 3 ? ERROR_WIDTH : LIMIT_WIDTH, cells[i]);
    }
}

void show_heading(const struct page *page)
{
    write_row(page, INK_FAINT, (const char *[]){"", "expected", "measured", "error", "limit"});
    page_printf(page, "\n");
}

static const char *whole(struct arena *arena, int64_t number)
{
    return number_grouped(arena, (amount)number, 0);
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

static void write_numbers(const struct page *page, const struct finding *finding)
{
    static const char *const signs[] = {
        [RELATION_EQUAL] = "", [RELATION_AT_MOST] = "<= ", [RELATION_AT_LEAST] = ">= "};
    struct arena *arena = page->arena;
    const struct sample *sample = &finding->sample;
    write_row(
        page, INK_PLAIN,
        (const char *[]){
            finding->label,
            arena_printf(arena, "%s%s", signs[finding->relation], whole(arena, finding->expected)),
            number_grouped(arena, sample_mean(sample), sample->sum % sample->runs ? 1 : 0),
            error_text(arena, finding),
            finding->tolerance_percent > 0 ? arena_printf(arena, "%g%%", finding->tolerance_percent)
            : finding->relation == RELATION_EQUAL ? "exact"
                                                  : ""});
}

static void write_finding(const struct page *page, const struct finding *finding,
                          string_list *notes)
{
    const struct sample *sample = &finding->sample;
    const bool failed = finding->outcome == OUTCOME_FAIL;
    if (sample->runs)
        write_numbers(page, finding);
    else
        write_row(page, INK_FAINT, (const char *[]){finding->label, "", "", "", ""});
    page_printf(page, " ");
    page_cell(page,
              failed         ? INK_CAUTION
              : sample->runs ? INK_PLAIN
                             : INK_FAINT,
              0, failed ? "FAIL" : finding_outcome_name(finding->outcome));
    page_printf(page, "%s\n", notes_mark(page->arena, notes, finding->reason));
    if (sample->runs < 2)
        return;
    page_cell(page, INK_FAINT, 0,
              arena_printf(page->arena, "    lowest %s, highest %s, of %u",
                           whole(page->arena, sample->lowest), whole(page->arena, sample->highest),
                           sample->runs));
    page_printf(page, "\n");
}

static bool has_one_excuse(const struct inquiry *inquiry)
{
    EACH (finding, inquiry->findings)
        if (finding->outcome != OUTCOME_SKIP ||
            strcmp(finding->reason, inquiry->findings.items->reason) != 0)
            return false;
    return true;
}

void show_lines(const struct page *page, const struct inquiry *inquiry, string_list *notes)
{
    if (has_one_excuse(inquiry)) {
        page_cell(page, INK_FAINT, -VERDICT_COLUMN, inquiry->name);
        page_cell(page, INK_FAINT, 0, finding_outcome_name(OUTCOME_SKIP));
        page_printf(page, "%s\n", notes_mark(page->arena, notes, inquiry_summary(inquiry)->reason));
        return;
    }
    page_cell(page, INK_STRONG, 0, inquiry->name);
    page_printf(page, "\n");
    EACH (finding, inquiry->findings)
        write_finding(page, finding, notes);
}

static bool has_skip(const struct inquiry *inquiry)
{
    EACH (finding, inquiry->findings)
        if (finding->outcome == OUTCOME_SKIP)
            return true;
    return false;
}

void show_ending(const struct page *page, const inquiry_list *inquiries, const string_list *notes)
{
    unsigned totals[OUTCOME_FAIL + 1] = {0};
    unsigned in_part = 0;
    EACH (inquiry, *inquiries) {
        const enum outcome outcome = inquiry_summary(inquiry)->outcome;
        totals[outcome]++;
        in_part += outcome == OUTCOME_PASS && has_skip(inquiry);
    }
    notes_write(page, 0, notes, 0);
    page_printf(page, "\n%u passed%s, %u failed, %u skipped\n", totals[OUTCOME_PASS],
                in_part ? arena_printf(page->arena, " (%u with lines skipped)", in_part) : "",
                totals[OUTCOME_FAIL], totals[OUTCOME_SKIP]);
}

/* One page that needs no script, no network and no other file. */
#include "base/text.h"
#include "format/format.h"
#include "format/html/markup.h"
#include "format/html/parts.h"
#include "format/parts/diff.h"
#include "format/parts/summary.h"
#include "print/number.h"
#include "result/run_stats.h"

static const char *origin_text(struct arena *arena, const struct report *report)
{
    const char *const facts[] = {report->machine.host, report->machine.cpu, report->machine.kernel};
    string_list known = {0};
    struct tm moment;
    char date[64];
    for (size_t i = 0; i < LENGTH(facts); i++)
        if (facts[i] && *facts[i])
            APPEND(arena, known, facts[i]);
    if (gmtime_r(&report->started, &moment) && strftime(date, sizeof date, "%F %T UTC", &moment))
        APPEND(arena, known, date);
    return list_join(arena, known, " · ");
}

static void write_passes(const struct page *page, const struct report *report)
{
    struct spread spread;
    page_printf(page, "<p>Counted in %d passes", report->passes);
    if (report->runs.count < (size_t)report->passes)
        page_printf(page, ", of which %zu ran", report->runs.count);
    if (spread_of_reference(report, &spread))
        page_printf(page, "; %s varied between them by %s%%", html_text(page, report->reference),
                    number_grouped(page->arena, spread.percent, 2));
    page_printf(page, "</p>\n");
}

static void write_warnings(const struct page *page, const string_list *warnings,
                           const string_list *shown)
{
    EACH (warning, *warnings)
        if (!list_has(shown, *warning))
            html_banner(page, TONE_CAUTION, arena_printf(page->arena, "Warning: %s", *warning));
}

static void write_report(const struct page *page, const struct report *report)
{
    const char *failure = summary_failure(page->arena, report);
    html_begin(page, "Counts for", summary_title(page->arena, report));
    page_printf(page, "<p class=guide>%s</p>\n<p>%s</p>\n",
                html_text(page, origin_text(page->arena, report)),
                html_text(page, summary_times(page->arena, report)));
    if (report->passes > 1)
        write_passes(page, report);
    if (failure)
        html_banner(page, TONE_BAD, failure);
    const string_list notes = html_counts(page, report);
    write_warnings(page, &report->warnings, &notes);
    if (page->stream->state)
        html_timeline(page, page->stream->state);
    html_runs(page, report, 1);
    html_ranks(page, report);
    html_regions(page, report);
    html_boxes(page, report);
    html_tasks(page, report);
    html_scopes(page, report);
    html_end(page);
}

/* The summary comes first and the axes depend on the end, so nothing is written until then. */
static void keep_interval(const struct page *page, const struct report *report,
                          const struct interval *interval)
{
    struct envelope *envelope = page_state(page, sizeof *envelope);
    if (envelope)
        envelope_add(envelope, &page->stream->arena, report, interval);
}

static void write_comparison(const struct page *page, const struct comparison *comparison)
{
    struct arena *arena = page->arena;
    const report_list *reports = &comparison->reports;
    html_begin(page, "Comparison with", summary_title(arena, reports->items));
    EACH (ruling, comparison->rulings)
        html_banner(page,
                    ruling->outcome == OUTCOME_WITHIN       ? TONE_GOOD
                    : ruling->outcome == OUTCOME_REGRESSION ? TONE_BAD
                                                            : TONE_CAUTION,
                    ruling_text(arena, ruling));
    EACH (report, *reports) {
        const char *failure = summary_failure(arena, report);
        const ptrdiff_t number = report - reports->items + 1;
        page_printf(page, "<p><b>#%td</b> %s<br><small>%s</small></p>\n", number,
                    html_text(page, summary_title(arena, report)),
                    html_text(page, origin_text(arena, report)));
        if (failure)
            html_banner(page, TONE_BAD, arena_printf(arena, "#%td: %s", number, failure));
    }
    const string_list notes = html_changes(page, comparison);
    write_warnings(page, &comparison->warnings, &notes);
    html_runs(page, reports->items, reports->count);
    html_end(page);
}

const struct format html_format = {.name = "html",
                                   .names_machine = true,
                                   .is_one_piece = true,
                                   .write = write_report,
                                   .write_interval = keep_interval,
                                   .write_comparison = write_comparison};

#include "cmd/sheet.h"

#include <errno.h>

#include "print/message.h"

bool sheet_open(struct sheet *sheet, struct arena *arena, const struct format *format,
                struct style style, struct destination destination, struct error *error)
{
    destination.whole |= format->is_one_piece;
    if (!output_open(&sheet->output, arena, destination, error))
        return false;
    sheet->format = format;
    sheet->output.page.style = style;
    return true;
}

static bool is_wanted(const struct sheet *sheet)
{
    return sheet->format && !sheet->has_failed;
}

static bool send_on(struct sheet *sheet, const struct arena *arena,
                    bool (*send)(struct output *, struct error *))
{
    struct error error;
    sheet->has_failed = !arena_ok(arena, &error) || !send(&sheet->output, &error);
    if (sheet->has_failed)
        message_error(program_invocation_short_name, &error);
    return !sheet->has_failed;
}

bool sheet_write_interval(struct sheet *sheet, const struct arena *arena,
                          const struct report *report, const struct interval *interval)
{
    if (!is_wanted(sheet))
        return false;
    format_interval(sheet->format, &sheet->output.page, report, interval);
    const bool replaces = sheet->format->is_snapshot && sheet->output.page.is_rewritten;
    return send_on(sheet, arena, replaces ? output_deliver : output_flush);
}

bool sheet_write_report(struct sheet *sheet, const struct arena *arena, const struct report *report)
{
    if (!is_wanted(sheet))
        return false;
    sheet->format->write(&sheet->output.page, report);
    return send_on(sheet, arena, output_deliver);
}

bool sheet_write_comparison(struct sheet *sheet, const struct arena *arena,
                            const struct comparison *comparison)
{
    if (!is_wanted(sheet))
        return false;
    sheet->format->write_comparison(&sheet->output.page, comparison);
    return send_on(sheet, arena, output_deliver);
}

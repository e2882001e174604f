#include "cmd/sink.h"

#include <errno.h>

#include "print/message.h"

bool outlet_open(struct outlet *outlet, struct arena *arena, const struct format *format,
                 struct style style, struct destination destination, struct error *error)
{
    destination.whole |= format->is_one_piece;
    if (!output_open(&outlet->output, arena, destination, error))
        return false;
    outlet->format = format;
    outlet->output.page.style = style;
    return true;
}

static bool is_wanted(const struct outlet *outlet)
{
    return outlet->format && !outlet->has_failed;
}

static bool send_on(struct outlet *outlet, const struct arena *arena,
                    bool (*send)(struct output *, struct error *))
{
    struct error error;
    outlet->has_failed = !arena_ok(arena, &error) || !send(&outlet->output, &error);
    if (outlet->has_failed)
        message_error(program_invocation_short_name, &error);
    return !outlet->has_failed;
}

bool outlet_write_interval(struct outlet *outlet, const struct arena *arena,
                           const struct report *report, const struct interval *interval)
{
    if (!is_wanted(outlet))
        return false;
    format_interval(outlet->format, &outlet->output.page, report, interval);
    const bool replaces = outlet->format->is_snapshot && outlet->output.page.is_rewritten;
    return send_on(outlet, arena, replaces ? output_deliver : output_flush);
}

bool outlet_write_report(struct outlet *outlet, const struct arena *arena,
                         const struct report *report)
{
    if (!is_wanted(outlet))
        return false;
    outlet->format->write(&outlet->output.page, report);
    return send_on(outlet, arena, output_deliver);
}

bool outlet_write_comparison(struct outlet *outlet, const struct arena *arena,
                             const struct comparison *comparison)
{
    if (!is_wanted(outlet))
        return false;
    outlet->format->write_comparison(&outlet->output.page, comparison);
    return send_on(outlet, arena, output_deliver);
}

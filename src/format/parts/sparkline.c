#include "format/parts/sparkline.h"

#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"

enum { MOST_BLOCKS = 32 };

/* The mean for one interval over some points, or -1 where nothing was measured. */
static amount height_of(const struct course *course, size_t first, size_t count, uint64_t period_ns)
{
    struct envelope_point sum = {0};
    for (size_t i = first; i < first + count; i++)
        envelope_point_merge(&sum, &course->points[i]);
    if (!sum.extent.count)
        return -1;
    const amount mean = MAX(envelope_point_mean(&sum), 0);
    return course->is_rate ? mean * period_ns / NS_PER_SECOND : mean;
}

static void write_line(const struct page *page, const struct course *course, size_t points,
                       uint64_t period_ns)
{
    static const char blocks[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const struct row *subject = &course->subject;
    amount heights[MOST_BLOCKS];
    amount peak = 0;
    size_t count = 0;
    size_t group = 1;
    while (group * MOST_BLOCKS < points)
        group *= 2;
    for (; count * group < points; count++) {
        heights[count] = height_of(course, count * group, group, period_ns);
        peak = MAX(peak, heights[count]);
    }
    page_printf(page, "  ");
    for (size_t i = 0; i < count; i++)
        page_printf(page, "%s",
                    heights[i] < 0
                        ? " "
                        : blocks[heights[i] > 0 ? (size_t)(heights[i] / peak * 7 + 0.5L) : 0]);
    peak /= row_is_time(subject) ? NS_PER_MS : 1;
    const char *unit = *subject->unit ? grid_unit(subject) : number_prefix(&peak);
    page_printf(page, "  %s, peak %s%s%s\n", escape(page->arena, subject->event, ESCAPE_CONTROLS),
                number_brief(page->arena, peak), *unit ? " " : "",
                escape(page->arena, unit, ESCAPE_CONTROLS));
}

void sparklines_write(const struct page *page, const struct envelope *envelope, uint64_t period_ns)
{
    if (envelope->intervals < 2)
        return;
    page_printf(page, "\n");
    for (size_t event = 0; event < ENVELOPE_EVENTS; event++) {
        const struct course *course = envelope->courses[2 * event];
        if (course && course->measured)
            write_line(page, course, envelope_points(envelope), period_ns);
    }
}

#include "format/parts/sparkline.h"

#include <sys/param.h>

#include "format/parts/counts.h"
#include "print/escape.h"
#include "print/number.h"

enum { MOST_BLOCKS = 32 };

/* The mean for one interval over some points, or -1 where nothing was measured. */
static value_t height_of(const struct event_series *series, size_t first, size_t count,
                         uint64_t period_ns)
{
    struct downsampled_point sum = {0};
    for (size_t i = first; i < first + count; i++)
        downsampled_point_merge(&sum, &series->points[i]);
    if (!sum.extent.count)
        return -1;
    const value_t mean = MAX(downsampled_point_mean(&sum), 0);
    return series->is_rate ? mean * period_ns / NS_PER_SECOND : mean;
}

static void write_line(const struct writer *writer, const struct event_series *series,
                       size_t points, uint64_t period_ns)
{
    static const char blocks[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const struct row *subject = &series->subject;
    value_t heights[MOST_BLOCKS];
    value_t peak = 0;
    size_t count = 0;
    size_t group = 1;
    while (group * MOST_BLOCKS < points)
        group *= 2;
    for (; count * group < points; count++) {
        heights[count] = height_of(series, count * group, group, period_ns);
        peak = MAX(peak, heights[count]);
    }
    writer_printf(writer, "  ");
    for (size_t i = 0; i < count; i++)
        writer_printf(writer, "%s",
                      heights[i] < 0
                          ? " "
                          : blocks[heights[i] > 0 ? (size_t)(heights[i] / peak * 7 + 0.5L) : 0]);
    peak /= row_is_time(subject) ? NS_PER_MS : 1;
    const char *unit = *subject->unit ? counts_unit(subject) : number_prefix(&peak);
    writer_printf(writer, "  %s, peak %s%s%s\n",
                  escape(writer->arena, subject->event, ESCAPE_CONTROLS),
                  number_brief(writer->arena, peak), *unit ? " " : "",
                  escape(writer->arena, unit, ESCAPE_CONTROLS));
}

void sparklines_write(const struct writer *writer, const struct downsampler *downsampler,
                      uint64_t period_ns)
{
    if (downsampler->intervals < 2)
        return;
    writer_printf(writer, "\n");
    for (size_t event = 0; event < DOWNSAMPLE_EVENTS; event++) {
        const struct event_series *series = downsampler->series[2 * event];
        if (series && series->measured)
            write_line(writer, series, downsampler_points(downsampler), period_ns);
    }
}

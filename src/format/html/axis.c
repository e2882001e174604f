#include "format/html/axis.h"

#include <sys/param.h>

#include "print/number.h"

enum { MOST_STEPS = 4, MOST_DECADES = 400, MOST_DECIMALS = 12 };

static value_t size_of(value_t value)
{
    return value < 0 ? -value : value;
}

/* The least of 1, 2, 5, 10, 20... that is no less than the one wanted. */
static value_t round_step(value_t wanted)
{
    value_t decade = 1;
    for (int i = 0; i < MOST_DECADES && decade > wanted; i++)
        decade /= 10;
    for (int i = 0; i < MOST_DECADES && decade * 10 <= wanted; i++)
        decade *= 10;
    const value_t digit = wanted / decade - 1e-9L;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* The greatest multiple of step that is not above value. */
static value_t round_down(value_t value, value_t step)
{
    const value_t steps = value / step + 1e-9L;
    if (!(size_of(steps) < 0x1p62L))
        return value;
    const int64_t whole = (int64_t)steps;
    return (value_t)(whole - (whole > steps)) * step;
}

struct axis axis_between(value_t low, value_t high, value_t finest)
{
    if (!(high > low))
        high = low + 1;
    return (struct axis){low, high, round_step(MAX((high - low) / (MOST_STEPS + 1), finest))};
}

struct axis axis_around(struct value_range extent, value_t finest)
{
    value_t low = extent.least;
    value_t high = extent.most;
    if (high - low <= size_of(high) * 1e-12L) {
        const value_t room = high == 0 ? 1 : MAX(size_of(high) / 100, finest);
        low -= high == 0 ? 0 : room;
        high += room;
    }
    const value_t step = round_step(MAX((high - low) / MOST_STEPS, finest));
    return (struct axis){round_down(low, step), -round_down(-high, step), step};
}

struct axis axis_from_zero(struct value_range extent, value_t finest)
{
    value_range_add(&extent, 0);
    return axis_around(extent, finest);
}

double axis_place(const struct axis *axis, value_t value)
{
    const value_t place = 100 * (value - axis->low) / (axis->high - axis->low);
    return place > 0 ? (double)MIN(place, 100) : 0;
}

static int decimals_of(value_t step)
{
    int decimals = 0;
    for (; step < 0.999L && decimals < MOST_DECIMALS; decimals++)
        step *= 10;
    return decimals;
}

/* Thousands get a letter, unless the ticks are so close that it would save nothing. */
static const char *label_of(struct arena *arena, const struct axis *axis, value_t value)
{
    const value_t largest = MAX(size_of(axis->low), size_of(axis->high));
    value_t shortened = largest;
    const char *prefix = number_prefix(&shortened);
    const value_t factor = shortened / largest;
    if (value == 0)
        return "0";
    if (largest >= 1e21L)
        return arena_printf(arena, "%.4Lg", value);
    if (largest < 1e4L || decimals_of(axis->step * factor) > 2)
        return number_grouped(arena, value, decimals_of(axis->step));
    return arena_printf(arena, "%s%s",
                        number_grouped(arena, value * factor, decimals_of(axis->step * factor)),
                        prefix);
}

tick_list axis_ticks(struct arena *arena, const struct axis *axis)
{
    tick_list ticks = {0};
    const value_t first = -round_down(-axis->low, axis->step);
    const value_t slack = axis->step / 1000;
    for (int i = 0; i <= 2 * MOST_STEPS && first + i * axis->step <= axis->high + slack; i++) {
        const value_t near = first + i * axis->step;
        const value_t value = size_of(near) < slack ? 0 : near;
        APPEND(
            arena, ticks,
            (struct axis_tick){axis_place(axis, value), label_of(arena, axis, value), value == 0});
    }
    return ticks;
}

#include "print/number.h"

#include <inttypes.h>
#include <string.h>

const char *number_exact(struct arena *arena, value_t value)
{
    if (value_is_whole(value))
        return arena_printf(arena, "%lld", (long long)value);
    return value >= 0x1p63L && value < 0x1p64L ? arena_printf(arena, "%.0Lf", value)
                                               : arena_printf(arena, "%.15g", (double)value);
}

const char *number_grouped(struct arena *arena, value_t value, int decimals)
{
    const char *plain = decimals == 0 && value_is_whole(value)
                            ? number_exact(arena, value)
                            : arena_printf(arena, "%.*Lf", decimals, value);
    char *grouped = arena_alloc(arena, strlen(plain) + 1, 2);
    if (!grouped)
        return "";
    char *end = grouped;
    if (*plain == '-')
        *end++ = *plain++;
    for (size_t left = strspn(plain, "0123456789"); left; left--) {
        *end++ = *plain++;
        if (left > 1 && left % 3 == 1)
            *end++ = ',';
    }
    memcpy(end, plain, strlen(plain) + 1);
    return grouped;
}

const char *number_rounded(struct arena *arena, value_t value, int decimals)
{
    const char *text = number_grouped(arena, value, decimals);
    return text + (*text == '-' && !text[strspn(text, "-0.")]);
}

const char *number_seconds(struct arena *arena, uint64_t nanoseconds, int decimals)
{
    uint64_t fraction = nanoseconds % NS_PER_SECOND;
    for (int digits = 9; digits > decimals; digits--)
        fraction /= 10;
    return arena_printf(arena, "%" PRIu64 ".%0*" PRIu64, nanoseconds / NS_PER_SECOND, decimals,
                        fraction);
}

const char *number_prefix(value_t *value)
{
    static const char *const prefixes[] = {"", "K", "M", "G", "T", "P"};
    size_t power = 0;
    for (; power + 1 < LENGTH(prefixes) && (*value >= 999.95L || *value <= -999.95L); power++)
        *value /= 1000;
    return prefixes[power];
}

int number_decimals(value_t value)
{
    const value_t size = value < 0 ? -value : value;
    if (size >= 1000 || size == 0)
        return 0;
    if (size >= 0.9995L)
        return size >= 100 ? 1 : 2;
    int decimals = 3;
    for (int64_t unit = 1000; size * unit < 10 && decimals < 9; unit *= 10)
        decimals++;
    return decimals;
}

const char *number_brief(struct arena *arena, value_t value)
{
    return number_grouped(arena, value, number_decimals(value));
}

const char *number_block(value_t share)
{
    static const char blocks[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t top = LENGTH(blocks) - 1;
    if (share >= 1)
        return blocks[top];
    return blocks[share > 0 ? (size_t)(share * top + 0.5L) : 0];
}

const char *number_date(struct arena *arena, time_t moment)
{
    char text[32] = "";
    struct tm utc;
    if (gmtime_r(&moment, &utc))
        (void)strftime(text, sizeof text, "%FT%TZ", &utc);
    return arena_copy(arena, text);
}

#include "base/cpuset.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void cpuset_add(struct cpuset *set, int cpu)
{
    set->words[cpu / 64] |= UINT64_C(1) << (cpu % 64);
}

bool cpuset_has(const struct cpuset *set, int cpu)
{
    return cpu >= 0 && cpu < CPU_LIMIT && (set->words[cpu / 64] >> (cpu % 64) & 1);
}

int cpuset_count(const struct cpuset *set)
{
    int count = 0;
    for (size_t i = 0; i < LENGTH(set->words); i++)
        count += __builtin_popcountll(set->words[i]);
    return count;
}

int cpuset_next(const struct cpuset *set, int from)
{
    for (int cpu = from; cpu < CPU_LIMIT; cpu = (cpu / 64 + 1) * 64) {
        const uint64_t rest = set->words[cpu / 64] >> (cpu % 64);
        if (rest)
            return cpu + __builtin_ctzll(rest);
    }
    return -1;
}

static bool take_number(const char **at, unsigned long *number)
{
    const char *start = skip_space(*at);
    char *end = NULL;
    if (!isdigit((unsigned char)*start))
        return false;
    *number = strtoul(start, &end, 10);
    *at = skip_space(end);
    return true;
}

/* Adds the one "N" or "N-M" that begins at the location. */
static bool add_range(struct cpuset *set, struct source_location location,
                      const struct cpuset *online, struct error *error)
{
    const char *const start = location.text + location.offset;
    const int length = (int)strcspn(start, ",");
    const char *at = start;
    unsigned long first = 0;
    if (length == 0)
        return fail_at(error, location, "the CPU list has an empty part");
    bool valid = take_number(&at, &first);
    unsigned long last = first;
    if (valid && *at == '-') {
        at++;
        valid = take_number(&at, &last);
    }
    if (!valid || at != start + length)
        return fail_at(error, location, "'%.*s' is not a CPU number or range", length, start) ||
               with_hint(error, "write a list such as 0,2-5");
    if (last < first)
        return fail_at(error, location, "the CPU range '%.*s' runs backwards", length, start);

    for (unsigned long cpu = first; cpu <= last; cpu++) {
        if (online && (cpu >= CPU_LIMIT || !cpuset_has(online, (int)cpu))) {
            SCOPED_ARENA arena = {0};
            return fail_at(error, location, "CPU %lu of '%.*s' is offline or does not exist", cpu,
                           length, start) ||
                   with_hint(error, "the online CPUs are %s", cpuset_text(online, &arena));
        }
        if (cpu >= CPU_LIMIT)
            return fail_at(error, location, "'%.*s' is past the highest CPU number, %d", length,
                           start, CPU_LIMIT - 1);
        cpuset_add(set, (int)cpu);
    }
    return true;
}

bool cpuset_parse(struct cpuset *set, struct source_location location, const struct cpuset *online,
                  struct error *error)
{
    /* An argument such as -C "$(cat cpus.txt)" may begin with the file's byte-order mark. */
    for (const char *at = skip_bom(location.text);; at++) {
        at = skip_space(at);
        if (!add_range(set, location_at(location, at), online, error))
            return false;
        at = strchr(at, ',');
        if (!at)
            return true;
    }
}

const char *cpuset_text(const struct cpuset *set, struct arena *arena)
{
    string_list ranges = {0};
    for (int first = cpuset_next(set, 0); first >= 0;) {
        int last = first;
        while (cpuset_has(set, last + 1))
            last++;
        APPEND(arena, ranges,
               last > first ? arena_printf(arena, "%d-%d", first, last)
                            : arena_printf(arena, "%d", first));
        first = cpuset_next(set, last + 1);
    }
    return list_join(arena, ranges, ",");
}

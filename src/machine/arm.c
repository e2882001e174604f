#include "machine/arm.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The CPU's PMCEID registers have a bit for each of 64 codes from 0, and of 64 from 0x4000. */
enum { CODE_MASK = 0xffff, EXTENDED = 0x4000, CODES_IN_WORD = 64 };

/*
 * The driver lists an implemented event in sysfs only if it has a name for it. Every supported
 * kernel (Linux 5.10 and later) has names for these codes.
 */
static bool would_be_listed(uint64_t code)
{
    static const struct {
        uint16_t first, last;
    } named[] = {{0x01, 0x1d},     {0x1f, 0x3f},     {0x4000, 0x4006},
                 {0x4009, 0x400b}, {0x4020, 0x4022}, {0x4024, 0x4026}};
    for (size_t i = 0; i < LENGTH(named); i++)
        if (code >= named[i].first && code <= named[i].last)
            return true;
    return false;
}

static void read_listed(const struct machine *machine, struct pmu *pmu)
{
    static const char key[] = "event=";
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        const char *text = pmu_read(machine, pmu, "events", *name, "");
        if (!text || !text_starts_with_nocase(text, key))
            continue;
        const uint64_t code = strtoull(text + strlen(key), NULL, 0);
        if ((code & ~(uint64_t)EXTENDED) < CODES_IN_WORD)
            pmu->common_events[code >= EXTENDED] |= 1ULL << code % CODES_IN_WORD;
    }
}

bool arm_lacks_event(struct machine *machine, struct pmu *pmu, uint64_t config)
{
    const uint64_t code = config & CODE_MASK;
    if (fnmatch("armv[89]_*", pmu->name, 0) != 0 || !would_be_listed(code))
        return false;
    if (!pmu->common_events[0])
        read_listed(machine, pmu);
    return pmu->common_events[0] &&
           !(pmu->common_events[code >= EXTENDED] >> code % CODES_IN_WORD & 1);
}

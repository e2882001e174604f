#include "check/overhead/probe.h"

#include <stdlib.h>

static void nothing(const struct bracket *bracket, uint32_t unused)
{
    BETWEEN_READS(bracket, (void)unused);
}

static void nested_read(const struct bracket *bracket, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(bracket, ctr_read(bracket->set, bracket->inside, bracket->count));
}

bool probes_regions_are_counted(void)
{
    const char *board = secure_getenv("CTRSTAT_REGIONS");
    return board && *board;
}

probe_list probes_list(struct arena *arena, const char *no_registers)
{
    probe_list probes = {0};
    APPEND(arena, probes, (struct probe){"read", "two reads", nothing, .on_both_paths = true});
    APPEND(arena, probes,
           (struct probe){"nested-read", "nested read", nested_read, .on_both_paths = true});
    probes_add_instructions(arena, &probes, no_registers);
    return probes;
}

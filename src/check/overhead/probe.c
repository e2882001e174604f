#include "check/overhead/probe.h"
#include "base/environment.h"

#include <stdlib.h>

static const char region_name[] = "ctrcheck-overhead";

static void nothing(const struct bracket *bracket, uint32_t unused)
{
    BETWEEN_READS(bracket, (void)unused);
}

static void nested_read(const struct bracket *bracket, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(bracket, ctr_read(bracket->set, bracket->inside, bracket->count));
}

static void region(const struct bracket *bracket, uint32_t unused)
{
    (void)unused;
    BETWEEN_READS(bracket, ctr_region_begin(region_name); ctr_region_end(region_name));
}

bool probes_regions_are_counted(void)
{
    const char *shm = secure_getenv(REGIONS_VARIABLE);
    return shm && *shm;
}

probe_list probes_list(struct arena *arena, const char *no_registers)
{
    const bool region_works =
        ctr_region_begin(region_name) == 0 && ctr_region_end(region_name) == 0;
    probe_list probes = {0};
    APPEND(arena, probes, (struct probe){"read", "two reads", nothing, .on_both_paths = true});
    APPEND(arena, probes,
           (struct probe){"nested-read", "nested read", nested_read, .on_both_paths = true});
    APPEND(arena, probes,
           (struct probe){"region",
                          probes_regions_are_counted() ? "region, counted" : "region, idle", region,
                          .obstacle = region_works ? NULL : arena_copy(arena, ctr_error())});
    probes_add_instructions(arena, &probes, no_registers);
    return probes;
}

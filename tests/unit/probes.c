/* The probes that are instructions never fault, even when told that counters can be read. */
#include "unit.h"

#include "check/arch/cpuid.c"  // NOLINT(bugprone-suspicious-include)
#include "check/arch/probes.c" // NOLINT(bugprone-suspicious-include)

TEST(rdpmc_is_skipped_where_it_would_fault)
{
    SCOPED_ARENA own = {0};
    probe_list probes = {0};
    size_t of_rdpmc = 0;
    probes_add_instructions(&own, &probes, NULL);
    EACH (probe, probes) {
        of_rdpmc += strstr(probe->name, "rdpmc") != NULL;
        if (!probe->skip_reason)
            probe->run(&(struct probe_buffers){0}, probe->argument);
    }
    assert_true(of_rdpmc >= 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rdpmc_is_skipped_where_it_would_fault)};
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

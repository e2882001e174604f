/* Counters, alternates and decoding, on the catalogs in data/. */
#include "unit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "metric/resolve.h"

static struct machine machine = {.arena = &memory, .root = ""};

/* Test programs are not beside any catalogs. The runners name the source folder in srcdir. */
static struct catalog catalog_of(const char *cpu)
{
    struct catalog catalog = {.machine = &machine, .pmu = cpu};
    struct error error;
    table_list tables;
    const char *path = TEXT("%s/data/catalogs/%s.json", getenv("srcdir"), cpu);
    assert_true(catalog_read(&catalog, path, &tables, &error));
    assert_true(catalog_choose(&catalog, &error));
    return catalog;
}

static const char *choices(const char *name)
{
    struct catalog catalog = catalog_of("power9");
    const struct resolver resolver = {
        .machine = &machine, .catalog = &catalog, .warnings = &(string_list){0}};
    struct spec_list specs = {0};
    event_list events = {0};
    struct error error;
    assert_true(spec_parse(&memory, (struct source_location){.text = name}, &specs, &error));
    assert_true(resolve_events(&resolver, &specs, &events, &error));
    const struct encoding *part = events.items[0].evsel.parts.items;
    const char *text = TEXT("%" PRIx64 "/%x", part->config[0], part->counters);
    for (size_t i = 0; i < part->alternative_count; i++)
        text = TEXT("%s %" PRIx64 "/%x", text, part->alternatives[i].config,
                    part->alternatives[i].counters);
    return text;
}

TEST(an_event_brings_its_counters_and_the_rest_of_its_family)
{
    static const struct example examples[] = {
        {"PM_CYC", "1001e/1 2001e/2 3001e/4 4001e/8"},
        {"PM_CYC_ALT2", "3001e/4 1001e/1 2001e/2 4001e/8"},
        {"PM_LD_MISS_L1", "3e054/4 400f0/8"},
        {"PM_RUN_INST_CMPL", "400fa/8 500fa/10"},
        {"PM_BR_PRED", "409c/f"},
    };
    expect_examples(choices, examples);
}

TEST(codes_decode_to_their_names)
{
    struct catalog catalog = catalog_of("power10");
    struct event_table *table = catalog_table(&catalog, "power10");
    const pmu_event_list *events = table_events(table);
    assert_int_equal(events->count, 950);
    for (size_t i = 0; i < events->count; i += 19) {
        const pmu_event_code_list codes = table_decode(table, events->items[i].code);
        bool named = false;
        EACH (code, codes)
            named |= code->event == &events->items[i];
        assert_true(named);
    }
    assert_int_equal(table_decode(table, 0xdead0000).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_brings_its_counters_and_the_rest_of_its_family),
        cmocka_unit_test(codes_decode_to_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

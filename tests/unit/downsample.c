#include "result/downsample.h"

#include "unit.h"

static void add(struct downsampler *downsampler, struct arena *arena, uint64_t time_ns,
                uint64_t elapsed_ns, struct row row)
{
    row.event = "faults";
    row.unit = "";
    downsampler_add(downsampler, arena, &(struct report){.interval_ns = NS_PER_MS, .cpus = "0-1"},
                    &(struct interval){time_ns, elapsed_ns, .counts = {&row, 1, 1}});
}

static void extremes_survive_in_constant_memory(void **state)
{
    enum { INTERVALS = 100000, SPIKE = 77777, DIP = 123 };
    SCOPED_ARENA arena = {0};
    static struct downsampler downsampler;
    (void)state;
    add(&downsampler, &arena, NS_PER_MS, NS_PER_MS, (struct row){.value = 10});
    const struct event_series *series = downsampler.series[0];
    const struct arena_block *blocks = arena.blocks;
    for (uint64_t i = 1; i < INTERVALS; i++)
        add(&downsampler, &arena, (i + 1) * NS_PER_MS, NS_PER_MS,
            (struct row){.value = i == SPIKE ? 500
                                  : i == DIP ? 1
                                             : 10});
    assert_ptr_equal(arena.blocks, blocks);
    assert_int_equal(downsampler_points(&downsampler), 391);
    assert_int_equal(downsampler.spans[390].end_ns, (uint64_t)INTERVALS * NS_PER_MS);
    assert_int_equal(series->peak_ns, (uint64_t)(SPIKE + 1) * NS_PER_MS);
    for (size_t i = 0; i < downsampler_points(&downsampler); i++) {
        const struct value_range *extent = &series->points[i].extent;
        assert_int_equal(extent->count, i < 390 ? 256 : 160);
        assert_true(extent->most == (i == SPIKE / 256 ? 500000 : 10000));
        assert_true(extent->least == (i == DIP / 256 ? 1000 : 10000));
    }
}

static void a_stub_makes_no_false_spike(void **state)
{
    SCOPED_ARENA arena = {0};
    static struct downsampler downsampler;
    (void)state;
    add(&downsampler, &arena, 999000, 999000, (struct row){.value = 10});
    add(&downsampler, &arena, NS_PER_MS, 1000, (struct row){.value = 5});
    assert_int_equal((int)(downsampler.series[0]->peak + 0.5L), 15000);
}

static void a_late_read_of_whole_cpus_makes_no_false_spike(void **state)
{
    static const struct {
        uint64_t by_clock_ms, by_counter_ms;
    } ticks[] = {{100, 100}, {1, 20}, {20, 1}};
    SCOPED_ARENA arena = {0};
    static struct downsampler downsampler;
    uint64_t time_ns = 0;
    (void)state;
    for (size_t i = 0; i < LENGTH(ticks); i++) {
        time_ns += ticks[i].by_clock_ms * NS_PER_MS;
        add(&downsampler, &arena, time_ns, ticks[i].by_clock_ms * NS_PER_MS,
            (struct row){.value = 7 * ticks[i].by_counter_ms,
                         .enabled_ns = 2 * ticks[i].by_counter_ms * NS_PER_MS});
        assert_true(downsampler.series[0]->points[i].extent.most == 7000);
    }
}

static void no_value_is_not_zero(void **state)
{
    SCOPED_ARENA arena = {0};
    static struct downsampler downsampler;
    (void)state;
    add(&downsampler, &arena, NS_PER_MS, NS_PER_MS,
        (struct row){.status = status_new(STATUS_NOT_COUNTED, "why")});
    add(&downsampler, &arena, 2 * (uint64_t)NS_PER_MS, NS_PER_MS, (struct row){.value = 0});
    assert_int_equal(downsampler.series[0]->points[0].extent.count, 0);
    assert_int_equal(downsampler.series[0]->points[1].extent.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_survive_in_constant_memory),
        cmocka_unit_test(a_stub_makes_no_false_spike),
        cmocka_unit_test(a_late_read_of_whole_cpus_makes_no_false_spike),
        cmocka_unit_test(no_value_is_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

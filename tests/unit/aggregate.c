/* Subtracting, scaling and adding readings, and the status that the result has. */
#include "unit.h"

#include "result/aggregate.h"

enum { SLOTS = 2 };

#define MS ((uint64_t)NS_PER_MS)

struct addition {
    const char *what;
    const char *wanted;
    struct reading after[SLOTS];
    const struct reading *before;
    double scale;
    size_t pool;
    bool misses_cores;
    enum core_type_use use; /* if set, the second slot is on the other kind of core */
};

#define READING(count, running, enabled)                                   \
    {                                                                      \
        .value = (count), .running_ns = (running), .enabled_ns = (enabled) \
    }
#define FLAWED(flaw)                                 \
    {                                                \
        .status = {.code = (flaw), .reason = #flaw } \
    }

static struct row add_up(const struct addition *sum)
{
    size_t slots[SLOTS] = {0, 1};
    struct slot_sum only = {.slots = {.items = slots, .count = SLOTS},
                            .scale = sum->scale,
                            .pool = sum->pool,
                            .misses_cores = sum->misses_cores};
    if (sum->use != CORE_TYPE_UNUSED)
        only = (struct slot_sum){.slots = {slots, 1, 1},
                                 .other_core_types = {slots + 1, 1, 1},
                                 .pool = 1,
                                 .core_type_use = sum->use};
    struct row_spec row_spec = {.sums = &only};
    const struct aggregation aggregation = {.row_specs = {.items = &row_spec, .count = 1}};
    struct row row;
    aggregate_rows(&aggregation, sum->before, sum->after, &row);
    return row;
}

/* Wanted: the status, the value, the raw value and running/enabled. */
static void expect_sum(const struct addition *sum)
{
    const struct row row = add_up(sum);
    const char *got = status_name(row.status.code);
    if (status_has_value(row.status.code))
        got = TEXT("%s %.20Lg %.20Lg %ju/%ju", got, row.value, row.raw, (uintmax_t)row.running_ns,
                   (uintmax_t)row.enabled_ns);
    expect_text(sum->what, got, sum->wanted);
    assert_int_equal(row.status.reason == NULL, row.status.code == STATUS_COUNTED);
}

TEST(readings_are_subtracted_then_scaled_then_added)
{
    static const struct reading earlier[SLOTS] = {READING(100, 10, 40)};
    static const struct reading nearly_full[SLOTS] = {READING(UINT64_MAX - 1, 1, 1)};
    static const struct addition sums[] = {
        {"two CPUs", "counted 12 12 30/30", .after = {READING(5, 10, 10), READING(7, 20, 20)}},
        {"a sleeping task", "counted 0 0 0/0", .after = {READING(0, 0, 0)}},
        {"never seen in its share", "partial 0 0 3/5", .after = {READING(0, 3, 5)}},
        {"rounded up", "scaled 2 1 3/5", .after = {READING(1, 3, 5)}},
        {"rounded down", "scaled 1 1 3/4", .after = {READING(1, 3, 4)}},
        {"each by its own time", "scaled 410 110 50/80",
         .after = {READING(100, 10, 40), READING(10, 40, 40)}},
        {"an unshared interval", "counted 50 50 10/10", {READING(150, 20, 50)}, .before = earlier},
        {"a shared interval", "scaled 100 50 5/10", {READING(150, 15, 50)}, .before = earlier},
        {"no turn in the interval", "not-counted", {READING(100, 10, 50)}, .before = earlier},
        {"no turn on one CPU", "not-counted", .after = {READING(5, 9, 9), READING(0, 0, 9)}},
        {"wrapped", "counted 5 5 1/1", {READING(3, 2, 2)}, .before = nearly_full},
        {"a unit", "counted 2.5 10 1/1", {READING(10, 1, 1)}, .scale = 0.25},
        {"2^53 + 1", "counted 9007199254740993 9007199254740993 1/1",
         .after = {READING(9007199254740993, 1, 1)}},
        {"a product past 64 bits", "scaled 3000000000000 1000000000000 1000000000/3000000000",
         .after = {READING(1000000000000, 1000000000, 3000000000)}},
    };
    EACH (sum, ROWS(sums))
        expect_sum(sum);
}

/* A task's counter on each kind of core is enabled all its time, and runs for a part of it. */
TEST(a_hybrid_cpu_adds_raw_counts_before_scaling)
{
    static const struct addition sums[] = {
        {"both kinds", "counted 1100 1100 40000000/40000000", .pool = 2,
         .after = {READING(100, 10000000, 40000000), READING(1000, 30000000, 40000000)}},
        {"small cores alone", "counted 100 100 40000000/40000000", .pool = 2,
         .after = {READING(100, 40000000, 40000000), READING(0, 0, 40000000)}},
        {"multiplexed too", "scaled 2200 1100 20000000/40000000", .pool = 2,
         .after = {READING(100, 5000000, 40000000), READING(1000, 15000000, 40000000)}},
        {"an event of one kind", "partial 100 100 10000000/40000000", .pool = 1,
         .misses_cores = true, .after = {READING(100, 10000000, 40000000)}},
        {"never on that kind", "not-counted", .pool = 1, .misses_cores = true,
         .after = {READING(0, 0, 40000000)}},
    };
    EACH (sum, ROWS(sums))
        expect_sum(sum);
}

TEST(time_on_another_kind_of_core_is_not_multiplexing)
{
    static const struct addition sums[] = {
        {"moved", "counted 6 6 3000000/3000000", .use = CORE_TYPE_IN_RATIO,
         .after = {READING(6, 3 * MS, 9 * MS), READING(1, 6 * MS, 9 * MS)}},
        {"moved and multiplexed", "scaled 18 6 1000000/3000000", .use = CORE_TYPE_IN_RATIO,
         .after = {READING(6, MS, 9 * MS), READING(1, 6 * MS, 9 * MS)}},
        {"a count is not inflated", "partial 6 6 1000000/3000000", .use = CORE_TYPE_AS_COUNT,
         .after = {READING(6, MS, 9 * MS), READING(1, 6 * MS, 9 * MS)}},
        {"never there", "not-counted", .use = CORE_TYPE_AS_COUNT,
         .after = {READING(0, 0, 9 * MS), READING(1, 9 * MS, 9 * MS)}},
        {"asleep", "counted 0 0 0/0", .use = CORE_TYPE_AS_COUNT},
    };
    EACH (sum, ROWS(sums))
        expect_sum(sum);
}

TEST(the_weakest_status_wins_with_its_reason)
{
    static const struct reading partial[SLOTS] = {FLAWED(STATUS_PARTIAL)};
    static const struct addition sums[] = {
        {"partial", "STATUS_PARTIAL", .after = {READING(1, 1, 2), FLAWED(STATUS_PARTIAL)}},
        {"partial", "STATUS_PARTIAL", {READING(1, 1, 1)}, .before = partial},
        {"denied", "STATUS_DENIED", .after = {FLAWED(STATUS_DENIED), READING(0, 0, 2)}},
        {"unsupported", "STATUS_UNSUPPORTED",
         .after = {FLAWED(STATUS_DENIED), FLAWED(STATUS_UNSUPPORTED)}},
    };
    EACH (sum, ROWS(sums)) {
        const struct count_status status = add_up(sum).status;
        assert_string_equal(status_name(status.code), sum->what);
        assert_string_equal(status.reason, sum->wanted);
    }
}

#define REFUSED UINT64_MAX

/* The slots are those of a leader, a top-down event, their witness, and a small core's event. */
static const char *with_witness(index_list slots, uint64_t leader, uint64_t share, uint64_t witness)
{
    struct reading after[] = {READING(leader, MS, MS), READING(share, MS, MS),
                              READING(witness, MS, MS), READING(7, MS, MS)};
    if (witness == REFUSED)
        after[2] = (struct reading){.status = status_new(STATUS_NOT_COUNTED, "refused")};
    const struct slot_sum sum = {.slots = slots,
                                 .witnessed = {slots.items, 1, 1},
                                 .leaders = {(size_t[]){0}, 1, 1},
                                 .witnesses = {(size_t[]){2}, 1, 1}};
    const struct count_value count = slot_sum_add(&sum, (struct span){NULL, after});
    return TEXT("%s %.20Lg", status_name(count.status.code), count.value);
}

TEST(slots_beyond_those_of_the_witness_are_taken_out)
{
    const index_list slots = {(size_t[]){0}, 1, 1};
    const index_list share = {(size_t[]){1}, 1, 1};
    const index_list hybrid = {(size_t[]){1, 3}, 2, 2};
    assert_string_equal(with_witness(slots, 3001, 1200, 1000), "counted 1000");
    assert_string_equal(with_witness(share, 3000, 1200, 1000), "scaled 400");
    assert_string_equal(with_witness(hybrid, 3000, 1200, 1000), "scaled 407");
    assert_string_equal(with_witness(share, 100300, 50150, 100000), "counted 50000");
    assert_string_equal(with_witness(slots, 1000, 400, 1010), "counted 1000");
    assert_string_equal(with_witness(slots, 1000, 400, 0), "not-counted 0");
    assert_string_equal(with_witness(share, 0, 0, 0), "counted 0");
    assert_string_equal(with_witness(slots, 1000, 400, REFUSED), "scaled 1000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_are_subtracted_then_scaled_then_added),
        cmocka_unit_test(a_hybrid_cpu_adds_raw_counts_before_scaling),
        cmocka_unit_test(time_on_another_kind_of_core_is_not_multiplexing),
        cmocka_unit_test(the_weakest_status_wins_with_its_reason),
        cmocka_unit_test(slots_beyond_those_of_the_witness_are_taken_out),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

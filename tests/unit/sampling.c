/* Counts by function, in the cases that need a PMU or that no workload brings about at will. */
#include "unit.h"

#include "plan/sampling.h"
#include "run/functions/address_space.h"
#include "run/functions/estimate.h"
#include "run/functions/function_rows.h"

/* No process has these ids, so procfs adds nothing. */
enum { PARENT = 1 << 23, CHILD };

static const struct row never_multiplexed = {.enabled_ns = 1, .running_ns = 1};

static void assert_near(value_t value, double expected, double tolerance)
{
    assert_float_equal((float)value, (float)expected, (float)tolerance);
}

/* With the correction for continuity, the interval for 81 of 263 is 0.2535 to 0.3682. */
TEST(an_interval_is_wilsons)
{
    const struct sampling_frame frame = {.total = 263000, .period = 1000};
    const struct sample_interval interval =
        estimate_interval(&frame, &never_multiplexed, 81000, false);
    assert_near(interval.low / frame.total, 0.2535, 0.0001);
    assert_near(interval.high / frame.total, 0.3682, 0.0001);
    assert_true(estimate_interval(&frame, &never_multiplexed, 0, false).low == 0);
    assert_true(estimate_interval(&frame, &never_multiplexed, frame.total, false).high ==
                frame.total);
}

TEST(unseen_events_and_multiplexing_widen_an_interval)
{
    struct sampling_frame frame = {.total = 263000, .period = 1000};
    const struct sample_interval plain =
        estimate_interval(&frame, &never_multiplexed, 81000, false);
    const struct row ten_slices = {.enabled_ns = 80000000, .running_ns = 40000000};
    const struct sample_interval sliced = estimate_interval(&frame, &ten_slices, 81000, false);
    assert_true(sliced.high - sliced.low > 3 * (plain.high - plain.low));
    frame.unseen = 50000;
    const struct sample_interval wider =
        estimate_interval(&frame, &never_multiplexed, 81000, false);
    assert_near(wider.low, (double)plain.low, 0.1);
    assert_near(wider.high, (double)plain.high + 50000, 0.1);
}

/* Each of 100 children spends 0.6 periods in one function, and 0.6 in another that gets its sample.
 */
TEST(tasks_in_lockstep_widen_an_interval)
{
    const struct sampling_frame frame = {
        .total = 120000, .period = 1000, .tasks = 101, .unseen = 20000};
    assert_true(estimate_interval(&frame, &never_multiplexed, 100000, false).low > 80000);
    assert_true(estimate_interval(&frame, &never_multiplexed, 100000, true).low <= 60000);
}

static uint64_t period_of(const char *name, uint64_t max_sample_rate)
{
    const struct plan plan = {.request = {.by_function = true, .max_sample_rate = max_sample_rate}};
    const struct evsel evsel = {.name = name};
    const struct group_member member = {&evsel, .encoding.type = PERF_TYPE_HARDWARE};
    union perf_attr attr = {.words = {0}};
    attributes_add_records(&plan, &(struct group){0}, &member, &attr);
    return attr.fields.sample_period;
}

TEST(only_an_event_that_is_known_to_be_rare_has_a_short_period)
{
    assert_int_equal(period_of("cycles", 100000), 1000000);
    assert_int_equal(period_of("instructions", 100000), 2000000);
    assert_int_equal(period_of("branch-misses", 100000), 10000);
    assert_int_equal(period_of("BR_MISP_RETIRED.ALL_BRANCHES", 100000), 10000);
    assert_int_equal(period_of("mem_load_retired.l3_miss", 100000), 10000);
    assert_int_equal(period_of("cycle_activity.stalls_l3_miss", 100000), 1000000);
    assert_int_equal(period_of("l1d_pend_miss.pending", 100000), 2000000);
    assert_int_equal(period_of("r1234", 100000), 2000000);
    assert_int_equal(period_of("cycles", 1000), 10000000);
}

static struct code_object *map(struct address_spaces *spaces, uint32_t pid, const char *path,
                               struct code_mapping code)
{
    struct sideband_record record = {.kind = RECORD_MMAP2, .pid = pid, .code = code};
    record.object = code_object_of_mapping(spaces->objects, &(struct mapping){.path = path}, 0);
    address_spaces_note(spaces, &record);
    return record.object;
}

static void assert_code_at(struct address_spaces *spaces, uint32_t pid, uint64_t address,
                           const struct code_object *object, uint64_t place)
{
    const struct code_place found = address_spaces_find(
        spaces, &(struct sideband_record){.pid = pid, .sample.address = address});
    assert_ptr_equal(found.object, object);
    assert_int_equal(found.place, place);
}

TEST(a_mapping_replaces_only_what_it_overlaps)
{
    struct code_objects objects = {.arena = &memory};
    struct address_spaces spaces = {.objects = &objects};
    const struct code_object *wide =
        map(&spaces, PARENT, "/wide", (struct code_mapping){1000, 900, 50});
    address_spaces_note(&spaces, &(struct sideband_record){
                                     .kind = RECORD_FORK, .pid = CHILD, .parent.pid = PARENT});
    const struct code_object *inner =
        map(&spaces, PARENT, "/inner", (struct code_mapping){1300, 100, 0});
    assert_code_at(&spaces, PARENT, 1299, wide, 349);
    assert_code_at(&spaces, PARENT, 1300, inner, 0);
    assert_code_at(&spaces, PARENT, 1400, wide, 450);
    assert_code_at(&spaces, PARENT, 1900, NULL, 0);
    assert_code_at(&spaces, CHILD, 1300, wide, 350);
    address_spaces_note(&spaces, &(struct sideband_record){.kind = RECORD_EXEC, .pid = CHILD});
    assert_code_at(&spaces, CHILD, 1300, NULL, 0);
    address_spaces_forget(&spaces);
}

TEST(only_the_earliest_mapping_shows_how_long_a_file_was_not_replaced)
{
    const uint64_t second = NS_PER_SECOND;
    const struct mapping mapping = {.path = "/program"};
    struct code_objects objects = {.arena = &memory, .start_ns = second};
    struct code_object *object = code_object_of_mapping(&objects, &mapping, 3 * second);
    assert_ptr_equal(code_object_of_mapping(&objects, &mapping, 2 * second), object);
    assert_int_equal(object->mapped_ns, 2 * second);
    code_object_note_use(object, 3 * second, 9 * second);
    assert_int_equal(object->replaceable_after_ns, second);
    code_object_note_use(object, 2 * second, 5 * second);
    assert_int_equal(object->replaceable_after_ns, 4900ULL * NS_PER_MS);
}

/* The event has a counter on each of two CPUs, and ran for a third of the time. */
TEST(multiplexed_rows_are_scaled_as_their_total_is)
{
    struct group_member member = {&(struct evsel){0}, .encoding.type = PERF_TYPE_HARDWARE};
    struct counter_target targets[] = {{.cpu = 0}, {.cpu = 1}};
    struct group group = {.members = {&member, 1, 1}, .targets = {targets, 2, 2}};
    const struct plan plan = {.groups = {&group, 1, 1}, .tasks = 1, .counter_slots = 2};
    const struct reading total[2 + TOOL_CLOCKS] = {
        {.value = 600007, .enabled_ns = 3000000000, .running_ns = 700000000},
        {.value = 400000, .enabled_ns = 3000000000, .running_ns = 300000000}};
    struct slot_sum sum = {.slots = {(size_t[]){0, 1}, 2, 2}, .pool = 2};
    struct row_spec row_spec = {
        .row = {.event = "cycles", .unit = ""}, .sums = &sum, .sum_count = 1};
    const struct aggregation aggregation = {{&row_spec, 1, 1}};
    struct report report = {.counts = aggregate_new_rows(&memory, &aggregation)};
    aggregate_rows(&aggregation, NULL, total, report.counts.items);

    uint64_t counts[] = {300000};
    struct profile profile;
    assert_true(profile_init(&profile, &memory, &plan));
    profile.columns.items[0].period = 1000;
    profile.columns.items[0].tasks = 1;
    APPEND(&memory, profile.functions, (struct function_counts){"a", "small", .counts = counts});
    function_rows_split(&profile, &plan, &aggregation, total, &report);

    assert_true(report.totals.items[0].value == 3000021);
    assert_int_equal(report.counts.count, 2);
    const struct row *small = &report.counts.items[0];
    assert_true(small->value == 900000 && small->status.code == STATUS_SCALED);
    assert_true(small->sampled->low > 700000 && small->sampled->low < 800000);
    assert_true(row_is_unattributed(&report.counts.items[1]));
    assert_true(report.counts.items[1].value == 2100021);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_is_wilsons),
        cmocka_unit_test(unseen_events_and_multiplexing_widen_an_interval),
        cmocka_unit_test(tasks_in_lockstep_widen_an_interval),
        cmocka_unit_test(only_an_event_that_is_known_to_be_rare_has_a_short_period),
        cmocka_unit_test(a_mapping_replaces_only_what_it_overlaps),
        cmocka_unit_test(only_the_earliest_mapping_shows_how_long_a_file_was_not_replaced),
        cmocka_unit_test(multiplexed_rows_are_scaled_as_their_total_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Intervals, from snapshots to a file, over a run much longer than a command-line test could be. */
#include "unit.h"

#include <malloc.h>
#include <string.h>

#include "format/format.h"
#include "print/output.h"
#include "result/intervals.h"

static size_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The heap's growth from the 1,000th interval to the last. */
static ptrdiff_t growth(const struct format *format, uint64_t ticks)
{
    size_t slot = 0;
    struct slot_sum sum = {.slots = {.items = &slot, .count = 1}};
    struct row_spec row_spec = {.row = {.event = "e", .unit = "", .note = "a note"}, .sums = &sum};
    const struct aggregation aggregation = {.row_specs = {.items = &row_spec, .count = 1}};
    const struct report report = {.interval_ns = NS_PER_MS};
    struct intervals intervals;
    struct output output;
    struct error error;
    struct reading reading = {0};
    size_t early = 0;
    intervals_init(&intervals, &memory, &aggregation, 1);
    assert_true(output_open(&output, &memory, (struct destination){.path = "/dev/null"}, &error));
    output.writer.terminal = true;
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        reading.value += tick % 7;
        reading.enabled_ns = reading.running_ns = tick * NS_PER_MS;
        intervals_add(&intervals, &reading, reading.enabled_ns, NS_PER_MS);
        format_interval(format, &output.writer, &report, &intervals.interval);
        assert_true(output_flush(&output, &error));
        early = tick == 1000 ? heap_in_use() : early;
    }
    const size_t late = heap_in_use();
    output_close(&output);
    return (ptrdiff_t)(late - early);
}

TEST(memory_after_100000_intervals_is_what_it_was_after_1000)
{
    static const struct format *const formats[] = {&table_format, &json_format, &csv_format,
                                                   &gnuplot_format};
    if (heap_in_use() == 0)
        skip(); /* a sanitizer's allocator keeps no such figure */
    /* Longer numbers may put one more small size in malloc's cache of freed blocks. */
    EACH (format, ROWS(formats))
        assert_in_range(growth(*format, 100000) + 512, 0, 1024);
}

TEST(a_scaled_total_is_the_sum_of_its_intervals)
{
    size_t slot = 0;
    struct slot_sum sum = {.slots = {.items = &slot, .count = 1}};
    struct row_spec row_spec = {.sums = &sum};
    const struct aggregation aggregation = {.row_specs = {.items = &row_spec, .count = 1}};
    struct reading readings[] = {{.value = 100, .running_ns = 10, .enabled_ns = 100},
                                 {.value = 190, .running_ns = 100, .enabled_ns = 200}};
    struct intervals intervals;
    struct row total;
    intervals_init(&intervals, &memory, &aggregation, 1);
    intervals_add(&intervals, &readings[0], 100, 100);
    assert_int_equal((int64_t)intervals.interval.counts.items->value, 1000);
    intervals_add(&intervals, &readings[1], 200, 100);
    assert_int_equal((int64_t)intervals.interval.counts.items->value, 100);
    intervals_settle(&intervals, &readings[1]);
    aggregate_rows(&aggregation, NULL, &readings[1], &total);
    assert_int_equal((int64_t)total.value, 1100); /* scaled as a whole, it would be 380 */
}

/* The text of the last tick, for a row that has these statuses in turn. */
static const char *last_tick(const struct format *format, struct row row, size_t scopes,
                             const enum status statuses[3], bool has_end)
{
    const struct report report = {.interval_ns = NS_PER_MS};
    struct row *rows = NEW(&memory, struct row, scopes);
    struct stream stream = {0};
    char *text = NULL;
    size_t length = 0;
    const struct writer writer = {open_memstream(&text, &length), &memory, .stream = &stream,
                                  .terminal = true, .is_rewritten = true};
    for (uint64_t tick = 0; tick < 3; tick++) {
        row.status = status_new(statuses[tick], statuses[tick] ? "why" : NULL);
        for (size_t cpu = 0; cpu < scopes; cpu++) {
            scope_set_number(&row.scope, SCOPE_CPU, (int64_t)cpu);
            rows[cpu] = row;
        }
        rewind(writer.file);
        format_interval(format, &writer, &report,
                        &(struct interval){(tick + 1) * NS_PER_MS, NS_PER_MS,
                                           .counts = {rows, scopes, scopes}});
    }
    if (has_end)
        format->write(&writer, &report);
    assert_int_equal(fclose(writer.file), 0);
    const char *copy = arena_slice(&memory, text, length);
    free(text);
    arena_free(&stream.arena);
    return copy;
}

TEST(a_running_total_that_lacks_an_interval_is_partial)
{
    const enum status gap[3] = {[1] = STATUS_NOT_COUNTED};
    struct row row = {.event = "e", .unit = "", .value = 10, .enabled_ns = NS_PER_MS};
    const char *waited = last_tick(&prometheus_format, row, 1, gap, false);
    assert_non_null(strstr(waited, "ctrstat_events_total{cpu=\"0\",event=\"e\"} 20\n"));
    assert_non_null(strstr(waited, "status=\"partial\""));
    row.enabled_ns = 0; /* counting was off */
    assert_non_null(
        strstr(last_tick(&prometheus_format, row, 1, gap, false), "status=\"counted\""));
}

TEST(a_sparkline_adds_the_scopes_of_a_count_and_not_those_of_a_ratio)
{
    const enum status gap[3] = {[1] = STATUS_NOT_COUNTED};
    struct row row = {.event = "e", .unit = "", .value = 3};
    assert_non_null(strstr(last_tick(&table_format, row, 4, gap, true), "█ █  e, peak 12.00\n"));
    row.is_ratio = true;
    assert_non_null(strstr(last_tick(&table_format, row, 4, gap, true), "█ █  e, peak 3.00\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scaled_total_is_the_sum_of_its_intervals),
        cmocka_unit_test(a_running_total_that_lacks_an_interval_is_partial),
        cmocka_unit_test(a_sparkline_adds_the_scopes_of_a_count_and_not_those_of_a_ratio),
        cmocka_unit_test(memory_after_100000_intervals_is_what_it_was_after_1000),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* The protocol for reading a counter from user space, against a page that the test scripts. */
#include "unit.h"

#include "lib/user_page.h"

static struct perf_event_mmap_page page;
static uint64_t registers[4];
static int interruptions;

/* An interruption moves the event to the next counter just after its register is read. */
static uint64_t read_register(uint32_t index)
{
    const uint64_t value = registers[(index - 1) % LENGTH(registers)];
    if (interruptions > 0) {
        interruptions--;
        page.lock += 2;
        page.index = (page.index + 1) % 5;
        page.offset += 1000;
        page.time_enabled += 7;
    }
    return value;
}

static const char *read_page(uint32_t index, uint16_t width, int64_t offset, bool is_allowed)
{
    struct user_reading reading;
    page = (struct perf_event_mmap_page){.index = index,
                                         .pmc_width = width,
                                         .offset = offset,
                                         .cap_user_rdpmc = is_allowed,
                                         .time_enabled = 50,
                                         .time_running = 50};
    return user_page_read(&page, read_register, &reading)
               ? TEXT("%ju waited %ju", (uintmax_t)reading.value, (uintmax_t)reading.waited_ns)
               : "syscall";
}

TEST(the_register_is_sign_extended_and_added_to_the_offset)
{
    registers[0] = 5;
    registers[1] = 0xfffffffffffe; /* -2 in 48 bits */
    registers[2] = 0x180000001;    /* -(2^31 - 1) in 32 bits, below one that is not the counter's */
    assert_string_equal(read_page(1, 48, 100, true), "105 waited 0");
    assert_string_equal(read_page(2, 48, 100, true), "98 waited 0");
    assert_string_equal(read_page(2, 64, 2, true), "281474976710656 waited 0");
    assert_string_equal(read_page(3, 32, 0x7fffffff + 9LL, true), "9 waited 0");
}

TEST(a_read_that_was_interrupted_is_made_again)
{
    registers[0] = 1;
    registers[1] = 20;
    registers[2] = 300;
    interruptions = 2;
    assert_string_equal(read_page(1, 48, 0, true), "2300 waited 14");
}

TEST(an_event_that_is_on_no_counter_needs_the_kernel)
{
    assert_string_equal(read_page(0, 48, 100, true), "syscall");
    assert_string_equal(read_page(1, 48, 100, false), "syscall");
    interruptions = 1;
    assert_string_equal(read_page(4, 48, 100, true), "syscall");
}

TEST(the_register_of_intels_top_down_shares_is_no_count)
{
    if (!PMC_NOT_A_COUNT)
        skip();
    registers[0] = 5;
    assert_string_equal(read_page((1 << 30) + 1, 48, 100, true), "105 waited 0");
    assert_string_equal(read_page((1 << 29) + 1, 48, 100, true), "syscall");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_register_is_sign_extended_and_added_to_the_offset),
        cmocka_unit_test(a_read_that_was_interrupted_is_made_again),
        cmocka_unit_test(the_register_of_intels_top_down_shares_is_no_count),
        cmocka_unit_test(an_event_that_is_on_no_counter_needs_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

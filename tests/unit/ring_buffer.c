/* Reading records from a ring buffer that is laid out as the kernel's are. */
#include "unit.h"

#include "counter/ring_buffer.h"

enum { DATA_BYTES = 64 };

static struct {
    struct perf_event_mmap_page page;
    char data[DATA_BYTES];
} ring;

struct record {
    struct perf_event_header header;
    uint64_t words[2];
};

static void put(uint64_t position, uint16_t size, uint64_t word)
{
    const struct record record = {{.size = size}, {word, word + 1}};
    ring.page.data_offset = sizeof ring.page;
    ring.page.data_size = DATA_BYTES;
    char bytes[sizeof record];
    memcpy(bytes, &record, sizeof record);
    for (size_t i = 0; i < sizeof bytes && i < (size ? size : sizeof record.header); i++)
        ring.data[(position + i) % DATA_BYTES] = bytes[i];
}

static const char *walk(struct ring_reader reader)
{
    const char *text = "";
    for (struct record record; ring_next(&reader, &record, sizeof record);)
        text = TEXT("%s%d,%d,%d ", text, (int)record.words[0], (int)record.words[1],
                    (int)ring_last_word(&reader));
    return TEXT("%s%s", text, reader.is_damaged ? "damaged" : "end");
}

TEST(a_record_may_wrap_around_the_end)
{
    put(48, 24, 10);
    put(72, 16, 20);
    ring.page.data_head = 88;
    assert_string_equal(walk(ring_read_from(&ring.page, 48)), "10,11,11 20,0,20 end");
}

TEST(a_record_of_no_size_ends_the_walk)
{
    put(0, 16, 10);
    put(16, 0, 0);
    ring.page.data_head = 32;
    assert_string_equal(walk(ring_read_from(&ring.page, 0)), "10,0,10 damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_may_wrap_around_the_end),
        cmocka_unit_test(a_record_of_no_size_ends_the_walk),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* The bit fields that a PMU's format files describe. */
#include "unit.h"

#include <inttypes.h>

#include "machine/format.h"

static const char *parsed(const char *text)
{
    struct field field;
    return field_parse(text, &field) ? TEXT("%zu %" PRIx64, field.word, field.mask) : "refused";
}

TEST(formats_give_a_word_and_a_mask)
{
    static const struct example examples[] = {
        {"config:0-7,32-35", "0 f000000ff"},
        {"config1:18\n", "1 40000"},
        {"config2:0-63", "2 ffffffffffffffff"},
        {"config3:63", "3 8000000000000000"},
        {"config4:0", "refused"},
        {"conf:0", "refused"},
        {"config", "refused"},
        {"config:", "refused"},
        {"config:60-64", "refused"},
        {"config:7-0", "refused"},
    };
    expect_examples(parsed, examples);
}

TEST(values_are_spread_over_their_bits_alone)
{
    static const struct {
        uint64_t mask, value, before, after;
    } rows[] = {
        {0xff00, 0x41, 0x2e, 0x412e},
        {0xff00, 0, 0xffffff, 0xff00ff},
        {0xf000000ff, 0x28f, 0, 0x20000008f}, /* AMD's event number is split like this */
        {0x15, 6, 0, 0x14},
        {UINT64_MAX, UINT64_MAX, 0, UINT64_MAX},
    };
    EACH (row, ROWS(rows)) {
        uint64_t config[CONFIG_WORDS] = {0, row->before};
        assert_true(field_store((struct field){1, row->mask}, row->value, config));
        assert_int_equal(config[1], row->after);
        assert_int_equal(config[0] | config[2] | config[3], 0);
    }
}

TEST(a_value_must_fit)
{
    uint64_t config[CONFIG_WORDS] = {0};
    assert_true(field_store((struct field){0, 0xf000000ff}, 0xfff, config));
    assert_false(field_store((struct field){0, 0xf000000ff}, 0x1000, config));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_give_a_word_and_a_mask),
        cmocka_unit_test(values_are_spread_over_their_bits_alone),
        cmocka_unit_test(a_value_must_fit),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* Numbers, lists and near misses in what users type. */
#include "unit.h"

#include <inttypes.h>

static const char *number(const char *text)
{
    uint64_t value = 0;
    return parse_number(text, &value) ? TEXT("%" PRIu64, value) : "refused";
}

static const char *hex(const char *text)
{
    uint64_t value = 0;
    return parse_hex(text, &value) ? TEXT("%" PRIu64, value) : "refused";
}

static const char *pieces(const char *text)
{
    const string_list list = text_split(&memory, text, ",\n");
    return text_join(&memory, list.items, list.count, "|");
}

static const char *nearest(const char *typed)
{
    static const char *const names[] = {"cs",           "cycles",          "branches",
                                        "page-fault",   "page-faults",     "flops",
                                        "dp_flops",     "FLOPS_SP",        "l2_mpki",
                                        "l2_bandwidth", "LLC-load-misses", "L1-dcache-loads",
                                        "PM_4FLOP_CMPL"};
    struct suggestion suggestion = {.typed = typed};
    EACH (name, ROWS(names))
        suggestion_offer(&suggestion, *name);
    return TEXT("%s", suggestion.best);
}

TEST(numbers_are_whole_and_fit_64_bits)
{
    static const struct example numbers[] = {
        {"010", "10"},
        {"0X1f", "31"},
        {"1f", "refused"},
        {"0x", "refused"},
        {"", "refused"},
        {"-1", "refused"},
        {"18446744073709551615", "18446744073709551615"},
        {"18446744073709551616", "refused"},
    };
    static const struct example hexes[] = {
        {"10", "16"}, {"0xC0", "192"}, {"1g", "refused"}, {"10000000000000000", "refused"}};
    expect_examples(number, numbers);
    expect_examples(hex, hexes);
}

TEST(pieces_are_trimmed_and_never_empty)
{
    static const struct example examples[] = {
        {"", ""}, {" ,\r\n", ""}, {" a b ,,c\r\n\r\nd,", "a b|c|d"}};
    expect_examples(pieces, examples);
}

TEST(only_a_near_name_is_suggested)
{
    static const struct example examples[] = {
        {"cycle", "cycles"},
        {"cylces", "cycles"},
        {"sc", "cs"},
        {"brunchez", "branches"},
        {"PAGE_FAULTS", "page-faults"},
        {"page.fault", "page-fault"},
        {"c", ""},
        {"", ""},
        {"bananas", ""},
    };
    expect_examples(nearest, examples);
    assert_string_equal(nearest(TEXT("%0500d", 0)), "");
}

TEST(another_quantity_is_never_suggested)
{
    static const struct example examples[] = {
        {"FLOPS_DP", ""},
        {"FLOPS_HP", ""},
        {"hp_flops", ""},
        {"l4_mpki", ""},
        {"bandwidth", ""},
        {"L2-load-misses", ""},
        {"LLC-store-misses", ""},
        {"L1-icache-loads", ""},
        {"PM_16FLOP_CMPL", ""},
        {"dpflops", "dp_flops"},
        {"l2_bandwith", "l2_bandwidth"},
        {"LLC-load-miss", "LLC-load-misses"},
        {"LLC-laod-mises", "LLC-load-misses"},
    };
    expect_examples(nearest, examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_whole_and_fit_64_bits),
        cmocka_unit_test(pieces_are_trimmed_and_never_empty),
        cmocka_unit_test(only_a_near_name_is_suggested),
        cmocka_unit_test(another_quantity_is_never_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* Numbers as text. */
#include "unit.h"

#include "print/number.h"

TEST(numbers_keep_their_digits)
{
    static const struct {
        value_t value;
        int decimals;
        const char *exact, *grouped;
    } rows[] = {
        {0, 0, "0", "0"},
        {999, 0, "999", "999"},
        {1000, 2, "1000", "1,000.00"},
        {-123456, 0, "-123456", "-123,456"},
        {999.996, 2, "999.996", "1,000.00"},
        {1234567.891, 2, "1234567.891", "1,234,567.89"},
        {0.00125, 5, "0.00125", "0.00125"},
        {INT64_MAX, 0, "9223372036854775807", "9,223,372,036,854,775,807"},
        {UINT64_MAX, 0, "18446744073709551615", "18,446,744,073,709,551,615"},
    };
    EACH (row, ROWS(rows)) {
        assert_string_equal(number_exact(&memory, row->value), row->exact);
        assert_string_equal(number_grouped(&memory, row->value, row->decimals), row->grouped);
    }
}

TEST(rates_get_a_prefix_and_a_few_digits)
{
    static const struct {
        value_t value;
        const char *wanted;
    } rows[] = {
        {0, "0"},        {999999, "1.00M"},    {0.00123, "0.0012"},
        {0.5, "0.500"},  {12.345678, "12.35"}, {999, "999.0"},
        {1000, "1.00K"}, {-2.5e6, "-2.50M"},   {3.21e9, "3.21G"},
        {4e12, "4.00T"}, {5e18, "5,000P"},
    };
    EACH (row, ROWS(rows)) {
        value_t value = row->value;
        const char *prefix = number_prefix(&value);
        assert_string_equal(
            TEXT("%s%s", number_grouped(&memory, value, number_decimals(value)), prefix),
            row->wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_digits),
        cmocka_unit_test(rates_get_a_prefix_and_a_few_digits),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

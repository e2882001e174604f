/* Reading and writing CPU lists. */
#include "unit.h"

#include "base/cpuset.h"

static const char *parsed_within(const char *text, const struct cpuset *online)
{
    struct cpuset set = {0};
    struct error error = {0};
    if (!cpuset_parse(&set, (struct source_location){.text = text}, online, &error))
        return refusal(&error);
    return TEXT("%d: %s", cpuset_count(&set), cpuset_text(&set, &memory));
}

static const char *parsed(const char *text)
{
    return parsed_within(text, NULL);
}

static const char *parsed_with_cpu_2_offline(const char *text)
{
    return parsed_within(text, &(struct cpuset){{0xb}});
}

TEST(lists_are_sorted_and_merged)
{
    static const struct example examples[] = {
        {"0", "1: 0"},
        {"8,2-3,0-2,8", "5: 0-3,8"},
        {"63,64,128,8191", "4: 63-64,128,8191"},
        {"0-8191", "8192: 0-8191"},
        {"010", "1: 10"},
        {"\xef\xbb\xbf 1 - 2 , 4\r\n", "3: 1-2,4"},
    };
    expect_examples(parsed, examples);
}

TEST(the_caret_points_at_the_bad_part)
{
    static const struct example examples[] = {
        {"", "@0 the CPU list has an empty part"},
        {"0,,1", "@2 the CPU list has an empty part"},
        {"0, 1x,2", "@3 '1x' is not a CPU number or range"},
        {"-1", "@0 '-1' is not a CPU number or range"},
        {"1-", "@0 '1-' is not a CPU number or range"},
        {"0,5-3", "@2 the CPU range '5-3' runs backwards"},
        {"8192", "@0 '8192' is past the highest CPU number, 8191"},
        {"0-4294967296", "@0 '0-4294967296' is past the highest CPU number, 8191"},
    };
    expect_examples(parsed, examples);
}

TEST(only_online_cpus_are_taken)
{
    static const struct example examples[] = {
        {"3,0-1", "3: 0-1,3"},
        {"0,1-3", "@2 CPU 2 of '1-3' is offline or does not exist"},
        {"4294967296", "@0 CPU 4294967296 of '4294967296' is offline or does not exist"},
    };
    expect_examples(parsed_with_cpu_2_offline, examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_sorted_and_merged),
        cmocka_unit_test(the_caret_points_at_the_bad_part),
        cmocka_unit_test(only_online_cpus_are_taken),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

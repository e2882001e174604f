/* Replays the fuzzers' corpus. A file named good-* must be taken, and any other refused. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "../fuzz/targets.h"
#include "sys/file.h"

TEST(each_parser_takes_the_good_inputs_and_refuses_the_bad)
{
    static uint8_t data[1 << 16];
    for (const struct target *target = targets; target < targets + target_count; target++) {
        const char *directory = TEXT("%s/tests/fuzz/corpus/%s", getenv("srcdir"), target->name);
        string_list names;
        assert_true(sys_list(&memory, "", directory, &names) && names.count > 1);
        EACH (name, names) {
            FILE *file = fopen(TEXT("%s/%s", directory, *name), "re");
            assert_non_null(file);
            const size_t size = fread(data, 1, sizeof data, file);
            (void)fclose(file);
            expect_text(TEXT("%s/%s", target->name, *name),
                        target_feed(target, data, size) ? "taken" : "refused",
                        text_starts_with_nocase(*name, "good-") ? "taken" : "refused");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_parser_takes_the_good_inputs_and_refuses_the_bad),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

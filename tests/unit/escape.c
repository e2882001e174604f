/* Making any bytes safe to show. */
#include "unit.h"

#include "print/escape.h"

TEST(each_mode_escapes_only_its_own)
{
    static const struct {
        const char *input, *json, *csv, *terminal;
    } rows[] = {
        {"é 漢,\"", "é 漢,\"", "é 漢,\"", "é 漢,\""},
        {"a\r\n", "a\r\n", "a\\x0d\n", "a\\x0d\\x0a"},
        {"\x1b[m\x7f", "\x1b[m\x7f", "\\x1b[m\\x7f", "\\x1b[m\\x7f"},
        {"\xc2\x9b", "\xc2\x9b", "\\xc2\\x9b", "\\xc2\\x9b"},
        {"\xe2\x80\xac", "\xe2\x80\xac", "\\xe2\\x80\\xac", "\\xe2\\x80\\xac"},
    };
    EACH (row, ROWS(rows)) {
        assert_string_equal(escape(&memory, row->input, ESCAPE_INVALID), row->json);
        assert_string_equal(escape(&memory, row->input, ESCAPE_BUT_NEWLINE), row->csv);
        assert_string_equal(escape(&memory, row->input, ESCAPE_CONTROLS), row->terminal);
    }
}

TEST(what_is_not_utf8_is_always_escaped)
{
    static const struct example examples[] = {
        {"é\xffé", "é\\xffé"},
        {"\xe6\xbc", "\\xe6\\xbc"},                   /* cut short */
        {"\xc0\xaf", "\\xc0\\xaf"},                   /* overlong */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past U+10FFFF */
    };
    EACH (row, ROWS(examples))
        for (enum escape_mode mode = ESCAPE_INVALID; mode <= ESCAPE_CONTROLS; mode++)
            assert_string_equal(escape(&memory, row->input, mode), row->wanted);
}

TEST(width_is_in_columns)
{
    assert_int_equal(text_width("µs"), 2);
    assert_int_equal(text_width("漢字"), 4);
    assert_int_equal(text_width("e\xcc\x81"), 1);
}

TEST(commands_are_quoted_for_a_shell)
{
    const char *words[] = {"ls", "-l", "", "a b", "it's", "$x"};
    assert_string_equal(escape_command(&memory, &(string_list){words, LENGTH(words), 0}),
                        "ls -l '' 'a b' 'it'\\''s' '$x'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_escapes_only_its_own),
        cmocka_unit_test(what_is_not_utf8_is_always_escaped),
        cmocka_unit_test(width_is_in_columns),
        cmocka_unit_test(commands_are_quoted_for_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

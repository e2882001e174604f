/* Fitting the names of functions into a column. */
#include "unit.h"

#include "print/escape.h"
#include "print/shorten.h"

#define VECTOR "std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >"

static const struct {
    const char *name;
    int width;
    const char *fitted;
} rows[] = {
    {"solve(int)", 10, "solve(int)"},
    {VECTOR "::resize(unsigned long)", 80,
     "std::vector<std::pair<...>, std::allocator<...> >::resize(unsigned long)"},
    {VECTOR "::resize(unsigned long)", 40, "std::vector<...>::resize(unsigned long)"},
    {VECTOR "::resize(unsigned long)", 30, "std::vector<...>::resize(...)"},
    {VECTOR "::resize(unsigned long) const", 24, "std::vector<...>::resize"},
    {VECTOR "::resize(unsigned long)", 22, "...vector<...>::resize"},
    {VECTOR "::resize(unsigned long)", 12, "...resize"},
    {VECTOR " make<" VECTOR " >(int)", 20, "make<...>"},
    {"void sort<" VECTOR " >(int)", 20, "void sort<...>(int)"},
    {"bool operator< <" VECTOR " >(int)", 26, "bool operator< <...>(int)"},
    {"Log::operator<<(" VECTOR ")", 20, "Log::operator<<(...)"},
    {"Box<" VECTOR " >::operator->()", 24, "Box<...>::operator->()"},
    {"Hash::operator()(" VECTOR ")", 21, "Hash::operator()(...)"},
    {"some::memory::Pool::operator new(unsigned long)", 16, "...operator new"},
    {"(anonymous namespace)::scan(" VECTOR ")", 32, "(anonymous namespace)::scan(...)"},
    {"(anonymous namespace)::scan(int)", 20, "...scan"},
    {"app::run(int)::{lambda(long)#2}::operator()(long) const", 19, "...run::{lambda#2}"},
    {"<alloc::vec::Vec<T, Allocator> as core::Drop>::drop", 44,
     "<alloc::vec::Vec<...> as core::Drop>::drop"},
    {"__memmove_avx512_unaligned_erms", 18, "__memmove_..._erms"},
    {"JS:*render /home/app/view.js:10:3", 24, "JS:*render /ho...js:10:3"},
    {"漢字漢字漢字漢字", 13, "漢字...字"},
    {"a\x1b[m", 20, "a\\x1b[m"},
};

TEST(a_name_loses_its_least_telling_parts_first)
{
    EACH (row, ROWS(rows))
        assert_string_equal(function_name_fit(&memory, row->name, row->width), row->fitted);
}

/* Cutting a name short also unbalances its brackets and splits its characters. */
TEST(any_name_fits_any_width)
{
    EACH (row, ROWS(rows))
        for (size_t length = 0; length <= strlen(row->name); length++)
            for (int width = 8; width < 48; width += 3) {
                const char *name = arena_slice(&memory, row->name, length);
                const char *fitted = function_name_fit(&memory, name, width);
                assert_in_range(text_width(fitted), 0, width);
                assert_string_equal(escape(&memory, fitted, ESCAPE_CONTROLS), fitted);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_loses_its_least_telling_parts_first),
        cmocka_unit_test(any_name_fits_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* Names for addresses: this program's own ELF file, JIT maps, kallsyms, and clones' names. */
#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbol/function_name.h"
#include "symbol/jit_map.h"
#include "symbol/kallsyms.h"
#include "symbol/object.h"

static char path[] = "/tmp/ctrstat-symbols.XXXXXX";
static int fd;

static int make_file(void **state __attribute__((unused)))
{
    fd = mkostemp(path, O_CLOEXEC);
    return fd < 0;
}

static int remove_file(void **state)
{
    close(fd);
    unlink(path);
    return free_memory(state);
}

static void write_file(const char *text)
{
    assert_int_equal(ftruncate(fd, 0), 0);
    assert_int_equal(pwrite(fd, text, strlen(text), 0), strlen(text));
}

static struct stat copy_own_program(void)
{
    struct stat status;
    const int own = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    assert_int_equal(fstat(own, &status), 0);
    write_file("");
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    assert_int_equal(sendfile(fd, own, NULL, (size_t)status.st_size), status.st_size);
    close(own);
    assert_int_equal(fstat(fd, &status), 0);
    return status;
}

static const char *name_at(const symbol_table *table, uint64_t address)
{
    const struct symbol *symbol = symbol_at(table, address);
    return symbol ? symbol->name : "none";
}

static const char *function_name(const char *symbol)
{
    return strip_clone_suffixes(&memory, demangle(&memory, symbol));
}

TEST(a_clone_has_the_name_of_its_function)
{
    static const struct example examples[] = {
        {"solve.constprop.0", "solve"},
        {"solve.part.0.isra.12.cold", "solve"},
        {"solve.llvm.1234567890123456789", "solve"},
        {"solve._omp_fn.0", "solve._omp_fn.0"},
        {"solve._omp_fn.0.cold", "solve._omp_fn.0"},
        {"sha256", "sha256"},
        {"f", "f"},
        {".cold", ".cold"},
        {"_ZN4grid5solveEi", "grid::solve(int)"},
        {"_ZN4grid5solveEi.constprop.0.isra.0", "grid::solve(int)"},
        {"_ZN4grid5solveEi._omp_fn.1", "grid::solve(int) [clone ._omp_fn.1]"},
        {"grid::solve(int) [clone .part.0] [clone .cold]", "grid::solve(int)"},
        {"grid::operator[]", "grid::operator[]"},
        {"_ZN4grid5solve17h0123456789abcdefE", "grid::solve"},
        {"_Z!", "_Z!"},
    };
    expect_examples(function_name, examples);
}

TEST(an_address_outside_every_symbol_has_no_name)
{
    struct symbol symbols[] = {
        {.start = 100, .size = 50, .name = "__outer", .binding = SYMBOL_GLOBAL},
        {.start = 100, .size = 50, .name = "outer", .binding = SYMBOL_GLOBAL},
        {.start = 100, .size = 50, .name = "outer_alias", .binding = SYMBOL_WEAK},
        {.start = 110, .size = 5, .name = "inner"},
    };
    const symbol_table table = {symbols, LENGTH(symbols), LENGTH(symbols)};
    symbol_table_sort(&table);
    assert_string_equal(name_at(&table, 99), "none");
    assert_string_equal(name_at(&table, 100), "outer");
    assert_string_equal(name_at(&table, 114), "inner");
    assert_string_equal(name_at(&table, 115), "outer");
    assert_string_equal(name_at(&table, 150), "none");
}

TEST(a_function_is_found_by_its_offset_in_the_file)
{
    const struct mapped_file mapped = {.path = "/proc/self/exe"};
    const struct object object = object_load(&memory, &mapped, ELF_FUNCTIONS_AND_VARIABLES);
    assert_null(object.problem);
    const struct symbol *function =
        FIND(symbol, object.elf.functions, strcmp(symbol->name, "make_file") == 0);
    const struct symbol *variable =
        FIND(symbol, object.elf.variables, strcmp(symbol->name, "path") == 0);
    const struct segment *text = FIND(segment, object.elf.segments, segment->is_executable);
    assert_true(function && variable && text);
    assert_int_equal(variable->start - function->start, (uintptr_t)path - (uintptr_t)make_file);
    assert_ptr_equal(object_function_at(&object, function->start - text->address + text->offset),
                     function);
}

static const char *problem_of(struct mapped_file mapped)
{
    mapped.path = path;
    const struct object object = object_load(&memory, &mapped, ELF_FUNCTIONS);
    assert_true(!object.problem == (object.elf.functions.count > 0));
    return object.problem ? object.problem + strlen(TEXT("'%s' ", path)) : "none";
}

TEST(a_file_that_is_not_the_mapped_one_gives_no_names)
{
    static const char replaced[] = "was replaced or changed after it was loaded";
    const struct stat status = copy_own_program();
    const struct timespec earlier = {.tv_sec = status.st_ctime - 1};
    assert_string_equal(
        problem_of((struct mapped_file){.inode = status.st_ino, .mapped_at = status.st_ctim}),
        "none");
    assert_string_equal(problem_of((struct mapped_file){.inode = status.st_ino + 1}), replaced);
    assert_string_equal(problem_of((struct mapped_file){.mapped_at = earlier}), replaced);
    assert_non_null(strstr(
        problem_of((struct mapped_file){.mapped_at = status.st_ctim, .replaceable_after = earlier}),
        "may have been replaced"));
    assert_string_equal(problem_of((struct mapped_file){.build_id = "0123"}), replaced);
    write_file("#!/bin/sh\n");
    assert_string_equal(problem_of((struct mapped_file){0}), "is not an ELF file");
}

/* A file with no name is judged by its modification time, which a test can set. */
TEST(a_time_in_whole_seconds_may_be_that_of_a_later_replacement)
{
    const struct stat status = copy_own_program();
    const int copy = memfd_create("program", MFD_CLOEXEC);
    assert_int_equal(sendfile(copy, fd, &(off_t){0}, (size_t)status.st_size), status.st_size);
    assert_int_equal(futimens(copy, (struct timespec[]){{1000, 0}, {1000, 0}}), 0);
    struct mapped_file mapped = {.path = TEXT("/proc/self/fd/%d", copy),
                                 .mapped_at = {1000, 500},
                                 .replaceable_after = {1000, 400}};
    assert_non_null(object_load(&memory, &mapped, ELF_FUNCTIONS).problem);
    mapped.replaceable_after.tv_sec = 1002;
    assert_null(object_load(&memory, &mapped, ELF_FUNCTIONS).problem);
    close(copy);
}

TEST(a_jit_map_names_only_what_is_unambiguous)
{
    write_file("1000 10 JS:*solve app.js:1:2\r\n"
               "0x1008 0x10 JS:*solve app.js:1:2\n"
               "2000 20 first\n"
               "2010 20 second\n"
               "not a line\n"
               "3000 10 unfinis");
    const symbol_table table = jit_map_read(&memory, path, geteuid(), 0);
    assert_int_equal(table.count, 1);
    assert_string_equal(name_at(&table, 0x1017), "JS:*solve app.js:1:2");
    assert_int_equal(jit_map_read(&memory, path, geteuid(), time(NULL) + 60).count, 0);
}

TEST(a_kernel_function_ends_at_the_next_symbol)
{
    write_file("0000000000000000 A fixed_percpu_data\n"
               "ffffffff81000000 T _stext\n"
               "ffffffff81000000 T startup\n"
               "ffffffff81000100 t helper\n"
               "ffffffff81000200 D some_data\n"
               "ffffffff81000300 T _etext\n"
               "ffffffffc0000100 t second\t[module]\n"
               "ffffffffc0000000 t first\t[module]\n");
    const symbol_table all = kallsyms_read(&memory, path, 0xffffffff81000000, UINT64_MAX);
    assert_string_equal(name_at(&all, 0xffffffff810000ff), "startup");
    assert_string_equal(name_at(&all, 0xffffffff81000100), "helper");
    assert_string_equal(name_at(&all, 0xffffffff81000200), "none");
    assert_string_equal(name_at(&all, 0xffffffff81000300), "none");
    assert_string_equal(name_at(&all, 0xffffffffc0000010), "first");
    assert_int_equal(kallsyms_read(&memory, path, 0xffffffff81000000, 0xffffffff81000010).count, 2);
    write_file("0000000000000000 T _stext\n0000000000000000 T startup\n");
    assert_int_equal(kallsyms_read(&memory, path, 0, UINT64_MAX).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_has_the_name_of_its_function),
        cmocka_unit_test(an_address_outside_every_symbol_has_no_name),
        cmocka_unit_test(a_function_is_found_by_its_offset_in_the_file),
        cmocka_unit_test(a_file_that_is_not_the_mapped_one_gives_no_names),
        cmocka_unit_test(a_time_in_whole_seconds_may_be_that_of_a_later_replacement),
        cmocka_unit_test(a_jit_map_names_only_what_is_unambiguous),
        cmocka_unit_test(a_kernel_function_ends_at_the_next_symbol),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}

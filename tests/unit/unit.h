/* What every unit test shares: cmocka, an arena, and a comparison that names the failing row. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#undef fail /* base/error.h has its own, so cmocka's fail_msg cannot be used either */

#include "base/text.h"

static struct arena memory;

#define TEST(name) static void name(void **state __attribute__((unused)))
#define TEXT(...) arena_printf(&memory, __VA_ARGS__)
/* A C array in the shape that EACH takes. */
#define ROWS(table) ((ARRAY((table)[0])){.items = (table), .count = LENGTH(table)})

#define expect_text(input, got, wanted) \
    assert_string_equal(TEXT("%s => %s", input, got), TEXT("%s => %s", input, wanted))

/* For a table of struct example. */
#define expect_examples(function, table) \
    EACH (row, ROWS(table))              \
    expect_text(row->input, function(row->input), row->wanted)

struct example {
    const char *input, *wanted;
};

static inline int free_memory(void **state __attribute__((unused)))
{
    arena_free(&memory);
    return 0;
}

/* An error with the offset of its caret. */
static inline const char *refusal(const struct error *error)
{
    return TEXT("@%zu %s", error->location.offset, error->message);
}

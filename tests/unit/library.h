/* What the tests of libctrstat share: variables to watch, and sets that count them. */
#pragma once

#include "unit.h"

#include "ctrstat.h"

#define OPTIONS(...) (&(struct ctr_options){.size = sizeof(struct ctr_options), __VA_ARGS__})

static volatile uint64_t variables[8] __attribute__((aligned(64)));

static inline void write_to(size_t variable, int times)
{
    for (int i = 0; i < times; i++)
        variables[variable] = 1;
}

static inline const char *watch(size_t variable)
{
    return TEXT("mem:%#jx/8:w:u", (uintmax_t)(uintptr_t)&variables[variable]);
}

static inline ctr_set *set_of(const char *events, const struct ctr_options *options)
{
    ctr_set *set = NULL;
    if (ctr_query(watch(0), options) < 0)
        skip();
    assert_int_equal(ctr_create(&set, options), 0);
    expect_text(events, ctr_add(set, events) > 0 ? "added" : ctr_error(), "added");
    return set;
}

static inline struct ctr_value value_at(ctr_set *set, int index)
{
    struct ctr_value values[8];
    assert_true(ctr_read(set, values, LENGTH(values)) > index);
    return values[index];
}

static inline int64_t count_at(ctr_set *set, int index)
{
    const struct ctr_value value = value_at(set, index);
    assert_int_equal(value.status, CTR_COUNTED);
    assert_null(value.reason);
    assert_true(value.value == (double)value.count && value.share == 1);
    return value.count;
}

static inline void expect_failure(int result, int code, const char *words)
{
    assert_int_equal(result, -code);
    expect_text(ctr_error(), strstr(ctr_error(), words) ? words : "", words);
}

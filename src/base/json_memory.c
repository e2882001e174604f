#include "base/json_memory.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

/* jansson takes 1 KiB of text at a time, of which it can make some 70 KiB of values. */
static max_align_t reserve[(128 << 10) / sizeof(max_align_t)];
static size_t reserve_used;

static json_malloc_t usual_malloc;
static json_free_t usual_free;
static bool is_out;
/* The library shares jansson with its program, whose other threads must not get the reserve. */
static __thread bool is_loader;

static void *watched_malloc(size_t size)
{
    void *memory = usual_malloc(size);
    if (memory || !is_loader)
        return memory;
    is_out = true;
    if (size > sizeof reserve - reserve_used * sizeof *reserve)
        return NULL;
    memory = &reserve[reserve_used];
    reserve_used += howmany(size, sizeof *reserve);
    return memory;
}

static void watched_free(void *memory)
{
    if ((uintptr_t)memory - (uintptr_t)reserve >= sizeof reserve)
        usual_free(memory);
}

void json_memory_watch(void)
{
    is_loader = true;
    is_out = false;
    reserve_used = 0;
    json_get_alloc_funcs(&usual_malloc, &usual_free);
    json_set_alloc_funcs(watched_malloc, watched_free);
}

bool json_memory_is_out(void)
{
    return is_out;
}

bool json_memory_settle(json_t *loaded)
{
    if (is_out)
        json_decref(loaded);
    json_set_alloc_funcs(usual_malloc, usual_free);
    is_loader = false;
    return !is_out;
}

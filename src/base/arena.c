#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation gets a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 2048 }; /* small, so that a short run touches few pages */
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static __thread bool any_failed;

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
    const size_t size = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    /* A block for one large item is linked second, so that the current block keeps filling. */
    struct arena_block **link =
        arena->blocks && size == needed ? &arena->blocks->next : &arena->blocks;
    *block = (struct arena_block){.next = *link, .size = size};
    *link = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    const size_t unit = alignof(max_align_t);
    struct arena_block *block = NULL;
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2) {
        bytes = (bytes + unit - 1) / unit * unit;
        block = arena->blocks;
        if (!block || block->size - block->used < bytes)
            block = add_block(arena, bytes);
    }
    if (!block) {
        arena_fail(arena);
        return NULL;
    }
    char *start = block->bytes + block->used;
    block->used += bytes;
    return memset(start, 0, bytes);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    arena->failed = false;
}

void arena_fail(struct arena *arena)
{
    arena->failed = any_failed = true;
}

bool arena_ok(const struct arena *arena, struct error *error)
{
    return !arena->failed || fail_memory(error);
}

bool arenas_have_failed(void)
{
    const bool answer = any_failed;
    any_failed = false;
    return answer;
}

const char *arena_slice(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : "";
}

const char *arena_copy(struct arena *arena, const char *text)
{
    return arena_slice(arena, text, strlen(text));
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char start[128];
    va_list again;
    va_copy(again, args);
    const int length = vsnprintf(start, sizeof start, format, args);
    char *text = arena_alloc(arena, length < 0 ? SIZE_MAX : (size_t)length + 1, 1);
    if (text && (size_t)length < sizeof start)
        memcpy(text, start, (size_t)length);
    else if (text)
        (void)vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text ? text : "";
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    const size_t wanted = count ? 2 * count : 1;
    void *larger = arena_alloc(arena, wanted, size);
    if (!larger)
        return items;
    *capacity = wanted;
    return count ? memcpy(larger, items, count * size) : larger;
}

void *arena_grow_in_place(struct arena *arena, void *items, size_t count, size_t *capacity,
                          size_t size)
{
    if (count < *capacity || count * size <= BLOCK_SIZE)
        return arena_grow(arena, items, count, capacity, size);
    /* An array of this size has a block of its own. */
    struct arena_block **link = &arena->blocks;
    while ((*link)->bytes != items)
        link = &(*link)->next;
    const size_t wanted = count + count / 2 + 1;
    struct arena_block *block = realloc(*link, sizeof *block + wanted * size);
    if (!block) {
        arena_fail(arena);
        return items;
    }
    block->used = block->size = wanted * size;
    *link = block;
    *capacity = wanted;
    return block->bytes;
}

const char *arena_keep(struct arena *arena, const char *text, const char *earlier)
{
    if (!text)
        return NULL;
    return earlier && strcmp(text, earlier) == 0 ? earlier : arena_copy(arena, text);
}

/* FNV-1a, a quick hash that is no defence against an adversary. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Continues a hash with more bytes. */
static inline uint64_t hash_more(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static inline uint64_t hash_of(const void *bytes, size_t count)
{
    return hash_more(0xcbf29ce484222325, bytes, count);
}

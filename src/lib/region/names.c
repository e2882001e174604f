#include "lib/region/names.h"

#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SEGMENTS = 4,
    BUCKET_BITS = 13,
    BUCKETS = 1 << BUCKET_BITS,
    MOST_HANDLES = 1 << 20, /* more than there is room for records */
};

struct address_range {
    uintptr_t first, end;
};

struct handle {
    const struct handle *next;
    size_t length;
    char name[];
};

struct bucket {
    _Atomic(const struct handle *) first;
};

static struct address_range constants[MOST_SEGMENTS];
static _Atomic(struct bucket *) buckets;
static atomic_size_t handle_count;

/* Notes the read-only segments of the main program only, as a library can be unloaded. */
static int note_constants(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    for (size_t i = 0, count = 0; i < info->dlpi_phnum && count < MOST_SEGMENTS; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t first = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            constants[count++] = (struct address_range){first, first + segment->p_memsz};
    }
    return 1;
}

bool names_init(void)
{
    dl_iterate_phdr(note_constants, NULL);
    struct bucket *table = malloc(BUCKETS * sizeof *table);
    if (!table)
        return false;
    /* This faults the pages in, so that no region is charged with them. */
    explicit_bzero(table, BUCKETS * sizeof *table);
    buckets = table;
    return true;
}

/* A binding looks a name up at every mark, so this takes a word at a time, unlike hash_of(). */
static inline size_t bucket_of(const char *name, size_t length)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = length;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)name[i];
    } else {
        for (size_t i = 0; i < length - sizeof word; i += sizeof word) {
            memcpy(&word, name + i, sizeof word);
            hash = (hash ^ word) * golden_ratio;
            hash ^= hash >> 32;
        }
        memcpy(&word, name + length - sizeof word, sizeof word);
    }
    return (hash ^ word) * golden_ratio >> (64 - BUCKET_BITS);
}

static inline const char *find_from(const struct handle *handle, const char *name, size_t length)
{
    for (; handle; handle = handle->next)
        if (handle->length == length && memcmp(handle->name, name, length) == 0)
            return handle->name;
    return NULL;
}

const char *names_find_handle(const char *name, size_t length)
{
    struct bucket *table = buckets;
    return table ? find_from(table[bucket_of(name, length)].first, name, length) : NULL;
}

const char *names_add_handle(const char *name, size_t length)
{
    struct handle *handle =
        handle_count++ < MOST_HANDLES ? malloc(sizeof *handle + length + 1) : NULL;
    if (!handle)
        return NULL;
    handle->length = length;
    memcpy(handle->name, name, length);
    handle->name[length] = '\0';
    _Atomic(const struct handle *) *head = &buckets[bucket_of(name, length)].first;
    handle->next = *head;
    do {
        const char *rival = find_from(handle->next, name, length);
        if (rival) {
            free(handle);
            return rival;
        }
    } while (!atomic_compare_exchange_strong(head, &handle->next, handle));
    return handle->name;
}

bool name_is_constant(const char *name)
{
    for (size_t i = 0; i < MOST_SEGMENTS; i++)
        if ((uintptr_t)name >= constants[i].first && (uintptr_t)name < constants[i].end)
            return true;
    return handle_count && names_find_handle(name, strlen(name)) == name;
}

#include "tally.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "shim.h"

enum { FIRST_SLOTS = 256 };

/* A hash table by handle, at most half full. Its capacity is a power of 2, or 0 before first use.
 */
struct table {
    struct tally *slots;
    size_t capacity, used;
};

static THREAD_LOCAL struct table table;
static pthread_key_t thread_key;
static bool has_key;

static void forget_table(void)
{
    if (table.slots)
        munmap(table.slots, table.capacity * sizeof *table.slots);
    table = (struct table){0};
}

static void end_thread(void *unused)
{
    (void)unused;
    forget_table();
}

/* A forked child starts with no open region and no calls, as it does in libctrstat. */
static void register_handlers(void)
{
    has_key = pthread_key_create(&thread_key, end_thread) == 0;
    pthread_atfork(NULL, NULL, forget_table);
}

static inline struct tally *slot_for(const struct table *within, const char *handle)
{
    const size_t mask = within->capacity - 1;
    size_t index = (size_t)((uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (within->slots[index].handle != handle && within->slots[index].handle)
        index = (index + 1) & mask;
    return &within->slots[index];
}

/* The pages are faulted in now, or a later region's first use of one would count in its parent. */
static bool grow(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
    struct table larger = {.capacity = table.capacity ? 2 * table.capacity : FIRST_SLOTS,
                           .used = table.used};
    larger.slots = mmap(NULL, larger.capacity * sizeof *larger.slots, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (larger.slots == MAP_FAILED)
        return false;
    for (size_t i = 0; i < table.capacity; i++)
        if (table.slots[i].handle)
            *slot_for(&larger, table.slots[i].handle) = table.slots[i];
    forget_table();
    table = larger;
    if (has_key)
        pthread_setspecific(thread_key, &table);
    return true;
}

static __attribute__((noinline)) struct tally *add(const char *handle)
{
    const int programs_errno = errno;
    const bool has_room = 2 * table.used < table.capacity || grow();
    errno = programs_errno;
    if (!has_room)
        return NULL;
    struct tally *tally = slot_for(&table, handle);
    tally->handle = handle;
    table.used++;
    return tally;
}

struct tally *tally_of(const char *handle)
{
    if (!handle)
        return NULL;
    struct tally *tally = table.capacity ? slot_for(&table, handle) : NULL;
    return tally && tally->handle ? tally : add(handle);
}

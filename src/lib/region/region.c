/* ctr_region_begin() and ctr_region_end(): names, nesting, and the life of a thread's ledger. */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ctrstat.h"
#include "lib/last_error.h"
#include "lib/region/thread.h"

#undef ctr_region_begin
#undef ctr_region_end

int ctr_regions_idle;
static const char *obstacle;
static struct notice notice;
static pthread_key_t ending;
static __thread struct ledger *own __attribute__((tls_model("initial-exec"))); /* with no call */

static void end_thread(void *ledger)
{
    own = NULL;
    ledger_free(ledger, true);
}

/* The counters, the records and the open regions are the parent's. */
static void in_child(void)
{
    if (own)
        ledger_free(own, false);
    own = NULL;
    pthread_setspecific(ending, NULL);
}

static void look_for_ctrstat(void)
{
    const char *address = secure_getenv(BOARD_VARIABLE);
    if (!address || !*address) {
        __atomic_store_n(&ctr_regions_idle, true, __ATOMIC_RELAXED);
        return;
    }
    obstacle = notice_find(&notice, address);
    if (!obstacle &&
        (pthread_key_create(&ending, end_thread) != 0 || pthread_atfork(NULL, NULL, in_child) != 0))
        obstacle = "out of memory or of thread-specific keys";
}

static int refuse(enum trouble trouble, const char *name, int result)
{
    notice_trouble(&notice, trouble, name);
    return result;
}

/* Returns 1 under ctrstat, 0 alone, or -errno. */
static int check_call(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_ctrstat);
    if (__atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED))
        return 0;
    if (obstacle)
        return failure(ENOTCONN, "regions can't be counted: %s", obstacle);
    if (!name || !*name)
        return refuse(TROUBLE_NAME, name, failure(EINVAL, "a region needs a name"));
    if (strnlen(name, REGION_NAME_SIZE) == REGION_NAME_SIZE)
        return refuse(
            TROUBLE_NAME, name,
            failure(ENAMETOOLONG, "a region's name has at most %d bytes", REGION_NAME_SIZE - 1));
    return 1;
}

struct extent {
    uintptr_t first, end;
};

enum { MOST_CONSTANTS = 4 };

static struct extent constants[MOST_CONSTANTS];

/* Only the program's own, which comes first: a library's can be unloaded. */
static int note_constants(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    for (size_t i = 0, count = 0; i < info->dlpi_phnum && count < MOST_CONSTANTS; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t first = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            constants[count++] = (struct extent){first, first + segment->p_memsz};
    }
    return 1;
}

static void find_constants(void)
{
    dl_iterate_phdr(note_constants, NULL);
}

static bool is_literal(const char *name)
{
    for (size_t i = 0; i < MOST_CONSTANTS; i++)
        if ((uintptr_t)name >= constants[i].first && (uintptr_t)name < constants[i].end)
            return true;
    return false;
}

static bool begin_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_constants);
    own = ledger_make(&notice);
    if (own && pthread_setspecific(ending, own) != 0)
        end_thread(own);
    return own != NULL;
}

static inline struct region **recent(struct ledger *ledger, const char *name)
{
    return &ledger->recent[((uintptr_t)name ^ (uintptr_t)name >> 6) % LEDGER_RECENT];
}

static int nest_too_deep(struct ledger *ledger, struct region *region)
{
    /* Were this refused, its end would be taken for that of the call around it. */
    if (region == *ledger->top) {
        region->depth++;
        ledger->excess++;
        return 0;
    }
    if (!region->depth)
        region->record->was_refused = true;
    return refuse(TROUBLE_DEPTH, region->name,
                  failure(EOVERFLOW, "regions nest at most %d deep", REGION_DEPTH));
}

static int begin_by_name(const char *name)
{
    const int result = check_call(name);
    if (result <= 0)
        return result;
    struct region *region = NULL;
    if ((!own && !begin_thread()) ||
        (!(region = ledger_find(own, name)) && !(region = ledger_add(own, name))))
        return refuse(TROUBLE_ROOM, name,
                      failure(ENOMEM, "there is no room for the region '%s' in this thread", name));
    struct ledger *ledger = own;
    if (is_literal(name)) {
        region->literal = name;
        *recent(ledger, name) = region;
    }
    if (ledger->top == &ledger->stack[REGION_DEPTH])
        return nest_too_deep(ledger, region);
    *++ledger->top = region;
    if (region->depth++ == 0) {
        ledger_publish(region);
        meter_read(&ledger->meter, region->start);
    }
    return 0;
}

static int end_by_name(const char *name)
{
    struct ledger *ledger = own;
    struct region *region = ledger ? *ledger->top : NULL;
    if (!region || !region->depth || !name || strcmp(region->name, name) != 0) {
        const int result = check_call(name);
        if (result <= 0)
            return result;
        return refuse(
            TROUBLE_UNBALANCED, name,
            region && region->depth
                ? failure(EINVAL, "'%s' can't end, as this thread's innermost region is '%s'", name,
                          region->name)
                : failure(EINVAL, "'%s' can't end, as this thread is in no region", name));
    }
    if (--region->depth == 0) {
        meter_read(&ledger->meter, ledger->now);
        ledger_settle(ledger, region);
    }
    if (ledger->excess)
        ledger->excess--;
    else
        ledger->top--;
    return 0;
}

/* A region may stand between a call and the test of its errno. */
static __attribute__((noinline)) int slowly(const char *name, int (*step)(const char *name))
{
    const int programs = errno;
    const int result = step(name);
    errno = programs;
    return result;
}

static __attribute__((noinline)) int start_slowly(struct ledger *ledger, struct region *region)
{
    const int programs = errno;
    meter_read(&ledger->meter, region->start);
    errno = programs;
    return 0;
}

/* The short ways are for a literal that was seen before, and counters that user space can read. */
int ctr_region_begin(const char *name)
{
    struct ledger *ledger = own;
    if (!ledger)
        return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED) ? 0
                                                                    : slowly(name, begin_by_name);
    struct region *region = *recent(ledger, name);
    if (region->literal != name || region->depth || ledger->top == &ledger->stack[REGION_DEPTH])
        return slowly(name, begin_by_name);
    *++ledger->top = region;
    region->depth = 1;
    ledger_publish(region);
    const struct meter *meter = &ledger->meter;
    const size_t count = ledger->plain;
    const bool has_read = count == 2 ? meter_read_registers(meter, 2, region->start)
                                     : count && meter_read_registers(meter, count, region->start);
    return has_read ? 0 : start_slowly(ledger, region);
}

/* Its one array is never indexed by the caller, and a canary would cost every call, idle or not. */
__attribute__((no_stack_protector)) int ctr_region_end(const char *name)
{
    struct ledger *ledger = own;
    if (!ledger)
        return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED) ? 0 : slowly(name, end_by_name);
    struct region *region = *ledger->top;
    if (region->literal != name || region->depth != 1)
        return slowly(name, end_by_name);
    struct mark pair[2]; /* the most common case stays in registers */
    const size_t count = ledger->plain;
    if (!(count == 2 ? ledger_end_plain(ledger, region, 2, pair)
                     : count && ledger_end_plain(ledger, region, count, ledger->now)))
        return slowly(name, end_by_name);
    region->depth = 0;
    ledger->top--;
    return 0;
}

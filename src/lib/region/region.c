/* ctr_region_begin() and ctr_region_end(): names, nesting, and each thread's state. */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ctrstat.h"
#include "lib/last_error.h"
#include "lib/region/shm_find.h"
#include "lib/region/thread.h"

#undef ctr_region_begin
#undef ctr_region_end

int ctr_regions_idle;
static const char *attach_error;
static struct shm_client client;
static pthread_key_t thread_key;
static __thread struct region_thread *this_region_thread
    __attribute__((tls_model("initial-exec"))); /* avoids a call to __tls_get_addr() */

static void forget_thread(enum counters_held held)
{
    if (this_region_thread)
        region_thread_free(this_region_thread, held);
    this_region_thread = NULL;
    pthread_setspecific(thread_key, NULL);
}

/* The counters, the records and the open regions are the parent's. */
static void in_child(void)
{
    forget_thread(HELD_DESCRIPTORS);
}

/* After _Fork() no handler has run, and the program may since have reused the descriptors. */
static struct region_thread *current_thread(void)
{
    if (this_region_thread && !*this_region_thread->is_ours)
        forget_thread(HELD_NOTHING);
    return this_region_thread;
}

static void end_thread(void *unused)
{
    (void)unused;
    if (current_thread())
        forget_thread(HELD_ALL);
}

struct address_range {
    uintptr_t first, end;
};

enum { MOST_CONSTANTS = 4 };

static struct address_range constants[MOST_CONSTANTS];

/* Notes the read-only segments of the main program only, as a library can be unloaded. */
static int note_constants(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    for (size_t i = 0, count = 0; i < info->dlpi_phnum && count < MOST_CONSTANTS; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t first = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            constants[count++] = (struct address_range){first, first + segment->p_memsz};
    }
    return 1;
}

static int refuse(enum region_error kind, const char *name, int result)
{
    shm_client_report_error(&client, kind, name);
    return result;
}

static const char *attach(struct region_shm *shm)
{
    dl_iterate_phdr(note_constants, NULL);
    const char *error = shm_client_attach(&client, shm);
    if (error)
        return error;
    if (pthread_key_create(&thread_key, end_thread) == 0 &&
        pthread_atfork(NULL, NULL, in_child) == 0)
        return NULL;
    shm_client_report_error(&client, REGION_ERROR_ROOM, NULL);
    return "out of memory or of thread-specific keys";
}

/* An empty variable keeps a process out of the regions on purpose. */
static void look_for_ctrstat(void)
{
    const char *address = secure_getenv(REGIONS_VARIABLE);
    struct region_shm *shm = address ? shm_find_by_address(address) : shm_find_unaided();
    if (shm)
        attach_error = attach(shm);
    else if (address && *address)
        attach_error = "the memory that " REGIONS_VARIABLE " names can't be mapped: ctrstat has "
                       "ended or is out of reach, or 'ulimit -v' is too low";
    else
        __atomic_store_n(&ctr_regions_idle, true, __ATOMIC_RELAXED);
}

/* Returns 1 under ctrstat, 0 alone, or -errno. */
static int check_call(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_ctrstat);
    if (__atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED))
        return 0;
    if (attach_error)
        return failure(ENOTCONN, "regions can't be counted: %s", attach_error);
    if (!name || !*name)
        return refuse(REGION_ERROR_NAME, name, failure(EINVAL, "a region needs a name"));
    if (strnlen(name, REGION_NAME_SIZE) == REGION_NAME_SIZE)
        return refuse(
            REGION_ERROR_NAME, name,
            failure(ENAMETOOLONG, "a region's name has at most %d bytes", REGION_NAME_SIZE - 1));
    return 1;
}

static bool is_literal(const char *name)
{
    for (size_t i = 0; i < MOST_CONSTANTS; i++)
        if ((uintptr_t)name >= constants[i].first && (uintptr_t)name < constants[i].end)
            return true;
    return false;
}

static struct region *find_or_add_region(const char *name)
{
    if (!current_thread()) {
        this_region_thread = region_thread_new(&client);
        if (this_region_thread && pthread_setspecific(thread_key, this_region_thread) != 0)
            forget_thread(HELD_ALL);
    }
    return this_region_thread ? region_thread_find_or_add(this_region_thread, name) : NULL;
}

static inline struct region **recent(struct region_thread *thread, const char *name)
{
    return &thread->recent[((uintptr_t)name ^ (uintptr_t)name >> 6) % RECENT_REGIONS];
}

static int nest_too_deep(struct region_thread *thread, struct region *region)
{
    /* If a recursive call were refused, its end would be taken for that of the enclosing call. */
    if (region == *thread->top) {
        region->depth++;
        thread->excess++;
        return 0;
    }
    if (!region->depth)
        region->record->was_refused = true;
    return refuse(REGION_ERROR_DEPTH, region->name,
                  failure(EOVERFLOW, "regions nest at most %d deep", REGION_DEPTH));
}

static int begin_by_name(const char *name)
{
    const int result = check_call(name);
    if (result <= 0)
        return result;
    struct region *region = find_or_add_region(name);
    if (!region)
        return refuse(REGION_ERROR_ROOM, name,
                      failure(ENOMEM, "there is no room for the region '%s' in this thread", name));
    struct region_thread *thread = this_region_thread;
    if (is_literal(name)) {
        region->literal = name;
        *recent(thread, name) = region;
    }
    if (thread->top == &thread->stack[REGION_DEPTH])
        return nest_too_deep(thread, region);
    *++thread->top = region;
    if (region->depth++ == 0) {
        region_thread_publish(region);
        region_counters_read(&thread->counters, region->start);
    }
    return 0;
}

static int end_by_name(const char *name)
{
    struct region_thread *thread = current_thread();
    struct region *region = thread ? *thread->top : NULL;
    if (!region || !region->depth || !name || strcmp(region->name, name) != 0) {
        const int result = check_call(name);
        if (result <= 0)
            return result;
        return refuse(
            REGION_ERROR_UNBALANCED, name,
            region && region->depth
                ? failure(EINVAL, "'%s' can't end, as this thread's innermost region is '%s'", name,
                          region->name)
                : failure(EINVAL, "'%s' can't end, as this thread is in no region", name));
    }
    if (--region->depth == 0) {
        region_counters_read(&thread->counters, thread->now);
        region_thread_add_call(thread, region);
    }
    if (thread->excess)
        thread->excess--;
    else
        thread->top--;
    return 0;
}

/* A region may stand between a call and the test of its errno. */
static __attribute__((noinline)) int call_keeping_errno(const char *name,
                                                        int (*step)(const char *name))
{
    const int programs_errno = errno;
    const int result = step(name);
    errno = programs_errno;
    return result;
}

static __attribute__((noinline)) int read_start_by_syscall(struct region_thread *thread,
                                                           struct region *region)
{
    const int programs_errno = errno;
    region_counters_read(&thread->counters, region->start);
    errno = programs_errno;
    return 0;
}

/* The fast paths need a literal that was seen before, and counters readable in user space. */
int ctr_region_begin(const char *name)
{
    struct region_thread *thread = this_region_thread;
    if (!thread)
        return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED)
                   ? 0
                   : call_keeping_errno(name, begin_by_name);
    struct region *region = *recent(thread, name);
    if (region->literal != name || region->depth || thread->top == &thread->stack[REGION_DEPTH])
        return call_keeping_errno(name, begin_by_name);
    const size_t count = *thread->plain;
    if (!count && !*thread->is_ours)
        return call_keeping_errno(name, begin_by_name);
    *++thread->top = region;
    region->depth = 1;
    region_thread_publish(region);
    const struct region_counters *counters = &thread->counters;
    const bool has_read = count && region_counters_read_registers(counters, count, region->start);
    return has_read ? 0 : read_start_by_syscall(thread, region);
}

int ctr_region_end(const char *name)
{
    struct region_thread *thread = this_region_thread;
    if (!thread)
        return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED)
                   ? 0
                   : call_keeping_errno(name, end_by_name);
    struct region *region = *thread->top;
    if (region->literal != name || region->depth != 1)
        return call_keeping_errno(name, end_by_name);
    const size_t count = *thread->plain;
    if (!count || !region_thread_end_plain(thread, region, count))
        return call_keeping_errno(name, end_by_name);
    region->depth = 0;
    thread->top--;
    return 0;
}

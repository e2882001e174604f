/* The region functions of ctrstat.h: finding ctrstat, each thread's state, and the fast paths. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "ctrstat.h"
#include "lib/last_error.h"
#include "lib/region/names.h"
#include "lib/region/nesting.h"
#include "lib/region/shm_find.h"

#undef ctr_region_begin
#undef ctr_region_end

int ctr_regions_idle;
static const char *attach_error;
static struct shm_client client;
static pthread_key_t thread_key;
static bool has_thread_key;
static __thread struct region_thread *this_region_thread
    __attribute__((tls_model("initial-exec"))); /* avoids a call to __tls_get_addr() */

/* With --regions=process no thread has regions of its own, so none takes the fast paths. */
static struct region_thread *process_regions;
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

static void forget(struct region_thread **regions, enum counters_held held)
{
    if (*regions)
        region_thread_free(*regions, held);
    *regions = NULL;
}

static void lock_process(void)
{
    pthread_mutex_lock(&process_lock);
}

static void unlock_process(void)
{
    pthread_mutex_unlock(&process_lock);
}

/* The counters, the records and the open regions are the parent's. */
static void in_child(void)
{
    forget(&this_region_thread, HELD_DESCRIPTORS);
    forget(&process_regions, HELD_DESCRIPTORS);
    unlock_process();
}

/* After _Fork() no handler has run. */
static struct region_thread *if_ours(struct region_thread **regions)
{
    if (*regions && !*(*regions)->is_ours)
        forget(regions, HELD_DESCRIPTORS);
    return *regions;
}

static void end_thread(void *unused)
{
    (void)unused;
    if (!if_ours(&this_region_thread))
        return;
    struct thread_usage *usage = this_region_thread->usage;
    forget(&this_region_thread, HELD_ALL);
    thread_usage_end(usage);
}

/* A plugin that has this library linked in may be unloaded before the threads that marked end. */
static __attribute__((destructor)) void delete_thread_key(void)
{
    if (__atomic_exchange_n(&has_thread_key, false, __ATOMIC_RELAXED))
        pthread_key_delete(thread_key);
}

static int refuse(enum region_error kind, const char *name, int result)
{
    shm_client_report_error(&client, kind, name);
    return result;
}

static const char *attach(struct region_shm *shm)
{
    const char *error = shm_client_attach(&client, shm);
    if (error)
        return error;
    has_thread_key = names_init() && pthread_key_create(&thread_key, end_thread) == 0;
    if (has_thread_key && pthread_atfork(lock_process, unlock_process, in_child) == 0)
        return NULL;
    shm_client_report_error(&client, REGION_ERROR_ROOM, NULL);
    return "out of memory or of thread-specific keys";
}

static void announce_stranded(void)
{
    char name[THREAD_NAME_SIZE];
    if (prctl(PR_GET_NAME, name) == 0 && prctl(PR_SET_NAME, STRANDED_THREAD_NAME) == 0)
        prctl(PR_SET_NAME, name);
}

/* An empty variable keeps a process out of the regions on purpose. */
static void look_for_ctrstat(void)
{
    const char *address = secure_getenv(REGIONS_VARIABLE);
    struct region_shm *shm = address ? shm_find_by_address(address) : shm_find_unaided();
    const bool is_kept_out = address && !*address;
    if (!shm && !is_kept_out)
        announce_stranded();
    if (shm)
        attach_error = attach(shm);
    else if (address && *address)
        attach_error = "the memory that " REGIONS_VARIABLE " names can't be mapped: ctrstat has "
                       "ended or is out of reach, or 'ulimit -v' is too low";
    else
        __atomic_store_n(&ctr_regions_idle, true, __ATOMIC_RELAXED);
}

static bool is_idle(void)
{
    return __atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED);
}

/* Returns 1 under ctrstat, 0 alone, or -errno. */
static int check_call(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_ctrstat);
    if (is_idle())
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

/*
 * A mark may stand between a call and the test of its errno. It may also stand in a destructor or
 * under a lock, so the system calls that it makes must not be cancellation points.
 */
struct caller_state {
    int error_number, cancel_state;
};

static struct caller_state enter_library(void)
{
    struct caller_state caller = {.error_number = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

static void leave_library(struct caller_state caller)
{
    pthread_setcancelstate(caller.cancel_state, NULL);
    errno = caller.error_number;
}

/* One of the functions of lib/region/nesting.h. */
typedef int region_step(struct region_thread *thread, const char *name);

static int step_in_process(region_step *step, const char *name)
{
    lock_process();
    if (!if_ours(&process_regions))
        process_regions = region_thread_new(&client);
    const int result =
        process_regions ? step(process_regions, name) : nesting_lack_room(&client, name);
    unlock_process();
    return result;
}

static int step_in_thread(region_step *step, const char *name)
{
    /* The key's value only has to be set, for the thread's end to call end_thread(). */
    if (!if_ours(&this_region_thread) && (!__atomic_load_n(&has_thread_key, __ATOMIC_RELAXED) ||
                                          pthread_setspecific(thread_key, &client) == 0))
        this_region_thread = region_thread_new(&client);
    return this_region_thread ? step(this_region_thread, name) : nesting_lack_room(&client, name);
}

static __attribute__((noinline)) int slow_path(const char *name, region_step *step)
{
    const struct caller_state caller = enter_library();
    int result = check_call(name);
    if (result > 0)
        result =
            client.config->is_of_process ? step_in_process(step, name) : step_in_thread(step, name);
    leave_library(caller);
    return result;
}

static __attribute__((noinline)) int read_start_by_syscall(struct region_thread *thread,
                                                           struct region *region)
{
    const struct caller_state caller = enter_library();
    region_thread_set_start(region, region_counters_read(&thread->counters, region->start));
    leave_library(caller);
    return 0;
}

/*
 * The fast paths need a literal or a handle that was seen before, and counters readable in user
 * space. A region whose parent is the innermost open one can't itself be open.
 */
int ctr_region_begin(const char *name)
{
    struct region_thread *thread = this_region_thread;
    if (!thread)
        return is_idle() ? 0 : slow_path(name, nesting_begin);
    struct region *region = *region_thread_recent(thread, name);
    if (region->literal != name || region->parent != thread->parent ||
        thread->top == &thread->stack[REGION_DEPTH])
        return slow_path(name, nesting_begin);
    const bool is_plain = *thread->plain;
    if (!is_plain && !*thread->is_ours)
        return slow_path(name, nesting_begin);
    *++thread->top = thread->parent = region;
    region->depth = 1;
    region_thread_publish(region);
    const bool has_read = is_plain && region_counters_read_registers(&thread->counters,
                                                                     region->start, &region->began);
    return has_read ? 0 : read_start_by_syscall(thread, region);
}

static inline __attribute__((always_inline)) int end_region(const char *name, region_step *slow_end)
{
    struct region_thread *thread = this_region_thread;
    if (!thread)
        return is_idle() ? 0 : slow_path(name, slow_end);
    struct region *region = *thread->top;
    if (region->literal != name || region->depth != 1)
        return slow_path(name, slow_end);
    if (!*thread->plain || !region_thread_read_call(thread, region))
        return slow_path(name, slow_end);
    region_thread_add_plain_call(thread, region);
    region->depth = 0;
    thread->parent = region->parent;
    thread->top--;
    return 0;
}

int ctr_region_end(const char *name)
{
    return end_region(name, nesting_end);
}

int ctr_region_end_unnested(const char *name)
{
    return end_region(name, nesting_end_unnested);
}

int ctr_region_reset(const char *name)
{
    return slow_path(name, nesting_reset);
}

int ctr_region_calls(const char *name, uint64_t *calls, uint64_t *elapsed_ns)
{
    const struct caller_state caller = enter_library();
    struct finished_calls finished = {0};
    const int result = check_call(name);
    if (result > 0 && client.config->is_of_process) {
        lock_process();
        finished = region_thread_calls(if_ours(&process_regions), name);
        unlock_process();
    } else if (result > 0) {
        finished = region_thread_calls(if_ours(&this_region_thread), name);
    }
    *calls = finished.count;
    *elapsed_ns = finished.elapsed_ns;
    leave_library(caller);
    return MIN(result, 0);
}

static int add_handle(const char **handle, const char *name, size_t length)
{
    char text[REGION_NAME_SIZE + 1] = "";
    const size_t kept = name ? MIN(length, REGION_NAME_SIZE) : 0;
    memcpy(text, kept ? name : "", kept);
    const int result = check_call(text);
    if (result <= 0)
        return result;
    if (strlen(text) != length)
        return refuse(REGION_ERROR_NAME, text, failure(EINVAL, "a region's name can't hold a NUL"));
    struct region_thread *thread = if_ours(&this_region_thread);
    if (thread)
        region_thread_pause(thread);
    const char *added = names_add_handle(text, length);
    if (thread)
        region_thread_resume(thread);
    if (!added)
        return nesting_lack_room(&client, text);
    *handle = added;
    return 0;
}

static __attribute__((noinline)) int first_handle(const char **handle, const char *name,
                                                  size_t length)
{
    const struct caller_state caller = enter_library();
    *handle = "";
    const int result = is_idle() ? 0 : add_handle(handle, name, length);
    leave_library(caller);
    return result;
}

int ctr_region_handle(const char **handle, const char *name, size_t length)
{
    const char *found = name ? names_find_handle(name, length) : NULL;
    if (!found)
        return first_handle(handle, name, length);
    *handle = found;
    return 0;
}

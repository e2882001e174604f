/* Creates, adds to, starts, stops, resets and destroys an event set. */
#include "lib/set.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "counter/owner_thread.h"
#include "lib/fork_mark.h"
#include "lib/last_error.h"

static int check_options(const struct ctr_options *options)
{
    const enum ctr_scope scope = options->scope;
    const int lowest_id = scope == CTR_SCOPE_BOX ? -1 : scope == CTR_SCOPE_TASK;
    if ((unsigned)scope > CTR_SCOPE_BOX || (unsigned)options->multiplex > CTR_MULTIPLEX_USER ||
        options->domain & ~(unsigned)(CTR_USER | CTR_KERNEL | CTR_HYPERVISOR) ||
        options->flags & ~(unsigned)(CTR_INHERIT | CTR_SYSCALL_READS | CTR_EBB))
        return failure(EINVAL, "the options have a scope, domain, flag or multiplex mode that this "
                               "version of the library does not know");
    if (options->id < lowest_id ||
        (options->id && (scope == CTR_SCOPE_THREAD || scope == CTR_SCOPE_ALL_CPUS)))
        return failure(EINVAL, "%d is not a valid id for that scope", options->id);
    if ((scope == CTR_SCOPE_BOX) != (options->box != NULL))
        return failure(EINVAL,
                       "CTR_SCOPE_BOX needs the name of a box, and no other scope takes one");
    if (options->flags & CTR_INHERIT && scope >= CTR_SCOPE_CPU)
        return failure(EINVAL, "CTR_INHERIT is for a thread, a process or a task");
    return options->flags & CTR_EBB ? ebb_check(options) : 0;
}

/* The caller's struct may be from an older or a newer header than ours. given may be NULL. */
static int copy_options(struct ctr_options *options, const struct ctr_options *given)
{
    const size_t size = given ? given->size : sizeof *options;
    const size_t largest = 4096;
    *options = (struct ctr_options){0};
    if (size < sizeof given->size || size > largest)
        return failure(EINVAL, "set the options' size to sizeof(struct ctr_options)");
    for (size_t i = sizeof *options; i < size; i++)
        if (((const char *)given)[i])
            return failure(E2BIG, "an option is set that this version of the library lacks");
    if (given)
        memcpy(options, given, MIN(size, sizeof *options));
    options->slice_ms = options->slice_ms ? options->slice_ms : 10;
    return check_options(options);
}

static void mark_as_ours(ctr_set *set)
{
    set->is_ours = fork_mark(true);
    set->has_own_evlist = fork_mark(set->evlist != NULL);
}

int ctr_create(ctr_set **set, const struct ctr_options *options)
{
    struct ctr_options taken;
    if (!set)
        return failure(EINVAL, "the pointer that is to receive the set is NULL");
    *set = NULL;
    int result = copy_options(&taken, options);
    if (result < 0)
        return result;
    const size_t box_size = taken.box ? strlen(taken.box) + 1 : 0;
    ctr_set *made = calloc(1, sizeof *made + box_size);
    if (!made)
        return failure_memory();
    mark_as_ours(made);
    made->options = taken;
    if (taken.box)
        made->options.box = memcpy(made + 1, taken.box, box_size);
    result = registry_add(made);
    if (result < 0)
        free(made);
    else
        *set = made;
    return result;
}

void ctr_destroy(ctr_set *set)
{
    if (!set)
        return;
    set_notice_fork(set);
    if (set->is_running && set_uses_ebb(set))
        ebb_cancel(set);
    else if (set->is_running)
        overflow_signal_stop(set);
    multiplex_thread_destroy(&set->multiplex_thread);
    registry_lock();
    handler_slot_release(set->handler_slot);
    registry_remove(set);
    evlist_free(set->evlist);
    registry_unlock();
    free(set);
}

static void forget_counts(ctr_set *set)
{
    set->has_run = false;
    set->overflow.periods = 0;
    set->ebb = (struct ebb){0};
}

void set_disown(ctr_set *set)
{
    set->is_running = false;
    forget_counts(set);
    if (set->handler_slot)
        handler_slot_disown(set->handler_slot);
    set->multiplex_thread = (struct multiplex_thread){0};
    if (set->evlist)
        evlist_disown(set->evlist);
}

void set_notice_fork(ctr_set *set)
{
    if (!set || *set->is_ours)
        return;
    /* The descriptors are not closed, as the program may have reused their numbers by now. */
    const struct counters *counters = set->evlist ? &set->evlist->counting.counters : NULL;
    for (size_t i = 0; counters && counters->plan && i < counters->plan->counter_slots; i++)
        counters->slots[i].fd = -1;
    set_disown(set);
    mark_as_ours(set);
}

static int open_evlist(ctr_set *set, struct evlist *evlist)
{
    int result = plan_is_time_sliced(evlist->job.plan)
                     ? multiplex_thread_create(&set->multiplex_thread,
                                               (uint64_t)set->options.slice_ms * NS_PER_MS)
                     : 0;
    if (result < 0)
        return result;
    if (!owner_thread_start())
        evlist->loss = CALLER_OWNS_COUNTERS;
    result = evlist_open(evlist);
    owner_thread_end();
    return result;
}

/*
 * A watchpoint holds its debug register even while it is stopped, and another set may want it. One
 * that children have inherited must stay open, or they would lose it.
 */
static void release_debug_registers(struct evlist *evlist)
{
    if (!plan_has_watchpoints(evlist->job.plan) || !evlist->job.where.no_inherit)
        return;
    registry_lock();
    evlist_close(evlist);
    registry_unlock();
}

/* Opens a new evlist, configured for the set's callback and CTR_EBB. */
static int configure_and_open(ctr_set *set, struct evlist *evlist)
{
    if (!set->overflow.callback && !set_uses_ebb(set))
        return open_evlist(set, evlist);
    if (!set->handler_slot && !(set->handler_slot = handler_slot_acquire(set)))
        return failure_memory();
    int result = evlist_check(evlist);
    if (result == 0)
        result = overflow_configure(set, evlist);
    if (result == 0 && set_uses_ebb(set))
        result = ebb_configure(evlist);
    return result < 0 ? result : open_evlist(set, evlist);
}

/*
 * Frees the set's debug registers for its next evlist. The tasks that inherited the watchpoints
 * lose them for good, so the new events are first tried on their own.
 */
static int make_room(ctr_set *set, const char *events)
{
    struct evlist *evlist = set->evlist;
    if (!evlist || !evlist->is_open || !plan_has_watchpoints(evlist->job.plan))
        return 0;
    if (set->options.flags & CTR_INHERIT) {
        struct ctr_options options = set->options;
        options.size = sizeof options;
        const int result = events ? ctr_query(events, &options) : 0;
        if (result < 0 && (result != -ENOSPC || options.multiplex == CTR_MULTIPLEX_NONE))
            return result;
        evlist->loss = "a lower bound: a failed ctr_add() took the counters from the threads and "
                       "processes that had inherited them";
    }
    evlist_close(evlist);
    return 0;
}

static int replace_evlist(ctr_set *set, const char *events)
{
    struct evlist *evlist = NULL;
    int result = evlist_new(&evlist, &set->options, set->evlist, events);
    if (!evlist)
        return result;
    result = make_room(set, events);
    if (result == 0)
        result = configure_and_open(set, evlist);
    if (evlist->sampled && !events && result == -EOPNOTSUPP)
        failure(EOPNOTSUPP, "%s cannot interrupt on this machine; a timer can watch it",
                evlist->entries[set->overflow.index].counted.name);
    if (result < 0) {
        evlist_free(evlist);
        return result;
    }
    evlist_free(set->evlist);
    set->evlist = evlist;
    mark_as_ours(set);
    forget_counts(set);
    release_debug_registers(evlist);
    return (int)evlist->count;
}

int set_remake(ctr_set *set, const char *events)
{
    registry_lock();
    const int result = replace_evlist(set, events);
    registry_unlock();
    return result;
}

int ctr_add(ctr_set *set, const char *events)
{
    set_notice_fork(set);
    if (!set || !events)
        return failure(EINVAL, "the set or the events are NULL");
    if (set->is_running)
        return failure(EBUSY, "the set is running; stop it before adding to it");
    return set_remake(set, events);
}

int ctr_add_range(ctr_set *set, const volatile void *start, size_t length, const char *access)
{
    SCOPED_ARENA arena = {0};
    const uintptr_t first = (uintptr_t)start;
    if (!length || length - 1 > UINTPTR_MAX - first)
        return failure(EINVAL, "the range is empty, or runs past the end of memory");
    if (!access || (!text_equal_nocase(access, "w") && !text_equal_nocase(access, "rw")))
        return failure(EINVAL, "a range's access is \"w\" or \"rw\"");
    const char *event = arena_printf(&arena, "mem:0x%" PRIxPTR "-0x%" PRIxPTR ":%s", first,
                                     first + length - 1, access);
    return arena.failed ? failure_memory() : ctr_add(set, event);
}

int ctr_query(const char *events, const struct ctr_options *options)
{
    ctr_set *set = NULL;
    int result = ctr_create(&set, options);
    if (result == 0)
        result = ctr_add(set, events);
    ctr_destroy(set);
    return result;
}

static int reopen(ctr_set *set)
{
    registry_lock();
    if (set->evlist->is_open)
        evlist_close(set->evlist);
    const int result = open_evlist(set, set->evlist);
    registry_unlock();
    return result;
}

int ctr_start(ctr_set *set)
{
    set_notice_fork(set);
    if (!set || !set->evlist)
        return failure(EINVAL, "the set has no events");
    if (set->is_running)
        return failure(EBUSY, "the set is running already");
    struct evlist *evlist = set->evlist;
    const bool has_moved =
        set->options.scope == CTR_SCOPE_THREAD && !evlist_was_opened_here(evlist);
    int result = !evlist->is_open || has_moved ? reopen(set) : 0;
    if (result < 0)
        return result;
    if (set_uses_ebb(set))
        return ebb_start(set);
    result = overflow_signal_start(set);
    if (result < 0) {
        release_debug_registers(evlist);
        return result;
    }
    set->is_running = set->has_run = true;
    multiplex_thread_lock(&set->multiplex_thread);
    if (plan_is_time_sliced(evlist->job.plan))
        multiplex_thread_set_multiplexer(&set->multiplex_thread, &evlist->counting.multiplexer);
    evlist_switch(evlist, true);
    multiplex_thread_unlock(&set->multiplex_thread);
    return 0;
}

static int stop_counters(ctr_set *set)
{
    overflow_signal_stop(set);
    multiplex_thread_lock(&set->multiplex_thread);
    evlist_switch(set->evlist, false);
    multiplex_thread_set_multiplexer(&set->multiplex_thread, NULL);
    multiplex_thread_unlock(&set->multiplex_thread);
    set->is_running = false;
    overflow_signal_catch_up(set);
    release_debug_registers(set->evlist);
    return 0;
}

int ctr_stop(ctr_set *set, struct ctr_value *values, size_t capacity)
{
    set_notice_fork(set);
    if (!set || !set->is_running)
        return failure(EINVAL, "the set is not running");
    const int result = set_uses_ebb(set) ? ebb_stop(set) : stop_counters(set);
    if (result < 0)
        return result;
    return values ? ctr_read(set, values, capacity) : (int)set->evlist->count;
}

int ctr_reset(ctr_set *set)
{
    set_notice_fork(set);
    if (!set || !set->evlist)
        return failure(EINVAL, "the set has no events");
    if (set_uses_ebb(set))
        return ebb_reset(set);
    multiplex_thread_lock(&set->multiplex_thread);
    if (set->overflow.callback)
        overflow_signal_reset(set);
    else
        evlist_reset(set->evlist);
    multiplex_thread_unlock(&set->multiplex_thread);
    return 0;
}

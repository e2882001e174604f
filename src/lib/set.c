/* The life of an event set: making it, adding to it, starting and stopping it. */
#include "lib/set.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "lib/last_error.h"
#include "lib/options.h"
#include "lib/registry.h"

int ctr_create(ctr_set **set, const struct ctr_options *options)
{
    struct ctr_options taken;
    if (!set)
        return failure(EINVAL, "the place for the set is NULL");
    *set = NULL;
    int result = options_take(&taken, options);
    if (result < 0)
        return result;
    const size_t box_size = taken.box ? strlen(taken.box) + 1 : 0;
    ctr_set *made = calloc(1, sizeof *made + box_size);
    if (!made)
        return failure(ENOMEM, "out of memory");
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
    if (set->is_running)
        (set_uses_ebb(set) ? ebb_cancel : alarm_stop)(set);
    rotor_destroy(&set->rotor);
    registry_lock();
    post_give_back(set->post);
    registry_remove(set);
    kit_free(set->kit);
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
    if (set->post)
        post_disown(set->post);
    set->rotor = (struct rotor){0};
    if (set->kit)
        kit_disown(set->kit);
}

static int open_kit(ctr_set *set, struct kit *kit)
{
    const int result = plan_rotates(&kit->job.plan)
                           ? rotor_create(&set->rotor, (uint64_t)set->options.slice_ms * NS_PER_MS)
                           : 0;
    return result < 0 ? result : kit_open(kit);
}

/*
 * A watchpoint holds its debug register even while it is stopped, and another set may want it. One
 * that children have inherited must stay open, or they would lose it.
 */
static void rest(struct kit *kit)
{
    if (!plan_has_watchpoints(&kit->job.plan) || !kit->request.no_inherit)
        return;
    registry_lock();
    kit_close(kit);
    registry_unlock();
}

/* Opens a new kit, with what the set's callback and CTR_EBB ask of it. */
static int fit_and_open(ctr_set *set, struct kit *kit)
{
    if (!set->overflow.callback && !set_uses_ebb(set))
        return open_kit(set, kit);
    if (!set->post && !(set->post = post_take(set)))
        return failure(ENOMEM, "out of memory");
    int result = kit_check(kit);
    if (result == 0)
        result = overflow_fit(set, kit);
    if (result == 0 && set_uses_ebb(set))
        result = ebb_fit(kit);
    return result < 0 ? result : open_kit(set, kit);
}

/*
 * Frees the set's debug registers for its next kit. The tasks that inherited them lose them for
 * good, so the new events are first tried on their own.
 */
static int make_room(ctr_set *set, const char *events)
{
    struct kit *kit = set->kit;
    if (!kit || !kit->is_open || !plan_has_watchpoints(&kit->job.plan))
        return 0;
    if (set->options.flags & CTR_INHERIT) {
        struct ctr_options options = set->options;
        options.size = sizeof options;
        const int result = events ? ctr_query(events, &options) : 0;
        if (result < 0 && (result != -ENOSPC || options.multiplex == CTR_MULTIPLEX_NONE))
            return result;
        kit->loss = "a lower bound: a failed ctr_add() took the counters from the threads and "
                    "processes that had inherited them";
    }
    kit_close(kit);
    return 0;
}

static int replace_kit(ctr_set *set, const char *events)
{
    SCOPED_ARENA arena = {0};
    string_list lists = {0};
    struct kit *kit = NULL;
    if (set->kit)
        EACH (list, set->kit->request.event_lists)
            APPEND(&arena, lists, *list);
    if (events)
        APPEND(&arena, lists, events);
    int result =
        arena.failed ? failure(ENOMEM, "out of memory") : kit_make(&kit, &set->options, &lists);
    if (kit)
        result = make_room(set, events);
    if (kit && result == 0)
        result = fit_and_open(set, kit);
    if (kit && kit->sampled && !events && result == -EOPNOTSUPP)
        failure(EOPNOTSUPP, "%s cannot interrupt on this machine; a timer can watch it",
                kit->lanes[set->overflow.index].counted.name);
    if (!kit || result < 0) {
        kit_free(kit);
        return result;
    }
    kit_free(set->kit);
    set->kit = kit;
    forget_counts(set);
    rest(kit);
    return (int)kit->count;
}

int set_remake(ctr_set *set, const char *events)
{
    registry_lock();
    const int result = replace_kit(set, events);
    registry_unlock();
    return result;
}

int ctr_add(ctr_set *set, const char *events)
{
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
    if (!access || (!same_word(access, "w") && !same_word(access, "rw")))
        return failure(EINVAL, "a range's access is \"w\" or \"rw\"");
    const char *event = arena_printf(&arena, "mem:0x%" PRIxPTR "-0x%" PRIxPTR ":%s", first,
                                     first + length - 1, access);
    return arena.failed ? failure(ENOMEM, "out of memory") : ctr_add(set, event);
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
    if (set->kit->is_open)
        kit_close(set->kit);
    const int result = open_kit(set, set->kit);
    registry_unlock();
    return result;
}

int ctr_start(ctr_set *set)
{
    if (!set || !set->kit)
        return failure(EINVAL, "the set has no events");
    if (set->is_running)
        return failure(EBUSY, "the set is running already");
    struct kit *kit = set->kit;
    const bool has_moved = set->options.scope == CTR_SCOPE_THREAD && !kit_was_opened_here(kit);
    int result = !kit->is_open || has_moved ? reopen(set) : 0;
    if (result < 0)
        return result;
    if (set_uses_ebb(set))
        return ebb_start(set);
    result = alarm_start(set);
    if (result < 0) {
        rest(kit);
        return result;
    }
    set->is_running = set->has_run = true;
    rotor_lock(&set->rotor);
    rotor_drive(&set->rotor, plan_rotates(&kit->job.plan) ? &kit->rotation : NULL);
    kit_switch(kit, true);
    rotor_unlock(&set->rotor);
    return 0;
}

static int stop_counters(ctr_set *set)
{
    alarm_stop(set);
    rotor_lock(&set->rotor);
    kit_switch(set->kit, false);
    rotor_drive(&set->rotor, NULL);
    rotor_unlock(&set->rotor);
    set->is_running = false;
    alarm_catch_up(set);
    rest(set->kit);
    return 0;
}

int ctr_stop(ctr_set *set, struct ctr_value *values, size_t capacity)
{
    if (!set || !set->is_running)
        return failure(EINVAL, "the set is not running");
    const int result = set_uses_ebb(set) ? ebb_stop(set) : stop_counters(set);
    if (result < 0)
        return result;
    return values ? ctr_read(set, values, capacity) : (int)set->kit->count;
}

int ctr_reset(ctr_set *set)
{
    if (!set || !set->kit)
        return failure(EINVAL, "the set has no events");
    if (set_uses_ebb(set))
        return ebb_reset(set);
    rotor_lock(&set->rotor);
    if (set->overflow.callback)
        alarm_reset(set);
    else
        kit_reset(set->kit);
    rotor_unlock(&set->rotor);
    return 0;
}

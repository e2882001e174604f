#include "lib/evlist.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counter/ring_buffer.h"
#include "job/rows.h"
#include "lib/fast_paths.h"
#include "lib/last_error.h"
#include "lib/user_page.h"
#include "machine/tasks.h"
#include "sys/process.h"
#include "vendor/libpfm.h"

_Static_assert((int)CTR_USER == DOMAIN_USER && (int)CTR_KERNEL == DOMAIN_KERNEL &&
                   (int)CTR_HYPERVISOR == DOMAIN_HYPERVISOR,
               "the API's domains are the core's");

static struct event_request events_to_count(struct arena *arena, const struct ctr_options *options,
                                            const struct evlist *old, const char *events)
{
    static const enum multiplex_mode modes[] = {[CTR_MULTIPLEX_NONE] = MULTIPLEX_NONE,
                                                [CTR_MULTIPLEX_KERNEL] = MULTIPLEX_KERNEL,
                                                [CTR_MULTIPLEX_USER] = MULTIPLEX_USER};
    struct event_request what = {.domain = options->domain, .multiplex = modes[options->multiplex]};
    if (old)
        EACH (list, old->job.what.event_lists)
            APPEND(arena, what.event_lists, arena_copy(arena, *list));
    if (events)
        APPEND(arena, what.event_lists, arena_copy(arena, events));
    return what;
}

static struct target_request where_to_count(struct arena *arena, const struct ctr_options *options)
{
    const enum ctr_scope scope = options->scope;
    struct target_request where = {.system_wide = scope >= CTR_SCOPE_CPU,
                                   .box = options->box,
                                   .attaches = scope == CTR_SCOPE_PROCESS,
                                   .no_inherit = scope != CTR_SCOPE_PROCESS &&
                                                 !(options->flags & CTR_INHERIT)};
    if (scope == CTR_SCOPE_CPU || (scope == CTR_SCOPE_BOX && options->id >= 0))
        where.cpu_list = arena_printf(arena, "%d", options->id);
    return where;
}

/* The program's locale must not change what a name or a number means. */
static bool prepare(struct evlist *evlist, const struct event_request *what, struct error *error)
{
    const struct target_request where = where_to_count(&evlist->arena, evlist->options);
    const struct counter_usage usage = {
        .starts_later = true, .reads_often = true, .is_one_set = true};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return fail_memory(error);
    locale_t programs = uselocale(plain);
    libpfm_set_embedded();
    const bool prepared = job_prepare(&evlist->job, &evlist->arena, what, &where, usage, error);
    uselocale(programs);
    freelocale(plain);
    return prepared;
}

/* The slots whose unscaled sum is the row's value (one, or one for each core type), or NULL. */
static const index_list *plain_slots(const struct plan *plan, const struct row_spec *row_spec)
{
    const struct slot_sum *sum = row_spec->sums;
    if (!sum || row_spec->formula || row_spec->row.status.reason || sum->scale > 0 ||
        sum->is_level || sum->witnesses.count)
        return NULL;
    const size_t expected = sum->pools_core_types ? sum->pool : !sum->pool;
    const bool is_plain =
        expected && sum->slots.count == expected && sum->slots.items[0] < plan->counter_slots;
    return is_plain ? &sum->slots : NULL;
}

/* Makes the entries and buffers for the current plan. Attaching to a process replaces the plan. */
static bool lay_out(struct evlist *evlist, struct error *error)
{
    if (!rows_specify(&evlist->job, NULL, false, &evlist->aggregation, error))
        return false;
    struct arena *arena = &evlist->arena;
    const size_t slots = plan_snapshot_size(evlist->job.plan);
    evlist->count = evlist->aggregation.row_specs.count;
    evlist->entries = NEW(arena, struct evlist_entry, evlist->count);
    evlist->rows = NEW(arena, struct row, evlist->count);
    evlist->words = NEW(arena, uint64_t, READ_HEADER + slots);
    evlist->zero = NEW(arena, struct reading, slots);
    evlist->pages = NEW(arena, struct perf_event_mmap_page *, slots);
    evlist->peeked = NEW(arena, struct reading, slots);
    evlist->peeked_words = NEW(arena, uint64_t, READ_HEADER + slots);
    for (size_t i = 0; evlist->entries && i < evlist->count; i++) {
        const struct row_spec *row_spec = &evlist->aggregation.row_specs.items[i];
        const index_list *summed = plain_slots(evlist->job.plan, row_spec);
        const bool is_one_counter = summed && !row_spec->sums->pool;
        evlist->entries[i] =
            (struct evlist_entry){.counted = {.name = row_spec->row.event,
                                              .unit = row_spec->row.unit,
                                              .share = 1,
                                              .domain = (uint16_t)row_spec->row.domain},
                                  .slot = is_one_counter ? summed->items[0] : NOWHERE,
                                  .slots = summed};
    }
    return arena_ok(arena, error);
}

static void adapt(void *context, const struct group_member *member, union perf_attr *attr)
{
    const struct evlist *evlist = context;
    if (fast_paths_may_read_registers(evlist) && encoding_is_core(&member->encoding))
        attr->fields.config1 |= PMC_CONFIG1_REQUEST;
    attr->fields.inherit_thread = attr->fields.inherit && !(evlist->options->flags & CTR_INHERIT);
    if (evlist->sampled && member->evsel == evlist->sampled->evsel)
        attr->fields.sample_period = evlist->period;
    if (evlist->ebb_codes) {
        const ptrdiff_t slot = member - evlist->job.plan->groups.items->members.items;
        attr->fields.type = PERF_TYPE_RAW;
        attr->fields.config = evlist->ebb_codes[slot];
        attr->fields.pinned = attr->fields.exclusive = slot == 0;
    }
}

int evlist_new(struct evlist **evlist, const struct ctr_options *options, const struct evlist *old,
               const char *events)
{
    struct error error;
    struct evlist *made = calloc(1, sizeof *made);
    if (!made)
        return failure_memory();
    made->group = -1;
    made->options = options;
    const struct event_request what = events_to_count(&made->arena, options, old, events);
    if (!prepare(made, &what, &error) ||
        !counting_init(&made->counting, &made->job,
                       (struct attr_hook){.adapt = adapt, .context = made}, &error) ||
        !lay_out(made, &error)) {
        const int code = failure_from(&error);
        evlist_free(made);
        return code;
    }
    *evlist = made;
    return 0;
}

static struct count_status status_on(const struct evlist *evlist, const struct row_spec *row_spec)
{
    struct count_status status = row_spec->row.status;
    for (size_t i = 0; i < row_spec->sum_count; i++)
        EACH (slot, row_spec->sums[i].slots)
            status = status_weaker(status, evlist->counting.snapshot[*slot].status);
    return status;
}

int evlist_check(const struct evlist *evlist)
{
    EACH (row_spec, evlist->aggregation.row_specs) {
        const struct count_status status = status_on(evlist, row_spec);
        if (status_has_value(status.code))
            continue;
        int code = status.code == STATUS_DENIED ? EACCES : ENOSPC;
        if (status.code == STATUS_UNSUPPORTED)
            code = EOPNOTSUPP;
        return failure(code, "%s: %s", row_spec->row.event, status.reason);
    }
    return 0;
}

static void release(struct evlist *evlist)
{
    for (size_t slot = 0; evlist->pages && slot < evlist->job.plan->counter_slots; slot++)
        ring_unmap(&evlist->pages[slot], 0);
    throttle_close(&evlist->throttle);
    drain_thread_destroy(&evlist->drain_thread);
    counting_close(&evlist->counting);
    evlist->reader = evlist->core_type_reader = NULL;
    evlist->group = -1;
    evlist->is_open = false;
}

static size_t snapshot_bytes(const struct evlist *evlist)
{
    return plan_snapshot_size(evlist->job.plan) * sizeof(struct reading);
}

/*
 * Moves the zero readings of an earlier plan to the current one. The threads may have changed, so
 * what they all counted goes to the first thread.
 */
static void carry_over(struct evlist *evlist, const struct plan *old_plan,
                       const struct reading *old_zero)
{
    const struct plan *plan = evlist->job.plan;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const struct group *old = &old_plan->groups.items[i];
        for (size_t slot = old->first_slot; slot < plan_group_end(old); slot++) {
            size_t offset = slot - old->first_slot;
            if (plan_follows_tasks(old))
                offset %= old->members.count;
            struct reading *zero = &evlist->zero[plan->groups.items[i].first_slot + offset];
            *zero = aggregate_sum(*zero, old_zero[slot]);
        }
    }
    evlist->zero[plan_clock_slot(plan, 0, TOOL_ELAPSED)] =
        old_zero[plan_clock_slot(old_plan, 0, TOOL_ELAPSED)];
}

/* An exec in our own process ends the set too, so only other processes need watching. */
static bool open_watch(struct evlist *evlist, struct thread_id wanted)
{
    const bool inherits = evlist->options->flags & CTR_INHERIT;
    if (!inherits && (!wanted.pid || wanted.pid == getpid()))
        return false;
    const enum inheritance otherwise = wanted.tid ? INHERIT_NOTHING : INHERIT_THREADS;
    detach_watch_open_running(&evlist->counting.watch, inherits ? INHERIT_ALL : otherwise);
    return true;
}

/* The watch comes first, so that its thread does not inherit the counters. */
static bool open_on_task(struct evlist *evlist, pid_t task, struct error *error)
{
    const enum ctr_scope scope = evlist->options->scope;
    struct detach_watch *watch = &evlist->counting.watch;
    const pid_t tid = scope == CTR_SCOPE_TASK ? task : gettid();
    const pid_t pid = scope == CTR_SCOPE_TASK ? task_process(task) : 0;
    if (open_watch(evlist, (struct thread_id){pid, tid})) {
        detach_watch_add_thread(watch, (struct thread_id){.tid = tid}, 1, 0);
        detach_watch_finish_opening(watch);
        drain_thread_create(&evlist->drain_thread, watch);
    }
    if (!counting_open(&evlist->counting, evlist->counting.counters.set, task, error))
        return false;
    evlist->counting.root_process = pid ? pid : getpid();
    return true;
}

static bool attach_to_process(struct evlist *evlist, pid_t pid, struct error *error)
{
    struct thread_id process = {.pid = pid};
    struct evlist before = *evlist;
    const bool is_watched = open_watch(evlist, process);
    if (counting_attach(&evlist->counting, &(thread_list){&process, 1, 1}, error) &&
        lay_out(evlist, error)) {
        carry_over(evlist, before.job.plan, before.zero);
        if (is_watched)
            drain_thread_create(&evlist->drain_thread, &evlist->counting.watch);
        return true;
    }
    /* The set must stay readable, so it goes back to the layout that it had. */
    counting_close(&evlist->counting);
    before.arena = evlist->arena;
    *evlist = before;
    return false;
}

static int open_counters(struct evlist *evlist)
{
    struct error error;
    const enum ctr_scope scope = evlist->options->scope;
    const bool is_other = scope == CTR_SCOPE_PROCESS || scope == CTR_SCOPE_TASK;
    const pid_t task = is_other && !evlist->options->id ? getpid() : evlist->options->id;
    if (is_other && !task_process(task))
        return failure(ESRCH, "/proc shows no %s %d",
                       scope == CTR_SCOPE_TASK ? "thread" : "process", task);
    if (scope == CTR_SCOPE_PROCESS && !(evlist->options->flags & CTR_INHERIT) &&
        !sys_kernel_is_at_least(5, 13))
        return failure(EOPNOTSUPP, "before Linux 5.13 the kernel can't count a process's new "
                                   "threads without its children; add CTR_INHERIT to count both");
    if (scope == CTR_SCOPE_TASK && !attach_is_permitted(task, -sys_perf_try_task(task), &error))
        return failure_from(&error);
    const bool is_open = scope == CTR_SCOPE_PROCESS
                             ? attach_to_process(evlist, task_process(task), &error)
                             : open_on_task(evlist, task, &error);
    return is_open ? 0 : failure_from(&error);
}

/* The tid alone would not do, as the kernel reuses the tid of a thread that has ended. */
static uint64_t caller_identity(void)
{
    static atomic_uint threads;
    static __thread uint32_t serial;
    while (!serial)
        serial = ++threads;
    return (uint64_t)serial << 32 | (uint32_t)gettid();
}

bool evlist_was_opened_here(const struct evlist *evlist)
{
    return evlist->opener == caller_identity();
}

static int watch_throttling(struct evlist *evlist)
{
    if (!evlist->sampled || !throttle_applies(evlist->sampled))
        return 0;
    const struct slot *slots = evlist->counting.counters.slots;
    EACH (slot, *evlist->sampled_slots) {
        const int result =
            throttle_watch(&evlist->throttle, slots[*slot].fd, slots[slots[*slot].leader].fd);
        if (result < 0)
            return failure(ENOMEM,
                           "cannot map the ring of a counter that interrupts: %s; see "
                           "'ulimit -l' and kernel.perf_event_mlock_kb",
                           strerror(-result));
    }
    return 0;
}

static void mark_throttled(struct evlist *evlist)
{
    const struct slot *slots = evlist->counting.counters.slots;
    const struct count_status status = throttle_check(&evlist->throttle);
    for (size_t slot = 0; status.reason && slot < evlist->job.plan->counter_slots; slot++)
        EACH (sampled, *evlist->sampled_slots)
            if (slots[slot].leader == slots[*sampled].leader)
                evlist->counting.snapshot[slot].status =
                    status_weaker(evlist->counting.snapshot[slot].status, status);
}

int evlist_open(struct evlist *evlist)
{
    int result = open_counters(evlist);
    if (result < 0) {
        release(evlist);
        return result;
    }
    evlist->is_open = true;
    evlist->opener = caller_identity();
    evlist_read(evlist);
    result = evlist_check(evlist);
    if (result == 0)
        result = watch_throttling(evlist);
    if (result < 0) {
        release(evlist);
        memset(evlist->counting.snapshot, 0, snapshot_bytes(evlist));
        return result;
    }
    fast_paths_choose(evlist);
    fast_paths_copy_zero(evlist);
    return 0;
}

static void subtract_snapshot_from_zero(const struct evlist *evlist)
{
    for (size_t slot = 0; slot < plan_snapshot_size(evlist->job.plan); slot++)
        evlist->zero[slot] = aggregate_difference(evlist->counting.snapshot, evlist->zero, slot);
}

static void switch_counting(struct evlist *evlist, bool on)
{
    drain_thread_lock(&evlist->drain_thread);
    if (on)
        counting_enable(&evlist->counting, SWITCH_ALL);
    else
        counting_pause(&evlist->counting);
    drain_thread_unlock(&evlist->drain_thread);
}

/* Enabling inherited counters takes much work, and what they count meanwhile is left out. */
static void enable_with_heirs(struct evlist *evlist)
{
    evlist_read(evlist);
    subtract_snapshot_from_zero(evlist);
    switch_counting(evlist, true);
    evlist_read(evlist);
    for (size_t slot = 0; slot < plan_snapshot_size(evlist->job.plan); slot++)
        evlist->zero[slot] = aggregate_sum(evlist->zero[slot], evlist->counting.snapshot[slot]);
    fast_paths_copy_zero(evlist);
}

void evlist_switch(struct evlist *evlist, bool on)
{
    if (on && counting_may_have_heirs(&evlist->counting))
        enable_with_heirs(evlist);
    else
        switch_counting(evlist, on);
    /* The fast paths would not notice that the kernel refused to start or stop a counter. */
    if (evlist->group >= 0 && evlist->counting.counters.slots[0].status.reason) {
        evlist->group = -1;
        evlist->reader = NULL;
    }
    for (size_t slot = 0; evlist->core_type_reader && slot < evlist->job.plan->counter_slots;
         slot++)
        if (evlist->counting.counters.slots[slot].status.reason)
            evlist->core_type_reader = NULL;
}

void evlist_read(struct evlist *evlist)
{
    if (!evlist->is_open)
        return;
    drain_thread_lock(&evlist->drain_thread);
    counting_read(&evlist->counting, sys_now_ns(), false);
    drain_thread_unlock(&evlist->drain_thread);
    mark_throttled(evlist);
    if (evlist->loss)
        counting_mark_tasks(&evlist->counting, 0, status_new(STATUS_PARTIAL, evlist->loss));
}

uint64_t evlist_peek(const struct evlist *evlist, size_t entry)
{
    struct counters counters = evlist->counting.counters;
    counters.buffer = evlist->peeked_words;
    counters_read(&counters, evlist->peeked);
    uint64_t count = 0;
    EACH (slot, *evlist->entries[entry].slots) {
        if (!status_has_value(evlist->peeked[*slot].status.code))
            return 0;
        count += evlist->peeked[*slot].value - evlist->zero[*slot].value;
    }
    return count;
}

void evlist_reset(struct evlist *evlist)
{
    throttle_forget(&evlist->throttle, evlist->counting.is_enabled);
    evlist_read(evlist);
    memcpy(evlist->zero, evlist->counting.snapshot, snapshot_bytes(evlist));
    fast_paths_copy_zero(evlist);
}

void evlist_close(struct evlist *evlist)
{
    evlist_read(evlist);
    release(evlist);
    subtract_snapshot_from_zero(evlist);
    memset(evlist->counting.snapshot, 0, snapshot_bytes(evlist));
}

void evlist_disown(struct evlist *evlist)
{
    /* The kernel does not copy a counter's page to a child. */
    for (size_t slot = 0; evlist->pages && slot < evlist->job.plan->counter_slots; slot++)
        evlist->pages[slot] = NULL;
    evlist->throttle.ring = NULL;
    drain_thread_disown(&evlist->drain_thread);
    detach_watch_disown(&evlist->counting.watch);
    evlist->loss = NULL;
    release(evlist);
    memset(evlist->zero, 0, snapshot_bytes(evlist));
    memset(evlist->counting.snapshot, 0, snapshot_bytes(evlist));
}

void evlist_free(struct evlist *evlist)
{
    if (!evlist)
        return;
    release(evlist);
    arena_free(&evlist->arena);
    free(evlist);
}

#include "lib/evlist.h"

#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counter/attach.h"
#include "counter/offline.h"
#include "vendor/libpfm.h"
#include "job/rows.h"
#include "machine/tasks.h"
#include "lib/arch/pmc.h"
#include "lib/hybrid_read.h"
#include "lib/last_error.h"
#include "sys/process.h"

_Static_assert((int)CTR_USER == DOMAIN_USER && (int)CTR_KERNEL == DOMAIN_KERNEL &&
                   (int)CTR_HYPERVISOR == DOMAIN_HYPERVISOR,
               "the API's domains are the core's");

static struct request request_for(struct arena *arena, const struct ctr_options *options,
                                  const string_list *lists)
{
    static const enum multiplex modes[] = {[CTR_MULTIPLEX_NONE] = MULTIPLEX_NONE,
                                           [CTR_MULTIPLEX_KERNEL] = MULTIPLEX_KERNEL,
                                           [CTR_MULTIPLEX_USER] = MULTIPLEX_USER};
    const enum ctr_scope scope = options->scope;
    struct request request = {.domain = options->domain,
                              .multiplex = modes[options->multiplex],
                              .no_inherit =
                                  scope != CTR_SCOPE_PROCESS && !(options->flags & CTR_INHERIT),
                              .system_wide = scope >= CTR_SCOPE_CPU,
                              .box = options->box,
                              .delay_ms = UNTIL_ORDERED,
                              .is_library = true};
    if (scope == CTR_SCOPE_CPU || (scope == CTR_SCOPE_BOX && options->id >= 0))
        request.cpu_list = arena_printf(arena, "%d", options->id);
    EACH (list, *lists)
        APPEND(arena, request.event_lists, arena_copy(arena, *list));
    return request;
}

/* The program's locale must not change what a name or a number means. */
static bool prepare(struct kit *kit, struct error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return fail_memory(error);
    locale_t programs = uselocale(plain);
    libpfm_be_guest();
    const bool prepared = job_prepare(&kit->job, &kit->arena, &kit->request, error);
    uselocale(programs);
    freelocale(plain);
    return prepared;
}

/* The slots whose sum a row shows as it is: one, or one for each kind of core. Else NULL. */
static const index_list *plain_slots(const struct plan *plan, const struct recipe *recipe)
{
    const struct sum *sum = recipe->sums;
    if (!sum || recipe->formula || recipe->row.verdict.reason || sum->scale > 0 || sum->is_level)
        return NULL;
    const size_t expected = sum->pools_core_types ? sum->pool : !sum->pool;
    const bool is_plain =
        expected && sum->slots.count == expected && sum->slots.items[0] < plan->counter_slots;
    return is_plain ? &sum->slots : NULL;
}

/* For the plan as it stands, which attaching to a process changes. */
static bool lay_out(struct kit *kit, struct error *error)
{
    if (!layout_rows(&kit->job, &kit->tally, error))
        return false;
    struct arena *arena = &kit->arena;
    const size_t slots = plan_snapshot_size(&kit->job.plan);
    kit->count = kit->tally.recipes.count;
    kit->lanes = NEW(arena, struct lane, kit->count);
    kit->rows = NEW(arena, struct row, kit->count);
    kit->words = NEW(arena, uint64_t, READ_HEADER + slots);
    kit->zero = NEW(arena, struct reading, slots);
    kit->now = NEW(arena, struct reading, slots);
    kit->previous = NEW(arena, struct reading, slots);
    kit->pages = NEW(arena, struct perf_event_mmap_page *, slots);
    kit->glanced = NEW(arena, struct reading, slots);
    kit->glanced_words = NEW(arena, uint64_t, READ_HEADER + slots);
    for (size_t i = 0; kit->lanes && i < kit->count; i++) {
        const struct recipe *recipe = &kit->tally.recipes.items[i];
        const index_list *summed = plain_slots(&kit->job.plan, recipe);
        const bool is_one_counter = summed && !recipe->sums->pool;
        kit->lanes[i] = (struct lane){.counted = {.name = recipe->row.event,
                                                  .unit = recipe->row.unit,
                                                  .share = 1,
                                                  .domain = (uint16_t)recipe->row.domain},
                                      .slot = is_one_counter ? summed->items[0] : NOWHERE,
                                      .slots = summed};
    }
    return arena_ok(arena, error);
}

int kit_make(struct kit **kit, const struct ctr_options *options, const string_list *lists)
{
    struct error error;
    struct kit *made = calloc(1, sizeof *made);
    if (!made)
        return failure(ENOMEM, "out of memory");
    made->group = -1;
    made->options = options;
    made->request = request_for(&made->arena, options, lists);
    if (!prepare(made, &error) || !lay_out(made, &error)) {
        const int code = failure_from(&error);
        kit_free(made);
        return code;
    }
    *kit = made;
    return 0;
}

static bool may_read_registers(const struct kit *kit)
{
    return PMC_IS_READABLE && kit->options->scope == CTR_SCOPE_THREAD &&
           !(kit->options->flags & (CTR_INHERIT | CTR_SYSCALL_READS));
}

static void adapt(void *context, const struct member *member, union perf_attr *attr)
{
    const struct kit *kit = context;
    if (may_read_registers(kit) && encoding_is_core(&member->encoding))
        attr->fields.config1 |= PMC_CONFIG1_REQUEST;
    attr->fields.inherit_thread = attr->fields.inherit && !(kit->options->flags & CTR_INHERIT);
    if (kit->sampled && member->term == kit->sampled->term)
        attr->fields.sample_period = kit->period;
    if (kit->ebb_codes) {
        const ptrdiff_t slot = member - kit->job.plan.groups.items->members.items;
        attr->fields.type = PERF_TYPE_RAW;
        attr->fields.config = kit->ebb_codes[slot];
        attr->fields.pinned = attr->fields.exclusive = slot == 0;
    }
}

static struct verdict verdict_on(const struct kit *kit, const struct recipe *recipe)
{
    struct verdict verdict = recipe->row.verdict;
    for (size_t i = 0; i < recipe->sum_count; i++)
        EACH (slot, recipe->sums[i].slots)
            verdict = verdict_weaker(verdict, kit->now[*slot].verdict);
    return verdict;
}

int kit_check(const struct kit *kit)
{
    EACH (recipe, kit->tally.recipes) {
        const struct verdict verdict = verdict_on(kit, recipe);
        if (!status_has_value(verdict.status))
            return failure(verdict.status == STATUS_UNSUPPORTED ? EOPNOTSUPP
                           : verdict.status == STATUS_DENIED    ? EACCES
                                                                : ENOSPC,
                           "%s: %s", recipe->row.event, verdict.reason);
    }
    return 0;
}

static bool is_one_plain_group(const struct kit *kit)
{
    const struct plan *plan = &kit->job.plan;
    if (plan->groups.count != 1 || plan->groups.items->sites.count != 1 ||
        plan->groups.items->sites.items->task == NO_TASK)
        return false;
    for (size_t slot = 0; slot < plan->counter_slots; slot++)
        if (kit->counters.slots[slot].leader != 0)
            return false;
    for (size_t i = 0; i < kit->count; i++)
        if (kit->lanes[i].slot == NOWHERE)
            return false;
    return true;
}

static void map_core_types(struct kit *kit)
{
    if (!may_read_registers(kit) || plan_rotates(&kit->job.plan))
        return;
    for (size_t i = 0; i < kit->count; i++)
        if (!kit->lanes[i].slots || !kit->tally.recipes.items[i].sums->pools_core_types)
            return;
    if (!core_types_are_readable())
        return;
    for (size_t i = 0; i < kit->count; i++) {
        EACH (slot, *kit->lanes[i].slots) {
            if (!kit->pages[*slot])
                kit->pages[*slot] = sys_perf_map(kit->counters.slots[*slot].fd, 0, false);
            if (!kit->pages[*slot])
                return;
        }
    }
    kit->core_type_reader = this_thread();
}

static void find_short_ways(struct kit *kit)
{
    if (kit->throttle.ring || kit->witness.ring || kit->loss)
        return;
    if (!is_one_plain_group(kit)) {
        map_core_types(kit);
        return;
    }
    const struct group *group = kit->job.plan.groups.items;
    kit->group = kit->counters.slots[0].fd;
    kit->group_words = READ_HEADER + (group->members.count > 1 ? group->members.count : 0);
    EACH (member, group->members)
        if (!may_read_registers(kit) || !encoding_is_core(&member->encoding))
            return;
    for (struct lane *lane = kit->lanes; lane < kit->lanes + kit->count; lane++)
        if (!(lane->page = sys_perf_map(kit->counters.slots[lane->slot].fd, 0, false)))
            return;
    kit->reader = this_thread();
}

static void align_lanes(const struct kit *kit)
{
    for (struct lane *lane = kit->lanes; lane < kit->lanes + kit->count; lane++) {
        lane->skew_ns = 0;
        if (lane->slot == NOWHERE)
            continue;
        const struct reading *zero = &kit->zero[lane->slot];
        lane->zero = zero->value;
        lane->waited_ns = zero->enabled_ns - zero->running_ns;
    }
}

static void release(struct kit *kit)
{
    for (size_t i = 0; i < kit->count && kit->lanes; i++) {
        if (kit->lanes[i].page)
            sys_perf_unmap(kit->lanes[i].page, 0);
        kit->lanes[i].page = NULL;
    }
    for (size_t slot = 0; kit->pages && slot < kit->job.plan.counter_slots; slot++) {
        if (kit->pages[slot])
            sys_perf_unmap(kit->pages[slot], 0);
        kit->pages[slot] = NULL;
    }
    throttle_close(&kit->throttle);
    witness_close(&kit->witness);
    counters_close(&kit->counters);
    kit->reader = kit->core_type_reader = NULL;
    kit->group = -1;
    kit->is_open = false;
}

static size_t snapshot_bytes(const struct kit *kit)
{
    return plan_snapshot_size(&kit->job.plan) * sizeof(struct reading);
}

/* Its threads may not be those of the last time, so what they all counted goes to the first. */
static bool attach_to_process(struct kit *kit, pid_t pid, struct error *error)
{
    struct plan *plan = &kit->job.plan;
    struct thread process = {.pid = pid};
    thread_list found;
    SCOPED_ARENA scratch = {0};
    ARRAY(struct reading) sums = {0};
    EACH (group, plan->groups)
        for (size_t member = 0; member < group->members.count; member++)
            for (size_t site = 0; site < group->sites.count; site++) {
                const struct reading *zero = &kit->zero[plan_slot(group, site, member)];
                if (site && plan_follows_tasks(group) && sums.count)
                    sums.items[sums.count - 1] = tally_sum(sums.items[sums.count - 1], *zero);
                else
                    APPEND(&scratch, sums, *zero);
            }
    const struct reading elapsed = kit->zero[plan_clock_slot(plan, 0, TOOL_ELAPSED)];
    kit->counters.plan = NULL;
    kit->pages = NULL; /* it has room for the old slots only */
    const bool attached = arena_ok(&scratch, error) && plan_spread(&kit->arena, plan, 1, error) &&
                          attach_counters(&kit->counters, &kit->job.machine, plan,
                                          &(thread_list){&process, 1, 1}, &found, error);
    if (!lay_out(kit, error))
        return false;
    const struct reading *sum = sums.items;
    EACH (group, plan->groups)
        for (size_t member = 0; sum && !scratch.failed && member < group->members.count; member++)
            for (size_t site = 0; site < (plan_follows_tasks(group) ? 1 : group->sites.count);
                 site++)
                kit->zero[plan_slot(group, site, member)] = *sum++;
    kit->zero[plan_clock_slot(plan, 0, TOOL_ELAPSED)] = elapsed;
    kit->rotation = (struct rotation){0};
    return attached;
}

static int open_counters(struct kit *kit)
{
    struct error error;
    const enum ctr_scope scope = kit->options->scope;
    const bool is_other = scope == CTR_SCOPE_PROCESS || scope == CTR_SCOPE_TASK;
    const pid_t task = is_other && !kit->options->id ? getpid() : kit->options->id;
    if (is_other && !task_process(task))
        return failure(ESRCH, "there is no %s %d", scope == CTR_SCOPE_TASK ? "thread" : "process",
                       task);
    if (scope == CTR_SCOPE_PROCESS && !(kit->options->flags & CTR_INHERIT) &&
        !sys_kernel_is_at_least(5, 13))
        return failure(EOPNOTSUPP, "before Linux 5.13 the kernel can't count a process's new "
                                   "threads without its children; add CTR_INHERIT to count both");
    if (scope == CTR_SCOPE_TASK && !attach_is_permitted(task, -sys_perf_try_task(task), &error))
        return failure_from(&error);
    kit->job.plan.request.attaches = is_other;
    kit->counters.adapter = (struct adapter){adapt, kit};
    if (scope == CTR_SCOPE_PROCESS
            ? attach_to_process(kit, task_process(task), &error)
            : counters_open(&kit->counters, &kit->job.machine, &kit->job.plan, kit->counters.set,
                            &task, &error)) {
        if (is_other && task_process(task) != getpid())
            witness_open(&kit->witness, task);
        return 0;
    }
    counters_close(&kit->counters);
    return failure_from(&error);
}

static void mark_losses(struct kit *kit)
{
    char program[COMM_SIZE];
    const struct verdict verdict = {
        STATUS_PARTIAL, witness_saw_escape(&kit->witness, program)
                            ? "a lower bound: the kernel stopped counting the task at its exec of "
                              "a setuid, setgid or unreadable program"
                            : kit->loss};
    EACH (group, kit->job.plan.groups)
        for (size_t slot = group->first_slot;
             verdict.reason && plan_follows_tasks(group) && slot < plan_group_end(group); slot++)
            kit->now[slot].verdict = verdict_weaker(kit->now[slot].verdict, verdict);
}

/* The id alone would not do, as that of a thread that has ended is given to another. */
static uint64_t caller(void)
{
    static atomic_uint threads;
    static __thread uint32_t serial;
    while (!serial)
        serial = ++threads;
    return (uint64_t)serial << 32 | (uint32_t)gettid();
}

bool kit_was_opened_here(const struct kit *kit)
{
    return kit->opener == caller();
}

static int watch_throttling(struct kit *kit)
{
    if (!kit->sampled || !throttle_applies(kit->sampled))
        return 0;
    const struct slot *slots = kit->counters.slots;
    int result = 0;
    EACH (slot, *kit->sampled_slots)
        if (result == 0)
            result = throttle_watch(&kit->throttle, slots[*slot].fd, slots[slots[*slot].leader].fd);
    return result < 0 ? failure(ENOMEM,
                                "cannot map the ring of a counter that interrupts: %s; see "
                                "'ulimit -l' and kernel.perf_event_mlock_kb",
                                strerror(-result))
                      : 0;
}

static void mark_throttled(struct kit *kit)
{
    const struct slot *slots = kit->counters.slots;
    const struct verdict verdict = throttle_check(&kit->throttle);
    for (size_t slot = 0; verdict.reason && slot < kit->job.plan.counter_slots; slot++)
        EACH (sampled, *kit->sampled_slots)
            if (slots[slot].leader == slots[*sampled].leader)
                kit->now[slot].verdict = verdict_weaker(kit->now[slot].verdict, verdict);
}

int kit_open(struct kit *kit)
{
    struct error error;
    kit->window = (struct window){.counters = &kit->counters};
    kit->read_ns = 0;
    int result = open_counters(kit);
    if (result < 0)
        return result;
    kit->is_open = true;
    kit->opener = caller();
    result = rotation_begin(&kit->rotation, &kit->arena, &kit->counters, &error)
                 ? 0
                 : failure_from(&error);
    if (result == 0) {
        kit_read(kit);
        result = kit_check(kit);
    }
    if (result == 0)
        result = watch_throttling(kit);
    if (result < 0) {
        release(kit);
        memset(kit->now, 0, snapshot_bytes(kit));
        return result;
    }
    find_short_ways(kit);
    align_lanes(kit);
    return 0;
}

void kit_switch(struct kit *kit, bool on)
{
    (on ? window_open : window_close)(&kit->window, SWITCH_ALL);
    /* The short ways of reading would not see that the kernel has refused. */
    if (kit->group >= 0 && kit->counters.slots[0].verdict.reason) {
        kit->group = -1;
        kit->reader = NULL;
    }
    for (size_t slot = 0; kit->core_type_reader && slot < kit->job.plan.counter_slots; slot++)
        if (kit->counters.slots[slot].verdict.reason)
            kit->core_type_reader = NULL;
}

void kit_read(struct kit *kit)
{
    static const struct verdict no_command = {STATUS_UNSUPPORTED,
                                              "it is the CPU time of a command; use task-clock"};
    const struct plan *plan = &kit->job.plan;
    if (!kit->is_open)
        return;
    const uint64_t now = sys_now_ns();
    const uint64_t span_ns = window_least_ns(&kit->window, now) - kit->read_ns;
    const uint64_t elapsed_ns = window_most_ns(&kit->window, now);
    memcpy(kit->previous, kit->now, snapshot_bytes(kit));
    rotation_read(&kit->rotation, kit->now);
    kit->read_ns = window_least_ns(&kit->window, sys_now_ns());
    offline_mark(&kit->counters, &kit->job.machine, span_ns, kit->previous, kit->now, false);
    mark_throttled(kit);
    mark_losses(kit);
    for (enum tool_clock clock = 0; clock < TOOL_CLOCKS; clock++)
        kit->now[plan_clock_slot(plan, 0, clock)] =
            clock == TOOL_ELAPSED ? (struct reading){elapsed_ns, elapsed_ns, elapsed_ns, .work = 0}
                                  : (struct reading){.verdict = no_command};
}

uint64_t kit_glance(const struct kit *kit, size_t lane)
{
    struct counters counters = kit->counters;
    counters.buffer = kit->glanced_words;
    counters_read(&counters, kit->glanced);
    uint64_t count = 0;
    EACH (slot, *kit->lanes[lane].slots) {
        if (!status_has_value(kit->glanced[*slot].verdict.status))
            return 0;
        count += kit->glanced[*slot].value - kit->zero[*slot].value;
    }
    return count;
}

void kit_reset(struct kit *kit)
{
    throttle_forget(&kit->throttle, kit->window.is_open);
    kit_read(kit);
    memcpy(kit->zero, kit->now, snapshot_bytes(kit));
    align_lanes(kit);
}

void kit_close(struct kit *kit)
{
    kit_read(kit);
    release(kit);
    for (size_t slot = 0; slot < plan_snapshot_size(&kit->job.plan); slot++)
        kit->zero[slot] = tally_difference(kit->now, kit->zero, slot);
    memset(kit->now, 0, snapshot_bytes(kit));
}

void kit_disown(struct kit *kit)
{
    /* The kernel does not copy a counter's page to a child. */
    for (size_t i = 0; i < kit->count; i++)
        kit->lanes[i].page = NULL;
    for (size_t slot = 0; kit->pages && slot < kit->job.plan.counter_slots; slot++)
        kit->pages[slot] = NULL;
    kit->throttle.ring = NULL;
    kit->witness.ring = NULL;
    kit->loss = NULL;
    release(kit);
    memset(kit->zero, 0, snapshot_bytes(kit));
    memset(kit->now, 0, snapshot_bytes(kit));
}

void kit_free(struct kit *kit)
{
    if (!kit)
        return;
    release(kit);
    arena_free(&kit->arena);
    free(kit);
}

/*
 * The config is turned back into a plan, so that the process is attached to and read as one of -p
 * is. Threads that are born later inherit their creator's counters, and a read adds them up.
 */
#include "lib/region/process_counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counter/attach.h"
#include "counter/open.h"
#include "lib/region/descriptors.h"

/* What stands behind a member of the plan. */
struct configured_evsel {
    struct evsel evsel;
    const union perf_attr *attr; /* NULL for the timekeeper */
    size_t counter;              /* that its counts are added to */
};

struct process_counters {
    struct arena arena;
    struct machine machine;
    struct catalog catalog;
    const struct shm_config *config;
    size_t count;
    struct counters counters;
    struct reading *snapshot;
    uint64_t *ids;    /* of each slot's counter; see region/counters.h */
    int closed_cause; /* the errno for which nothing is open, or 0 */
};

static const struct configured_evsel *configured(const struct group_member *member)
{
    return (const struct configured_evsel *)member->evsel;
}

/*
 * The counters start as they are opened. A thread born meanwhile makes the attach begin again,
 * whereas one born during a later enable could be left with stopped copies. None is pinned, as a
 * thread's pinned copy that finds no counter stops for good.
 */
static void use_configured(void *context, const struct group_member *member, union perf_attr *attr)
{
    (void)context;
    const bool inherits = attr->fields.inherit;
    if (configured(member)->attr)
        *attr = *configured(member)->attr;
    attr->fields.inherit = attr->fields.inherit_thread = inherits;
    attr->fields.disabled = attr->fields.enable_on_exec = attr->fields.pinned = 0;
}

static struct group *add_group(struct arena *arena, struct plan *plan, int cpu)
{
    struct group group = {.set = EVERY_SET, .clock = NOWHERE, .timekeeper = NOWHERE};
    APPEND(arena, group.targets,
           (struct counter_target){.task = cpu == ANY_CPU ? 0 : NO_TASK, .cpu = cpu});
    return APPEND(arena, plan->groups, group);
}

/* A member's encoding tells only its kind, because use_configured() supplies the attributes. */
static void add_member(struct arena *arena, struct group *group, struct configured_evsel evsel,
                       struct encoding encoding)
{
    struct configured_evsel *kept = NEW(arena, struct configured_evsel, 1);
    if (!group || !kept)
        return;
    *kept = evsel;
    encoding.pmu_name = "";
    APPEND(arena, group->members,
           (struct group_member){.evsel = &kept->evsel, .encoding = encoding});
}

/* The timekeeper of counter/enabled_time.h must start after its groups, so it is opened later. */
static void add_timekeeper(struct arena *arena, struct plan *plan)
{
    EACH (served, plan->groups)
        if (FIND(member, served->members, member->encoding.type == PERF_TYPE_RAW))
            served->timekeeper = plan->groups.count;
    struct group *group = add_group(arena, plan, ANY_CPU);
    if (group)
        group->keeps_time = group->is_stopwatch = true;
    add_member(arena, group, (struct configured_evsel){.evsel.modifiers.domain = DOMAIN_USER},
               (struct encoding){.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}});
}

static void add_task_groups(struct process_counters *self, struct plan *plan)
{
    struct group *group = NULL;
    for (size_t i = 0; i < self->count; i++) {
        const struct shm_counter *counter = &self->config->counters[i];
        if (counter->is_sum_of_boxes)
            continue;
        if (counter->leads)
            group = add_group(&self->arena, plan, ANY_CPU);
        const struct evsel evsel = {.filter = *counter->filter ? counter->filter : NULL,
                                    .is_core_type_share = counter->core_type != 0};
        const struct encoding encoding = {.type = counter->is_core ? PERF_TYPE_RAW
                                                                   : counter->attr.fields.type,
                                          .on_one_core_type = counter->core_type != 0};
        add_member(&self->arena, group, (struct configured_evsel){evsel, &counter->attr, i},
                   encoding);
    }
}

static void add_box_groups(struct process_counters *self, struct plan *plan)
{
    struct group *group = NULL;
    for (size_t i = 0; i < self->config->box_counter_count; i++) {
        const struct shm_box_counter *box = &self->config->box_counters[i];
        if (box->leads)
            group = add_group(&self->arena, plan, box->cpu);
        add_member(&self->arena, group,
                   (struct configured_evsel){.attr = &box->attr, .counter = box->counter},
                   (struct encoding){.type = box->attr.fields.type});
    }
}

static struct plan plan_of_config(struct process_counters *self)
{
    struct plan plan = {.request = {.catalog = &self->catalog, .attaches = true, .inherit = true},
                        .sets = 1,
                        .reference = NOWHERE};
    add_task_groups(self, &plan);
    add_timekeeper(&self->arena, &plan);
    add_box_groups(self, &plan);
    return plan;
}

static bool attach(struct process_counters *self, struct error *error)
{
    if (!machine_open(&self->machine, &self->arena, NULL, error))
        return false;
    self->catalog.machine = &self->machine;
    self->counters.adapter =
        (struct attr_hook){.adapt = use_configured, .relocate = descriptor_move_aside};
    const struct plan plan = plan_of_config(self);
    if (!arena_ok(&self->arena, error))
        return false;
    struct thread_id process = {.pid = getpid()};
    thread_list found;
    if (!attach_counters(&self->counters, &self->machine, &plan, &(thread_list){&process, 1, 1},
                         NULL, &found, error))
        return false;
    const size_t slots = self->counters.plan->counter_slots;
    self->snapshot = NEW(&self->arena, struct reading, slots);
    self->ids = NEW(&self->arena, uint64_t, slots);
    for (size_t i = 0; self->ids && i < slots; i++)
        (void)sys_perf_id(self->counters.slots[i].fd, &self->ids[i]);
    return true;
}

/* Forgets the descriptors that the program has closed, and tells whether there were any. */
static bool forget_closed(struct process_counters *self)
{
    bool has_closed = false;
    for (size_t i = 0; self->ids && i < self->counters.plan->counter_slots; i++) {
        int *fd = &self->counters.slots[i].fd;
        if (*fd < 0 || sys_perf_has_id(*fd, self->ids[i]))
            continue;
        *fd = -1;
        has_closed = true;
    }
    return has_closed;
}

struct process_counters *process_counters_new(const struct shm_config *config, size_t count)
{
    struct process_counters *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->config = config;
    self->count = count;
    struct error error;
    if (!attach(self, &error))
        self->closed_cause = error.code == ERROR_DESCRIPTORS ? EMFILE
                             : error.code == ERROR_DENIED    ? EACCES
                                                             : ESRCH;
    if (!self->arena.failed)
        return self;
    process_counters_free(self);
    return NULL;
}

void process_counters_free(struct process_counters *self)
{
    forget_closed(self);
    counters_close(&self->counters);
    arena_free(&self->arena);
    free(self);
}

static void add_slot(struct process_counters *self, size_t index, size_t counter,
                     struct region_reading *sum, struct region_losses *losses)
{
    const struct reading *reading = &self->snapshot[index];
    struct slot *slot = &self->counters.slots[index];
    if (!status_has_value(reading->status.code)) {
        region_losses_add(losses, counter, slot->cause ? slot->cause : EIO);
        counter_close(&slot->fd);
        slot->status = reading->status;
        return;
    }
    losses->may_miss_threads |= reading->status.code == STATUS_PARTIAL;
    sum->count.value += reading->value;
    sum->count.waited_ns += reading->enabled_ns - reading->running_ns;
    sum->enabled_ns += reading->enabled_ns;
}

void process_counters_read(struct process_counters *self, struct region_reading *readings,
                           struct region_losses *losses)
{
    memset(readings, 0, self->count * sizeof *readings);
    if (forget_closed(self)) {
        counters_close(&self->counters);
        self->closed_cause = EBADF;
    }
    if (self->closed_cause) {
        for (size_t i = 0; i < self->count; i++)
            region_losses_add(losses, i, self->closed_cause);
        return;
    }
    counters_read(&self->counters, self->snapshot);
    EACH (group, self->counters.plan->groups) {
        for (size_t i = 0; !group->keeps_time && i < group->members.count; i++) {
            const size_t counter = configured(&group->members.items[i])->counter;
            for (size_t target = 0; target < group->targets.count; target++)
                add_slot(self, plan_slot(group, target, i), counter, &readings[counter], losses);
        }
    }
}

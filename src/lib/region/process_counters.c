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
#include "counter/owner_thread.h"

struct process_counters {
    struct arena arena;
    struct machine machine;
    struct catalog catalog;
    const struct shm_config *config;
    size_t count;
    struct evsel evsels[SHM_COUNTERS + 1]; /* one for each counter, and then the timekeeper's */
    struct counters counters;
    struct reading *snapshot;
    int attach_cause; /* the errno for which nothing is open, or 0 */
};

static size_t counter_of(const struct process_counters *self, const struct group_member *member)
{
    return (size_t)(member->evsel - self->evsels);
}

/*
 * The counters start as they are opened. A thread born meanwhile makes the attach begin again,
 * whereas one born during a later enable could be left with stopped copies. None is pinned, as a
 * thread's pinned copy that finds no counter stops for good.
 */
static void use_configured(void *context, const struct group_member *member, union perf_attr *attr)
{
    const struct process_counters *self = context;
    const bool inherits = attr->fields.inherit;
    if (counter_of(self, member) < self->count)
        *attr = self->config->counters[counter_of(self, member)].attr;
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

/* The first group is the timekeeper of counter/enabled_time.h. */
static void add_timekeeper(struct process_counters *self, struct plan *plan)
{
    struct group *group = add_group(&self->arena, plan, ANY_CPU);
    if (!group)
        return;
    group->keeps_time = group->is_stopwatch = true;
    struct evsel *evsel = &self->evsels[self->count];
    evsel->modifiers.domain = DOMAIN_USER;
    const struct encoding dummy = {
        .pmu_name = "software", .type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}};
    APPEND(&self->arena, group->members, (struct group_member){.evsel = evsel, .encoding = dummy});
}

/* A member's encoding tells only its kind, because use_configured() supplies the attributes. */
static void add_member(struct process_counters *self, struct group *group, size_t index)
{
    const struct shm_counter *counter = &self->config->counters[index];
    self->evsels[index] = (struct evsel){.filter = *counter->filter ? counter->filter : NULL,
                                         .is_core_type_share = counter->on_one_core_type};
    const struct encoding encoding = {.pmu_name = "",
                                      .type = counter->is_core ? PERF_TYPE_RAW
                                                               : counter->attr.fields.type,
                                      .on_one_core_type = counter->on_one_core_type};
    APPEND(&self->arena, group->members,
           (struct group_member){.evsel = &self->evsels[index], .encoding = encoding});
    if (counter->is_core)
        group->timekeeper = 0;
}

static struct plan plan_of_config(struct process_counters *self)
{
    struct plan plan = {.request = {.catalog = &self->catalog, .attaches = true, .inherit = true},
                        .sets = 1,
                        .reference = NOWHERE};
    add_timekeeper(self, &plan);
    struct group *group = NULL;
    for (size_t i = 0; i < self->count; i++) {
        if (self->config->counters[i].leads)
            group = add_group(&self->arena, &plan, self->config->counters[i].cpu);
        if (group)
            add_member(self, group, i);
    }
    return plan;
}

static bool attach(struct process_counters *self, struct error *error)
{
    if (!machine_open(&self->machine, &self->arena, NULL, error))
        return false;
    self->catalog.machine = &self->machine;
    self->counters.adapter = (struct attr_hook){use_configured, self};
    const struct plan plan = plan_of_config(self);
    if (!arena_ok(&self->arena, error))
        return false;
    struct thread_id process = {.pid = getpid()};
    thread_list found;
    owner_thread_start();
    const bool is_attached = attach_counters(&self->counters, &self->machine, &plan,
                                             &(thread_list){&process, 1, 1}, &found, error);
    owner_thread_end();
    if (is_attached)
        self->snapshot = NEW(&self->arena, struct reading, self->counters.plan->counter_slots);
    return is_attached;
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
        self->attach_cause = error.code == ERROR_DESCRIPTORS ? EMFILE
                             : error.code == ERROR_DENIED    ? EACCES
                                                             : ESRCH;
    if (!self->arena.failed)
        return self;
    process_counters_free(self, true);
    return NULL;
}

void process_counters_free(struct process_counters *self, bool holds_descriptors)
{
    if (holds_descriptors)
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
        region_losses_add(losses, counter, slot->cause ? slot->cause : EBADF);
        /* The descriptor is not closed, as its number may now belong to the program. */
        slot->fd = -1;
        slot->status = reading->status;
        return;
    }
    losses->may_miss_threads |= reading->status.code == STATUS_PARTIAL;
    sum->value += reading->value;
    sum->waited_ns += reading->enabled_ns - reading->running_ns;
    sum->enabled_ns += reading->enabled_ns;
}

void process_counters_read(struct process_counters *self, struct region_reading *readings,
                           struct region_losses *losses)
{
    memset(readings, 0, self->count * sizeof *readings);
    if (self->attach_cause) {
        for (size_t i = 0; i < self->count; i++)
            region_losses_add(losses, i, self->attach_cause);
        return;
    }
    counters_read(&self->counters, self->snapshot);
    EACH (group, self->counters.plan->groups) {
        for (size_t i = 0; !group->keeps_time && i < group->members.count; i++) {
            const size_t counter = counter_of(self, &group->members.items[i]);
            for (size_t target = 0; target < group->targets.count; target++)
                add_slot(self, plan_slot(group, target, i), counter, &readings[counter], losses);
        }
    }
}

/* Creates the shared memory of --regions, and writes there what each thread is to count. */
#include "run/regions/regions.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "job/region_socket.h"
#include "sys/process.h"

static int high_descriptor(int fd)
{
    const int high = fcntl(fd, F_DUPFD, shm_first_descriptor());
    const int cause = errno;
    close(fd);
    errno = cause;
    return high;
}

bool shm_server_open(struct shm_server *server, struct error *error)
{
    struct lineage self = {0};
    lineage_read(getpid(), &self);
    const uint64_t nonce = shm_nonce(self.start, (uint32_t)sys_now_ns());
    int fd = memfd_create("ctrstat-regions", MFD_ALLOW_SEALING);
    fd = fd < 0 ? fd : high_descriptor(fd);
    char address[64];
    (void)snprintf(address, sizeof address, "%d:%d:%016" PRIx64, getpid(), fd, nonce);
    /* The memory is sealed, because if the command shrank it our next read would raise SIGBUS. */
    struct region_shm *shm =
        fd >= 0 && ftruncate(fd, SHM_BYTES) == 0 &&
                fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                setenv(REGIONS_VARIABLE, address, 1) == 0
            ? mmap(NULL, SHM_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    if (shm == MAP_FAILED) {
        const int cause = errno;
        if (fd >= 0)
            close(fd);
        return fail(error, ERROR_SYSTEM, "--regions: cannot share memory with the command: %s",
                    strerror(cause)) ||
               with_hint(error, "'ulimit -f' and 'ulimit -v' must allow %d MiB", SHM_BYTES >> 20);
    }
    madvise(shm, SHM_BYTES, MADV_DONTDUMP);
    shm->nonce = nonce;
    shm->version = SHM_VERSION;
    shm->magic = SHM_MAGIC;
    *server = (struct shm_server){.shm = shm, .fd = fd};
    shm_server_listen(server, self.start);
    return true;
}

void shm_server_close(struct shm_server *server)
{
    if (!server->shm)
        return;
    munmap(server->shm, SHM_BYTES);
    close(server->fd);
    shm_server_stop_listening(server);
    unsetenv(REGIONS_VARIABLE);
    server->shm = NULL;
}

struct filler {
    struct shm_server *server;
    struct arena *arena;
    const struct counters *counters;
    const struct aggregation *aggregation;
    struct error *error;
};

static struct shm_counter *add_counter(const struct filler *filler, size_t slot, uint64_t users)
{
    struct shm_server *server = filler->server;
    if (server->counter_count == SHM_COUNTERS) {
        error_set(filler->error, ERROR_INVALID, (struct source_location){0},
                  "--regions counts at most %d events in a run", SHM_COUNTERS);
        return NULL;
    }
    APPEND(filler->arena, server->slots,
           (struct shared_slot){slot, server->counter_count, users, .is_first = true});
    return &server->shm->config.counters[server->counter_count++];
}

/* Gives a hash of which sums of which rows have the slot, or 0 if none has. */
static uint64_t users_of(const struct aggregation *aggregation, size_t wanted)
{
    uint64_t users = 0;
    EACH (row_spec, aggregation->row_specs) {
        for (size_t i = 0; i < row_spec->sum_count; i++) {
            const uint64_t user = (uint64_t)(row_spec - aggregation->row_specs.items) << 32 | i;
            if (FIND(slot, row_spec->sums[i].slots, *slot == wanted) ||
                FIND(slot, row_spec->sums[i].witnesses, *slot == wanted))
                users = hash_more(users + 1, &user, sizeof user) | 1;
        }
    }
    return users;
}

static bool add_task_counter(const struct filler *filler, const struct group_member *member,
                             size_t slot, const union perf_attr *attr, bool leads)
{
    const char *filter = member->evsel->filter ? member->evsel->filter : "";
    struct shm_counter *counter = add_counter(filler, slot, 0);
    if (!counter)
        return false;
    if (strlen(filter) >= sizeof counter->filter)
        return fail(filler->error, ERROR_INVALID, "with --regions, a filter has at most %d bytes",
                    SHM_FILTER_SIZE - 1);
    memcpy(counter->filter, filter, strlen(filter) + 1);
    counter->attr = *attr;
    counter->leads = leads;
    counter->is_core = encoding_is_core(&member->encoding);
    counter->core_type = member->encoding.on_one_core_type ? member->encoding.pmu->type : 0;
    return true;
}

/* Boxes that the rows only ever add together share a counter, as a large machine has hundreds. */
static bool add_box_counter(const struct filler *filler, size_t slot, uint64_t users,
                            struct shm_box_counter box)
{
    struct shm_server *server = filler->server;
    struct shm_config *config = &server->shm->config;
    if (config->box_counter_count == SHM_BOX_COUNTERS)
        return fail(
            filler->error, ERROR_INVALID,
            "--regions opens at most %d uncore counters, one for each event, box and socket",
            SHM_BOX_COUNTERS);
    const struct shared_slot *alike =
        FIND(other, server->slots,
             other->users == users && server->socket_counters >> other->counter & 1);
    box.counter = (uint16_t)(alike ? alike->counter : server->counter_count);
    if (alike)
        APPEND(filler->arena, server->slots,
               (struct shared_slot){slot, box.counter, users, .is_first = false});
    else if (!add_counter(filler, slot, users))
        return false;
    config->counters[box.counter].is_sum_of_boxes = true;
    server->socket_counters |= (uint64_t)1 << box.counter;
    config->box_counters[config->box_counter_count++] = box;
    return true;
}

/*
 * A plan also has counters for its own use. Regions skip those, as each read would add to their
 * counts.
 */
static bool add_group(const struct filler *filler, const struct group *group, size_t target)
{
    const struct counters *counters = filler->counters;
    const struct counter_target place = group->targets.items[target];
    size_t leader = NOWHERE;
    EACH (member, group->members) {
        const size_t slot = plan_slot(group, target, (size_t)(member - group->members.items));
        const uint64_t users = users_of(filler->aggregation, slot);
        /* A leader without a row of its own is kept, because its group cannot count without it. */
        const bool is_leader = member == group->members.items && group->members.count > 1;
        if (counters->slots[slot].fd < 0 || !(is_leader || users))
            continue;
        const bool leads = counters->slots[slot].leader != leader;
        leader = counters->slots[slot].leader;
        union perf_attr attr = plan_attributes(counters->plan, group, member, place, leads);
        attr.fields.read_format |= PERF_FORMAT_GROUP;
        attr.fields.inherit = attr.fields.enable_on_exec = 0;
        const bool is_added =
            place.task == NO_TASK
                ? add_box_counter(filler, slot, users,
                                  (struct shm_box_counter){attr, place.cpu, .leads = leads})
                : add_task_counter(filler, member, slot, &attr, leads);
        if (!is_added)
            return false;
    }
    return true;
}

static bool add_clock(const struct filler *filler, size_t slot)
{
    struct shm_counter *counter = add_counter(filler, slot, 0);
    if (counter)
        counter->is_clock = counter->leads = true;
    return counter != NULL;
}

static size_t counter_of(const struct shm_server *server, size_t slot)
{
    const struct shared_slot *found = FIND(shared, server->slots, shared->slot == slot);
    return found ? found->counter : NOWHERE;
}

/* Sets a bit for the counter of each slot. False if some slot has no counter. */
static bool mark_counters(const struct shm_server *server, const index_list *slots, uint64_t *bits)
{
    EACH (slot, *slots) {
        const size_t counter = counter_of(server, *slot);
        if (counter == NOWHERE)
            return false;
        *bits |= (uint64_t)1 << counter;
    }
    return true;
}

static bool fill_formula(const struct shm_server *server, const struct row_spec *row_spec,
                         struct shm_formula *posted)
{
    const size_t steps = row_spec->formula ? row_spec->formula->count : 0;
    if (row_spec->sum_count > SHM_OPERANDS || steps > SHM_STEPS)
        return false;
    posted->sum_count = (uint32_t)row_spec->sum_count;
    posted->step_count = (uint32_t)steps;
    for (size_t i = 0; i < row_spec->sum_count; i++) {
        const struct slot_sum *sum = &row_spec->sums[i];
        const double divisor = sum->is_averaged ? (double)MAX(sum->slots.count, 1) : 1;
        posted->sums[i] = (struct shm_sum){
            .scale = divisor > 1 && sum->scale == 0 ? 1 / divisor : sum->scale / divisor,
            .pool = (uint32_t)sum->pool,
            .core_type_use = (uint8_t)sum->core_type_use,
            .pools_core_types = sum->pools_core_types,
            .misses_cores = sum->misses_cores};
        if (sum->is_tally || !mark_counters(server, &sum->slots, &posted->sums[i].counters) ||
            !mark_counters(server, &sum->other_core_types, &posted->sums[i].other_core_types) ||
            !mark_counters(server, &sum->witnessed, &posted->sums[i].witnessed) ||
            !mark_counters(server, &sum->leaders, &posted->sums[i].leaders) ||
            !mark_counters(server, &sum->witnesses, &posted->sums[i].witnesses))
            return false;
    }
    for (size_t i = 0; i < steps; i++) {
        const struct step *step = &row_spec->formula->items[i];
        posted->steps[i] = (struct shm_step){.operation = (uint8_t)step->operation,
                                             .operand = (uint8_t)step->operand,
                                             .number = (double)step->number};
        for (size_t input = 0; input < STEP_INPUTS; input++)
            posted->steps[i].inputs[input] = (uint8_t)step->inputs[input];
    }
    return true;
}

static struct per_call_source add_row_spec(struct shm_server *server,
                                           const struct row_spec *row_spec)
{
    struct shm_config *config = &server->shm->config;
    const struct slot_sum *sum = row_spec->sums;
    if (row_spec->sum_count == 1 && sum->slots.count == 1 && !sum->pool && !sum->witnesses.count &&
        (!row_spec->formula || row_spec->formula->count == 1))
        return (struct per_call_source){counter_of(server, sum->slots.items[0]),
                                        sum->scale > 0 ? sum->scale : 1};
    if (!sum || config->formula_count == SHM_FORMULAS ||
        !fill_formula(server, row_spec, &config->formulas[config->formula_count]))
        return (struct per_call_source){NOWHERE, 1};
    return (struct per_call_source){server->counter_count + config->formula_count++, 1};
}

bool regions_can_count(const struct group *group, bool is_of_process)
{
    return !group->members.items[0].evsel->is_level && (is_of_process || plan_follows_tasks(group));
}

bool shm_server_fill(struct shm_server *server, struct arena *arena,
                     const struct counters *counters, const struct aggregation *aggregation,
                     struct error *error)
{
    const struct plan *plan = counters->plan;
    struct shm_config *config = &server->shm->config;
    const struct filler filler = {server, arena, counters, aggregation, error};
    config->is_of_process = server->is_of_process;
    config->fits_hybrid_cpu = counters->is_hybrid && core_events_fit(counters);
    EACH (group, plan->groups) {
        if (plan_pass_of(plan, group) != counters->set ||
            !regions_can_count(group, server->is_of_process))
            continue;
        for (size_t target = 0; target < group->targets.count; target++)
            if (!add_group(&filler, group, target))
                return false;
    }
    const size_t clock = plan_clock_slot(plan, counters->set, TOOL_ELAPSED);
    if (users_of(aggregation, clock) && !add_clock(&filler, clock))
        return false;
    server->sources = NEW(arena, struct per_call_source, aggregation->row_specs.count);
    if (!arena_ok(arena, error) || !server->sources)
        return false;
    EACH (row_spec, aggregation->row_specs)
        server->sources[row_spec - aggregation->row_specs.items] =
            row_spec->pass == counters->set ? add_row_spec(server, row_spec)
                                            : (struct per_call_source){NOWHERE, 1};
    config->counter_count = (uint32_t)server->counter_count;
    server->columns = server->counter_count + config->formula_count;
    server->shm->checksum = server->checksum = shm_checksum(config);
    return true;
}

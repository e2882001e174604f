#include "run/regions/shm_create.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "sys/process.h"

/* Out of the way of the numbers that scripts choose. */
static int high_descriptor(int fd)
{
    const int high = fcntl(fd, F_DUPFD, (int)MIN(200, sys_descriptor_limit() / 2));
    const int cause = errno;
    close(fd);
    errno = cause;
    return high;
}

bool posting_open(struct posting *posting, struct error *error)
{
    const uint64_t nonce = sys_now_ns() ^ (uint64_t)getpid() << 42;
    int fd = memfd_create("ctrstat-regions", MFD_ALLOW_SEALING);
    fd = fd < 0 ? fd : high_descriptor(fd);
    char address[64];
    (void)snprintf(address, sizeof address, "%d:%d:%" PRIx64, getpid(), fd, nonce);
    /* Were the target to shrink it, our next read would raise SIGBUS. */
    struct board *board =
        fd >= 0 && ftruncate(fd, BOARD_BYTES) == 0 &&
                fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                setenv(BOARD_VARIABLE, address, 1) == 0
            ? mmap(NULL, BOARD_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    if (board == MAP_FAILED) {
        const int cause = errno;
        if (fd >= 0)
            close(fd);
        return fail(error, ERROR_SYSTEM, "--regions: cannot share memory with the command: %s",
                    strerror(cause)) ||
               with_hint(error, "'ulimit -f' and 'ulimit -v' must allow %d MiB", BOARD_BYTES >> 20);
    }
    madvise(board, BOARD_BYTES, MADV_DONTDUMP);
    board->nonce = nonce;
    board->version = BOARD_VERSION;
    *posting = (struct posting){.board = board, .fd = fd};
    return true;
}

void posting_close(struct posting *posting)
{
    if (!posting->board)
        return;
    munmap(posting->board, BOARD_BYTES);
    close(posting->fd);
    unsetenv(BOARD_VARIABLE);
    posting->board = NULL;
}

static struct board_counter *add_counter(struct posting *posting, size_t slot, struct error *error)
{
    if (posting->counter_count < BOARD_COUNTERS) {
        posting->slots[posting->counter_count] = slot;
        return &posting->board->orders.counters[posting->counter_count++];
    }
    error_set(error, ERROR_INVALID, (struct place){0},
              "--regions counts at most %d events in a run", BOARD_COUNTERS);
    return NULL;
}

/* A plan has counters of its own as well, and every read would be charged to the regions. */
static bool is_needed(const struct tally *tally, size_t wanted)
{
    EACH (recipe, tally->recipes)
        for (size_t i = 0; i < recipe->sum_count; i++)
            EACH (slot, recipe->sums[i].slots)
                if (*slot == wanted)
                    return true;
    return false;
}

static bool post_group(struct posting *posting, const struct counters *counters,
                       const struct tally *tally, const struct group *group, struct error *error)
{
    size_t leader = NOWHERE;
    EACH (member, group->members) {
        const size_t slot = plan_slot(group, 0, (size_t)(member - group->members.items));
        const char *filter = member->term->filter ? member->term->filter : "";
        /* A leader that has no row is there because the others can't do without it. */
        const bool is_leader = slot == group->first_slot && group->members.count > 1;
        if (counters->slots[slot].fd < 0 || !(is_leader || is_needed(tally, slot)))
            continue;
        struct board_counter *counter = add_counter(posting, slot, error);
        if (!counter)
            return false;
        if (strlen(filter) >= sizeof counter->filter)
            return fail(error, ERROR_INVALID, "with --regions, a filter has at most %d bytes",
                        BOARD_FILTER_SIZE - 1);
        memcpy(counter->filter, filter, strlen(filter) + 1);
        counter->leads = counters->slots[slot].leader != leader;
        leader = counters->slots[slot].leader;
        counter->is_core = encoding_is_core(&member->encoding);
        counter->on_one_core_type = member->encoding.on_one_core_type;
        counter->attr =
            plan_attributes(counters->plan, group, member, group->sites.items[0], counter->leads);
        counter->attr.fields.read_format |= PERF_FORMAT_GROUP;
        counter->attr.fields.inherit = counter->attr.fields.enable_on_exec = 0;
    }
    return true;
}

static bool post_clock(struct posting *posting, size_t slot, struct error *error)
{
    struct board_counter *counter = add_counter(posting, slot, error);
    if (counter)
        counter->is_clock = counter->leads = true;
    return counter != NULL;
}

static size_t counter_of(const struct posting *posting, size_t slot)
{
    for (size_t counter = 0; counter < posting->counter_count; counter++)
        if (posting->slots[counter] == slot)
            return counter;
    return NOWHERE;
}

/* Sets a bit for the counter of each slot. False if one has none. */
static bool mark_counters(const struct posting *posting, const index_list *slots, uint64_t *bits)
{
    EACH (slot, *slots) {
        const size_t counter = counter_of(posting, *slot);
        if (counter == NOWHERE)
            return false;
        *bits |= (uint64_t)1 << counter;
    }
    return true;
}

static bool fill_formula(const struct posting *posting, const struct recipe *recipe,
                         struct board_formula *posted)
{
    const size_t steps = recipe->formula ? recipe->formula->count : 0;
    if (recipe->sum_count > BOARD_OPERANDS || steps > BOARD_STEPS)
        return false;
    posted->sum_count = (uint32_t)recipe->sum_count;
    posted->step_count = (uint32_t)steps;
    for (size_t i = 0; i < recipe->sum_count; i++) {
        const struct sum *sum = &recipe->sums[i];
        posted->sums[i] = (struct board_sum){.scale = sum->scale,
                                             .pool = (uint32_t)sum->pool,
                                             .pools_core_types = sum->pools_core_types,
                                             .misses_cores = sum->misses_cores};
        if (!mark_counters(posting, &sum->slots, &posted->sums[i].counters) ||
            !mark_counters(posting, &sum->other_core_types, &posted->sums[i].other_core_types))
            return false;
    }
    for (size_t i = 0; i < steps; i++) {
        const struct step *step = &recipe->formula->items[i];
        posted->steps[i] =
            (struct board_step){step->operation, (uint32_t)step->operand, (double)step->number};
    }
    return true;
}

static struct source post_recipe(struct posting *posting, const struct recipe *recipe)
{
    struct board_orders *orders = &posting->board->orders;
    const struct sum *sum = recipe->sums;
    if (recipe->sum_count == 1 && sum->slots.count == 1 && !sum->pool &&
        (!recipe->formula || recipe->formula->count == 1))
        return (struct source){counter_of(posting, sum->slots.items[0]),
                               sum->scale > 0 ? sum->scale : 1};
    if (!sum || orders->formula_count == BOARD_FORMULAS ||
        !fill_formula(posting, recipe, &orders->formulas[orders->formula_count]))
        return (struct source){NOWHERE, 1};
    return (struct source){posting->counter_count + orders->formula_count++, 1};
}

bool posting_fill(struct posting *posting, struct arena *arena, const struct counters *counters,
                  const struct tally *tally, struct error *error)
{
    const struct plan *plan = counters->plan;
    struct board_orders *orders = &posting->board->orders;
    EACH (group, plan->groups)
        if (plan_pass_of(plan, group) == counters->set && plan_counts_tasks(group) &&
            !post_group(posting, counters, tally, group, error))
            return false;
    const size_t clock = plan_clock_slot(plan, counters->set, TOOL_ELAPSED);
    if (is_needed(tally, clock) && !post_clock(posting, clock, error))
        return false;
    if (!(posting->sources = NEW(arena, struct source, tally->recipes.count)))
        return fail_memory(error);
    EACH (recipe, tally->recipes)
        posting->sources[recipe - tally->recipes.items] = recipe->pass == counters->set
                                                              ? post_recipe(posting, recipe)
                                                              : (struct source){NOWHERE, 1};
    orders->counter_count = (uint32_t)posting->counter_count;
    posting->columns = posting->counter_count + orders->formula_count;
    posting->board->checksum = posting->checksum = board_checksum(orders);
    return true;
}

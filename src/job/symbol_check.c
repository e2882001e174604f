#include "job/symbol_check.h"

#include <linux/hw_breakpoint.h>
#include <string.h>

#include "event/program_symbols.h"

/* Whether another program may have something of its own to access at the watched address. */
static bool can_reach(const struct loaded_program *other, const struct encoding *watchpoint)
{
    const uint64_t most_before_code = UINT64_C(1) << 32;
    const uint64_t most_data_and_heap = UINT64_C(1) << 40;
    const uint64_t address = watchpoint->config[1];
    const struct code_mapping *code = &other->code;
    if (watchpoint->watch_access == HW_BREAKPOINT_X)
        return address - code->start < code->length;
    /* Writable data follows the code. A mapping from the file's start may span the data too. */
    if (watchpoint->watch_access == HW_BREAKPOINT_W)
        return address - code->start - (code->offset ? code->length : 0) < most_data_and_heap;
    return address - code->start + most_before_code < most_data_and_heap;
}

static struct count_status doubt_from(const struct counting *counting,
                                      const struct loaded_program *loaded,
                                      const struct encoding *watchpoint)
{
    struct arena *arena = counting->job->machine.arena;
    struct counted_program *program = counting->job->machine.program;
    if (strncmp(loaded->name, program->name, COMM_SIZE - 1) != 0) {
        if (!can_reach(loaded, watchpoint))
            return (struct count_status){0};
        return status_new(STATUS_PARTIAL,
                          arena_printf(arena,
                                       "may be too high: the watchpoint passed to '%s', which has "
                                       "something else at the symbol's address",
                                       loaded->name));
    }
    if (!program_keeps_symbols(arena, program, loaded->path))
        return status_new(STATUS_PARTIAL,
                          arena_printf(arena,
                                       "may be wrong: the '%s' that ran is another build than the "
                                       "one in which the symbol was looked up",
                                       loaded->name));
    if (loaded->code.start - loaded->code.offset == program_code_base(program))
        return (struct count_status){0};
    return status_new(
        STATUS_PARTIAL,
        arena_printf(arena, "a lower bound: '%s' was loaded at another address than was watched",
                     loaded->name));
}

static struct count_status doubt(const struct counting *counting, const struct encoding *watchpoint)
{
    const struct detach_watch *watch = &counting->watch;
    if (counting->has_other_program)
        return status_new(
            STATUS_PARTIAL,
            "may be wrong: the process has run another program since the symbol was looked up");
    /* A launch begins with the exec of the program itself. */
    if (watch->queue.lost_mmaps && watch->execs > (watch->is_launch ? 1U : 0U))
        return status_new(STATUS_PARTIAL,
                          "may be too high: the watchpoint passed to other "
                          "programs, and the kernel dropped records of their addresses");
    EACH (loaded, watch->programs) {
        const struct count_status status = doubt_from(counting, loaded, watchpoint);
        if (status.reason)
            return status;
    }
    return (struct count_status){0};
}

void symbol_check_mark(struct counting *counting)
{
    EACH (group, counting->job->plan->groups) {
        for (size_t slot = group->first_slot; slot < plan_group_end(group); slot++) {
            const struct group_member *member =
                &group->members.items[(slot - group->first_slot) % group->members.count];
            struct reading *reading = &counting->snapshot[slot];
            if (!member->evsel->watches_symbol ||
                counting->counters.slots[slot].status.code >= STATUS_PARTIAL)
                continue;
            struct count_status status = doubt(counting, &member->encoding);
            if (!status.reason)
                continue;
            status.cause = CAUSE_OTHER_ADDRESS;
            counting->counters.slots[slot].status = status;
            reading->status = status_weaker(reading->status, status);
        }
    }
    counting->watch.programs.count = 0;
}

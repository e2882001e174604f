#include "run/valgrind/totals.h"

#include <string.h>

#include "base/text.h"
#include "run/valgrind/log.h"

struct record {
    const struct sim_process *process;
    struct sim_log log;
    struct profile profile;
    bool has_profile;
};

typedef ARRAY(struct record) record_list;

static bool is_copy(const struct record *record)
{
    return !record->process->programs;
}

static bool are_kin(const struct record *a, const struct record *b)
{
    return strcmp(a->log.command, b->log.command) == 0;
}

static bool has_copies(const record_list *records, const struct record *record)
{
    EACH (other, *records)
        if (is_copy(other) && are_kin(record, other))
            return true;
    return false;
}

/*
 * On each line of source, a child inherited no more than its parent had in the end, so the excess
 * is surely its own. Where the parent left no counts, all its elder kin stand in for it.
 */
static struct sim_counts own_counts(const record_list *records, const struct record *child,
                                    struct arena *arena)
{
    SCOPED_ARENA scratch = {0};
    const struct record *parent = NULL;
    for (const struct record *elder = records->items; elder < child; elder++)
        if (elder->process->pid == child->log.parent && elder->has_profile &&
            elder->process->programs <= 1 && are_kin(elder, child))
            parent = elder;
    struct profile excess = {.total = child->profile.total};
    EACH (line, child->profile.lines)
        APPEND(&scratch, excess.lines, *line);
    for (const struct record *elder = records->items; elder < child && !scratch.failed; elder++)
        if (parent ? elder == parent : elder->has_profile && are_kin(elder, child))
            profile_keep_excess(&excess, &child->profile, &elder->profile);
    arena->failed |= scratch.failed;
    return excess.total;
}

static const char *loss_of(struct arena *arena, const struct record *record, bool may_live)
{
    const char *program = record->log.program;
    if (!record->has_profile)
        return arena_printf(arena, "'%s' left no counts, as %s", program,
                            may_live ? "it still runs, or SIGKILL ended it"
                                     : "when SIGKILL ends it, or TMPDIR is full");
    if (is_copy(record))
        return arena_printf(arena,
                            "'%s' forked without an exec, and Cachegrind mixes such a child's "
                            "counts with its parent's. What both may have done is counted once",
                            program);
    if (record->process->programs > 1)
        return arena_printf(arena,
                            "a program replaced itself with '%s', and Cachegrind forgets what came "
                            "before an exec. Start '%s' without a wrapper such as env or exec",
                            program, program);
    return NULL;
}

static void add_to(struct sim_total *share, const struct sim_total *part)
{
    share->processes++;
    share->has_counts |= part->has_counts;
    share->loss = share->loss ? share->loss : part->loss;
    for (enum sim_count count = 0; count < SIM_COUNTS; count++)
        share->counts.of[count] += part->counts.of[count];
}

static struct sim_total *share_of(struct arena *arena, struct sim_totals *outcome,
                                  const char *program)
{
    EACH (share, outcome->programs)
        if (strcmp(share->program, program) == 0)
            return share;
    return APPEND(arena, outcome->programs,
                  (struct sim_total){.program = arena_copy(arena, program)});
}

static void add_record(struct arena *arena, const record_list *records, const struct record *record,
                       bool may_live, struct sim_totals *outcome)
{
    struct sim_total part = {.has_counts = record->has_profile,
                             .loss = loss_of(arena, record, may_live)};
    if (record->has_profile)
        part.counts = is_copy(record) ? own_counts(records, record, arena) : record->profile.total;
    struct sim_total *share = share_of(arena, outcome, record->log.program);
    if (share)
        add_to(share, &part);
    add_to(&outcome->total, &part);
    if (!outcome->version && record->log.version)
        outcome->version = arena_copy(arena, record->log.version);
    if (record->process->fork_log && !is_copy(record))
        list_add_once(arena, &outcome->warnings,
                      "the simulator leaves out what a child does between fork and exec");
    if (record->log.refused_call)
        list_add_once(arena, &outcome->warnings,
                      arena_printf(arena,
                                   "Valgrind does not know system call %s, so it failed in '%s'",
                                   record->log.refused_call, record->log.program));
}

bool sim_totals_gather(struct arena *arena, const struct tmpdir *tmpdir, bool has_survivor,
                       struct sim_totals *outcome, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    record_list records = {0};
    *outcome = (struct sim_totals){0};
    EACH (process, tmpdir->processes) {
        struct record record = {.process = process};
        if (!log_read(&scratch, tmpdir_log(tmpdir, process), &record.log, error))
            return false;
        APPEND(&scratch, records, record);
    }
    EACH (record, records)
        record->has_profile = profile_read(&scratch, tmpdir_profile(tmpdir, record->process),
                                           has_copies(&records, record), &record->profile);
    const char *unseen = NULL; /* a loss that may be of any program */
    if (has_survivor)
        unseen = "a descendant was still running when the command ended. " WAIT_ALL_ADVICE;
    else if (tmpdir->has_missed_some)
        unseen = "there were too many processes to follow them all";
    EACH (record, records)
        add_record(arena, &records, record, has_survivor, outcome);
    outcome->total.loss = unseen ? unseen : outcome->total.loss;
    EACH (share, outcome->programs)
        share->loss = share->loss ? share->loss : unseen;
    return arena_ok(&scratch, error) && arena_ok(arena, error);
}

void sim_total_read(struct arena *arena, const struct sim_total *share, struct reading *readings)
{
    struct count_status status =
        status_new(STATUS_SIMULATED, "from Valgrind's Cachegrind, in user mode: caches "
                                     "and branch prediction are a model, not this CPU's");
    if (!share->has_counts)
        status =
            status_new(STATUS_NOT_COUNTED,
                       share->loss ? share->loss : "it was ended before Valgrind had started it");
    else if (share->loss)
        status = status_new(STATUS_PARTIAL,
                            arena_printf(arena, "simulated, and a lower bound: %s", share->loss));
    for (enum sim_count count = 0; count < SIM_COUNTS; count++)
        readings[count] = (struct reading){.value = share->counts.of[count], .status = status};
}

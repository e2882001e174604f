#include "run/valgrind/totals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/text.h"
#include "sys/file.h"

/* What Valgrind's log of one program tells. */
struct sim_log {
    const char *command; /* with its arguments; "" if the log does not say */
    const char *program; /* the command's first word, without its directory */
    const char *version; /* Valgrind's, or NULL */
    pid_t parent;
    const char *refused_call; /* a system call that Valgrind does not know, or NULL */
};

enum { SIZE_LIMIT = 256 << 20 };

/* The text after the first occurrence of mark, up to one of the characters in ends; or NULL. */
static const char *after(struct arena *arena, const char *text, const char *mark, const char *ends)
{
    const char *start = text ? strstr(text, mark) : NULL;
    return start ? text_trim(arena, start + strlen(mark), strcspn(start + strlen(mark), ends))
                 : NULL;
}

/* Valgrind puts a backslash before a space in a word. */
static const char *program_of(struct arena *arena, const char *command)
{
    char *name = NEW(arena, char, strlen(command) + 1);
    size_t length = 0;
    for (const char *at = command; name && *at && *at != ' '; at++) {
        at += *at == '\\' && at[1];
        name[length] = *at;
        length = *at == '/' ? 0 : length + 1;
    }
    return length ? arena_slice(arena, name, length) : "unnamed";
}

static bool check_ending(struct arena *arena, const char *text, const char *program,
                         struct error *error)
{
    /* A program may try an instruction and catch the signal; and a trap is the program's own. */
    const char *death = strstr(text, "default action of signal 4 ");
    if (death && strstr(text, "unhandled instruction")) {
        const char *place = after(arena, death, "   at ", "\n");
        return fail(error, ERROR_SYSTEM, "Valgrind cannot run an instruction of '%s', at %s",
                    program, place ? place : "an unknown address") ||
               with_hint(error, "it lacks AVX-512 and SVE, for example; build without "
                                "-march=native, or try a newer Valgrind");
    }
    const char *setuid = after(arena, text, "setuid/setgid/setcap executable:", "\n");
    if (setuid)
        return fail(error, ERROR_SYSTEM,
                    "'%s' starts %s, and Valgrind cannot run a setuid, setgid or setcap program",
                    program, setuid);
    const char *crash = after(arena, text, "\nvalgrind: ", "\n");
    if (!crash && strstr(text, "Valgrind's memory management: out of memory"))
        crash = "out of memory";
    return !crash || fail(error, ERROR_SYSTEM, "Valgrind failed on '%s': %s", program, crash);
}

/* Fails if Valgrind could not run the program as it is. */
static bool log_read(struct arena *arena, const char *path, struct sim_log *log,
                     struct error *error)
{
    SCOPED_ARENA scratch = {0};
    const char *text = sys_read_text(&scratch, path, SIZE_LIMIT, error);
    if (!text)
        return false;
    const char *command = after(arena, text, "== Command: ", "\n");
    const char *parent = after(arena, text, "== Parent PID: ", "\n");
    *log = (struct sim_log){
        .command = command ? command : "",
        .program = program_of(arena, command ? command : ""),
        .version = after(arena, text, "== Using Valgrind-", " \n"),
        .parent = parent ? (pid_t)strtol(parent, NULL, 10) : 0,
        .refused_call = after(arena, strstr(text, "WARNING: unhandled "), "syscall: ", "\n")};
    const char *body = strstr(text, "== Parent PID: ");
    return check_ending(arena, body ? body : "", log->program, error);
}

struct process_files {
    const struct sim_process *process;
    struct sim_log log;
    struct profile profile;
    bool has_profile;
};

typedef ARRAY(struct process_files) record_list;

static bool is_forked_copy(const struct process_files *record)
{
    return !record->process->programs;
}

static bool share_command_line(const struct process_files *a, const struct process_files *b)
{
    return strcmp(a->log.command, b->log.command) == 0;
}

static bool has_copies(const record_list *records, const struct process_files *record)
{
    EACH (other, *records)
        if (is_forked_copy(other) && share_command_line(record, other))
            return true;
    return false;
}

/*
 * A forked child starts with a copy of its parent's counts. On each source line that copy was no
 * more than the parent's final count, so the excess is surely the child's own. If the parent wrote
 * no profile, every earlier process with the same command line is subtracted.
 */
static struct sim_counts own_counts(const record_list *records, const struct process_files *child,
                                    struct arena *arena)
{
    SCOPED_ARENA scratch = {0};
    const struct process_files *parent = NULL;
    for (const struct process_files *elder = records->items; elder < child; elder++)
        if (elder->process->pid == child->log.parent && elder->has_profile &&
            elder->process->programs <= 1 && share_command_line(elder, child))
            parent = elder;
    struct profile excess = {.total = child->profile.total};
    EACH (line, child->profile.lines)
        APPEND(&scratch, excess.lines, *line);
    for (const struct process_files *elder = records->items; elder < child && !scratch.failed;
         elder++)
        if (parent ? elder == parent : elder->has_profile && share_command_line(elder, child))
            profile_keep_excess(&excess, &child->profile, &elder->profile);
    arena->failed |= scratch.failed;
    return excess.total;
}

static const char *loss_of(struct arena *arena, const struct process_files *record, bool may_live)
{
    const char *program = record->log.program;
    if (!record->has_profile)
        return arena_printf(arena, "'%s' left no counts, as %s", program,
                            may_live ? "it still runs, or SIGKILL ended it"
                                     : "when SIGKILL ends it, or TMPDIR is full");
    if (is_forked_copy(record))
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

static void add_record(struct arena *arena, const record_list *records,
                       const struct process_files *record, bool may_live,
                       struct sim_totals *outcome)
{
    struct sim_total part = {.has_counts = record->has_profile,
                             .loss = loss_of(arena, record, may_live)};
    if (record->has_profile)
        part.counts =
            is_forked_copy(record) ? own_counts(records, record, arena) : record->profile.total;
    struct sim_total *share = share_of(arena, outcome, record->log.program);
    if (share)
        add_to(share, &part);
    add_to(&outcome->total, &part);
    if (!outcome->version && record->log.version)
        outcome->version = arena_copy(arena, record->log.version);
    if (record->process->fork_log && !is_forked_copy(record))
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
        struct process_files record = {.process = process};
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

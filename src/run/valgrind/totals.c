#include "run/valgrind/totals.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "sys/file.h"

/* What Valgrind's log of one image tells. */
struct sim_log {
    const char *command;      /* with its arguments; "" if the log does not say */
    const char *program;      /* the command's first word, without its directory */
    const char *version;      /* Valgrind's, or NULL */
    const char *refused_call; /* a system call that Valgrind does not know, or NULL */
    bool has_client_request;  /* by which the program stopped or zeroed the counts */
    load_map objects;         /* empty unless counts are split by function */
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
    if (strstr(text, "(vgCallgrind_post_signal): Assertion"))
        return fail(error, ERROR_SYSTEM,
                    "Callgrind cannot follow '%s' into a signal handler whose alternate stack lies "
                    "above the thread's own",
                    program);
    const char *crash = after(arena, text, "\nvalgrind: ", "\n");
    if (!crash)
        crash = after(arena, text, "\nCallgrind: ", "\n");
    if (!crash && strstr(text, "Valgrind's memory management: out of memory"))
        crash = "out of memory";
    return !crash || fail(error, ERROR_SYSTEM, "Valgrind failed on '%s': %s", program, crash);
}

/* Fails if Valgrind could not run the program as it is. */
static bool log_read(struct arena *arena, const char *path, struct sim_log *log,
                     struct error *error)
{
    SCOPED_ARENA scratch = {0};
    const char *text = path ? sys_read_text(&scratch, path, SIZE_LIMIT, error) : "";
    if (!text)
        return false;
    const char *command = after(arena, text, "== Command: ", "\n");
    *log = (struct sim_log){
        .command = command ? command : "",
        .program = program_of(arena, command ? command : ""),
        .version = after(arena, text, "== Using Valgrind-", "- \n"),
        .refused_call = after(arena, strstr(text, "WARNING: unhandled "), "syscall: ", "\n"),
        .has_client_request =
            strstr(text, " Zeroing costs...") || strstr(text, " instrumentation switched OFF"),
        .objects = load_map_read(arena, text)};
    const char *body = strstr(text, "== Parent PID: ");
    return check_ending(arena, body ? body : "", log->program, error);
}

struct tree {
    struct arena *arena;
    image_list images;
    const struct sim_log *logs; /* one for each image */
    bool has_survivor;
};

static const struct sim_log *log_of(const struct tree *tree, const struct sim_image *image)
{
    return &tree->logs[image - tree->images.items];
}

/* Whether a child's counts began afresh as its parent entered a function that forks. */
static bool is_fork_seen(const struct tree *tree, const struct sim_image *child)
{
    const struct profile *first = child->profiles.items;
    if (first->trigger == TRIGGER_AFTER_FORK)
        return true;
    /* The parent's pid is no guide, as it may have ended before the child could log it. */
    for (const struct sim_image *elder = tree->images.items; elder < child; elder++)
        if (strcmp(log_of(tree, elder)->command, log_of(tree, child)->command) == 0 &&
            FIND(profile, elder->profiles,
                 profile->trigger == TRIGGER_BEFORE_FORK &&
                     profile->last_block == first->first_block))
            return true;
    return false;
}

#define NEEDS_SYMBOLS "by a system call of its own, or in a static program without symbols"

/* Why the counts after an image's last profile are missing, or NULL if none are. */
static const char *loss_at_end(const struct tree *tree, const struct sim_image *image)
{
    const char *program = log_of(tree, image)->program;
    const size_t count = image->profiles.count;
    const enum profile_trigger last =
        count ? image->profiles.items[count - 1].trigger : TRIGGER_OTHER;
    if (last == (image->next ? TRIGGER_BEFORE_EXEC : TRIGGER_EXIT))
        return NULL;
    if (image->next)
        return arena_printf(tree->arena,
                            "'%s' replaced itself " NEEDS_SYMBOLS
                            ", and Callgrind lost what came before that exec",
                            program);
    return arena_printf(tree->arena, "'%s' left no counts at its end, as %s", program,
                        tree->has_survivor ? "it still runs, or SIGKILL ended it"
                                           : "when SIGKILL ends it, or TMPDIR is full");
}

/*
 * A child's first profile starts with what its parent had not yet written. It is left out, unless
 * that is only the start of the function that forked and the rest may be the child's own work.
 */
static bool is_first_profile_counted(const struct tree *tree, const struct sim_image *image)
{
    const struct profile *first = image->profiles.items;
    return !image->is_forked ||
           (first && first->trigger != TRIGGER_AFTER_FORK && is_fork_seen(tree, image));
}

static struct sim_total count_image(const struct tree *tree, const struct sim_image *image)
{
    const struct sim_log *log = log_of(tree, image);
    const struct profile *inherited = image->is_forked ? image->profiles.items : NULL;
    const bool is_mixed = inherited && !is_fork_seen(tree, image);
    struct sim_total part = {.processes = !image->next};
    uint64_t blocks = 0;
    EACH (profile, image->profiles) {
        if (profile == inherited && !is_first_profile_counted(tree, image))
            continue;
        sim_counts_add(&part.counts, &profile->total);
        blocks += profile->last_block - profile->first_block;
        part.has_counts = true;
    }
    /* Blocks are counted even while counts are toggled off, which also shows generated code. */
    const bool was_toggled = part.counts.of[SIM_FETCHES] + image->profiles.count < blocks;
    if (image->has_gap)
        part.loss = arena_printf(tree->arena,
                                 "some counts of '%s' could not be read, as when TMPDIR is full",
                                 log->program);
    else if (is_mixed)
        part.loss = arena_printf(tree->arena,
                                 "'%s' forked " NEEDS_SYMBOLS
                                 ", and Callgrind mixed the child's counts with its parent's",
                                 log->program);
    else if (log->has_client_request || was_toggled)
        part.loss = arena_printf(tree->arena,
                                 "'%s' stopped or zeroed the counts with a macro of callgrind.h. "
                                 "Build it with -DNVALGRIND",
                                 log->program);
    else if (image->loads.toggle_doubt)
        part.loss = arena_copy(tree->arena, image->loads.toggle_doubt);
    else
        part.loss = loss_at_end(tree, image);
    return part;
}

static void add_to(struct sim_total *share, const struct sim_total *part)
{
    share->processes += part->processes;
    share->has_counts |= part->has_counts;
    share->loss = share->loss ? share->loss : part->loss;
    sim_counts_add(&share->counts, &part->counts);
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

/* All that a process did belongs to the last program that it ran. */
static void add_image(const struct tree *tree, const struct sim_image *image,
                      struct sim_totals *outcome)
{
    struct arena *arena = tree->arena;
    const struct sim_log *log = log_of(tree, image);
    const struct sim_total part = count_image(tree, image);
    const struct sim_image *last = image;
    while (last->next)
        last = &tree->images.items[last->next];
    struct sim_total *share = share_of(arena, outcome, log_of(tree, last)->program);
    if (share)
        add_to(share, &part);
    add_to(&outcome->total, &part);
    if (!outcome->version && log->version)
        outcome->version = arena_copy(arena, log->version);
    if (log->refused_call)
        list_add_once(arena, &outcome->warnings,
                      arena_printf(arena,
                                   "Valgrind does not know system call %s, so it failed in '%s'",
                                   log->refused_call, log->program));
}

/*
 * A forked image has the objects that its parent had loaded, and its log does not list them again.
 * Its parent is among the earlier images with its command, which Valgrind lays out alike.
 */
static load_map objects_of(struct arena *arena, const struct tree *tree,
                           const struct sim_image *image)
{
    const struct sim_log *log = log_of(tree, image);
    load_map objects = {0};
    for (const struct sim_image *elder = image->is_forked ? tree->images.items : image;
         elder <= image; elder++)
        if (strcmp(log_of(tree, elder)->command, log->command) == 0)
            EACH (object, log_of(tree, elder)->objects)
                APPEND(arena, objects, *object);
    return objects;
}

/* Charges to functions the counts that had to wait for the logs. */
static void finish_functions(const struct tree *tree, struct sim_functions *functions)
{
    EACH (image, tree->images) {
        SCOPED_ARENA scratch = {0};
        if (is_first_profile_counted(tree, image))
            costs_charge(functions, image->first_costs, &image->unplaced);
        costs_place(functions, image->unplaced, objects_of(&scratch, tree, image), image->pid);
        tree->arena->failed |= scratch.failed;
    }
}

bool sim_totals_gather(struct arena *arena, const struct tmpdir *tmpdir, bool has_survivor,
                       struct sim_totals *outcome, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    ARRAY(struct sim_log) logs = {0};
    *outcome = (struct sim_totals){0};
    EACH (image, tmpdir->images) {
        struct sim_log log;
        if (!log_read(&scratch, image->log, &log, error))
            return false;
        APPEND(&scratch, logs, log);
    }
    if (!arena_ok(&scratch, error))
        return false;
    const struct tree tree = {arena, tmpdir->images, logs.items, has_survivor};
    const char *unseen = NULL; /* a loss that may be of any program */
    if (has_survivor)
        unseen = "a descendant was still running when the command ended. " WAIT_ALL_ADVICE;
    else if (tmpdir->has_missed_some)
        unseen = "processes came and went too fast to follow them all";
    EACH (image, tree.images)
        add_image(&tree, image, outcome);
    if (tmpdir->functions) {
        finish_functions(&tree, tmpdir->functions);
        outcome->functions = sim_functions_list(arena, tmpdir->functions);
    }
    outcome->total.loss = unseen ? unseen : outcome->total.loss;
    EACH (share, outcome->programs)
        share->loss = share->loss ? share->loss : unseen;
    return arena_ok(tmpdir->arena, error) && arena_ok(arena, error);
}

void sim_total_read(struct arena *arena, const struct sim_total *share, struct reading *readings)
{
    struct count_status status =
        status_new(STATUS_SIMULATED, "from Valgrind's Callgrind, in user mode: caches "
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

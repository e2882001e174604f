/* The one table of ctrstat's options that exclude or need each other. */
#include "cmd/ctrstat_options.h"
#include "cmd/options.h"

#define COMPARE_NAME (options->parameters.count ? "-L" : "--compare")
#define ALL_TASKS_NAME arena_printf(options->arena, "-a %s", task_split_flag(where->splits))

/*
 * What a command line can ask for: X(use, whether it is asked for, its name in messages). The
 * expressions use the variables of ctrstat_refuse_conflicts(). The last two uses need a plan.
 */
#define EACH_USE(X)                                                                    \
    X(COMMAND, how->command, "a command")                                              \
    X(ALL_TASKS, where->attaches_to_all, ALL_TASKS_NAME)                               \
    X(ATTACH, where->attaches, where->attaches_to_all ? ALL_TASKS_NAME : "-p or -t")   \
    X(PIDS, how->pids.count, "-p")                                                     \
    X(TIDS, how->tids.count, "-t")                                                     \
    X(CHILDREN, where->attaches_children, "--children")                                \
    X(WHOLE_CPUS, options->names_cpus && !where->attaches, "-a or -C")                 \
    X(CGROUPS, where->cgroups.count, "-G")                                             \
    X(EACH_CGROUP, where->each_cgroup.count, "--for-each-cgroup")                      \
    X(SWEEP, where->sweep, "--sweep")                                                  \
    X(NO_INHERIT, where->no_inherit, "-i")                                             \
    X(CPUTYPE, where->core_type, "--cputype")                                          \
    X(OTHER_MACHINE, where->pmu || where->sysroot, where->pmu ? "--pmu" : "--sysroot") \
    X(SYSROOT, where->sysroot, "--sysroot")                                            \
    X(BY_TASK, (where->splits & SCOPE_TASK_KEYS) != 0, task_split_flag(where->splits)) \
    X(BY_PROCESS, (where->splits & (1U << SCOPE_PID | 1U << SCOPE_TID)) != 0,          \
      task_split_flag(where->splits))                                                  \
    X(BY_THREAD, where->splits >> SCOPE_TID & 1, "--per-thread")                       \
    X(BY_FUNCTION, where->splits >> SCOPE_FUNCTION & 1, "--per-function")              \
    X(BY_PLACE, where->splits &SCOPE_PLACE_KEYS,                                       \
      "-A or a --per- option for CPUs, sockets or boxes")                              \
    X(NO_MERGE, where->no_merge, "--no-merge")                                         \
    X(SHOW_THREAD, where->repeats_core_sums, "--percore-show-thread")                  \
    X(SAVE, options->save_path, "--save")                                              \
    X(REGIONS, how->regions != REGIONS_OFF, how->markers ? "--markers" : "--regions")  \
    X(PROCESS_REGIONS, how->regions == REGIONS_OF_PROCESS, "--regions=process")        \
    X(THREAD_REGIONS, how->regions_by_thread, "--per-thread")                          \
    X(SIMULATE, what->simulates, "--simulate")                                         \
    X(TOPDOWN, options->asks_topdown, "--topdown")                                     \
    X(INTERVALS, how->interval_ms, "-I")                                               \
    X(INTERVAL_COUNT, how->interval_count, "--interval-count")                         \
    X(DELAY, how->delay_ms, "-D")                                                      \
    X(DELAY_UNTIL_ORDERED, how->delay_ms == UNTIL_ORDERED, "-D -1")                    \
    X(CONTROL, how->control, "--control")                                              \
    X(TIMEOUT, how->timeout_ms, "--timeout")                                           \
    X(ENV, how->environment.count, "--env")                                            \
    X(COMMAND_OUTPUT, options->command_output, "--command-output")                     \
    X(IGNORE_FAILURE, how->ignores_failure, "--ignore-failure")                        \
    X(WAIT_ALL, how->wait_all, "--wait-all")                                           \
    X(REPEATS, how->repeats, options->compares ? COMPARE_NAME : "-r")                  \
    X(WARMUPS, how->warmups, "--warmup")                                               \
    X(COMPARE, options->compares, COMPARE_NAME)                                        \
    X(TABLE, options->style.lists_runs, "--table")                                     \
    X(CUTOFF, options->has_cutoff, "--cutoff")                                         \
    X(MAX_FUNCTIONS, options->style.most_functions, "--max-functions")                 \
    X(NO_SCALE, what->no_scale, "--no-scale")                                          \
    X(NO_DEFAULTS, what->no_defaults, "-n")                                            \
    X(MULTIPLEX, what->multiplex != MULTIPLEX_KERNEL, "--multiplex")                   \
    X(PERF_FORMAT, options->format->is_perf_format, "-x, -j or perf's table")          \
    X(DRY_RUN, options->dry_run, "--dry-run")                                          \
    X(PASSES, passes > 1,                                                              \
      arena_printf(options->arena, "a list of events that needs %d passes", passes))   \
    X(TIME_SLICES, plan != NULL && plan_is_time_sliced(plan),                          \
      "events that ctrstat multiplexes in user space")

#define ENUMERATOR(use, is_used, name) use,
#define USAGE(use, is_used, name) [use] = {is_used, name},
enum use { EACH_USE(ENUMERATOR) USES };

#define USE(use) ((uint64_t)1 << (use))

static const struct rule {
    enum use subject;
    uint64_t excludes; /* it can't be used with any of these */
    uint64_t needs;    /* it needs at least one of these, and the message names the first */
    const char *does;  /* what the subject does that causes this, or NULL if that is plain */
    const char *hint;
} rules[] = {
    {SIMULATE,
     USE(ATTACH) | USE(CGROUPS) | USE(EACH_CGROUP) | USE(SWEEP) | USE(WHOLE_CPUS) | USE(NO_INHERIT),
     .does = "counts the whole of a command that it starts"},
    {SIMULATE, USE(REGIONS), .does = "has no counters to read where a region begins and ends",
     .hint = "move the region's code into a function, and use --per-function"},
    {SIMULATE, USE(INTERVALS) | USE(DELAY) | USE(CONTROL),
     .does = "gets its counts only when a process exits"},
    {SIMULATE, USE(BY_THREAD), .does = "gets no thread ids from Callgrind",
     .hint = "--per-function and --per-command split the counts of all threads and children"},
    {SIMULATE, USE(BY_PROCESS) | USE(BY_PLACE),
     .does = "has only --per-command and --per-function to split its counts"},
    {SIMULATE, USE(MULTIPLEX) | USE(CPUTYPE) | USE(DRY_RUN), .does = "opens no counters"},
    {SIMULATE, USE(NO_DEFAULTS) | USE(TABLE), .does = "would time Valgrind and not the command"},
    {SIMULATE, USE(TOPDOWN), .does = "has no model of the pipeline"},
    {SIMULATE, .needs = USE(COMMAND)},

    {TOPDOWN, USE(SWEEP), .does = "counts in the cores"},
    {TOPDOWN, USE(NO_SCALE), .does = "divides counts that must cover the same time",
     .hint = "'--multiplex passes' gives exact counts"},

    {REGIONS, USE(ATTACH) | USE(WHOLE_CPUS) | USE(CGROUPS) | USE(EACH_CGROUP) | USE(SWEEP),
     .does = "counts the regions of a command that it starts"},
    {REGIONS, .needs = USE(COMMAND) | USE(DRY_RUN),
     .hint = "it counts the regions of a command, so it needs one"},
    {REGIONS, USE(BY_TASK) | USE(BY_PLACE) | USE(NO_MERGE), .does = "splits the rows by region"},
    {REGIONS, USE(INTERVALS) | USE(DELAY) | USE(CONTROL) | USE(NO_SCALE),
     .does = "counts each call of a region in full"},
    {REGIONS, USE(PERF_FORMAT),
     .hint = "perf's formats have no place for a region; use --csv or --json"},
    {REGIONS, USE(TIME_SLICES), .hint = "use '--multiplex passes', or name fewer events"},
    {PROCESS_REGIONS, USE(THREAD_REGIONS), .does = "counts all threads together",
     .hint = "put the marks where each thread passes them, and use plain --regions"},
    {THREAD_REGIONS, USE(COMPARE) | USE(REPEATS), .does = "follows one run",
     .hint = "each run has new threads"},
    {THREAD_REGIONS, USE(PASSES), .does = "follows one run",
     .hint = "each pass has new threads; name fewer events"},

    {BY_FUNCTION, USE(WHOLE_CPUS) | USE(CGROUPS) | USE(EACH_CGROUP) | USE(SWEEP),
     .does = "reads the symbols of the processes that it counts",
     .hint = "name a command, or running processes with -p"},
    {BY_FUNCTION, USE(BY_TASK) | USE(BY_PLACE) | USE(NO_MERGE) | USE(REGIONS),
     .does = "splits the rows by function", .hint = "count once with each of them"},
    {BY_FUNCTION, .needs = USE(COMMAND) | USE(ATTACH) | USE(DRY_RUN),
     .does = "splits counts of tasks", .hint = "name one, or running processes with -p"},
    {BY_FUNCTION, USE(INTERVALS), .does = "gives each function's total for the run"},
    {BY_FUNCTION, USE(TIME_SLICES), .does = "can't tell a function's share of a time slice",
     .hint = "name fewer events, or use '--multiplex passes'"},
    {BY_FUNCTION, USE(PERF_FORMAT),
     .hint = "perf stat's formats have no place for a function; use --csv or --json"},

    {BY_TASK, USE(WHOLE_CPUS) | USE(CGROUPS) | USE(EACH_CGROUP), .does = "splits counts of tasks",
     .hint = "name a command, running processes with -p, or all of them with -a alone"},
    {BY_TASK, .needs = USE(COMMAND) | USE(ATTACH) | USE(DRY_RUN), .does = "splits counts of tasks",
     .hint = "name one, or running processes with -p"},
    {ALL_TASKS, USE(REPEATS) | USE(WARMUPS) | USE(COMPARE), .does = "follows one run",
     .hint = "each run would find other tasks"},
    {SHOW_THREAD, USE(SAVE), USE(PERF_FORMAT), .does = "repeats counts, which other formats add up",
     .hint = "without it, -A gives a percore event one row for each core"},
    {CGROUPS, USE(EACH_CGROUP), .hint = "give one of them, but not both"},
    {ATTACH, USE(CGROUPS) | USE(EACH_CGROUP),
     .hint = "count cgroups or running tasks, but not both"},
    {CHILDREN, USE(TIDS), .does = "counts whole processes", .hint = "name them with -p"},
    {CHILDREN, .needs = USE(PIDS),
     .hint = "the children of a command that ctrstat starts are counted without it"},
    {ATTACH, USE(SYSROOT), .does = "names tasks of this machine"},
    {ATTACH, USE(PASSES), .does = "counts tasks that can't be run again",
     .hint = "name fewer events, or choose another mode of --multiplex"},
    {OTHER_MACHINE, .needs = USE(DRY_RUN), .does = "describes another machine"},

    {INTERVALS, USE(COMPARE) | USE(REPEATS) | USE(WARMUPS), .does = "follows one run"},
    {INTERVALS, USE(PASSES), .does = "follows one run",
     .hint = "name fewer events, or choose another mode of --multiplex"},
    {INTERVAL_COUNT, .needs = USE(INTERVALS)},
    {DELAY_UNTIL_ORDERED, .needs = USE(CONTROL), .does = "waits for an order to start"},
    {ENV, .needs = USE(COMMAND) | USE(DRY_RUN)},
    {COMMAND_OUTPUT, .needs = USE(COMMAND) | USE(DRY_RUN)},
    {IGNORE_FAILURE, .needs = USE(COMMAND) | USE(DRY_RUN)},
    {WAIT_ALL, .needs = USE(COMMAND) | USE(DRY_RUN), .does = "waits for what a command starts"},
    {REPEATS, .needs = USE(COMMAND) | USE(TIMEOUT) | USE(DRY_RUN),
     .hint = "nothing would end a run without a command or --timeout"},
    {WARMUPS, .needs = USE(COMMAND) | USE(TIMEOUT) | USE(DRY_RUN),
     .hint = "nothing would end a run without a command or --timeout"},
    {PASSES, .needs = USE(COMMAND) | USE(TIMEOUT) | USE(DRY_RUN),
     .does = "runs once for each, and nothing would end one",
     .hint = "name a command, or give --timeout"},
    {COMPARE, .excludes = USE(ATTACH) | USE(CUTOFF)},
    {MAX_FUNCTIONS, .needs = USE(BY_FUNCTION)},
    {TABLE, .needs = USE(REPEATS), .does = "lists the runs of a series"},
    {CUTOFF, USE(INTERVALS), .does = "thins out a total"},
    {CUTOFF, USE(SWEEP), .does = "would leave holes in the totals", .hint = "use --per-box"},
};

/* These hold only for a launched command. The tasks of -p and -t have counters of their own. */
static const struct rule launched_task_rules[] = {
    {BY_TASK, .excludes = USE(BY_PLACE)},
    {NO_INHERIT, USE(BY_TASK), .does = "counts one task, which leaves nothing to split"},
    {BY_PROCESS, USE(COMPARE) | USE(REPEATS), .does = "follows one run",
     .hint = "each run has new tasks; use --per-command"},
    {BY_PROCESS, USE(PASSES), .does = "follows one run",
     .hint = "each pass has new tasks; name fewer events, or use --per-command"},
    {BY_TASK, USE(TIME_SLICES), .does = "can't tell a task's share of a time slice",
     .hint = "name fewer events, or use --per-command with '--multiplex passes'"},
};

struct usage {
    bool is_used;
    const char *name; /* for messages */
};

static const char *task_split_flag(uint32_t splits)
{
    const enum scope_key key = scope_finest_task(splits);
    if (key == SCOPE_TID)
        return "--per-thread";
    return key == SCOPE_PID ? "--per-process" : "--per-command";
}

/* Exits if the command line breaks the rule. */
static void enforce(const struct rule *rule, const struct usage uses[USES], uint64_t used)
{
    const bool lacks = rule->needs && !(used & rule->needs);
    if (!uses[rule->subject].is_used || (!lacks && !(used & rule->excludes)))
        return;
    const char *verb = lacks ? "needs" : "can't be used with";
    const char *other = uses[__builtin_ctzll(lacks ? rule->needs : used & rule->excludes)].name;
    const char *subject = uses[rule->subject].name;
    struct error error;
    if (rule->does)
        (void)fail(&error, ERROR_INVALID, "%s %s, so it %s %s", subject, rule->does, verb, other);
    else
        (void)fail(&error, ERROR_INVALID, "%s %s %s", subject, verb, other);
    if (rule->hint)
        error_hint(&error, "%s", rule->hint);
    options_fail(&error);
}

void ctrstat_refuse_conflicts(const struct options *options, const struct plan *plan)
{
    const struct event_request *what = &options->what;
    const struct target_request *where = &options->where;
    const struct run_request *how = &options->how;
    const int passes = plan ? plan_passes(plan) : 1;
    const struct usage uses[USES] = {EACH_USE(USAGE)};
    uint64_t used = 0;
    for (enum use use = 0; use < USES; use++)
        used |= uses[use].is_used ? USE(use) : 0;
    for (size_t i = 0; i < LENGTH(rules); i++)
        enforce(&rules[i], uses, used);
    for (size_t i = 0; !uses[ATTACH].is_used && i < LENGTH(launched_task_rules); i++)
        enforce(&launched_task_rules[i], uses, used);
}

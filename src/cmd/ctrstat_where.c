/* ctrstat's options for where to count, and what to split the counts by. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>

#include "base/text.h"
#include "cmd/ctrstat_options.h"
#include "machine/topology.h"
#include "print/message.h"

enum {
    KEY_SWEEP = UCHAR_MAX + 1,
    KEY_PER_CACHE,
    KEY_CPUTYPE,
    KEY_REGIONS,
    KEY_PER, /* and one more for each enum scope_key */
};

static const struct argp_option table[] = {
    {"all-cpus", 'a', 0, 0, "Count all that runs on every CPU", HELP_MOST_USED},
    {"pid", 'p', "PIDS", 0, "Attach to running processes; COMMAND only sets the duration",
     HELP_MOST_USED},
    {"per-thread", KEY_PER + SCOPE_TID, 0, 0, "A row for each thread", HELP_MOST_USED},
    {"per-function", KEY_PER + SCOPE_FUNCTION, 0, 0,
     "A row for each function, from samples; exact with --simulate", HELP_MOST_USED},
    {"regions", KEY_REGIONS, "WHOSE", OPTION_ARG_OPTIONAL,
     "A row for each region that COMMAND marks; it counts the calling thread (the default) or the "
     "whole process",
     HELP_MOST_USED},

    {0, 0, 0, 0, "Where:", HELP_WHERE},
    {"cpu", 'C', "CPUS", 0, "Count all that runs on these CPUs, such as 0,2-5", 0},
    {"cputype", KEY_CPUTYPE, "TYPE", 0, "Count on one kind of core, such as atom", 0},
    {"children", SETS(where.attaches_children), 0, 0,
     "With -p: also the processes that they have already started", 0},
    {"tid", 't', "TIDS", 0, "Attach to running threads", 0},
    {"cgroup", 'G', "NAMES", 0, "Count the events before it in these cgroups, in order", 0},
    {"for-each-cgroup", ADDS_TO(where.each_cgroup), "NAMES", 0,
     "Count each event in each cgroup; names or regular expressions", 0},
    {"no-inherit", 'i', 0, 0, "Count the first task only, not its threads and children", 0},

    {0, 0, 0, 0, "A row for each:", HELP_ROWS},
    {"no-aggr", 'A', 0, 0, "CPU", 0},
    {"per-core", KEY_PER + SCOPE_CORE, 0, 0, "Core", 0},
    {"percore-show-thread", SETS(where.repeats_core_sums), 0, 0,
     "With -A: show a percore event's sum on each CPU of the core", 0},
    {"per-cluster", KEY_PER + SCOPE_CLUSTER, 0, 0, "Cluster of cores", 0},
    {"per-cache", KEY_PER_CACHE, "LEVEL", OPTION_ARG_OPTIONAL,
     "Last-level cache, or one such as L2", 0},
    {"per-die", KEY_PER + SCOPE_DIE, 0, 0, "Die", 0},
    {"per-socket", KEY_PER + SCOPE_SOCKET, 0, 0, "Socket", 0},
    {"per-node", KEY_PER + SCOPE_NODE, 0, 0, "NUMA node", 0},
    {"per-box", KEY_PER + SCOPE_BOX, 0, 0, "Uncore box", 0},
    {"no-merge", SETS(where.no_merge), 0, 0, "PMU: uncore box or kind of core", 0},
    {"hybrid-merge", SETS(where.hybrid_merge), 0, 0, "With --no-merge: add up the kinds of core",
     0},
    {"per-command", KEY_PER + SCOPE_COMM, 0, 0, "Program, by its name", 0},
    {"per-process", KEY_PER + SCOPE_PID, 0, 0, "Process", 0},
    {"markers", SETS(how.markers), 0, 0, "Region that COMMAND marks for PAPI or LIKWID", 0},
    {"sweep", KEY_SWEEP, "UNIT", 0,
     "Socket and box, as a matrix: cbox, cha or imc; or another family in sysfs", 0},
    {0},
};

static int cache_level_of(struct arena *arena, const char *text)
{
    const char *word = text_trimmed(arena, text);
    return 1 + (int)options_choice("--per-cache",
                                   isdigit((unsigned char)*word) ? arena_printf(arena, "L%s", word)
                                                                 : word,
                                   "L1 L2 L3 L4");
}

/* An optional value must follow an '=', so in the next word it is taken for the command. */
static void note_stray_value(const struct argp_state *state, const char *option, const char *glob)
{
    struct options *options = state->input;
    const char *next = state->next < state->argc ? state->argv[state->next] : "";
    if (glob_matches_nocase(glob, next))
        options->stray_word_hint = arena_printf(options->arena, "write %s=%s", option, next);
}

static void add_ids(struct arena *arena, const char *option, const char *text, index_list *ids)
{
    const string_list words = text_split(arena, text, ", \t\r\n");
    if (!words.count)
        options_refuse("%s needs at least one id, and its list is empty", option);
    EACH (word, words)
        APPEND(arena, *ids, options_number(option, *word, 1, INT_MAX));
}

/* Threads keep their own records of regions, so --per-thread does not split the plan there. */
static void choose_regions(struct options *options)
{
    struct run_request *how = &options->how;
    if (how->markers && how->regions == REGIONS_OFF)
        how->regions = REGIONS_OF_THREAD;
    if (how->regions == REGIONS_OFF)
        return;
    how->regions_by_thread = options->where.splits >> SCOPE_TID & 1;
    options->where.splits &= ~(1U << SCOPE_TID);
}

static void choose_target(struct options *options)
{
    struct target_request *where = &options->where;
    const bool by_cgroup = where->cgroups.count || where->each_cgroup.count;
    const bool has_nothing_else = !options->how.command && !options->dry_run;
    where->attaches = run_attaches(&options->how);
    if (options->names_cpus && where->attaches)
        message_warning(program_invocation_short_name, "-p and -t override -a and -C");
    where->attaches_to_all = options->names_cpus && where->splits & SCOPE_TASK_KEYS &&
                             !where->attaches && !where->cpu_list && !by_cgroup;
    where->attaches |= where->attaches_to_all;
    where->system_wide = !where->attaches && (options->names_cpus || by_cgroup || has_nothing_else);
    if (!where->system_wide)
        where->cpu_list = NULL;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'C':
        options->where.cpu_list =
            options->where.cpu_list
                ? arena_printf(options->arena, "%s,%s", options->where.cpu_list, arg)
                : arg;
        options->names_cpus = true;
        break;
    case 'a':
        options->names_cpus = true;
        break;
    case 'p':
        add_ids(options->arena, "-p", arg, &options->how.pids);
        break;
    case 't':
        add_ids(options->arena, "-t", arg, &options->how.tids);
        break;
    case 'G':
        APPEND(options->arena, options->where.cgroups,
               (struct cgroup_option){arg, options->what.event_lists.count});
        break;
    case ARGP_KEY_END:
        choose_regions(options);
        choose_target(options);
        break;
    case KEY_REGIONS:
        if (!arg)
            note_stray_value(state, "--regions", "@(thread|process)");
        options->how.regions = arg && options_choice("--regions", arg, "thread process") == 1
                                   ? REGIONS_OF_PROCESS
                                   : REGIONS_OF_THREAD;
        break;
    case 'i':
        options->where.no_inherit = true;
        break;
    case 'A':
        options->where.splits |= 1U << SCOPE_CPU;
        break;
    case KEY_PER ... KEY_PER + SCOPE_KEYS - 1:
        options->where.splits |= 1U << (key - KEY_PER);
        break;
    case KEY_PER_CACHE:
        if (!arg)
            note_stray_value(state, "--per-cache", "?(L)[1-4]");
        options->where.splits |= 1U << SCOPE_CACHE;
        options->where.cache_level = arg ? cache_level_of(options->arena, arg) : LAST_CACHE;
        break;
    case KEY_CPUTYPE:
        options->where.core_type = text_trimmed(options->arena, arg);
        break;
    case KEY_SWEEP:
        if (options->where.sweep)
            options_refuse("--sweep takes one family; for several, use --per-socket --per-box");
        options->where.sweep = arg;
        break;
    default:
        return ctrstat_set_field(options, key, arg);
    }
    return 0;
}

const struct argp where_options = {.options = table, .parser = parse};

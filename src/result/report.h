/* The outcome of a measurement, as numbers with their status. Every format is made from this. */
#pragma once

#include <time.h>

#include "base/arena.h"
#include "base/count.h"
#include "base/running_stats.h"
#include "result/scope.h"

/*
 * A row's position in the workload's tree of tasks. A function's row has only a serial, which is
 * the function's place in the report's order of functions. Any other row has zeros.
 */
struct ancestry {
    uint32_t serial;    /* of the row's first task, from 1 in order of fork, as pids get reused */
    uint32_t parent;    /* the serial of a process's parent or a thread's process, or 0 */
    uint32_t ppid;      /* 0 in a command's row, or when it is not known */
    uint32_t processes; /* in a command's row: how many had its name */
};

/* The comm or function of the row for counts of no known task or function. No comm is this long. */
#define ROW_UNATTRIBUTED_NAME "(not attributed)"

/* The function of the row for all of an object's code that has no symbol. */
#define ROW_NO_SYMBOL_NAME "(no symbol)"

/* The 95% confidence interval of a value that was estimated from samples. */
struct sample_interval {
    value_t low, high;
};

/* A value's statistics over repeats. With one repeat, there is no deviation and no interval. */
struct stats {
    size_t n;
    value_t mean, min, max, median, stddev;
    value_t low, high; /* the 95% confidence interval of the mean */
};

/* A row's value for some of its calls, which may be lacking though the row itself has one. */
struct optional_value {
    bool is_known;
    value_t value;
};

/* A value's statistics over the ranks of a merged report. The scopes name a host and a rank. */
struct over_ranks {
    size_t n;
    value_t sum, min, mean, max;
    struct scope min_at, max_at;
};

/* Those calls of a region that were made inside the same enclosing regions: a node of the tree. */
struct call_path {
    string_list inside; /* the enclosing regions, from the outermost; empty at the top */
    uint32_t order;     /* from 1, by first entry, among the paths of all the report's regions */
    value_t calls;
    value_t elapsed_ns;                          /* as in struct calls */
    struct optional_value total;                 /* the row's value, over these calls */
    struct optional_value self;                  /* the same without the regions inside */
    const struct over_ranks *elapsed_over_ranks; /* as in struct calls */
};

/* The threads that ran beside those of a region, and never entered it. Zeros mean none. */
struct other_threads {
    value_t cpu_ns;
    value_t cpu_share;       /* of their process's CPU time, from 0 to 1 */
    value_t process_threads; /* all the threads of the region's processes, over their lives */
};

/* Whether a region's count may lack a real part of the work, as other threads did that. */
static inline bool other_threads_matter(struct other_threads others)
{
    return others.cpu_share >= 0.1L && others.cpu_ns >= NS_PER_MS;
}

/*
 * The calls of a region that a row totals. Over repeats, the figures are means, except that "each"
 * covers the calls of all runs. A report of the first release has no threads, time or paths.
 */
struct calls {
    value_t finished, open;
    struct running_stats each; /* over the calls in which the row had a value */
    bool is_of_process;        /* it counts all threads of the process, whichever entered it */
    value_t threads;           /* that entered it, or with is_of_process the processes */
    struct other_threads others;
    /* The time of its slowest thread. Those of threads that ran one after another are added. */
    value_t elapsed_ns;
    /* In a merged report: elapsed_ns in the ranks that entered the region. Otherwise NULL. */
    const struct over_ranks *elapsed_over_ranks;
    /* Of a formula over duration_time: its value for all threads together, over elapsed_ns. */
    struct optional_value together;
    ARRAY(struct call_path) paths; /* in their order. A single thread's row has none */
};

/* The ratio that stands beside a count, such as IPC beside instructions. It always has a value. */
struct shadow_metric {
    const char *name; /* NULL if the row has none */
    const char *unit;
    struct count_status status;
    value_t value;
};

enum threshold_verdict { THRESHOLD_UNKNOWN, THRESHOLD_MET, THRESHOLD_EXCEEDED };

struct row {
    const char *event;
    struct scope scope;
    struct ancestry ancestry;
    unsigned domain;
    struct count_status status;
    const char *unit; /* "" for a plain count */
    const char *note;
    const char *stands_in_for;
    const char *spec;    /* the event as typed, if a name= term has renamed it; or NULL */
    const char *filter;  /* of a tracepoint, or NULL */
    const char *formula; /* what the event's name stands for, or NULL */
    const char
        *operands;  /* of a formula from --define: the events that it comes down to; or NULL */
    bool is_metric; /* such rows come last, and formats set them apart from the counts */
    bool is_user_defined; /* its formula is from --define. It is not saved */
    bool is_ratio;        /* its formula can't be summed over scopes or intervals */
    bool subtracts;       /* its formula subtracts, so the value can fall as the run goes on */
    bool is_averaged;     /* a clock or a ratio, which has a mean over boxes or ranks and no sum */
    bool is_level;        /* a reading at one moment, which has no rate */
    bool is_peak;         /* a level that is the largest of its parts, and not their sum */
    bool is_cpu_time;     /* task-clock or cpu-clock */
    bool is_socket_wide;  /* an uncore event, which counts all that runs on a socket */
    bool is_part_of_socket; /* -C chose only some of the socket's cores or caches */
    bool is_narrowed;       /* only user mode was counted, for lack of privilege */
    bool is_operand;        /* counted only for a top-down tree, and so shown only on request */
    struct tree_place tree; /* of a top-down metric */
    double threshold_limit; /* the number that its threshold compares it with; 0 if unknown */
    double standard_error;  /* in percent, if perf stat -r gave one; else 0 */
    double weight;          /* in a mean over scopes; 0 if all weigh the same. It is not saved */
    uint32_t cpus;          /* how many CPUs are in a row of a core, a socket or the like; or 0 */

    /* These mean nothing unless the status has a value, except that the times may tell why not. */
    enum threshold_verdict threshold; /* unknown if the metric has no threshold */
    value_t value;
    value_t raw;
    uint64_t enabled_ns;
    uint64_t running_ns;
    struct shadow_metric shadow;
    const struct over_ranks *over_ranks;   /* of a total in a merged report; else NULL */
    const struct stats *stats;             /* if the values are means over repeats; else NULL */
    const struct calls *calls;             /* in a region's row; else NULL */
    const struct sample_interval *sampled; /* if the value is an estimate from samples; else NULL */
};

typedef ARRAY(struct row) row_list;

/* The part of a run between two ticks of -I. */
struct interval {
    uint64_t time_ns;    /* when it ended, from the start of the first interval */
    uint64_t elapsed_ns; /* how long counting was on in it */
    row_list counts;
};

/* How the workload ended. */
struct exit_status {
    int code; /* when signal is 0 */
    int signal;
    bool timed_out;
};

struct run {
    uint64_t elapsed_ns;         /* while counting was on */
    uint64_t paused_ns;          /* and while it was off, by -D, --control or --interval-count */
    uint64_t user_ns, system_ns; /* with a command only */
    struct exit_status exit_status;
    int interruption; /* a signal that asked ctrstat to end before the command had ended, or 0 */
    bool is_outlived; /* a descendant was still running when the command ended */
    bool is_mistimed; /* ctrstat was stopped when counting was due to start or end */
    int pass;
    size_t repeat;    /* from 0 */
    bool is_left_out; /* of the means, because its repeat failed */
    row_list counts;  /* the rows that its pass completed */
    bool has_reference;
    value_t reference;

    /* In a merged report, each run stands for one of the reports that were merged. */
    struct scope scope; /* its host, and its rank if it has one */
};

struct label {
    const char *key, *value;
};

typedef ARRAY(struct label) label_list;

/* A fact of a machine that formulas may ask for, by its name in lower case, such as smt_on. */
struct constant {
    const char *name;
    value_t value;
};

typedef ARRAY(struct constant) constant_list;

/* A process's rank in an MPI or Slurm job. It is zero outside such a job. */
struct rank_info {
    bool has_rank;
    uint32_t rank;
    uint32_t size;          /* 0 when it is not known */
    const char *job, *step; /* or NULL. A step is one mpirun or srun of the job */
    const char *launcher;   /* what tells apart the runs of a launcher without job IDs; or NULL */
    uint64_t start_fraction_ns; /* what the report's start has beyond its whole seconds */
    /* These tell apart runs that have no id at all. */
    uint64_t replaced_age_ms; /* at the start, of the file that the report replaces; or 0 */
    /* In this order of precedence, these show in what order a host's ranks were launched. */
    uint64_t parent_start_ticks;
    uint32_t parent_pid, pid;
};

/* The simulator that made the counts. The runs' times are then the simulator's. */
struct simulator {
    const char *name; /* NULL for none */
    const char *version, *caches;
};

struct report {
    /* The program that counted, if ctrstat did not. The command and its ending are then unknown. */
    const char *source;
    bool lacks_elapsed; /* that program did not record the time, and the runs have 0 for it */
    string_list command;
    string_list environment;      /* the NAME=VALUE words that were set for the command */
    string_list topdown_options;  /* with --topdown: the options to repeat at a deeper level */
    const char *cpus;             /* the CPU list, when whole CPUs were counted; else NULL */
    const char *sweep;            /* the family of uncore boxes that was swept, or NULL */
    ARRAY(struct scope) attached; /* the processes, and with a tid the threads, of -p and -t */
    bool has_descendants;   /* by --children: those that the attached processes had are counted */
    bool has_all_cpus;      /* cpus lists every online CPU, and was not chosen with -C */
    bool counts_regions;    /* by --regions, though the command may have marked none */
    bool lacks_children;    /* by -i: tasks were counted without those that they started */
    uint64_t delay_ns;      /* of -D, or 0 */
    uint64_t time_limit_ns; /* when --timeout or --interval-count was to end the counting, or 0 */
    bool is_controlled;     /* --control could turn the counting on and off */
    string_list cgroups;    /* those of --for-each-cgroup, in order */
    time_t started;         /* 0 if the source did not record it */
    struct rank_info rank_info;
    label_list labels;
    string_list parameters; /* the keys of the labels that -L set, in the order typed */
    struct {
        const char *host, *kernel, *cpu;
        const char *cpu_id; /* as perf writes it, or NULL */
        constant_list constants;
    } machine;
    struct simulator simulator;
    row_list counts;
    row_list totals;        /* when counts are split by task or function: those of the whole */
    ARRAY(struct run) runs; /* one for each time that the command was run */
    size_t repeats;         /* how many repeats the counts are the means of; 0 without -r */
    int passes;             /* as planned; 1 without --multiplex passes */
    const char *reference;  /* the event that was counted in every pass, or NULL */
    int interruption;       /* a signal that ended the series between two runs, or 0 */
    uint64_t interval_ns;   /* 0 without -I. The intervals are written as they come, and not kept */
    uint64_t missed_ticks;
    size_t hidden;      /* how many rows --cutoff took out of counts */
    bool is_incomplete; /* its file was cut short, so it has only what its intervals add up to */
    string_list warnings;
};

static inline bool rank_is_parallel(const struct rank_info *rank_info)
{
    return rank_info->rank > 0 || rank_info->size > 1;
}

static inline bool rank_lacks_run_id(const struct rank_info *rank_info)
{
    return rank_info->has_rank && !rank_info->step && !rank_info->launcher;
}

static inline bool report_is_merged(const struct report *report)
{
    return report->runs.count && report->runs.items->scope.keys;
}

static inline bool exit_status_is_failure(struct exit_status exit_status)
{
    return exit_status.code || exit_status.signal || exit_status.timed_out;
}

static inline bool exit_statuses_match(struct exit_status a, struct exit_status b)
{
    return a.timed_out == b.timed_out &&
           (a.timed_out || (a.code == b.code && a.signal == b.signal));
}

/* Sorts labels by key, since a JSON object may be rewritten in any order. */
void labels_sort(const label_list *labels);
/* Whether one of the labels has that key and that value. */
bool labels_have(const label_list *labels, const struct label *wanted);
/* Adds a warning, unless the report has it already. */
void report_warn(struct arena *arena, struct report *report, const char *warning);
/* The first run whose command did not exit with 0, or NULL. */
const struct run *report_failed_run(const struct report *report);

/* Whether the runs' times are the command's. Under a simulator they are the simulator's. */
static inline bool report_is_timed(const struct report *report)
{
    return !report->simulator.name && !report->lacks_elapsed;
}

static inline bool report_has_exit_status(const struct report *report)
{
    return !report->is_incomplete && !report->source;
}

/* Whether its runs have CPU times: a command beside attached tasks only sets the duration. */
static inline bool report_has_cpu_times(const struct report *report)
{
    return report->command.count && !report->attached.count && report_is_timed(report) &&
           !report->is_incomplete;
}

/* The report's counts or, if they are split by task or function, their totals. */
static inline const row_list *report_whole_counts(const struct report *report)
{
    return report->totals.count ? &report->totals : &report->counts;
}

/* Whether the report's counts are split by function. */
bool report_has_functions(const struct report *report);

/* Returns the letters of the modifiers that end an event's name, as "u" of cycles:u; or "". */
const char *event_modifier_letters(const char *event);
/* Whether text is the reason in the status of any of the rows. */
bool rows_give_reason(const row_list *rows, const char *text);
/* The rows from *next on that are one event in its several scopes. *next moves past them. */
row_list rows_next_event(const row_list *rows, size_t *next);
/*
 * Returns the total of the event that row is a part of, or NULL. The search begins at *next, which
 * moves past the match, so that each copy of an event that was typed twice finds its own.
 */
const struct row *totals_next_match(const row_list *totals, const struct row *row, size_t *next);
/* Why two rows of one event name, from those CPU models, can't be compared or added; or NULL. */
const char *rows_mismatch(const struct row *a, const struct row *b, const char *cpu_a,
                          const char *cpu_b);
/* Why the simulators of two reports, or the lack of one, make their counts unlike; or NULL. */
const char *simulators_mismatch(struct arena *arena, const struct simulator *a,
                                const struct simulator *b);
/* Whether the values of an event's rows can be added, as those of a ratio can't. */
bool row_adds_up(const struct row *row);
/* The row's figures for each call of its region; their count is 0 when it has none. */
struct running_stats row_per_call(const struct row *row);
/* Gives the 95% interval of a mean over repeats or else of samples. False if the row has none. */
bool row_interval(const struct row *row, struct sample_interval *interval);
/* Time running over time enabled, in hundredths of a percent, rounded down. */
unsigned row_running(const struct row *row);
/*
 * Finds a note that several rows have in common. *note starts as NULL, and false means that there
 * is none. A stand-in, or a row without a value, agrees with any note.
 */
bool row_shares_note(const struct row *row, const char **note);

static inline bool row_is_of_function(const struct row *row)
{
    return scope_has(&row->scope, SCOPE_FUNCTION);
}

static inline bool row_is_of_region(const struct row *row)
{
    return row->calls && scope_has(&row->scope, SCOPE_REGION);
}

/* The name of the row's region, which it must have. */
static inline const char *row_region(const struct row *row)
{
    return row->scope.values[SCOPE_REGION].text;
}

/* Whether this is the row named ROW_UNATTRIBUTED_NAME. */
bool row_is_unattributed(const struct row *row);
/* Gives the row a count's numbers, and its status if that is the weaker. */
void row_take_count(struct row *row, struct count_value count);
/* Whether the value is in nanoseconds, which tables show in larger units. */
bool row_is_time(const struct row *row);
/* Whether the value is a percentage, as its unit is "%" or such as "% of slots". */
static inline bool row_is_percent(const struct row *row)
{
    return *row->unit == '%';
}

/* Appends a note to the row's notes, unless the row has it already. */
void row_add_note(struct arena *arena, struct row *row, const char *note);

/* The row's shadow metric, as a row of its own. */
struct row row_of_shadow(const struct row *row);

/* Keeps the metrics and the counts above cutoff, and adds a warning of how many are hidden. */
void cutoff_apply(struct arena *arena, struct report *report, value_t cutoff);

/* Whether the event's total is the mean of its scopes, and not their sum. */
static inline bool total_is_mean(const struct row *row)
{
    return !row_adds_up(row) || row->is_averaged;
}

/* Whether the event's first row is already its total, as it is beside regions. */
static inline bool total_is_given(const row_list *event)
{
    const uint32_t rank_keys = 1U << SCOPE_HOST | 1U << SCOPE_RANK;
    return event->count == 1 || !(event->items->scope.keys & ~rank_keys);
}

/* The sum or the mean of the rows that have a value. It is partial if some have none. */
struct row total_row(const row_list *event);
/* Totals the first event in rows with the subject's name and unit. False if there is none. */
bool total_find(const row_list *rows, const struct row *subject, struct row *found);

/* ctrstat's command line. */
#pragma once

#include "cmd/options.h"
#include "format/format.h"
#include "job/job.h"
#include "print/output.h"
#include "run/parameters.h"

enum {
    EXIT_TIMED_OUT = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

/* The sections of --help, in order. An option whose group is 0 is in that of the one before it. */
enum help_group {
    HELP_MOST_USED = 1,
    HELP_WHAT,
    HELP_WHERE,
    HELP_WHEN,
    HELP_MULTIPLEXING,
    HELP_ROWS,
    HELP_EXPERIMENTS,
    HELP_REPORT,
    HELP_PLAN,
};

/* An argument of --compare. */
struct compared_command {
    char *const *words;
    string_list environment; /* the NAME=VALUE words before them */
    char unexpanded;         /* a character that a shell would have expanded, or 0 */
};

struct options {
    struct arena *arena;
    struct event_request what;
    struct target_request where;
    struct run_request how;
    ARRAY(struct compared_command) commands; /* how has the words of the first */
    parameter_list parameters;
    bool compares;   /* by --compare or, once the command has been read, by -L */
    bool names_cpus; /* -a or -C was typed, and is not only implied */
    bool dry_run;
    bool no_aslr;
    bool asks_topdown;
    index_list forgotten_words;  /* the indexes in argv that topdown_options leaves out */
    string_list topdown_options; /* as in struct report */

    bool has_cutoff;
    value_t cutoff;
    const struct format *format;
    struct style style;
    struct destination destination;
    const char *save_path;
    const char *stray_word_hint; /* if the command may be a value that lost its option */
    const char *command_output;  /* as typed, or NULL to inherit */
    bool verbose;
    bool is_perf; /* run as "perf stat" */
    bool quiet, no_csv_summary, no_metric_only;
};

/*
 * An option that only sets a bool, stores its argument, or adds its argument to a string_list, has
 * the field's offset in its argp key.
 */
enum { FIRST_FLAG_KEY = 1 << 16, FIRST_TEXT_KEY = 2 << 16, FIRST_LIST_KEY = 3 << 16 };
#define SETS(field) (FIRST_FLAG_KEY + (int)offsetof(struct options, field))
#define STORES(field) (FIRST_TEXT_KEY + (int)offsetof(struct options, field))
#define ADDS_TO(field) (FIRST_LIST_KEY + (int)offsetof(struct options, field))

/* Carries out such an option. For any other key it returns ARGP_ERR_UNKNOWN. */
error_t ctrstat_set_field(struct options *options, int key, const char *arg);
/* Leaves the option that argp has just read out of the command that looks a level deeper. */
void ctrstat_forget_option(struct options *options, const struct argp_state *state, int key,
                           const char *arg);

/* The groups of options, each in a file of its own. Their argp input is the struct options. */
extern const struct argp what_options, topdown_options, where_options, when_options, repeat_options,
    report_options;
/* The options that --help leaves out: those of perf stat that are refused, and abbreviations. */
extern const struct argp refused_options, abbreviated_options;

void ctrstat_options(struct arena *arena, int argc, char **argv, struct options *options);
/* Exits if options exclude each other. Call it with a NULL plan, and again once there is one. */
void ctrstat_refuse_conflicts(const struct options *options, const struct plan *plan);

/*
 * Returns the index of "stat" in "perf stat", or 0 if our name is not perf. It hands any other
 * subcommand to the real perf, and then never returns.
 */
int perf_find_stat(int argc, char **argv);
/* Fails, as perf does, if an event names a PMU that this machine lacks. Scripts probe in that way.
 */
bool perf_check_pmus(const event_list *events, struct error *error);
/* Hands "perf stat record" and "perf stat report" to the real perf. Otherwise it returns. */
void perf_pass_on_recording(char *const *command, int stat, char **argv);

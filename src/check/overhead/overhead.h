/*
 * ctrcheck overhead: measures what measuring costs. A probe is a piece of code between two reads of
 * an event set, and its cost is the difference between those reads.
 */
#pragma once

#include "check/checks.h"
#include "ctrstat.h"
#include "result/report.h"

enum { PATHS = CTR_PATH_USER + 1 };

struct probe_buffers {
    ctr_set *set;
    size_t count; /* of the values in each buffer */
    struct ctr_value *before, *inside, *after;
};

struct overhead_probe {
    const char *name;  /* for JSON */
    const char *title; /* for text */
    void (*run)(const struct probe_buffers *buffers, uint32_t argument);
    uint32_t argument;
    bool on_both_paths;      /* if false, the probe runs only with the set's faster read path */
    const char *skip_reason; /* why the probe can't run here, or NULL */
};

typedef ARRAY(struct overhead_probe) probe_list;

/* The whole body of a probe's function. A read that fails leaves its values as they were. */
#define BETWEEN_READS(buffers, ...)                                    \
    do {                                                               \
        ctr_read((buffers)->set, (buffers)->before, (buffers)->count); \
        __VA_ARGS__;                                                   \
        ctr_read((buffers)->set, (buffers)->after, (buffers)->count);  \
    } while (0)

/* What one event counted for one probe on one read path. */
struct cost {
    const struct overhead_probe *probe;
    enum ctr_path path;
    struct stats stats; /* of the trials in which the event kept its counter; n may be 0 */
    value_t net;        /* the median minus that of the empty probe; NaN if that is unknown */
};

struct event_costs {
    const char *name, *unit;
    unsigned domain;
    ARRAY(struct cost) costs;
};

/* The costs in a set of events that count together, and the time of a read by each path. */
struct set_costs {
    ARRAY(struct event_costs) events;
    double read_ns[PATHS];
    const char *no_user_reads; /* why the set can't be read from user space, or NULL */
};

struct skipped_item {
    const char *name, *reason;
};

typedef ARRAY(struct skipped_item) skipped_list;

struct overhead {
    struct arena *arena;
    const struct check_request *request;
    int cpu;                   /* the CPU that the thread was bound to, or -1 */
    bool regions_are_counted;  /* ctrcheck runs under ctrstat --regions */
    const char *no_user_reads; /* why no set can be read from user space, or NULL */
    probe_list probes;         /* the first is the empty probe */
    ARRAY(struct set_costs) sets;
    skipped_list skipped_probes, skipped_events;
    string_list warnings;
};

/*
 * Prints the costs, and returns the exit status. EXIT_CHECK_ERROR sets error. The calling thread
 * stays bound to its CPU afterwards.
 */
int overhead_run(const struct check_request *request, const struct writer *writer,
                 struct error *error);
void overhead_write_text(const struct writer *writer, const struct overhead *overhead);
void overhead_write_json(const struct writer *writer, const struct overhead *overhead);

/* These add the probes that call the library, and the probes that are CPU instructions. */
void probes_add_calls(struct overhead *overhead);
void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_user_reads);
/*
 * Runs the probes on a started set of count values, and adds their costs for the set's read path.
 * If all_probes is false, only the probes that have on_both_paths are run.
 */
void trials_run(const struct overhead *overhead, ctr_set *set, size_t count, bool all_probes,
                struct set_costs *costs);

/* ctrcheck overhead: what measuring costs, in each of a list of events. */
#pragma once

#include "check/overhead/probe.h"
#include "check/request.h"
#include "print/writer.h"
#include "result/report.h"

enum { PATHS = CTR_PATH_USER + 1 };
#define LOST_COUNTER \
    "it never kept a counter for a whole trial; another program may be holding them"

/* What one event saw of one probe. */
struct cost {
    const struct overhead_probe *probe;
    enum ctr_path path;
    struct stats stats; /* of the trials in which it kept its counter; void if there were none */
    value_t net;        /* the median less that of two bare reads; NaN if that is unknown */
};

struct event_costs {
    const char *name, *unit;
    unsigned domain;
    ARRAY(struct cost) costs;
};

/* One way to read a set. */
struct read_time {
    const char *skip_reason; /* NULL when it was timed */
    double ns;
};

/* Events that were counted together. */
struct set_costs {
    ARRAY(struct event_costs) events;
    struct read_time reads[PATHS];
};

struct skipped_item {
    const char *name;
    const char *reason;
};

typedef ARRAY(struct skipped_item) skipped_list;

struct overhead {
    const struct check_request *request;
    int cpu; /* the one that it ran on, or -1 if it could not be bound */
    bool regions_are_counted;
    probe_list probes;
    ARRAY(struct set_costs) sets;
    skipped_list skipped_events;
    string_list warnings;
};

/*
 * Writes to page, and returns the exit status; with EXIT_CHECK_ERROR, error says why. It leaves the
 * calling thread bound to its CPU.
 */
int overhead_run(const struct check_request *request, const struct writer *writer,
                 struct error *error);
/*
 * Runs the probes on a started set of count values, and adds their costs for the set's current read
 * path. If all_probes is false, only the probes that have on_both_paths are run.
 */
void trials_run(struct arena *arena, const struct overhead *overhead, ctr_set *set, size_t count,
                bool all_probes, struct set_costs *costs);
void overhead_write_text(const struct writer *writer, const struct overhead *overhead);
void overhead_write_json(const struct writer *writer, const struct overhead *overhead);

static inline bool cost_is_hidden(const struct overhead *overhead, const struct cost *cost)
{
    return cost->stats.n && __builtin_fabsl(cost->stats.mean) < overhead->request->cutoff;
}

static inline const char *path_name(enum ctr_path path)
{
    return path == CTR_PATH_USER ? "user" : "syscall";
}

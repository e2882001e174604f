/* A job is what to count and where, resolved against a machine and planned. */
#pragma once

#include "job/cgroups.h"
#include "metric/sweep.h"
#include "plan/plan.h"
#include "result/scope.h"

/* The argument of a --filter. */
struct filter {
    size_t list; /* the index of the event list that it follows */
    const char *text;
};

/* What to count. */
struct event_request {
    string_list event_lists;
    const char *event_lists_label; /* where they came from, for errors; NULL for -e */
    ARRAY(struct filter) filters;
    string_list metric_lists;
    string_list definitions; /* each is NAME=FORMULA */
    string_list definition_files;
    string_list catalog_files;
    int topdown_level;     /* how many levels of the CPU's top-down tree to count; 0 for none */
    bool no_thresholds;    /* --metric-no-threshold: count no event that only a threshold needs */
    bool prefers_imported; /* an imported metric replaces a built-in one of its name */
    int detail;            /* how many times -d was given */
    unsigned domain;       /* 0 for all that is allowed */
    bool skip_unknown;
    bool no_defaults;           /* -n */
    bool defaults_have_elapsed; /* duration_time joins the default events */
    bool no_scale;
    bool simulates;
    enum multiplex_mode multiplex;
};

/* Where to count, and what to split the rows by. */
struct target_request {
    bool system_wide;
    const char *cpu_list;  /* NULL for every online CPU */
    const char *core_type; /* --cputype, as typed; or NULL */
    const char *box;       /* the one uncore box to count, by the kernel's name; or NULL */
    const char *sweep;     /* a family of uncore boxes, as typed; or NULL */
    cgroup_options cgroups;
    string_list each_cgroup;    /* the arguments of --for-each-cgroup */
    regex_matcher *match_regex; /* for those arguments */
    bool attaches;              /* to all the threads of processes that already run, or to some */
    bool attaches_to_all;       /* to every process, for -a with a split by task */
    bool attaches_children;     /* also to the descendants that those processes have already */
    bool no_inherit;
    struct counted_program *program; /* whose symbols events may name; or NULL */

    uint32_t splits;   /* a bit for each enum scope_key that rows are split by */
    int cache_level;   /* for SCOPE_CACHE, as machine_cache() takes it */
    bool no_merge;     /* each PMU of an event gets a row */
    bool hybrid_merge; /* the kinds of core share a row even so */
    bool
        repeats_core_sums; /* with -A, a percore event's row is repeated for each CPU of the core */

    const char *sysroot; /* the tree of another machine to plan for, or NULL */
    const char *pmu;     /* the name of another CPU to plan for, or NULL */
};

/* How the counters will be used, as far as that shapes the plan. */
struct counter_usage {
    bool is_dry_run;   /* nothing will be opened, so the planner asks tables and not the kernel */
    bool starts_later; /* the counters are enabled by a call, and not by a command's exec */
    bool reads_often;
    bool is_one_set;    /* the events are those of one ctr_set */
    bool needs_samples; /* to split by task, as this kernel does not record a task's count at its
                           exit */
};

/* The plan points into the job, so a job must stay where it was prepared. */
struct job {
    struct event_request what;
    struct target_request where; /* its splits include those that a sweep adds */
    struct machine machine;
    struct catalog catalog;
    struct sweep sweep; /* zeroed without --sweep */
    event_list events;
    const struct plan *plan; /* counting_attach() replaces it with one for the threads it found */
    string_list warnings;
};

static inline bool job_splits(const struct job *job, enum scope_key key)
{
    return job->where.splits >> key & 1;
}

/* Gives the resolver the user's definitions, and lists the metrics of -M and those of --define. */
bool job_parse_metrics(const struct event_request *what, struct resolver *resolver,
                       struct spec_list *metrics, struct error *error);

bool job_prepare(struct job *job, struct arena *arena, const struct event_request *what,
                 const struct target_request *where, struct counter_usage usage,
                 struct error *error);

/* What the user asked for, and the plan that it comes to on a machine. */
#pragma once

#include "job/attachment.h"
#include "job/cgroups.h"
#include "metric/sweep.h"
#include "plan/plan.h"
#include "result/scope.h"
#include "vendor/catalog.h"

#define UNTIL_ORDERED UINT64_MAX
#define ENDLESS UINT64_MAX

struct filter {
    size_t list; /* the one of the event_lists that it follows */
    const char *text;
};

struct request {
    string_list event_lists;
    ARRAY(struct filter) filters;
    string_list metric_lists;
    string_list definitions; /* NAME=FORMULA */
    string_list definition_files;
    int detail;      /* how many times -d was given */
    unsigned domain; /* 0 for all that is allowed */
    bool skip_unknown;
    const char *core_type; /* --cputype, as typed; or NULL */
    bool no_defaults;      /* -n */
    bool no_scale;
    bool strict;
    bool has_cutoff;
    enum multiplex_mode multiplex;
    uint64_t slice_ms;
    long double cutoff;

    char *const *command;  /* NULL for none */
    index_list pids, tids; /* to attach to */
    cgroup_options cgroups;
    string_list each_cgroup; /* the arguments of --for-each-cgroup */
    bool system_wide;
    bool no_inherit;
    bool wait_all;
    bool regions;
    uint32_t splits;      /* a bit for each enum scope_key that rows are split by */
    int cache_level;      /* for SCOPE_CACHE, as machine_cache() takes it */
    bool no_merge;        /* a row for each PMU of an event */
    bool hybrid_merge;    /* but for the kinds of core */
    const char *cpu_list; /* NULL for every online CPU */
    const char *box;      /* the one uncore box to count, by the kernel's name; or NULL */
    const char *sweep;    /* a family of uncore boxes, as typed; or NULL */

    uint64_t timeout_ms;     /* 0 for none */
    uint64_t interval_ms;    /* likewise */
    uint64_t interval_count; /* likewise */
    uint64_t delay_ms;       /* before counting begins, or UNTIL_ORDERED */
    const char *control;     /* as control_open() takes it */

    uint64_t repeats; /* 0 for one run with no statistics, or ENDLESS */
    uint64_t warmups;
    const char *pre, *post; /* shell commands, or NULL */
    bool syncs;
    bool no_aslr;
    bool compares;
    bool simulates;
    label_list labels;

    /* Tries whether a task leaves its counts at its exit. Without it, the plan assumes so. */
    bool (*kernel_records_counts)(void);
    bool is_library;
    bool dry_run;
    const char *sysroot; /* NULL for this machine */
    const char *pmu;     /* likewise */
};

/* The plan points into it, so a job stays where it was prepared. */
struct job {
    const struct request *request;
    struct machine machine;
    struct catalog catalog;
    struct sweep sweep; /* zeroed without one */
    uint32_t splits;    /* the request's, and those that a sweep adds */
    event_list events;
    struct plan plan;
    struct attachment attachment;
    string_list warnings;
};

static inline bool request_attaches(const struct request *request)
{
    return request->pids.count || request->tids.count;
}

/* Whether nothing but a signal would end the count. */
static inline bool request_awaits_signal(const struct request *request)
{
    return !request->command && !request_attaches(request) && !request->timeout_ms &&
           !request->interval_count;
}

static inline bool job_splits(const struct job *job, enum scope_key key)
{
    return job->splits >> key & 1;
}

bool job_prepare(struct job *job, struct arena *arena, const struct request *request,
                 struct error *error);

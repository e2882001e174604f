/*
 * A collector learns, while a command runs, how its counts divide among parts such as tasks,
 * regions or simulated programs. One collector serves all the passes of a report.
 */
#pragma once

#include "job/counting.h"
#include "result/aggregate.h"
#include "run/run_request.h"
#include "run/workload.h"

enum kernel_names { KERNEL_NAMES_UNDECIDED, KERNEL_NAMES_WANTED, KERNEL_NAMES_UNWANTED };

/* What the first run settles for all repeats and compared commands, so that their rows are alike.
 */
struct collector_choices {
    enum kernel_names kernel_names; /* whether the kernel's samples are split by function */
};

/* The start of each collector's own struct. */
struct collector {
    const struct collector_ops *ops;
    const struct run_request *how;
    struct counting *counting;
    const struct aggregation *aggregation; /* how the rows of the whole are made */
    int fd; /* while a pass runs: readable when poll() has work; or -1 */
    struct collector_choices *choices;
};

/* The steps of a pass, in order, and then of the report. Those that a collector lacks are NULL. */
struct collector_ops {
    size_t size; /* of its own struct, which starts out zeroed */

    /* Called before the workload is forked, and may change its command or environment. */
    bool (*open)(struct collector *collector, struct workload *workload, struct error *error);
    /* Called when the counters are open and not yet enabled. */
    bool (*start)(struct collector *collector, const struct workload *workload,
                  struct error *error);
    /* Called when fd is readable, and once more before the last read of the counters. */
    void (*poll)(struct collector *collector);
    /* Called after that read, and may amend the snapshot. */
    bool (*finish)(struct collector *collector, const struct workload *workload,
                   struct error *error);
    /* Called in any case, even if the pass failed or never started. */
    void (*close)(struct collector *collector);

    /* Splits the report's counts, which were made from snapshot, by way of result/split.h. */
    void (*report)(struct collector *collector, const struct reading *snapshot,
                   struct report *report);
};

extern const struct collector_ops task_collector, function_collector, region_collector,
    valgrind_collector;

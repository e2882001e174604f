/*
 * The memory that ctrstat --regions shares with its target. ctrstat posts the counters to open, and
 * each thread keeps a record there for each region that it enters, so no crash loses one.
 * BOARD_VARIABLE is "PID:FD:NONCE": ctrstat holds the board as FD, which the target also inherits.
 */
#pragma once

#include <stddef.h>

#include "base/environment.h"
#include "base/hash.h"
#include "base/running_stats.h"
#include "sys/perf.h"

enum {
    BOARD_VERSION = 2,
    BOARD_BYTES = 256 << 20, /* only the pages in use take memory */
    BOARD_COUNTERS = 64,
    BOARD_FORMULAS = 32,
    BOARD_OPERANDS = 16,
    BOARD_STEPS = 64,
    BOARD_FILTER_SIZE = 512,
    REGION_NAME_SIZE = 128,
    REGION_DEPTH = 256,
};

struct board_counter {
    union perf_attr attr;
    bool leads;            /* a group, of which the counters after it are the members */
    bool is_core;          /* it may be readable from user space */
    bool on_one_core_type; /* of a hybrid CPU, so it is off the counters on the other kinds */
    bool is_clock;         /* the elapsed time, and no counter at all. It comes last */
    char filter[BOARD_FILTER_SIZE];
};

/* A row that is not one counter as it is: a struct recipe without pointers. */
struct board_formula {
    uint32_t sum_count, step_count;
    struct board_sum {
        uint64_t counters, other_core_types; /* a bit for each */
        double scale;
        uint32_t pool;
        bool pools_core_types, misses_cores;
    } sums[BOARD_OPERANDS];
    struct board_step {
        uint32_t operation, operand;
        double number;
    } steps[BOARD_STEPS];
};

struct board_orders {
    uint32_t counter_count, formula_count;
    struct board_counter counters[BOARD_COUNTERS];
    struct board_formula formulas[BOARD_FORMULAS];
};

/* Calls that the library refused. */
enum trouble { TROUBLE_NAME, TROUBLE_UNBALANCED, TROUBLE_DEPTH, TROUBLE_ROOM, TROUBLES };

struct board {
    /* These three are the same in every version. */
    uint64_t nonce;
    uint32_t version;
    uint32_t stranger; /* set by a library that is of another version */

    uint64_t checksum; /* of the orders */
    uint64_t taken;    /* records */
    struct board_trouble {
        uint64_t times;
        char name[REGION_NAME_SIZE]; /* the first time's */
    } troubles[TROUBLES];
    struct board_orders orders;
    /* The records follow. */
};

/* A counter or a formula over the finished calls. A formula has only per_call. */
struct board_column {
    uint64_t value, enabled_ns, waited_ns;
    struct moments per_call;
};

/*
 * One region in one thread, which alone writes it. There are two sets of columns. A call's end
 * fills the idle one, and then makes it the current one by a single store to the state.
 */
struct board_record {
    uint64_t state;       /* twice the finished calls, and one more while a call is open */
    uint64_t seal;        /* board_seal(), once the name is written */
    uint64_t missing;     /* a bit for each counter that the thread could not open or read */
    int32_t cause;        /* the errno behind that */
    uint32_t was_refused; /* a call was too deep */
    char name[REGION_NAME_SIZE];
    struct board_column columns[];
};

/* Which of its two sets of columns is current. */
static inline size_t board_side(uint64_t state)
{
    return state >> 1 & 1;
}

/* Whole cache lines, so that no two threads write to one. */
static inline size_t board_align(size_t bytes)
{
    const size_t line = 128;
    return (bytes + line - 1) / line * line;
}

static inline size_t board_record_size(size_t columns)
{
    return board_align(sizeof(struct board_record) + 2 * columns * sizeof(struct board_column));
}

static inline size_t board_capacity(size_t columns)
{
    return (BOARD_BYTES - board_align(sizeof(struct board))) / board_record_size(columns);
}

static inline struct board_record *board_record(struct board *board, size_t columns, size_t index)
{
    return (void *)((char *)board + board_align(sizeof *board) +
                    index * board_record_size(columns));
}

static inline uint64_t board_seal(const struct board_record *record)
{
    return hash_of(record->name, sizeof record->name) | 1;
}

/* The counts must be within their limits. */
static inline uint64_t board_checksum(const struct board_orders *orders)
{
    return hash_of(orders, offsetof(struct board_orders, counters) +
                               orders->counter_count * sizeof *orders->counters) +
           hash_of(orders->formulas, orders->formula_count * sizeof *orders->formulas);
}

/*
 * The memory that ctrstat --regions shares with its workload. ctrstat writes there which counters
 * to open. Each thread keeps a record there for each call path that it enters, so that no crash
 * loses one. REGIONS_VARIABLE is "PID:FD:NONCE": ctrstat holds the memory as FD, which the workload
 * also inherits. job/region_socket.h has the way for a process that has lost either.
 */
#pragma once

#include <stddef.h>
#include <sys/param.h>

#include "base/environment.h"
#include "base/running_stats.h"
#include "base/text.h"
#include "expr/formula.h"
#include "sys/perf.h"
#include "sys/process.h"

/*
 * A thread that marks a region and finds no ctrstat takes this name for a moment. If a ctrstat does
 * count it, from outside a container for instance, the kernel's record of the renaming gets there.
 */
#define STRANDED_THREAD_NAME "ctr-stranded"

#define SHM_MAGIC UINT64_C(0x6374727374617472)

enum {
    SHM_VERSION = 6,
    SHM_BYTES = 256 << 20,     /* only the pages in use take memory */
    SHM_FIRST_BYTES = 1 << 20, /* what the workload maps at first; see region/shm_attach.c */
    SHM_COUNTERS = 64,
    SHM_BOX_COUNTERS = 2048,
    SHM_FORMULAS = 32,
    SHM_OPERANDS = 16,
    SHM_STEPS = 96,
    SHM_FILTER_SIZE = 512,
    REGION_NAME_SIZE = 128,
    REGION_DEPTH = 256,
    THREAD_NAME_SIZE = 16,
};

#define NO_RECORD UINT32_MAX

struct shm_counter {
    union perf_attr attr;
    uint32_t core_type;   /* on a hybrid CPU, the type of the one core PMU that it is on; else 0 */
    bool leads;           /* it leads a group, whose members are the counters after it */
    bool is_core;         /* it may be readable from user space */
    bool is_clock;        /* the elapsed time, and no counter at all. It comes last */
    bool is_sum_of_boxes; /* of the box counters that name it. It is not opened itself */
    char filter[SHM_FILTER_SIZE];
};

/* An uncore event on one box of one socket. Only a process's regions have these. */
struct shm_box_counter {
    union perf_attr attr;
    int32_t cpu;
    uint16_t counter; /* that it is added to */
    bool leads;
};

/* A row that is more than one counter's value: a struct row_spec without pointers. */
struct shm_formula {
    uint32_t sum_count, step_count;
    struct shm_sum {
        uint64_t counters, other_core_types, witnessed, leaders, witnesses; /* a bit for each */
        double scale;
        uint32_t pool;
        bool pools_core_types, misses_cores;
        uint8_t core_type_use;
    } sums[SHM_OPERANDS];
    struct shm_step {
        uint8_t operation, operand, inputs[STEP_INPUTS];
        double number;
    } steps[SHM_STEPS];
};

struct shm_config {
    uint32_t counter_count, formula_count;
    uint32_t box_counter_count;
    uint32_t is_of_process; /* all threads of a process share their counters and records */
    /* The CPU is hybrid, and each kind of core has counters enough for all the events at once. */
    uint32_t fits_hybrid_cpu;
    struct shm_counter counters[SHM_COUNTERS];
    struct shm_formula formulas[SHM_FORMULAS];
    struct shm_box_counter box_counters[SHM_BOX_COUNTERS];
};

/* Calls that the library refused. */
enum region_error {
    REGION_ERROR_NAME,
    REGION_ERROR_UNBALANCED,
    REGION_ERROR_NOT_OPEN,
    REGION_ERROR_RESET,
    REGION_ERROR_DEPTH,
    REGION_ERROR_ROOM,
    REGION_ERROR_KINDS
};

struct region_shm {
    /* These three are the same in every version. */
    uint64_t nonce;
    uint32_t version;
    uint32_t version_mismatch; /* set by a library that is of another version */

    uint64_t checksum; /* of the config */
    uint64_t taken;    /* records */
    struct shm_error {
        uint64_t times;
        char name[REGION_NAME_SIZE]; /* the region's name, the first time */
    } errors[REGION_ERROR_KINDS];
    struct shm_config config;
    uint64_t magic;        /* SHM_MAGIC, for a process that does not know the nonce */
    uint64_t socket_users; /* processes that got the memory through the socket */
    uint64_t last_serial;  /* each process and thread takes the next, because ids get reused */
    /* The records follow. */
};

_Static_assert(sizeof(struct region_shm) <= SHM_FIRST_BYTES, "the first mapping holds the config");

/* ctrstat's descriptor is the first free one from here, above those that shell scripts choose. */
static inline int shm_first_descriptor(void)
{
    return (int)MIN(200, sys_descriptor_limit() / 2);
}

/* A nonce holds ctrstat's start time, which is in the name of its socket. */
static inline uint64_t shm_nonce(uint32_t start, uint32_t chance)
{
    return (uint64_t)start << 32 | chance;
}

static inline uint32_t shm_nonce_start(uint64_t nonce)
{
    return (uint32_t)(nonce >> 32);
}

/* A counter or a formula over the finished calls. A formula has only per_call. */
struct shm_column {
    uint64_t value, enabled_ns, waited_ns;
    struct running_stats per_call;
};

/* What a record is about. It is written once. */
struct shm_identity {
    char name[REGION_NAME_SIZE];
    uint32_t parent;          /* the index of the enclosing region's record, or NO_RECORD */
    uint32_t process, thread; /* their serials */
    int32_t pid, tid;
};

/* The CPU time of a thread and its process since the process's first mark, at some moment. */
struct shm_usage {
    uint64_t thread_ns, process_ns;
    char thread_name[THREAD_NAME_SIZE];
    uint8_t is_final; /* the moment is that of the process's exit */
};

/*
 * One region in one thread, inside one enclosing record. That thread alone writes it, but for the
 * usage. There are two sets of columns. A call's end fills the idle one, and then makes it the
 * current one by a single store to the state.
 */
struct shm_record {
    uint64_t state;             /* twice the finished calls, and one more while a call is open */
    uint64_t checksum;          /* shm_identity_checksum(), once the identity is written */
    uint64_t missing;           /* a bit for each counter that the thread could not open or read */
    uint64_t elapsed_ns;        /* of the finished calls */
    uint64_t first_ns, last_ns; /* when the first of them began, and the last one ended */
    struct shm_usage usage;     /* only in the thread's first record */
    struct shm_identity identity;
    int32_t cause;         /* the errno behind a missing counter */
    bool was_refused;      /* a call was too deep */
    bool was_reset;        /* calls were discarded */
    bool overlapped;       /* a call ended while one that began within it was open */
    bool may_miss_threads; /* of a process that kept starting them as its counters were opened */
    bool is_open_to_prctl; /* the program can stop its counters; see counter/owner_thread.h */
    struct shm_column columns[];
};

/* Which of a record's two sets of columns is current. */
static inline size_t shm_side(uint64_t state)
{
    return state >> 1 & 1;
}

/* Rounds up to whole cache lines, so that no two threads write to one. */
static inline size_t shm_align(size_t bytes)
{
    const size_t line = 128;
    return (bytes + line - 1) / line * line;
}

static inline size_t shm_record_size(size_t columns)
{
    return shm_align(sizeof(struct shm_record) + 2 * columns * sizeof(struct shm_column));
}

static inline size_t shm_capacity(size_t columns)
{
    return (SHM_BYTES - shm_align(sizeof(struct region_shm))) / shm_record_size(columns);
}

static inline size_t shm_record_offset(size_t columns, size_t index)
{
    return shm_align(sizeof(struct region_shm)) + index * shm_record_size(columns);
}

static inline struct shm_record *shm_record(struct region_shm *shm, size_t columns, size_t index)
{
    return (void *)((char *)shm + shm_record_offset(columns, index));
}

static inline uint64_t shm_identity_checksum(const struct shm_record *record)
{
    return hash_of(&record->identity, sizeof record->identity) | 1;
}

/* The numbers of counters and formulas must be within their limits. */
static inline uint64_t shm_checksum(const struct shm_config *config)
{
    return hash_of(config, offsetof(struct shm_config, counters) +
                               config->counter_count * sizeof *config->counters) +
           hash_of(config->formulas, config->formula_count * sizeof *config->formulas) +
           hash_of(config->box_counters, config->box_counter_count * sizeof *config->box_counters);
}

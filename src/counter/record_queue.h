/* Reads the sideband records of several ring buffers, and puts them in the order of their times. */
#pragma once

#include <sys/param.h>

#include "base/arena.h"
#include "base/id_map.h"
#include "machine/mappings.h"
#include "sys/perf.h"

enum { COMM_SIZE = 16 };

enum sideband_kind {
    RECORD_FORK,
    RECORD_EXEC,
    RECORD_COMM,
    RECORD_MMAP,        /* of code, which follows each exec that leaves the counters attached */
    RECORD_MMAP2,       /* the same, with the place and the file */
    RECORD_SAMPLE,      /* a part of a count */
    RECORD_CODE_SAMPLE, /* the same, with the instruction pointer */
    RECORD_EXIT,
    RECORD_READ,
};

/* One task's counts on one counter. */
struct task_counts {
    uint64_t value, enabled_ns, running_ns;
};

static inline void task_counts_add(struct task_counts *sum, struct task_counts part)
{
    *sum = (struct task_counts){sum->value + part.value, sum->enabled_ns + part.enabled_ns,
                                sum->running_ns + part.running_ns};
}

static inline void task_counts_subtract(struct task_counts *sum, struct task_counts part)
{
    /* A total's time may come from its timekeeper, which is started a little later. */
    *sum = (struct task_counts){sum->value - part.value,
                                sum->enabled_ns - MIN(sum->enabled_ns, part.enabled_ns),
                                sum->running_ns - part.running_ns};
}

struct code_mapping {
    uint64_t start, length;
    uint64_t offset; /* in the file */
};

struct sideband_record {
    uint64_t time_ns;
    enum sideband_kind kind;
    uint32_t pid, tid;
    union {
        struct {
            uint32_t pid, tid;
        } parent;
        char name[COMM_SIZE];
        struct {
            struct code_mapping code;
            union {
                struct code_object *object; /* of RECORD_MMAP2, from the queue's object_finder */
                const char *path;           /* of RECORD_MMAP, if the queue keeps_paths */
            };
        };
        struct {
            size_t slot; /* on the group's first target; each target gives a record */
            struct task_counts counts;
        } count;
        struct {
            uint64_t id; /* of the counter; see sys_perf_id() */
            uint64_t address;
            uint64_t weight; /* 0 if it is the counter's period */
            unsigned mode;   /* PERF_RECORD_MISC_USER or the like */
        } sample;
    };
};

/* Turns the description of a mapped file, which lasts only for the call, into the reader's own. */
struct object_finder {
    struct code_object *(*find)(void *context, const struct mapping *mapping, uint64_t time_ns);
    void *context;
    bool is_urgent; /* it wants each mapping at once, for the price of a wake-up */
};

struct ring {
    int fd;                /* negative once it is closed; the mapping keeps the event open */
    bool has_counts;       /* the ring is a counter's, and fd belongs to struct counters */
    bool is_for_mmaps;     /* another ring has the forks, names and exits on its CPU */
    bool has_code_samples; /* it has the samples of all the counters on its CPU, and nothing else */
    bool is_small;         /* it has a quarter of the queue's ring_bytes */
    int cpu;
    bool is_group_read;
    size_t slot; /* that counter's slot on its group's first target */
    struct perf_event_mmap_page *page;
    uint64_t position; /* of the first record that has not been read */
};

/* Zeroed, it is closed. */
struct record_queue {
    struct arena *arena;
    ARRAY(struct ring) rings; /* the caller adds them, and then has them mapped */
    size_t ring_bytes;
    struct object_finder object_finder; /* needed if any event has the attribute mmap2 */
    bool keeps_paths;                   /* each RECORD_MMAP gets its path */
    struct id_map paths;                /* by hash, so that there is one copy of each */
    ARRAY(struct sideband_record) records;
    size_t taken;       /* how many records the last record_queue_take() returned */
    int ready;          /* an epoll descriptor, readable when there are records to take */
    bool lost_counts;   /* a ring was full, so counts or samples may be missing */
    bool lost_mmaps;    /* a ring for mappings was full */
    bool lost_tasks;    /* a ring was full, so other kinds of record may be missing */
    bool was_throttled; /* the kernel stopped a counter for a while, as its samples came too fast */
};

static inline struct record_queue record_queue_new(struct arena *arena)
{
    return (struct record_queue){.arena = arena, .ready = -1};
}

/* A dummy event that records forks, names, mappings of code and exits, with their times. */
union perf_attr record_queue_tracker(uint32_t wake_bytes);
/* The size for each of that many rings: at most largest, and within total unless that is tiny. */
size_t record_queue_ring_size(size_t rings, size_t largest, size_t total);
/* Maps every ring at that size or the largest below it that fits, or else maps none. */
bool record_queue_map(struct record_queue *queue, size_t largest);
/* Opens the descriptor ready. Sets errno on failure. */
bool record_queue_listen(struct record_queue *queue);
/* Gives the records since the last call, in causal order. They are valid until the next call. */
size_t record_queue_take(struct record_queue *queue, const struct sideband_record **records);
void record_queue_close(struct record_queue *queue);

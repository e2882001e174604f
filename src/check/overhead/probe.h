/* The pieces of code whose cost is measured, each between two reads of a set. */
#pragma once

#include "base/arena.h"
#include "ctrstat.h"

struct probe_buffers {
    ctr_set *set;
    size_t count;
    struct ctr_value *before, *inside, *after;
};

struct overhead_probe {
    const char *name;
    const char *title;
    void (*run)(const struct probe_buffers *buffers, uint32_t argument);
    uint32_t argument;
    bool on_both_paths;      /* else only on the quicker way to read */
    const char *skip_reason; /* why it can't run here, or NULL */
};

typedef ARRAY(struct overhead_probe) probe_list;

/* The whole body of a probe's function. A read that fails leaves its values as they were. */
#define BETWEEN_READS(buffers, ...)                                    \
    do {                                                               \
        ctr_read((buffers)->set, (buffers)->before, (buffers)->count); \
        __VA_ARGS__;                                                   \
        ctr_read((buffers)->set, (buffers)->after, (buffers)->count);  \
    } while (0)

/* The first is the empty one. no_registers is why counters' registers can't be read, or NULL. */
probe_list probes_list(struct arena *arena, const char *no_user_reads);
/* Whether ctrstat --regions is counting this process's regions. */
bool probes_regions_are_counted(void);
/* Adds those of the architecture's own instructions. */
void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_user_reads);

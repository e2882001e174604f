/* The pieces of code whose cost is measured, each between two reads of a set. */
#pragma once

#include "base/arena.h"
#include "ctrstat.h"

struct bracket {
    ctr_set *set;
    size_t count;
    struct ctr_value *before, *inside, *after;
};

struct probe {
    const char *name;
    const char *title;
    void (*run)(const struct bracket *bracket, uint32_t argument);
    uint32_t argument;
    bool on_both_paths;   /* else only on the quicker way to read */
    const char *obstacle; /* why it can't run here, or NULL */
};

typedef ARRAY(struct probe) probe_list;

/* The whole body of a probe's function. A read that fails leaves its values as they were. */
#define BETWEEN_READS(bracket, ...)                                    \
    do {                                                               \
        ctr_read((bracket)->set, (bracket)->before, (bracket)->count); \
        __VA_ARGS__;                                                   \
        ctr_read((bracket)->set, (bracket)->after, (bracket)->count);  \
    } while (0)

/* The first is the empty one. no_registers is why counters' registers can't be read, or NULL. */
probe_list probes_list(struct arena *arena, const char *no_registers);
/* Whether ctrstat --regions is counting this process's regions. */
bool probes_regions_are_counted(void);
/* Adds those of the architecture's own instructions. */
void probes_add_instructions(struct arena *arena, probe_list *probes, const char *no_registers);

/*
 * Callgrind's profiles: when it writes one, and reading it. Each holds what a process did since its
 * last one. A forked child inherits the counts not yet written, and an exec discards them, so a
 * profile is asked for on either side of the C library's functions that fork and exec.
 */
#pragma once

#include "event/simulated.h"

struct sim_counts {
    uint64_t of[SIM_COUNTS];
};

static inline void sim_counts_add(struct sim_counts *sum, const struct sim_counts *more)
{
    for (enum sim_count count = 0; count < SIM_COUNTS; count++)
        sum->of[count] += more->of[count];
}

/* Where the process was when it wrote a profile. */
enum profile_trigger {
    TRIGGER_OTHER,
    TRIGGER_BEFORE_FORK,
    TRIGGER_AFTER_FORK, /* in a child, none of the program's own code has run yet */
    TRIGGER_BEFORE_EXEC,
    TRIGGER_EXIT,
};

struct profile {
    enum profile_trigger trigger;
    /* The basic blocks run since the exec, at its start and its end. A child inherits the count. */
    uint64_t first_block, last_block;
    struct sim_counts total; /* 0 for the counts of a model that did not run */
};

/*
 * Takes a profile's counts for each instruction, which come in runs. A run has the object and the
 * function that Callgrind believes to be running, from the calls and returns that it has seen.
 */
struct profile_visitor {
    /* The path is NULL for code outside the .text section of every object that Valgrind read. */
    void (*enter_object)(struct profile_visitor *self, const char *path);
    /* The symbol is NULL if Valgrind knows none. */
    void (*enter_function)(struct profile_visitor *self, const char *symbol);
    /* The address is the one that the code was linked at or, without a path, the one it ran at. */
    void (*take_instruction)(struct profile_visitor *self, uint64_t address,
                             const struct sim_counts *counts);
};

/* The options that make Callgrind write profiles around each fork and exec. */
string_list profile_options(struct arena *arena);
/* The options without which a profile can't be read with a visitor. */
extern const char profile_visitor_options[];
/*
 * False for a file that is missing, cut short, or without one of the needed counts. The visitor,
 * which may be NULL, may have been given a part of such a file.
 */
bool profile_read(const char *path, sim_count_set needed, struct profile_visitor *visitor,
                  struct profile *profile);

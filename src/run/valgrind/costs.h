/*
 * Charges Callgrind's counts to functions. Callgrind itself chooses the function that was last
 * called, which is wrong after a switch of stacks or a jump into other code. So functions are found
 * by address, in the same symbols that name samples. Callgrind's names serve only for a file that
 * has changed or gone since the run began, as Valgrind read that file when it was loaded.
 */
#pragma once

#include <sys/types.h>

#include "run/valgrind/functions.h"
#include "run/valgrind/load_map.h"

/* Counts from one profile that have not yet been added to their function's. */
struct sim_cost {
    struct sim_function *function; /* NULL while the cost is unplaced: its object is not known */
    uint64_t address;              /* of an unplaced cost, as it ran */
    const char *symbol;            /* of an unplaced cost: Callgrind's name for it, or NULL */
    struct sim_counts counts;
    bool is_stray; /* Callgrind gave it an object that has no code at its address */
};

typedef ARRAY(struct sim_cost) cost_list;

/* Makes the costs of one profile. */
struct cost_reader {
    struct profile_visitor visitor;
    struct sim_functions *functions;
    struct arena *arena; /* for the list */
    cost_list costs;
    /* The rest describes the run of instructions that is being read. */
    struct sim_object *object;  /* or NULL */
    bool is_object_current;     /* its symbols are still those of its file */
    struct sim_function *named; /* if they are not: the function that Callgrind names */
    const char *symbol;         /* without an object: Callgrind's name, or NULL */
};

struct cost_reader cost_reader_new(struct sim_functions *functions, struct arena *arena);
/* Adds each cost to its function or, if it is unplaced, to that list of its process. */
void costs_charge(struct sim_functions *functions, cost_list costs, cost_list *unplaced);
/* Adds a process's unplaced costs to their functions. They are mostly PLT stubs and JIT code. */
void costs_place(struct sim_functions *functions, cost_list unplaced, load_map map, pid_t pid);

/* The functions that ran under Callgrind, with their counts, and the objects that name them. */
#pragma once

#include <time.h>

#include "run/valgrind/profile.h"
#include "symbol/object.h"

struct sim_function {
    const char *object; /* NULL for the counts that are not attributed */
    const char *name;
    const char *note; /* why it has no name of its own, or NULL */
    struct sim_counts counts;
};

typedef ARRAY(struct sim_function) sim_function_list;

struct sim_object {
    const char *path;
    struct file_stamp stamp; /* of the file, before its symbols were read */
    struct object symbols;
    struct sim_function **by_symbol; /* for each symbol; NULL until the symbol has run */
    struct sim_function *nameless;   /* likewise, for the code that has no symbol */
};

/* A file whose times may be another machine's, as it was when it was first loaded. */
struct first_load {
    const char *path;
    struct file_stamp stamp; /* zero if its process had ended by the time that we looked */
};

/* The functions and objects of one run. */
struct sim_functions {
    struct arena *arena;
    struct timespec started;
    void *tree; /* of the functions, for tsearch() */
    ARRAY(struct sim_function *) all;
    ARRAY(struct sim_object *) objects;
    ARRAY(struct first_load) first_loads;
};

/* Must be called before the command starts. */
struct sim_functions sim_functions_new(struct arena *arena);
void sim_functions_close(struct sim_functions *functions);
/* Must be called as soon as the process has loaded the file. */
void sim_functions_note_load(struct sim_functions *functions, const char *path, pid_t pid);

/* Each of these that gives a pointer gives NULL without memory. */

/* Reads an object's symbols the first time that it is named. */
struct sim_object *sim_object_find(struct sim_functions *functions, const char *path);
/* Whether the object's symbols could be read, and its file has not changed since the run began. */
bool sim_object_is_current(const struct sim_object *object);
/* Addresses in an object are those that it was linked at. */
bool sim_object_has_code_at(const struct sim_object *object, uint64_t address);

/* Finds the function with that object and name, or adds it with the note. */
struct sim_function *sim_function_find(struct sim_functions *functions, const char *object,
                                       const char *name, const char *note);
/* Also gives NULL if the object has no code at the address. */
struct sim_function *sim_function_at(struct sim_functions *functions, struct sim_object *object,
                                     uint64_t address);
/* Takes Callgrind's symbol, which may be NULL, and may end in "@@" and a version. */
struct sim_function *sim_function_named(struct sim_functions *functions, struct sim_object *object,
                                        const char *symbol);
struct sim_function *sim_function_unattributed(struct sim_functions *functions);

/* Copies the functions that have counts, with their strings. */
sim_function_list sim_functions_list(struct arena *arena, const struct sim_functions *functions);
/* Compares two struct sim_function by name, and then by object. */
int sim_function_order(const void *a, const void *b);

/*
 * The programs, libraries and other code that one run's samples fell in. Samples are added up by
 * their place in an object as they come, so memory is bounded by the code that ran.
 */
#pragma once

#include "base/id_map.h"
#include "machine/mappings.h"
#include "symbol/object.h"

enum object_kind {
    OBJECT_FILE,
    OBJECT_JIT, /* one process's code that has no file */
    OBJECT_KERNEL,
    OBJECT_OPAQUE, /* code whose symbols are never read: the vDSO's, a hypervisor's or a guest's */
};

enum { SEVERAL_TASKS = -1 };

/* What the samples at one place stand for. */
struct hit {
    uint64_t place;    /* an offset in a file, or else an address */
    pid_t task;        /* the thread that all the samples are of, or SEVERAL_TASKS */
    uint64_t counts[]; /* for each column of the profile */
};

struct code_object {
    enum object_kind kind;
    const char *name;              /* for the report */
    struct mapped_file file;       /* of OBJECT_FILE */
    uint64_t mapped_ns;            /* of the file's earliest mapping */
    uint64_t replaceable_after_ns; /* a replacement of the file would have a later stamp */
    uint64_t stamped_ns;           /* when file.stamp was taken, or 0 if it needs none */
    uint64_t last_use_ns;
    struct {
        pid_t pid, own_pid; /* the latter is in its own namespace */
        uid_t user;
        time_t started;
    } process; /* of OBJECT_JIT */
    struct id_map hit_at;
    ARRAY(struct hit *) hits;
    struct code_object *next; /* with the same hash */
};

struct code_objects {
    struct arena *arena;
    size_t columns;
    uint64_t start_ns; /* from sys_await_file_clock(), before any mapping */
    struct id_map by_hash;
    ARRAY(struct code_object *) all;
};

/* Each of these three gives NULL without memory. Times are on the clock of sys_perf_now_ns(). */

/* Also gives NULL for a mapping that has no file, whose code belongs to its process. */
struct code_object *code_object_of_mapping(struct code_objects *objects,
                                           const struct mapping *mapping, uint64_t time_ns);
/* The object for a sample that was not taken in user mode, by its PERF_RECORD_MISC_ mode. */
struct code_object *code_object_of_mode(struct code_objects *objects, unsigned mode);
/* Makes the object for a process that started at that time, or 0 if that is not known. */
struct code_object *code_object_new_jit(struct code_objects *objects, pid_t pid, uint64_t start_ns);

/* Notes that the mapping which was made at mapped_ns still existed at time_ns. */
void code_object_note_use(struct code_object *object, uint64_t mapped_ns, uint64_t time_ns);
/* Returns what identifies an OBJECT_FILE, given the samples so far. */
struct mapped_file code_object_file(const struct code_object *object);

/* Adds a sample that stands for that many events. */
void code_object_add(const struct code_objects *objects, struct code_object *object, uint64_t place,
                     pid_t task, size_t column, uint64_t count);

/*
 * Replays what code each process has at which addresses, from the kernel's records in the order of
 * their times. procfs fills in what no record has told, as for a process that already ran.
 */
#pragma once

#include "counter/record_queue.h"
#include "run/functions/code_object.h"

/* Zeroed but for objects, it knows of no process. */
struct address_spaces {
    struct code_objects *objects;
    struct id_map by_pid;
    ARRAY(struct address_space *) all;
};

struct code_place {
    struct code_object *object; /* NULL if nothing is known to be mapped there */
    uint64_t place;             /* as in struct hit */
};

/* Takes in a record of a fork, an exec, a mapping or an exit, and ignores any other. */
void address_spaces_note(struct address_spaces *spaces, const struct sideband_record *record);
/* Reads the mappings of a running process from procfs, unless it has just done so. */
void address_spaces_read(struct address_spaces *spaces, pid_t pid);
/* Finds the code that a sample in user mode was taken in. */
struct code_place address_spaces_find(struct address_spaces *spaces,
                                      const struct sideband_record *sample);
/* Forgets every mapping, as a lost record may have replaced any. This also frees all memory. */
void address_spaces_forget(const struct address_spaces *spaces);

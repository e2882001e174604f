/*
 * Finds CALLGRIND_TOGGLE_COLLECT in a program's code. The macro stops Callgrind's counts, and is
 * the only one that leaves no trace in Valgrind's log.
 */
#pragma once

#include "base/arena.h"
#include "base/file_stamp.h"

struct scanned_object {
    const char *path;
    struct file_stamp stamp;
    const char *doubt;
};

/* The objects that were scanned already. Zeroed but for its arena, it is empty. */
struct toggle_scan {
    struct arena *arena;
    ARRAY(struct scanned_object) objects;
};

/* Says why the macro may have lost counts of a process that has loaded the object, or gives NULL.
 */
const char *toggle_scan_object(struct toggle_scan *scan, const char *path);

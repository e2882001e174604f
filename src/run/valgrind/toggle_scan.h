/*
 * Finds CALLGRIND_TOGGLE_COLLECT in a program's code. The macro stops Callgrind's counts, and is
 * the only one that leaves no trace in Valgrind's log.
 */
#pragma once

#include "base/arena.h"

/* The objects that were scanned already. Zeroed but for its arena, it is empty. */
struct toggle_scan {
    struct arena *arena;
    string_list with_toggle, without_toggle;
};

/* Gives the path of the first object in Valgrind's log that has the macro, or NULL. */
const char *toggle_scan_log(struct toggle_scan *scan, const char *log);

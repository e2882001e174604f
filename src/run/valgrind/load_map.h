/* Where Valgrind loaded a process's objects. Its log tells that, and the profiles do not. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* With this option, the log gives the addresses of each object's .text section. */
#define LOAD_MAP_OPTION "--trace-redir=yes"
/* With or without it, the log has this before the path of each object. */
#define LOG_BEFORE_OBJECT "-- Reading syms from "

struct loaded_object {
    const char *path;
    uint64_t bias; /* the address that its code ran at, less the one that it was linked at */
    uint64_t text; /* the address that its .text section was linked at */
};

typedef ARRAY(struct loaded_object) load_map;

/* Lists the objects in the order of loading. */
load_map load_map_read(struct arena *arena, const char *log);

/*
 * The adaptor to libpfm4, and the only code that includes it. The library takes longer to start
 * than a whole run of ctrstat, so it is loaded on first need. Its state is global, and so is ours.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

/* One of libpfm4's PMUs: a table of events for one CPU or one uncore box. */
struct libpfm_table {
    const char *name;
    const char *description;
    bool present; /* libpfm4 recognised this machine as one that has it */
    bool is_core;
    int first_event;
};

struct libpfm_attribute {
    const char *name;
    bool is_umask; /* otherwise a modifier of the hardware's, such as c=1 */
};

struct libpfm_encoding {
    uint32_t type;
    uint64_t config[3];
    unsigned domain; /* 0 unless the text chose one */
};

typedef ARRAY(struct libpfm_attribute) libpfm_attribute_list;

/* Why the library can't be used, or NULL. Call it before the rest. */
const char *libpfm_load(void);
const struct libpfm_table *libpfm_tables(size_t *count);

/* Events are numbers of libpfm4's, and -1 is none. */
int libpfm_find(const struct libpfm_table *table, const char *name);
int libpfm_next(int event);
const char *libpfm_event_name(int event);
libpfm_attribute_list libpfm_attributes(struct arena *arena, int event);

/* Encodes "table::EVENT:UMASK..." and returns NULL, or what is wrong with it. */
const char *libpfm_encode(const char *text, struct libpfm_encoding *encoding);

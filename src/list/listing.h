/* The lines of a listing, whatever they come from, in sections that each have a heading. */
#pragma once

#include "base/count.h"
#include "vendor/event_table.h"

enum record_kind {
    ENTRY_PRESET,
    ENTRY_METRIC,
    ENTRY_USER,
    ENTRY_GENERIC,
    ENTRY_SYSFS,
    ENTRY_TRACEPOINT,
    ENTRY_NATIVE
};

enum entry_state {
    STATE_KNOWN,    /* a real name that the machine can't count */
    STATE_PRESENT,  /* the machine has the PMU for it */
    STATE_OPENABLE, /* the kernel let this user open it */
    STATE_REFUSED,  /* the kernel, asked, would not */
};

typedef ARRAY(const struct umask *) umask_list;

/* A text that does not apply is NULL, but for name and description. */
struct entry {
    const char *name;
    const char *description;
    const char *code;
    string_list aliases;
    const char *unit;
    const char *scale;

    enum entry_state state;
    struct count_status status; /* why it is only known, or was refused */

    /* Presets, metrics and the user's own. */
    const char *formula;
    string_list evsels;
    const char *caveat;

    struct pmu_event *pmu_event;
    umask_list matched; /* the unit masks that a pattern found it by */
};

struct section {
    enum record_kind kind;
    const char *pmu;
    const char *title;
    struct event_table *table; /* for native events */
    string_list boxes;         /* the kernel's PMUs of a family */
    ARRAY(struct entry) entries;
};

struct listing {
    ARRAY(struct section) sections;
    bool states_differ; /* false where all is merely known, so that saying so would be noise */
};

const char *entry_kind_name(enum record_kind kind);
const char *entry_state_name(enum entry_state state);
/* EVENT:UMASK */
const char *umask_name(struct arena *arena, const struct pmu_event *event,
                       const struct umask *umask);
const char *code_text(struct arena *arena, uint64_t code);

typedef ARRAY(int) counter_list;

/* The vendor's numbers for a set of a table's counters; none when any will do. */
counter_list counter_numbers(struct arena *arena, const struct event_table *table,
                             uint32_t counters);
/* The same for people. */
const char *counters_text(struct arena *arena, const struct event_table *table, uint32_t counters);
string_list alternate_names(struct arena *arena, const struct pmu_event *event);

/* A listing: the events, presets or metrics that match the user's patterns, in titled sections. */
#pragma once

#include "list/list.h"
#include "metric/builtin.h"

/* A pattern is a substring or a glob, and ignores case. */
struct pattern {
    const char *typed;
    const char *table;     /* what came before "::", or NULL */
    const char *text;      /* the rest */
    const char *as_umask;  /* text, with Intel's dots changed to libpfm4's spelling */
    const char *as_dotted; /* text, with libpfm4's colons changed to perf's dots */
    bool is_glob;
    bool asks_for_tracepoints; /* it has a colon, or is "tracepoint" as in perf list */
    bool used;                 /* it has matched something */
};

typedef ARRAY(struct pattern) pattern_list;

pattern_list patterns_make(struct arena *arena, const string_list *words);
/*
 * Returns true if there are no patterns or if any matches, and marks those that match as used.
 * table is the event table that has the name, or NULL.
 */
bool patterns_match(pattern_list *patterns, const char *table, const char *name,
                    const char *description);
/* Like patterns_match(), for a unit mask, which a glob may name with or without its event. */
bool patterns_match_umask(pattern_list *patterns, const char *table, const char *name,
                          const char *description);

/* Like patterns_match(), in either spelling. A pattern with a slash is held to PMU/NAME/. */
bool patterns_match_catalog(pattern_list *patterns, const char *table,
                            const struct catalog_event *event);
/* Marks the patterns that are the whole of one of the groups' names, and returns whether any is. */
bool patterns_name_group(pattern_list *patterns, string_list groups);

enum list_entry_kind {
    ENTRY_PRESET,
    ENTRY_METRIC,
    ENTRY_GROUP,
    ENTRY_USER,
    ENTRY_GENERIC,
    ENTRY_SYSFS,
    ENTRY_TRACEPOINT,
    ENTRY_NATIVE
};

enum list_entry_state {
    STATE_KNOWN,    /* a real name that the machine can't count */
    STATE_PRESENT,  /* the machine has the PMU for it */
    STATE_OPENABLE, /* the kernel let this user open it */
    STATE_REFUSED,  /* --check tried to open it, and the kernel refused */
};

/* name and description are never NULL. The other strings are NULL where they do not apply. */
struct list_entry {
    const char *name;
    const char *description;
    const char *code;
    const char *libpfm_code; /* if the catalog has overruled it */
    string_list aliases;
    const char *unit;
    const char *scale;

    enum list_entry_state state;
    struct count_status status; /* the reason for STATE_KNOWN or STATE_REFUSED */

    /* For presets, metrics and user-defined events. */
    const char *formula;
    string_list evsels;
    const char *caveat;
    const char *threshold;
    const char *core_type; /* the kind of core that an imported metric is for */
    const char *parent;    /* in a top-down tree */
    int level;             /* in that tree, from 1; or 0 */
    string_list groups;    /* those that a metric is in */
    string_list members;   /* of a group */

    const struct catalog_event *catalog_event;
    uint64_t config[CONFIG_WORDS]; /* of that event, if it has a code */
    uint32_t counters;             /* a bit for each counter that can count it, or 0 for any */

    struct pmu_event *pmu_event;
    ARRAY(const struct umask *) matched; /* the unit masks that matched, if the event did not */
};

struct list_section {
    enum list_entry_kind kind;
    const char *pmu;
    const char *title;
    struct event_table *table; /* for libpfm4's events */
    struct list_context *cpu;  /* for the events and metrics of a CPU's catalog */
    bool is_compact;           /* its source has no descriptions */
    string_list boxes;         /* the kernel's PMUs of a family */
    ARRAY(struct list_entry) entries;
};

struct listing {
    struct list_context *context;
    struct arena *arena;
    pattern_list patterns;
    bool names_only; /* no state or formula is looked up */
    ARRAY(struct list_section) sections;
    bool shows_states;              /* false if the state of every entry is STATE_KNOWN */
    bool lacks_descriptions;        /* a catalog that has none was searched */
    const char *why_no_tracepoints; /* if a pattern asked for tracepoints; else NULL */
};

struct listing listing_new(struct list_context *context, const string_list *words, bool names_only);

/* Adds the section, unless it is empty. */
void listing_add(struct listing *listing, const struct list_section *section);
/* Marks the entry as one that the machine cannot count. */
void entry_set_absent(struct list_entry *entry, struct count_status status);
string_list box_names(struct arena *arena, pmu_family family);

/* Each of these adds the matching entries of one source of names, and no empty section. */
void gather_builtins(struct listing *listing, enum builtin_kind kind);
void gather_imported_metrics(struct listing *listing);
void gather_groups(struct listing *listing);
/* User-defined events are resolved in context, which may be for another CPU than the listing. */
void gather_users(struct listing *listing, struct list_context *context);
void gather_generic(struct listing *listing);
void gather_sysfs(struct listing *listing);
/* There are thousands of tracepoints, so only a pattern that asks for them finds them. */
void gather_tracepoints(struct listing *listing);
void gather_table(struct listing *listing, struct event_table *table);
/* Call it after gather_table(), as it merges a name that both sources have. */
void gather_catalog(struct listing *listing, struct list_context *cpu);

/* Writes the listing as text, as bare names or as JSON, whichever the request asks for. */
void listing_write(struct list_command *command, const struct listing *listing);

json_t *entry_json(struct arena *arena, const struct list_section *section,
                   const struct list_entry *entry);

/* Says whose entries a section has: skx_unc_cha, sapphirerapids/uncore_cha or generic. */
const char *section_place(const struct list_section *section);
const char *entry_kind_name(enum list_entry_kind kind);
const char *entry_state_name(enum list_entry_state state);
/* Returns "EVENT:UMASK". */
const char *umask_name(struct arena *arena, const struct pmu_event *event,
                       const struct umask *umask);

/* One run of ctrlist: what the user asked for, the machine that it is about, and the result. */
#pragma once

#include "metric/resolve.h"
#include "print/columns.h"
#include "print/json_util.h"

enum list_mode {
    LIST_EVENTS,
    LIST_PRESETS,
    LIST_METRICS,
    LIST_PMUS,
    LIST_ENCODE,
    LIST_DECODE,
    LIST_EXPORT,
    LIST_IMPORT,
};

struct list_request {
    enum list_mode mode;
    string_list words; /* patterns, events to encode or codes to decode */

    const char *pmu;     /* as typed, or NULL for the machine's own */
    const char *sysroot; /* or NULL */
    const char *import_source;
    string_list catalogs;
    string_list definition_files;

    bool check;
    bool detailed;
    bool json;
    bool names_only;
    bool compact;
    bool exports_catalog; /* perf's names, even if libpfm4 has tables */
};

/* The machine and the event tables in which names are looked up. Once open, it must not move. */
struct list_context {
    const struct list_request *request;
    struct arena *arena;
    struct machine machine;
    struct catalog catalog;
    struct resolver resolver;
    string_list warnings;
};

typedef ARRAY(struct list_context *) context_list;

struct list_command {
    struct list_request request;
    struct arena *arena;
    const struct writer *writer;
    int terminal_width; /* 0 for a pipe or a file */

    struct list_context context;
    table_list tables; /* the vendor tables to list, with one for each family of boxes */
    context_list cpus; /* the CPUs whose catalogs of perf's names to list */

    /* A mode adds each result to one of these three, according to the request. */
    string_list names;
    json_t *json_items;
    struct columns pending; /* the lines that list_write_table() has yet to write */
    bool wrote_table;

    bool found;
    string_list notes; /* for standard error */
    struct error error;
};

/* Whether --pmu or --catalog chooses the tables, in place of the machine's own. */
static inline bool list_names_tables(const struct list_request *request)
{
    return request->pmu || request->catalogs.count;
}

/* Carries out the request, through the function for its mode. Finding nothing is not an error. */
bool list_run(struct list_command *command);
bool list_events(struct list_command *command); /* also presets and metrics */
bool list_pmus(struct list_command *command);
bool list_encode(struct list_command *command);
bool list_decode(struct list_command *command);
bool list_export(struct list_command *command);
bool list_import(struct list_command *command);

/* Adds a note, unless it is there already. */
void list_note(struct list_command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Opens the context as if the machine had that CPU; with NULL, as if it had the request's CPU. */
bool list_context_open(struct list_context *context, struct list_command *command, const char *cpu,
                       struct error *error);
/* Opens the command's context for the machine's own CPU, and chooses the tables and CPUs to list.
 */
bool list_choose_sources(struct list_command *command);
/* Imagines a machine for each catalog of a vendor, or with "" for every catalog. */
context_list list_vendor_cpus(struct list_context *own, const char *vendor);
/* Returns the name of the context's catalog, such as sapphirerapids, or "" if it has none. */
const char *list_context_catalog(struct list_context *context);
/* Returns the shortest name by which --pmu chooses the model, and no other that shares its table.
 */
const char *model_choice_name(struct arena *arena, const struct cpu_model *model);
const char *cpu_choice_name(struct catalog *catalog);
/* Whether the catalog of the other context's CPU also describes this context's. */
bool list_context_has_catalog(struct list_context *context, struct list_context *other);
/* Whether the table describes the machine, and the kernel has a PMU for it. */
bool list_context_has_table(struct list_context *context, const struct event_table *table);
/* Resolves an event list of ctrstat -e, without stand-ins. domain is as in struct resolver. */
bool list_context_resolve(struct list_context *context, const char *text, unsigned domain,
                          event_list *events, struct error *error);

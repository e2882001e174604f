/* A machine and its tables, as a request sees them: our own, another's tree, or a named CPU. */
#pragma once

#include "list/request.h"
#include "metric/resolve.h"

struct view {
    const struct list_request *request;
    struct arena *arena;
    struct machine machine;
    struct catalog catalog;
    table_list from_files; /* the tables of --catalog */
    struct resolver resolver;
    string_list warnings;
};

/* With cpu set, the machine is one that has that CPU. A view can't be moved once it is open. */
bool view_open(struct view *view, struct arena *arena, const struct list_request *request,
               const char *cpu, struct error *error);
/* The same for the CPU that the request names: with --pmu, or as the only one in its catalogs. */
bool view_open_named(struct view *view, struct arena *arena, const struct list_request *request,
                     struct error *error);
/* Whether the request is about tables that it names, and not about the machine's. */
bool view_is_named(const struct view *view);
/* Those of --pmu, else those of --catalog, else the machine's; each box family once. */
bool view_tables(struct view *view, table_list *tables, struct error *error);
/* Whether the table describes the machine, and the kernel has a PMU for it. */
bool view_has_table(struct view *view, const struct event_table *table);
/* What one of an event's terms counts. A preset that is one event has put its own name on it. */
const char *counted_name(const struct event *event, const struct evsel *evsel);
/* The events of a list as ctrstat takes it, without stand-ins. domain is as in struct resolver. */
bool view_resolve(struct view *view, const char *text, unsigned domain, event_list *events,
                  struct error *error);

/* The pieces of text and JSON output that ctrlist's modes share. */
#pragma once

#include "list/list.h"

enum { LIST_CELLS = 4 };

/* Adds a line to the pending table: short cells, any of which may be NULL, and a description. */
void list_add_line(struct list_command *command, enum color color,
                   const char *const cells[LIST_CELLS], const char *description);
/* Adds "label: text" below the last line, unless text is NULL or empty. */
void list_add_detail(struct list_command *command, const char *label, const char *text);
/* Writes the pending table. Only a terminal gets the heading (if not NULL) and wrapped lines. */
void list_write_table(struct list_command *command, const char *heading);

const char *code_text(struct arena *arena, uint64_t code);
/* Gives config, and then config1 after a comma unless that is 0. */
const char *config_text(struct arena *arena, const uint64_t *config);
/* Says whose a catalog's event is: sapphirerapids/uncore_cha. */
const char *catalog_place(struct list_context *cpu, const char *pmu);
/* Returns the counters that can count a catalog's event, which has that config. */
uint32_t catalog_counters(struct list_context *cpu, const struct catalog_event *event,
                          uint64_t config);
/* These turn a mask of counters into the vendor's numbers. A mask of 0 allows every counter. */
const char *counters_text(struct arena *arena, const char *vendor, uint32_t counters);
json_t *counters_json(const char *vendor, uint32_t counters);
string_list alternate_names(struct arena *arena, const struct pmu_event *event);
/* The name of what an evsel counts. A preset of a single event has renamed its evsel. */
const char *counted_name(const struct event *event, const struct evsel *evsel);
/* Starts a JSON object with a name and, unless it is NULL, a description. */
json_t *named_json(struct arena *arena, const char *name, const char *description);

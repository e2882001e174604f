/* A listing as text, as bare names or as JSON. */
#pragma once

#include <jansson.h>

#include "list/list.h"
#include "list/listing.h"

void show_text(const struct answer *answer, const struct listing *listing);
void show_names(const struct answer *answer, const struct listing *listing);
void show_json(const struct answer *answer, const struct listing *listing);

/* Writes the names in order, each once. */
void show_name_list(const struct writer *writer, string_list names);
/* Writes ctrlist's document with the notes so far, and with items under key; releases items. */
void show_document(const struct answer *answer, const char *key, json_t *items);
json_t *json_counters(struct arena *arena, const struct event_table *table, uint32_t counters);

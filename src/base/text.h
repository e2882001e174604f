/* Reading what users type: spaces, numbers, lists and near misses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

const char *skip_space(const char *text);
const char *skip_bom(const char *text);
bool text_equal_nocase(const char *a, const char *b);              /* equal, in any case */
bool text_starts_with_nocase(const char *text, const char *start); /* in any case */

/* A copy without the spaces at its ends: of that many bytes, or of the whole. */
const char *text_trim(struct arena *arena, const char *text, size_t length);
const char *text_trimmed(struct arena *arena, const char *text);
/* The trimmed pieces between any of the separators; empty ones are left out. */
string_list text_split(struct arena *arena, const char *text, const char *separators);
const char *text_join(struct arena *arena, const char *const *words, size_t count,
                      const char *separator);
/* A copy with one character in the place of each of those. */
const char *text_replace(struct arena *arena, const char *text, const char *those, char with);
/* Without the number that it ends in: 7 for "uncore_12". */
size_t text_stem_length(const char *text);
bool text_is_glob(const char *text);

bool list_has(const string_list *list, const char *text);
/* Adds the text unless the list has it, and tells whether it was new. */
bool list_add_once(struct arena *arena, string_list *list, const char *text);
const char *list_join(struct arena *arena, string_list list, const char *separator);
/* For sorting a string_list: by bytes, or with box_2 before box_10. */
int list_order(const void *a, const void *b);
int list_natural_order(const void *a, const void *b);

/* The whole text as a decimal number, or as a hexadecimal one after "0x". */
bool parse_number(const char *text, uint64_t *value);
/* The whole text as a hexadecimal number, with or without "0x". */
bool parse_hex(const char *text, uint64_t *value);

/* Finds the known name nearest to a mistyped one. Set typed, then offer each candidate. */
struct suggestion {
    const char *typed;
    char best[128]; /* empty while nothing is near enough */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
/* Makes the best candidate, if there is one, the error's hint. */
void suggestion_hint(const struct suggestion *suggestion, struct error *error);

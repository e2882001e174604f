/* String helpers: trimming, splitting, lists, numbers, and suggestions for mistyped names. */
#pragma once

#include <fnmatch.h>
#include <stdint.h>

#include "base/arena.h"

const char *skip_space(const char *text);
const char *skip_bom(const char *text);
bool text_equal_nocase(const char *a, const char *b);
bool text_starts_with_nocase(const char *text, const char *start);

/* These return a copy without leading and trailing spaces. */
const char *text_trim(struct arena *arena, const char *text, size_t length);
const char *text_trimmed(struct arena *arena, const char *text);
/* Splits at any of the separators, trims each piece, and drops the empty pieces. */
string_list text_split(struct arena *arena, const char *text, const char *separators);
const char *text_join(struct arena *arena, const char *const *words, size_t count,
                      const char *separator);
/* Returns a copy in which each character from the set "from" is replaced by "to". */
const char *text_replace(struct arena *arena, const char *text, const char *from, char to);
/* Returns a copy with the whole text "to" in place of each "from", which must not be empty. */
const char *text_replace_all(struct arena *arena, const char *text, const char *from,
                             const char *to);
/* Returns a copy with its ASCII letters in lower case, whatever the locale. */
const char *text_lower(struct arena *arena, const char *text);
/* Returns the bytes in lower-case hexadecimal. */
const char *text_hex(struct arena *arena, const unsigned char *bytes, size_t count);
/* Returns the length without trailing digits: 7 for "uncore_12". */
size_t text_stem_length(const char *text);
bool text_is_glob(const char *text);
/* Refuses a user's glob if it is too long to be matched against every event in good time. */
bool glob_check(const char *text, struct error *error);
/* These take ksh's extended globs, such as "@(hsw|bdw)?(_ep)". */
#define glob_matches(glob, text) (fnmatch(glob, text, FNM_EXTMATCH) == 0)
#define glob_matches_nocase(glob, text) (fnmatch(glob, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0)

bool list_has(const string_list *list, const char *text);
/* Adds the text unless the list has it already. Returns true if it was added. */
bool list_add_once(struct arena *arena, string_list *list, const char *text);
const char *list_join(struct arena *arena, string_list list, const char *separator);
/* These compare items of a string_list: by bytes, or with box_2 before box_10. */
int list_order(const void *a, const void *b);
int list_natural_order(const void *a, const void *b);

/* Parses the whole text as a decimal number, or as a hexadecimal one after "0x". */
bool parse_number(const char *text, uint64_t *value);
/* Parses the whole text as a hexadecimal number, with or without "0x". */
bool parse_hex(const char *text, uint64_t *value);

/* Finds the known name nearest to a mistyped one. Set typed, then offer each candidate. */
struct suggestion {
    const char *typed;
    char best[128]; /* empty while nothing is near enough */
    size_t distance;
};

/* Keeps the candidate if it is the nearest so far, unless it names another quantity. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
void suggestion_offer_all(struct suggestion *suggestion, string_list candidates);
/* Makes the best candidate, if there is one, the error's hint. */
void suggestion_hint(const struct suggestion *suggestion, struct error *error);

/* Continues a hash with more bytes. */
static inline uint64_t hash_more(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static inline uint64_t hash_of(const void *bytes, size_t count)
{
    return hash_more(0xcbf29ce484222325, bytes, count);
}

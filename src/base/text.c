#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

const char *skip_space(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

const char *skip_bom(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool text_equal_nocase(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

bool text_starts_with_nocase(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

const char *text_trim(struct arena *arena, const char *text, size_t length)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_slice(arena, text, length);
}

const char *text_trimmed(struct arena *arena, const char *text)
{
    return text_trim(arena, text, strlen(text));
}

string_list text_split(struct arena *arena, const char *text, const char *separators)
{
    string_list pieces = {0};
    while (*text) {
        const size_t length = strcspn(text, separators);
        const char *piece = text_trim(arena, text, length);
        if (*piece)
            APPEND(arena, pieces, piece);
        text += length + (text[length] != '\0');
    }
    return pieces;
}

const char *text_join(struct arena *arena, const char *const *words, size_t count,
                      const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(words[i]) + strlen(separator);
    char *joined = arena_alloc(arena, size, 1);
    if (!joined)
        return "";
    char *end = joined;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words[i]);
    return joined;
}

const char *text_replace(struct arena *arena, const char *text, const char *from, char to)
{
    char *copy = NEW(arena, char, strlen(text) + 1);
    for (size_t i = 0; copy && text[i]; i++)
        copy[i] = (char)(strchr(from, text[i]) ? to : text[i]);
    return copy ? copy : "";
}

const char *text_replace_all(struct arena *arena, const char *text, const char *from,
                             const char *to)
{
    string_list pieces = {0};
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
        APPEND(arena, pieces, arena_slice(arena, text, (size_t)(found - text)));
    APPEND(arena, pieces, text);
    return list_join(arena, pieces, to);
}

const char *text_lower(struct arena *arena, const char *text)
{
    char *copy = NEW(arena, char, strlen(text) + 1);
    for (size_t i = 0; copy && text[i]; i++)
        copy[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    return copy ? copy : "";
}

const char *text_hex(struct arena *arena, const unsigned char *bytes, size_t count)
{
    char *text = NEW(arena, char, 2 * count + 1);
    for (size_t i = 0; text && i < count; i++)
        (void)snprintf(text + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return text ? text : "";
}

size_t text_stem_length(const char *text)
{
    size_t length = strlen(text);
    while (length && isdigit((unsigned char)text[length - 1]))
        length--;
    return length;
}

bool text_is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

/* fnmatch() may go through the whole glob again at each character of each name and description. */
bool glob_check(const char *text, struct error *error)
{
    enum { GLOB_LIMIT = 120 };
    return strlen(text) <= GLOB_LIMIT || !text_is_glob(text) ||
           fail(error, ERROR_INVALID, "the pattern '%.20s...' is longer than %d characters", text,
                GLOB_LIMIT);
}

bool list_has(const string_list *list, const char *text)
{
    return FIND(item, *list, strcmp(*item, text) == 0) != NULL;
}

bool list_add_once(struct arena *arena, string_list *list, const char *text)
{
    if (list_has(list, text))
        return false;
    APPEND(arena, *list, text);
    return true;
}

const char *list_join(struct arena *arena, string_list list, const char *separator)
{
    return text_join(arena, list.items, list.count, separator);
}

int list_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int list_natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool parse_in_base(const char *text, int base, uint64_t *value)
{
    char *end = NULL;
    if (!isxdigit((unsigned char)*text)) /* strtoull would take a sign */
        return false;
    errno = 0;
    *value = strtoull(text, &end, base);
    return errno == 0 && *end == '\0';
}

bool parse_number(const char *text, uint64_t *value)
{
    return parse_in_base(text, text_starts_with_nocase(text, "0x") ? 16 : 10, value);
}

bool parse_hex(const char *text, uint64_t *value)
{
    return parse_in_base(text, 16, value);
}

enum { NAME_SIZE = sizeof((struct suggestion){0}.best) };

/* Differences in case or in the kind of separator do not count as edits. */
static int folded(char c)
{
    return strchr("-_.:", c) ? '-' : tolower((unsigned char)c);
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][NAME_SIZE] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t change = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            const size_t gap = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(change, gap);
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Whether the name has the word between separators, as it is or as in "misses" and "l1d". */
static bool has_word(const char *name, const char *word)
{
    static const char endings[][3] = {"", "s", "es", "d", "i"};
    for (const char *at = name; (at = strcasestr(at, word)); at++) {
        if (at > name && folded(at[-1]) != '-')
            continue;
        const char *ending = at + strlen(word);
        const size_t length = strcspn(ending, "-_.:");
        for (size_t i = 0; i < LENGTH(endings); i++)
            if (length == strlen(endings[i]) && strncasecmp(ending, endings[i], length) == 0)
                return true;
    }
    return false;
}

static bool drops_word(const char *from, const char *to, const char *word)
{
    return has_word(from, word) && !strcasestr(to, word);
}

/* Whether both names have digits, and not the same ones. */
static bool digits_differ(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    a = strpbrk(a, digits);
    b = strpbrk(b, digits);
    if (!a || !b)
        return false;
    while (a && b && *a == *b) {
        a = strpbrk(a + 1, digits);
        b = strpbrk(b + 1, digits);
    }
    return a || b;
}

/*
 * Whether a name that is spelt much like the typed one stands for something else, as l2_mpki does
 * for l4_mpki. A long word that only the candidate has may have been mistyped, and so is allowed.
 */
static bool is_another_quantity(const char *typed, const char *candidate)
{
    static const char short_words[][4] = {"hp", "sp", "dp", "l1", "l2", "l3", "l4", "llc", "hbm"};
    static const char long_words[][7] = {"read",  "write",  "load",   "store",  "hit",    "miss",
                                         "local", "remote", "single", "double", "scalar", "packed",
                                         "half",  "dram",   "dtlb",   "itlb",   "dcache", "icache"};
    for (size_t i = 0; i < LENGTH(short_words); i++)
        if (drops_word(typed, candidate, short_words[i]) ||
            drops_word(candidate, typed, short_words[i]))
            return true;
    for (size_t i = 0; i < LENGTH(long_words); i++)
        if (drops_word(typed, candidate, long_words[i]))
            return true;
    return digits_differ(typed, candidate);
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const size_t typed_length = strlen(suggestion->typed);
    const size_t length = strlen(candidate);
    const size_t limit = suggestion->best[0] ? suggestion->distance : typed_length / 4 + 2;
    if (typed_length >= NAME_SIZE || length >= NAME_SIZE ||
        MAX(length, typed_length) - MIN(length, typed_length) >= limit)
        return;
    const size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (distance < limit && distance < typed_length &&
        !is_another_quantity(suggestion->typed, candidate)) {
        memcpy(suggestion->best, candidate, length + 1);
        suggestion->distance = distance;
    }
}

void suggestion_offer_all(struct suggestion *suggestion, string_list candidates)
{
    EACH (candidate, candidates)
        suggestion_offer(suggestion, *candidate);
}

void suggestion_hint(const struct suggestion *suggestion, struct error *error)
{
    if (suggestion->best[0])
        error_hint(error, "did you mean '%s'?", suggestion->best);
}

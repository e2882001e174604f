/* Pairs the programs and libraries of two reports, whose files may have been renamed. */
#include <string.h>

#include "result/pairing.h"

static struct object_pair *find_by_name(const object_pair_list *pairs, size_t side,
                                        const char *name)
{
    return FIND(pair, *pairs, pair->sides[side].name && !strcmp(pair->sides[side].name, name));
}

struct object_pair *object_pairs_find(const object_pair_list *pairs, size_t side,
                                      const struct row *row)
{
    if (!scope_has(&row->scope, SCOPE_OBJECT))
        return NULL;
    return find_by_name(pairs, side, row->scope.values[SCOPE_OBJECT].text);
}

void object_pairs_add(struct arena *arena, object_pair_list *pairs, size_t side,
                      const struct row *row)
{
    if (!scope_has(&row->scope, SCOPE_OBJECT))
        return;
    const char *name = row->scope.values[SCOPE_OBJECT].text;
    struct object_pair *pair = find_by_name(pairs, side, name);
    if (!pair)
        pair = find_by_name(pairs, !side, name);
    if (!pair)
        pair = APPEND(arena, *pairs, (struct object_pair){0});
    if (!pair)
        return;
    pair->sides[side].name = name;
    if (!status_has_value(row->status.code) || !row_adds_up(row))
        return;
    pair->sides[side].total += row->value;
    if (strcmp(row->scope.values[SCOPE_FUNCTION].text, ROW_NO_SYMBOL_NAME) == 0)
        pair->sides[side].nameless += row->value;
}

/* Compares all but the digits and punctuation, so that libc-2.31.so is libc.so.6. */
static bool differ_in_version(const char *a, const char *b)
{
    static const char version[] = "0123456789.-_";
    for (;; a++, b++) {
        a += strspn(a, version);
        b += strspn(b, version);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool is_program(const struct report *report, const char *name)
{
    return report->command.count && strcmp(basename(report->command.items[0]), name) == 0;
}

/* A name in brackets, such as [kernel], is no file's. */
static bool is_lone_file(const struct object_pair *pair, size_t side)
{
    return pair->sides[side].name && *pair->sides[side].name != '[' && !pair->sides[!side].name;
}

static bool is_lone_program(const struct object_pair *pair, size_t side)
{
    return is_lone_file(pair, side) && !strstr(pair->sides[side].name, ".so");
}

static void join(struct object_pair *base, struct object_pair *other)
{
    if (!base || !other)
        return;
    base->sides[1] = other->sides[1];
    *other = (struct object_pair){0};
}

/* Returns the one program that only this side has, or NULL if there are none or several. */
static struct object_pair *only_lone_program(const object_pair_list *pairs, size_t side)
{
    struct object_pair *first = FIND(pair, *pairs, is_lone_program(pair, side));
    return FIND(pair, *pairs, pair != first && is_lone_program(pair, side)) ? NULL : first;
}

void object_pairs_join_renamed(const object_pair_list *pairs, const struct report *const reports[2])
{
    struct object_pair *programs[2];
    for (size_t side = 0; side < LENGTH(programs); side++)
        programs[side] =
            FIND(pair, *pairs,
                 is_lone_file(pair, side) && is_program(reports[side], pair->sides[side].name));
    join(programs[0], programs[1]);
    EACH (base, *pairs)
        if (is_lone_file(base, 0))
            join(base, FIND(other, *pairs,
                            is_lone_file(other, 1) &&
                                differ_in_version(base->sides[0].name, other->sides[1].name)));
    /* A wrapper or a symbolic link hides the program's name from the command. */
    join(only_lone_program(pairs, 0), only_lone_program(pairs, 1));
}

bool object_pair_is_stripped(const struct object_pair *pair, size_t side)
{
    /* A stripped file may still export a few names, and any file has nameless stubs. */
    const struct object_side *own = &pair->sides[side];
    const struct object_side *other = &pair->sides[!side];
    return own->nameless > own->total * 0.99L && other->nameless < other->total / 2;
}

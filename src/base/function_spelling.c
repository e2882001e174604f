#include "base/function_spelling.h"

#include <string.h>

#include "base/text.h"

/* Returns the length of the name before the group that brackets[1] closes at its end, if any. */
static size_t without_group(const char *name, size_t length, const char brackets[2])
{
    if (!length || name[length - 1] != brackets[1])
        return length;
    size_t depth = 0;
    for (size_t i = length - 1; i > 0; i--) {
        depth += name[i] == brackets[1];
        if (name[i] == brackets[0] && --depth == 0)
            return i;
    }
    return length;
}

/* Returns a demangled name without its parameters, and without a template's return type. */
static const char *without_signature(struct arena *arena, const char *name)
{
    const char *closing = strrchr(name, ')');
    const size_t whole = closing ? (size_t)(closing + 1 - name) : 0;
    const size_t length = without_group(name, whole, "()");
    if (length == whole)
        return name;
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; i < length && !text_starts_with_nocase(name + i, "operator"); i++) {
        depth += (strchr("<([{", name[i]) != NULL) - (strchr(">)]}", name[i]) != NULL);
        if (name[i] == ' ' && depth == 0)
            start = i + 1;
    }
    return arena_slice(arena, name + start, length - start);
}

/* GCC tags a name whose type has std::string in it, as in name[abi:cxx11](). */
static const char *without_abi_tags(struct arena *arena, const char *name)
{
    for (const char *tag; (tag = strstr(name, "[abi:")) && strchr(tag, ']');)
        name = arena_printf(arena, "%.*s%s", (int)(tag - name), name, strchr(tag, ']') + 1);
    return name;
}

const char *function_bare_name(struct arena *arena, const char *name)
{
    name = without_signature(arena, without_abi_tags(arena, name));
    return arena_slice(arena, name, without_group(name, strlen(name), "<>"));
}

string_list function_spellings(struct arena *arena, const char *name)
{
    string_list spellings = {0};
    APPEND(arena, spellings, name);
    if (!strpbrk(name, "(["))
        return spellings;
    const char *untagged = without_abi_tags(arena, name);
    list_add_once(arena, &spellings, untagged);
    list_add_once(arena, &spellings, without_signature(arena, name));
    list_add_once(arena, &spellings, without_signature(arena, untagged));
    list_add_once(arena, &spellings, function_bare_name(arena, name));
    return spellings;
}

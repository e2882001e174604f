#include "symbol/function_name.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

typedef char *demangler(const char *mangled, char *buffer, size_t *length, int *status);

/* Returns NULL on a machine without the C++ runtime. */
static demangler *load_demangler(void)
{
    static bool has_tried;
    static demangler *function;
    if (has_tried)
        return function;
    has_tried = true;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    if (library)
        *(void **)&function = dlsym(library, "__cxa_demangle");
    return function;
}

const char *demangle(struct arena *arena, const char *symbol)
{
    /* The demangler also takes the codes of types, so it would turn a function f into "float". */
    demangler *function = strncmp(symbol, "_Z", 2) == 0 ? load_demangler() : NULL;
    char *demangled = function ? function(symbol, NULL, NULL, NULL) : NULL;
    const char *name = demangled ? arena_copy(arena, demangled) : symbol;
    free(demangled);
    return name;
}

static bool ends_with(const char *name, size_t length, const char *end)
{
    const size_t end_length = strlen(end);
    return length > end_length && memcmp(name + length - end_length, end, end_length) == 0;
}

/* Each of these returns the name's length without one suffix, or the length that it was given. */

static size_t without_clone(const char *name, size_t length)
{
    /* OpenMP's "._omp_fn.0" is not here, because a parallel loop deserves a row of its own. */
    static const char kinds[][16] = {".constprop", ".isra",        ".part",    ".cold",
                                     ".lto_priv",  ".localalias",  ".clone",   ".llvm",
                                     ".__uniq",    ".specialized", ".argprom", ".argelim"};
    size_t end = length;
    while (end > 0 && isdigit((unsigned char)name[end - 1]))
        end--;
    end = end < length && ends_with(name, end, ".") ? end - 1 : length;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (ends_with(name, end, kinds[i]))
            return end - strlen(kinds[i]);
    return length;
}

static size_t without_demangled_clone(const char *name, size_t length)
{
    static const char opening[] = " [clone ";
    const char *bracket = ends_with(name, length, "]") ? memrchr(name, '[', length) : NULL;
    if (!bracket || bracket == name || strncmp(bracket - 1, opening, strlen(opening)) != 0)
        return length;
    const size_t start = (size_t)(bracket - 1 - name);
    return without_clone(name, length - 1) == start + strlen(opening) ? start : length;
}

static size_t without_rust_hash(const char *name, size_t length)
{
    static const char opening[] = "::h";
    enum { HASH_DIGITS = 16 };
    if (length <= HASH_DIGITS)
        return length;
    const size_t hash = length - HASH_DIGITS;
    if (!ends_with(name, hash, opening) || strspn(name + hash, "0123456789abcdef") < HASH_DIGITS)
        return length;
    return hash - strlen(opening);
}

const char *strip_clone_suffixes(struct arena *arena, const char *name)
{
    size_t length = strlen(name);
    for (size_t before = 0; before != length;) {
        before = length;
        length = without_clone(name, length);
        length = without_demangled_clone(name, length);
        length = without_rust_hash(name, length);
    }
    return name[length] ? arena_slice(arena, name, length) : name;
}

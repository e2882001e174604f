#include "names.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_NAME = 127 }; /* as ctr_region_begin(3) states */

THREAD_LOCAL struct recent_name recent_names[RECENT_NAMES];
const char blanks[MOST_BLANKS] = {[0 ... MOST_BLANKS - 1] = ' '};

static const char *intern(const char *text, size_t length)
{
    const char *handle = NULL;
    return ctr.handle(&handle, text, length) == 0 ? handle : NULL;
}

/* The hash of the whole name keeps those apart that differ only near their ends. */
static const char *intern_shortened(const char *text, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
    int kept = LONGEST_NAME - (int)strlen("~0123456789abcdef");
    while (kept > 0 && (text[kept] & 0xc0) == 0x80) /* inside a UTF-8 character */
        kept--;
    char name[LONGEST_NAME + 1];
    return intern(name, (size_t)snprintf(name, sizeof name, "%.*s~%016" PRIx64, kept, text, hash));
}

/* PAPI and LIKWID take names that libctrstat refuses, and programs abort when a mark fails. */
static const char *intern_any(const char *text, size_t length)
{
    static const char unnamed[] = "(unnamed)";
    if (length == 0)
        return intern(unnamed, strlen(unnamed));
    return length > LONGEST_NAME ? intern_shortened(text, length) : intern(text, length);
}

const char *look_up_c_name(const char *text)
{
    const char *handle = intern_any(text, text ? strlen(text) : 0);
    *recent_name(text) = (struct recent_name){handle, SIZE_MAX};
    return handle;
}

const char *look_up_fortran_name(const char *text, int length)
{
    size_t end = length > 0 ? strnlen(text, (size_t)length) : 0;
    while (end > 0 && text[end - 1] == ' ')
        end--;
    const char *handle = intern_any(text, end);
    *recent_name(text) = (struct recent_name){handle, handle ? strlen(handle) : 0};
    return handle;
}

/*
 * From a mark's name to libctrstat's handle. A name may be in a buffer that changes, so its address
 * only suggests a handle, whose text is then compared. shim_load() must have succeeded.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "shim.h"

enum { RECENT_NAMES = 32, MOST_BLANKS = 512 };

struct recent_name {
    const char *handle; /* or NULL */
    size_t length; /* of a name from Fortran; SIZE_MAX for one from C, which may end in a blank */
};

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct recent_name recent_names[RECENT_NAMES];
extern const char blanks[MOST_BLANKS];

/* These are the slow paths, which also fill the entry. */
const char *look_up_c_name(const char *text);
const char *look_up_fortran_name(const char *text, int length);
#pragma GCC visibility pop

static inline struct recent_name *recent_name(const char *text)
{
    const uintptr_t address = (uintptr_t)text;
    return &recent_names[(address ^ address >> 5) % RECENT_NAMES];
}

/* Each returns a handle for any name, or NULL if there is no room for it. */
static inline const char *c_handle(const char *text)
{
    const char *handle = recent_name(text)->handle;
    return handle && text && strcmp(text, handle) == 0 ? handle : look_up_c_name(text);
}

/* Both libraries take the hidden length as an int, which suits old and new Fortran compilers. */
static inline const char *fortran_handle(const char *text, int length)
{
    const struct recent_name recent = *recent_name(text);
    const size_t padding = (unsigned)length - recent.length;
    const bool is_same = recent.handle && recent.length <= (unsigned)length &&
                         padding <= MOST_BLANKS &&
                         memcmp(text, recent.handle, recent.length) == 0 &&
                         (!padding || memcmp(text + recent.length, blanks, padding) == 0);
    return is_same ? recent.handle : look_up_fortran_name(text, length);
}

/* What PAPI's and LIKWID's marks share: the way to libctrstat, and names from C and Fortran. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "ctrstat.h"

#define EXPORTED __attribute__((visibility("default")))
/* A preloaded library always has room in the static TLS, which spares a call at each access. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* The functions of libctrstat. They may be called once shim_load() has returned true. */
struct library {
    __typeof__(ctr_region_handle) *handle;
    __typeof__(ctr_region_begin) *begin;
    __typeof__(ctr_region_end) *end;
    __typeof__(ctr_region_end_unnested) *end_unnested;
    __typeof__(ctr_region_reset) *reset;
};

extern struct library ctr __attribute__((visibility("hidden")));

/* Loads libctrstat at the first call. If that fails, it says why on standard error. */
bool shim_load(void);

/* Prints a line on standard error, unless *has_told is set already. It keeps errno. */
void shim_tell_once(atomic_flag *has_told, const char *message);

/* A region's name as the program gave it, which need not end in a NUL. */
struct name {
    const char *text;
    size_t length;
};

static inline struct name c_name(const char *text)
{
    return (struct name){text, text ? strlen(text) : 0};
}

/* Both libraries take the hidden length as an int, which suits old and new Fortran compilers. */
struct name fortran_name(const char *text, int length);

/* Returns libctrstat's handle for any name, or NULL if there is no room for it. */
const char *shim_handle(struct name name);

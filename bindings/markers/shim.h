/* What PAPI's and LIKWID's marks share: the way to libctrstat, and to the user. */
#pragma once

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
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
    __typeof__(ctr_region_calls) *calls;
};

extern struct library ctr __attribute__((visibility("hidden")));

/* Loads libctrstat at the first call. If that fails, it says why on standard error. */
bool shim_load(void);

/* Prints a line on standard error, unless *has_told is set already. It keeps errno. */
void shim_tell_once(atomic_flag *has_told, const char *message);

/* Whether the name of a loaded object's file begins with the prefix. */
static inline bool object_is_named(const struct dl_phdr_info *object, const char *prefix)
{
    return strncmp(basename(object->dlpi_name), prefix, strlen(prefix)) == 0;
}

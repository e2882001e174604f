/*
 * LIKWID's marker API, for C and Fortran. All of it is replaced, so liblikwid never looks for
 * likwid-perfctr's variables. As there, a call that is out of turn fails with -EFAULT.
 */
#include <errno.h>
#include <limits.h>
#include <sys/param.h>

#include "names.h"

enum { NS_PER_SECOND = 1000000000 };

static enum phase { BEFORE_INIT, ACTIVE, CLOSED } phase;

static inline bool is_active(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    const enum phase current = __atomic_load_n(&phase, __ATOMIC_ACQUIRE);
    if (current == BEFORE_INIT)
        shim_tell_once(&has_told, "marks before LIKWID_MARKER_INIT are not counted");
    return current == ACTIVE;
}

/* These give NULL outside LIKWID_MARKER_INIT and LIKWID_MARKER_CLOSE, or if there is no room. */
static inline const char *from_c(const char *tag)
{
    return is_active() ? c_handle(tag) : NULL;
}

static inline const char *from_fortran(const char *tag, int length)
{
    return is_active() ? fortran_handle(tag, length) : NULL;
}

/* The pointer is read only once there is a handle, as another thread may be loading libctrstat. */
static inline int call(int (*const *function)(const char *name), const char *handle)
{
    return handle && (*function)(handle) == 0 ? 0 : -EFAULT;
}

/* Counters become events only in ctrstat, after scaling and formulas, so there are none to give. */
static void get(const char *handle, int *event_count, double *seconds, int *calls)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    uint64_t finished = 0;
    uint64_t elapsed_ns = 0;
    if (handle)
        ctr.calls(handle, &finished, &elapsed_ns);
    if (calls)
        *calls = (int)MIN(finished, INT_MAX);
    if (seconds)
        *seconds = (double)elapsed_ns / NS_PER_SECOND;
    if (!event_count)
        return;
    if (*event_count > 0)
        shim_tell_once(&has_told, "LIKWID_MARKER_GET returns a region's calls and time, and 0 "
                                  "events. Their counts are in the report");
    *event_count = 0;
}

static int write_file(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    shim_tell_once(&has_told, "LIKWID_MARKER_WRITE_FILE writes nothing. Use --save FILE");
    return -EFAULT;
}

/* The signatures are LIKWID's. */
// NOLINTBEGIN(readability-non-const-parameter)
EXPORTED void likwid_markerInit(void)
{
    __atomic_store_n(&phase, shim_load() ? ACTIVE : CLOSED, __ATOMIC_RELEASE);
}

EXPORTED void likwid_markerClose(void)
{
    __atomic_store_n(&phase, CLOSED, __ATOMIC_RELEASE);
}

/* A thread opens its counters at its first region, and they follow it, so it needs no pinning. */
EXPORTED void likwid_markerThreadInit(void)
{
}

/* Every event counts in every region, so there is no other group to switch to. */
EXPORTED void likwid_markerNextGroup(void)
{
}

EXPORTED int likwid_markerRegisterRegion(const char *tag)
{
    return from_c(tag) ? 0 : -EFAULT;
}

EXPORTED int likwid_markerStartRegion(const char *tag)
{
    return call(&ctr.begin, from_c(tag));
}

EXPORTED int likwid_markerStopRegion(const char *tag)
{
    return call(&ctr.end_unnested, from_c(tag));
}

EXPORTED int likwid_markerResetRegion(const char *tag)
{
    return call(&ctr.reset, from_c(tag));
}

EXPORTED void likwid_markerGetRegion(const char *tag, int *event_count, double *events,
                                     double *seconds, int *calls)
{
    (void)events;
    get(from_c(tag), event_count, seconds, calls);
}

EXPORTED int likwid_markerWriteFile(const char *path)
{
    (void)path;
    return write_file();
}

/* A liblikwid linked with -Bsymbolic would pass these to its own C functions, and not to ours. */
EXPORTED void likwid_markerinit_(void) __attribute__((alias("likwid_markerInit")));
EXPORTED void likwid_markerclose_(void) __attribute__((alias("likwid_markerClose")));
EXPORTED void likwid_markerthreadinit_(void) __attribute__((alias("likwid_markerThreadInit")));
EXPORTED void likwid_markernextgroup_(void) __attribute__((alias("likwid_markerNextGroup")));

EXPORTED void likwid_markerregisterregion_(const char *tag, int length)
{
    (void)from_fortran(tag, length);
}

EXPORTED void likwid_markerstartregion_(const char *tag, int length)
{
    call(&ctr.begin, from_fortran(tag, length));
}

EXPORTED void likwid_markerstopregion_(const char *tag, int length)
{
    call(&ctr.end_unnested, from_fortran(tag, length));
}

EXPORTED void likwid_markerresetregion_(const char *tag, int length)
{
    call(&ctr.reset, from_fortran(tag, length));
}

EXPORTED void likwid_markergetregion_(const char *tag, int *event_count, double *events,
                                      double *seconds, int *calls, int length)
{
    (void)events;
    get(from_fortran(tag, length), event_count, seconds, calls);
}

EXPORTED void likwid_markerwritefile_(const char *path, int length)
{
    (void)path;
    (void)length;
    write_file();
}
// NOLINTEND(readability-non-const-parameter)

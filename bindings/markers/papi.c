/* PAPI's high-level API, for C and Fortran. The rest of libpapi is left to libpapi. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "names.h"

/* These are the values in papi.h, which the build does not need. */
enum { PAPI_OK = 0, PAPI_EINVAL = -1, PAPI_ENOMEM = -2, PAPI_ENOEVNT = -7, PAPI_EMISC = -14 };

/* PAPI 6.0 brought the high-level API, and let regions overlap. Since 7.0 they must nest. */
enum { FIRST_MAJOR = 6, NESTING_MAJOR = 7, MAJOR_LIMIT = 32, MINOR_LIMIT = 8 };

static THREAD_LOCAL enum { NEVER_BEGUN, RUNNING, STOPPED } thread_state;
static bool may_overlap;

static int find_libpapi(struct dl_phdr_info *info, size_t size, void *path)
{
    (void)size;
    if (!object_is_named(info, "libpapi.so"))
        return 0;
    *(const char **)path = info->dlpi_name;
    return 1;
}

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

/* libpapi accepts only its own version, and 6.0 can't be asked for that beforehand. */
static void initialize(void *libpapi)
{
    int (*library_init)(int version) = NULL;
    int (*thread_init)(unsigned long (*id)(void)) = NULL;
    *(void **)&library_init = dlsym(libpapi, "PAPI_library_init");
    *(void **)&thread_init = dlsym(libpapi, "PAPI_thread_init");
    for (int major = FIRST_MAJOR; library_init && thread_init && major < MAJOR_LIMIT; major++)
        for (int minor = 0; minor < MINOR_LIMIT; minor++) {
            const int result = library_init(major << 24 | minor << 16);
            if (result == PAPI_EINVAL)
                continue;
            may_overlap = major < NESTING_MAJOR;
            if (result > 0)
                thread_init(thread_id);
            return;
        }
}

/* PAPI's own first mark initializes libpapi, and a program's low-level calls may rely on that. */
static void start_libpapi(void)
{
    const int programs_errno = errno;
    const char *path = NULL;
    dl_iterate_phdr(find_libpapi, (void *)&path);
    void *libpapi = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (libpapi)
        initialize(libpapi);
    errno = programs_errno;
}

static __attribute__((noinline)) bool start_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!shim_load())
        return false;
    pthread_once(&once, start_libpapi);
    thread_state = RUNNING;
    return true;
}

static int papi_code(int result)
{
    if (result == 0)
        return PAPI_OK;
    if (result == -EINVAL)
        return PAPI_EINVAL;
    return result == -ENOMEM ? PAPI_ENOMEM : PAPI_EMISC;
}

static inline bool can_begin(void)
{
    return thread_state == RUNNING || start_thread();
}

static inline int begin(const char *handle)
{
    return handle ? papi_code(ctr.begin(handle)) : PAPI_ENOMEM;
}

static inline bool can_end(void)
{
    return thread_state != NEVER_BEGUN || shim_load();
}

/* libctrstat hears of a stray end too, so that the report names it. */
static inline int end(const char *handle)
{
    if (!handle)
        return PAPI_ENOMEM;
    const int result = may_overlap ? ctr.end_unnested(handle) : ctr.end(handle);
    return result && thread_state == NEVER_BEGUN ? PAPI_EMISC : papi_code(result);
}

/* A read adds a value to PAPI's own report, and returns none to the program. */
static int read_inside(void)
{
    return thread_state == NEVER_BEGUN ? PAPI_EMISC : PAPI_OK;
}

static int stop(void)
{
    if (thread_state != RUNNING)
        return PAPI_ENOEVNT;
    thread_state = STOPPED;
    return PAPI_OK;
}

EXPORTED int PAPI_hl_region_begin(const char *region)
{
    return can_begin() ? begin(c_handle(region)) : PAPI_EMISC;
}

EXPORTED int PAPI_hl_region_end(const char *region)
{
    return can_end() ? end(c_handle(region)) : PAPI_EMISC;
}

EXPORTED int PAPI_hl_read(const char *region)
{
    (void)region;
    return read_inside();
}

EXPORTED int PAPI_hl_stop(void)
{
    return stop();
}

/* A libpapi linked with -Bsymbolic would pass these to its own C functions, and not to ours. */
EXPORTED void papif_hl_region_begin(const char *region, int *check, int length)
{
    *check = can_begin() ? begin(fortran_handle(region, length)) : PAPI_EMISC;
}

EXPORTED void papif_hl_region_end(const char *region, int *check, int length)
{
    *check = can_end() ? end(fortran_handle(region, length)) : PAPI_EMISC;
}

EXPORTED void papif_hl_read(const char *region, int *check, int length)
{
    (void)region;
    (void)length;
    *check = read_inside();
}

EXPORTED void papif_hl_stop(int *check)
{
    *check = stop();
}

/* Fortran compilers spell a name in one of four ways, and libpapi has them all. */
#define ALIAS(name, other) EXPORTED extern __typeof__(name)(other) __attribute__((alias(#name)))
#define OTHER_SPELLINGS(name, capitals) \
    ALIAS(name, name##_);               \
    ALIAS(name, name##__);              \
    ALIAS(name, capitals)

OTHER_SPELLINGS(papif_hl_region_begin, PAPIF_HL_REGION_BEGIN);
OTHER_SPELLINGS(papif_hl_region_end, PAPIF_HL_REGION_END);
OTHER_SPELLINGS(papif_hl_read, PAPIF_HL_READ);
OTHER_SPELLINGS(papif_hl_stop, PAPIF_HL_STOP);

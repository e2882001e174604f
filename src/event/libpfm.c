#include "event/libpfm.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/count.h"

/* A newer library has more tables than the header we were built with says. */
enum { TABLE_LIMIT = 2048 };

/* pfm_perf_encode_arg_t, whose header would replace the kernel's own. */
struct perf_encode_arg {
    struct perf_event_attr *attr;
    char **fstr;
    size_t size;
    int idx, cpu, flags, pad;
};

#define FUNCTIONS(X)           \
    X(pfm_initialize)          \
    X(pfm_strerror)            \
    X(pfm_get_pmu_info)        \
    X(pfm_find_event)          \
    X(pfm_get_event_next)      \
    X(pfm_get_event_info)      \
    X(pfm_get_event_attr_info) \
    X(pfm_get_os_event_encoding)

static struct {
    bool tried;
    const char *failure;
#define POINTER(name) __typeof__(name) *(name);
    FUNCTIONS(POINTER)
    size_t table_count;
    struct libpfm_table tables[TABLE_LIMIT];
} pfm;

static bool bind_functions(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    bool whole = library != NULL;
#define BIND(name) whole = whole && (*(void **)&pfm.name = dlsym(library, #name));
    FUNCTIONS(BIND)
    return whole;
}

/*
 * The library takes its options from the environment. It gets one of its own, so that the target
 * inherits nothing and a stray LIBPFM_FORCE_PMU can't pass another CPU's events off as this one's.
 * Its "perf" table would scan every tracepoint at start-up.
 */
static int initialize(void)
{
    static char inactive[] = "LIBPFM_ENCODE_INACTIVE=1";
    static char disabled[] = "LIBPFM_DISABLED_PMUS=perf";
    char *options[] = {inactive, disabled, NULL};
    char **const users = environ;
    environ = options;
    const int result = pfm.pfm_initialize();
    environ = users;
    return result;
}

static void list_tables(void)
{
    for (int id = 0; id < TABLE_LIMIT; id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm.pfm_get_pmu_info((pfm_pmu_t)id, &info) != PFM_SUCCESS ||
            info.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        pfm.tables[pfm.table_count++] = (struct libpfm_table){
            .name = info.name,
            .description = info.desc,
            .present = info.is_present,
            .is_core = info.type == PFM_PMU_TYPE_CORE,
            .first_event = info.nevents > 0 ? info.first_event : -1,
        };
    }
}

const char *libpfm_load(void)
{
    if (pfm.tried)
        return pfm.failure;
    pfm.tried = true;
    if (!bind_functions())
        pfm.failure = "vendor event names need libpfm4 (libpfm.so.4), which is not installed";
    else if (initialize() != PFM_SUCCESS)
        pfm.failure = "vendor event names need libpfm4, which failed to start";
    else
        list_tables();
    return pfm.failure;
}

const struct libpfm_table *libpfm_tables(size_t *count)
{
    *count = pfm.table_count;
    return pfm.tables;
}

int libpfm_find(const struct libpfm_table *table, const char *name)
{
    char text[256];
    if (snprintf(text, sizeof text, "%s::%s", table->name, name) >= (int)sizeof text)
        return -1;
    const int event = pfm.pfm_find_event(text);
    return event < 0 ? -1 : event;
}

int libpfm_next(int event)
{
    return pfm.pfm_get_event_next(event);
}

static pfm_event_info_t event_info(int event)
{
    pfm_event_info_t info = {.size = sizeof info, .name = ""};
    pfm.pfm_get_event_info(event, PFM_OS_NONE, &info);
    return info;
}

const char *libpfm_event_name(int event)
{
    return event_info(event).name;
}

libpfm_attribute_list libpfm_attributes(struct arena *arena, int event)
{
    libpfm_attribute_list list = {0};
    const int count = event_info(event).nattrs;
    for (int i = 0; i < count; i++) {
        pfm_event_attr_info_t info = {.size = sizeof info};
        if (pfm.pfm_get_event_attr_info(event, i, PFM_OS_NONE, &info) == PFM_SUCCESS)
            APPEND(arena, list, (struct libpfm_attribute){info.name, info.type == PFM_ATTR_UMASK});
    }
    return list;
}

const char *libpfm_encode(const char *text, struct libpfm_encoding *encoding)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    struct perf_encode_arg arg = {.attr = &attr, .size = sizeof arg};
    const int result =
        pfm.pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
    if (result != PFM_SUCCESS)
        return pfm.pfm_strerror(result);
    *encoding = (struct libpfm_encoding){attr.type, {attr.config, attr.config1, attr.config2}, 0};
    if (attr.exclude_user != attr.exclude_kernel)
        encoding->domain = attr.exclude_user ? DOMAIN_KERNEL : DOMAIN_USER;
    return NULL;
}

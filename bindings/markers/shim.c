#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SONAME "libctrstat.so.0"

struct library ctr;
static bool is_loaded;

/* A program that links libctrstat shares its copy, so that both kinds of mark make one tree. */
static void *open_library(void)
{
    static const char *const places[] = {"..", "."}; /* when installed, and in the build tree */
    void *library = dlopen(SONAME, RTLD_NOW | RTLD_NOLOAD);
    Dl_info self;
    const char *slash = dladdr(&ctr, &self) ? strrchr(self.dli_fname, '/') : NULL;
    for (size_t i = 0; !library && slash && i < sizeof places / sizeof *places; i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s/%s/" SONAME, (int)(slash - self.dli_fname),
                       self.dli_fname, places[i]);
        if (access(path, F_OK) == 0)
            return dlopen(path, RTLD_NOW);
    }
    return library ? library : dlopen(SONAME, RTLD_NOW);
}

/*
 * libctrstat is loaded only by a process that has marks, and privately. As a dependency, it would
 * add its symbols and jansson's to those of every shell and launcher in the command.
 */
static void load(void)
{
    const int programs_errno = errno;
    void *library = open_library();
    is_loaded = library != NULL;
#define BIND(field) \
    is_loaded = is_loaded && (*(void **)&ctr.field = dlsym(library, "ctr_region_" #field))
    BIND(handle);
    BIND(begin);
    BIND(end);
    BIND(end_unnested);
    BIND(reset);
    BIND(calls);
    if (!is_loaded)
        dprintf(STDERR_FILENO, "ctrstat: --markers: the marks of %s are not counted: %s\n",
                program_invocation_short_name, dlerror());
    errno = programs_errno;
}

bool shim_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded;
}

void shim_tell_once(atomic_flag *has_told, const char *message)
{
    const int programs_errno = errno;
    if (!atomic_flag_test_and_set(has_told))
        dprintf(STDERR_FILENO, "ctrstat: --markers: %s\n", message);
    errno = programs_errno;
}

#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define SONAME "libctrstat.so.0"

enum { LONGEST_NAME = 127 }; /* as ctr_region_begin(3) states */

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

/* A character variable is padded with blanks, often by dozens, so they are dropped by the word. */
struct name fortran_name(const char *text, int length)
{
    static const char blanks[] = "        ";
    const size_t word = sizeof blanks - 1;
    size_t end = length > 0 ? strnlen(text, (size_t)length) : 0;
    while (end >= word && memcmp(text + end - word, blanks, word) == 0)
        end -= word;
    while (end > 0 && text[end - 1] == ' ')
        end--;
    return (struct name){text, end};
}

static const char *handle_of(const char *text, size_t length)
{
    const char *handle = NULL;
    return ctr.handle(&handle, text, length) == 0 ? handle : NULL;
}

/* The hash of the whole name keeps those apart that differ only near their ends. */
static __attribute__((noinline)) const char *handle_of_shortened(struct name name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * 0x100000001b3;
    int kept = LONGEST_NAME - (int)strlen("~0123456789abcdef");
    while (kept > 0 && (name.text[kept] & 0xc0) == 0x80) /* inside a UTF-8 character */
        kept--;
    char text[LONGEST_NAME + 1];
    const int length = snprintf(text, sizeof text, "%.*s~%016" PRIx64, kept, name.text, hash);
    return handle_of(text, (size_t)length);
}

/* PAPI and LIKWID take names that libctrstat refuses, and programs abort when a mark fails. */
const char *shim_handle(struct name name)
{
    static const char unnamed[] = "(unnamed)";
    if (name.length == 0)
        return handle_of(unnamed, strlen(unnamed));
    return name.length > LONGEST_NAME ? handle_of_shortened(name)
                                      : handle_of(name.text, name.length);
}

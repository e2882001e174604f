/* The events and the environment of a command under --markers. */
#include "run/regions/markers.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"

#define LIBRARY_FILE MARKERS_LIBRARY ".so"

bool markers_heed_papi_events(const struct event_request *what)
{
    return !what->event_lists.count && !what->metric_lists.count && !what->definitions.count &&
           !what->topdown_level && !what->no_defaults;
}

/* Returns the event's name without PAPI's kind of value, as in "=delta". */
static const char *without_kind(struct arena *arena, const char *name, string_list *warnings)
{
    const char *kind = strrchr(name, '=');
    const bool is_instant = kind && strcmp(kind, "=instant") == 0;
    if (is_instant || (kind && strcmp(kind, "=delta") == 0))
        name = arena_slice(arena, name, (size_t)(kind - name));
    if (is_instant)
        APPEND(arena, *warnings,
               arena_printf(arena,
                            "PAPI_EVENTS: =instant is ignored for %s. A region's value is the "
                            "change between its marks",
                            name));
    return name;
}

/* PAPI ignores every space, and skips a name or a component that it does not know. */
string_list markers_choose_events(struct arena *arena, struct event_request *what,
                                  const string_list *variables)
{
    string_list warnings = {0};
    const char *variable = environment_value(variables, "PAPI_EVENTS");
    if (!variable || !markers_heed_papi_events(what))
        return warnings;
    const char *spaced = text_replace(arena, variable, "\t\r\n", ' ');
    const string_list words = text_split(arena, text_replace_all(arena, spaced, " ", ""), ",");
    string_list names = {0};
    EACH (word, words)
        if (strstr(*word, ":::"))
            APPEND(arena, warnings,
                   arena_printf(arena,
                                "PAPI_EVENTS: %s is left out, as ctrstat has none of PAPI's "
                                "components. ctrlist shows what it can count",
                                *word));
        else
            APPEND(arena, names, without_kind(arena, *word, &warnings));
    if (names.count) {
        APPEND(arena, what->event_lists, list_join(arena, names, ","));
        what->event_lists_label = "PAPI_EVENTS";
        what->skip_unknown = true;
    }
    return warnings;
}

/* Returns the way from the configured directory of the programs to that of the libraries. */
static const char *relative_library_directory(struct arena *arena)
{
    const string_list from = text_split(arena, BIN_DIR, "/");
    const string_list to = text_split(arena, LIB_DIR, "/");
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           strcmp(from.items[shared], to.items[shared]) == 0)
        shared++;
    string_list steps = {0};
    for (size_t i = shared; i < from.count; i++)
        APPEND(arena, steps, "..");
    for (size_t i = shared; i < to.count; i++)
        APPEND(arena, steps, to.items[i]);
    return list_join(arena, steps, "/");
}

/* The library may be in a build tree, under a DESTDIR or a prefix that was moved, or in its place.
 */
static string_list library_directories(struct arena *arena)
{
    string_list directories = {0};
    char program[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    if (slash) {
        *slash = '\0';
        APPEND(arena, directories, arena_printf(arena, "%s/.libs", program));
        APPEND(arena, directories,
               arena_printf(arena, "%s/%s/" PACKAGE, program, relative_library_directory(arena)));
        APPEND(arena, directories, arena_printf(arena, "%s/../lib/" PACKAGE, program));
    }
    APPEND(arena, directories, LIB_DIR "/" PACKAGE);
    return directories;
}

/* The descriptor stays open until we exit. Others can't see it if we have file capabilities. */
static const char *name_by_descriptor(struct arena *arena, const char *directory,
                                      struct error *error)
{
    const int fd =
        prctl(PR_GET_DUMPABLE) == 1 ? open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    char pid[32] = ""; /* as /proc knows it, which may be of another PID namespace */
    if (fd >= 0 && readlink("/proc/self", pid, sizeof pid - 1) > 0)
        return arena_printf(arena, "/proc/%s/fd/%d/" LIBRARY_FILE, pid, fd);
    (void)fail(error, ERROR_SYSTEM,
               "--markers: LD_PRELOAD can't hold a path with a space, ':' or '$', as '%s' has",
               directory);
    error_hint(error, "install ctrstat under a prefix without them");
    return NULL;
}

const char *markers_find_library(struct arena *arena, struct error *error)
{
    const string_list directories = library_directories(arena);
    const char **found =
        FIND(directory, directories,
             access(arena_printf(arena, "%s/" LIBRARY_FILE, *directory), R_OK) == 0);
    if (!found) {
        (void)fail(error, ERROR_SYSTEM,
                   "--markers needs " LIB_DIR "/" PACKAGE "/" LIBRARY_FILE ", which is missing");
        error_hint(error, "install ctrstat with its shared libraries, and move them only together");
        return NULL;
    }
    /* The dynamic linker splits LD_PRELOAD at spaces and colons, and expands names after '$'. */
    return strpbrk(*found, " :$") ? name_by_descriptor(arena, *found, error)
                                  : arena_printf(arena, "%s/" LIBRARY_FILE, *found);
}

static string_list prepend(struct arena *arena, const string_list *variables, const char *name,
                           const char *value)
{
    const char *own = environment_value(variables, name);
    const bool has_own = own && *own;
    return environment_assign(
        arena, variables,
        arena_printf(arena, "%s=%s%s%s", name, value, has_own ? ":" : "", has_own ? own : ""));
}

/*
 * AddressSanitizer refuses to start behind a preloaded library, in case that hides its malloc().
 * Ours replaces nothing that it intercepts.
 */
string_list markers_variables(struct arena *arena, const string_list *variables,
                              const char *library)
{
    const string_list preloading = prepend(arena, variables, "LD_PRELOAD", library);
    return prepend(arena, &preloading, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

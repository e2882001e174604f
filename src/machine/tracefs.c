#include "machine/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

#include "sys/file.h"

static const struct count_status unreadable = {
    .code = STATUS_DENIED,
    .reason = "tracepoints are listed in tracefs, which you may not read; run as root"};

static const char *find_mount(const struct machine *machine)
{
    struct arena *arena = machine->arena;
    const mount_list mounts = sys_mounts(arena, machine->root, "tracefs");
    EACH (mount, mounts) {
        const char *events = arena_printf(arena, "%s/events", mount->directory);
        if (sys_exists(machine->root, events))
            return events;
    }
    return NULL;
}

const char *tracefs_events(const struct machine *machine, struct count_status *status)
{
    static const char usual[] = "/sys/kernel/tracing/events";
    if (sys_exists(machine->root, usual))
        return usual;
    if (errno == EACCES) {
        *status = unreadable;
        return NULL;
    }
    const char *elsewhere = find_mount(machine);
    if (elsewhere)
        return elsewhere;
    /* /sys/kernel/debug/tracing is not tried, as a look inside makes the kernel mount tracefs. */
    *status = status_new(STATUS_UNSUPPORTED,
                         "tracepoints need tracefs, which is not mounted; run 'sudo mount "
                         "-t tracefs nodev /sys/kernel/tracing'");
    return NULL;
}

string_list tracefs_names(const struct machine *machine, const char *directory, const char *glob)
{
    string_list names;
    sys_list(machine->arena, machine->root, directory, &names);
    size_t kept = 0;
    EACH (name, names)
        if (fnmatch(glob, *name, FNM_CASEFOLD) == 0)
            names.items[kept++] = *name;
    names.count = kept;
    return names;
}

tracepoint_list tracefs_match(const struct machine *machine, const char *events,
                              const char *subsystem, const char *name, struct count_status *status)
{
    struct arena *arena = machine->arena;
    tracepoint_list found = {0};
    const string_list subsystems = tracefs_names(machine, events, subsystem);
    EACH (group, subsystems) {
        const char *directory = arena_printf(arena, "%s/%s", events, *group);
        const string_list names = tracefs_names(machine, directory, name);
        EACH (point, names) {
            const long id = sys_read_long(machine->root,
                                          arena_printf(arena, "%s/%s/id", directory, *point), -1);
            if (id >= 0)
                APPEND(arena, found, (struct tracepoint){*group, *point, (uint64_t)id});
            else if (errno == EACCES)
                *status = unreadable;
        }
    }
    return found;
}

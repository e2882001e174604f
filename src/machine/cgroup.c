#include "machine/cgroup.h"

#include <errno.h>
#include <regex.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

const char *cgroup_mount(const struct machine *machine, struct error *error)
{
    const char *found = NULL;
    const mount_list mounts = sys_mounts(machine->arena, machine->root, "cgroup");
    EACH (mount, mounts) {
        /* The controller is in v2 only while no v1 hierarchy has claimed it. */
        if (text_equal_nocase(mount->type, "cgroup") && list_has(&mount->options, "perf_event"))
            return mount->directory;
        if (!found && text_equal_nocase(mount->type, "cgroup2"))
            found = mount->directory;
    }
    if (!found)
        (void)(fail(error, ERROR_SYSTEM,
                    "neither cgroup v2 nor v1's perf_event hierarchy is mounted") ||
               with_hint(error, "run 'sudo mount -t cgroup2 none /sys/fs/cgroup'"));
    return found;
}

/* Returns a canonical path, so that paths can be compared; NULL if the name contains "..". */
static const char *path_of(struct arena *arena, const char *mount, const char *name)
{
    const size_t length = strlen(mount);
    if (strncmp(name, mount, length) == 0 && (!name[length] || name[length] == '/'))
        name += length;
    string_list path = {0};
    APPEND(arena, path, mount);
    const string_list steps = text_split(arena, name, "/");
    EACH (step, steps)
        if (strcmp(*step, ".") != 0)
            APPEND(arena, path, *step);
    return list_has(&steps, "..") ? NULL : list_join(arena, path, "/");
}

static cgroup_list list_all(const struct machine *machine, const char *mount)
{
    struct arena *arena = machine->arena;
    cgroup_list all = {0};
    APPEND(arena, all, (struct cgroup){"/", mount});
    for (size_t i = 0; i < all.count; i++) {
        const char *parent = all.items[i].path;
        const string_list names = sys_list_directories(arena, machine->root, parent);
        EACH (name, names) {
            const char *path = arena_printf(arena, "%s/%s", parent, *name);
            if (*path)
                APPEND(arena, all, (struct cgroup){path + strlen(mount) + 1, path});
        }
    }
    return all;
}

static bool exists(const struct machine *machine, const char *path)
{
    errno = ENOENT;
    return path && sys_exists(machine->root, arena_printf(machine->arena, "%s/.", path));
}

bool cgroup_find(const struct machine *machine, const char *mount, const char *name,
                 struct cgroup *cgroup, struct error *error)
{
    *cgroup = (struct cgroup){name, path_of(machine->arena, mount, name)};
    if (exists(machine, cgroup->path))
        return true;
    if (errno == EACCES)
        return fail(error, ERROR_SYSTEM,
                    "you do not have permission to read cgroup '%s'; run as root", name);
    struct suggestion suggestion = {.typed = name};
    const cgroup_list all = list_all(machine, mount);
    EACH (other, all)
        suggestion_offer(&suggestion, other->name);
    (void)fail(error, ERROR_INVALID, "there is no cgroup '%s' under %s", name, mount);
    error_hint(error, "/proc/PID/cgroup names the cgroup that a process is in");
    suggestion_hint(&suggestion, error);
    return false;
}

static void add_once(struct arena *arena, cgroup_list *found, struct cgroup cgroup)
{
    if (!FIND(other, *found, cgroups_are_same(other, &cgroup)))
        APPEND(arena, *found, cgroup);
}

bool cgroup_match(const struct machine *machine, const char *mount, const char *pattern,
                  regex_matcher *match, cgroup_list *found, struct error *error)
{
    struct arena *arena = machine->arena;
    struct cgroup named;
    if (!strpbrk(pattern, "{}[]()|*+?^$") || exists(machine, path_of(arena, mount, pattern))) {
        if (!cgroup_find(machine, mount, pattern, &named, error))
            return false;
        add_once(arena, found, named);
        return true;
    }

    /* perf uses basic regular expressions, which are recognised here by their \( and \|. */
    const bool is_basic = strstr(pattern, "\\(") || strstr(pattern, "\\|") ||
                          strstr(pattern, "\\+") || strstr(pattern, "\\{");
    const cgroup_list all = list_all(machine, mount);
    string_list names = {0};
    EACH (cgroup, all)
        APPEND(arena, names, cgroup->name);
    index_list matches = {0};
    if (!match(arena, pattern, is_basic ? 0 : REG_EXTENDED, names, &matches, error))
        return false;
    EACH (index, matches)
        add_once(arena, found, all.items[*index]);
    return matches.count ||
           fail(error, ERROR_INVALID, "no cgroup under %s matches '%s'", mount, pattern) ||
           with_hint(error, "names are matched without a leading '/'");
}

bool cgroups_are_same(const struct cgroup *a, const struct cgroup *b)
{
    return a == b || (a && b && strcmp(a->path, b->path) == 0);
}

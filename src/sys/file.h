/* Reads of sysfs and procfs, under a root folder so that another machine's tree can stand in. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

/* Paths are absolute, and root is "" for this machine. Each call leaves errno set on failure. */

/* The first 64 KiB of a file, trimmed, or NULL. */
const char *sys_read(struct arena *arena, const char *root, const char *path);
/* The whole file as an integer, or fallback. */
long sys_read_long(const char *root, const char *path, long fallback);
bool sys_exists(const char *root, const char *path);
/* A folder's entries in natural order (box_2 before box_10), without those that begin with '.'. */
bool sys_list(struct arena *arena, const char *root, const char *path, string_list *names);
/* The folders in a folder, in no order. */
string_list sys_list_directories(struct arena *arena, const char *root, const char *path);
/* The entries of /proc/PID/task in the kernel's order, or those from the last on, in one call. */
string_list sys_list_tasks(struct arena *arena, pid_t pid, bool from_last);
/* The whole of a user's file, which may be a pipe, as text of at most limit bytes; or NULL. */
const char *sys_read_text(struct arena *arena, const char *path, size_t limit, struct error *error);

struct mount {
    const char *directory, *type;
    string_list options;
};

typedef ARRAY(struct mount) mount_list;

/* Those whose type begins so, in the order of mounting. */
mount_list sys_mounts(struct arena *arena, const char *root, const char *type);

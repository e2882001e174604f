/* Reading files. sysfs and procfs are read under a root directory, for --sysroot. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/arena.h"

/* Paths are absolute, and root is "" for this machine. Each call leaves errno set on failure. */

/* Returns the first 64 KiB of a file, trimmed, or NULL. */
const char *sys_read(struct arena *arena, const char *root, const char *path);
/* Returns the first 2 KiB of a file, for one that is slow to read whole; or NULL. */
const char *sys_read_start(struct arena *arena, const char *root, const char *path);
/* Returns the integer that the file holds, or fallback. */
long sys_read_long(const char *root, const char *path, long fallback);
bool sys_exists(const char *root, const char *path);
/* Lists a directory in natural order (box_2 before box_10), without names that begin with '.'. */
bool sys_list(struct arena *arena, const char *root, const char *path, string_list *names);
/* Lists the subdirectories of a directory, in no particular order. */
string_list sys_list_directories(struct arena *arena, const char *root, const char *path);
/* Lists a /proc/PID/task in the kernel's order. With from_last, starts at the newest thread. */
string_list sys_list_tasks(struct arena *arena, const char *path, bool from_last);
/* Reads a user's text file or pipe of at most limit bytes, and strips a byte-order mark. */
const char *sys_read_text(struct arena *arena, const char *path, size_t limit, struct error *error);
/* Opens a file that another program named, unless it is a device, a pipe or the like; or gives -1.
 */
int sys_open_regular(const char *path, struct stat *status);

/* A search of a part of a file, in chunks that overlap by as much as one match may span. */
struct file_search {
    off_t start, end;
    size_t overlap;
    bool (*matches)(const void *wanted, const unsigned char *bytes, size_t size);
    const void *wanted;
};

/* Whether any chunk matches. Without memory, it marks the arena as failed. */
bool sys_search_file(struct arena *arena, int fd, const struct file_search *search);

static inline bool sys_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

struct mount {
    const char *directory, *type;
    string_list options;
};

typedef ARRAY(struct mount) mount_list;

/* Lists the mounts whose type begins with the given text, in the order of mounting. */
mount_list sys_mounts(struct arena *arena, const char *root, const char *type);

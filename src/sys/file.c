#include "sys/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static bool full_path(char full[PATH_MAX], const char *root, const char *path)
{
    if (strlen(root) + strlen(path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    stpcpy(stpcpy(full, root), path);
    return true;
}

/* sysfs and procfs hand over a small file in one read. */
static ssize_t read_start(const char *root, const char *path, char *buffer, size_t size)
{
    char full[PATH_MAX];
    const int fd = full_path(full, root, path) ? open(full, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return -1;
    const ssize_t length = read(fd, buffer, size - 1);
    const int cause = errno;
    close(fd);
    errno = cause;
    buffer[length < 0 ? 0 : length] = '\0';
    return length;
}

const char *sys_read(struct arena *arena, const char *root, const char *path)
{
    char buffer[32 * 1024]; /* holds the longest CPU list */
    const ssize_t length = read_start(root, path, buffer, sizeof buffer);
    return length < 0 ? NULL : text_trim(arena, buffer, (size_t)length);
}

long sys_read_long(const char *root, const char *path, long fallback)
{
    char buffer[32];
    char *end = NULL;
    if (read_start(root, path, buffer, sizeof buffer) < 0)
        return fallback;
    const long value = strtol(buffer, &end, 10);
    if (end != buffer && !*skip_space(end))
        return value;
    errno = EINVAL;
    return fallback;
}

bool sys_exists(const char *root, const char *path)
{
    char full[PATH_MAX];
    return full_path(full, root, path) && faccessat(AT_FDCWD, full, F_OK, AT_EACCESS) == 0;
}

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool sys_list(struct arena *arena, const char *root, const char *path, string_list *names)
{
    char full[PATH_MAX];
    *names = (string_list){0};
    DIR *folder = full_path(full, root, path) ? opendir(full) : NULL;
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (entry->d_name[0] != '.')
            APPEND(arena, *names, arena_copy(arena, entry->d_name));
    closedir(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, natural_order);
    return true;
}

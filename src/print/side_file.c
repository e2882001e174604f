#include "print/side_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "print/descriptor.h"
#include "print/permissions.h"

enum { PRIVATE_MODE = S_IRUSR | S_IWUSR, SUFFIX_ROOM = 24 };

const char *directory_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_slice(arena, path, (size_t)(slash - path) + 1) : "./";
}

bool is_file_at(int fd, const char *path)
{
    struct stat opened;
    struct stat named;
    return path && fstat(fd, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* Makes the file under the first free name: as a link to original, or if that is NULL, with mode.
 */
static bool take_name(struct side_file *side, const char *path, const char *suffix,
                      const char *original, mode_t mode)
{
    const char *base = basename(path);
    const int stem = (int)((size_t)(base - path) + strnlen(base, NAME_MAX - SUFFIX_ROOM));
    for (unsigned number = 1;; number++) {
        char *name = NULL;
        const int length = number == 1 ? asprintf(&name, "%.*s.%s", stem, path, suffix)
                                       : asprintf(&name, "%.*s.%s.%u", stem, path, suffix, number);
        if (length < 0)
            return false;
        const int result = original ? link(original, name)
                                    : open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (result >= 0) {
            *side = (struct side_file){.fd = original ? -1 : result, .name = name};
            return true;
        }
        free(name);
        if (errno != EEXIST)
            return false;
    }
}

bool side_file_create(struct side_file *side, const char *path, const char *suffix,
                      const char *model)
{
    /* The kernel narrows a new file's mode by the umask, or by the directory's default ACL. */
    if (!take_name(side, path, suffix, NULL, model ? PRIVATE_MODE : DEFFILEMODE))
        return false;
    side->is_beside = true;
    if (model)
        permissions_copy(model, side->fd);
    return true;
}

bool side_file_create_elsewhere(struct side_file *side, const char *path, const char *suffix)
{
    SCOPED_ARENA arena = {0};
    const char *stem =
        arena_printf(&arena, "%s/%s", environment_temporary_directory(), basename(path));
    if (!arena.failed && take_name(side, stem, suffix, NULL, PRIVATE_MODE))
        return true;
    *side = (struct side_file){.fd = memfd_create("ctrstat-report", MFD_CLOEXEC)};
    return side->fd >= 0;
}

bool side_file_link(struct side_file *side, const char *path, const char *suffix)
{
    return take_name(side, path, suffix, path, 0);
}

void side_file_close(struct side_file *side)
{
    char *const name = side->name; /* a signal handler may read side->name at any time */
    descriptor_close(&side->fd);
    *side = NO_SIDE_FILE;
    free(name);
}

void side_file_remove(struct side_file *side)
{
    const int cause = errno;
    if (side->fd < 0 ? side->name != NULL : is_file_at(side->fd, side->name))
        unlink(side->name);
    side_file_close(side);
    errno = cause;
}

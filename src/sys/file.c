#include "sys/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* Buffers here are small: on the launch path, each page of stack that is touched costs a fault. */

/* If memory runs out this returns "", which names no file. */
static const char *path_under(struct arena *scratch, const char *root, const char *path)
{
    return *root ? arena_printf(scratch, "%s%s", root, path) : path;
}

static int open_under(const char *root, const char *path, int flags)
{
    SCOPED_ARENA scratch = {0};
    return open(path_under(&scratch, root, path), flags | O_CLOEXEC | O_NONBLOCK);
}

static void close_keeping_errno(int fd)
{
    const int cause = errno;
    close(fd);
    errno = cause;
}

const char *sys_read(struct arena *arena, const char *root, const char *path)
{
    enum { SMALL_FILE = 256, MAX_SIZE = 64 * 1024 };
    const int fd = open_under(root, path, O_RDONLY);
    if (fd < 0)
        return NULL;
    char start[SMALL_FILE];
    char *text = start;
    ssize_t length = read(fd, start, SMALL_FILE);
    if (length == SMALL_FILE && (text = malloc(MAX_SIZE))) {
        memcpy(text, start, SMALL_FILE);
        for (ssize_t more = 0; (more = read(fd, text + length, (size_t)(MAX_SIZE - length))) > 0;)
            length += more;
    }
    close_keeping_errno(fd);
    if (!text)
        arena_fail(arena);
    const char *result = length < 0 || !text ? NULL : text_trim(arena, text, (size_t)length);
    if (text != start)
        free(text);
    return result;
}

const char *sys_read_start(struct arena *arena, const char *root, const char *path)
{
    enum { SIZE = 2048 };
    char *text = NEW(arena, char, SIZE + 1);
    const int fd = text ? open_under(root, path, O_RDONLY) : -1;
    if (fd < 0)
        return NULL;
    const ssize_t length = read(fd, text, SIZE);
    close_keeping_errno(fd);
    return length < 0 ? NULL : text;
}

long sys_read_long(const char *root, const char *path, long fallback)
{
    char text[32] = "";
    char *end = NULL;
    const int fd = open_under(root, path, O_RDONLY);
    if (fd < 0)
        return fallback;
    const ssize_t length = read(fd, text, sizeof text - 1);
    close_keeping_errno(fd);
    if (length < 0)
        return fallback;
    const long value = strtol(text, &end, 10);
    if (end != text && !*skip_space(end))
        return value;
    errno = EINVAL;
    return fallback;
}

bool sys_exists(const char *root, const char *path)
{
    SCOPED_ARENA scratch = {0};
    struct stat status;
    return stat(path_under(&scratch, root, path), &status) == 0;
}

int sys_open_regular(const char *path, struct stat *status)
{
    /* The type is asked for first, because merely opening a device can act on it. */
    if (stat(path, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = EINVAL;
        return -1;
    }
    const int fd = open_under("", path, O_RDONLY | O_NOCTTY);
    if (fd < 0 || fstat(fd, status) == 0)
        return fd;
    close_keeping_errno(fd);
    return -1;
}

/* Adds the names in a buffer that getdents64() has filled. */
static void add_entries(struct arena *arena, const void *entries, ssize_t length,
                        bool only_directories, string_list *names)
{
    for (const char *at = entries; at - (const char *)entries < length;) {
        const struct dirent64 *entry = (const void *)at;
        const bool is_subdirectory = entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
                                     strcmp(entry->d_name, "..") != 0;
        if (only_directories ? is_subdirectory : entry->d_name[0] != '.')
            APPEND(arena, *names, arena_copy(arena, entry->d_name));
        at += entry->d_reclen;
    }
}

static bool list_entries(struct arena *arena, const char *root, const char *path,
                         bool only_directories, string_list *names)
{
    *names = (string_list){0};
    const int fd = open_under(root, path, O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return false;
    struct dirent64 buffer[4];
    for (ssize_t length = 0; (length = getdents64(fd, buffer, sizeof buffer)) > 0;)
        add_entries(arena, buffer, length, only_directories, names);
    close(fd);
    return true;
}

bool sys_list(struct arena *arena, const char *root, const char *path, string_list *names)
{
    if (!list_entries(arena, root, path, false, names))
        return false;
    SORT(*names, list_natural_order);
    return true;
}

string_list sys_list_directories(struct arena *arena, const char *root, const char *path)
{
    string_list names;
    list_entries(arena, root, path, true, &names);
    return names;
}

/*
 * The directory's link count gives the number of threads, so that one getdents64() call can return
 * them all. A second call would continue by position, and skip one living thread for each thread
 * that had ended in between.
 */
string_list sys_list_tasks(struct arena *arena, const char *path, bool from_last)
{
    enum { ENTRY_SIZE = 32, ROOM_FOR_NEW_THREADS = 256 };
    string_list names = {0};
    struct stat status;
    const int fd = open_under("", path, O_RDONLY);
    if (fd < 0)
        return names;
    if (fstat(fd, &status) == 0 &&
        (!from_last || lseek(fd, (off_t)status.st_nlink - 1, SEEK_SET) > 0)) {
        const size_t size = from_last ? sizeof(struct dirent64)
                                      : (status.st_nlink + ROOM_FOR_NEW_THREADS) * ENTRY_SIZE;
        void *buffer = arena_alloc(arena, size, 1);
        const ssize_t length = buffer ? getdents64(fd, buffer, size) : 0;
        add_entries(arena, buffer, length, true, &names);
    }
    close(fd);
    return names;
}

const char *sys_read_text(struct arena *arena, const char *path, size_t limit, struct error *error)
{
    struct stat status;
    FILE *file = fopen(path, "re");
    size_t room = limit + 1; /* pages that are not read into cost nothing */
    if (file && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size)
        room = MIN(room, (size_t)status.st_size);
    char *text = file ? malloc(room) : NULL;
    const size_t length = text ? fread(text, 1, room, file) : 0;
    const char *result = NULL;
    if (!text || ferror(file))
        (void)fail(error, errno == ENOMEM ? ERROR_MEMORY : ERROR_INVALID, "cannot read '%s': %s",
                   path, strerror(errno));
    else if (length > limit)
        (void)fail(error, ERROR_INVALID, "'%s' is larger than the limit of %zu MiB", path,
                   limit >> 20);
    else if (memchr(text, '\0', length))
        (void)fail(error, ERROR_INVALID,
                   "'%s' is not UTF-8 text: it has zero bytes, as UTF-16 does. Save it as UTF-8",
                   path);
    else
        result = skip_bom(arena_slice(arena, text, length));
    free(text);
    if (file)
        (void)fclose(file);
    return result && arena_ok(arena, error) ? result : NULL;
}

mount_list sys_mounts(struct arena *arena, const char *root, const char *type)
{
    mount_list mounts = {0};
    FILE *table = setmntent(path_under(arena, root, "/proc/self/mounts"), "re");
    if (!table)
        return mounts;
    for (const struct mntent *entry; (entry = getmntent(table));)
        if (text_starts_with_nocase(entry->mnt_type, type))
            APPEND(arena, mounts,
                   (struct mount){arena_copy(arena, entry->mnt_dir),
                                  arena_copy(arena, entry->mnt_type),
                                  text_split(arena, entry->mnt_opts, ",")});
    endmntent(table);
    return mounts;
}

bool sys_search_file(struct arena *arena, int fd, const struct file_search *search)
{
    enum { CHUNK_BYTES = 128 << 10 };
    SCOPED_ARENA scratch = {0};
    unsigned char *chunk = NEW(&scratch, unsigned char, CHUNK_BYTES);
    arena->failed |= scratch.failed;
    for (off_t at = search->start; chunk && at < search->end;
         at += (off_t)(CHUNK_BYTES - search->overlap)) {
        const ssize_t size = pread(fd, chunk, (size_t)MIN(CHUNK_BYTES, search->end - at), at);
        if (size <= 0)
            break;
        if (search->matches(search->wanted, chunk, (size_t)size))
            return true;
    }
    return false;
}

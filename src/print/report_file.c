#include "print/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "print/descriptor.h"
#include "print/permissions.h"

/* Bytes to write: length of them from text or, if that is NULL, from the offset start in fd. */
struct source {
    const char *text;
    int fd;
    off_t start, length;
};

static struct file_stamp stamp_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? file_stamp_of(&status) : (struct file_stamp){0};
}

void report_file_init(struct report_file *file, struct arena *arena)
{
    char directory[PATH_MAX];
    file->current = file->older = file->displaced = file->backup = NO_SIDE_FILE;
    file->replaceable = stamp_at(file->path);
    if (*file->path != '/' && getcwd(directory, sizeof directory))
        file->absolute_path = arena_printf(arena, "%s/%s", directory, file->path);
}

static off_t size_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static struct source source_of_file(int fd, off_t start)
{
    return (struct source){.fd = fd, .start = start, .length = lseek(fd, 0, SEEK_END) - start};
}

static bool write_source(int fd, struct source source)
{
    if (source.text)
        return descriptor_write(fd, source.text, (size_t)source.length);
    return descriptor_copy(fd, source.fd, source.start, source.start + source.length);
}

/*
 * Appenders take turns by locking one agreed byte. Another program's lock on the whole file is not
 * waited for, since its holder may be waiting for us. Some file systems have no locks.
 */
static void set_append_lock(int fd, short type)
{
    const int cause = errno;
    const struct flock lock = {.l_type = type, .l_start = INT32_MAX - 1, .l_len = 1};
    struct flock holder = lock;
    const bool is_foreign = type != F_UNLCK && fcntl(fd, F_OFD_GETLK, &holder) == 0 &&
                            holder.l_type != F_UNLCK && holder.l_start != lock.l_start;
    if (!is_foreign)
        fcntl(fd, F_OFD_SETLKW, &lock);
    errno = cause;
}

/* Returns the offset that the source went to, or -1 after cutting the file back to what it was. */
static off_t write_at_end(const struct report_file *file, int fd, struct source source)
{
    if (file->append)
        set_append_lock(fd, F_WRLCK);
    const off_t size = lseek(fd, 0, SEEK_END);
    const size_t header_length = size == 0 && file->header ? strlen(file->header) : 0;
    const bool written =
        size >= 0 && descriptor_write(fd, file->header, header_length) && write_source(fd, source);
    const int cause = errno;
    if (!written && size >= 0)
        (void)!ftruncate(fd, size);
    if (file->append)
        set_append_lock(fd, F_UNLCK);
    errno = cause;
    return written ? size + (off_t)header_length : -1;
}

/* The file is opened to be read too if it may be, so that it can be copied if it is deleted. */
static int open_in_place(const struct report_file *file)
{
    const int flags = O_CLOEXEC | O_NOCTTY | (file->append ? O_APPEND : 0) |
                      (file->append && size_at(file->path) >= 0 ? 0 : O_CREAT);
    const int fd = open(file->path, O_RDWR | flags, DEFFILEMODE);
    return fd < 0 && errno == EACCES ? open(file->path, O_WRONLY | flags, DEFFILEMODE) : fd;
}

static const char *existing_path(const struct report_file *file)
{
    return size_at(file->path) >= 0 ? file->path : NULL;
}

static bool create_side_file(const struct report_file *file, struct side_file *side,
                             const char *suffix)
{
    return side_file_create(side, file->path, suffix, existing_path(file)) ||
           side_file_create_elsewhere(side, file->path, suffix);
}

static void mark_installed(struct report_file *file, int fd)
{
    side_file_remove(&file->current);
    file->current = (struct side_file){.fd = fd, .is_beside = true};
    file->is_installed = true;
}

/* Makes sure that the text is in a FILE.partial beside the file, which can be renamed. */
static bool bring_beside(struct report_file *file)
{
    struct side_file *current = &file->current;
    if (current->is_beside && is_file_at(current->fd, current->name))
        return true;
    char deleted[32];
    (void)snprintf(deleted, sizeof deleted, "/proc/self/fd/%d", current->fd);
    const char *model = existing_path(file);
    if (!model && current->is_beside)
        model = deleted;
    struct side_file copy = NO_SIDE_FILE;
    if (!side_file_create(&copy, file->path, "partial", model))
        return false;
    if (!write_source(copy.fd, source_of_file(current->fd, 0))) {
        side_file_remove(&copy);
        return false;
    }
    side_file_remove(current);
    *current = copy;
    file->is_installed = false;
    return true;
}

/* A network file system reports a failed write when any descriptor of the file is closed. */
static bool writes_succeeded(int fd)
{
    const int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return duplicate < 0 || close(duplicate) == 0;
}

/*
 * This cannot replace a mount point, or a file whose owner, group or ACL we may not give to
 * another. A live file that starts empty is not replaced either, as someone may have it open to
 * follow it.
 */
static bool install_by_rename(struct report_file *file, bool is_early)
{
    const off_t older_size = size_at(file->path);
    if ((is_early && older_size == 0) || !bring_beside(file))
        return false;
    if (older_size >= 0 && !permissions_copy(file->path, file->current.fd))
        return false;
    const bool links_older = is_early && older_size > 0;
    if (links_older && !side_file_link(&file->older, file->path, "old"))
        return false;
    if (rename(file->current.name, file->path) != 0) {
        if (links_older)
            side_file_remove(&file->older);
        return false;
    }
    const int fd = file->current.fd;
    file->current.fd = -1;
    side_file_close(&file->current);
    mark_installed(file, fd);
    return true;
}

/* A file that we may write but not read cannot be kept. */
static bool copy_aside(const struct report_file *file, struct side_file *side)
{
    int from = open(file->path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return true;
    const bool copied =
        create_side_file(file, side, "old") && write_source(side->fd, source_of_file(from, 0));
    if (!copied)
        side_file_remove(side);
    descriptor_close(&from);
    return copied;
}

/* Room is reserved first, so that a full disk leaves the older text as it was. */
static bool overwrite(int fd, struct source source)
{
    if (source.length && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, source.length) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return false;
    return write_source(fd, source) && ftruncate(fd, source.length) == 0;
}

static bool install_by_copy(struct report_file *file, bool is_early)
{
    if (is_early && !file->append && size_at(file->path) > 0 && !copy_aside(file, &file->older))
        return false;
    int fd = open_in_place(file);
    if (fd < 0)
        return false;
    const struct source source = source_of_file(file->current.fd, file->start);
    off_t start = 0;
    if (file->append)
        start = write_at_end(file, fd, source);
    else if (!overwrite(fd, source))
        start = -1;
    if (start < 0 || !writes_succeeded(fd)) {
        descriptor_close(&fd);
        return false;
    }
    file->start = start;
    mark_installed(file, fd);
    return true;
}

/* Keeps what another program, such as the command, has written at the path since we began. */
static bool spare_foreign_text(struct report_file *file)
{
    const struct file_stamp found = stamp_at(file->path);
    if (file->append || !found.size || file_stamps_match(&found, &file->replaceable))
        return true;
    side_file_close(&file->displaced);
    return copy_aside(file, &file->displaced);
}

/* Puts the text so far at the file's path. is_early says that more will follow. */
static bool install(struct report_file *file, bool is_early)
{
    if (!writes_succeeded(file->current.fd))
        return false;
    if (file->is_installed && is_file_at(file->current.fd, file->path))
        return true;
    return spare_foreign_text(file) && ((!file->append && install_by_rename(file, is_early)) ||
                                        install_by_copy(file, is_early));
}

/* The header is kept apart, since only the holder of the lock can tell whether it is needed. */
static bool take_header(struct report_file *file, struct source *source)
{
    const char *newline = memchr(source->text, '\n', (size_t)source->length);
    if (!file->append || !file->has_header || !newline)
        return true;
    const size_t length = (size_t)(newline + 1 - source->text);
    free(file->header);
    file->header = strndup(source->text, length);
    source->text += length;
    source->length -= (off_t)length;
    return file->header != NULL;
}

/* Text that is appended at once needs no FILE.partial, unless the directory is gone for now. */
static bool open_current(struct report_file *file, bool is_last)
{
    const int fd = file->append && (file->is_live || is_last) ? open_in_place(file) : -1;
    if (fd < 0)
        return create_side_file(file, &file->current, "partial");
    mark_installed(file, fd);
    return true;
}

static bool write_text(struct report_file *file, const char *text, size_t length, bool is_last)
{
    struct source source = {.text = text, .length = (off_t)length};
    if (file->current.fd >= 0)
        return write_at_end(file, file->current.fd, source) >= 0;
    if (!take_header(file, &source) || !open_current(file, is_last))
        return false;
    file->start = write_at_end(file, file->current.fd, source);
    if (file->start < 0)
        report_file_discard(file);
    return file->start >= 0;
}

/*
 * A file that the command deletes comes back only at the end. Any sooner, it could make the
 * command's own "rm -r" fail. Until then a copy elsewhere is kept up, for the case of SIGKILL.
 */
static void back_up_if_deleted(struct report_file *file)
{
    struct stat status;
    if (fstat(file->current.fd, &status) != 0 || status.st_nlink > 0)
        return;
    if (file->backup.fd >= 0 || side_file_create_elsewhere(&file->backup, file->path, "partial"))
        write_source(file->backup.fd,
                     source_of_file(file->current.fd, lseek(file->backup.fd, 0, SEEK_END)));
}

bool report_file_add(struct report_file *file, const char *text, size_t length)
{
    if (!length)
        return true;
    if (!write_text(file, text, length, false))
        return false;
    back_up_if_deleted(file);
    return !file->is_live || file->is_installed || install(file, true) || errno == ENOENT;
}

bool report_file_finish(struct report_file *file, const char *text, size_t length)
{
    if (!write_text(file, text, length, true) || !install(file, false))
        return false;
    side_file_remove(&file->older);
    report_file_discard(file);
    file->replaceable = stamp_at(file->path);
    return true;
}

void report_file_restore_directory(struct report_file *file)
{
    SCOPED_ARENA arena = {0};
    char directory[PATH_MAX];
    if (access(directory_of(&arena, file->path), F_OK) == 0 && getcwd(directory, sizeof directory))
        return;
    if (file->absolute_path && !getcwd(directory, sizeof directory) && errno == ENOENT)
        file->path = file->absolute_path; /* the working directory itself was deleted */
    for (const char *slash = file->path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_slice(&arena, file->path, (size_t)(slash - file->path)), ACCESSPERMS);
}

void report_file_discard(struct report_file *file)
{
    side_file_remove(&file->current);
    side_file_remove(&file->backup);
    file->is_installed = false;
}

void report_file_close(struct report_file *file)
{
    side_file_close(&file->current);
    side_file_close(&file->older);
    side_file_close(&file->displaced);
    side_file_close(&file->backup);
    free(file->header);
    file->header = NULL;
}

#include "print/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static bool cannot_write(const struct output *output, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot write to %s: %s", output->name, strerror(errno));
}

static const char *directory_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_slice(arena, path, (size_t)(slash - path) + 1) : "./";
}

/* Returns the final target of symlinks, which need not exist, or NULL for an open descriptor. */
static const char *follow_links(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    for (int depth = 0; depth < 40; depth++) {
        if (text_starts_with_nocase(path, "/dev/fd/") || text_starts_with_nocase(path, "/proc/"))
            return NULL;
        const ssize_t length = readlink(path, target, sizeof target);
        if (length < 0)
            break;
        path = arena_printf(arena, "%s%.*s", *target == '/' ? "" : directory_of(arena, path),
                            (int)length, target);
    }
    return path;
}

static bool open_file(struct output *output, const char *path, int flags)
{
    output->fd = open(path, flags | O_WRONLY | O_CLOEXEC | O_NOCTTY, 0666);
    output->owns_fd = output->fd >= 0;
    return output->owns_fd;
}

static bool open_path(struct output *output, struct arena *arena, const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return false;
    const char *file = follow_links(arena, path);
    output->writer.continues = exists && output->append && status.st_size > 0;
    if (!file || (exists && (output->append || !S_ISREG(status.st_mode))))
        return open_file(output, path, O_APPEND);
    output->replaces = file;
    return faccessat(AT_FDCWD, exists ? file : directory_of(arena, file), W_OK, AT_EACCESS) == 0;
}

static bool check_descriptor(int fd)
{
    const int flags = fcntl(fd, F_GETFL);
    errno = EBADF;
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && text_equal_nocase(terminal, "dumb"));
}

static const char *descriptor_name(struct arena *arena, int fd)
{
    if (fd == STDOUT_FILENO)
        return "standard output";
    return fd == STDERR_FILENO ? "standard error" : arena_printf(arena, "descriptor %d", fd);
}

bool output_open(struct output *output, struct arena *arena, struct destination destination,
                 struct error *error)
{
    if (destination.path && strcmp(destination.path, "-") == 0)
        destination = (struct destination){.fd = STDOUT_FILENO};
    const int fd = destination.path ? -1 : destination.fd;
    *output = (struct output){.fd = fd, .append = destination.append, .whole = destination.whole};
    bool writable;
    if (destination.path) {
        output->name = arena_printf(arena, "'%s'", destination.path);
        writable = open_path(output, arena, destination.path);
    } else {
        output->name = descriptor_name(arena, fd);
        /* With standard error closed, the command still runs as it would have without us. */
        writable = fd == STDERR_FILENO || check_descriptor(fd);
    }
    if (!writable)
        return cannot_write(output, error);
    output->writer.terminal = output->fd >= 0 && isatty(output->fd);
    output->writer.colour = output->writer.terminal && wants_colour();
    output->writer.is_rewritten = output->replaces && !output->append && !output->whole;
    output->writer.stream = &output->stream;
    output->writer.arena = &output->text_arena;
    output->writer.file = open_memstream(&output->text, &output->length);
    return output->writer.file ? arena_ok(arena, error) : fail_memory(error);
}

static bool write_all(int fd, const char *text, size_t length)
{
    while (length) {
        const ssize_t written = write(fd, text, length);
        if (written >= 0) {
            text += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) { /* someone who shares the descriptor made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool open_in_place(struct output *output)
{
    return open_file(output, output->replaces, O_CREAT | (output->append ? O_APPEND : O_TRUNC));
}

static void copy_permissions(const char *from, int to)
{
    struct stat old;
    if (stat(from, &old) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        old = (struct stat){.st_mode = 0666 & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
    }
    /* Only root can give a file away; anyone else still keeps the group if they can. */
    if (fchown(to, old.st_uid, old.st_gid) != 0)
        (void)!fchown(to, (uid_t)-1, old.st_gid);
    fchmod(to, old.st_mode & 0777);
}

void output_abandon(const struct output *output)
{
    if (output->temporary)
        unlink(output->temporary);
}

static void drop_temporary(struct output *output, bool remove)
{
    const int cause = errno;
    char *const name = output->temporary;
    if (remove)
        output_abandon(output);
    output->temporary = NULL;
    free(name);
    errno = cause;
}

static bool open_temporary(struct output *output)
{
    output->temporary = strdup(arena_printf(output->writer.arena, "%s.ctrstat-XXXXXX",
                                            directory_of(output->writer.arena, output->replaces)));
    output->fd = output->temporary ? mkostemp(output->temporary, O_CLOEXEC) : -1;
    output->owns_fd = output->fd >= 0;
    if (output->owns_fd) {
        copy_permissions(output->replaces, output->fd);
        return true;
    }
    drop_temporary(output, false);
    /* A file may be writable in a directory that is not. */
    return (errno == EACCES || errno == EROFS) && open_in_place(output);
}

static bool close_file(struct output *output)
{
    const int fd = output->fd;
    output->fd = -1;
    output->owns_fd = false;
    return close(fd) == 0;
}

static bool copy_in_place(struct output *output)
{
    const int from = open(output->temporary, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    ssize_t sent = open_in_place(output) ? 1 : -1;
    while (sent > 0)
        sent = sendfile(output->fd, from, NULL, INT_MAX);
    close(from);
    return sent == 0 && close_file(output);
}

static bool replace_file(struct output *output)
{
    const bool whole = close_file(output);
    const bool renamed = whole && rename(output->temporary, output->replaces) == 0;
    /* rename() can't replace a mount point, or another user's file in a sticky directory. */
    bool replaced = renamed;
    if (whole && !renamed && (errno == EBUSY || errno == EPERM))
        replaced = copy_in_place(output);
    drop_temporary(output, !renamed);
    return replaced;
}

static bool send_text(struct output *output, bool whole, struct error *error)
{
    FILE *file = output->writer.file;
    if (fflush(file) != 0 || ferror(file) || output->text_arena.failed ||
        output->stream.arena.failed)
        return fail_memory(error);
    bool is_open = output->fd >= 0;
    if (!is_open)
        is_open = whole && !output->append ? open_temporary(output) : open_in_place(output);
    if (!is_open || !write_all(output->fd, output->text, output->length))
        return cannot_write(output, error);
    rewind(file);
    arena_free(&output->text_arena);
    return true;
}

bool output_flush(struct output *output, struct error *error)
{
    return send_text(output, output->whole, error);
}

bool output_deliver(struct output *output, struct error *error)
{
    if (!send_text(output, true, error))
        return false;
    if (!output->replaces)
        return true;
    const bool delivered = output->temporary ? replace_file(output) : close_file(output);
    return delivered || cannot_write(output, error);
}

void output_close(struct output *output)
{
    if (output->writer.file)
        (void)fclose(output->writer.file);
    if (output->owns_fd)
        close(output->fd);
    drop_temporary(output, true);
    free(output->text);
    arena_free(&output->text_arena);
    arena_free(&output->stream.arena);
    *output = (struct output){0};
}

#include "print/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "print/descriptor.h"
#include "print/message.h"
#include "print/spool.h"

static bool cannot_write(const struct output *output, struct error *error)
{
    const struct report_file *file = &output->file;
    (void)fail(error, ERROR_SYSTEM, "cannot write to %s: %s", output->name, strerror(errno));
    if (output->keeps_partial && is_file_at(file->current.fd, file->current.name))
        error_hint(error, "the intervals so far are in '%s'", file->current.name);
    else if (file->older.name && access(file->older.name, F_OK) == 0)
        error_hint(error, "it holds the intervals so far, and the older report is in '%s'",
                   file->older.name);
    return false;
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

static bool open_path(struct output *output, struct arena *arena, struct destination destination)
{
    const char *path = destination.path;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return false;
    const char *target = follow_links(arena, path);
    const bool has_text = exists && status.st_size > 0;
    if (!target || (exists && !S_ISREG(status.st_mode))) {
        output->writer.continues = destination.append && has_text;
        output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
        output->owns_fd = output->fd >= 0;
        return output->owns_fd;
    }
    /* Others may append before a whole report is delivered. The file itself drops a header. */
    output->writer.continues =
        destination.append && !destination.has_header && (has_text || destination.whole);
    output->writer.is_rewritten = !destination.append && !destination.whole;
    output->file = (struct report_file){.path = target,
                                        .append = destination.append,
                                        .is_live = !destination.whole,
                                        .has_header = destination.has_header};
    report_file_init(&output->file, arena);
    return faccessat(AT_FDCWD, exists ? target : directory_of(arena, target), W_OK, AT_EACCESS) ==
           0;
}

static bool can_block(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(fd));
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
    if (destination.path && strcmp(destination.path, "-") == 0) {
        destination.path = NULL;
        destination.fd = STDOUT_FILENO;
    }
    const int fd = destination.path ? -1 : destination.fd;
    *output = (struct output){.fd = fd, .is_measuring = destination.is_measuring};
    bool writable;
    if (destination.path) {
        output->name = arena_printf(arena, "'%s'", destination.path);
        writable = open_path(output, arena, destination);
    } else {
        output->name = descriptor_name(arena, fd);
        /* With standard error closed, the command still runs as it would have without us. */
        writable = fd == STDERR_FILENO || check_descriptor(fd);
    }
    if (!writable)
        return cannot_write(output, error);
    if (destination.is_measuring && can_block(output->fd)) {
        output->spool = spool_start(output->fd);
        if (!output->spool)
            return fail(error, ERROR_SYSTEM, "cannot start a thread to write to %s: %s",
                        output->name, strerror(errno));
    }
    output->writer.terminal = output->fd >= 0 && isatty(output->fd);
    output->writer.colour = output->writer.terminal && wants_colour();
    output->writer.stream = &output->stream;
    output->writer.arena = &output->text_arena;
    output->writer.file = open_memstream(&output->text, &output->length);
    return output->writer.file ? arena_ok(arena, error) : fail_memory(error);
}

static bool finish_spool(struct output *output)
{
    struct spool *spool = output->spool;
    output->spool = NULL;
    return !spool || spool_finish(spool);
}

static bool send_more(struct output *output)
{
    if (output->spool)
        return spool_add(output->spool, output->text, output->length);
    if (!output->file.path)
        return descriptor_write(output->fd, output->text, output->length);
    output->keeps_partial |= output->is_measuring && output->length;
    return report_file_add(&output->file, output->text, output->length);
}

/* If the command has removed the directory for now, a later text makes up for this one. */
static bool send_replacement(struct output *output)
{
    if (report_file_finish(&output->file, output->text, output->length))
        return true;
    report_file_discard(&output->file);
    return errno == ENOENT;
}

static bool send_last(struct output *output)
{
    if (!output->file.path)
        return finish_spool(output) && descriptor_write(output->fd, output->text, output->length);
    report_file_restore_directory(&output->file);
    return report_file_finish(&output->file, output->text, output->length);
}

static bool send_text(struct output *output, bool (*send)(struct output *), struct error *error)
{
    FILE *file = output->writer.file;
    if (fflush(file) != 0 || ferror(file) || output->text_arena.failed ||
        output->stream.arena.failed)
        return fail_memory(error);
    if (!send(output))
        return cannot_write(output, error);
    rewind(file);
    arena_free(&output->text_arena);
    return true;
}

bool output_flush(struct output *output, struct error *error)
{
    return send_text(output, send_more, error);
}

bool output_rewrite(struct output *output, struct error *error)
{
    return send_text(output, send_replacement, error);
}

bool output_deliver(struct output *output, struct error *error)
{
    if (!send_text(output, send_last, error))
        return false;
    if (output->file.displaced.name)
        message_warning(
            program_invocation_short_name,
            arena_printf(&output->text_arena,
                         "another program wrote to %s meanwhile; its text is now in '%s'",
                         output->name, output->file.displaced.name));
    return true;
}

void output_abandon(const struct output *output)
{
    if (output->file.current.name)
        unlink(output->file.current.name);
}

void output_close(struct output *output)
{
    if (output->writer.file)
        (void)fclose(output->writer.file);
    finish_spool(output);
    if (output->owns_fd)
        close(output->fd);
    if (output->file.path && !output->keeps_partial)
        report_file_discard(&output->file);
    if (output->file.path)
        report_file_close(&output->file);
    free(output->text);
    arena_free(&output->text_arena);
    arena_free(&output->stream.arena);
    *output = (struct output){0};
}

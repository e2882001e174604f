#include "cmd/ctrstat_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "cmd/file_start.h"
#include "run/mpi_env.h"
#include "sys/file.h"

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && sys_is_same_file(&other, file);
}

static bool is_open_as(int fd, const struct stat *file)
{
    struct stat other;
    return fstat(fd, &other) == 0 && sys_is_same_file(&other, file);
}

/* Any word may be the program, since a wrapper such as env, taskset or mpirun may come first. */
static bool command_names_file(struct arena *arena, const struct run_request *how,
                               const struct stat *file)
{
    for (char *const *word = how->command; word && *word; word++) {
        if (is_same_file(*word, file))
            return true;
        if (strchr(*word, '/'))
            continue;
        const string_list candidates = environment_search_path(arena, &how->environment, *word);
        EACH (candidate, candidates)
            if (is_same_file(*candidate, file))
                return true;
    }
    return false;
}

/* Looks inside a word too, as in --input=FILE, -fFILE, @FILE or a shell's script. */
static bool mentions_file(struct arena *arena, const char *word, const struct stat *file)
{
    const char *equals = strchr(word, '=');
    const string_list pieces = text_split(arena, word, " \t\n=,:<>;|&()@'\"");
    return (equals && is_same_file(equals + 1, file)) ||
           FIND(piece, pieces,
                is_same_file(*piece, file) ||
                    (glob_matches("-[!-]?*", *piece) && is_same_file(*piece + 2, file)));
}

static bool command_uses_file(struct arena *arena, const struct run_request *how,
                              const struct stat *file)
{
    for (char *const *word = how->command; word && *word; word++)
        if (mentions_file(arena, *word, file))
            return true;
    return command_names_file(arena, how, file) ||
           (how->pre && mentions_file(arena, how->pre, file)) ||
           (how->post && mentions_file(arena, how->post, file)) ||
           FIND(variable, how->environment, mentions_file(arena, *variable, file));
}

static bool writes_to(const struct output *output, const struct stat *file)
{
    if (!output->name)
        return false;
    return output->file.path ? is_same_file(output->file.path, file) : is_open_as(output->fd, file);
}

/* Says how the run may read a regular file, or returns NULL. */
static const char *use_as_input(struct arena *arena, struct files_in_use in_use,
                                const struct stat *file)
{
    if (is_open_as(STDIN_FILENO, file))
        return "the command's standard input";
    if (FIND(path, in_use.what->definition_files, is_same_file(*path, file)))
        return "the file of --events-file";
    if (FIND(path, in_use.what->catalog_files, is_same_file(*path, file)))
        return "the file of --catalog";
    for (size_t i = 0; file->st_size && i < in_use.request_count; i++)
        if (command_uses_file(arena, &in_use.requests[i], file))
            return "a file that the command names";
    return NULL;
}

static bool is_program(struct arena *arena, struct files_in_use in_use, const struct stat *file)
{
    const bool is_executable = file->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    for (size_t i = 0; is_executable && i < in_use.request_count; i++)
        if (command_names_file(arena, &in_use.requests[i], file))
            return true;
    return false;
}

/* A word of the command may name an older report by chance, and that is there to be replaced. */
static bool spares_inputs(struct arena *arena, struct files_in_use in_use, const char *option,
                          const struct output *output, struct error *error)
{
    const char *path = output->file.path;
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return true;
    const char *use =
        output->file.append || !file.st_size ? NULL : use_as_input(arena, in_use, &file);
    if (use && file_start_is_report(file_start(arena, path)))
        use = NULL;
    if (is_program(arena, in_use, &file))
        use = "a program that the command runs";
    return !use ||
           fail(error, ERROR_INVALID, "%s %s would overwrite %s", option, output->name, use) ||
           with_hint(error, "give the report a name of its own");
}

/* The paths are those of no symbolic link, and their files need not exist. */
static bool is_same_entry(struct arena *arena, const char *a, const char *b)
{
    struct stat directory;
    return a && b && strcmp(basename(a), basename(b)) == 0 &&
           stat(directory_of(arena, a), &directory) == 0 &&
           is_same_file(directory_of(arena, b), &directory);
}

bool report_files_check(struct arena *arena, struct files_in_use in_use, bool is_quiet,
                        struct error *error)
{
    const struct report_file *shown = &in_use.shown->file;
    if (is_same_entry(arena, shown->path, in_use.saved->file.path))
        return fail(error, ERROR_INVALID, "-o and --save name the same file, %s",
                    in_use.saved->name);
    struct stat older;
    if (is_quiet && shown->path && !shown->append && stat(shown->path, &older) == 0 &&
        older.st_size)
        return fail(error, ERROR_INVALID, "-o %s would be emptied, as --quiet prints no report",
                    in_use.shown->name) ||
               with_hint(error, "--save FILE writes a report also with --quiet");
    return spares_inputs(arena, in_use, "-o", in_use.shown, error) &&
           spares_inputs(arena, in_use, "--save", in_use.saved, error);
}

/* Returns our standard output or error if that is the file; or -1. */
static int own_stream(const struct stat *file)
{
    if (is_open_as(STDOUT_FILENO, file))
        return STDOUT_FILENO;
    return is_open_as(STDERR_FILENO, file) ? STDERR_FILENO : -1;
}

struct destination destination_sharing_stream(struct destination destination)
{
    struct stat file;
    if (!destination.path || destination.append || strcmp(destination.path, "-") == 0 ||
        stat(destination.path, &file) != 0 || !S_ISREG(file.st_mode) || own_stream(&file) < 0)
        return destination;
    destination.path = NULL;
    destination.fd = own_stream(&file);
    return destination;
}

static bool names_pipe_to_read(const char *word)
{
    const char *name = strstr(word, "/dev/fd/");
    uint64_t fd = 0;
    struct stat file;
    return name && parse_number(name + strlen("/dev/fd/"), &fd) && fd > STDERR_FILENO &&
           fd <= INT_MAX && fstat((int)fd, &file) == 0 && S_ISFIFO(file.st_mode) &&
           (fcntl((int)fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

bool command_pipes_check(struct files_in_use in_use, struct error *error)
{
    for (size_t i = 0; i < in_use.request_count; i++)
        for (char *const *word = in_use.requests[i].command; word && *word; word++)
            if (names_pipe_to_read(*word))
                return fail(error, ERROR_INVALID,
                            "the command is run more than once, and the first run would empty the "
                            "pipe %s",
                            strstr(*word, "/dev/fd/")) ||
                       with_hint(error, "save what it holds in a file, or pipe it to standard "
                                        "input, which is replayed");
    return true;
}

static bool cannot_write(const char *path, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "--command-output: cannot write to '%s': %s", path,
                strerror(errno));
}

/* Makes fd, which is open on the path, ready for the command. */
static bool claim(struct arena *arena, int fd, struct source_location name, const char *path,
                  struct files_in_use in_use, struct error *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return cannot_write(path, error);
    if (!S_ISREG(file.st_mode))
        return true;
    /* With one offset for both, the command and ctrstat never write over each other. */
    const int stream = own_stream(&file);
    if (stream >= 0)
        return dup3(stream, fd, O_CLOEXEC) >= 0 || cannot_write(path, error);
    const bool is_report = writes_to(in_use.shown, &file) || writes_to(in_use.saved, &file);
    const char *use = is_report ? "the report" : use_as_input(arena, in_use, &file);
    if (use)
        return fail(error, ERROR_INVALID, "--command-output '%s' would overwrite %s", path, use) ||
               with_hint(error, "give the command's output a name of its own");
    return mpi_env_check_name(name, error) && (ftruncate(fd, 0) == 0 || cannot_write(path, error));
}

int command_output_open(struct arena *arena, const char *name, struct files_in_use in_use,
                        struct error *error)
{
    const struct source_location location = {"--command-output", name, 0};
    const char *path =
        text_equal_nocase(name, "null") ? "/dev/null" : mpi_env_expand_name(arena, location, error);
    if (!path)
        return -1;
    struct stat link;
    const bool is_new = lstat(path, &link) != 0;
    const int fd =
        strcmp(name, "-") == 0
            ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
            : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, DEFFILEMODE);
    if (fd < 0) {
        cannot_write(path, error);
        return -1;
    }
    if (claim(arena, fd, location, path, in_use, error))
        return fd;
    if (is_new)
        unlink(path);
    close(fd);
    return -1;
}

struct timespec replaced_report_time(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size ? file.st_mtim : (struct timespec){0};
}

/* A file that the shell has just created was last modified at its birth. */
struct timespec truncated_report_time(int fd)
{
    struct statx file;
    if (!mpi_env_read().rank_info.has_rank ||
        statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &file) != 0 ||
        !S_ISREG(file.stx_mode) || file.stx_size || !(file.stx_mask & STATX_BTIME))
        return (struct timespec){0};
    const struct statx_timestamp born = file.stx_btime;
    const bool is_new =
        born.tv_sec == file.stx_mtime.tv_sec && born.tv_nsec == file.stx_mtime.tv_nsec;
    return is_new ? (struct timespec){0} : (struct timespec){born.tv_sec, born.tv_nsec};
}

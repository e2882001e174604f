/* Under the name perf, ctrstat handles "perf stat" and hands all else to the real perf. */

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "cmd/ctrstat_options.h"

static char own_name[] = "ctrstat";
static char stat_word[] = "stat";

static bool is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

/*
 * Whether the path is this program, or a link to another ctrstat, which would hand the work back.
 */
static bool is_ctrstat(const char *path, const struct stat *file)
{
    char real[PATH_MAX];
    struct stat self;
    return (stat("/proc/self/exe", &self) == 0 && self.st_dev == file->st_dev &&
            self.st_ino == file->st_ino) ||
           (realpath(path, real) && is(basename(real), "ctrstat"));
}

/* A perf that is ahead of us on PATH is tried last, as it may be the wrapper that called us. */
static const char *find_real_perf(struct arena *arena)
{
    const char *ahead = NULL;
    bool is_past = false;
    const string_list candidates = environment_search_path(arena, "perf");
    EACH (candidate, candidates) {
        const char *path = *candidate;
        struct stat file;
        if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK) != 0)
            continue;
        if (is_ctrstat(path, &file))
            is_past = true;
        else if (is_past)
            return path;
        else if (!ahead)
            ahead = path;
    }
    return is_past ? NULL : ahead;
}

static _Noreturn void pass_on(char **argv)
{
    struct arena arena = {0};
    const char *path = find_real_perf(&arena);
    if (path) {
        execv(path, argv);
        argp_err_exit_status = EXIT_CANNOT_RUN;
        options_refuse("cannot run %s: %s", path, strerror(errno));
    }
    arena_free(&arena);
    if (is(argv[1], "--version") || is(argv[1], "-v") || is(argv[1], "version")) {
        /* Programs read the number to learn which output to expect. */
        exit(puts("perf version 6.1.ctrstat-" PACKAGE_VERSION) < 0 || fflush(stdout) != 0
                 ? EXIT_OWN_FAILURE
                 : 0);
    }
    argp_err_exit_status = EXIT_NOT_FOUND;
    options_refuse("this perf is a link to ctrstat, which does only 'perf stat' without record or "
                   "report, and there is no other perf after it on PATH");
}

/* How many words one of perf's own options takes, if it has no bearing on counting; else 0. */
static int idle_option_words(const char *word)
{
    if (is(word, "--debug") || is(word, "--buildid-dir"))
        return 2;
    return is(word, "--no-pager") || is(word, "--paginate") || is(word, "-p");
}

int perf_find_stat(int argc, char **argv)
{
    if (!is(program_invocation_short_name, "perf"))
        return 0;
    program_invocation_short_name = own_name; /* so that messages say who speaks */
    int at = 1;
    while (at < argc && idle_option_words(argv[at]))
        at += idle_option_words(argv[at]);
    if (at >= argc || !is(argv[at], "stat"))
        pass_on(argv);
    return at;
}

void perf_pass_on_recording(char *const *command, int stat, char **argv)
{
    const size_t length = command ? strlen(*command) : 0;
    if (length < strlen("rec") ||
        (strncmp(*command, "record", length) != 0 && strncmp(*command, "report", length) != 0))
        return;
    argv[stat] = stat_word; /* where argp's caller has put our name */
    pass_on(argv);
}

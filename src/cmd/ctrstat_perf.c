/* Under the name perf, ctrstat handles "perf stat" and hands all else to the real perf. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "cmd/ctrstat_options.h"
#include "sys/file.h"

static char own_name[] = "ctrstat";
static char stat_word[] = "stat";

static bool is_word(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

/* Whether the file is this program or another ctrstat, which would hand the work back to us. */
static bool is_ctrstat(const char *path, const struct stat *file)
{
    char real[PATH_MAX];
    struct stat self;
    return (stat("/proc/self/exe", &self) == 0 && sys_is_same_file(&self, file)) ||
           (realpath(path, real) && is_word(basename(real), "ctrstat"));
}

/*
 * Finds the first perf after our own link on PATH. One before the link may be a wrapper that called
 * us, so it is used only if the link is not on PATH.
 */
static const char *find_real_perf(struct arena *arena)
{
    const char *earlier = NULL;
    bool is_after_us = false;
    const string_list candidates = environment_search_path(arena, NULL, "perf");
    EACH (candidate, candidates) {
        const char *path = *candidate;
        struct stat file;
        if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || access(path, X_OK) != 0)
            continue;
        if (is_ctrstat(path, &file))
            is_after_us = true;
        else if (is_after_us)
            return path;
        else if (!earlier)
            earlier = path;
    }
    return is_after_us ? NULL : earlier;
}

/* Without a real perf, this answers a request for the version, and refuses all else. */
static _Noreturn void exec_real_perf(char **argv)
{
    struct arena arena = {0};
    const char *path = find_real_perf(&arena);
    if (path) {
        execv(path, argv);
        argp_err_exit_status = EXIT_CANNOT_RUN;
        options_refuse("cannot run %s: %s", path, strerror(errno));
    }
    arena_free(&arena);
    if (is_word(argv[1], "--version") || is_word(argv[1], "-v") || is_word(argv[1], "version")) {
        /* Programs read the number to learn which output to expect. */
        exit(puts("perf version 6.1.ctrstat-" PACKAGE_VERSION) < 0 || fflush(stdout) != 0
                 ? EXIT_OWN_FAILURE
                 : 0);
    }
    argp_err_exit_status = EXIT_NOT_FOUND;
    options_refuse("this perf is a link to ctrstat, which does only 'perf stat' without record or "
                   "report, and there is no other perf after it on PATH");
}

/* The number of words in an option of perf itself that can be ignored, or 0 for any other word. */
static int ignorable_words(const char *word)
{
    if (is_word(word, "--debug") || is_word(word, "--buildid-dir"))
        return 2;
    return is_word(word, "--no-pager") || is_word(word, "--paginate") || is_word(word, "-p");
}

int perf_find_stat(int argc, char **argv)
{
    if (!is_word(program_invocation_short_name, "perf"))
        return 0;
    program_invocation_short_name = own_name; /* so that nobody takes our messages for perf's */
    int at = 1;
    while (at < argc && ignorable_words(argv[at]))
        at += ignorable_words(argv[at]);
    if (at >= argc || !is_word(argv[at], "stat"))
        exec_real_perf(argv);
    return at;
}

bool perf_check_pmus(const event_list *events, struct error *error)
{
    EACH (event, *events)
        if (event->evsel.names_absent_pmu)
            return fail(error, ERROR_UNKNOWN, "cannot find the PMU of '%s'", event->name) ||
                   with_hint(error, "%s", event->evsel.status.reason);
    return true;
}

void perf_pass_on_recording(char *const *command, int stat, char **argv)
{
    /* perf takes "rec" and "rep" as abbreviations. */
    const size_t length = command ? strlen(*command) : 0;
    if (length < strlen("rec") ||
        (strncmp(*command, "record", length) != 0 && strncmp(*command, "report", length) != 0))
        return;
    argv[stat] = stat_word; /* options_parse() put our name there */
    exec_real_perf(argv);
}

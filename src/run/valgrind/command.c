/* Builds the command line and the environment that run a command under Callgrind. */
#include "run/valgrind/valgrind.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "sys/file.h"

/* Valgrind's defaults change with its version, the CPU and ~/.valgrindrc, so none is relied on. */
static const char fixed_options[] =
    "--tool=callgrind --command-line-only=yes --trace-children=yes --vgdb=no --fair-sched=try "
    "--max-threads=2000 "
    /* Callgrind is faster when it need not tidy its call graph, which is not used. */
    "--separate-recs=1 --skip-plt=no "
    /* Only a verbose log tells when the program itself stops or zeroes the counts. */
    "--verbose";

typedef ARRAY(char *) argument_list;

int valgrind_foresee_exec(struct arena *arena, const struct workload *workload)
{
    const char *path = environment_find_command(arena, &workload->variables, *workload->argv);
    if (!path)
        return errno;
    const char *start = sys_read(arena, "", path);
    if (!start || !text_starts_with_nocase(start, "#!"))
        return 0;
    start += 2 + strspn(start + 2, " \t");
    const size_t length = strcspn(start, " \t\n");
    /* The kernel does not search PATH for an interpreter. */
    const char *interpreter =
        arena_printf(arena, "%s%.*s", *start == '/' ? "" : "./", (int)length, start);
    return !length || environment_find_command(arena, NULL, interpreter) ? 0 : errno;
}

static bool check_loadable(struct arena *arena, const struct workload *workload,
                           struct error *error)
{
    const char *name = *workload->argv;
    const char *path = environment_find_command(arena, &workload->variables, name);
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return true;
    return (access(path, R_OK) == 0 && !(status.st_mode & (S_ISUID | S_ISGID))) ||
           fail(error, ERROR_CANNOT_RUN,
                "cannot simulate '%s': Valgrind can't run a setuid, setgid or unreadable program",
                name) ||
           with_hint(error, "name a plain copy of it");
}

static void add_word(struct arena *arena, argument_list *words, const char *word)
{
    char *copy = NEW(arena, char, strlen(word) + 1);
    if (copy)
        APPEND(arena, *words, memcpy(copy, word, strlen(word) + 1));
}

static void add_words(struct arena *arena, argument_list *words, string_list more)
{
    EACH (word, more)
        add_word(arena, words, *word);
}

/* Callgrind runs no model unless asked, but takes the shape of a cache as asking. */
static string_list model_options(struct arena *arena, sim_count_set needed)
{
    string_list options = {0};
    if (needed & SIM_BRANCH_COUNTS)
        APPEND(arena, options, "--branch-sim=yes");
    if (needed & SIM_CACHE_COUNTS) {
        APPEND(arena, options, "--cache-sim=yes");
        const string_list caches = text_split(arena, SIMULATED_CACHES, " ");
        EACH (cache, caches)
            APPEND(arena, options, arena_printf(arena, "--%s", *cache));
    }
    return options;
}

char *const *valgrind_command(const struct tmpdir *tmpdir, const struct workload *workload,
                              struct error *error)
{
    struct arena *arena = tmpdir->arena;
    const char *valgrind = environment_find_command(arena, NULL, "valgrind");
    if (!valgrind) {
        (void)fail(error, ERROR_SYSTEM, "--simulate needs Valgrind, and there is none on PATH");
        error_hint(error, "install the package valgrind");
        return NULL;
    }
    if (!check_loadable(arena, workload, error))
        return NULL;
    /* Debian's valgrind is a script around valgrind.bin, and changes the command's library path. */
    const char *unwrapped = arena_printf(arena, "%s.bin", valgrind);
    argument_list words = {0};
    add_word(arena, &words,
             environment_find_command(arena, NULL, unwrapped) ? unwrapped : valgrind);
    add_words(arena, &words, text_split(arena, fixed_options, " "));
    add_words(arena, &words, model_options(arena, tmpdir->needed));
    add_words(arena, &words, profile_options(arena));
    if (tmpdir->functions) {
        add_words(arena, &words, text_split(arena, profile_visitor_options, " "));
        add_word(arena, &words, LOAD_MAP_OPTION);
    }
    add_words(arena, &words, tmpdir_options(tmpdir));
    add_word(arena, &words, "--");
    for (char *const *command = workload->argv; *command; command++)
        APPEND(arena, words, *command);
    APPEND(arena, words, NULL);
    return arena_ok(arena, error) ? words.items : NULL;
}

/*
 * Go preempts by a signal on an alternate stack, which Callgrind may abort on. Go takes the last
 * setting in the variable, so the user's own stand.
 */
static const char *go_settings(struct arena *arena, const string_list *variables)
{
    const char *own = environment_value(variables, "GODEBUG");
    return arena_printf(arena, "GODEBUG=asyncpreemptoff=1%s%s", own ? "," : "", own ? own : "");
}

/*
 * The stack begins below the environment, so a longer PWD would move every local variable to
 * another cache set, and every string to another alignment. Padding to a whole way undoes that.
 * With DEBUGINFOD_URLS, Valgrind would ask those servers for each object's debug file.
 */
char *const *valgrind_environment(struct arena *arena, const string_list *variables)
{
    enum { WAY_SIZE = 4096 };
    const string_list whole = environment_of_command(arena, variables);
    string_list words = {0};
    EACH (variable, whole)
        if (!glob_matches("@(CTRSTAT_PADDING|DEBUGINFOD_URLS|GODEBUG)=*", *variable))
            APPEND(arena, words, *variable);
    APPEND(arena, words, go_settings(arena, variables));
    size_t size = 0;
    EACH (word, words)
        size += strlen(*word) + 1 + sizeof *word;
    APPEND(arena, words,
           arena_printf(arena, "CTRSTAT_PADDING=%0*d", (int)(WAY_SIZE - size % WAY_SIZE), 0));
    return environment_for_exec(arena, words);
}

#include "base/bounded_regex.h"

#include <errno.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MEMORY_LIMIT = 32 << 20,
    CPU_LIMIT_US = 250 * 1000,
    CPU_PER_TEXT_US = 20,
    US_PER_SECOND = 1000 * 1000,
};

/* What the child leaves in shared memory. */
struct outcome {
    bool is_complete; /* the child was stopped by no limit */
    char fault[128];  /* why the pattern is invalid, or empty */
    bool matches[];
};

/* The limit comes on top of the address space that the process has already. */
static void limit_memory(void)
{
    char pages[32] = "";
    FILE *statm = fopen("/proc/self/statm", "re");
    struct rlimit limit;
    if (!statm || !fgets(pages, sizeof pages, statm) || getrlimit(RLIMIT_AS, &limit) != 0)
        return;
    const rlim_t in_use = strtoul(pages, NULL, 10) * (rlim_t)getpagesize();
    limit.rlim_cur = MIN(limit.rlim_cur, in_use + MEMORY_LIMIT);
    setrlimit(RLIMIT_AS, &limit);
}

/* The limit is on CPU time, so that a busy machine makes no difference. */
static void limit_time(size_t texts)
{
    const size_t us = CPU_LIMIT_US + texts * CPU_PER_TEXT_US;
    const struct itimerval timer = {
        .it_value = {(time_t)(us / US_PER_SECOND), (suseconds_t)(us % US_PER_SECOND)}};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPROF, SIG_DFL);
    setitimer(ITIMER_PROF, &timer, NULL);
}

static void match_all(const char *pattern, int flags, string_list texts, struct outcome *outcome)
{
    regex_t regex;
    errno = 0;
    const int fault = regcomp(&regex, pattern, flags | REG_NOSUB);
    if (fault)
        regerror(fault, &regex, outcome->fault, sizeof outcome->fault);
    for (size_t i = 0; !fault && i < texts.count; i++)
        outcome->matches[i] = regexec(&regex, texts.items[i], 0, NULL, 0) == 0;
    /* glibc's regexec() reports a lack of memory as a mismatch. */
    outcome->is_complete = fault != REG_ESPACE && errno != ENOMEM;
}

static bool match_in_child(const char *pattern, int flags, string_list texts,
                           struct outcome *outcome, struct error *error)
{
    const pid_t child = fork();
    if (child < 0)
        return fail(error, ERROR_SYSTEM, "cannot create a process: %s", strerror(errno));
    if (child == 0) {
        /* Deep nesting overflows the stack, which must leave no core file or crash report. */
        prctl(PR_SET_DUMPABLE, 0UL);
        (void)signal(SIGSEGV, SIG_DFL);
        limit_memory();
        limit_time(texts.count);
        match_all(pattern, flags, texts, outcome);
        _exit(0);
    }
    (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    if (!outcome->is_complete)
        return fail(error, ERROR_INVALID, "'%.100s' takes too much time or memory to match",
                    pattern) ||
               with_hint(error, "do without nested repeats, large counts and back references");
    return !*outcome->fault ||
           fail(error, ERROR_INVALID, "'%s' is neither a name nor a regular expression: %s",
                pattern, outcome->fault);
}

bool bounded_regex_match(struct arena *arena, const char *pattern, int flags, string_list texts,
                         index_list *matches, struct error *error)
{
    const size_t size = sizeof(struct outcome) + texts.count * sizeof(bool);
    struct outcome *outcome =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcome == MAP_FAILED)
        return fail_memory(error);
    const bool is_valid = match_in_child(pattern, flags, texts, outcome, error);
    for (size_t i = 0; is_valid && i < texts.count; i++)
        if (outcome->matches[i])
            APPEND(arena, *matches, i);
    munmap(outcome, size);
    return is_valid && arena_ok(arena, error);
}

/*
 * Calls PAPI's and LIKWID's marks as its arguments say. It is built against their own headers and
 * libraries. Every name is in the same buffer, and a call that fails prints its word and result.
 *
 *   begin=NAME  end=NAME  read=NAME  hl-stop         PAPI's high-level calls
 *   low-level                                        print what libpapi knows of itself
 *   init  thread  switch  close                      LIKWID's calls without a name
 *   start=NAME  stop=NAME  register=NAME  reset=NAME and those with one
 *   get=NAME                                         print calls, events and whether time passed
 *   cpu                                              print whether liblikwid knows our CPU
 *   +NAME  -NAME                                     libctrstat's marks, if that is linked
 *   wN  pN  sN                                       write N times; touch N pages; spin N turns
 *   N[ ... ]  Nt[ ... ]  f[ ... ]                    repeat; in N OpenMP threads; in a forked child
 */
#define LIKWID_PERFMON

#include <err.h>
#include <likwid-marker.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#ifdef WITH_CTRSTAT
#include <ctrstat.h>
#endif

static int get(const char *name)
{
    int calls = -1;
    int count = 2;
    double events[2] = {-1, -1};
    double seconds = -1;
    likwid_markerGetRegion(name, &count, events, &seconds, &calls);
    dprintf(STDOUT_FILENO, "%s: %d calls, %d events, %g, time %s\n", name, calls, count, events[0],
            seconds > 0 ? "passed" : "0");
    return 0;
}

static int use_low_level(void)
{
    int set = PAPI_NULL;
    dprintf(STDOUT_FILENO, "%s\n", PAPI_strerror(PAPI_create_eventset(&set)));
    return 0;
}

static int call_with_name(const char *word, const char *name)
{
    static const struct {
        const char *start;
        int (*function)(const char *name);
    } calls[] = {
        {"begin=", PAPI_hl_region_begin},
        {"end=", PAPI_hl_region_end},
        {"read=", PAPI_hl_read},
        {"start=", likwid_markerStartRegion},
        {"stop=", likwid_markerStopRegion},
        {"register=", likwid_markerRegisterRegion},
        {"reset=", likwid_markerResetRegion},
        {"get=", get},
    };
    char buffer[512];
    if (strlen(name) >= sizeof buffer)
        errx(2, "the name is too long");
    memcpy(buffer, name, strlen(name) + 1);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strncmp(word, calls[i].start, strlen(calls[i].start)) == 0)
            return calls[i].function(buffer);
    errx(2, "unknown word %s", word);
}

static int act(const char *word)
{
    if (strchr(word, '='))
        return call_with_name(word, strchr(word, '=') + 1);
    if (strcmp(word, "hl-stop") == 0)
        return PAPI_hl_stop();
    if (strcmp(word, "low-level") == 0)
        return use_low_level();
#ifdef WITH_CTRSTAT
    if (*word == '+' || *word == '-')
        return *word == '+' ? ctr_region_begin(word + 1) : ctr_region_end(word + 1);
#endif
    if (strcmp(word, "init") == 0)
        LIKWID_MARKER_INIT;
    else if (strcmp(word, "thread") == 0)
        LIKWID_MARKER_THREADINIT;
    else if (strcmp(word, "switch") == 0)
        LIKWID_MARKER_SWITCH;
    else if (strcmp(word, "close") == 0)
        LIKWID_MARKER_CLOSE;
    else if (strcmp(word, "cpu") == 0)
        dprintf(STDOUT_FILENO, "%s\n", likwid_getProcessorId() >= 0 ? "known" : "unknown");
    else if (*word == 'w')
        write_cell(strtol(word + 1, NULL, 10));
    else if (*word == 'p')
        touch(strtol(word + 1, NULL, 10));
    else if (*word == 's')
        spin(strtol(word + 1, NULL, 10));
    else
        errx(2, "unknown word %s", word);
    return 0;
}

static char **closing_bracket(char **words)
{
    for (int depth = 0;; words++) {
        depth += (strchr(*words, '[') != NULL) - (**words == ']');
        if (depth == 0)
            return words;
    }
}

// NOLINTBEGIN(misc-no-recursion)
static void play(char **words);

static void play_block(char **words)
{
    char *kind = NULL;
    const int count = (int)strtol(*words, &kind, 10);
    if (*kind == 't') {
#pragma omp parallel num_threads(count)
        play(words + 1);
    } else if (*kind == 'f') {
        if (fork() == 0) {
            play(words + 1);
            _exit(0);
        }
        wait(NULL);
    } else {
        for (int i = 0; i < count; i++)
            play(words + 1);
    }
}

static void play(char **words)
{
    for (; *words && **words != ']'; words++) {
        if (strchr(*words, '[')) {
            play_block(words);
            words = closing_bracket(words);
            continue;
        }
        const int result = act(*words);
        if (result)
            dprintf(STDOUT_FILENO, "%s %d\n", *words, result);
    }
}
// NOLINTEND(misc-no-recursion)

int main(int argc, char **argv)
{
    (void)argc;
    play(argv + 1);
    return 0;
}

#include "check/tasks.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 3 };

static void *spin(void *turns)
{
    known_loops.pair(*(const uint64_t *)turns);
    return NULL;
}

/* These return 0 or an errno. */
static int in_thread(uint64_t turns)
{
    pthread_t thread = 0;
    const int cause = pthread_create(&thread, NULL, spin, &turns);
    return cause ? cause : pthread_join(thread, NULL);
}

static int wait_for(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static int in_descendant(uint64_t turns, int generations)
{
    (void)signal(SIGCHLD, SIG_DFL); /* Ignored, it would leave no child to wait for. */
    pid_t child = fork();
    if (child != 0)
        return wait_for(child);
    while (--generations)
        if ((child = fork()) != 0)
            _exit(wait_for(child));
    known_loops.pair(turns);
    _exit(0);
}

static int run_in(enum runner runner, uint64_t turns)
{
    if (runner == RUNNER_SELF) {
        known_loops.pair(turns);
        return 0;
    }
    return runner == RUNNER_THREAD ? in_thread(turns)
                                   : in_descendant(turns, runner == RUNNER_CHILD ? 1 : 2);
}

static bool take_runs(struct gauge *gauge, enum runner runner, uint64_t turns, int64_t floor,
                      struct sample *sample)
{
    while (sample->runs < RUNS) {
        if (!gauge_start(gauge))
            return false;
        const int cause = run_in(runner, turns);
        if (!gauge_stop(gauge))
            return false;
        if (cause) {
            inquiry_skip(gauge->inquiry, gauge->label, "cannot run another task: %s",
                         strerror(cause));
            return false;
        }
        sample_add(sample, gauge->count - floor);
    }
    return true;
}

bool tasks_sample(struct gauge *gauge, enum runner runner, int64_t instructions, bool with_floor,
                  struct sample *sample)
{
    struct sample empty = {0};
    return gauge_has(gauge, known_loops.pair) &&
           (!with_floor || take_runs(gauge, runner, 0, 0, &empty)) &&
           take_runs(gauge, runner, (uint64_t)instructions / PAIR_INSTRUCTIONS, empty.lowest,
                     sample);
}

#include "run/process_state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/arena.h"

void reserve_standard_streams(void)
{
    /* An O_PATH descriptor can't be written to, and this one is gone again after an exec. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/", O_PATH | O_CLOEXEC);
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static sigset_t awaited_signals(void)
{
    /* Job control works as usual, as SIGCONT resumes us even so. A fault is still a crash. */
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH, SIGURG, SIGSEGV,
                                     SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP,  SIGSYS};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < LENGTH(left_alone); i++)
        sigdelset(&set, left_alone[i]);
    return set;
}

void process_adopt_orphans(bool adopts)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopts);
}

void process_end_by_sigint(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    (void)fflush(NULL);
    (void)signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    (void)raise(SIGINT);
}

bool process_state_enter(struct process_state *process_state, struct error *error)
{
    getrlimit(RLIMIT_NOFILE, &process_state->original_descriptors);
    const rlim_t most = process_state->original_descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    if (most < LEAST_DESCRIPTOR_LIMIT)
        return fail(error, ERROR_DESCRIPTORS, "the limit on open file descriptors is too low") ||
               with_hint(error, "raise it with 'ulimit -n'");

    /* With SIGCHLD ignored, the kernel would reap the workload and discard its exit status. */
    process_state->ignored_sigchld = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    process_state->ignores_hangup = is_ignored(SIGHUP);

    process_adopt_orphans(true);

    /* With SIGPIPE and SIGXFSZ blocked, a failed write returns its error. */
    const sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &process_state->original_mask);
    process_state->signals = signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    return process_state->signals >= 0 ||
           fail(error, ERROR_SYSTEM, "cannot wait for signals: %s", strerror(errno));
}

bool process_disable_aslr(const char *option, struct error *error)
{
    const int persona = personality(0xffffffff);
    return (persona >= 0 && personality((unsigned long)persona | ADDR_NO_RANDOMIZE) >= 0) ||
           fail(error, ERROR_SYSTEM, "%s: personality(2) is refused: %s", option,
                strerror(errno)) ||
           with_hint(error, "a container's seccomp profile does that; allow it, or drop %s",
                     option);
}

void process_state_restore(const struct process_state *process_state)
{
    setrlimit(RLIMIT_NOFILE, &process_state->original_descriptors);
    if (process_state->ignored_sigchld)
        (void)signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &process_state->original_mask, NULL);
}

#include "run/await.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "sys/process.h"

static const uint64_t grace_ns = 2 * (uint64_t)NS_PER_SECOND; /* from SIGTERM to SIGKILL */

/* A terminal sends its keys' signals to the whole foreground group, and a hangup to its leader. */
static bool target_has_it(const struct signalfd_siginfo *info, pid_t target)
{
    const bool to_group = info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT ||
                          (info->ssi_signo == SIGHUP && getsid(0) != getpid());
    return info->ssi_code == SI_KERNEL && to_group && getpgid(target) == getpgrp();
}

/* Handles the signals that are waiting, and tells whether to go on. */
static bool take_signals(const struct surroundings *surroundings, struct target *target,
                         bool may_predate_target)
{
    struct signalfd_siginfo info;
    while (read(surroundings->signals, &info, sizeof info) == sizeof info) {
        const int number = (int)info.ssi_signo;
        if (!target) {
            if (number != SIGCHLD && (number != SIGHUP || !surroundings->ignores_hangup))
                return false;
        } else if (number == SIGCHLD) {
            target_reap(target);
            if (!target->pid)
                return false;
        } else if (may_predate_target || !target_has_it(&info, target->pid)) {
            kill(target->pid, number);
        }
    }
    return true;
}

/* False once the deadline has passed. */
static bool wait_for_signal(const struct surroundings *surroundings, uint64_t deadline)
{
    const uint64_t now = sys_now_ns();
    if (deadline && now >= deadline)
        return false;
    const struct timespec left = {(time_t)((deadline - now) / NS_PER_SECOND),
                                  (long)((deadline - now) % NS_PER_SECOND)};
    struct pollfd signals = {.fd = surroundings->signals, .events = POLLIN};
    ppoll(&signals, 1, deadline ? &left : NULL, NULL);
    return true;
}

void await_end(const struct surroundings *surroundings, struct target *target, uint64_t deadline)
{
    for (bool first = true; take_signals(surroundings, target, first); first = false) {
        if (wait_for_signal(surroundings, deadline))
            continue;
        if (!target)
            return;
        const bool was_warned = target->ending.timed_out;
        target->ending.timed_out = true;
        kill(target->pid, was_warned ? SIGKILL : SIGTERM);
        kill(target->pid, SIGCONT);
        deadline = was_warned ? 0 : deadline + grace_ns;
    }
}

#include "run/wait.h"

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

static bool asks_to_end(const struct surroundings *surroundings, int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGQUIT ||
           (number == SIGHUP && !surroundings->ignores_hangup);
}

/* Handles the signals that are waiting, and tells whether to go on. */
static bool take_signals(struct waiter *waiter)
{
    struct target *target = waiter->target;
    const bool may_predate_target = !waiter->has_waited;
    struct signalfd_siginfo info;
    waiter->has_waited = true;
    while (read(waiter->surroundings->signals, &info, sizeof info) == sizeof info) {
        const int number = (int)info.ssi_signo;
        /* A write of our own has failed, and its error tells us so. */
        if ((number == SIGPIPE || number == SIGXFSZ) && (pid_t)info.ssi_pid == getpid())
            continue;
        if (asks_to_end(waiter->surroundings, number))
            waiter->interruption = number;
        if (!target) {
            if (number != SIGCHLD && (number != SIGHUP || waiter->interruption))
                return false;
        } else if (number == SIGCHLD) {
            target_reap(target);
            if (!target->pid &&
                (!target->has_orphans || waiter->interruption || target->ending.timed_out))
                return false;
        } else if (!target->pid) { /* only its orphans are left, which get no signal from us */
            if (waiter->interruption)
                return false;
        } else if (may_predate_target || !target_has_it(&info, target->pid)) {
            kill(target->pid, number);
        }
    }
    return true;
}

/* Tells whether to go on. */
static bool time_out(struct waiter *waiter)
{
    struct target *target = waiter->target;
    const bool was_warned = target->ending.timed_out;
    target->ending.timed_out = true;
    if (!target->pid)
        return false;
    kill(target->pid, was_warned ? SIGKILL : SIGTERM);
    kill(target->pid, SIGCONT);
    waiter->timeout = was_warned ? 0 : waiter->timeout + grace_ns;
    return true;
}

uint64_t await_earlier(uint64_t a, uint64_t b)
{
    return a && (!b || a < b) ? a : b;
}

enum wake await_next(struct waiter *waiter, uint64_t alarm, struct pollfd *fds, size_t count)
{
    fds[0] = (struct pollfd){.fd = waiter->surroundings->signals, .events = POLLIN};
    if (!waiter->has_waited && !take_signals(waiter))
        return WAKE_END;
    for (;;) {
        const uint64_t deadline = await_earlier(alarm, waiter->timeout);
        const uint64_t now = deadline ? sys_now_ns() : 0;
        const uint64_t wait = deadline > now ? deadline - now : 0;
        const struct timespec left = {(time_t)(wait / NS_PER_SECOND), (long)(wait % NS_PER_SECOND)};
        const int ready = ppoll(fds, count, deadline ? &left : NULL, NULL);
        if (ready > 0 && fds[0].revents && !take_signals(waiter))
            return WAKE_END;
        if (ready > (fds[0].revents != 0) && (!deadline || wait))
            return WAKE_READY;
        if (!deadline || (ready != 0 && wait))
            continue;
        if (deadline != waiter->timeout)
            return WAKE_TIME;
        if (!waiter->target || !time_out(waiter))
            return WAKE_END;
    }
}

int await_interruption(const struct surroundings *surroundings)
{
    struct signalfd_siginfo info;
    while (read(surroundings->signals, &info, sizeof info) == sizeof info)
        if (asks_to_end(surroundings, (int)info.ssi_signo))
            return (int)info.ssi_signo;
    return 0;
}

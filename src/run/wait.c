#include "run/wait.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "sys/process.h"

static const uint64_t grace_ns = 2 * (uint64_t)NS_PER_SECOND; /* from SIGTERM to SIGKILL */

/* A terminal signals the whole foreground group for a key, and only the leader for a hangup. */
static bool workload_has_it(const struct signalfd_siginfo *info, pid_t workload)
{
    const bool to_group = info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT ||
                          (info->ssi_signo == SIGHUP && getsid(0) != getpid());
    return info->ssi_code == SI_KERNEL && to_group && getpgid(workload) == getpgrp();
}

static bool asks_to_end(const struct process_state *process_state, int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGQUIT ||
           (number == SIGHUP && !process_state->ignores_hangup);
}

/* Handles the signals that are waiting, and tells whether to go on. */
static bool take_signals(struct waiter *waiter)
{
    struct workload *workload = waiter->workload;
    const bool may_predate_workload = !waiter->has_waited;
    struct signalfd_siginfo info;
    waiter->has_waited = true;
    while (read(waiter->process_state->signals, &info, sizeof info) == sizeof info) {
        const int number = (int)info.ssi_signo;
        /* A write of our own has failed, and its error tells us so. */
        if ((number == SIGPIPE || number == SIGXFSZ) && (pid_t)info.ssi_pid == getpid())
            continue;
        if (asks_to_end(waiter->process_state, number))
            waiter->interruption = number;
        if (number == SIGCONT) {
            waiter->has_resumed = true;
        } else if (!workload) {
            if (number != SIGCHLD && (number != SIGHUP || waiter->interruption))
                return false;
        } else if (number == SIGCHLD) {
            workload_reap(workload);
            if (!workload->pid &&
                (!workload->has_orphans || waiter->interruption || workload->exit_status.timed_out))
                return false;
        } else if (!workload->pid) { /* only its orphans are left, and they get no signal from us */
            if (waiter->interruption)
                return false;
        } else if ((pid_t)info.ssi_pid == workload->pid &&
                   !asks_to_end(waiter->process_state, number)) {
            continue; /* The workload tells its parent something, as an X server does when ready. */
        } else if (may_predate_workload || !workload_has_it(&info, workload->pid)) {
            kill(workload->pid, number);
        }
    }
    return true;
}

/* Sends the workload SIGTERM, or SIGKILL the second time, and tells whether to go on waiting. */
static bool time_out(struct waiter *waiter)
{
    struct workload *workload = waiter->workload;
    const bool was_warned = workload->exit_status.timed_out;
    workload->exit_status.timed_out = true;
    if (!workload->pid)
        return false;
    kill(workload->pid, was_warned ? SIGKILL : SIGTERM);
    kill(workload->pid, SIGCONT);
    waiter->timeout = was_warned ? 0 : waiter->timeout + grace_ns;
    return true;
}

uint64_t earlier_deadline(uint64_t a, uint64_t b)
{
    return a && (!b || a < b) ? a : b;
}

enum wake waiter_wait(struct waiter *waiter, uint64_t alarm, struct pollfd *fds, size_t count)
{
    fds[0] = (struct pollfd){.fd = waiter->process_state->signals, .events = POLLIN};
    waiter->has_resumed = false;
    if (!waiter->has_waited && !take_signals(waiter))
        return WAKE_END;
    while (!waiter->has_resumed) {
        const uint64_t deadline = earlier_deadline(alarm, waiter->timeout);
        const uint64_t now = deadline ? sys_now_ns() : 0;
        const uint64_t wait = deadline > now ? deadline - now : 0;
        const struct timespec left = {(time_t)(wait / NS_PER_SECOND), (long)(wait % NS_PER_SECOND)};
        const int ready = ppoll(fds, count, deadline ? &left : NULL, NULL);
        if (ready > 0 && fds[0].revents && !take_signals(waiter))
            return WAKE_END;
        if (waiter->has_resumed || (ready > (fds[0].revents != 0) && (!deadline || wait)))
            return WAKE_READY;
        if (!deadline || (ready != 0 && wait))
            continue;
        if (deadline != waiter->timeout)
            return WAKE_TIME;
        if (!waiter->workload || !time_out(waiter))
            return WAKE_END;
    }
    return WAKE_READY;
}

static bool is_sigcont_pending(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

bool waiter_was_stopped(const struct waiter *waiter)
{
    return waiter->has_resumed || is_sigcont_pending();
}

/* The kernel hands out the lowest signal first, so the end's SIGCHLD leaves a SIGCONT waiting. */
bool waiter_ended_late(const struct waiter *waiter)
{
    return waiter->workload && !workload_is_awaited(waiter->workload) && is_sigcont_pending();
}

int pending_interruption(const struct process_state *process_state)
{
    struct signalfd_siginfo info;
    while (read(process_state->signals, &info, sizeof info) == sizeof info)
        if (asks_to_end(process_state, (int)info.ssi_signo))
            return (int)info.ssi_signo;
    return 0;
}

#include "counter/trial.h"

#include <errno.h>

#include "plan/match.h"

/* On ourselves where possible, and enabled: Arm's driver leaves out a leader that is not. */
static int open_trial(const struct member *member, int leader)
{
    const union perf_attr attr = member_attributes(member);
    const bool uncore = encoding_is_uncore(&member->encoding);
    return sys_perf_open(&attr, uncore ? -1 : 0,
                         uncore ? cpuset_next(member->encoding.pmu->owners, 0) : ANY_CPU, leader);
}

static bool opens_alone(const struct member *member)
{
    const int fd = open_trial(member, -1);
    if (fd >= 0)
        sys_perf_close(fd);
    return fd >= 0;
}

/* A group may be valid and still never run, as when the NMI watchdog holds a counter. */
static bool runs(int leader)
{
    uint64_t before[3] = {0};
    uint64_t after[3] = {0};
    sys_perf_disable(leader);
    sys_perf_read(leader, before, LENGTH(before));
    sys_perf_enable(leader);
    sys_perf_read(leader, after, LENGTH(after));
    return after[2] > before[2] || after[1] == before[1];
}

enum fit trial_group(const struct member *members, size_t count)
{
    int fds[COUNTER_LIMIT];
    size_t opened = 0;
    enum fit fit = FIT_RUNS;
    for (size_t i = 0; i < count && i < LENGTH(fds) && fit == FIT_RUNS; i++) {
        const int fd = open_trial(&members[i], opened ? fds[0] : -1);
        if (fd >= 0)
            fds[opened++] = fd;
        else if (opened && (fd == -ENOSPC || opens_alone(&members[i])))
            fit = FIT_REFUSED;
    }
    /* On a hybrid CPU we may be on the other kind of core, where it can't run. */
    if (fit == FIT_RUNS && opened > 1 && !members[0].encoding.on_one_core_type && !runs(fds[0]))
        fit = FIT_OPENS;
    while (opened)
        sys_perf_close(fds[--opened]);
    return fit;
}

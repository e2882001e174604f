/* Opens one counter, and turns the kernel's errors into reasons that a user can act on. */
#pragma once

#include "plan/plan.h"

enum { EVERY_TASK = -1 };

struct open_target {
    pid_t task; /* 0 for the caller, or EVERY_TASK on the CPU */
    int cpu;
    int leader;              /* a descriptor, or -1 */
    const char *cgroup_path; /* counts that cgroup's tasks on the CPU, in place of task; or NULL */
};

/*
 * Gives a descriptor or -errno. Some PMUs count only if told to leave out virtual machines:
 * Apple's, and x86's while KVM lends it to a guest. On those, exclude_guest is set in attr.
 */
int counter_open(union perf_attr *attr, struct open_target target);
/* Closes *fd unless it is negative, and sets it to -1. */
void counter_close(int *fd);

struct count_status open_error_explain(struct machine *machine, const struct group_member *member,
                                       struct counter_target target, int cause);

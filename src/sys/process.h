/* What the kernel says of this process: its privilege, its limits and the time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cpuset.h"

/* CAP_PERFMON or CAP_SYS_ADMIN, where it counts: in the initial user namespace. */
bool sys_may_monitor(void);
bool sys_is_filtered(void); /* by seccomp */
uint64_t sys_descriptor_limit(void);
uint64_t sys_now_ns(void); /* monotonic */
bool sys_kernel_is_at_least(int major, int minor);
/* The CPU time that another process has used, or 0. */
uint64_t sys_process_time(pid_t pid);
/* A descriptor that is readable once the process has ended, or -errno. */
int sys_pidfd_open(pid_t pid);
/* Binds the calling thread to the CPU that it is on. Gives that, or -1 with errno set. */
int sys_stay_on_cpu(void);
/*
 * Calls the function in a new thread that is bound to those CPUs, and waits for it. The caller's
 * own affinity stays as it is. False if there can be no such thread.
 */
bool sys_call_on_cpus(const struct cpuset *cpus, void *(*function)(void *), void *argument);

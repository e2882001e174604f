/* System calls about processes: privileges, limits, clocks and CPU affinity. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cpuset.h"

/* Tells whether this process has CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace. */
bool sys_may_monitor(void);
bool sys_is_filtered(void); /* by seccomp */
uint64_t sys_descriptor_limit(void);
uint64_t sys_now_ns(void); /* monotonic */
/* The same on the clock of perf's records, which no time namespace shifts. */
uint64_t sys_perf_now_ns(void);
/*
 * Waits about a tick for the coarse clock that stamps files. Returns a time, on the clock of
 * sys_perf_now_ns(), that is no earlier than any past change's stamp and earlier than any future
 * one's.
 */
uint64_t sys_await_file_clock(void);
bool sys_kernel_is_at_least(int major, int minor);
/* Returns the CPU time that a process has used, in nanoseconds, or 0. */
uint64_t sys_process_time(pid_t pid);
/* Likewise for a thread of the caller's process. */
uint64_t sys_thread_time(pid_t tid);
/* Returns a process's user and system time as accounted, which on most kernels is by ticks; or 0.
 */
uint64_t sys_process_accounted_time(pid_t pid);
/* Returns a descriptor that becomes readable when the process ends, or -errno. */
int sys_pidfd_open(pid_t pid);
/* Binds the calling thread to its current CPU. Returns that CPU, or -1 with errno set. */
int sys_stay_on_cpu(void);
/*
 * Calls the function in a new thread that is bound to the CPUs, and waits for the thread. The
 * caller's affinity does not change. Returns false if the thread could not be started.
 */
bool sys_call_on_cpus(const struct cpuset *cpus, void *(*function)(void *), void *argument);

/*
 * The event max_rss, from ru_maxrss. At an exec, Linux counts the peak of the address space that
 * the process leaves as the process's own, and that address space is ours or a copy of it. So the
 * command is launched from one that is made small, and whose peak is known.
 */
#pragma once

#include "run/workload.h"

/*
 * Runs in the launcher, a child of ours. It frees what earlier runs have gathered, which includes
 * the workload, and returns a copy of the workload that can still be executed.
 */
struct workload peak_rss_shrink_launcher(const struct workload *workload);
/* Is execve(), after it has unmapped our code and started the peak anew. */
void peak_rss_exec(const char *path, char *const *argv, char *const *environment);
/* Says whether the peak of a workload that has ended is its own. */
struct count_status peak_rss_status(const struct workload *workload);

/* Opens a plan on running tasks, exactly once on each thread, although threads come and go. */
#pragma once

#include "counter/counters.h"
#include "counter/detach_watch.h"

/*
 * Opens the events of a one-pass plan, disabled, on the wanted threads. No thread may be named
 * twice. The counters get a new plan, which has a task for each thread in found. If the plan
 * inherits, a thread that is born later counts in its creator's slots. If a thread may have been
 * missed, the slots of its process are partial. If the plan attaches children, found also has the
 * threads of the wanted processes' descendants, and one that is missed makes its parent partial.
 * Each thread is added to the watch, unless that is NULL, before it gets its counters.
 */
bool attach_counters(struct counters *counters, struct machine *machine, const struct plan *plan,
                     const thread_list *wanted, struct detach_watch *watch, thread_list *found,
                     struct error *error);
/* Fails if cause (the errno of sys_perf_try_task(), or 0) shows that we may not count tid. */
bool attach_is_permitted(pid_t tid, int cause, struct error *error);

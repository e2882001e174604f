/*
 * A clone reads the state of its creator's counters some time before the kernel lists the copies. A
 * copy that is made meanwhile misses an enable and stays disabled, and so do all that are made from
 * it. The kernel may even swap it with the creator's own, which then counts nothing either. Its
 * lock prevents this only while the creator has the counters that were opened on it, and no copies.
 * A disable is missed in the same way. So the counters of running tasks are switched again once the
 * clones that were under way have finished.
 */
#pragma once

#include "counter/attach.h"

/* The CPU time of the threads' processes together. While it stands still, they make no clones. */
uint64_t attached_cpu_time(const thread_list *threads);
/*
 * Switches the counters, and also the copies that are being made of them: in the threads'
 * processes, in the process root if that is not 0, and in their descendants.
 */
void switch_past_clones(struct counters *counters, enum switching which, bool on,
                        const thread_list *threads, pid_t root);

/*
 * Notes the CPU time of the threads that mark regions, and of their process. From the difference
 * ctrstat learns that other threads did work which no region has counted.
 */
#pragma once

#include "lib/region/shm_attach.h"

struct thread_usage;

/* For the calling thread. It lasts as long as the process. Gives NULL for lack of memory. */
struct thread_usage *thread_usage_new(const struct shm_client *client);
/* The serial of the thread's process. */
uint32_t thread_usage_process(const struct thread_usage *usage);
/* Credits the thread with the CPU time of a helper thread of the library's. */
void thread_usage_add_helper(struct thread_usage *usage, uint64_t helper_ns);

/* Says where the notes go. The last one is made as the process exits. */
void thread_usage_start(struct thread_usage *usage, struct shm_usage *shared);
/* The thread itself calls these, the second as it ends. */
void thread_usage_note(const struct thread_usage *usage);
void thread_usage_end(struct thread_usage *usage);

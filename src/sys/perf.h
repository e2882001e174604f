/* The perf_event system calls. Each returns -errno on failure. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The attributes, with room for fields that are newer than the headers we were built with. */
union perf_attr {
    struct perf_event_attr fields;
    uint64_t words[17];
};

enum { PERF_ATTR_CONFIG3_WORD = 16 }; /* since Linux 6.3 */

/* The descriptor closes on exec. */
int sys_perf_open(const union perf_attr *attr, pid_t pid, int cpu, int leader);
/* Opens an event for the tasks of the cgroup whose directory is at path. */
int sys_perf_open_cgroup(const union perf_attr *attr, const char *path, int cpu, int leader);
/* Returns a dummy event, which any user may open. It reads as 0 and its time enabled. */
union perf_attr sys_perf_dummy(void);
/* Opens a dummy event on the task and closes it again. Returns 0 if it opened. */
int sys_perf_try_task(pid_t tid);
/* False may also mean that no event at all can be opened. */
bool sys_perf_allows_kernel_mode(void);
/* Tells whether a child has inherited only part of the group, which makes the group unreadable. */
bool sys_perf_group_is_torn(int leader);
ssize_t sys_perf_read(int fd, uint64_t *words, size_t count);
void sys_perf_close(int fd);
/* Maps a ring buffer and its header page, or returns NULL. The mapping outlives the descriptor. */
struct perf_event_mmap_page *sys_perf_map(int fd, size_t bytes, bool writable);
void sys_perf_unmap(struct perf_event_mmap_page *ring, size_t bytes);
/* Sends the records of fd to the ring of owner, an event of the same CPU or else task. */
int sys_perf_share_ring(int fd, int owner);
/* Gives the number by which the event's samples, and those of its inherited copies, name it. */
int sys_perf_id(int fd, uint64_t *id);
/* Whether fd is still that counter. A program may have closed it, and reused its number. */
bool sys_perf_has_id(int fd, uint64_t id);
/* For a leader, these act on its whole group. */
int sys_perf_enable(int fd);
int sys_perf_disable(int fd);
/* For a sampling event: starts a period of that length now. */
int sys_perf_period(int fd, uint64_t period);
/* Makes each overflow of the event send the signal to the thread. */
int sys_perf_signal(int fd, pid_t thread, int signal);
/* Sets the filter of a tracepoint, including the copies that tasks inherit. */
int sys_perf_filter(int fd, const char *filter);
/* Points a watchpoint at another address. No other attribute may differ, except disabled. */
int sys_perf_move(int fd, const union perf_attr *attr);
/* Tells whether sys_perf_move() also moves inherited copies, as it does from Linux 5.13. */
bool sys_perf_moves_copies(void);

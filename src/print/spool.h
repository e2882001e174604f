/*
 * A queue of text that a thread of its own writes to a pipe, socket or terminal, so that a reader
 * who pauses holds up only that thread. The queue's first MiB is in memory, and the rest is in a
 * file without a name. A call that fails leaves errno set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct spool;

/* Starts the thread, with every signal blocked. Returns NULL on failure. */
struct spool *spool_start(int fd);
/* Never waits for the reader. It fails if an earlier write has failed, or there is no room. */
bool spool_add(struct spool *spool, const char *text, size_t length);
/* Waits until everything is written, ends the thread and frees the spool. */
bool spool_finish(struct spool *spool);

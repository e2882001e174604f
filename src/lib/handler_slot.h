/*
 * How a handler finds the running sets of the thread that it interrupted, with no lock, while other
 * threads stop and destroy sets. Posts are reused and never freed.
 */
#pragma once

#include <stdbool.h>

#include "ctrstat.h"

struct post;

/* Gives a closed post for the set, or NULL for lack of memory. */
struct post *post_take(ctr_set *set);
/* post must be closed, or NULL. */
void post_give_back(struct post *post);

/* thread is as this_thread() gives it. */
void post_open(struct post *post, const void *thread);
/* Waits for a visit that another thread is making. Returns the thread that it was open to. */
const void *post_close(struct post *post);
/* In a forked child, where no other thread will end its visit. */
void post_disown(struct post *post);
bool post_is_mine(const struct post *post);

/* Visits each set whose post is open to this thread. It is async-signal-safe. */
void posts_visit(void (*visit)(ctr_set *set, void *context), void *context);

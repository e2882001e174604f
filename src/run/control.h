/* The channel of --control, over which another program turns counting on and off, as in perf. */
#pragma once

#include <poll.h>

#include "base/arena.h"

enum order { ORDER_NONE, ORDER_ENABLE, ORDER_DISABLE, ORDER_PING, ORDER_UNKNOWN };

struct control {
    int orders, answers; /* descriptors, or -1 */
    bool owns_descriptors;
    bool has_ended; /* no one can write to it any more */
    char pending[128];
    size_t length;
    char unknown[128]; /* the first order that meant nothing to us */
};

/* spec is "fifo:ORDERS[,ANSWERS]" or "fd:N[,M]", or NULL for no channel. */
bool control_open(struct control *control, struct arena *arena, const char *spec,
                  struct error *error);
void control_close(struct control *control);

/* What to wait for, with a negative fd for nothing; when it is ready, call control_receive(). */
struct pollfd control_pollfd(const struct control *control);
void control_receive(struct control *control);
/* The next whole order that was received. Acknowledge each once it has been carried out. */
enum order control_next(struct control *control);
void control_acknowledge(const struct control *control);
/* Answers and forgets the orders that came too late for a run, so that the next ignores them. */
void control_discard(struct control *control);

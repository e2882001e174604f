/*
 * Standard input for a command that is run many times, and must read the same each time. A file is
 * rewound. A pipe is recorded as the command reads it, and played back. A terminal is left out.
 *
 * What the command leaves in a pipe may be meant for a later reader, as in a shell's "while read"
 * loop. So bytes are only lent: they are copied ahead to the command's own pipe, and are taken from
 * ours once it has read them. The same goes for a stream socket.
 */
#pragma once

#include <poll.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "run/peekable.h"

enum stdin_kind { STDIN_AS_IS, STDIN_FILE, STDIN_PIPE, STDIN_NONE };

/* A zeroed struct leaves standard input alone. */
struct stdin_replay {
    enum stdin_kind kind;
    off_t start; /* of a file */

    /* For a pipe. */
    struct peekable source;
    char *window; /* room for the head of the source */
    int recording;
    off_t recorded;      /* the recording's length */
    off_t taken;         /* how much of that has left the source; the rest is lent */
    off_t played;        /* how much of it this run has been given */
    bool exhausted;      /* the recording has all that there will be */
    int usual_bytes;     /* the size that the command's pipe was made with */
    uint64_t starved_at; /* since when there has been nothing more to give, or 0 */
    uint64_t deadline;   /* then, when to call stdin_replay_pump() again */
    int feed;            /* our end of the command's pipe, or -1 */
    int given;           /* what the command gets, or -1 for our own */
    int cause;           /* the errno that has ended the feed, or 0 */
    int recording_cause; /* the errno that has spoilt the recording for later runs, or 0 */
};

/* If ctrstat reads standard input itself, the command gets /dev/null, as it does for a terminal. */
bool stdin_replay_open(struct stdin_replay *input, bool is_ours, struct error *error);
void stdin_replay_close(struct stdin_replay *input);

/* Call begin and end around each run. The descriptor is to be the command's input, or is -1. */
bool stdin_replay_begin(struct stdin_replay *input, struct error *error);
int stdin_replay_descriptor(const struct stdin_replay *input);
bool stdin_replay_end(struct stdin_replay *input, struct error *error);

/* What to wait for, with a negative fd for nothing. Pump when it is ready, or at the deadline. */
struct pollfd stdin_replay_pollfd(const struct stdin_replay *input);
void stdin_replay_pump(struct stdin_replay *input);

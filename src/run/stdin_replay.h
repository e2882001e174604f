/*
 * Standard input for a command that is run many times, and must read the same each time. A file is
 * rewound. A pipe is recorded as the command reads it, and played back. A terminal is left out.
 *
 * What the command leaves in a pipe may be meant for a later reader, as in a shell's "while read"
 * loop. So the pipe's first bytes are only lent: they are copied to the command, and are taken from
 * the pipe once it has read them. That takes a round trip for each piece, so a command that reads
 * on is then given its input ahead of time.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"

enum stdin_kind { STDIN_AS_IS, STDIN_FILE, STDIN_PIPE, STDIN_NONE };

/* A zeroed struct leaves standard input alone. */
struct stdin_replay {
    enum stdin_kind kind;
    off_t start;   /* of a file */
    int recording; /* of a pipe */
    off_t recorded, played;
    bool exhausted;
    bool is_lending;    /* the command's pipe then has room for only one piece */
    int usual_bytes;    /* the room that it had before */
    bool awaits_reader; /* it holds a piece, and becomes writable once that has been read */
    size_t lent;        /* the bytes at the head of our input that the command's pipe was given */
    int feed;           /* our end of the command's pipe, or -1 */
    int given;          /* what the command gets, or -1 for our own */
    int cause;          /* the errno that spoilt the recording, or 0 */
};

/* If ctrstat reads standard input itself, the command gets /dev/null, as it does for a terminal. */
bool stdin_replay_open(struct stdin_replay *input, bool is_ours, struct error *error);
void stdin_replay_close(struct stdin_replay *input);

/* Call begin and end around each run. The descriptor is to be the command's input, or is -1. */
bool stdin_replay_begin(struct stdin_replay *input, struct error *error);
int stdin_replay_descriptor(const struct stdin_replay *input);
bool stdin_replay_end(struct stdin_replay *input, struct error *error);

/* What to wait for, with a negative fd for nothing; when it is ready, call stdin_replay_pump(). */
struct pollfd stdin_replay_pollfd(const struct stdin_replay *input);
void stdin_replay_pump(struct stdin_replay *input);

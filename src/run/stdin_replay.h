/*
 * Standard input for a command that is run many times, and must read the same each time. A file is
 * rewound. A pipe is recorded as the command reads it, and played back. A terminal is left out.
 */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"

enum input_kind { INPUT_AS_IS, INPUT_FILE, INPUT_PIPE, INPUT_NONE };

/* Zeroed, it leaves standard input alone. */
struct input {
    enum input_kind kind;
    off_t start;   /* of a file */
    int recording; /* of a pipe */
    off_t recorded, played;
    bool exhausted;
    int feed;  /* our end of the command's pipe, or -1 */
    int given; /* what the command gets, or -1 for our own */
    int cause; /* the errno that spoilt the recording, or 0 */
};

/* If we read it ourselves, it is left out as a terminal is. */
bool input_open(struct input *input, bool is_ours, struct error *error);
void input_close(struct input *input);

/* Around each run. input_descriptor() is what to make its standard input, or -1. */
bool input_begin(struct input *input, struct error *error);
int input_descriptor(const struct input *input);
bool input_end(struct input *input, struct error *error);

/* What to wait for, with a negative fd for nothing; when it is ready, call input_pump(). */
struct pollfd input_awaits(const struct input *input);
void input_pump(struct input *input);

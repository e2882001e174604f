/* Answering a request of ctrlist's: one function for each mode, and what they all fill in. */
#pragma once

#include "list/view.h"
#include "print/writer.h"

/* Set the first four, and leave the rest zero. */
struct answer {
    const struct list_request *request;
    struct arena *arena;
    const struct writer *writer;
    int width; /* the terminal's columns, or 0 for a pipe or a file */

    bool found;
    string_list notes; /* for standard error */
    struct error error;
};

/* Writes the answer to the page. Finding nothing is no error. */
bool answer_request(struct answer *answer);

bool answer_events(struct answer *answer); /* presets and metrics too */
bool answer_pmus(struct answer *answer);
bool answer_encode(struct answer *answer);
bool answer_decode(struct answer *answer);

/* Adds a note, unless it is there already. */
void answer_note(struct answer *answer, const char *note);
/* Adds a note for each warning that the view has gathered. */
void answer_warnings(struct answer *answer, const struct view *view);

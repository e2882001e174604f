/* Answering a request of ctrlist's: one function for each mode, and what they all fill in. */
#pragma once

#include "format/page.h"
#include "list/request.h"

/* Set the first four, and leave the rest zero. */
struct answer {
    const struct list_request *request;
    struct arena *arena;
    const struct page *page;
    int width; /* the terminal's columns, or 0 for a pipe or a file */

    bool found;
    string_list notes; /* for standard error */
    struct error error;
};

/* Writes the answer to the page. Finding nothing is no error. */
bool answer_request(struct answer *answer);

bool answer_export(struct answer *answer);

/* Adds a note, unless it is there already. */
void answer_note(struct answer *answer, const char *note);

/* Making any bytes safe to show: what can't be shown as itself becomes \xNN. */
#pragma once

#include "base/arena.h"

enum escape_mode {
    ESCAPE_INVALID,     /* only what is not UTF-8: for JSON */
    ESCAPE_BUT_NEWLINE, /* control characters too, but for line ends: for CSV */
    ESCAPE_CONTROLS,    /* all that could steer a terminal */
};

/* Gives text itself when nothing needs escaping. */
const char *escape(struct arena *arena, const char *text, enum escape_mode mode);
/* The columns that escaped text takes on a terminal. */
int text_width(const char *text);
/* The words as a shell would need them typed, escaped for a terminal. */
const char *escape_command(struct arena *arena, const string_list *words);

/* Makes arbitrary bytes safe to print, by replacing each unsafe byte with \xNN. */
#pragma once

#include "base/arena.h"

enum escape_mode {
    ESCAPE_INVALID,     /* invalid UTF-8 only; for JSON */
    ESCAPE_BUT_NEWLINE, /* also control characters other than newline; for CSV */
    ESCAPE_CONTROLS,    /* also every control character; for a terminal */
};

/* Returns text itself when nothing needs escaping. */
const char *escape(struct arena *arena, const char *text, enum escape_mode mode);
/* The columns that escaped text takes on a terminal. */
int text_width(const char *text);
/* Quotes the words for a shell, joins them, and escapes the result for a terminal. */
const char *escape_command(struct arena *arena, const string_list *words);
/* The same, after the NAME=VALUE words that set the command's variables. */
const char *escape_command_line(struct arena *arena, const string_list *variables,
                                const string_list *words);

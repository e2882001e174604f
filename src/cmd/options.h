/* What the commands' argp parsers share. */
#pragma once

#include <argp.h>
#include <stdint.h>

#include "base/error.h"

/* Reports a mistake on the command line, and exits with argp_err_exit_status. */
_Noreturn void options_fail(const struct error *error);
_Noreturn void options_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint64_t options_number(const char *option, const char *text, uint64_t lowest, uint64_t highest);
uint64_t options_milliseconds(const char *option, const char *text, uint64_t lowest);
/* Parses a number that is not negative, such as 0.5 or 1e6. */
long double options_real(const char *option, const char *text);
/* Returns the index of text among the space-separated words, ignoring case. */
size_t options_choice(const char *option, const char *text, const char *words);
/* Sets up the program and parses its arguments in order. Exits on a mistake and after --help. */
void options_parse(const struct argp *argp, int argc, char **argv, void *input);

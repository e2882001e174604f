/* Errors and warnings on standard error. */
#pragma once

#include "base/error.h"

/* The message; then the text at fault with a caret under the spot, and the hint. */
void message_error(const char *program, const struct error *error);
void message_warning(const char *program, const char *warning);

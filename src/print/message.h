/* Errors and warnings on standard error. */
#pragma once

#include "base/error.h"

/* Writes the message, the faulty text with a caret under the error, and the hint. */
void message_error(const char *program, const struct error *error);
void message_warning(const char *program, const char *warning);

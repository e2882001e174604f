/* Running the checks that were asked for. */
#pragma once

#include "check/request.h"
#include "print/output.h"

/* Writes to output, and returns the exit status. With EXIT_CHECK_ERROR, error says why. */
int suite_run(struct arena *arena, const struct check_request *request, struct output *output,
              struct error *error);

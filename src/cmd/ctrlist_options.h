/* ctrlist's command line. */
#pragma once

#include "list/request.h"

enum { EXIT_NO_MATCH = 1, EXIT_ERROR = 2 };

void ctrlist_options(struct arena *arena, int argc, char **argv, struct list_request *request);

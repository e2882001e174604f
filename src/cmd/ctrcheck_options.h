/* ctrcheck's command line. */
#pragma once

#include "check/request.h"

/* Exits on a mistake, and after --help or --version. */
void ctrcheck_options(struct arena *arena, int argc, char **argv, struct check_request *request);

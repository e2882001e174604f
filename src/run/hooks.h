/* The shell commands of --pre and --post, which run uncounted between the runs. */
#pragma once

#include "run/process_state.h"

/* Fails unless it exits with 0. A signal that asks us to end meanwhile is left in interruption. */
bool hook_run(const struct process_state *process_state, const char *option, const char *command,
              int *interruption, struct error *error);

/* The command line and the environment that run a command under Cachegrind. */
#pragma once

#include "run/valgrind/tmpdir.h"

/* Bytes, ways and bytes in a line, for each cache. Reports of different shapes don't compare. */
#define SIMULATED_CACHES "I1=32768,8,64 D1=32768,8,64 LL=8388608,16,64"

/*
 * The errno that execvp() would give for the name, or 0. Valgrind starts the command itself, and
 * its own failure to would look like an exit of the command.
 */
int valgrind_foresee_exec(struct arena *arena, const char *name);
/* These give lists that end in NULL; or NULL. */
char *const *valgrind_command(const struct tmpdir *tmpdir, char *const *command,
                              struct error *error);
char *const *valgrind_environment(struct arena *arena);

/*
 * Environment variables. "variables" are the NAME=VALUE words that a command gets on top of our own
 * environment, and NULL stands for none.
 */
#pragma once

#include "base/arena.h"

/* ctrstat --regions sets this for the workload; job/region_shm.h describes the value. */
#define REGIONS_VARIABLE "CTRSTAT_REGIONS"

const char *environment_temporary_directory(void);

/* Whether the word is NAME=VALUE, with a name that a shell would take. */
bool environment_is_assignment(const char *word);
/* Returns the variables with one more, which replaces any of its name. The old list is unchanged.
 */
string_list environment_assign(struct arena *arena, const string_list *variables,
                               const char *assignment);
/* The value that a command with these variables would see, or NULL. */
const char *environment_value(const string_list *variables, const char *name);
/* The whole environment of a command with these variables. */
string_list environment_of_command(struct arena *arena, const string_list *variables);
/* Returns the words as exec takes them, ending with NULL; or NULL without memory. */
char *const *environment_for_exec(struct arena *arena, string_list words);

/* The paths that execvp() would try for a name without a slash, in order. */
string_list environment_search_path(struct arena *arena, const string_list *variables,
                                    const char *name);
/* Returns the file that execvp() would run; or NULL, with the errno that it would give. */
const char *environment_find_command(struct arena *arena, const string_list *variables,
                                     const char *command);

/* The parameters of -L, and how their values take the place of {NAME} in a run's request. */
#pragma once

#include "run/run_request.h"

/* The most commands that a sweep may compare. */
enum { MOST_COMBINATIONS = 1000 };

struct parameter {
    const char *name;
    string_list values;
};

typedef ARRAY(struct parameter) parameter_list;

/*
 * Parses NAME=V1,V2,... and appends it. A value may be a range, such as 1..4. A backslash keeps the
 * comma, space or backslash that follows it.
 */
bool parameters_add(struct arena *arena, parameter_list *parameters, const char *text,
                    struct error *error);
/* Gives the number of combinations of values, or one that is above MOST_COMBINATIONS. */
size_t parameters_count_combinations(const parameter_list *parameters);
/* Fails if a parameter's {NAME} is in no command, environment or hook of the count templates. */
bool parameters_check_use(const parameter_list *parameters, const struct run_request *templates,
                          size_t count, struct error *error);

/*
 * Makes a request from each of the count templates for each combination of values, with the last
 * parameter changing fastest. It also sets what their reports are to record, with secrets masked.
 * Returns NULL if memory ran out.
 */
struct run_request *parameters_expand(struct arena *arena, const parameter_list *parameters,
                                      const struct run_request *templates, size_t count);
/* Gives a shell script in which each {NAME} is its value as one word, which is never run as code.
 */
const char *parameters_in_script(struct arena *arena, const label_list *values, const char *script);

/* An error for the caller to print or pass on: a message, a place in the input, and a hint. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum error_code {
    ERROR_NONE,
    ERROR_INVALID,    /* the user's input is wrong */
    ERROR_UNKNOWN,    /* a well-formed name that nothing here knows */
    ERROR_NOT_FOUND,  /* the command to launch does not exist */
    ERROR_CANNOT_RUN, /* the command exists, but exec failed */
    ERROR_DENIED,
    ERROR_DESCRIPTORS, /* too few file descriptors are left */
    ERROR_SYSTEM,
    ERROR_MEMORY,
};

/* A position in text that the user typed. The strings are borrowed. */
struct source_location {
    const char *label; /* such as "-e" */
    const char *text;
    size_t offset;
};

/* Returns the location of the character at "at", which points into source.text. */
static inline struct source_location location_at(struct source_location source, const char *at)
{
    return (struct source_location){source.label, source.text, (size_t)(at - source.text)};
}

/* A piece of text that the user typed, and its position. */
struct word {
    const char *text; /* NULL when the piece is absent */
    struct source_location location;
};

struct error {
    enum error_code code;
    struct source_location location; /* its text is NULL when there is nothing to point at */
    char message[1024];
    char hint[512];
};

void error_set(struct error *error, enum error_code code, struct source_location location,
               const char *format, ...) __attribute__((format(printf, 4, 5)));
void error_hint(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each yields false, so that a function can end with "return fail(...)". */
#define fail(error, code, ...) \
    (error_set(error, code, (struct source_location){0}, __VA_ARGS__), false)
#define fail_at(error, location, ...) \
    (error_set(error, ERROR_INVALID, location, __VA_ARGS__), false)
#define fail_unknown(error, location, ...) \
    (error_set(error, ERROR_UNKNOWN, location, __VA_ARGS__), false)
#define fail_memory(error) fail(error, ERROR_MEMORY, "out of memory")
#define with_hint(error, ...) (error_hint(error, __VA_ARGS__), false)

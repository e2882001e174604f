#include "base/json_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

struct input {
    FILE *stream;
    size_t size, limit;
    int cause;
};

/* Feeds jansson, which takes no byte-order mark. A pipe's size is known only as it is read. */
static size_t feed(void *buffer, size_t room, void *context)
{
    struct input *input = context;
    const size_t length = input->size > input->limit ? 0 : fread(buffer, 1, room, input->stream);
    if (ferror(input->stream))
        input->cause = errno;
    if (input->size == 0 && length >= 3)
        memset(buffer, ' ', (size_t)(skip_bom(buffer) - (const char *)buffer));
    input->size += length;
    return length;
}

static json_malloc_t usual_malloc;
static __thread bool has_run_out;

static void *watched_malloc(size_t size)
{
    void *memory = usual_malloc(size);
    has_run_out |= !memory;
    return memory;
}

/* jansson's lexer drops the characters that it has no memory for, and reads on. */
static json_t *load(struct input *input, json_error_t *syntax)
{
    json_free_t usual_free = NULL;
    json_get_alloc_funcs(&usual_malloc, &usual_free);
    json_set_alloc_funcs(watched_malloc, usual_free);
    has_run_out = false;
    json_t *root = json_load_callback(feed, input, JSON_REJECT_DUPLICATES, syntax);
    json_set_alloc_funcs(usual_malloc, usual_free);
    return root;
}

static bool explain(const char *kind, const char *path, const json_error_t *syntax,
                    struct error *error)
{
    switch (json_error_code(syntax)) {
    case json_error_premature_end_of_input:
        return fail(error, ERROR_INVALID, "%s %s is not JSON: it is truncated at line %d", kind,
                    path, syntax->line);
    case json_error_end_of_input_expected:
        return fail(error, ERROR_INVALID,
                    "%s %s is not one JSON document: more follows it at line %d", kind, path,
                    syntax->line);
    default:
        return fail(error, ERROR_INVALID, "%s %s is not JSON in UTF-8: line %d: %s", kind, path,
                    syntax->line, syntax->text);
    }
}

json_t *json_file_load(const char *kind, const char *path, size_t limit, struct error *error)
{
    struct input input = {.stream = fopen(path, "re"), .limit = limit};
    struct stat status;
    json_error_t syntax = {0};
    json_t *root = NULL;
    if (!input.stream) {
        input.cause = errno;
    } else {
        if (fstat(fileno(input.stream), &status) == 0 && (size_t)status.st_size > limit)
            input.size = limit + 1;
        root = load(&input, &syntax);
        (void)fclose(input.stream);
    }
    if (input.cause)
        (void)fail(error, ERROR_INVALID, "cannot read %s %s: %s", kind, path,
                   strerror(input.cause));
    else if (input.size > limit)
        (void)fail(error, ERROR_INVALID, "%s %s is larger than the limit of %zu MiB", kind, path,
                   limit >> 20);
    else if (has_run_out)
        (void)fail(error, ERROR_MEMORY, "%s %s needs more memory than there is", kind, path);
    else if (!input.size)
        (void)fail(error, ERROR_INVALID, "%s %s is empty", kind, path);
    else if (root || explain(kind, path, &syntax, error))
        return root;
    json_decref(root);
    return NULL;
}

#include "cmd/options.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json_reader.h"
#include "base/text.h"
#include "print/message.h"

void options_fail(const struct error *error)
{
    message_error(program_invocation_short_name, error);
    exit(argp_err_exit_status);
}

void options_refuse(const char *format, ...)
{
    struct error error = {.code = ERROR_INVALID};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(error.message, sizeof error.message, format, args);
    va_end(args);
    options_fail(&error);
}

static uint64_t number_in_range(const char *what, const char *option, const char *text,
                                uint64_t lowest, uint64_t highest)
{
    struct arena arena = {0};
    uint64_t value = 0;
    const bool valid = parse_number(text_trimmed(&arena, text), &value);
    arena_free(&arena);
    if (!valid || value < lowest || value > highest)
        options_refuse("%s needs %s from %" PRIu64 " to %" PRIu64 ", not '%s'", option, what,
                       lowest, highest, text);
    return value;
}

uint64_t options_number(const char *option, const char *text, uint64_t lowest, uint64_t highest)
{
    return number_in_range("a whole number", option, text, lowest, highest);
}

uint64_t options_milliseconds(const char *option, const char *text, uint64_t lowest)
{
    const uint64_t ten_years = 1000ULL * 3600 * 24 * 3650;
    return number_in_range("a whole number of milliseconds", option, text, lowest, ten_years);
}

long double options_real(const char *option, const char *text)
{
    char *end = NULL;
    const long double value = strtold(text, &end);
    if (end == text || *skip_space(end) || !(value >= 0 && value <= DBL_MAX))
        options_refuse("%s needs a number such as 1000, 0.5 or 1e6, not '%s'", option, text);
    return value;
}

size_t options_choice(const char *option, const char *text, const char *words)
{
    struct error error;
    struct arena arena = {0};
    const string_list choices = text_split(&arena, words, " ");
    const char *word = text_trimmed(&arena, text);
    size_t index = 0;
    while (index < choices.count && !text_equal_nocase(choices.items[index], word))
        index++;
    (void)fail(&error, ERROR_INVALID, "%s takes one of %s, not '%s'", option,
               list_join(&arena, choices, ", "), text);
    const bool is_chosen = arena_ok(&arena, &error) && index < choices.count;
    arena_free(&arena);
    if (!is_chosen)
        options_fail(&error);
    return index;
}

/* argp exits after --help and --version without checking that the text was written. */
static void check_standard_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    struct error error;
    (void)fail(&error, ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    message_error(program_invocation_short_name, &error);
    _exit(argp_err_exit_status);
}

/*
 * When an allocation fails, jansson's parser drops characters and then reads on or aborts, so the
 * only safe course is to exit. Code that builds JSON values copes with NULL.
 */
static void *json_allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory && json_path_being_parsed) {
        struct error error;
        (void)fail(&error, ERROR_MEMORY, "reading %s needs more memory than is available",
                   json_path_being_parsed);
        options_fail(&error);
    }
    return memory;
}

void options_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    (void)atexit(check_standard_output);
    json_set_alloc_funcs(json_allocate, free);
    /* A message is made in pieces, and should reach a shared terminal or log a line at a time. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    argv[0] = program_invocation_short_name; /* getopt's messages begin with argv[0] */
    /* argp knows only -? and --help, but people try -h. */
    if (argc > 1 && strcmp(argv[1], "-h") == 0)
        argv[1][1] = '?';
    const error_t result = argp_parse(argp, argc, argv, ARGP_IN_ORDER, NULL, input);
    if (result)
        options_refuse("cannot read the options: %s", strerror(result));
}

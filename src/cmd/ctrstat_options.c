#include "cmd/ctrstat_options.h"

#include "base/environment.h"
#include "base/secrets.h"
#include "base/shell_split.h"

static const struct argp_child parts[] = {
    {.argp = &what_options},    {.argp = &topdown_options},     {.argp = &where_options},
    {.argp = &when_options},    {.argp = &repeat_options},      {.argp = &report_options},
    {.argp = &refused_options}, {.argp = &abbreviated_options}, {0},
};

error_t ctrstat_set_field(struct options *options, int key, const char *arg)
{
    const size_t offset = (size_t)key % FIRST_FLAG_KEY;
    if (key - (int)offset == FIRST_FLAG_KEY)
        *(bool *)((char *)options + offset) = true;
    else if (key - (int)offset == FIRST_TEXT_KEY)
        *(const char **)((char *)options + offset) = arg;
    else if (key - (int)offset == FIRST_LIST_KEY)
        APPEND(options->arena, *(string_list *)((char *)options + offset), arg);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The error quotes the command, so it is made anew from the masked one, where its caret fits. */
static _Noreturn void refuse_command(struct arena *arena, const char *text)
{
    struct error error;
    const char *masked = secrets_mask_script(arena, text);
    if (!shell_split(arena, (struct source_location){"--compare", masked, 0}, &error))
        options_fail(&error);
    options_refuse("--compare: the password or token in '%s' is not properly quoted", masked);
}

static void add_command(struct options *options, const char *text)
{
    struct error error;
    char **words =
        shell_split(options->arena, (struct source_location){"--compare", text, 0}, &error);
    if (!words)
        refuse_command(options->arena, text);
    string_list environment = {0};
    for (; *words && environment_is_assignment(*words); words++)
        APPEND(options->arena, environment, *words);
    if (!*words)
        options_refuse("--compare: '%s' sets a variable, and has no command after it",
                       secrets_mask_script(options->arena, text));
    APPEND(options->arena, options->commands,
           (struct compared_command){words, environment, shell_unexpanded(text)});
    options->how.command = options->how.command ? options->how.command : words;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        for (size_t i = 0; parts[i].argp; i++)
            state->child_inputs[i] = options;
        break;
    case ARGP_KEY_ARG: /* the first word that is no option starts the command */
        if (options->compares) {
            add_command(options, arg);
            APPEND(options->arena, options->forgotten_words, (size_t)state->next - 1);
            break;
        }
        options->how.command = &state->argv[state->next - 1];
        options->compares = options->parameters.count > 0;
        state->next = state->argc;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void ctrstat_options(struct arena *arena, int argc, char **argv, struct options *options)
{
    static const struct argp argp = {
        .parser = parse,
        .children = parts,
        .args_doc = "[--] [COMMAND [ARG...]]\n--compare 'CMD' 'CMD'...",
        .doc = "Count performance events for COMMAND and all it starts, for running tasks, or for "
               "whole CPUs."
               "\vWith no COMMAND, counts every CPU until a signal or --timeout.\n\n"
               "Examples:\n"
               "  ctrstat -e PAPI_TOT_CYC,page-faults ./prog\n"
               "  ctrstat --topdown ./prog\n"
               "  ctrstat -a -C 0 --timeout 1000\n\n"
               "ctrlist lists the events, and ctrcheck doctor says what can be counted here.\n\n"
               "The exit status is COMMAND's, or 128+N after signal N, 124 after --timeout, 125 if "
               "ctrstat failed, 126 or 127 if COMMAND could not be run. See ctrstat(1).",
    };
    argp_program_version = "ctrstat " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_OWN_FAILURE;
    *options = (struct options){.arena = arena,
                                .where.match_regex = bounded_regex_match,
                                .how.slice_ms = 10,
                                .destination.fd = -1};
    const int stat = perf_find_stat(argc, argv);
    options->is_perf = stat > 0;
    options_parse(&argp, argc - stat, argv + stat, options);
    ctrstat_refuse_conflicts(options, NULL);
    if (stat)
        perf_pass_on_recording(options->how.command, stat, argv);
}

#include "cmd/ctrstat_options.h"

#include "base/shell_split.h"
#include "cmd/ctrstat_perf.h"

static const struct argp_child parts[] = {
    {.argp = &what_options},   {.argp = &where_options},  {.argp = &when_options},
    {.argp = &repeat_options}, {.argp = &report_options}, {0},
};

static void add_command(struct options *options, const char *text)
{
    struct error error;
    char **words =
        shell_split(options->arena, (struct source_location){"--compare", text, 0}, &error);
    if (!words)
        options_fail(&error);
    APPEND(options->arena, options->commands, words);
    options->request.command = options->request.command ? options->request.command : words;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case ARGP_KEY_INIT:
        for (size_t i = 0; parts[i].argp; i++)
            state->child_inputs[i] = options;
        break;
    case ARGP_KEY_ARG: /* the first word that is no option starts the command */
        if (request->compares) {
            add_command(options, arg);
            break;
        }
        request->command = &state->argv[state->next - 1];
        state->next = state->argc;
        break;
    case ARGP_KEY_END:
        request->system_wide |=
            !request->command && !request->dry_run && !request_attaches(request);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void check_regions(const struct options *options)
{
    const struct request *request = &options->request;
    const struct format *format = options->format;
    if (!request->command && !request->dry_run && !request_attaches(request))
        options_refuse("--regions counts the regions of a command, so it needs one");
    const char *const other =
        request_attaches(request)                ? "-p or -t"
        : request->system_wide || request->sweep ? "whole CPUs or cgroups"
        : request->splits || request->no_merge   ? "another way of splitting the rows"
        : request->interval_ms                   ? "-I"
        : request->delay_ms || request->control  ? "-D or --control"
        : request->no_scale                      ? "--no-scale"
        : format->is_perfs ? "perf's formats, which have no place for one; use --csv or --json"
                           : NULL;
    if (other)
        options_refuse("--regions counts the regions of a command, and can't be used with %s",
                       other);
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
               "  ctrstat -a -C 0 --timeout 1000\n\n"
               "ctrlist lists the events, and ctrcheck doctor says what can be counted here.\n\n"
               "The exit status is COMMAND's, or 128+N after signal N, 124 after --timeout, 125 if "
               "ctrstat failed, 126 or 127 if COMMAND could not be run. See ctrstat(1).",
    };
    argp_program_version = "ctrstat " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_OWN_FAILURE;
    *options = (struct options){.arena = arena, .request.slice_ms = 10, .destination.fd = -1};
    const int stat = perf_find_stat(argc, argv);
    options->is_perf = stat > 0;
    ctrstat_parse_with_hidden(&argp, argc - stat, argv + stat, options);
    if (options->request.regions)
        check_regions(options);
    if (stat)
        perf_pass_on_recording(options->request.command, stat, argv);
}

/* ctrstat's options for repeating and comparing commands. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/environment.h"
#include "base/secrets.h"
#include "base/text.h"
#include "cmd/ctrstat_options.h"

enum { MOST_REPEATS = 1000000, COMPARED_REPEATS = 10, SIMULATED_REPEATS = 2 };

enum { KEY_WARMUP = UCHAR_MAX + 1, KEY_LABEL, KEY_ENV, KEY_COMMAND_OUTPUT, KEY_COMPARE };

static const struct argp_option table[] = {
    {"repeat", 'r', "N", 0, "Run N times, and report the means; 0 goes on until Ctrl-C",
     HELP_MOST_USED},
    {"compare", KEY_COMPARE, 0, 0, "Each argument is a command, to compare with the first",
     HELP_MOST_USED},

    {0, 0, 0, 0, "Experiments:", HELP_EXPERIMENTS},
    {"parameter", 'L', "NAME=V1,V2", 0,
     "Compare a run for each value, put in place of {NAME}; may be repeated", 0},
    {"warmup", KEY_WARMUP, "N", 0, "First run N times without reporting", 0},
    {"simulate", SETS(what.simulates), 0, 0, "Count under Valgrind's Callgrind, which needs no PMU",
     0},
    {"env", KEY_ENV, "NAME=VALUE", 0, "Set a variable for the command; may be repeated", 0},
    {"command-output", KEY_COMMAND_OUTPUT, "FILE", 0,
     "Send the command's own output to FILE, null or inherit (the default)", 0},
    {"ignore-failure", SETS(how.ignores_failure), 0, 0,
     "Go on after a run that fails, and exit with 0", 0},
    {"pre", STORES(how.pre), "CMD", 0, "Run a shell command before each run", 0},
    {"post", STORES(how.post), "CMD", 0, "Run a shell command after each run", 0},
    {"sync", 'S', 0, 0, "Call sync(2) before each run", 0},
    {"no-aslr", SETS(no_aslr), 0, 0, "Give the command the same addresses in every run", 0},
    {"table", SETS(style.lists_runs), 0, 0, "List each run's elapsed time", 0},
    {"label", KEY_LABEL, "KEY=VALUE", 0, "Record this in the report; may be repeated", 0},
    {0},
};

static void add_label(struct options *options, const char *text)
{
    struct arena *arena = options->arena;
    const char *equals = strchrnul(text, '=');
    const char *key = text_trim(arena, text, (size_t)(equals - text));
    if (!*equals || !*key)
        options_refuse("--label takes KEY=VALUE, not '%s'", secrets_mask_script(arena, text));
    EACH (label, options->how.labels)
        if (strcmp(label->key, key) == 0)
            options_refuse("--label '%s' is given twice", key);
    APPEND(arena, options->how.labels, (struct label){key, text_trimmed(arena, equals + 1)});
}

static void add_variable(struct options *options, const char *text)
{
    if (!environment_is_assignment(text))
        options_refuse("--env takes NAME=VALUE, with a NAME of letters, digits and '_', not '%s'",
                       secrets_mask_script(options->arena, text));
    options->how.environment = environment_assign(options->arena, &options->how.environment, text);
}

static void add_parameter(struct options *options, const char *text)
{
    struct error error;
    if (!parameters_add(options->arena, &options->parameters, text, &error))
        options_fail(&error);
}

static void check_file_name(const struct options *options, const char *option, const char *path)
{
    EACH (parameter, options->parameters)
        if (path && strstr(path, arena_printf(options->arena, "{%s}", parameter->name)))
            options_refuse("%s is one file for all the values of -L, so its name can't have {%s}",
                           option, parameter->name);
}

static void check_parameters(const struct options *options)
{
    if (!options->how.command)
        options_refuse("-L needs a command");
    check_file_name(options, "--command-output", options->command_output);
    check_file_name(options, "-o", options->destination.path);
    check_file_name(options, "--save", options->save_path);
    EACH (parameter, options->parameters)
        if (FIND(label, options->how.labels, strcmp(label->key, parameter->name) == 0))
            options_refuse("-L %s sets the label '%s', and so does --label", parameter->name,
                           parameter->name);
    if (parameters_count_combinations(&options->parameters) * MAX(options->commands.count, 1) >
        MOST_COMBINATIONS)
        options_refuse("-L gives too many combinations of values and commands; the limit is %d",
                       MOST_COMBINATIONS);
}

static void finish(struct options *options)
{
    labels_sort(&options->how.labels);
    if (options->parameters.count)
        check_parameters(options);
    if (!options->compares)
        return;
    if (options->commands.count < 2 && !options->parameters.count)
        options_refuse("--compare needs two commands or more, each in quotes, after it");
    if (!options->how.repeats)
        options->how.repeats = options->what.simulates ? SIMULATED_REPEATS : COMPARED_REPEATS;
    options->what.defaults_have_elapsed = true;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'r':
        options->how.repeats = options_number("-r", arg, 0, MOST_REPEATS);
        options->how.repeats = options->how.repeats ? options->how.repeats : ENDLESS;
        break;
    case KEY_COMPARE:
        options->compares = true;
        ctrstat_forget_option(options, state, key, arg);
        break;
    case 'L':
        add_parameter(options, arg);
        if (glob_matches("*,", arg) && state->next < state->argc &&
            *state->argv[state->next] != '-')
            options->stray_word_hint = "write the values of -L with no spaces, or in quotes";
        ctrstat_forget_option(options, state, key, arg);
        break;
    case KEY_WARMUP:
        options->how.warmups = options_number("--warmup", arg, 0, MOST_REPEATS);
        break;
    case 'S':
        options->how.syncs = true;
        break;
    case KEY_COMMAND_OUTPUT:
        options->command_output = text_equal_nocase(arg, "inherit") ? NULL : arg;
        break;
    case KEY_ENV:
        add_variable(options, arg);
        break;
    case KEY_LABEL:
        add_label(options, arg);
        break;
    case ARGP_KEY_END:
        finish(options);
        break;
    default:
        return ctrstat_set_field(options, key, arg);
    }
    return 0;
}

const struct argp repeat_options = {.options = table, .parser = parse};

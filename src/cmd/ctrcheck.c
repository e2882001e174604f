/* ctrcheck: finds out whether this machine counts correctly. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "check/checks.h"
#include "check/doctor/doctor.h"
#include "check/overhead/overhead.h"
#include "cmd/options.h"
#include "print/message.h"

enum check_key { KEY_JSON = UCHAR_MAX + 1, KEY_LONG, KEY_TRIALS, KEY_CUTOFF };

struct check_parser {
    struct arena *arena;
    struct check_request *request;
    const char *command;         /* overhead or doctor, if either was given */
    const char *overhead_option; /* one that was given */
};

static const struct argp_option table[] = {
    {"json", KEY_JSON, 0, 0, "Write one JSON document", 1},
    {"long", KEY_LONG, 0, 0, "Take calibrated up to 2^37 instructions", 0},

    {0, 0, 0, 0, "For overhead:", 2},
    {"event", 'e', "LIST", 0, "The events to measure with; may be repeated", 0},
    {"trials", KEY_TRIALS, "N", 0, "Run each probe N times (1000)", 0},
    {"cutoff", KEY_CUTOFF, "X", 0, "Hide the means that are under X (0.05)", 0},
    {0},
};

static void add_word(struct check_parser *parser, const char *word)
{
    struct check_request *request = parser->request;
    const enum check_mode mode = text_equal_nocase(word, "overhead") ? MODE_OVERHEAD
                                 : text_equal_nocase(word, "doctor") ? MODE_DOCTOR
                                                                     : MODE_CHECKS;
    if (parser->command || (mode != MODE_CHECKS && request->checks.count))
        options_refuse("give %s or '%s', not both",
                       parser->command ? parser->command : request->checks.items[0]->name, word);
    if (mode != MODE_CHECKS) {
        request->mode = mode;
        parser->command = word;
        return;
    }
    struct error error;
    const struct check *check = check_find(word, &error);
    if (!check)
        options_fail(&error);
    EACH (chosen, request->checks)
        if (*chosen == check)
            return;
    APPEND(parser->arena, request->checks, check);
}

static void add_words(struct check_parser *parser, const char *text)
{
    const string_list words = text_split(parser->arena, skip_bom(text), ", \t\n");
    if (!words.count)
        options_refuse("'%s' names no check; ctrcheck --help lists them", text);
    EACH (word, words)
        add_word(parser, *word);
}

static void finish(const struct check_parser *parser)
{
    struct check_request *request = parser->request;
    struct error error;
    if (parser->overhead_option && request->mode != MODE_OVERHEAD)
        options_refuse("%s is for ctrcheck overhead", parser->overhead_option);
    if (request->is_long && parser->command)
        options_refuse("--long is for the checks, not for %s", parser->command);
    if (!request->checks.count)
        for (const struct check *check = checks; check->name; check++)
            APPEND(parser->arena, request->checks, check);
    if (!arena_ok(parser->arena, &error))
        options_fail(&error);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct check_parser *parser = state->input;
    struct check_request *request = parser->request;
    switch (key) {
    case KEY_JSON:
        request->json = true;
        break;
    case KEY_LONG:
        request->is_long = true;
        break;
    case 'e':
        parser->overhead_option = "-e";
        APPEND(parser->arena, request->event_lists, arg);
        break;
    case KEY_TRIALS:
        parser->overhead_option = "--trials";
        request->trials = (unsigned)options_number("--trials", arg, 1, 1000000);
        break;
    case KEY_CUTOFF:
        parser->overhead_option = "--cutoff";
        request->cutoff = (double)options_real("--cutoff", arg);
        break;
    case ARGP_KEY_ARG:
        add_words(parser, arg);
        break;
    case ARGP_KEY_END:
        finish(parser);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const char *help_text(struct arena *arena)
{
    const char *list = "";
    for (const struct check *check = checks; check->name; check++)
        list = arena_printf(arena, "%s  %-12s%s\n", list, check->name, check->summary);
    return arena_printf(
        arena,
        "Find out whether this machine's performance counters count correctly."
        "\vEach CHECK, of which all run by default:\n%s\n"
        "In place of a CHECK:\n"
        "  overhead    What measuring costs\n"
        "  doctor      What can be counted here, what can't, and how to fix it\n\n"
        "The exit status is 0, 1 if a check failed, 2 after an error, or 77 if every check was "
        "skipped. See ctrcheck(1).",
        list);
}

/* Exits after a usage error, --help or --version. */
static void parse_options(struct arena *arena, int argc, char **argv, struct check_request *request)
{
    const struct argp argp = {.options = table,
                              .parser = parse,
                              .args_doc = "[CHECK...]\noverhead\ndoctor",
                              .doc = help_text(arena)};
    argp_program_version = "ctrcheck " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_CHECK_ERROR;
    *request = (struct check_request){.trials = 1000, .cutoff = 0.05};
    options_parse(&argp, argc, argv, &(struct check_parser){.arena = arena, .request = request});
}

/* Writes to output, and returns the exit status. With EXIT_CHECK_ERROR, error says why. */
static int run(struct arena *arena, const struct check_request *request, struct output *output,
               struct error *error)
{
    switch (request->mode) {
    case MODE_OVERHEAD:
        return overhead_run(request, &output->writer, error);
    case MODE_DOCTOR:
        return doctor_run(request, &output->writer);
    default:
        return checks_run(arena, request, output, error);
    }
}

int main(int argc, char **argv)
{
    SCOPED_ARENA arena = {0};
    struct check_request request;
    parse_options(&arena, argc, argv, &request);

    struct error error;
    struct output output = {0};
    int status = output_open(&output, &arena, (struct destination){.path = "-"}, &error)
                     ? run(&arena, &request, &output, &error)
                     : EXIT_CHECK_ERROR;
    if (status != EXIT_CHECK_ERROR && !output_deliver(&output, &error))
        status = EXIT_CHECK_ERROR;
    output_close(&output);
    if (status == EXIT_CHECK_ERROR)
        message_error(program_invocation_short_name, &error);
    return status;
}

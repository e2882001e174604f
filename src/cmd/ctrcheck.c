/* ctrcheck: finds out whether this machine counts correctly. */
#include <errno.h>
#include <limits.h>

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
    const char *overhead_option; /* the last option given that only overhead takes */
};

static const struct argp_option table[] = {
    {"json", KEY_JSON, 0, 0, "Write one JSON document", 1},
    {"long", KEY_LONG, 0, 0, "Run the calibrated check up to 2^37 instructions", 0},

    {0, 0, 0, 0, "For overhead:", 2},
    {"event", 'e', "LIST", 0, "The events to measure with; may be repeated", 0},
    {"trials", KEY_TRIALS, "N", 0, "Run each probe N times (1000)", 0},
    {"cutoff", KEY_CUTOFF, "X", 0, "Hide the means that are under X (0.05)", 0},
    {0},
};

/* The checks run in this order by default. A NULL name ends the table. */
static const struct check checks[] = {
    {"million", "A loop of 1,000,000 instructions", check_million},
    {"fldcw", "x86: a loop that holds fldcw", check_fldcw},
    {"rep", "x86: string instructions with rep count once", check_rep},
    {"calibrated", "2^20 to 2^30 instructions, to one in a million", check_calibrated},
    {"inherit", "A child's work shows in its parent's count", check_inherit},
    {"domains", "User and kernel mode are told apart, and each scope counts", check_domains},
    {"overflow", "Callbacks by interrupt and on each timer", check_overflow},
    {"multiplex", "Estimates for multiplexed events", check_multiplex},
    {"branches", "PAPI's presets for branches", check_branches},
    {"flops", "PAPI's presets for floating-point operations", check_flops},
    {"faults", "Page faults, exactly; needs no PMU", check_faults},
    {"watchpoint", "Accesses to a variable, exactly; needs no PMU", check_watchpoint},
    {"uncore", "Each uncore box counts beside a core event", check_uncore},
    {0},
};

/* Returns the check of that name, in any case. Exits if there is none. */
static const struct check *find_check(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct check *check = checks; check->name; check++) {
        if (text_equal_nocase(check->name, name))
            return check;
        suggestion_offer(&suggestion, check->name);
    }
    suggestion_offer(&suggestion, "overhead");
    suggestion_offer(&suggestion, "doctor");
    struct error error;
    error_set(&error, ERROR_UNKNOWN, (struct source_location){0}, "unknown check '%s'", name);
    error_hint(&error, "ctrcheck --help lists them");
    suggestion_hint(&suggestion, &error);
    options_fail(&error);
}

static void add_word(struct check_parser *parser, const char *word)
{
    struct check_request *request = parser->request;
    enum check_mode mode = MODE_CHECKS;
    if (text_equal_nocase(word, "overhead"))
        mode = MODE_OVERHEAD;
    else if (text_equal_nocase(word, "doctor"))
        mode = MODE_DOCTOR;
    if (parser->command || (mode != MODE_CHECKS && request->checks.count))
        options_refuse("give %s or '%s', not both",
                       parser->command ? parser->command : request->checks.items[0]->name, word);
    if (mode != MODE_CHECKS) {
        request->mode = mode;
        parser->command = word;
        return;
    }
    const struct check *check = find_check(word);
    EACH (chosen, request->checks)
        if (*chosen == check)
            return;
    APPEND(parser->arena, request->checks, check);
}

static void add_words(struct check_parser *parser, const char *text)
{
    const string_list words = text_split(parser->arena, text, ", \t\n");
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
        "\vEach CHECK is one of these; by default all of them run:\n%s\n"
        "In place of a CHECK:\n"
        "  overhead    What measuring costs\n"
        "  doctor      What can be counted here, what can't, and how to fix it\n\n"
        "The exit status is 0, 1 if a check failed, 2 after an error, or 77 if every check was "
        "skipped. See ctrcheck(1).",
        list);
}

int main(int argc, char **argv)
{
    SCOPED_ARENA arena = {0};
    struct check_request request = {.trials = 1000, .cutoff = 0.05};
    const struct argp argp = {table, parse, "[CHECK...]\noverhead\ndoctor",
                              .doc = help_text(&arena)};
    argp_program_version = "ctrcheck " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_CHECK_ERROR;
    options_parse(&argp, argc, argv, &(struct check_parser){.arena = &arena, .request = &request});

    struct error error;
    struct output output = {0};
    int status = EXIT_CHECK_ERROR;
    if (output_open(&output, &arena, (struct destination){.path = "-"}, &error)) {
        if (request.mode == MODE_OVERHEAD)
            status = overhead_run(&request, &output.writer, &error);
        else if (request.mode == MODE_DOCTOR)
            status = doctor_run(&request, &output.writer);
        else
            status = checks_run(&arena, &request, &output, &error);
    }
    if (status != EXIT_CHECK_ERROR && !output_deliver(&output, &error))
        status = EXIT_CHECK_ERROR;
    output_close(&output);
    if (status == EXIT_CHECK_ERROR)
        message_error(program_invocation_short_name, &error);
    return status;
}

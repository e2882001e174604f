#include "cmd/ctrreport_options.h"

#include <string.h>

#include "base/json_reader.h"
#include "base/secrets.h"
#include "cmd/options.h"

enum {
    KEY_LIMIT = FIRST_OWN_KEY,
    KEY_ASSUME_ALIKE,
    KEY_SUMMARY,
    KEY_TABLE,
    KEY_SHOW_COUNTS,
    KEY_SHOW_SECRETS
};

static const struct argp_option options[] = {
    {"limit", KEY_LIMIT, "EVENT=+N%", 0,
     "With diff: how far EVENT may rise; -N% is how far it may fall. "
     "EVENT[function:GLOB], [region:GLOB] or [comm:GLOB] limits each such part",
     0},
    {"assume-alike", KEY_ASSUME_ALIKE, 0, 0,
     "With --limit: take perf stat's files to be of whole runs with the same options", 0},
    {"format", KEY_FORMAT, "FORMAT", 0, FORMAT_CHOICES, 0},
    {"json", KEY_JSON, 0, 0, "Same as --format json", 0},
    {"csv", KEY_CSV, 0, 0, "Same as --format csv", 0},
    {"field-separator", 'x', "SEP", 0, "perf stat's columns, with SEP between them", 0},
    {"json-output", 'j', 0, 0, "perf stat's JSON, an object on each line", 0},
    {"summary", KEY_SUMMARY, 0, 0, "Follow the intervals with their total", 0},
    {"table", KEY_TABLE, 0, 0, "List each run's elapsed time", 0},
    MAX_FUNCTIONS_OPTION,
    {"show-counts", KEY_SHOW_COUNTS, 0, 0, "Also show the counts behind a top-down tree", 0},
    {"show-secrets", KEY_SHOW_SECRETS, 0, 0, "Do not mask passwords and tokens in the command", 0},
    {"output", 'o', "FILE", 0, "Write to FILE, not to standard output", 0},
    {0},
};

static void check_request(struct report_request *request)
{
    const size_t count = request->paths.count;
    if (request->action == ACTION_SHOW && count != 1)
        options_refuse("show takes one file, not %zu", count);
    if (request->action == ACTION_DIFF && count != 2)
        options_refuse("diff takes two files, the base and the new one, not %zu", count);
    if (request->action == ACTION_MERGE && !count)
        options_refuse("merge takes the files of the ranks or hosts");
    if (request->action == ACTION_TREND && !count)
        options_refuse("trend takes the files of the reports, from the oldest to the newest");
    if (request->limits.count && request->action != ACTION_DIFF)
        options_refuse("--limit goes with diff");
    if (request->assumes_alike && !request->limits.count)
        options_refuse("--assume-alike goes with diff --limit");
    if (!request->format)
        request->format = &table_format;
    if (request->action == ACTION_TREND && !request->format->write_trend)
        options_refuse("a trend can't be written as %s; use table, markdown, html, json or csv",
                       request->format->name);
}

static void add_limits(struct report_request *request, const char *text)
{
    struct error error;
    if (!limits_parse(request->arena, text, &request->limits, &error))
        options_fail(&error);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct report_request *request = state->input;
    if (options_choose_format(key, arg, &request->format, &request->style))
        return 0;
    switch (key) {
    case KEY_LIMIT:
        add_limits(request, arg);
        break;
    case KEY_ASSUME_ALIKE:
        request->assumes_alike = true;
        break;
    case KEY_SUMMARY:
        request->style.summary = true;
        break;
    case KEY_TABLE:
        request->style.lists_runs = true;
        break;
    case KEY_SHOW_COUNTS:
        request->style.shows_operands = true;
        break;
    case KEY_SHOW_SECRETS:
        secrets_show();
        break;
    case 'o':
        request->destination.path = arg;
        break;
    case ARGP_KEY_INIT:
        request->metrics.arena = request->arena;
        state->child_inputs[0] = &request->metrics;
        break;
    case ARGP_KEY_ARG:
        if (state->arg_num == 0)
            request->action =
                (enum action)options_choice("the first word", arg, "show diff merge trend");
        else
            APPEND(request->arena, request->paths,
                   strcmp(arg, "-") == 0 ? JSON_STANDARD_INPUT : arg);
        break;
    case ARGP_KEY_NO_ARGS:
        argp_usage(state);
        break;
    case ARGP_KEY_END:
        check_request(request);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void ctrreport_parse_options(int argc, char **argv, struct report_request *request)
{
    static const struct argp_child children[] = {{.argp = &metric_options_parser}, {0}};
    static const struct argp argp = {
        .children = children,
        .options = options,
        .parser = parse,
        .args_doc = "show FILE\ndiff [--limit EVENT=+N%]... BASE NEW\nmerge FILE...\ntrend FILE...",
        .doc = "Show, compare and merge the reports of ctrstat --save, or the counts of perf stat "
               "-x or -j, and find where a history of them stepped."
               "\vExamples:\n"
               "  ctrreport show --format markdown run.json\n"
               "  ctrreport show --pmu spr --topdown perf.csv\n"
               "  ctrreport diff --limit instructions=+1% base.json new.json\n"
               "  ctrreport merge --json -o job.json run.*.json\n"
               "  ctrreport trend --format html -o trend.html history.json\n\n"
               "The exit status is 0, 1 when diff finds a regression, or 2 on an error and when "
               "diff cannot judge. See ctrreport(1).",
    };
    options_parse(&argp, argc, argv, request);
}

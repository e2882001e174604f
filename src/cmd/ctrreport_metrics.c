#include "cmd/ctrreport_metrics.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "cmd/options.h"
#include "replay/answers.h"

enum { KEY_TOPDOWN = UCHAR_MAX + 1, KEY_LEVEL, KEY_DEFINE, KEY_FILE, KEY_PMU, KEY_CONSTANT };

static const struct argp_option table[] = {
    {0, 0, 0, 0, "Metrics from the recorded counts:", 1},
    {"metrics", 'M', "LIST", 0, "Metrics or groups of them; see ctrlist --metrics", 0},
    {"topdown", KEY_TOPDOWN, 0, 0, "The top-down tree, as deep as the counts allow", 0},
    {"td-level", KEY_LEVEL, "N", 0, "The tree, to level N", 0},
    {"define", KEY_DEFINE, "NAME=FORMULA", 0, "A metric of your own", 0},
    {"events-file", KEY_FILE, "FILE", 0, "Read definitions in PAPI's format", 0},
    {"pmu", KEY_PMU, "NAME", 0, "The CPU that counted, if the file does not say", 0},
    {"constant", KEY_CONSTANT, "NAME=VALUE", 0,
     "A fact of the machine that counted, such as smt_on=1", 0},
    {0},
};

static void add_constant(struct metric_options *options, const char *text)
{
    struct arena *arena = options->arena;
    const char *equals = strchr(text, '=');
    const char *name = text_trim(arena, text, equals ? (size_t)(equals - text) : 0);
    if (!*name)
        options_refuse("--constant takes NAME=VALUE, such as num_packages=2, not '%s'", text);
    name = text_lower(arena, name + (*name == '#'));
    if (!answers_take_constant(name))
        options_refuse("--constant: no metric asks for '%s'; ctrreport(1) lists the names", name);
    APPEND(arena, options->request.constants,
           (struct constant){name, options_real("--constant", text_trimmed(arena, equals + 1))});
}

static void check_request(const struct replay_request *request)
{
    const bool describes =
        request->pmu || request->constants.count || request->what.definition_files.count;
    if (describes && !replay_is_asked_for(request))
        options_refuse("--pmu, --constant and --events-file go with -M, --topdown or --define");
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type
static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct metric_options *options = state->input;
    struct replay_request *request = &options->request;
    switch (key) {
    case 'M':
        APPEND(options->arena, request->what.metric_lists, arg);
        break;
    case KEY_TOPDOWN:
        request->asks_topdown = true;
        break;
    case KEY_LEVEL:
        request->asks_topdown = true;
        request->what.topdown_level = (int)options_number("--td-level", arg, 0, MOST_TREE_LEVELS);
        break;
    case KEY_DEFINE:
        APPEND(options->arena, request->what.definitions, arg);
        break;
    case KEY_FILE:
        APPEND(options->arena, request->what.definition_files, arg);
        break;
    case KEY_PMU:
        request->pmu = arg;
        break;
    case KEY_CONSTANT:
        add_constant(options, arg);
        break;
    case ARGP_KEY_END:
        check_request(request);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp metric_options_parser = {.options = table, .parser = parse};

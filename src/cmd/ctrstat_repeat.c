/* ctrstat's options for repeating and comparing commands. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "cmd/ctrstat_options.h"

enum { MOST_REPEATS = 1000000, COMPARED_REPEATS = 10, SIMULATED_REPEATS = 2 };

enum key {
    KEY_WARMUP = UCHAR_MAX + 1,
    KEY_COMPARE,
    KEY_PRE,
    KEY_POST,
    KEY_NO_ASLR,
    KEY_TABLE,
    KEY_LABEL,
    KEY_SIMULATE,
};

static const struct argp_option table[] = {
    {0, 0, 0, 0, "Experiments:", 6},
    {"repeat", 'r', "N", 0, "Run N times, and report the means; 0 goes on until Ctrl-C", 0},
    {"warmup", KEY_WARMUP, "N", 0, "First run N times without reporting", 0},
    {"compare", KEY_COMPARE, 0, 0, "Each argument is a command, to compare with the first", 0},
    {"simulate", KEY_SIMULATE, 0, 0, "Count under Valgrind's Cachegrind, which needs no PMU", 0},
    {"pre", KEY_PRE, "CMD", 0, "Run a shell command before each run", 0},
    {"post", KEY_POST, "CMD", 0, "Run a shell command after each run", 0},
    {"sync", 'S', 0, 0, "Call sync(2) before each run", 0},
    {"no-aslr", KEY_NO_ASLR, 0, 0, "Give the command the same addresses in every run", 0},
    {"table", KEY_TABLE, 0, 0, "List each run's elapsed time", 0},
    {"label", KEY_LABEL, "KEY=VALUE", 0, "Record this in the report; may be repeated", 0},
    {0},
};

static void add_label(struct options *options, const char *text)
{
    struct arena *arena = options->arena;
    const char *equals = strchrnul(text, '=');
    const char *key = text_trim(arena, text, (size_t)(equals - text));
    if (!*equals || !*key)
        options_refuse("--label takes KEY=VALUE, not '%s'", text);
    EACH (label, options->request.labels)
        if (strcmp(label->key, key) == 0)
            options_refuse("--label '%s' is given twice", key);
    APPEND(arena, options->request.labels, (struct label){key, text_trimmed(arena, equals + 1)});
}

static void check_simulation(const struct options *options)
{
    static const char whole[] = "it counts the whole of a command that it starts, and no more";
    static const char at_exit[] = "the simulator tells its counts only when a process ends";
    static const char no_counters[] = "it opens no counters";
    const struct request *request = &options->request;
    const struct {
        bool is_given;
        const char *option, *why;
    } conflicts[] = {
        {request_attaches(request), "-p or -t", whole},
        {request->cgroups.count || request->each_cgroup.count, "-G or --for-each-cgroup", whole},
        {request->sweep, "--sweep", whole},
        {request->system_wide && request->command, "-a or -C", whole},
        {request->no_inherit, "-i", whole},
        {request->regions, "--regions", at_exit},
        {request->interval_ms, "-I", at_exit},
        {request->delay_ms, "-D", at_exit},
        {request->control, "--control", at_exit},
        {request->splits & ~(1U << SCOPE_COMM), "-A or a --per- option",
         "only --per-command splits its counts"},
        {request->multiplex != MULTIPLEX_KERNEL, "--multiplex", no_counters},
        {request->core_type, "--cputype", no_counters},
        {request->dry_run, "--dry-run", no_counters},
        {request->no_defaults, "-n", "the time would be Valgrind's"},
        {options->style.lists_runs, "--table", "the times would be Valgrind's"},
    };
    for (size_t i = 0; i < LENGTH(conflicts); i++)
        if (conflicts[i].is_given)
            options_refuse("--simulate can't be used with %s: %s", conflicts[i].option,
                           conflicts[i].why);
    if (!request->command)
        options_refuse("--simulate needs a command to run");
}

static void finish(struct options *options)
{
    struct request *request = &options->request;
    labels_sort(&request->labels);
    if (request->simulates)
        check_simulation(options);
    if (request->compares && options->commands.count < 2)
        options_refuse("--compare needs two commands or more, each in quotes, after it");
    if (request->compares && (request_attaches(request) || request->has_cutoff))
        options_refuse("--compare can't be used with %s",
                       request->has_cutoff ? "--cutoff" : "-p or -t");
    if (request->compares && !request->repeats)
        request->repeats = request->simulates ? SIMULATED_REPEATS : COMPARED_REPEATS;
    if ((request->repeats || request->warmups) && request->interval_ms)
        options_refuse("-I follows one run, so it can't be used with -r, --warmup or --compare");
    if ((request->repeats || request->warmups) && !request->command && !request->timeout_ms &&
        !request->dry_run)
        options_refuse("nothing would end a run that is to be repeated; name a command, or give "
                       "--timeout");
    if (options->style.lists_runs && !request->repeats)
        options_refuse("--table lists the runs of -r");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case 'r':
        request->repeats = options_number("-r", arg, 0, MOST_REPEATS);
        request->repeats = request->repeats ? request->repeats : ENDLESS;
        break;
    case KEY_WARMUP:
        request->warmups = options_number("--warmup", arg, 0, MOST_REPEATS);
        break;
    case KEY_COMPARE:
        request->compares = true;
        break;
    case KEY_SIMULATE:
        request->simulates = true;
        break;
    case KEY_PRE:
        request->pre = arg;
        break;
    case KEY_POST:
        request->post = arg;
        break;
    case 'S':
        request->syncs = true;
        break;
    case KEY_NO_ASLR:
        request->no_aslr = true;
        break;
    case KEY_TABLE:
        options->style.lists_runs = true;
        break;
    case KEY_LABEL:
        add_label(options, arg);
        break;
    case ARGP_KEY_END:
        finish(options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp repeat_options = {.options = table, .parser = parse};

/* ctrstat's options for what to count, and how to fit it on the counters. */
#include <limits.h>

#include "base/text.h"
#include "cmd/ctrstat_options.h"

enum {
    KEY_DOMAIN = UCHAR_MAX + 1,
    KEY_ALL_USER,
    KEY_ALL_KERNEL,
    KEY_MULTIPLEX,
    KEY_SLICE,
    KEY_FILTER,
    KEY_SCALE,
    KEY_NO_SCALE
};

static const struct argp_option table[] = {
    {0, 0, 0, 0, "Most used:", HELP_MOST_USED},
    {"event", 'e', "LIST", 0, "Events, separated by commas; may be repeated", HELP_MOST_USED},
    {"metrics", 'M', "LIST", 0, "Metrics, such as ipc or flops; see ctrlist --metrics",
     HELP_MOST_USED},

    {0, 0, 0, 0, "What to count:", HELP_WHAT},
    {"pfm-events", ADDS_TO(what.event_lists), "LIST", 0, "Same as -e", 0},
    {"filter", KEY_FILTER, "EXPR", 0, "Count the last -e's tracepoints only where EXPR holds", 0},
    {"null", 'n', 0, 0, "No default events: only time the command", 0},
    {"define", ADDS_TO(what.definitions), "NAME=FORMULA", 0,
     "An event of your own, made from others", 0},
    {"catalog", ADDS_TO(what.catalog_files), "FILE", 0,
     "Read event names and metrics from a catalog; may be repeated", 0},
    {"events-file", ADDS_TO(what.definition_files), "FILE", 0, "Read definitions in PAPI's format",
     0},
    {"detailed", 'd', 0, 0, "Add cache events; up to three times", 0},
    {"domain", KEY_DOMAIN, "LIST", 0,
     "Default for events with no modifier: user, kernel, hypervisor or all", 0},
    {"all-user", KEY_ALL_USER, 0, 0, "Same as --domain user", 0},
    {"all-kernel", KEY_ALL_KERNEL, 0, 0, "Same as --domain kernel", 0},
    {"skip-unknown", SETS(what.skip_unknown), 0, 0, "Warn of an unknown event and count the rest",
     0},
    {"strict", SETS(how.strict), 0, 0, "Exit 125 unless every count is exact", 0},

    {0, 0, 0, 0, "When the events don't fit on the counters:", HELP_MULTIPLEXING},
    {"multiplex", KEY_MULTIPLEX, "MODE", 0, "kernel (the default), user, passes or none", 0},
    {"scale", KEY_SCALE, 0, 0, "Extrapolate multiplexed counts (the default)", 0},
    {"no-scale", KEY_NO_SCALE, 0, 0, "Leave multiplexed counts as read, marked partial", 0},
    {"slice", KEY_SLICE, "MS", 0, "The time slice of user-space multiplexing (10)", 0},
    {0},
};

static void set_domain(struct options *options, const char *names)
{
    struct error error;
    unsigned domain = 0;
    if (!domain_parse((struct source_location){"--domain", names, 0}, &domain, &error))
        options_fail(&error);
    if (options->what.domain && options->what.domain != domain)
        options_refuse("give one of --all-user, --all-kernel and --domain; for a mix, write "
                       "--domain user,kernel");
    options->what.domain = domain;
}

static void add_filter(struct options *options, const char *text)
{
    const char *filter = text_trimmed(options->arena, text);
    if (!options->what.event_lists.count)
        options_refuse("--filter must follow the -e that names its tracepoint");
    if (!*filter)
        options_refuse("--filter needs an expression, such as 'fd == 1'");
    APPEND(options->arena, options->what.filters,
           (struct filter){options->what.event_lists.count - 1, filter});
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'e':
        APPEND(options->arena, options->what.event_lists, arg);
        break;
    case KEY_FILTER:
        add_filter(options, arg);
        break;
    case 'n':
        options->what.no_defaults = true;
        break;
    case KEY_SCALE:
    case KEY_NO_SCALE:
        options->what.no_scale = key == KEY_NO_SCALE;
        break;
    case 'M':
        APPEND(options->arena, options->what.metric_lists, arg);
        break;
    case 'd':
        options->what.detail++;
        break;
    case KEY_DOMAIN:
        set_domain(options, arg);
        break;
    case KEY_ALL_USER:
        set_domain(options, "user");
        break;
    case KEY_ALL_KERNEL:
        set_domain(options, "kernel");
        break;
    case KEY_MULTIPLEX:
        options->what.multiplex =
            (enum multiplex_mode)options_choice("--multiplex", arg, "kernel user passes none");
        break;
    case KEY_SLICE:
        options->how.slice_ms = options_milliseconds("--slice", arg, 1);
        break;
    default:
        return ctrstat_set_field(options, key, arg);
    }
    return 0;
}

const struct argp what_options = {.options = table, .parser = parse};

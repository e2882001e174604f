/* ctrstat's options for the report, and for the plan in its place. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/secrets.h"
#include "cmd/ctrstat_options.h"
#include "cmd/sink.h"

enum { KEY_CUTOFF = FIRST_OWN_KEY, KEY_NO_BIG_NUM, KEY_LOG_FD, KEY_SHOW_SECRETS };

static const struct argp_option table[] = {
    {"output", 'o', "FILE", 0, "Write to FILE, not to standard error; - is standard output",
     HELP_MOST_USED},
    {"json", KEY_JSON, 0, 0, "Same as --format json", HELP_MOST_USED},

    {0, 0, 0, 0, "The report:", HELP_REPORT},
    {"cutoff", KEY_CUTOFF, "N", 0, "Show only the counts above N", 0},
    MAX_FUNCTIONS_OPTION,
    {"format", KEY_FORMAT, "FORMAT", 0, FORMAT_CHOICES, 0},
    {"csv", KEY_CSV, 0, 0, "Same as --format csv", 0},
    {"summary", SETS(style.summary), 0, 0, "Follow the intervals with their total", 0},
    {"show-counts", SETS(style.shows_operands), 0, 0, "Also show the counts behind --topdown", 0},
    {"field-separator", 'x', "SEP", 0, "perf stat's columns, with SEP between them", 0},
    {"json-output", 'j', 0, 0, "perf stat's JSON, an object on each line", 0},
    {"no-csv-summary", SETS(no_csv_summary), 0, 0, "With -x: no word 'summary' before the total",
     0},
    {"hide-zero-events", SETS(style.hides_zeros), 0, 0, "In perf's formats: leave out counts of 0",
     0},
    {"metric-only", SETS(style.metric_only), 0, 0,
     "Only metrics, a column each, as perf stat has them", 0},
    {"no-metric-only", SETS(no_metric_only), 0, OPTION_HIDDEN, 0, 0},
    {"big-num", 'B', 0, 0, "Group thousands in perf stat's table", 0},
    {"no-big-num", KEY_NO_BIG_NUM, 0, 0, "perf stat's table, with thousands not grouped", 0},
    {"quiet", SETS(quiet), 0, 0, "Print no report; --save still writes one", 0},
    {"append", SETS(destination.append), 0, 0, "Add to the end of the -o file", 0},
    {"log-fd", KEY_LOG_FD, "N", 0, "Write to descriptor N", 0},
    {"save", STORES(save_path), "FILE", 0,
     "Also write the JSON document to FILE. There and in -o, %h is the host, %p the pid, %r the "
     "rank and %j the job",
     0},
    {"show-secrets", KEY_SHOW_SECRETS, 0, 0, "Do not mask passwords and tokens in the command", 0},

    {0, 0, 0, 0, "Looking at the plan:", HELP_PLAN},
    {"dry-run", SETS(dry_run), 0, 0, "Print what would be opened; open and run nothing", 0},
    {"sysroot", STORES(where.sysroot), "DIR", 0,
     "With --dry-run: plan for the machine in DIR/sys, DIR/proc", 0},
    {"pmu", STORES(where.pmu), "NAME", 0, "With --dry-run: plan for that CPU, such as power9", 0},
    {"verbose", 'v', 0, 0, "Show each counter's attributes and the kernel's answer", 0},
    {0},
};

static void settle_format(struct options *options)
{
    struct style *style = &options->style;
    const char *path = options->destination.path;
    style->shows_operands |= options->verbose;
    style->metric_only |= options->asks_topdown && options->is_perf &&
                          (!options->format || options->format->is_perf_format);
    style->metric_only &= !options->no_metric_only;
    const bool wants_perfs = options->is_perf || style->metric_only || style->hides_zeros ||
                             style->grouping == GROUPING_OFF;
    if (!options->format)
        options->format = wants_perfs && !options->dry_run ? &perf_table_format : &table_format;
    if (options->format == &perf_table_format && style->metric_only && !options->is_perf)
        options->format = &metric_table_format;
    const struct format *format = options->format;
    if (style->grouping == GROUPING_ON && format == &perf_csv_format)
        options_refuse("-B can't be used with -x, whose numbers are for programs");
    if (style->hides_zeros && !options->dry_run && !format->is_perf_format)
        options_refuse("--hide-zero-events goes with -x, -j or perf's table; %s has --cutoff 0",
                       format->name);
    if (style->metric_only && !options->dry_run && !format->is_perf_format)
        options_refuse("--metric-only goes with -x, -j or perf's table, not with %s", format->name);
    if (style->grouping == GROUPING_OFF && format == &table_format && !options->dry_run)
        options_refuse(
            "--no-big-num chooses perf's table, so it can't be used with --format table");
    style->names_summary = (style->summary || options->how.interval_ms) && !options->no_csv_summary;
    style->is_dated = path && strcmp(path, "-") != 0;
    if (options->quiet)
        options->format = &quiet_format;
}

static void finish(struct options *options)
{
    struct destination *destination = &options->destination;
    if (destination->path && destination->fd >= 0)
        options_refuse("give -o or --log-fd, not both");
    if (destination->append && !destination->path && destination->fd < 0)
        options_refuse("--append needs -o FILE");
    if (destination->path && options->save_path &&
        strcmp(destination->path, options->save_path) == 0)
        options_refuse("-o and --save name the same file, '%s'", options->save_path);
    if (destination->fd < 0)
        destination->fd = options->dry_run ? STDOUT_FILENO : STDERR_FILENO;
    settle_format(options);
    if (destination->append && options->format->is_whole_file)
        options_refuse("--append can't add to a file in the %s format", options->format->name);
    if (destination->append && options->format->is_snapshot)
        options_refuse("--append would repeat every series of --format %s", options->format->name);
    if (options->compares && !options->format->write_comparison)
        options_refuse("a comparison can't be written as %s; use --format table or --json",
                       options->format->name);
    if (options->dry_run && options->format != &table_format && options->format != &json_format)
        options_refuse("--dry-run prints text or --json, not %s", options->format->name);
}

/* Whether the option chooses a format or a destination, which a later run should not inherit. */
static bool directs_report(int key)
{
    static const int keys[] = {KEY_FORMAT,
                               KEY_JSON,
                               KEY_CSV,
                               'x',
                               'j',
                               'o',
                               KEY_LOG_FD,
                               SETS(quiet),
                               SETS(destination.append),
                               STORES(save_path),
                               SETS(style.metric_only),
                               SETS(style.shows_operands)};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (keys[i] == key)
            return true;
    return false;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    if (directs_report(key))
        ctrstat_forget_option(options, state, key, arg);
    if (key == KEY_JSON && options->is_perf)
        key = 'j';
    if (options_choose_format(key, arg, &options->format, &options->style))
        return 0;
    switch (key) {
    case KEY_CUTOFF:
        options->has_cutoff = true;
        options->cutoff = options_real("--cutoff", arg);
        break;
    case 'B':
    case KEY_NO_BIG_NUM:
        options->style.grouping = key == 'B' ? GROUPING_ON : GROUPING_OFF;
        break;
    case 'o':
        options->destination.path = arg;
        break;
    case KEY_LOG_FD:
        options->destination.fd = (int)options_number("--log-fd", arg, 0, INT_MAX);
        break;
    case KEY_SHOW_SECRETS:
        secrets_show();
        break;
    case 'v':
        options->verbose = true;
        break;
    case ARGP_KEY_END:
        finish(options);
        break;
    default:
        return ctrstat_set_field(options, key, arg);
    }
    return 0;
}

const struct argp report_options = {.options = table, .parser = parse};

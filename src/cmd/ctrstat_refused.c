/* The options of perf stat that ctrstat does not have, each refused with what comes nearest. */
#include <limits.h>

#include "cmd/ctrstat_options.h"

#define LONG_ONLY (UCHAR_MAX + 1 + __COUNTER__)
/* Any value is taken, so that getopt has no complaint of its own. */
#define REFUSE(name, key, instead)                                     \
    {                                                                  \
        name, key, "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, instead, 0 \
    }

static const struct argp_option table[] = {
    REFUSE("transaction", 'T', "name the events with -e; 'ctrlist \"*tx*\"' finds them"),
    REFUSE("smi-cost", LONG_ONLY, "-a -e msr/smi/ counts the interrupts"),
    REFUSE("iostat", LONG_ONLY, "--sweep iio counts each I/O stack's events"),
    REFUSE("metric-no-group", LONG_ONLY, "leave it out: a metric is split when it does not fit"),
    REFUSE("metric-no-merge", LONG_ONLY,
           "count each metric's events in a group of their own, with -e '{...}'"),
    REFUSE("interval-clear", LONG_ONLY,
           "-I with 'watch tail' on its -o file shows the latest rows"),
    REFUSE("bpf-prog", 'b', "'bpftool prog profile' counts events in a BPF program"),
    REFUSE("bpf-counters", LONG_ONLY, "leave it out: the same events are counted without BPF"),
    REFUSE("bpf-attr-map", LONG_ONLY, "leave it out: the same events are counted without BPF"),
    REFUSE("record-tpebs", LONG_ONLY, "retirement latency needs sampling; use 'perf record'"),
    REFUSE("tpebs-mode", LONG_ONLY, "retirement latency needs sampling; use 'perf record'"),
    REFUSE("affinity", LONG_ONLY, "ctrstat never moves itself between CPUs; taskset binds it"),
    REFUSE("no-affinity", LONG_ONLY, "leave it out: ctrstat never moves itself between CPUs"),
    REFUSE("pmu-filter", LONG_ONLY,
           "name the PMU in the event, as in uncore_imc_0/.../, or use --cputype"),
    REFUSE("group", 'g', "write the group as -e '{cycles,instructions}'"),
    REFUSE("new", LONG_ONLY, "choose a layout with --format"),
    REFUSE(NULL, 'c', "counts are scaled by default; see --scale and --no-scale"),
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type
static error_t parse(int key, char *arg, struct argp_state *state)
{
    const struct options *options = state->input;
    const struct argp_option *option = table;
    (void)arg;
    while (option->key && option->key != key)
        option++;
    if (!option->key)
        return ARGP_ERR_UNKNOWN;

    const char *letter =
        key > UCHAR_MAX ? "" : arena_printf(options->arena, "-%c%s", key, option->name ? "/" : "");
    struct error error;
    (void)fail(&error, ERROR_INVALID, "perf stat's %s%s%s is not supported", letter,
               option->name ? "--" : "", option->name ? option->name : "");
    error_hint(&error, "%s", option->doc);
    options_fail(&error);
}

const struct argp refused_options = {.options = table, .parser = parse};

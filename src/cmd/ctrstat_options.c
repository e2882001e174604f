#include "cmd/ctrstat_options.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cmd/options.h"

enum key {
    KEY_DOMAIN = UCHAR_MAX + 1,
    KEY_ALL_USER,
    KEY_ALL_KERNEL,
    KEY_DEFINE,
    KEY_EVENTS_FILE,
    KEY_SKIP_UNKNOWN,
    KEY_STRICT,
    KEY_TIMEOUT,
    KEY_FORMAT,
    KEY_JSON,
    KEY_CSV,
    KEY_APPEND,
    KEY_LOG_FD,
    KEY_SAVE,
    KEY_DRY_RUN,
    KEY_SYSROOT,
    KEY_PMU,
    KEY_MULTIPLEX,
    KEY_SLICE,
    KEY_CUTOFF,
    KEY_SWEEP,
    KEY_PER, /* and one more for each enum scope_key */
};

static const uint64_t longest_ms = 1000ULL * 3600 * 24 * 3650;

static const struct argp_option table[] = {
    {0, 0, 0, 0, "What to count:", 1},
    {"event", 'e', "LIST", 0, "Events, separated by commas; may be repeated", 0},
    {"metrics", 'M', "LIST", 0, "Metrics, such as ipc or flops; see ctrlist --metrics", 0},
    {"define", KEY_DEFINE, "NAME=FORMULA", 0, "An event of your own, made from others", 0},
    {"events-file", KEY_EVENTS_FILE, "FILE", 0, "Read definitions in PAPI's format", 0},
    {"detailed", 'd', 0, 0, "Add cache events; up to three times", 0},
    {"domain", KEY_DOMAIN, "LIST", 0,
     "Default for events with no modifier: user, kernel, hypervisor or all", 0},
    {"all-user", KEY_ALL_USER, 0, 0, "Same as --domain user", 0},
    {"all-kernel", KEY_ALL_KERNEL, 0, 0, "Same as --domain kernel", 0},
    {"skip-unknown", KEY_SKIP_UNKNOWN, 0, 0, "Warn of an unknown event and count the rest", 0},
    {"strict", KEY_STRICT, 0, 0, "Exit 125 unless every count is exact", 0},

    {0, 0, 0, 0, "Where and for how long:", 2},
    {"all-cpus", 'a', 0, 0, "Count all that runs on every CPU", 0},
    {"cpu", 'C', "CPUS", 0, "Count all that runs on these CPUs, such as 0,2-5", 0},
    {"no-inherit", 'i', 0, 0, "Count the first task only, not its threads and children", 0},
    {"timeout", KEY_TIMEOUT, "MS", 0, "Stop after MS milliseconds", 0},

    {0, 0, 0, 0, "When the events don't fit on the counters:", 3},
    {"multiplex", KEY_MULTIPLEX, "MODE", 0, "kernel (the default), user, passes or none", 0},
    {"slice", KEY_SLICE, "MS", 0, "How long each set counts when ctrstat rotates them (10)", 0},

    {0, 0, 0, 0, "A row for each:", 4},
    {"no-aggr", 'A', 0, 0, "CPU", 0},
    {"per-core", KEY_PER + SCOPE_CORE, 0, 0, "Core", 0},
    {"per-die", KEY_PER + SCOPE_DIE, 0, 0, "Die", 0},
    {"per-socket", KEY_PER + SCOPE_SOCKET, 0, 0, "Socket", 0},
    {"per-node", KEY_PER + SCOPE_NODE, 0, 0, "NUMA node", 0},
    {"per-box", KEY_PER + SCOPE_BOX, 0, 0, "Uncore box", 0},
    {"sweep", KEY_SWEEP, "UNIT", 0,
     "Socket and box, as a matrix: cbox, cha or imc; or another family in sysfs", 0},

    {0, 0, 0, 0, "The report:", 5},
    {"cutoff", KEY_CUTOFF, "N", 0, "Show only the counts above N", 0},
    {"format", KEY_FORMAT, "FORMAT", 0, "table (the default), json or csv", 0},
    {"json", KEY_JSON, 0, 0, "Same as --format json", 0},
    {"csv", KEY_CSV, 0, 0, "Same as --format csv", 0},
    {"output", 'o', "FILE", 0, "Write to FILE, not to standard error; - is standard output", 0},
    {"append", KEY_APPEND, 0, 0, "Add to the end of the -o file", 0},
    {"log-fd", KEY_LOG_FD, "N", 0, "Write to descriptor N", 0},
    {"save", KEY_SAVE, "FILE", 0, "Also write the JSON document to FILE", 0},

    {0, 0, 0, 0, "Looking at the plan:", 6},
    {"dry-run", KEY_DRY_RUN, 0, 0, "Print what would be opened; open and run nothing", 0},
    {"sysroot", KEY_SYSROOT, "DIR", 0, "With --dry-run: plan for the machine in DIR/sys, DIR/proc",
     0},
    {"pmu", KEY_PMU, "NAME", 0, "With --dry-run: plan for that CPU, such as power9", 0},
    {"verbose", 'v', 0, 0, "Show each counter's attributes and the kernel's answer", 0},
    {0},
};

static void set_domain(struct request *request, const char *names)
{
    struct error error;
    unsigned domain = 0;
    if (!domain_parse((struct place){"--domain", names, 0}, &domain, &error))
        options_fail(&error);
    if (request->domain && request->domain != domain)
        options_refuse("give one of --all-user, --all-kernel and --domain; for a mix, write "
                       "--domain user,kernel");
    request->domain = domain;
}

static void set_format(struct options *options, const char *name)
{
    struct error error;
    const struct format *format = format_named(name, &error);
    if (!format)
        options_fail(&error);
    if (options->format && options->format != format)
        options_refuse("choose one format, not %s and %s; --save adds JSON beside any format",
                       options->format->name, format->name);
    options->format = format;
}

static void finish(struct options *options)
{
    struct request *request = &options->request;
    struct destination *destination = &options->destination;
    request->system_wide |= !request->command && !request->dry_run;
    if ((request->sysroot || request->pmu) && !request->dry_run)
        options_refuse("%s describes another machine, so it needs --dry-run",
                       request->pmu ? "--pmu" : "--sysroot");
    if (request->sweep && request->has_cutoff)
        options_refuse("--cutoff would leave holes in the totals of --sweep; use --per-box");
    if (destination->path && destination->fd >= 0)
        options_refuse("give -o or --log-fd, not both");
    if (destination->append && !destination->path && destination->fd < 0)
        options_refuse("--append needs -o FILE");
    if (destination->path && options->save_path &&
        strcmp(destination->path, options->save_path) == 0)
        options_refuse("-o and --save name the same file, '%s'", options->save_path);
    if (destination->fd < 0)
        destination->fd = request->dry_run ? STDOUT_FILENO : STDERR_FILENO;
    if (!options->format)
        options->format = &table_format;
    if (request->dry_run && options->format != &table_format && options->format != &json_format)
        options_refuse("--dry-run prints text or --json, not %s", options->format->name);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case 'e':
        APPEND(options->arena, request->event_lists, arg);
        break;
    case 'M':
        APPEND(options->arena, request->metric_lists, arg);
        break;
    case KEY_DEFINE:
        APPEND(options->arena, request->definitions, arg);
        break;
    case KEY_EVENTS_FILE:
        APPEND(options->arena, request->definition_files, arg);
        break;
    case 'd':
        request->detail++;
        break;
    case KEY_DOMAIN:
        set_domain(request, arg);
        break;
    case KEY_ALL_USER:
        set_domain(request, "user");
        break;
    case KEY_ALL_KERNEL:
        set_domain(request, "kernel");
        break;
    case KEY_SKIP_UNKNOWN:
        request->skip_unknown = true;
        break;
    case KEY_STRICT:
        request->strict = true;
        break;
    case 'C':
        request->cpu_list =
            request->cpu_list ? arena_printf(options->arena, "%s,%s", request->cpu_list, arg) : arg;
        request->system_wide = true;
        break;
    case 'a':
        request->system_wide = true;
        break;
    case 'A':
        request->splits |= 1U << SCOPE_CPU;
        break;
    case KEY_PER ... KEY_PER + SCOPE_KEYS - 1:
        request->splits |= 1U << (key - KEY_PER);
        break;
    case KEY_SWEEP:
        if (request->sweep)
            options_refuse("--sweep takes one family; for several, use --per-socket --per-box");
        request->sweep = arg;
        break;
    case KEY_MULTIPLEX:
        request->multiplex =
            (enum multiplex)options_choice("--multiplex", arg, "kernel user passes none");
        break;
    case KEY_SLICE:
        request->slice_ms = options_number("--slice", arg, 1, longest_ms);
        break;
    case KEY_CUTOFF:
        request->has_cutoff = true;
        request->cutoff = options_real("--cutoff", arg);
        break;
    case 'i':
        request->no_inherit = true;
        break;
    case KEY_TIMEOUT:
        request->timeout_ms = options_number("--timeout", arg, 1, longest_ms);
        break;
    case KEY_FORMAT:
        set_format(options, arg);
        break;
    case KEY_JSON:
        set_format(options, "json");
        break;
    case KEY_CSV:
        set_format(options, "csv");
        break;
    case 'o':
        options->destination.path = arg;
        break;
    case KEY_APPEND:
        options->destination.append = true;
        break;
    case KEY_LOG_FD:
        options->destination.fd = (int)options_number("--log-fd", arg, 0, INT_MAX);
        break;
    case KEY_SAVE:
        options->save_path = arg;
        break;
    case KEY_DRY_RUN:
        request->dry_run = true;
        break;
    case KEY_SYSROOT:
        request->sysroot = arg;
        break;
    case KEY_PMU:
        request->pmu = arg;
        break;
    case 'v':
        options->verbose = true;
        break;
    case ARGP_KEY_ARG: /* the first word that is no option starts the command */
        request->command = &state->argv[state->next - 1];
        state->next = state->argc;
        break;
    case ARGP_KEY_END:
        finish(options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void ctrstat_options(struct arena *arena, int argc, char **argv, struct options *options)
{
    static const struct argp argp = {
        .options = table,
        .parser = parse,
        .args_doc = "[--] [COMMAND [ARG...]]",
        .doc = "Count performance events for COMMAND and all it starts, or for whole CPUs."
               "\vWith no COMMAND, counts every CPU until a signal or --timeout.\n\n"
               "Examples:\n"
               "  ctrstat -e PAPI_TOT_CYC,page-faults ./prog\n"
               "  ctrstat -a -C 0 --timeout 1000\n\n"
               "The exit status is COMMAND's, or 128+N after signal N, 124 after --timeout, 125 if "
               "ctrstat failed, 126 or 127 if COMMAND could not be run. See ctrstat(1).",
    };
    argp_program_version = "ctrstat " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_OWN_FAILURE;
    *options = (struct options){.arena = arena, .request.slice_ms = 10, .destination.fd = -1};
    options_parse(&argp, argc, argv, options);
}

/* ctrlist: lists, encodes and decodes the events of this machine or of any CPU. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "cmd/options.h"
#include "list/list.h"
#include "print/message.h"
#include "print/output.h"

enum { EXIT_NO_MATCH = 1, EXIT_ERROR = 2 };

enum {
    KEY_PMU = UCHAR_MAX + 1,
    KEY_CATALOG,
    KEY_SYSROOT,
    KEY_EVENTS_FILE,
    KEY_CHECK,
    KEY_JSON,
    KEY_NAMES,
    KEY_COMPACT,
    KEY_PERF_NAMES,
    KEY_MODE, /* plus an enum list_mode */
};

static const struct argp_option table[] = {
    {0, 0, 0, 0, "Whose events:", 1},
    {"pmu", KEY_PMU, "NAME", 0,
     "Another CPU or one uncore unit, such as power9, skylake-sp, intel or all", 0},
    {"catalog", KEY_CATALOG, "FILE", 0,
     "Read a catalog that --export or --import wrote; may be repeated", 0},
    {"sysroot", KEY_SYSROOT, "DIR", 0, "The machine in DIR/sys and DIR/proc", 0},
    {"events-file", KEY_EVENTS_FILE, "FILE", 0,
     "Add the events that FILE defines, in PAPI's format", 0},

    {0, 0, 0, 0, "In place of events:", 2},
    {"presets", KEY_MODE + LIST_PRESETS, 0, 0, "List the PAPI presets, with their formulas", 0},
    {"metrics", KEY_MODE + LIST_METRICS, 0, 0,
     "List the metrics and groups of ctrstat -M, with formulas", 0},
    {"pmus", KEY_MODE + LIST_PMUS, 0, 0, "List the choices for --pmu", 0},
    {"encode", KEY_MODE + LIST_ENCODE, 0, 0,
     "Show each EVENT's names, perf syntax and raw attributes", 0},
    {"decode", KEY_MODE + LIST_DECODE, 0, 0, "Name the events of each CODE, such as 0x2001e", 0},
    {"export", KEY_MODE + LIST_EXPORT, 0, 0, "Write the event tables as a catalog", 0},
    {"import", KEY_MODE + LIST_IMPORT, "SOURCE", 0,
     "Add descriptions, metrics and newer CPUs from Linux's source, intel/perfmon or perf list "
     "--json --details",
     0},

    {0, 0, 0, 0, "How much to show:", 3},
    {"long", 'l', 0, 0, "Add unit masks, modifiers, counters and alternates", 0},
    {"check", KEY_CHECK, 0, 0, "Open each event, to see whether you can really count it", 0},
    {"json", KEY_JSON, 0, 0, "Write one JSON document", 0},
    {"names", KEY_NAMES, 0, 0, "Write bare names, one a line", 0},
    {"compact", KEY_COMPACT, 0, 0,
     "With --export or --import: names and codes, without descriptions", 0},
    {"perf-names", KEY_PERF_NAMES, 0, 0,
     "With --export: perf's names and any imported metrics, not libpfm4's tables", 0},
    {0},
};

static const char *mode_option(enum list_mode mode)
{
    const struct argp_option *option = table;
    while (option->key != KEY_MODE + (int)mode)
        option++;
    return option->name;
}

static void set_mode(struct list_request *request, enum list_mode mode)
{
    if (request->mode != LIST_EVENTS && request->mode != mode)
        options_refuse("give --%s or --%s, not both", mode_option(request->mode),
                       mode_option(mode));
    request->mode = mode;
}

/* Names are often pasted, along with a byte-order mark, spaces or a newline. */
static const char *cleaned(struct arena *arena, const char *text)
{
    return text_trimmed(arena, skip_bom(text));
}

static void set_pmu(struct list_request *request, const char *name)
{
    if (!*name)
        options_refuse("--pmu needs a name; --pmus lists the choices");
    if (request->pmu && !text_equal_nocase(request->pmu, name))
        options_refuse("give one --pmu, not '%s' and '%s'; --pmu all covers every table",
                       request->pmu, name);
    request->pmu = name;
}

static void check_request(const struct list_request *request)
{
    const enum list_mode mode = request->mode;
    const bool translates = mode == LIST_ENCODE || mode == LIST_DECODE;
    if (translates && !request->words.count)
        options_refuse("--%s needs %s", mode_option(mode),
                       mode == LIST_ENCODE ? "an event, such as cycles:u"
                                           : "a code, such as 0x2001e");
    if (mode == LIST_EXPORT && request->words.count)
        options_refuse("--export writes whole tables to standard output, and takes no '%s'; choose "
                       "them with --pmu",
                       request->words.items[0]);
    if (mode == LIST_IMPORT && request->words.count)
        options_refuse("--import takes one source, and no '%s'; choose the CPU with --pmu",
                       request->words.items[0]);
    if (mode == LIST_IMPORT && (request->json || request->names_only || request->detailed ||
                                request->catalogs.count || request->definition_files.count))
        options_refuse("--import goes only with --pmu, --sysroot and --compact");
    if (request->compact && mode != LIST_EXPORT && mode != LIST_IMPORT)
        options_refuse("--compact needs --export or --import");
    if (request->exports_catalog && mode != LIST_EXPORT)
        options_refuse("--perf-names needs --export");
    if (request->check && mode >= LIST_PMUS)
        options_refuse("--check is for lists of events, presets and metrics, not for --%s",
                       mode_option(mode));
    if (request->check && request->sysroot)
        options_refuse("--check opens events on this machine, so it can't go with --sysroot");
    if (request->names_only && (mode == LIST_ENCODE || mode == LIST_EXPORT))
        options_refuse("give --names or --%s, not both", mode_option(mode));
    if (request->names_only && (request->json || request->detailed))
        options_refuse("give --names or --%s, not both", request->json ? "json" : "long");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct list_command *command = state->input;
    struct list_request *request = &command->request;
    switch (key) {
    case KEY_PMU:
        set_pmu(request, cleaned(command->arena, arg));
        break;
    case KEY_CATALOG:
        APPEND(command->arena, request->catalogs, arg);
        break;
    case KEY_EVENTS_FILE:
        APPEND(command->arena, request->definition_files, arg);
        break;
    case KEY_SYSROOT:
        request->sysroot = arg;
        break;
    case KEY_MODE + LIST_PRESETS... KEY_MODE + LIST_EXPORT:
        set_mode(request, (enum list_mode)(key - KEY_MODE));
        break;
    case KEY_MODE + LIST_IMPORT:
        if (request->import_source)
            options_refuse("give one --import, not '%s' and '%s'", request->import_source, arg);
        set_mode(request, LIST_IMPORT);
        request->import_source = arg;
        break;
    case 'l':
        request->detailed = true;
        break;
    case KEY_CHECK:
        request->check = true;
        break;
    case KEY_JSON:
        request->json = true;
        break;
    case KEY_NAMES:
        request->names_only = true;
        break;
    case KEY_COMPACT:
        request->compact = true;
        break;
    case KEY_PERF_NAMES:
        request->exports_catalog = true;
        break;
    case ARGP_KEY_ARG:
        APPEND(command->arena, request->words, cleaned(command->arena, arg));
        break;
    case ARGP_KEY_END:
        check_request(request);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void parse_options(int argc, char **argv, struct list_command *command)
{
    static const struct argp argp = {
        .options = table,
        .parser = parse,
        .args_doc = "[PATTERN...]\n--encode EVENT...\n--decode CODE...\n--export\n--import SOURCE",
        .doc = "List the performance events of this machine, or of any CPU."
               "\vA PATTERN is text to find in names, unit masks and descriptions, in any case, or "
               "a glob for whole names.\n\n"
               "Examples:\n"
               "  ctrlist --check tlb\n"
               "  ctrlist --pmu power9 --long 'PM_CYC*'\n"
               "  ctrlist --pmu skylake-sp --encode cpu_clk_unhalted.thread_p\n\n"
               "The exit status is 0, 1 if nothing matches, or 2 after an error. See ctrlist(1).",
    };
    argp_program_version = "ctrlist " PACKAGE_VERSION;
    argp_err_exit_status = EXIT_ERROR;
    options_parse(&argp, argc, argv, command);
}

/* Returns 0 if fd is not a terminal. A serial line reports no size, and gets the default. */
static int terminal_width(int fd)
{
    struct winsize size = {0};
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : LINE_WIDTH;
}

static void show_notes(const struct list_command *command)
{
    const struct writer writer = {.file = stderr, .arena = command->arena};
    const int width = terminal_width(STDERR_FILENO);
    EACH (note, command->notes)
        writer_wrap(&writer, 0, width ? width : INT_MAX,
                    arena_printf(writer.arena, "%s: %s", program_invocation_short_name, *note));
}

int main(int argc, char **argv)
{
    SCOPED_ARENA arena = {0};
    struct output output = {0};
    struct list_command command = {
        .arena = &arena, .writer = &output.writer, .terminal_width = terminal_width(STDOUT_FILENO)};
    /* A closed pipe, as in "ctrlist | head", ends us quietly even if our parent ignores SIGPIPE. */
    (void)signal(SIGPIPE, SIG_DFL);
    parse_options(argc, argv, &command);

    const struct destination destination = {.fd = STDOUT_FILENO};
    const bool done = output_open(&output, &arena, destination, &command.error) &&
                      list_run(&command) && output_deliver(&output, &command.error);
    output_close(&output);
    if (!done) {
        message_error(program_invocation_short_name, &command.error);
        return EXIT_ERROR;
    }
    show_notes(&command);
    return command.found ? EXIT_SUCCESS : EXIT_NO_MATCH;
}

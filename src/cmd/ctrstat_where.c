/* ctrstat's options for where to count, and what to split the counts by. */
#include <limits.h>

#include "cmd/ctrstat_options.h"

enum key {
    KEY_SWEEP = UCHAR_MAX + 1,
    KEY_PER, /* and one more for each enum scope_key */
};

static const struct argp_option table[] = {
    {0, 0, 0, 0, "Where:", 2},
    {"all-cpus", 'a', 0, 0, "Count all that runs on every CPU", 0},
    {"cpu", 'C', "CPUS", 0, "Count all that runs on these CPUs, such as 0,2-5", 0},
    {"no-inherit", 'i', 0, 0, "Count the first task only, not its threads and children", 0},

    {0, 0, 0, 0, "A row for each:", 5},
    {"no-aggr", 'A', 0, 0, "CPU", 0},
    {"per-core", KEY_PER + SCOPE_CORE, 0, 0, "Core", 0},
    {"per-die", KEY_PER + SCOPE_DIE, 0, 0, "Die", 0},
    {"per-socket", KEY_PER + SCOPE_SOCKET, 0, 0, "Socket", 0},
    {"per-node", KEY_PER + SCOPE_NODE, 0, 0, "NUMA node", 0},
    {"per-box", KEY_PER + SCOPE_BOX, 0, 0, "Uncore box", 0},
    {"per-command", KEY_PER + SCOPE_COMM, 0, 0, "Program, by its name", 0},
    {"per-process", KEY_PER + SCOPE_PID, 0, 0, "Process", 0},
    {"per-thread", KEY_PER + SCOPE_TID, 0, 0, "Thread", 0},
    {"sweep", KEY_SWEEP, "UNIT", 0,
     "Socket and box, as a matrix: cbox, cha or imc; or another family in sysfs", 0},
    {0},
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case 'C':
        request->cpu_list =
            request->cpu_list ? arena_printf(options->arena, "%s,%s", request->cpu_list, arg) : arg;
        request->system_wide = true;
        break;
    case 'a':
        request->system_wide = true;
        break;
    case 'i':
        request->no_inherit = true;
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
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp where_options = {.options = table, .parser = parse};

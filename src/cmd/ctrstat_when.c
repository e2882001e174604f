/* ctrstat's options for when to count and to report. */
#include <limits.h>

#include "base/text.h"
#include "cmd/ctrstat_options.h"

enum { KEY_TIMEOUT = UCHAR_MAX + 1, KEY_INTERVAL_COUNT };

static const struct argp_option table[] = {
    {"interval-print", 'I', "MS", 0, "Report every MS milliseconds, down to 1", HELP_MOST_USED},

    {0, 0, 0, 0, "When:", HELP_WHEN},
    {"timeout", KEY_TIMEOUT, "MS", 0, "Stop after MS milliseconds", 0},
    {"wait-all", SETS(how.wait_all), 0, 0, "Go on until all that the command started has ended", 0},
    {"interval-count", KEY_INTERVAL_COUNT, "N", 0, "Stop counting after N intervals", 0},
    {"delay", 'D', "MS", 0, "Start counting after MS milliseconds; -1 waits for --control", 0},
    {"control", STORES(how.control), "CHANNEL", 0,
     "Take enable and disable from fifo:CTL[,ACK] or fd:CTL[,ACK]", 0},
    {0},
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case KEY_TIMEOUT:
        options->how.timeout_ms = options_milliseconds("--timeout", arg, 1);
        break;
    case 'I':
        options->how.interval_ms = options_milliseconds("-I", arg, 0);
        break;
    case KEY_INTERVAL_COUNT:
        options->how.interval_count = options_number("--interval-count", arg, 1, INT64_MAX);
        break;
    case 'D':
        if (text_equal_nocase(text_trimmed(options->arena, arg), "-1"))
            options->how.delay_ms = UNTIL_ORDERED;
        else
            options->how.delay_ms = options_milliseconds("-D", arg, 0);
        break;
    default:
        return ctrstat_set_field(options, key, arg);
    }
    return 0;
}

const struct argp when_options = {.options = table, .parser = parse};

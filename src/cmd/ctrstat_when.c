/* ctrstat's options for when to count and to report. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "cmd/ctrstat_options.h"

enum key {
    KEY_TIMEOUT = UCHAR_MAX + 1,
    KEY_INTERVAL_COUNT,
    KEY_CONTROL,
    KEY_WAIT_ALL,
};

static const struct argp_option table[] = {
    {0, 0, 0, 0, "When:", 3},
    {"timeout", KEY_TIMEOUT, "MS", 0, "Stop after MS milliseconds", 0},
    {"wait-all", KEY_WAIT_ALL, 0, 0, "Go on until all that the command started has ended", 0},
    {"interval-print", 'I', "MS", 0, "Report every MS milliseconds, down to 1", 0},
    {"interval-count", KEY_INTERVAL_COUNT, "N", 0, "Stop counting after N intervals", 0},
    {"delay", 'D', "MS", 0, "Start counting after MS milliseconds; -1 waits for --control", 0},
    {"control", KEY_CONTROL, "CHANNEL", 0,
     "Take enable and disable from fifo:CTL[,ACK] or fd:CTL[,ACK]", 0},
    {0},
};

static uint64_t delay_of(struct arena *arena, const char *text)
{
    return text_equal_nocase(text_trimmed(arena, text), "-1") ? UNTIL_ORDERED
                                                              : options_milliseconds("-D", text, 0);
}

static void check(const struct request *request)
{
    if (request->wait_all && !request->command && !request->dry_run)
        options_refuse("--wait-all waits for what a command starts, so it needs a command");
    if (request->interval_count && !request->interval_ms)
        options_refuse("--interval-count needs -I");
    if (request->delay_ms == UNTIL_ORDERED && !request->control)
        options_refuse("-D -1 waits for an order to start, so it needs --control");
    if (request->interval_ms && request->has_cutoff)
        options_refuse("--cutoff thins out a total, so it can't be used with -I");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    struct request *request = &options->request;
    switch (key) {
    case KEY_TIMEOUT:
        request->timeout_ms = options_milliseconds("--timeout", arg, 1);
        break;
    case KEY_WAIT_ALL:
        request->wait_all = true;
        break;
    case 'I':
        request->interval_ms = options_milliseconds("-I", arg, 0);
        break;
    case KEY_INTERVAL_COUNT:
        request->interval_count = options_number("--interval-count", arg, 1, INT64_MAX);
        break;
    case 'D':
        request->delay_ms = delay_of(options->arena, arg);
        break;
    case KEY_CONTROL:
        request->control = arg;
        break;
    case ARGP_KEY_END:
        check(request);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp when_options = {.options = table, .parser = parse};

/* Abbreviations of long options that perf stat accepts, and that would be ambiguous here. */
#include <limits.h>
#include <string.h>

#include "cmd/ctrstat_options.h"

#define MEANS(start, value, whole)                                         \
    {                                                                      \
        start, UCHAR_MAX + 1 + __COUNTER__, value, OPTION_HIDDEN, whole, 0 \
    }

static const struct argp_option abbreviations[] = {
    MEANS("co", "", "control"),
    MEANS("e", "", "event"),
    MEANS("ev", "", "event"),
    MEANS("eve", "", "event"),
    MEANS("even", "", "event"),
    MEANS("fo", "", "for-each-cgroup"),
    MEANS("for", "", "for-each-cgroup"),
    MEANS("j", NULL, "json-output"),
    MEANS("js", NULL, "json-output"),
    MEANS("jso", NULL, "json-output"),
    MEANS("l", "", "log-fd"),
    MEANS("no-a", NULL, "no-aggr"),
    MEANS("no-m", NULL, "no-merge"),
    MEANS("no-me", NULL, "no-merge"),
    MEANS("per-co", NULL, "per-core"),
    MEANS("sy", NULL, "sync"),
    MEANS("v", NULL, "verbose"),
    MEANS("ve", NULL, "verbose"),
    MEANS("ver", NULL, "verbose"),
    {0},
};

static error_t hand_over(const struct argp *argp, const char *name, char *arg,
                         struct argp_state *state)
{
    for (const struct argp_option *option = argp->options;
         option && (option->name || option->key || option->doc); option++)
        if (option->name && strcmp(option->name, name) == 0)
            return argp->parser(option->key, arg, state);
    error_t result = ARGP_ERR_UNKNOWN;
    for (const struct argp_child *child = argp->children;
         child && child->argp && result == ARGP_ERR_UNKNOWN; child++)
        result = hand_over(child->argp, name, arg, state);
    return result;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    for (const struct argp_option *option = abbreviations; option->key; option++)
        if (option->key == key)
            return hand_over(state->root_argp, option->doc, arg, state);
    return ARGP_ERR_UNKNOWN;
}

const struct argp abbreviated_options = {.options = abbreviations, .parser = parse};

/* ctrstat's options for top-down analysis, and its record of how to count a level deeper. */
#include <limits.h>
#include <string.h>

#include "base/secrets.h"
#include "cmd/ctrstat_options.h"

enum { KEY_TOPDOWN = UCHAR_MAX + 1, KEY_LEVEL, KEY_NO_THRESHOLD };

static const struct argp_option table[] = {
    {"topdown", KEY_TOPDOWN, 0, 0, "Show what holds the core back, as a top-down tree",
     HELP_MOST_USED},
    {"td-level", KEY_LEVEL, "N", 0, "The tree, to level N (1)", HELP_WHAT},
    {"metric-no-threshold", KEY_NO_THRESHOLD, 0, 0, "Count no event that only a threshold needs",
     HELP_WHAT},
    {0},
};

void ctrstat_forget_option(struct options *options, const struct argp_state *state, int key,
                           const char *arg)
{
    const int last = state->next - 1;
    const int first = arg == state->argv[last] ? last - 1 : last;
    const char *word = state->argv[first];
    /* A letter in a cluster, as in -ao FILE, can't be taken out. */
    const bool stands_alone = key > UCHAR_MAX ||
                              (word[0] == '-' && word[1] == key && (arg || !word[2])) ||
                              (arg && strncmp(word, "--", 2) == 0);
    for (int index = first; stands_alone && index <= last; index++)
        APPEND(options->arena, options->forgotten_words, (size_t)index);
}

static void record_options(struct options *options, const struct argp_state *state)
{
    string_list words = {0};
    for (int index = 1; index < state->argc && &state->argv[index] != options->how.command;
         index++) {
        const char *word = state->argv[index];
        if (!FIND(other, options->forgotten_words, *other == (size_t)index) &&
            strcmp(word, "--") != 0)
            APPEND(options->arena, words, word);
    }
    options->topdown_options = secrets_mask_words(options->arena, words);
}

/* perf stat prints the metrics of that one level, under its own names and with no counts. */
static void ask_as_perf(struct options *options)
{
    APPEND(options->arena, options->what.metric_lists,
           arena_printf(options->arena, "TopdownL%d", options->what.topdown_level));
    options->what.topdown_level = 0;
}

static void finish(struct options *options, const struct argp_state *state)
{
    int *level = &options->what.topdown_level;
    if (!options->asks_topdown)
        *level = 0;
    else if (!*level)
        *level = 1;
    if (*level && options->is_perf)
        ask_as_perf(options);
    else if (*level)
        record_options(options, state);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type
static error_t parse(int key, char *arg, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case KEY_TOPDOWN:
        options->asks_topdown = true;
        ctrstat_forget_option(options, state, key, arg);
        break;
    case KEY_LEVEL:
        /* As in perf stat, 0 is the default. perf stat also ignores a level without --topdown. */
        options->what.topdown_level = (int)options_number("--td-level", arg, 0, MOST_TREE_LEVELS);
        options->asks_topdown |= !options->is_perf;
        ctrstat_forget_option(options, state, key, arg);
        break;
    case KEY_NO_THRESHOLD:
        options->what.no_thresholds = true;
        break;
    case ARGP_KEY_END:
        options->what.prefers_imported = options->is_perf;
        finish(options, state);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp topdown_options = {.options = table, .parser = parse};

/* The options that --help leaves out, which join the parser only for a line that may have one. */
#include <limits.h>
#include <string.h>

#include "cmd/ctrstat_options.h"

#define MEANS(start, value, whole)                                         \
    {                                                                      \
        start, UCHAR_MAX + 1 + __COUNTER__, value, OPTION_HIDDEN, whole, 0 \
    }

/* Starts that are unique in perf stat, and that an option of ctrstat's own shares. */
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
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = state->child_inputs[1] = state->input;
    for (const struct argp_option *option = abbreviations; option->key; option++)
        if (option->key == key)
            return hand_over(state->root_argp, option->doc, arg, state);
    return ARGP_ERR_UNKNOWN;
}

/* It errs towards yes, for a word that is in truth a value or the command's. */
static bool may_name(const char *word, const struct argp_option *table)
{
    const size_t length = word[0] == '-' && word[1] == '-' ? strcspn(word + 2, "=") : 0;
    for (const struct argp_option *option = table; word[0] == '-' && option->key; option++)
        if (length ? option->name && strncmp(option->name, word + 2, length) == 0
                   : option->key <= UCHAR_MAX && strchr(word, option->key))
            return true;
    return false;
}

/* A copy that knows each short option by its letter alone, and no other option. */
static const struct argp *shortened(struct arena *arena, const struct argp *argp)
{
    ARRAY(struct argp_option) letters = {0};
    ARRAY(struct argp_child) children = {0};
    for (const struct argp_option *option = argp->options;
         option && (option->name || option->key || option->doc); option++)
        if (option->key > 0 && option->key <= UCHAR_MAX)
            APPEND(arena, letters,
                   (struct argp_option){
                       .key = option->key, .arg = option->arg, .flags = option->flags});
    for (const struct argp_child *child = argp->children; child && child->argp; child++)
        APPEND(arena, children, (struct argp_child){.argp = shortened(arena, child->argp)});
    APPEND(arena, letters, (struct argp_option){0});
    APPEND(arena, children, (struct argp_child){0});
    struct argp *copy = NEW(arena, struct argp, 1);
    if (!copy || arena->failed)
        return argp;
    *copy = *argp;
    copy->options = letters.items;
    copy->children = children.items;
    return copy;
}

/* Help needs the long options too. */
static bool may_need_names(const char *word)
{
    return word[0] == '-' && (word[1] == '-' ? word[2] != '\0' : strpbrk(word, "?h") != NULL);
}

/* The time that argp takes to start grows with the square of the number of long options. */
void ctrstat_parse_with_hidden(const struct argp *visible, int argc, char **argv,
                               struct options *options)
{
    const struct argp_child children[] = {{.argp = visible}, {.argp = &refused_options}, {0}};
    const struct argp all = {.options = abbreviations, .parser = parse, .children = children};
    bool is_needed = false;
    bool needs_names = false;
    for (int i = 1; i < argc && !is_needed; i++) {
        is_needed = may_name(argv[i], abbreviations) || may_name(argv[i], refused_options.options);
        needs_names |= may_need_names(argv[i]);
    }
    options_parse(is_needed     ? &all
                  : needs_names ? visible
                                : shortened(options->arena, visible),
                  argc, argv, options);
}

#include "cmd/format_options.h"

#include <string.h>

#include "cmd/options.h"

void options_choose_format(const struct format **chosen, const struct format *format)
{
    if (*chosen && *chosen != format)
        options_refuse("choose one format, not %s and %s; ctrstat --save adds JSON beside any",
                       (*chosen)->name, format->name);
    *chosen = format;
}

void options_name_format(const struct format **chosen, const char *name)
{
    struct error error;
    const struct format *format = format_named(name, &error);
    if (!format)
        options_fail(&error);
    options_choose_format(chosen, format);
}

const char *options_separator(const char *text)
{
    if (!*text || strchr(text, '\n'))
        options_refuse("-x needs a separator within a line, such as -x, or -x '\\t'");
    return strcmp(text, "\\t") == 0 ? "\t" : text;
}

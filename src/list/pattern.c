/* Matches the user's patterns against the names and descriptions of events. */
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "vendor/cpu_models.h"

/* Intel's OCR.DEMAND_DATA_RD.L3_MISS is libpfm4's OCR:DEMAND_DATA_RD_L3_MISS. */
static const char *libpfm_spelling(struct arena *arena, const char *text)
{
    const size_t length = strcspn(text, ".:");
    return text[length] ? arena_printf(arena, "%.*s:%s", (int)length, text,
                                       text_replace(arena, text + length + 1, ".", '_'))
                        : text;
}

pattern_list patterns_make(struct arena *arena, const string_list *words)
{
    pattern_list patterns = {0};
    EACH (word, *words) {
        const char *colons = strstr(*word, "::");
        const char *text = colons ? colons + 2 : *word;
        struct pattern pattern = {.typed = *word,
                                  .text = text,
                                  .as_umask = libpfm_spelling(arena, text),
                                  .as_dotted = text_replace(arena, text, ":", '.'),
                                  .is_glob = text_is_glob(text)};
        if (colons)
            pattern.table = cpu_model_table(arena_slice(arena, *word, (size_t)(colons - *word)));
        else
            pattern.asks_for_tracepoints =
                strchr(text, ':') || text_starts_with_nocase(text, "tracepoint");
        APPEND(arena, patterns, pattern);
    }
    return patterns;
}

/* One table stands for a whole family of uncore boxes, so the pattern may give any box number. */
static bool covers_table(const struct pattern *pattern, const char *table)
{
    if (!pattern->table || !table)
        return !pattern->table;
    if (fnmatch(pattern->table, table, FNM_CASEFOLD) == 0)
        return true;
    const char *suffix =
        text_starts_with_nocase(pattern->table, table) ? pattern->table + strlen(table) : "";
    return strstr(table, "_unc_") && *suffix && !suffix[strspn(suffix, "0123456789")];
}

static bool pattern_finds(const struct pattern *pattern, const char *wanted, const char *text)
{
    return pattern->is_glob ? fnmatch(wanted, text, FNM_CASEFOLD) == 0
                            : strcasestr(text, wanted) != NULL;
}

static bool match(pattern_list *patterns, const char *table, const char *name, const char *umask,
                  const char *description)
{
    bool any = !patterns->count;
    EACH (pattern, *patterns) {
        if (!covers_table(pattern, table))
            continue;
        if (pattern_finds(pattern, umask ? pattern->as_umask : pattern->text, name) ||
            (umask && pattern->is_glob && pattern_finds(pattern, pattern->text, umask)) ||
            pattern_finds(pattern, pattern->text, description))
            any = pattern->used = true;
    }
    return any;
}

bool patterns_match(pattern_list *patterns, const char *table, const char *name,
                    const char *description)
{
    return match(patterns, table, name, NULL, description);
}

bool patterns_match_umask(pattern_list *patterns, const char *table, const char *name,
                          const char *description)
{
    const char *colon = strchr(name, ':');
    return match(patterns, table, name, colon ? colon + 1 : name, description);
}

bool patterns_match_catalog(pattern_list *patterns, const char *table,
                            const struct catalog_event *event)
{
    bool any =
        match(patterns, table, event->name, NULL, event->description ? event->description : "");
    EACH (pattern, *patterns) {
        SCOPED_ARENA scratch = {0};
        const char *name = strchr(pattern->text, '/')
                               ? arena_printf(&scratch, "%s/%s/", event->pmu, event->name)
                               : event->name;
        const char *dot = strchr(event->name, '.');
        if (covers_table(pattern, table) &&
            (pattern_finds(pattern, pattern->as_dotted, name) ||
             (dot && pattern->is_glob && pattern_finds(pattern, pattern->text, dot + 1))))
            any = pattern->used = true;
    }
    return any;
}

bool patterns_name_group(pattern_list *patterns, string_list groups)
{
    bool any = false;
    EACH (pattern, *patterns)
        if (FIND(group, groups, text_equal_nocase(*group, pattern->typed)))
            any = pattern->used = true;
    return any;
}

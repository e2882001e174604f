/* Vendors' event names, [table::]EVENT[:UMASK...], through libpfm4. */
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/libpfm.h"
#include "event/source.h"

/* A distribution's libpfm4 holds its own architecture's tables only; these name the others'. */
static const struct {
    const char *glob, *cpu;
} other_architectures[] = {
    {"arm_*", "an Arm CPU"},     {"power[0-9]*", "an IBM POWER CPU"},
    {"amd64_*", "an AMD CPU"},   {"[si][nv]b*", "an Intel CPU"},
    {"hsw*", "an Intel CPU"},    {"bd[wx]*", "an Intel CPU"},
    {"sk[lx]*", "an Intel CPU"}, {"ic[lx]*", "an Intel CPU"},
    {"clx*", "an Intel CPU"},    {"spr*", "an Intel CPU"},
};

struct candidate {
    const struct libpfm_table *table;
    int event;
};

static bool has_present_core_table(void)
{
    size_t count = 0;
    const struct libpfm_table *tables = libpfm_tables(&count);
    for (size_t i = 0; i < count; i++)
        if (tables[i].present && tables[i].is_core && !same_word(tables[i].name, "ix86arch"))
            return true;
    return false;
}

const char *native_missing_table(const struct machine *machine)
{
    if (!*machine->root && has_present_core_table())
        return NULL;
    return arena_printf(machine->arena,
                        "libpfm4 has no table for this CPU, %s: install a newer libpfm4, or use "
                        "generic, sysfs or raw events",
                        machine_cpu_name(machine));
}

static enum match refuse_foreign(struct lookup *lookup, const char *owner)
{
    const char *gap = native_missing_table(lookup->machine);
    const char *reason = arena_printf(lookup->arena, "an event of %s%s%s", owner,
                                      gap ? ". " : ", which this machine is not", gap ? gap : "");
    return lookup_refuse(lookup, (struct verdict){STATUS_UNSUPPORTED, reason});
}

static bool is_libpfm_part(const libpfm_attribute_list *attributes, const char *part)
{
    if (!is_modifier_text(part))
        return true;
    /* Unit masks such as I and E, and Intel's i (invert) and e (edge), look like perf's letters. */
    EACH (attribute, *attributes)
        if (attribute->is_umask ? same_word(attribute->name, part)
                                : strcmp(attribute->name, part) == 0 && !strchr("ukh", *part))
            return true;
    return false;
}

/* The text for libpfm4; what is not meant for it goes into modifiers. */
static const char *libpfm_text(const struct lookup *lookup, struct candidate candidate,
                               struct modifiers *modifiers)
{
    const struct spec *spec = lookup->spec;
    const libpfm_attribute_list attributes = libpfm_attributes(lookup->arena, candidate.event);
    const char *text =
        arena_printf(lookup->arena, "%s::%s", candidate.table->name, spec->head.text);
    EACH (part, spec->parts) {
        if (is_libpfm_part(&attributes, part->text))
            text = arena_printf(lookup->arena, "%s:%s", text, part->text);
        else
            modifiers_add(modifiers, part, lookup->error);
    }
    return text;
}

static enum match explain_failure(struct lookup *lookup, struct candidate candidate,
                                  const char *cause)
{
    const struct spec *spec = lookup->spec;
    const libpfm_attribute_list attributes = libpfm_attributes(lookup->arena, candidate.event);
    const char *name = libpfm_event_name(candidate.event);
    struct suggestion suggestion = {.typed = spec->whole.text};
    string_list umasks = {0};
    EACH (attribute, attributes) {
        if (!attribute->is_umask)
            continue;
        APPEND(lookup->arena, umasks, attribute->name);
        suggestion_offer(&suggestion, arena_printf(lookup->arena, "%s:%s", name, attribute->name));
    }
    const struct word *at = spec->parts.count ? &spec->parts.items[0] : &spec->head;
    (void)fail_unknown(lookup->error, at->place, "libpfm4 cannot encode '%s' for %s: %s",
                       spec->whole.text, candidate.table->name, cause);
    if (umasks.count)
        error_hint(lookup->error, "the unit masks of %s are %s", name,
                   text_join(lookup->arena, umasks.items, umasks.count, ", "));
    if (suggestion.distance && suggestion.distance <= 2)
        suggestion_hint(&suggestion, lookup->error);
    return MATCH_FAILED;
}

static enum match add_encoded(struct lookup *lookup, struct candidate candidate,
                              const struct libpfm_encoding *code, struct modifiers modifiers)
{
    /* Without its sysfs entry, libpfm4 gives some uncore events the core PMU's type. */
    if (!candidate.table->is_core && code->type < PERF_TYPE_MAX)
        return MATCH_NONE;
    struct encoding encoding = encoding_of_type(lookup->machine, code->type, 0);
    memcpy(encoding.config, code->config, sizeof code->config);
    modifiers.domain |= code->domain;
    return lookup_add(lookup, (struct term){.modifiers = modifiers}, &encoding,
                      lookup->spec->parts.count);
}

/* Tries the tables that are present, or those that are not. Keeps the first that has the event. */
static enum match search(struct lookup *lookup, bool present, struct candidate *first,
                         const char **cause)
{
    const struct spec *spec = lookup->spec;
    const char *name = arena_slice(lookup->arena, spec->head.text, strcspn(spec->head.text, "."));
    size_t count = 0;
    const struct libpfm_table *tables = libpfm_tables(&count);
    for (const struct libpfm_table *table = tables; table < tables + count; table++) {
        if (table->present != present ||
            (spec->table.text && !same_word(spec->table.text, table->name)))
            continue;
        const struct candidate candidate = {table, libpfm_find(table, name)};
        if (candidate.event < 0)
            continue;
        struct modifiers modifiers = {0};
        struct libpfm_encoding code;
        const char *text = libpfm_text(lookup, candidate, &modifiers);
        const char *failure = libpfm_encode(text, &code);
        const enum match match =
            failure || !present ? MATCH_NONE : add_encoded(lookup, candidate, &code, modifiers);
        if (match != MATCH_NONE)
            return match;
        if (!present && (!failure || !table->is_core))
            return refuse_foreign(
                lookup, arena_printf(lookup->arena, "%s (%s)", table->description, table->name));
        if (!table->is_core && libpfm_find(table, text + strlen(table->name) + 2) >= 0)
            return lookup_refuse(
                lookup,
                (struct verdict){STATUS_UNSUPPORTED,
                                 arena_printf(lookup->arena, "the kernel offers no PMU for %s (%s)",
                                              table->description, table->name)});
        if (!first->table) {
            *first = candidate;
            *cause = failure;
        }
    }
    return MATCH_NONE;
}

static enum match find_other_architecture(struct lookup *lookup)
{
    const char *table = lookup->spec->table.text;
    size_t count = 0;
    const struct libpfm_table *tables = libpfm_tables(&count);
    for (size_t i = 0; i < LENGTH(other_architectures); i++) {
        const char *glob = other_architectures[i].glob;
        if (fnmatch(glob, table, FNM_CASEFOLD) != 0)
            continue;
        for (size_t known = 0; known < count; known++)
            if (fnmatch(glob, tables[known].name, 0) == 0)
                return MATCH_NONE;
        return refuse_foreign(
            lookup, arena_printf(lookup->arena, "%s (%s)", other_architectures[i].cpu, table));
    }
    return MATCH_NONE;
}

enum match native_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->has_settings || libpfm_load())
        return MATCH_NONE;
    struct candidate first = {0};
    const char *cause = NULL;
    enum match match = search(lookup, true, &first, &cause);
    if (match == MATCH_NONE && !first.table)
        match = search(lookup, false, &first, &cause);
    if (match != MATCH_NONE)
        return match;
    if (first.table)
        return explain_failure(lookup, first, cause);
    return spec->table.text ? find_other_architecture(lookup) : MATCH_NONE;
}

void native_suggest(struct suggestion *suggestion)
{
    size_t count = 0;
    const struct libpfm_table *tables = libpfm_load() ? NULL : libpfm_tables(&count);
    const bool any = !has_present_core_table();
    for (size_t i = 0; i < count; i++)
        if (tables[i].present || any)
            for (int event = tables[i].first_event; event >= 0; event = libpfm_next(event))
                suggestion_offer(suggestion, libpfm_event_name(event));
}

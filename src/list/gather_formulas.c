/* Fills a listing with presets, metrics, groups of metrics and the user's own definitions. */
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"
#include "metric/choose.h"
#include "metric/groups.h"
#include "metric/imported.h"

static void look_up_formula(struct list_context *context, const char *name,
                            struct list_entry *entry)
{
    event_list events;
    struct error error;
    if (!list_context_resolve(context, name, DOMAIN_ALL, &events, &error)) {
        entry_set_absent(entry,
                         status_new(STATUS_UNSUPPORTED, arena_copy(context->arena, error.message)));
        return;
    }
    const struct event *event = events.items;
    entry->state = STATE_PRESENT;
    entry->formula = event->definition;
    entry->caveat = event->evsel.note;
    const evsel_list evsels = event_evsels(event);
    EACH (evsel, evsels) {
        if (entry->formula)
            APPEND(context->arena, entry->evsels, counted_name(event, evsel));
        EACH (part, evsel->parts)
            if (encoding_is_core(part) && !machine_has_core_pmu(&context->machine))
                entry_set_absent(entry, no_core_pmu);
    }
    if (event->evsel.status.code == STATUS_UNSUPPORTED)
        entry_set_absent(entry, event->evsel.status);
}

void gather_builtins(struct listing *listing, enum builtin_kind kind)
{
    struct list_context *context = listing->context;
    struct list_section section = {.kind = kind == BUILTIN_PRESET ? ENTRY_PRESET : ENTRY_METRIC,
                                   .title = kind == BUILTIN_PRESET ? "Presets" : "Metrics"};
    section.pmu = entry_kind_name(section.kind);
    if (context->catalog.pmu)
        section.title = arena_printf(context->arena, "%s of %s", section.title,
                                     catalog_cpu(&context->catalog)->title);
    const builtin_list builtins = builtin_declarations(context->arena, kind);
    EACH (builtin, builtins) {
        struct list_entry entry = {.name = builtin->name,
                                   .description = builtin->description,
                                   .unit = *builtin->unit ? builtin->unit : NULL,
                                   .parent = builtin->parent,
                                   .level = builtin->level};
        bool wanted = patterns_match(&listing->patterns, NULL, entry.name, entry.description);
        if (entry.level && strcmp(catalog_cpu(&context->catalog)->vendor, "intel") == 0) {
            const char *alias = arena_printf(context->arena, TMA_PREFIX "%s", entry.name);
            wanted |= patterns_match(&listing->patterns, NULL, alias, "");
            APPEND(context->arena, entry.aliases, alias);
        }
        if (!wanted)
            continue;
        if (!listing->names_only)
            look_up_formula(context, entry.name, &entry);
        APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}

void gather_users(struct listing *listing, struct list_context *context)
{
    struct list_section section = {.kind = ENTRY_USER, .pmu = "user", .title = "Your own events"};
    string_list seen = {0};
    EACH (definition, context->resolver.definitions) {
        struct list_entry entry = {.name = definition->name, .description = ""};
        if (!list_add_once(context->arena, &seen, entry.name) ||
            !patterns_match(&listing->patterns, NULL, entry.name, ""))
            continue;
        if (!listing->names_only)
            look_up_formula(context, entry.name, &entry);
        listing->shows_states = true;
        APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}

/* Returns the metrics that -M takes the name for. */
static wanted_list chosen_by(struct list_context *context, const char *name)
{
    const struct spec spec = {.whole.text = name, .head.text = name};
    wanted_list wanted = {0};
    metrics_choose(&context->resolver, &spec, &wanted);
    return wanted;
}

static const char *imported_name(struct arena *arena, const struct catalog_metric *metric)
{
    return arena_printf(arena, IMPORTED_TABLE "::%s", metric->name);
}

static void look_up_imported(struct list_context *context, const struct catalog_metric *metric,
                             struct list_entry *entry)
{
    context->resolver.core_type = metric->pmu && machine_core_types(&context->machine) > 1
                                      ? machine_pmu(&context->machine, metric->pmu)
                                      : NULL;
    look_up_formula(context, imported_name(context->arena, metric), entry);
    context->resolver.core_type = NULL;
    entry->formula = metric->formula;
}

/* A name that a built-in metric hides is listed as it must be typed. */
static struct list_entry imported_entry(struct list_context *context,
                                        const struct catalog_metric *metric)
{
    const wanted_list chosen = chosen_by(context, metric->name);
    const bool is_hidden = !FIND(name, chosen, name->imported == metric);
    return (struct list_entry){
        .name = is_hidden ? imported_name(context->arena, metric) : metric->name,
        .description = metric->description ? metric->description : "",
        .unit = metric->unit,
        .scale = metric->scale != 0 ? arena_printf(context->arena, "%.15g", metric->scale) : NULL,
        .threshold = metric->threshold,
        .core_type = metric->pmu,
        .parent = metric->parent,
        .level = metric->level,
        .groups = metric->groups};
}

void gather_imported_metrics(struct listing *listing)
{
    struct list_context *context = listing->context;
    const imported_list metrics = imported_metrics(&context->resolver);
    struct list_section section = {.kind = ENTRY_METRIC,
                                   .pmu = entry_kind_name(ENTRY_METRIC),
                                   .cpu = context,
                                   .title = arena_printf(context->arena, "Imported metrics of %s",
                                                         catalog_cpu(&context->catalog)->title)};
    EACH (metric, metrics) {
        struct list_entry entry = imported_entry(context, *metric);
        bool wanted = patterns_match(&listing->patterns, NULL, (*metric)->name, entry.description);
        wanted |= patterns_match(&listing->patterns, NULL, entry.name, "");
        wanted |= patterns_name_group(&listing->patterns, entry.groups);
        if (!wanted)
            continue;
        if (!listing->names_only)
            look_up_imported(context, *metric, &entry);
        APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}

static void add_group(struct arena *arena, builtin_list *groups, const char *name,
                      const char *description)
{
    if (!FIND(group, *groups, strcmp(group->name, name) == 0))
        APPEND(arena, *groups, (struct builtin){BUILTIN_GROUP, name, description, .unit = ""});
}

/* Lists the groups of tables/, those that perf has for this CPU's tree, and the imported ones. */
static builtin_list known_groups(struct list_context *context)
{
    struct arena *arena = context->arena;
    const char *vendor = catalog_cpu(&context->catalog)->vendor;
    const char *levels = strcmp(vendor, "amd") == 0 ? "PipelineL" : "TopdownL";
    const char *prefix = strcmp(vendor, "intel") == 0 ? TMA_PREFIX : "";
    builtin_list groups = builtin_declarations(arena, BUILTIN_GROUP);
    const builtin_list tree = builtin_tree(&context->catalog, NULL);
    EACH (node, tree)
        add_group(arena, &groups, arena_printf(arena, "%s%d", levels, node->level),
                  arena_printf(arena, "Level %d of the top-down tree", node->level));
    EACH (node, tree)
        if (node->parent)
            add_group(arena, &groups, arena_printf(arena, "%s%s_group", prefix, node->parent),
                      arena_printf(arena, "The top-down nodes under %s", node->parent));

    const imported_list metrics = imported_metrics(&context->resolver);
    string_list imported = {0};
    EACH (metric, metrics)
        EACH (name, (*metric)->groups)
            list_add_once(arena, &imported, *name);
    SORT(imported, list_order);
    EACH (name, imported)
        add_group(arena, &groups, *name, "");
    return groups;
}

/* Finds a member's state. That of an imported one is costly, so it is taken from the listing if it
 * is there. */
static struct list_entry member_entry(const struct listing *listing,
                                      const struct wanted_name *member)
{
    struct list_entry entry = {0};
    if (!member->imported) {
        look_up_formula(listing->context, member->spec.head.text, &entry);
        return entry;
    }
    EACH (section, listing->sections)
        EACH (listed, section->entries)
            if (listed->formula == member->imported->formula)
                return *listed;
    look_up_imported(listing->context, member->imported, &entry);
    return entry;
}

/* A group is present if any member is, since -M gives the others as unsupported rows. */
static void look_up_group(const struct listing *listing, wanted_list members,
                          struct list_entry *entry)
{
    entry_set_absent(entry, status_new(STATUS_UNSUPPORTED, "this CPU has none of its metrics"));
    EACH (member, members) {
        list_add_once(listing->arena, &entry->members, member->spec.head.text);
        if (entry->state == STATE_PRESENT)
            continue;
        const struct list_entry found = member_entry(listing, member);
        entry->state = found.state;
        entry->status = found.status;
    }
}

void gather_groups(struct listing *listing)
{
    struct list_section section = {
        .kind = ENTRY_GROUP, .pmu = entry_kind_name(ENTRY_GROUP), .title = "Groups of metrics"};
    const builtin_list groups = known_groups(listing->context);
    EACH (group, groups) {
        struct list_entry entry = {.name = group->name, .description = group->description};
        if (!patterns_match(&listing->patterns, NULL, entry.name, entry.description))
            continue;
        if (!listing->names_only)
            look_up_group(listing, chosen_by(listing->context, entry.name), &entry);
        APPEND(listing->arena, section.entries, entry);
    }
    listing_add(listing, &section);
}

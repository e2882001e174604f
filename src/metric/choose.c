#include "metric/choose.h"

#include <string.h>

#include "metric/groups.h"
#include "metric/imported.h"

/* What one spec of -M has chosen so far. */
struct choice {
    const struct resolver *resolver;
    struct arena *arena;
    const struct spec *spec;
    wanted_list *wanted;
    bool is_found;
};

/* Returns the typed spec with another name. It keeps its modifiers and its cgroup. */
static struct spec renamed(const struct choice *choice, const char *name)
{
    struct spec spec = *choice->spec;
    const char *modifiers = strstr(spec.whole.text, spec.head.text) + strlen(spec.head.text);
    spec.whole.text = arena_printf(choice->arena, "%s%s", name, modifiers);
    spec.head.text = name;
    spec.table.text = NULL;
    return spec;
}

/* Groups overlap, so a metric that is wanted already is not added again. */
static void add(struct choice *choice, struct wanted_name name)
{
    choice->is_found = true;
    name.has_threshold = true;
    if (!FIND(other, *choice->wanted,
              strcmp(other->spec.whole.text, name.spec.whole.text) == 0 &&
                  other->spec.cgroup == name.spec.cgroup && other->imported == name.imported &&
                  core_types_equal(other->core_type, name.core_type)))
        APPEND(choice->arena, *choice->wanted, name);
}

string_list builtin_core_types(const struct resolver *resolver, const char *name)
{
    struct arena *arena = resolver->machine->arena;
    const definition_list definitions = builtin_definitions(arena, name);
    string_list core_types = {0};
    EACH (definition, definitions)
        if (definition->core_type && definition_applies(resolver->catalog, definition) &&
            resolver_counts_on(resolver, definition->core_type))
            list_add_once(arena, &core_types, definition->core_type);
    if (!core_types.count)
        APPEND(arena, core_types, NULL);
    return core_types;
}

static void add_builtin(struct choice *choice, struct spec spec, bool ignores_user)
{
    struct builtin builtin;
    struct wanted_name name = {spec, .ignores_user = ignores_user};
    const bool is_users =
        !ignores_user && resolver_user_definition(choice->resolver, spec.head.text);
    if (is_users || !resolver_builtin(choice->resolver, spec.head.text, &builtin) ||
        !builtin_is_of_tree(&builtin)) {
        add(choice, name);
        return;
    }
    const string_list core_types = builtin_core_types(choice->resolver, builtin.name);
    EACH (core_type, core_types) {
        name.core_type = *core_type;
        add(choice, name);
    }
}

/* perf numbers the copies of a metric that has one for each chip or core. */
static void add_imported(struct choice *choice, const struct catalog_metric *metric,
                         struct spec spec)
{
    const int instances = imported_instances(choice->resolver, metric);
    if (!instances)
        add(choice, (struct wanted_name){spec, metric, .core_type = metric->pmu});
    for (int instance = 0; instance < instances; instance++) {
        spec = renamed(choice, arena_printf(choice->arena, "%s_%d", metric->name, instance));
        add(choice, (struct wanted_name){spec, metric, metric->pmu, .instance = instance});
    }
}

/* As in perf, a name that is both a metric's and a group's stands for both. */
static void add_imported_named(struct choice *choice)
{
    const char *name = choice->spec->head.text;
    const imported_list metrics = imported_metrics(choice->resolver);
    EACH (metric, metrics)
        if (text_equal_nocase((*metric)->name, name))
            add_imported(choice, *metric, *choice->spec);
        else if (imported_is_in_group(*metric, name))
            add_imported(choice, *metric, renamed(choice, (*metric)->name));
}

static bool is_imported_exactly(const struct resolver *resolver, const char *name)
{
    const imported_list metrics = imported_metrics(resolver);
    return FIND(metric, metrics,
                strcmp((*metric)->name, name) == 0 || list_has(&(*metric)->groups, name)) != NULL;
}

static void add_builtin_group(struct choice *choice, const char *group)
{
    string_list members = {0};
    if (builtin_group(choice->resolver->catalog, group, &members))
        EACH (member, members)
            add_builtin(choice, renamed(choice, *member), true);
}

/* Returns the name as declared of a built-in metric or group that is outside the top-down trees. */
static const char *own_name(const struct resolver *resolver, const char *name)
{
    struct builtin builtin;
    if (resolver_builtin(resolver, name, &builtin))
        return builtin.level ? NULL : builtin.name;
    const definition_list lists = builtin_group_definitions(resolver->machine->arena, name);
    return lists.count ? lists.items[0].name : NULL;
}

/*
 * An import must not change what a documented name gives, so a built-in name comes first. The
 * exceptions are perf's own names for the top-down nodes, and a name that is typed just as the
 * import spells it and not as we do: perf's group Mem is not the built-in MEM.
 */
static bool imported_comes_first(const struct resolver *resolver, const char *name)
{
    const char *own = own_name(resolver, name);
    if (!own || resolver->prefers_imported)
        return true;
    return strcmp(own, name) != 0 && is_imported_exactly(resolver, name);
}

static void add_named(struct choice *choice)
{
    const struct resolver *resolver = choice->resolver;
    const struct spec *spec = choice->spec;
    const bool is_users = definitions_have(&resolver->definitions, spec->head.text);
    if (!is_users && imported_comes_first(resolver, spec->head.text))
        add_imported_named(choice);
    if (!choice->is_found && resolver_defines(resolver, spec))
        add_builtin(choice, *spec, false);
    if (!choice->is_found)
        add_builtin_group(choice, spec->head.text);
}

static bool matches(const struct choice *choice, const char *name)
{
    return fnmatch(choice->spec->head.text, name, FNM_CASEFOLD) == 0;
}

/* A node matches under its plain name, or else under perf's. Those of other CPUs do not match. */
static void add_matching_builtins(struct choice *choice)
{
    const builtin_list metrics = builtin_declarations(choice->arena, BUILTIN_METRIC);
    EACH (metric, metrics)
        if (!metric->level && matches(choice, metric->name))
            add_builtin(choice, renamed(choice, metric->name), false);
    const builtin_list tree = builtin_tree(choice->resolver->catalog, NULL);
    EACH (node, tree) {
        const char *name = matches(choice, node->name)
                               ? node->name
                               : arena_printf(choice->arena, TMA_PREFIX "%s", node->name);
        if (matches(choice, name) && !imported_named(choice->resolver, name, NULL))
            add_builtin(choice, renamed(choice, name), false);
    }
}

/* Lists the built-in groups, with one of perf's for each level of the built-in trees. */
static string_list builtin_group_names(struct arena *arena)
{
    const builtin_list groups = builtin_declarations(arena, BUILTIN_GROUP);
    string_list names = text_split(arena, "TopdownL1 TopdownL2", " ");
    EACH (group, groups)
        APPEND(arena, names, group->name);
    return names;
}

/* A glob matches metrics or, if it matches none, groups. It never matches events. */
static void add_matches(struct choice *choice, bool with_builtins)
{
    const imported_list imported = imported_metrics(choice->resolver);
    if (with_builtins)
        add_matching_builtins(choice);
    EACH (metric, imported)
        if (matches(choice, (*metric)->name) &&
            !(with_builtins && own_name(choice->resolver, (*metric)->name)))
            add_imported(choice, *metric, renamed(choice, (*metric)->name));
    if (choice->is_found)
        return;
    EACH (metric, imported)
        if (imported_is_in_group(*metric, choice->spec->head.text))
            add_imported(choice, *metric, renamed(choice, (*metric)->name));
    if (choice->is_found || !with_builtins)
        return;
    const string_list groups = builtin_group_names(choice->arena);
    EACH (group, groups)
        if (matches(choice, *group))
            add_builtin_group(choice, *group);
}

bool metrics_choose(const struct resolver *resolver, const struct spec *spec, wanted_list *wanted)
{
    struct choice choice = {resolver, resolver->machine->arena, spec, wanted, false};
    const bool is_imported =
        spec->table.text && text_equal_nocase(spec->table.text, IMPORTED_TABLE);
    if (spec->has_terms || (spec->table.text && !is_imported))
        return false;
    if (text_is_glob(spec->head.text))
        add_matches(&choice, !is_imported);
    else if (is_imported)
        add_imported_named(&choice);
    else
        add_named(&choice);
    return choice.is_found;
}

void metrics_explain_unknown(const struct resolver *resolver, const struct spec *spec,
                             struct error *error)
{
    const char *name = spec->head.text;
    const imported_list imported = imported_metrics(resolver);
    struct suggestion suggestion = resolver_suggest(resolver, name, BUILTIN_METRIC);
    suggestion_offer_all(&suggestion, builtin_group_names(resolver->machine->arena));
    EACH (metric, imported) {
        suggestion_offer(&suggestion, (*metric)->name);
        suggestion_offer_all(&suggestion, (*metric)->groups);
    }
    if (text_is_glob(name))
        (void)fail_unknown(error, spec->whole.location, "no metric or group matches '%s'", name);
    else
        (void)fail_unknown(error, spec->whole.location, "unknown metric '%s'", name);
    error_hint(error, "'ctrlist --metrics' lists them; an event goes after -e%s",
               imported.count ? "" : "; 'ctrlist --import' adds the vendor's metrics");
    /* TopdownL3 is a slip of the finger away from TopdownL2, and yet another quantity. */
    if (!glob_matches_nocase("@(Topdown|Pipeline|Tma)L+([0-9])", name) &&
        (imported.count || !text_starts_with_nocase(name, TMA_PREFIX)))
        suggestion_hint(&suggestion, error);
}

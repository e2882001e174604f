#include "metric/tree.h"

#include <string.h>
#include <sys/param.h>

#include "metric/choose.h"
#include "metric/groups.h"
#include "metric/imported.h"

/* The tree of one kind of core. */
struct tree {
    const struct resolver *resolver;
    const char *core_type;
    builtin_list builtin;
    imported_list imported;
    int last_level;
    tree_node_list *nodes;
};

static const char *plain_name(const char *name)
{
    return text_starts_with_nocase(name, TMA_PREFIX) ? name + strlen(TMA_PREFIX) : name;
}

static bool names_same_node(const char *a, const char *b)
{
    return a && b ? text_equal_nocase(plain_name(a), plain_name(b)) : a == b;
}

static bool is_imported_child(const struct tree *tree, const struct catalog_metric *metric,
                              const char *parent, int level)
{
    return metric->level == level && names_same_node(metric->parent, parent) &&
           (!metric->pmu || core_types_equal(metric->pmu, tree->core_type));
}

/* Returns the place of a node, but for its parent. */
static struct tree_place place_in(const struct tree *tree, const char *name, int level)
{
    const bool has_children =
        FIND(node, tree->builtin, names_same_node(node->parent, name)) ||
        FIND(metric, tree->imported, is_imported_child(tree, *metric, name, level + 1));
    const bool is_intel = strcmp(catalog_cpu(tree->resolver->catalog)->vendor, "intel") == 0;
    const bool is_imported = FIND(metric, tree->imported, (*metric)->level > 0) != NULL;
    return (struct tree_place){.level = level,
                               .has_children = has_children,
                               .has_importable_children = is_intel && level == 2 && !is_imported};
}

static void add_children(const struct tree *tree, const char *parent, int level);

static void add_node(const struct tree *tree, const char *name,
                     const struct catalog_metric *imported, const char *parent, int level)
{
    struct tree_node node = {.name = {.spec = {.whole.text = name,
                                               .head.text = name,
                                               .group = NO_GROUP,
                                               .cgroup = tree->resolver->tree_cgroup},
                                      .imported = imported,
                                      .core_type = tree->core_type,
                                      .ignores_user = true,
                                      .has_threshold = true},
                             .place = place_in(tree, name, level)};
    node.place.parent = parent;
    node.place.is_drawn = true;
    APPEND(tree->resolver->machine->arena, *tree->nodes, node);
    add_children(tree, name, level + 1);
}

static void add_children(const struct tree *tree, const char *parent, int level)
{
    const size_t before = tree->nodes->count;
    if (level > tree->last_level || before > EVENT_LIMIT)
        return;
    EACH (node, tree->builtin)
        if (names_same_node(node->parent, parent))
            add_node(tree, node->name, NULL, parent, level);
    if (tree->nodes->count > before)
        return;
    EACH (metric, tree->imported)
        if (is_imported_child(tree, *metric, parent, level))
            add_node(tree, plain_name((*metric)->name), *metric, parent, level);
}

/* Lists the kinds of core that have a tree, or else one NULL. */
static string_list core_types_of(const struct resolver *resolver, const imported_list *imported)
{
    const string_list builtin = builtin_core_types(resolver, TREE_CYCLES);
    string_list core_types = {0};
    if (!builtin.count || builtin.items[0])
        return builtin;
    EACH (metric, *imported)
        if ((*metric)->level == 1 && (*metric)->pmu)
            list_add_once(resolver->machine->arena, &core_types, (*metric)->pmu);
    return core_types.count ? core_types : builtin;
}

static bool fail_no_tree(const struct resolver *resolver, struct error *error)
{
    const struct count_status lack = resolver_lack_of_counters(resolver);
    if (lack.reason)
        return fail(error, ERROR_INVALID, "--topdown needs hardware counters: %s", lack.reason);
    return fail(error, ERROR_INVALID, "--topdown: no top-down tree is known for this CPU, %s",
                catalog_cpu(resolver->catalog)->title) ||
           with_hint(error, "-M ipc,branch_miss_rate,cache_miss_rate is the nearest. If the vendor "
                            "has published a tree, 'ctrlist --import' adds it");
}

static bool check_depth(const struct resolver *resolver, const tree_node_list *nodes, int level,
                        struct error *error)
{
    int deepest = 0;
    EACH (node, *nodes)
        deepest = MAX(deepest, node->place.level);
    if (deepest == level)
        return true;
    if (!deepest)
        return fail_no_tree(resolver, error);
    (void)fail(error, ERROR_INVALID, "--td-level %d: the tree of this CPU, %s, ends at level %d",
               level, catalog_cpu(resolver->catalog)->title, deepest);
    if (FIND(node, *nodes, node->place.has_importable_children))
        error_hint(error, "'ctrlist --import SOURCE' adds the vendor's deeper levels, from Linux's "
                          "source, a clone of intel/perfmon or 'perf list --json --details'");
    return false;
}

bool tree_choose(const struct resolver *resolver, int level, tree_node_list *nodes,
                 struct error *error)
{
    const imported_list imported = imported_metrics(resolver);
    const string_list core_types = core_types_of(resolver, &imported);
    *nodes = (tree_node_list){0};
    EACH (core_type, core_types) {
        const struct tree tree = {resolver, *core_type, builtin_tree(resolver->catalog, *core_type),
                                  imported, level,      nodes};
        add_children(&tree, NULL, 1);
    }
    return arena_ok(resolver->machine->arena, error) && check_depth(resolver, nodes, level, error);
}

struct tree_place tree_place_of(const struct resolver *resolver, const struct wanted_name *name)
{
    const char *typed = name->spec.head.text;
    const struct catalog_metric *imported = name->imported;
    struct builtin builtin = {0};
    if (!imported && (name->ignores_user || !resolver_user_definition(resolver, typed)))
        resolver_builtin(resolver, typed, &builtin);
    const int level = imported ? imported->level : builtin.level;
    if (!level)
        return (struct tree_place){0};
    struct tree tree = {resolver, name->core_type, .imported = imported_metrics(resolver)};
    if (!imported)
        tree.builtin = builtin_tree(resolver->catalog, name->core_type);
    struct tree_place place = place_in(&tree, typed, level);
    place.parent = imported ? imported->parent : builtin.parent;
    if (builtin.parent && plain_name(typed) != typed)
        place.parent = arena_printf(resolver->machine->arena, TMA_PREFIX "%s", builtin.parent);
    return place;
}

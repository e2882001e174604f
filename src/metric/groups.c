#include "metric/groups.h"

#include <string.h>

#include "base/text.h"

static bool is_in_tree(struct catalog *catalog, const char *name, const char *core_type)
{
    SCOPED_ARENA scratch = {0};
    const definition_list definitions = builtin_definitions(&scratch, name);
    EACH (definition, definitions) {
        const bool suits_core = !core_type || !definition->core_type ||
                                core_types_equal(definition->core_type, core_type);
        if (suits_core && definition_applies(catalog, definition))
            return true;
    }
    return false;
}

builtin_list builtin_tree(struct catalog *catalog, const char *core_type)
{
    struct arena *arena = catalog->machine->arena;
    const builtin_list nodes = builtin_nodes(arena);
    builtin_list tree = {0};
    EACH (node, nodes)
        if (is_in_tree(catalog, node->name, core_type))
            APPEND(arena, tree, *node);
    return tree;
}

/* Whether perf has the node in that group, on any vendor's CPU. */
static bool is_in_group(const struct builtin *node, const char *group)
{
    SCOPED_ARENA scratch = {0};
    const char *glob = arena_printf(&scratch, "@(TopdownL%d|PipelineL%d|TmaL%d|tma_L%d_group)",
                                    node->level, node->level, node->level, node->level);
    if (glob_matches_nocase(glob, group))
        return true;
    return node->parent &&
           glob_matches_nocase(arena_printf(&scratch, "?(tma_)%s_group", node->parent), group);
}

static string_list nodes_in_group(struct catalog *catalog, const char *group)
{
    struct arena *arena = catalog->machine->arena;
    const builtin_list nodes = builtin_nodes(arena);
    string_list members = {0};
    EACH (node, nodes) {
        if (!is_in_group(node, group) || !is_in_tree(catalog, node->name, NULL))
            continue;
        const bool is_intel = strcmp(catalog_cpu(catalog)->vendor, "intel") == 0;
        APPEND(arena, members, arena_printf(arena, "%s%s", is_intel ? TMA_PREFIX : "", node->name));
    }
    return members;
}

bool builtin_group(struct catalog *catalog, const char *name, string_list *members)
{
    struct arena *arena = catalog->machine->arena;
    const definition_list lists = builtin_group_definitions(arena, name);
    const struct definition *own = FIND(list, lists, definition_applies(catalog, list));
    if (own && own->formula.text)
        *members = text_split(arena, own->formula.text, " ");
    else
        *members = nodes_in_group(catalog, name);
    return members->count > 0;
}

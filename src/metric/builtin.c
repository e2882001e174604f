/*
 * A line of a table is one of these; docs/presets.md has the rules.
 *
 *     NAME (UNIT) in PARENT: DESCRIPTION
 *     [CPU CPU/CORE_TYPE...]
 *     NAME (UNIT) = FORMULA ! CAVEAT
 *     NAME ? THRESHOLD
 */
#include "metric/builtin.h"

#include <string.h>

#include "base/text.h"
#include "event/simulated.h"

#define TABLE(name, path)                                                                 \
    __asm__(".pushsection .rodata\n" #name "_table: .incbin \"" TABLES_DIRECTORY "/" path \
            "\"\n.byte 0\n.popsection");                                                  \
    extern const char name##_table[] __attribute__((visibility("hidden")))

TABLE(presets, "presets.txt");
TABLE(metrics, "metrics.txt");
TABLE(throughput, "throughput.txt");
TABLE(intel, "intel.txt");
TABLE(intel_atom, "intel_atom.txt");
TABLE(amd, "amd.txt");
TABLE(power, "power.txt");
TABLE(arm, "arm.txt");
TABLE(cachegrind, "cachegrind.txt");
TABLE(groups, "groups.txt");
TABLE(nodes, "topdown/nodes.txt");
TABLE(intel_tree, "topdown/intel.txt");
TABLE(amd_tree, "topdown/amd.txt");
TABLE(arm_tree, "topdown/arm.txt");
TABLE(power_tree, "topdown/power.txt");
TABLE(sweeps, "uncore/sweeps.txt");

#define PRESET_PREFIX "PAPI_"

enum sign { DECLARATION = ':', FORMULA = '=', THRESHOLD = '?' };

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static size_t name_length(const char *line)
{
    return strcspn(line, " (:=?#[\n");
}

/* Skips the name, unit and parent of a line that has a name, to the sign that follows them. */
static const char *sign_of(const char *line)
{
    const char *sign = line + strcspn(line, "(:=?\n");
    if (*sign == '(')
        sign = strchr(sign, ')');
    return sign + strcspn(sign, ":=?\n");
}

/* The rest of the line, and the indented lines that continue it. */
static const char *whole_entry(struct arena *arena, const char *start)
{
    const char *end = next_line(start);
    while (*end == ' ')
        end = next_line(end);
    const string_list lines =
        text_split(arena, arena_slice(arena, start, (size_t)(end - start)), "\n");
    return list_join(arena, lines, " ");
}

/* The unit in parentheses between the line's name and its sign; or NULL. */
static const char *unit_of(struct arena *arena, const char *line, const char *sign)
{
    const char *open = memchr(line, '(', (size_t)(sign - line));
    return open ? arena_slice(arena, open + 1, strcspn(open + 1, ")")) : NULL;
}

/* The name between ") in " and the colon of a declaration; or NULL. */
static const char *parent_of(struct arena *arena, const char *line, const char *colon)
{
    static const char before[] = ") in ";
    const char *at = memmem(line, (size_t)(colon - line), before, strlen(before));
    if (!at)
        return NULL;
    at += strlen(before);
    return arena_slice(arena, at, (size_t)(colon - at));
}

/* Returns the next line that declares the name, in any case, or any name if that is NULL. */
static const char *next_declaration(const char *line, const char *name)
{
    for (; *line; line = next_line(line)) {
        if (name && !text_starts_with_nocase(line, name))
            continue;
        const size_t length = name_length(line);
        if (length && (!name || length == strlen(name)) && *sign_of(line) == DECLARATION)
            return line;
    }
    return NULL;
}

static enum builtin_kind kind_of(const char *table, const char *name)
{
    if (table == presets_table)
        return BUILTIN_PRESET;
    if (table == groups_table)
        return BUILTIN_GROUP;
    return text_starts_with_nocase(name, "td_") ? BUILTIN_TERM : BUILTIN_METRIC;
}

static struct builtin read_declaration(struct arena *arena, const char *table, const char *line)
{
    const char *colon = sign_of(line);
    const char *unit = unit_of(arena, line, colon);
    struct builtin builtin = {.kind = kind_of(table, line),
                              .name = arena_slice(arena, line, name_length(line)),
                              .description = whole_entry(arena, colon + 1),
                              .unit = unit ? unit : "",
                              .parent = parent_of(arena, line, colon)};
    if (table == nodes_table && builtin.kind == BUILTIN_METRIC)
        builtin.level = builtin.parent ? 2 : 1;
    return builtin;
}

/* Returns the list with one table's declarations of that kind appended. */
static builtin_list add_declarations(struct arena *arena, const char *table, enum builtin_kind kind,
                                     builtin_list list)
{
    for (const char *line = table; (line = next_declaration(line, NULL)); line = next_line(line))
        if (kind_of(table, line) == kind)
            APPEND(arena, list, read_declaration(arena, table, line));
    return list;
}

builtin_list builtin_declarations(struct arena *arena, enum builtin_kind kind)
{
    const char *const tables[] = {presets_table, metrics_table, throughput_table, nodes_table,
                                  groups_table};
    builtin_list list = {0};
    for (size_t i = 0; i < LENGTH(tables); i++)
        list = add_declarations(arena, tables[i], kind, list);
    return list;
}

builtin_list builtin_nodes(struct arena *arena)
{
    return add_declarations(arena, nodes_table, BUILTIN_METRIC, (builtin_list){0});
}

static bool find_in(struct arena *arena, const char *table, const char *name, struct builtin *found)
{
    const char *line = next_declaration(table, name);
    if (line)
        *found = read_declaration(arena, table, line);
    return line != NULL;
}

static bool is_preset(const char *name)
{
    return text_starts_with_nocase(name, PRESET_PREFIX);
}

bool builtin_named(struct arena *arena, const char *name, struct builtin *found)
{
    /* Most vendors' names have a dot, and so are spared the search. */
    if (strchr(name, '.'))
        return false;
    if (is_preset(name))
        return find_in(arena, presets_table, name, found);
    if (text_starts_with_nocase(name, TMA_PREFIX))
        return find_in(arena, nodes_table, name + strlen(TMA_PREFIX), found);
    return find_in(arena, metrics_table, name, found) ||
           find_in(arena, throughput_table, name, found) ||
           find_in(arena, nodes_table, name, found);
}

/* The CPUs of the section that a line is in. Above the first section, a line is for every CPU. */
static string_list section_of(struct arena *arena, const char *table, const char *line)
{
    const char *open = line;
    do
        open = memrchr(table, '[', (size_t)(open - table));
    while (open && open > table && open[-1] != '\n');
    const char *words = open ? arena_slice(arena, open + 1, strcspn(open + 1, "]")) : "*";
    return text_split(arena, words, " \n");
}

/* Appends the definition once for each kind of core that the words of its section name. */
static definition_list add_for_cpus(struct arena *arena, struct definition definition,
                                    string_list words, definition_list list)
{
    const size_t first = list.count;
    EACH (word, words) {
        const char *slash = strchrnul(*word, '/');
        const char *core_type = *slash ? slash + 1 : NULL;
        size_t i = first;
        while (i < list.count && !core_types_equal(list.items[i].core_type, core_type))
            i++;
        definition.core_type = core_type;
        if (i == list.count && !APPEND(arena, list, definition))
            break;
        APPEND(arena, list.items[i].cpus, arena_slice(arena, *word, (size_t)(slash - *word)));
    }
    return list;
}

static struct definition read_definition(struct arena *arena, const char *name, const char *line)
{
    const char *sign = sign_of(line);
    const char *text = whole_entry(arena, sign + 1);
    const size_t length = strcspn(text, "!");
    const char *body = text_trim(arena, text, length);
    return (struct definition){.name = name,
                               .unit = unit_of(arena, line, sign),
                               .formula = {name, text_equal_nocase(body, "none") ? NULL : body, 0},
                               .note = text[length] ? skip_space(text + length + 1) : NULL};
}

/* Returns the list with one table's lines of that name and sign appended. */
static definition_list add_lines(struct arena *arena, const char *table, const char *name,
                                 enum sign sign, definition_list list)
{
    const size_t length = strlen(name);
    /* strstr() stops at each match of the first letters, which all presets share. */
    const size_t skip = is_preset(name) ? strlen(PRESET_PREFIX) : 0;
    for (const char *at = table + skip; length > skip && (at = strstr(at, name + skip)); at++) {
        const char *line = at - skip;
        const bool starts_line = line == table || line[-1] == '\n';
        if (starts_line && name_length(line) == length && *sign_of(line) == (char)sign)
            list = add_for_cpus(arena, read_definition(arena, name, line),
                                section_of(arena, table, line), list);
    }
    return list;
}

static definition_list definitions_in(struct arena *arena, const char *table, const char *name)
{
    return add_lines(arena, table, name, FORMULA, (definition_list){0});
}

static definition_list lines_of_trees(struct arena *arena, const char *name, enum sign sign)
{
    const char *const tables[] = {intel_tree_table, amd_tree_table, arm_tree_table,
                                  power_tree_table};
    definition_list list = {0};
    for (size_t i = 0; i < LENGTH(tables); i++)
        list = add_lines(arena, tables[i], name, sign, list);
    return list;
}

/* The first threshold whose section has "*", or this CPU and kind of core in the same words. */
static const char *threshold_for(const definition_list *thresholds, const char *cpu,
                                 const char *core_type)
{
    EACH (threshold, *thresholds)
        if (list_has(&threshold->cpus, "*") ||
            (list_has(&threshold->cpus, cpu) && core_types_equal(threshold->core_type, core_type)))
            return threshold->formula.text;
    return NULL;
}

/* CPUs that share a formula may differ in its threshold, so each gets a definition of its own. */
static definition_list node_definitions(struct arena *arena, const struct builtin *node)
{
    const definition_list formulas = lines_of_trees(arena, node->name, FORMULA);
    const definition_list thresholds = lines_of_trees(arena, node->name, THRESHOLD);
    definition_list list = {0};
    EACH (shared, formulas) {
        EACH (cpu, shared->cpus) {
            struct definition definition = *shared;
            definition.cpus = (string_list){cpu, 1, 1};
            definition.threshold = threshold_for(&thresholds, *cpu, shared->core_type);
            definition.parent = node->parent;
            definition.level = node->level;
            APPEND(arena, list, definition);
        }
    }
    return list;
}

/* Reads one vendor's tables alone, as a launch has no time for the others'. */
definition_list builtin_preset_definitions(struct arena *arena, const char *name,
                                           const char *vendor)
{
    const struct {
        const char *vendor, *table;
    } tables[] = {{"intel", intel_table}, {"intel", intel_atom_table},
                  {"amd", amd_table},     {"power", power_table},
                  {"arm", arm_table},     {SIMULATOR_NAME, cachegrind_table}};
    definition_list list = {0};
    for (size_t i = 0; i < LENGTH(tables); i++)
        if (text_equal_nocase(tables[i].vendor, vendor))
            list = add_lines(arena, tables[i].table, name, FORMULA, list);
    return list;
}

definition_list builtin_definitions(struct arena *arena, const char *name)
{
    struct builtin node;
    if (find_in(arena, nodes_table, name, &node))
        return node_definitions(arena, &node);
    return add_lines(arena, throughput_table, name, FORMULA,
                     definitions_in(arena, metrics_table, name));
}

definition_list builtin_generic_metric(struct arena *arena, const char *name)
{
    return definitions_in(arena, metrics_table, name);
}

definition_list builtin_group_definitions(struct arena *arena, const char *name)
{
    struct builtin group;
    if (!find_in(arena, groups_table, name, &group))
        return (definition_list){0};
    return definitions_in(arena, groups_table, group.name);
}

definition_list builtin_sweeps(struct arena *arena, const char *family)
{
    return definitions_in(arena, sweeps_table, family);
}

/* The sentences that close top-down trees: the main bottleneck, and how to look deeper. */
#include <string.h>

#include "base/text.h"
#include "format/parts/topdown.h"
#include "print/escape.h"

enum { MOST_NAMED_PARTS = 3 };

/* Gives a node's value in words, such as "about 31.2% of slots". */
static const char *share_text(struct arena *arena, const struct row *row)
{
    const char *share = topdown_share(arena, row);
    const bool is_estimate = *share == '~';
    const char *unit = skip_space(row->unit + row_is_percent(row));
    return arena_printf(arena, "%s%s%s%s", is_estimate ? "about " : "", share + is_estimate,
                        *unit ? " " : "", unit);
}

/* Says what a node means or, for a vendor's node, what the nearest built-in one above it means. */
static const char *meaning_text(const struct writer *writer, const struct topdown_node *node)
{
    struct arena *arena = writer->arena;
    string_list name = {0};
    APPEND(arena, name, node->row->event);
    for (const struct topdown_node *known = node; known && writer->describe_node;
         known = topdown_parent(known)) {
        const char *meaning = writer->describe_node(arena, known->row->event);
        if (!meaning || !*meaning)
            continue;
        const char *initial = text_lower(arena, arena_slice(arena, meaning, 1));
        if (known == node)
            return arena_printf(arena, ": %s%s", initial, meaning + 1);
        return arena_printf(
            arena, ". It is under %s: %s%s. 'ctrlist --metrics %s' has the vendor's description",
            known->row->event, initial, meaning + 1, escape_command(arena, &name));
    }
    return "";
}

static const struct row *largest_at_top(const struct topdown_tree *tree)
{
    const struct row *largest = NULL;
    EACH (node, tree->nodes)
        if (!node->depth && status_has_value(node->row->status.code) &&
            (!largest || node->row->value > largest->value))
            largest = node->row;
    return largest;
}

static const char *flaw_text(const struct row *row)
{
    if (!status_has_value(row->status.code))
        return "has no value";
    if (row->status.code == STATUS_COUNTED)
        return "is far outside 0 to 100%, so its counts do not belong together. ctrcheck tests "
               "this machine's counters";
    return "is far outside 0 to 100%, so its estimates are too rough. Count for longer, or use "
           "'--multiplex passes'";
}

/* Returns a sentence on the tree's bottleneck, which starts in lower case. */
static const char *finding_text(const struct writer *writer, const struct topdown_tree *tree)
{
    struct arena *arena = writer->arena;
    const struct topdown_node *bottleneck = topdown_bottleneck(tree);
    const struct topdown_node *unsound = topdown_unsound_node(tree);
    if (unsound)
        return arena_printf(arena, "no bottleneck can be named, as %s %s.", unsound->row->event,
                            flaw_text(unsound->row));
    if (bottleneck)
        return arena_printf(arena, "the main bottleneck is %s, at %s%s.", bottleneck->row->event,
                            share_text(arena, bottleneck->row), meaning_text(writer, bottleneck));
    const struct row *largest = largest_at_top(tree);
    if (largest &&
        FIND(node, tree->nodes, !node->depth && node->row->threshold == THRESHOLD_UNKNOWN))
        return arena_printf(arena, "the largest share is that of %s, at %s.", largest->event,
                            share_text(arena, largest));
    return "no bottleneck stands out, as no node of level 1 is over its threshold.";
}

/* lead is such as "In #2", or "" for the only report. */
static const char *main_sentence(const struct writer *writer, const topdown_tree_list *trees,
                                 const struct topdown_tree *tree, const char *lead)
{
    struct arena *arena = writer->arena;
    const char *part = topdown_part_name(arena, tree);
    const char *finding = finding_text(writer, tree);
    const bool is_busiest = trees->count > 1 && topdown_cycles(tree) > 0;
    if (*part)
        lead = arena_printf(arena, "%s%s %s%s", lead, *lead ? ", for" : "For", part,
                            is_busiest ? ", which ran the most cycles" : "");
    if (*lead)
        return arena_printf(arena, "%s, %s", lead, finding);
    return *finding ? arena_printf(arena, "%c%s", *finding - 'a' + 'A', finding + 1) : "";
}

/* The parts that have one bottleneck. */
struct finding {
    const char *node;
    size_t parts;
    string_list names; /* of the first few */
};

/* Names the parts whose bottleneck is not the main tree's, or returns NULL if there are none. */
static const char *other_findings(struct arena *arena, const topdown_tree_list *trees,
                                  const struct topdown_tree *main_tree)
{
    const struct topdown_node *main_node = topdown_bottleneck(main_tree);
    ARRAY(struct finding) findings = {0};
    string_list clauses = {0};
    EACH (tree, *trees) {
        const struct topdown_node *node = topdown_bottleneck(tree);
        /* A nearly idle CPU or a brief task has a bottleneck too, but it costs nothing. */
        const bool is_minor = topdown_cycles(tree) < topdown_cycles(main_tree) / 100 ||
                              row_is_unattributed(tree->nodes.items->row);
        if (!node || is_minor || (main_node && !strcmp(node->row->event, main_node->row->event)))
            continue;
        struct finding *finding = FIND(known, findings, !strcmp(known->node, node->row->event));
        if (!finding)
            finding = APPEND(arena, findings, (struct finding){.node = node->row->event});
        if (finding && finding->parts++ < MOST_NAMED_PARTS)
            APPEND(arena, finding->names, topdown_part_name(arena, tree));
    }
    EACH (finding, findings) {
        const size_t unnamed = finding->parts - finding->names.count;
        APPEND(arena, clauses,
               arena_printf(arena, "%s for %s%s", finding->node,
                            list_join(arena, finding->names, ", "),
                            unnamed ? arena_printf(arena, " and %zu more", unnamed) : ""));
    }
    if (!clauses.count)
        return NULL;
    return arena_printf(arena, "Elsewhere the bottleneck is %s.", list_join(arena, clauses, "; "));
}

/* Returns the tree's bottleneck if the CPU has nodes below it that were not counted, or NULL. */
static const struct row *divisible_bottleneck(const struct topdown_tree *tree)
{
    const struct topdown_node *node = tree ? topdown_bottleneck(tree) : NULL;
    if (!node || topdown_has_children(tree, node))
        return NULL;
    const struct tree_place *place = &node->row->tree;
    return place->has_children || place->has_importable_children ? node->row : NULL;
}

/* target is the words that follow the options, or NULL if the measurement can't be typed again. */
static void add_next_step(struct arena *arena, struct topdown_verdict *verdict,
                          const struct row *bottleneck, const struct report *report,
                          const string_list *target)
{
    const char *level = arena_printf(arena, "%d", bottleneck->tree.level + 1);
    const char *lead = bottleneck->tree.has_children
                           ? "To look deeper"
                           : "To look deeper, import the vendor's metrics with 'ctrlist --import'";
    const char *then = bottleneck->tree.has_children ? "" : " and";
    if (!target) {
        APPEND(arena, verdict->sentences,
               arena_printf(arena, "%s,%s count again with --td-level %s.", lead, then, level));
        return;
    }
    string_list words = {0};
    EACH (word, report->topdown_options)
        APPEND(arena, words, *word);
    EACH (word, *target)
        APPEND(arena, words, *word);
    APPEND(arena, verdict->sentences, arena_printf(arena, "%s,%s run:", lead, then));
    verdict->command = arena_printf(arena, "ctrstat --topdown --td-level %s%s%s", level,
                                    words.count ? " " : "", escape_command(arena, &words));
}

/* One rank's command means nothing without its launcher, and perf's files record no command. */
static bool can_be_typed_again(const struct report *report)
{
    return (report->command.count || report->topdown_options.count) && !report_is_merged(report) &&
           !rank_is_parallel(&report->rank_info);
}

struct topdown_verdict topdown_verdict(const struct writer *writer, const struct report *report,
                                       const topdown_tree_list *trees)
{
    struct arena *arena = writer->arena;
    struct topdown_verdict verdict = {0};
    const struct topdown_tree *tree = topdown_main_tree(trees);
    if (!tree && trees->count && trees->items->nodes.items->row->status.code == STATUS_UNSUPPORTED)
        APPEND(arena, verdict.sentences,
               "No bottleneck can be named, as the tree's events could not be counted. Neither a "
               "software event nor --simulate can stand in for them.");
    if (!tree)
        return verdict;
    APPEND(arena, verdict.sentences, main_sentence(writer, trees, tree, ""));
    const char *others = other_findings(arena, trees, tree);
    if (others)
        APPEND(arena, verdict.sentences, others);
    const struct row *bottleneck = divisible_bottleneck(tree);
    for (size_t i = 0; !bottleneck && others && i < trees->count; i++)
        bottleneck = divisible_bottleneck(&trees->items[i]);
    if (!bottleneck)
        return verdict;
    string_list target = {0};
    if (report->command.count && *report->command.items[0] == '-')
        APPEND(arena, target, "--");
    EACH (word, report->command)
        APPEND(arena, target, *word);
    add_next_step(arena, &verdict, bottleneck, report, can_be_typed_again(report) ? &target : NULL);
    return verdict;
}

struct topdown_verdict topdown_comparison_verdict(const struct writer *writer,
                                                  const struct comparison *comparison)
{
    struct arena *arena = writer->arena;
    struct topdown_verdict verdict = {0};
    const struct row *bottleneck = NULL;
    string_list target = {0};
    string_list described = {0};
    bool has_commands = true;
    APPEND(arena, target, "--compare");
    EACH (report, comparison->reports) {
        const topdown_tree_list trees = topdown_report_trees(arena, report);
        const struct topdown_tree *tree = topdown_main_tree(&trees);
        const char *lead = arena_printf(arena, "In #%td", report - comparison->reports.items + 1);
        const char *command = escape_command_line(arena, &report->environment, &report->command);
        /* Saved reports of one command are of different builds, which can't both be run now. */
        has_commands &= report->command.count && !report->parameters.count &&
                        can_be_typed_again(report) && !list_has(&target, command);
        APPEND(arena, target, command);
        const struct topdown_node *node = tree ? topdown_bottleneck(tree) : NULL;
        /* What a node means is said once. */
        struct writer own = *writer;
        if (node && !list_add_once(arena, &described, node->row->event))
            own.describe_node = NULL;
        if (tree)
            APPEND(arena, verdict.sentences, main_sentence(&own, &trees, tree, lead));
        if (!bottleneck)
            bottleneck = divisible_bottleneck(tree);
    }
    if (bottleneck)
        add_next_step(arena, &verdict, bottleneck, comparison->reports.items,
                      has_commands ? &target : NULL);
    return verdict;
}

/* The page's sections on events that are split by place, and by region. */
#include "format/html/parts.h"
#include "format/html/plot.h"
#include "format/html/split.h"
#include "format/parts/regions.h"
#include "result/box_imbalance.h"
#include "result/total.h"

enum { MOST_OPEN_REGIONS = 8, MOST_REGIONS = 256 };

static void write_splits(struct section *section, const struct report *report, bool of_regions)
{
    struct arena *arena = section->writer->arena;
    const row_list *rows = &report->counts;
    for (size_t next = 0; next < rows->count;) {
        row_list event = rows_next_event(rows, &next);
        if (event.count == 1 || event.items->ancestry.serial || html_boxes_show(&event) ||
            box_imbalance_is_metric(event.items))
            continue;
        if (total_is_given(&event))
            event = (row_list){.items = event.items + 1, .count = event.count - 1};
        if (scope_has(&event.items->scope, SCOPE_REGION) != of_regions)
            continue;
        if (!section->is_open)
            section->heading = arena_printf(arena, "By %s", split_noun(&event.items->scope));
        split_write(section, &event);
    }
}

void html_scopes(const struct writer *writer, const struct report *report)
{
    struct section section = {writer, "scopes", .guide = SPLIT_GUIDE};
    write_splits(&section, report, false);
    section_close(&section);
}

void html_regions(const struct writer *writer, const struct report *report)
{
    struct section section = {writer, "regions", .heading = "By region"};
    const region_block_list blocks = region_blocks(writer, report, &section.notes);
    const bool is_folded = blocks.count > MOST_OPEN_REGIONS;
    write_splits(&section, report, true);
    if (blocks.count) {
        section_open(&section);
        writer_printf(
            writer,
            "<details%s><summary>Each region's total, and its figures for one call</summary>\n",
            is_folded ? "" : " open");
        for (size_t i = 0; i < blocks.count && i < MOST_REGIONS; i++) {
            figure_begin(writer, "map", blocks.items[i].region, blocks.items[i].calls);
            html_table(writer, blocks.items[i].region, &blocks.items[i].columns, NULL);
            figure_end(writer);
        }
        html_tell_of_limit(writer, MOST_REGIONS, blocks.count, "region");
        writer_printf(writer, "</details>\n");
    }
    section_close(&section);
}

#include "list/print.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "print/escape.h"
#include "vendor/catalog_encode.h"
#include "vendor/pmu_rules.h"

/* A longer cell shifts the rest of its own line, and no other line. */
enum { MAX_COLUMN_WIDTH = 44 };

void list_add_line(struct list_command *command, enum color color,
                   const char *const cells[LIST_CELLS], const char *description)
{
    if (!command->pending.alignment)
        command->pending = (struct columns){.alignment = "llllw",
                                            .wrap_width = command->terminal_width,
                                            .flush_left = !command->terminal_width};
    for (size_t i = 0; i < LIST_CELLS; i++)
        columns_add(command->writer, &command->pending, color, cells[i]);
    columns_add(command->writer, &command->pending, COLOR_PLAIN, description);
}

void list_add_detail(struct list_command *command, const char *label, const char *text)
{
    columns_add_detail(command->writer, &command->pending, label, text);
}

void list_write_table(struct list_command *command, const char *heading)
{
    const struct writer *writer = command->writer;
    const int width = command->terminal_width;
    if (!command->pending.alignment)
        return;
    if (width && heading) {
        writer_printf(writer, "%s", command->wrote_table ? "\n" : "");
        const char *shown = escape(writer->arena, heading, ESCAPE_CONTROLS);
        if (text_width(shown) <= width) {
            writer_cell(writer, COLOR_STRONG, 0, shown);
            writer_printf(writer, "\n");
        } else {
            writer_wrap(writer, 0, width, heading);
        }
    }
    int widths[LIST_CELLS + 1] = {0};
    columns_measure(&command->pending, widths);
    for (size_t i = 0; i < LIST_CELLS; i++)
        widths[i] = MIN(widths[i], width > 1 ? MIN(MAX_COLUMN_WIDTH, width / 2) : MAX_COLUMN_WIDTH);
    columns_write_sized(writer, &command->pending, widths);
    command->pending = (struct columns){0};
    command->wrote_table = true;
}

const char *code_text(struct arena *arena, uint64_t code)
{
    return arena_printf(arena, "0x%" PRIx64, code);
}

const char *config_text(struct arena *arena, const uint64_t *config)
{
    const char *first = code_text(arena, config[0]);
    return config[1] ? arena_printf(arena, "%s,%s", first, code_text(arena, config[1])) : first;
}

const char *catalog_place(struct list_context *cpu, const char *pmu)
{
    return arena_printf(cpu->arena, "%s/%s", list_context_catalog(cpu), pmu);
}

/* POWER's catalogs give no counters, since the code itself names one. */
uint32_t catalog_counters(struct list_context *cpu, const struct catalog_event *event,
                          uint64_t config)
{
    if (event->counters || !catalog_event_is_core(event))
        return event->counters;
    return pmu_rules_counters(catalog_cpu(&cpu->catalog)->table, config);
}

const char *counters_text(struct arena *arena, const char *vendor, uint32_t counters)
{
    string_list numbers = {0};
    for (; counters; counters &= counters - 1)
        APPEND(arena, numbers,
               arena_printf(arena, "%d", counter_number(vendor, __builtin_ctz(counters))));
    return numbers.count ? list_join(arena, numbers, ", ") : "no known limit";
}

json_t *counters_json(const char *vendor, uint32_t counters)
{
    json_t *numbers = json_array();
    for (; counters; counters &= counters - 1)
        json_push(&numbers, json_integer(counter_number(vendor, __builtin_ctz(counters))));
    return numbers;
}

string_list alternate_names(struct arena *arena, const struct pmu_event *event)
{
    string_list names = {0};
    EACH (other, event->alternates)
        APPEND(arena, names, (*other)->name);
    return names;
}

const char *counted_name(const struct event *event, const struct evsel *evsel)
{
    return event->definition && !event->operands.count ? event->definition : evsel->name;
}

json_t *named_json(struct arena *arena, const char *name, const char *description)
{
    json_t *object = json_object();
    json_put_text(arena, &object, "name", name);
    json_put_text(arena, &object, "description", description);
    return object;
}

/* The choices for --pmu. */
#include "base/text.h"
#include "list/pattern.h"
#include "list/print.h"
#include "list/show.h"
#include "print/json_util.h"

struct choice {
    const char *name;
    const struct event_table *table;
    string_list aliases;
    enum entry_state state;
};

typedef ARRAY(struct choice) choice_list;

static const char *source_of(const struct event_table *table)
{
    return table->file ? table->file : "libpfm4";
}

static choice_list gather_choices(struct view *view, const table_list *tables)
{
    pattern_list patterns = patterns_make(view->arena, &view->request->words);
    choice_list choices = {0};
    EACH (item, *tables) {
        const struct event_table *table = *item;
        const struct choice choice = {table_stem(table), table, catalog_aliases(view->arena, table),
                                      view_has_table(view, table) ? STATE_PRESENT : STATE_KNOWN};
        bool wanted = patterns_match(&patterns, NULL, choice.name, table->description) ||
                      patterns_match(&patterns, NULL, table->name, table->vendor);
        EACH (alias, choice.aliases)
            wanted |= patterns_match(&patterns, NULL, *alias, "");
        if (wanted)
            APPEND(view->arena, choices, choice);
    }
    return choices;
}

static void write_names(const struct answer *answer, const choice_list *choices)
{
    struct arena *arena = answer->arena;
    const bool narrowed = answer->request->words.count || answer->request->pmu;
    string_list names = {0};
    EACH (choice, *choices) {
        APPEND(arena, names, choice->name);
        EACH (alias, choice->aliases)
            APPEND(arena, names, *alias);
        if (!narrowed && *choice->table->vendor)
            APPEND(arena, names, choice->table->vendor);
    }
    if (!narrowed)
        APPEND(arena, names, "all");
    show_name_list(answer->writer, names);
}

static void write_json(const struct answer *answer, const choice_list *choices)
{
    struct arena *arena = answer->arena;
    json_t *array = json_array();
    EACH (choice, *choices) {
        const struct event_table *table = choice->table;
        json_t *object = json_object();
        json_put_text(arena, &object, "name", choice->name);
        json_put_text(arena, &object, "description", table->description);
        json_put(&object, "aliases", json_texts(arena, &choice->aliases));
        json_put_text(arena, &object, "vendor", table->vendor);
        json_put_text(arena, &object, "kind", table->is_core ? "core" : "uncore");
        json_put_text(arena, &object, "kernel_pmu", table->family);
        json_put_text(arena, &object, "state", entry_state_name(choice->state));
        json_put(&object, "event_count", json_integer((json_int_t)table->event_count));
        json_put(&object, "general_counters", json_integer(table->general_counters));
        json_put(&object, "fixed_counters", json_integer(table->fixed_counters));
        json_put_text(arena, &object, "source", source_of(table));
        json_push(&array, object);
    }
    show_document(answer, "pmus", array);
}

static void add_choice(const struct answer *answer, struct sheet *sheet,
                       const struct choice *choice)
{
    struct arena *arena = answer->arena;
    const struct event_table *table = choice->table;
    const char *aliases = list_join(arena, choice->aliases, ", ");
    struct sheet_row row = {
        .cells = {choice->name, arena_printf(arena, "%zu", table->event_count),
                  entry_state_name(choice->state)},
        .text = *aliases ? arena_printf(arena, "%s (%s)", table->description, aliases)
                         : table->description};
    if (answer->request->detailed) {
        if (table->general_counters || table->fixed_counters)
            sheet_detail(sheet, &row, "counters",
                         arena_printf(arena, "%d general, %d fixed", table->general_counters,
                                      table->fixed_counters));
        sheet_detail(sheet, &row, "kernel PMU", table->family);
        sheet_detail(sheet, &row, "from", source_of(table));
    }
    sheet_add(sheet, &row);
}

static void write_text(const struct answer *answer, const choice_list *choices)
{
    struct sheet sheet = {.writer = answer->writer, .width = answer->width};
    EACH (choice, *choices)
        if (choice->table->is_core)
            add_choice(answer, &sheet, choice);
    sheet_write(&sheet, "CPUs, and how many events each has; --pmu also takes a vendor, or all");
    EACH (choice, *choices)
        if (!choice->table->is_core)
            add_choice(answer, &sheet, choice);
    sheet_write(&sheet, "Uncore units, which also come with their CPU");
}

bool answer_pmus(struct answer *answer)
{
    const struct list_request *request = answer->request;
    struct view view;
    table_list tables;
    if (!view_open(&view, answer->arena, request, NULL, &answer->error))
        return false;
    if (!view_is_named(&view))
        tables = tables_once(view.arena, catalog_tables(&view.catalog));
    else if (!view_tables(&view, &tables, &answer->error))
        return false;
    const choice_list choices = gather_choices(&view, &tables);
    answer->found = choices.count > 0;
    if (request->names_only) {
        write_names(answer, &choices);
        return true;
    }
    if (!answer->found)
        answer_note(answer, "no PMU matches; --pmus alone lists them all");
    answer_warnings(answer, &view);
    (request->json ? write_json : write_text)(answer, &choices);
    return true;
}

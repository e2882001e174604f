/* From raw codes back to the names that tables have for them. */
#include <string.h>

#include "base/text.h"
#include "list/print.h"
#include "list/show.h"
#include "print/json_util.h"

struct decoded {
    const char *typed;
    struct pmu_event_code code;
};

typedef ARRAY(struct decoded) decoded_list;

static bool parse_code(const char *text, uint64_t *config, struct error *error)
{
    return parse_hex(text + text_starts_with_nocase(text, "r"), config) ||
           fail(error, ERROR_INVALID, "'%s' is not an event code", text) ||
           with_hint(error, "give up to 16 hexadecimal digits, as in 0x2001e or r2001e");
}

static size_t decode(struct arena *arena, const table_list *tables, const char *typed,
                     uint64_t config, decoded_list *found)
{
    const size_t before = found->count;
    EACH (table, *tables) {
        const pmu_event_code_list codes = table_decode(*table, config);
        EACH (code, codes)
            APPEND(arena, *found, (struct decoded){typed, *code});
    }
    return found->count - before;
}

static table_list core_tables(struct arena *arena, table_list tables)
{
    table_list cores = {0};
    EACH (table, tables)
        if ((*table)->is_core)
            APPEND(arena, cores, *table);
    return cores;
}

static void write_json(const struct answer *answer, const decoded_list *found)
{
    struct arena *arena = answer->arena;
    json_t *array = json_array();
    EACH (item, *found) {
        const struct pmu_event_code *code = &item->code;
        const char *colons = strstr(code->name, "::");
        const string_list alternates =
            alternate_names(arena, pmu_event_load_details(code->table, code->event));
        json_t *object = json_object();
        json_put_text(arena, &object, "name", colons ? colons + 2 : code->name);
        json_put_text(arena, &object, "description", code->event->description);
        json_put_text(arena, &object, "kind", entry_kind_name(ENTRY_NATIVE));
        json_put_text(arena, &object, "pmu", table_stem(code->table));
        json_put_text(arena, &object, "input", item->typed);
        json_put_text(arena, &object, "libpfm4", code->name);
        json_put(&object, "code", json_hex(code->config[0]));
        json_put(&object, "counters", json_counters(arena, code->table, code->counters));
        json_put(&object, "alternates", json_texts(arena, &alternates));
        json_push(&array, object);
    }
    show_document(answer, "events", array);
}

static void write_text(const struct answer *answer, const decoded_list *found)
{
    struct arena *arena = answer->arena;
    struct sheet sheet = {.writer = answer->writer, .width = answer->width};
    EACH (item, *found) {
        const struct pmu_event_code *code = &item->code;
        struct sheet_row row = {.cells = {code->name, code_text(arena, code->config[0])},
                                .text = code->event->description};
        if (answer->request->detailed) {
            const string_list others =
                alternate_names(arena, pmu_event_load_details(code->table, code->event));
            sheet_detail(&sheet, &row, "counters",
                         counters_text(arena, code->table, code->counters));
            sheet_detail(&sheet, &row, "alternates", list_join(arena, others, ", "));
        }
        sheet_add(&sheet, &row);
    }
    sheet_write(&sheet, NULL);
}

static void write_names(const struct answer *answer, const decoded_list *found)
{
    string_list names = {0};
    EACH (item, *found)
        APPEND(answer->arena, names, item->code.name);
    show_name_list(answer->writer, names);
}

/* A raw code is the core's unless no core event has it. With no CPU named, any CPU's will do. */
static bool decode_word(struct answer *answer, struct view *view, const table_list *tables,
                        const char *word, decoded_list *found)
{
    struct arena *arena = answer->arena;
    const table_list cores = core_tables(arena, *tables);
    uint64_t config = 0;
    if (!parse_code(word, &config, &answer->error))
        return false;
    if (decode(arena, &cores, word, config, found) || decode(arena, tables, word, config, found))
        return true;
    const char *code = code_text(arena, config);
    if (!view_is_named(view)) {
        const table_list all = core_tables(arena, catalog_tables(&view->catalog));
        if (decode(arena, &all, word, config, found)) {
            answer_note(answer, arena_printf(arena,
                                             "this machine has no event with the code %s, so other "
                                             "CPUs' are shown; choose one with --pmu",
                                             code));
            return true;
        }
    }
    answer->found = false;
    answer_note(answer, arena_printf(arena, "no event of %s has the code %s",
                                     view->request->pmu    ? view->request->pmu
                                     : view_is_named(view) ? "the catalog"
                                                           : "any CPU",
                                     code));
    return true;
}

bool answer_decode(struct answer *answer)
{
    const struct list_request *request = answer->request;
    struct view view;
    table_list tables;
    decoded_list found = {0};
    if (!view_open(&view, answer->arena, request, NULL, &answer->error) ||
        !view_tables(&view, &tables, &answer->error))
        return false;
    answer->found = true;
    EACH (word, request->words)
        if (!decode_word(answer, &view, &tables, *word, &found))
            return false;
    answer_warnings(answer, &view);
    (request->names_only ? write_names : request->json ? write_json : write_text)(answer, &found);
    return true;
}

/* ctrlist --decode: finds the names that event tables have for raw codes. */
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

struct decoded_event {
    const char *typed;
    struct pmu_event_code code;
};

typedef ARRAY(struct decoded_event) decoded_list;

static size_t decode(struct arena *arena, const table_list *tables, const char *typed,
                     uint64_t config, decoded_list *found)
{
    const size_t before = found->count;
    EACH (table, *tables) {
        const pmu_event_code_list codes = table_decode(*table, config);
        EACH (code, codes)
            APPEND(arena, *found, (struct decoded_event){typed, *code});
    }
    return found->count - before;
}

static void write_json(const struct list_command *command, const decoded_list *found)
{
    struct arena *arena = command->arena;
    json_t *array = json_array();
    EACH (item, *found) {
        const struct pmu_event_code *code = &item->code;
        const char *colons = strstr(code->name, "::");
        const string_list alternates =
            alternate_names(arena, pmu_event_load_details(code->table, code->event));
        json_t *object =
            named_json(arena, colons ? colons + 2 : code->name, code->event->description);
        json_put_text(arena, &object, "kind", entry_kind_name(ENTRY_NATIVE));
        json_put_text(arena, &object, "pmu", table_stem(code->table));
        json_put_text(arena, &object, "input", item->typed);
        json_put_text(arena, &object, "libpfm4", code->name);
        json_put(&object, "code", json_hex(code->config[0]));
        json_put(&object, "counters", counters_json(code->table, code->counters));
        json_put(&object, "alternates", json_texts(arena, &alternates));
        json_push(&array, object);
    }
    list_write_document(command, "events", array);
}

static void write_text(struct list_command *command, const decoded_list *found)
{
    struct arena *arena = command->arena;
    EACH (item, *found) {
        const struct pmu_event_code *code = &item->code;
        const char *cells[LIST_CELLS] = {code->name, code_text(arena, code->config[0])};
        list_add_line(command, COLOR_PLAIN, cells, code->event->description);
        if (!command->request.detailed)
            continue;
        const string_list others =
            alternate_names(arena, pmu_event_load_details(code->table, code->event));
        list_add_detail(command, "counters", counters_text(arena, code->table, code->counters));
        list_add_detail(command, "alternates", list_join(arena, others, ", "));
    }
    list_write_table(command, NULL);
}

static void write_names(const struct list_command *command, const decoded_list *found)
{
    string_list names = {0};
    EACH (item, *found)
        APPEND(command->arena, names, item->code.name);
    list_write_names(command->writer, names);
}

/* Tries the core tables, then the uncore ones, and then, unless tables are named, every CPU's. */
static bool decode_word(struct list_command *command, const char *word, decoded_list *found)
{
    struct arena *arena = command->arena;
    const struct list_request *request = &command->request;
    const table_list cores = core_tables(arena, command->tables);
    uint64_t config = 0;
    if (!parse_hex(word + text_starts_with_nocase(word, "r"), &config))
        return fail(&command->error, ERROR_INVALID, "'%s' is not an event code", word) ||
               with_hint(&command->error,
                         "give up to 16 hexadecimal digits, as in 0x2001e or r2001e");
    if (decode(arena, &cores, word, config, found) ||
        decode(arena, &command->tables, word, config, found))
        return true;
    const char *code = code_text(arena, config);
    const char *searched = request->pmu ? request->pmu : "the catalog";
    if (!list_names_tables(request)) {
        const table_list all = core_tables(arena, catalog_tables(&command->context.catalog));
        if (decode(arena, &all, word, config, found)) {
            list_note(command,
                      "this machine has no event with the code %s, so other CPUs' are shown; "
                      "choose one with --pmu",
                      code);
            return true;
        }
        searched = "any CPU";
    }
    command->found = false;
    list_note(command, "no event of %s has the code %s", searched, code);
    return true;
}

bool list_decode(struct list_command *command)
{
    decoded_list found = {0};
    command->found = true;
    EACH (word, command->request.words)
        if (!decode_word(command, *word, &found))
            return false;
    list_note_warnings(command);
    if (command->request.names_only)
        write_names(command, &found);
    else if (command->request.json)
        write_json(command, &found);
    else
        write_text(command, &found);
    return true;
}

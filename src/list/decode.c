/* ctrlist --decode: finds the names that event tables have for raw codes. */
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"

static void add_event(struct list_command *command, const char *typed,
                      const struct pmu_event_code *code)
{
    struct arena *arena = command->arena;
    const string_list alternates =
        alternate_names(arena, pmu_event_load_details(code->table, code->event));
    if (command->request.names_only) {
        APPEND(arena, command->names, code->name);
    } else if (command->request.json) {
        const char *colons = strstr(code->name, "::");
        json_t *object =
            named_json(arena, colons ? colons + 2 : code->name, code->event->description);
        json_put_text(arena, &object, "kind", entry_kind_name(ENTRY_NATIVE));
        json_put_text(arena, &object, "pmu", table_stem(code->table));
        json_put_text(arena, &object, "input", typed);
        json_put_text(arena, &object, "libpfm4", code->name);
        json_put(&object, "code", json_hex(code->config[0]));
        json_put(&object, "counters", counters_json(code->table, code->counters));
        json_put(&object, "alternates", json_texts(arena, &alternates));
        json_push(&command->json_items, object);
    } else {
        const char *cells[LIST_CELLS] = {code->name, code_text(arena, code->config[0])};
        list_add_line(command, COLOR_PLAIN, cells, code->event->description);
    }
    if (command->request.detailed && !command->request.json) {
        list_add_detail(command, "counters", counters_text(arena, code->table, code->counters));
        list_add_detail(command, "alternates", list_join(arena, alternates, ", "));
    }
}

/* Adds the events of the tables that have the code, and returns whether there were any. */
static bool decode(struct list_command *command, table_list tables, const char *typed,
                   uint64_t config)
{
    bool found = false;
    EACH (table, tables) {
        const pmu_event_code_list codes = table_decode(*table, config);
        EACH (code, codes)
            add_event(command, typed, code);
        found |= codes.count > 0;
    }
    return found;
}

/* Tries the core tables, then the uncore ones, and then, unless tables are named, every CPU's. */
static bool decode_word(struct list_command *command, const char *word)
{
    struct arena *arena = command->arena;
    const struct list_request *request = &command->request;
    const table_list cores = core_tables(arena, command->tables);
    uint64_t config = 0;
    if (!parse_hex(word + text_starts_with_nocase(word, "r"), &config))
        return fail(&command->error, ERROR_INVALID, "'%s' is not an event code", word) ||
               with_hint(&command->error,
                         "give up to 16 hexadecimal digits, as in 0x2001e or r2001e");
    if (decode(command, cores, word, config) || decode(command, command->tables, word, config))
        return true;
    const char *code = code_text(arena, config);
    const char *searched = request->pmu ? request->pmu : "the catalog";
    if (!list_names_tables(request)) {
        const table_list all = core_tables(arena, catalog_tables(&command->context.catalog));
        if (decode(command, all, word, config)) {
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
    command->found = true;
    EACH (word, command->request.words)
        if (!decode_word(command, *word))
            return false;
    list_write_table(command, NULL);
    return true;
}

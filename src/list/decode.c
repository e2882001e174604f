/* ctrlist --decode: finds the names that tables and catalogs have for raw codes. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"
#include "vendor/catalog_encode.h"
#include "vendor/pmu_rules.h"

static void add_table_event(struct list_command *command, const char *typed,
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
        json_put(&object, "counters", counters_json(code->table->vendor, code->counters));
        json_put(&object, "alternates", json_texts(arena, &alternates));
        json_push(&command->json_items, object);
    } else {
        const char *cells[LIST_CELLS] = {code->name, code_text(arena, code->config[0])};
        list_add_line(command, COLOR_PLAIN, cells, code->event->description);
    }
    if (command->request.detailed && !command->request.json) {
        list_add_detail(command, "counters",
                        counters_text(arena, code->table->vendor, code->counters));
        list_add_detail(command, "alternates", list_join(arena, alternates, ", "));
    }
}

/* One code's search. */
struct decoder {
    struct list_command *command;
    const char *typed;
    uint64_t config;
    pmu_event_code_list codes; /* what the tables gave */
};

/* terms are those that the event needs in order to have the code, or "". */
static void add_catalog_event(const struct decoder *decoder, struct list_context *cpu,
                              const struct catalog_event *event,
                              const uint64_t config[CONFIG_WORDS], const char *terms)
{
    struct list_command *command = decoder->command;
    struct arena *arena = command->arena;
    const char *name = *terms ? arena_printf(arena, "%s/%s/", event->name, terms) : event->name;
    const char *description = event->description ? event->description : "";
    const char *vendor = catalog_cpu(&cpu->catalog)->vendor;
    const uint32_t counters = catalog_counters(cpu, event, config[0]);
    if (command->request.names_only) {
        APPEND(arena, command->names, name);
    } else if (command->request.json) {
        json_t *object = named_json(arena, name, description);
        json_put_text(arena, &object, "kind", entry_kind_name(ENTRY_NATIVE));
        json_put_text(arena, &object, "pmu", event->pmu);
        json_put_text(arena, &object, "catalog", list_context_catalog(cpu));
        json_put_text(arena, &object, "input", decoder->typed);
        json_put(&object, "code", json_hex(config[0]));
        if (config[1])
            json_put(&object, "config1", json_hex(config[1]));
        json_put(&object, "counters", counters_json(vendor, counters));
        json_put(&object, "alternates", json_array());
        json_push(&command->json_items, object);
    } else {
        const char *cells[LIST_CELLS] = {name, config_text(arena, config)};
        list_add_line(command, COLOR_PLAIN, cells,
                      arena_printf(arena, "[%s]%s%s", catalog_place(cpu, event->pmu),
                                   *description ? " " : "", description));
        if (command->request.detailed)
            list_add_detail(command, "counters", counters_text(arena, vendor, counters));
    }
}

/* On POWER, libpfm4's name for an event is also perf's. */
static bool was_in_table(const struct decoder *decoder, struct list_context *cpu,
                         const struct catalog_event *event)
{
    const char *table = catalog_cpu(&cpu->catalog)->table;
    return FIND(code, decoder->codes,
                text_equal_nocase(code->table->name, table) &&
                    text_equal_nocase(code->event->name, event->name)) != NULL;
}

/* Spells the fields of an x86 core's code that combine with any event, and takes them out of it. */
static const char *take_modifiers(struct list_context *cpu, const struct catalog_event *event,
                                  uint64_t *config)
{
    static const char *const names[] = {"cmask", "inv", "edge", "any"};
    const struct pmu *formats =
        catalog_formats(&cpu->catalog, event->pmu, machine_pmu(&cpu->machine, event->pmu));
    string_list terms = {0};
    for (size_t i = 0; formats && i < LENGTH(names); i++) {
        struct field field;
        if (!pmu_field(&cpu->machine, formats, names[i], &field) || field.word != 0 ||
            !(*config & field.mask))
            continue;
        APPEND(cpu->arena, terms,
               arena_printf(cpu->arena, "%s=%" PRIu64, names[i],
                            (*config & field.mask) >> __builtin_ctzll(field.mask)));
        *config &= ~field.mask;
    }
    return list_join(cpu->arena, terms, ",");
}

/* How near an event must be to the code. */
enum likeness { SAME_CODE, SAME_BUT_FOR_KERNEL_BITS, SAME_BUT_FOR_MODIFIERS };

static bool search_catalog(const struct decoder *decoder, struct list_context *cpu, bool wants_core,
                           enum likeness likeness)
{
    const uint64_t code =
        likeness == SAME_CODE ? decoder->config : decoder->config & ~(uint64_t)X86_KERNEL_BITS;
    const catalog_event_list events = catalog_events(&cpu->catalog);
    bool found = false;
    EACH (event, events) {
        uint64_t config[CONFIG_WORDS];
        if (catalog_event_is_core(event) != wants_core ||
            !catalog_event_config(&cpu->catalog, event, config))
            continue;
        uint64_t wanted = code;
        const char *terms =
            likeness == SAME_BUT_FOR_MODIFIERS ? take_modifiers(cpu, event, &wanted) : "";
        if (config[0] != wanted)
            continue;
        found = true;
        config[0] = code;
        if (!was_in_table(decoder, cpu, event))
            add_catalog_event(decoder, cpu, event, config, terms);
    }
    return found;
}

static bool decode_in_catalog(const struct decoder *decoder, struct list_context *cpu,
                              bool wants_core)
{
    if (search_catalog(decoder, cpu, wants_core, SAME_CODE))
        return true;
    if (!wants_core || !glob_matches("@(intel|amd)", catalog_cpu(&cpu->catalog)->vendor))
        return false;
    return search_catalog(decoder, cpu, true, SAME_BUT_FOR_KERNEL_BITS) ||
           search_catalog(decoder, cpu, true, SAME_BUT_FOR_MODIFIERS);
}

/* Adds the core's events that have the code, or the uncore's, and returns whether there were any.
 */
static bool decode(struct decoder *decoder, table_list tables, context_list cpus, bool wants_core)
{
    bool found = false;
    EACH (table, tables) {
        if ((*table)->is_core != wants_core)
            continue;
        const pmu_event_code_list codes = table_decode(*table, decoder->config);
        EACH (code, codes) {
            add_table_event(decoder->command, decoder->typed, code);
            APPEND(decoder->command->arena, decoder->codes, *code);
        }
        found |= codes.count > 0;
    }
    EACH (cpu, cpus)
        found |= decode_in_catalog(decoder, *cpu, wants_core);
    return found;
}

/* Tries the core, then the uncore, and then, unless a CPU is named, every CPU's core. */
static bool decode_word(struct list_command *command, const char *word)
{
    struct arena *arena = command->arena;
    const struct list_request *request = &command->request;
    uint64_t config = 0;
    if (!parse_hex(word + text_starts_with_nocase(word, "r"), &config))
        return fail(&command->error, ERROR_INVALID, "'%s' is not an event code", word) ||
               with_hint(&command->error,
                         "give up to 16 hexadecimal digits, as in 0x2001e or r2001e");
    struct decoder decoder = {.command = command, .typed = word, .config = config};
    if (decode(&decoder, command->tables, command->cpus, true) ||
        decode(&decoder, command->tables, command->cpus, false))
        return true;
    const char *code = code_text(arena, config);
    const char *searched = request->pmu ? request->pmu : "the catalog";
    if (!list_names_tables(request)) {
        struct list_context *own = &command->context;
        if (decode(&decoder, catalog_tables(&own->catalog), list_vendor_cpus(own, ""), true)) {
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

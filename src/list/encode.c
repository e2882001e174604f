/* ctrlist --encode: shows the names, perf syntax and raw attributes of any event. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/domain.h"
#include "event/generic.h"
#include "event/terms.h"
#include "explain/encoding.h"
#include "list/print.h"
#include "list/spellings.h"
#include "print/escape.h"
#include "vendor/cpu_models.h"

/* One kernel counter, or consecutive uncore boxes that all take the same config. */
struct encoded_counter {
    const char *name;
    const struct evsel *evsel;
    const struct encoding *encoding;
    const char *perf;
    struct spellings spellings;
    string_list boxes;
};

typedef ARRAY(struct encoded_counter) encoded_list;

static const char *term_text(struct arena *arena, const char *key, uint64_t value)
{
    return arena_printf(arena, "%s=0x%" PRIx64, key, value);
}

/* The reverse of field_store(). */
static uint64_t field_value(struct field field, const uint64_t config[CONFIG_WORDS])
{
    uint64_t value = 0;
    int next = 0;
    for (uint64_t mask = field.mask; mask; mask &= mask - 1)
        value |= (config[field.word] >> __builtin_ctzll(mask) & 1) << next++;
    return value;
}

/* Fields can overlap, so a field is skipped if an earlier one covers any of its bits. */
static string_list named_fields(struct machine *machine, const struct pmu *pmu,
                                const struct encoding *encoding)
{
    struct arena *arena = machine->arena;
    const string_list formats = pmu_entries(machine, pmu, "format");
    string_list names = text_split(arena, "event,umask", ",");
    EACH (name, formats)
        APPEND(arena, names, *name);

    uint64_t given[CONFIG_WORDS] = {0};
    string_list terms = {0};
    EACH (name, names) {
        const char *format = pmu_read(machine, pmu, "format", *name, "");
        struct field field;
        if (!format || !field_parse(format, &field) || (given[field.word] & field.mask))
            continue;
        const uint64_t value = field_value(field, encoding->config);
        if (value || name == names.items) {
            given[field.word] |= field.mask;
            APPEND(arena, terms, term_text(arena, *name, value));
        }
    }
    for (size_t i = 0; i < CONFIG_WORDS; i++)
        if (encoding->config[i] & ~given[i])
            return (string_list){0};
    return terms;
}

static const char *modifier_letters(struct arena *arena, const struct evsel *evsel)
{
    const struct modifiers *modifiers = &evsel->modifiers;
    const unsigned domain = modifiers->domain == DOMAIN_ALL ? 0 : modifiers->domain;
    return arena_printf(arena, "%s%s%s%s%s%s%s%s", domain & DOMAIN_USER ? "u" : "",
                        domain & DOMAIN_KERNEL ? "k" : "", domain & DOMAIN_HYPERVISOR ? "h" : "",
                        modifiers->no_idle ? "I" : "", modifiers->guest ? "G" : "",
                        modifiers->host ? "H" : "", modifiers->pinned ? "D" : "",
                        modifiers->exclusive ? "e" : "");
}

/* Spells an encoding as perf stat -e takes it, with the field names of sysfs if possible. */
static const char *perf_syntax(struct machine *machine, const struct evsel *evsel,
                               const struct encoding *encoding)
{
    struct arena *arena = machine->arena;
    const char *suffix = modifier_letters(arena, evsel);
    const char *colon = *suffix ? ":" : "";
    /* On a hybrid CPU, the upper half of a generic event's config names the PMU. */
    const uint64_t config =
        encoding->on_one_core_type ? (uint32_t)encoding->config[0] : encoding->config[0];
    const struct generic *generic = generic_encoded(encoding->type, config);
    if (generic && encoding->on_one_core_type)
        return arena_printf(arena, "%s/%s/%s", encoding->pmu_name, generic->name, suffix);
    if (generic)
        return arena_printf(arena, "%s%s%s", generic->name, colon, suffix);
    if (encoding->type == PERF_TYPE_TRACEPOINT || encoding->type == PERF_TYPE_BREAKPOINT)
        return evsel->name;
    if (encoding->type < PERF_TYPE_MAX && encoding->type != PERF_TYPE_RAW)
        return arena_printf(arena, "%" PRIu32 ":0x%" PRIx64 "%s%s", encoding->type,
                            encoding->config[0], colon, suffix);

    const struct pmu *pmu =
        encoding->pmu ? encoding->pmu : machine_pmu(machine, encoding->pmu_name);
    string_list terms = pmu ? named_fields(machine, pmu, encoding) : (string_list){0};
    if (!terms.count) {
        terms = encoding_words(arena, encoding);
        /* A raw code needs no PMU name, which differs among Arm machines. */
        if (encoding->type == PERF_TYPE_RAW && terms.count == 1)
            return arena_printf(arena, "r%" PRIx64 "%s%s", encoding->config[0], colon, suffix);
    }
    return arena_printf(arena, "%s/%s/%s", encoding->pmu_name, list_join(arena, terms, ","),
                        suffix);
}

/* Spells an encoding as the fields of perf_event_attr. */
static const char *attributes_text(struct arena *arena, const struct evsel *evsel,
                                   const struct encoding *encoding)
{
    string_list words = encoding_words(arena, encoding);
    if (encoding->watch_access)
        APPEND(arena, words, term_text(arena, "bp_type", encoding->watch_access));
    const string_list excluded = domain_exclusions(arena, evsel);
    EACH (name, excluded)
        APPEND(arena, words, arena_printf(arena, "exclude_%s=1", *name));
    return arena_printf(arena, "type=%" PRIu32 " %s", encoding->type, list_join(arena, words, " "));
}

static bool is_another_box(struct arena *arena, const struct encoded_counter *counter,
                           const struct evsel *evsel, const struct encoding *encoding)
{
    return counter->evsel == evsel && encoding_is_uncore(encoding) &&
           memcmp(counter->encoding->config, encoding->config, sizeof encoding->config) == 0 &&
           strcmp(pmu_family_name(arena, counter->encoding->pmu_name),
                  pmu_family_name(arena, encoding->pmu_name)) == 0;
}

static encoded_list encode_event(struct list_context *context, const struct event *event)
{
    struct arena *arena = context->arena;
    encoded_list counters = {0};
    struct encoded_counter *last = NULL;
    const evsel_list evsels = event_counted_evsels(event);
    EACH (evsel, evsels) {
        EACH (encoding, evsel->parts) {
            if (!last || !is_another_box(arena, last, evsel, encoding)) {
                struct encoded_counter counter = {
                    .name = counted_name(event, evsel),
                    .evsel = evsel,
                    .encoding = encoding,
                    .perf = perf_syntax(&context->machine, evsel, encoding)};
                counter.spellings = spellings_find(context, counter.name, encoding);
                last = APPEND(arena, counters, counter);
            }
            if (last && encoding_is_uncore(encoding))
                APPEND(arena, last->boxes, encoding->pmu_name);
        }
    }
    return counters;
}

/* Returns the context to resolve in: a "table::" prefix chooses a CPU, as --pmu does. */
static struct list_context *context_for(struct list_command *command, const struct spec *spec)
{
    struct list_context *usual = &command->context;
    if (!spec->table.text || usual->catalog.pmu)
        return usual;
    const struct cpu_model *model = cpu_model_named(spec->table.text);
    const struct event_table *table =
        catalog_table(&usual->catalog, cpu_model_table(spec->table.text));
    if (table ? list_context_has_table(usual, table) : !model)
        return usual;
    catalog_cpu(&usual->catalog);
    if (model && model == usual->catalog.model && machine_has_core_pmu(&usual->machine))
        return usual;
    struct list_context *context = NEW(command->arena, struct list_context, 1);
    struct error ignored;
    if (!context || !list_context_open(context, command, spec->table.text, &ignored))
        return usual;
    return context;
}

static json_t *disagreement_json(struct arena *arena, const struct pmu_event_code *code)
{
    json_t *object = named_json(arena, code->name, NULL);
    for (size_t i = 0; i < PMU_EVENT_WORDS; i++)
        json_put(&object, config_names[i], json_hex(code->uncorrected[i]));
    return object;
}

static json_t *counter_json(struct arena *arena, const struct encoded_counter *counter)
{
    const struct encoding *encoding = counter->encoding;
    const struct pmu_event_code *pmu_event = &counter->spellings.libpfm;
    const string_list excluded = domain_exclusions(arena, counter->evsel);
    json_t *object = json_object();
    json_put_text(arena, &object, "term", counter->name);
    json_put(&object, "libpfm4", pmu_event->name ? json_text(arena, pmu_event->name) : json_null());
    const struct spellings *spellings = &counter->spellings;
    json_put(&object, "perf_name",
             spellings->perf ? json_text(arena, spellings->perf->name) : json_null());
    json_put_text(arena, &object, "perf", counter->perf);
    if (spellings->disagreement.name)
        json_put(&object, "libpfm4_disagrees", disagreement_json(arena, &spellings->disagreement));
    json_put_encoding(arena, &object, encoding);
    if (encoding->watch_access)
        json_put(&object, "bp_type", json_integer(encoding->watch_access));
    json_put(&object, "exclude", json_texts(arena, &excluded));
    if (pmu_event->name || spellings->perf)
        json_put(&object, "counters", counters_json(spellings->vendor, spellings->counters));
    if (counter->boxes.count)
        json_put(&object, "boxes", json_texts(arena, &counter->boxes));
    return object;
}

static json_t *event_json(struct arena *arena, const struct event *event, encoded_list counters)
{
    json_t *encodings = json_array();
    EACH (counter, counters)
        json_push(&encodings, counter_json(arena, counter));
    json_t *object = named_json(arena, event->name, NULL);
    json_put_text(arena, &object, "formula", event->definition);
    json_put_text(arena, &object, "reason", event->evsel.status.reason);
    json_put(&object, "encodings", encodings);
    return object;
}

/* Users copy these lines, so they are never wrapped. */
static void write_line(const struct writer *writer, const char *label, const char *text)
{
    if (text)
        writer_printf(writer, "  %-9s %s\n", label, escape(writer->arena, text, ESCAPE_CONTROLS));
}

static const char *disagreement_text(struct arena *arena, const struct pmu_event_code *code)
{
    struct encoding encoding = {0};
    memcpy(encoding.config, code->uncorrected, sizeof code->uncorrected);
    return arena_printf(arena, "libpfm4 has %s for %s; ctrstat counts the code above",
                        list_join(arena, encoding_words(arena, &encoding), " "), code->name);
}

static void write_counter(const struct writer *writer, const struct encoded_counter *counter)
{
    struct arena *arena = writer->arena;
    const struct spellings *spellings = &counter->spellings;
    write_line(writer, "libpfm4", spellings->libpfm.name);
    write_line(writer, "perf name", spellings->perf ? spellings->perf->name : NULL);
    write_line(writer, "perf", counter->perf);
    write_line(writer, "attr", attributes_text(arena, counter->evsel, counter->encoding));
    if (spellings->disagreement.name)
        write_line(writer, "differs", disagreement_text(arena, &spellings->disagreement));
    if (spellings->counters)
        write_line(writer, "counters",
                   counters_text(arena, spellings->vendor, spellings->counters));
    if (counter->boxes.count > 1)
        write_line(writer, "boxes",
                   arena_printf(arena, "%zu, %s to %s, each with its own type",
                                counter->boxes.count, counter->boxes.items[0],
                                counter->boxes.items[counter->boxes.count - 1]));
}

static void write_event(const struct writer *writer, const struct event *event,
                        encoded_list counters)
{
    writer_cell(writer, COLOR_STRONG, 0, escape(writer->arena, event->name, ESCAPE_CONTROLS));
    writer_printf(writer, "\n");
    write_line(writer, "formula", event->definition);
    if (event->evsel.is_tool_clock)
        write_line(writer, "attr", "none: ctrstat measures this itself");
    EACH (counter, counters) {
        write_line(writer, "term", event->definition ? counter->name : NULL);
        write_counter(writer, counter);
    }
}

static bool encode_word(struct list_command *command, const char *word)
{
    struct spec_list specs = {0};
    event_list events;
    if (!spec_parse(command->arena, (struct source_location){.text = word}, &specs,
                    &command->error))
        return false;
    struct list_context *context = context_for(command, specs.specs.items);
    if (!list_context_resolve(context, word, DOMAIN_ALL, &events, &command->error))
        return false;
    EACH (event, events) {
        const struct count_status status = event->evsel.status;
        const encoded_list counters = encode_event(context, event);
        if (command->request.json)
            json_push(&command->json_items, event_json(command->arena, event, counters));
        else if (status_has_value(status.code))
            write_event(command->writer, event, counters);
        if (status_has_value(status.code))
            continue;
        command->found = false;
        list_note(command, "'%s' has no encoding: %s%s", event->name, status.reason,
                  context->catalog.pmu ? "" : ". For another CPU's, add --pmu NAME");
    }
    return true;
}

bool list_encode(struct list_command *command)
{
    command->found = true;
    EACH (word, command->request.words)
        if (!encode_word(command, *word))
            return false;
    return true;
}

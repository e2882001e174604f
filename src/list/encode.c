/* From any event that ctrstat takes to its libpfm4 name, perf syntax and raw attributes. */
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/domain.h"
#include "explain/encoding.h"
#include "list/show.h"
#include "list/syntax.h"
#include "print/escape.h"
#include "print/json_util.h"
#include "vendor/cpu_models.h"

/* One kernel counter, or a run of boxes that all take the same words. */
struct form {
    const char *name;
    const struct evsel *evsel;
    const struct encoding *encoding;
    const char *perf;
    struct pmu_event_code pmu_event; /* its name is NULL when no table has one for it */
    string_list boxes;
};

struct encoded {
    const struct event *event;
    ARRAY(struct form) forms;
};

typedef ARRAY(struct encoded) encoded_list;

static bool same_words(const struct pmu_event_code *code, const struct encoding *encoding)
{
    return memcmp(code->config, encoding->config, sizeof code->config) == 0;
}

/* Several names may share a code, so the typed one is tried first, less any letters of perf's. */
static bool name_as_typed(struct arena *arena, struct event_table *table, struct form *form)
{
    const char *colons = strstr(form->name, "::");
    const string_list words = text_split(arena, colons ? colons + 2 : form->name, ":.");
    struct pmu_event *event = words.count ? table_event(table, words.items[0]) : NULL;
    for (size_t count = words.count; event && count > 0; count--)
        if (!table_encode(table, event, text_join(arena, words.items + 1, count - 1, ":"),
                          &form->pmu_event) &&
            same_words(&form->pmu_event, form->encoding))
            return true;
    return false;
}

static bool name_by_code(struct event_table *table, struct form *form)
{
    const pmu_event_code_list codes = table_decode(table, form->encoding->config[0]);
    EACH (code, codes) {
        form->pmu_event = *code;
        if (same_words(code, form->encoding))
            return true;
    }
    return false;
}

static bool counts_on(struct arena *arena, const struct event_table *table,
                      const struct encoding *encoding)
{
    if (table->is_core)
        return encoding->type == PERF_TYPE_RAW || (encoding->pmu && encoding->pmu->is_core);
    return strcmp(table->family, pmu_family_name(arena, encoding->pmu_name)) == 0;
}

static void find_native(struct view *view, struct form *form)
{
    const char *colons = strstr(form->name, "::");
    struct event_table *typed =
        colons ? catalog_table(&view->catalog,
                               arena_slice(view->arena, form->name, (size_t)(colons - form->name)))
               : NULL;
    if (typed && name_as_typed(view->arena, typed, form))
        return;
    const table_list tables = catalog_cpu_tables(&view->catalog);
    EACH (table, tables)
        if (counts_on(view->arena, *table, form->encoding) &&
            name_as_typed(view->arena, *table, form))
            return;
    EACH (table, tables)
        if (counts_on(view->arena, *table, form->encoding) && name_by_code(*table, form))
            return;
    form->pmu_event = (struct pmu_event_code){0};
}

static bool is_another_box(struct arena *arena, const struct form *form, const struct evsel *evsel,
                           const struct encoding *encoding)
{
    return form->evsel == evsel && encoding_is_uncore(encoding) &&
           memcmp(form->encoding->config, encoding->config, sizeof encoding->config) == 0 &&
           strcmp(pmu_family_name(arena, form->encoding->pmu_name),
                  pmu_family_name(arena, encoding->pmu_name)) == 0;
}

static struct encoded encode_event(struct view *view, const struct event *event)
{
    struct arena *arena = view->arena;
    struct encoded encoded = {.event = event};
    struct form *last = NULL;
    const evsel_list evsels = event_counted_evsels(event);
    EACH (evsel, evsels) {
        EACH (encoding, evsel->parts) {
            if (!last || !is_another_box(arena, last, evsel, encoding)) {
                struct form form = {.name = counted_name(event, evsel),
                                    .evsel = evsel,
                                    .encoding = encoding,
                                    .perf = syntax_for_perf(&view->machine, evsel, encoding)};
                find_native(view, &form);
                last = APPEND(arena, encoded.forms, form);
            }
            if (last && encoding_is_uncore(encoding))
                APPEND(arena, last->boxes, encoding->pmu_name);
        }
    }
    return encoded;
}

/* The view to resolve in: "table::" names a CPU as well as --pmu does. */
static struct view *view_for(struct answer *answer, struct view *usual, const struct spec *spec)
{
    const struct event_table *table =
        spec->table.text ? catalog_table(&usual->catalog, cpu_model_table(spec->table.text)) : NULL;
    if (!table || usual->catalog.pmu || view_has_table(usual, table))
        return usual;
    struct view *view = NEW(answer->arena, struct view, 1);
    struct error ignored;
    return view && view_open(view, answer->arena, answer->request, table->name, &ignored) ? view
                                                                                          : usual;
}

static bool encode_word(struct answer *answer, struct view *usual, const char *word,
                        encoded_list *all)
{
    struct spec_list specs = {0};
    event_list events;
    if (!spec_parse(answer->arena, (struct source_location){.text = word}, &specs, &answer->error))
        return false;
    struct view *view = view_for(answer, usual, specs.specs.items);
    if (!view_resolve(view, word, DOMAIN_ALL, &events, &answer->error))
        return false;
    EACH (event, events) {
        const struct count_status status = event->evsel.status;
        APPEND(answer->arena, *all, encode_event(view, event));
        if (status_has_value(status.code))
            continue;
        answer->found = false;
        answer_note(answer,
                    arena_printf(answer->arena, "'%s' has no encoding: %s%s", event->name,
                                 status.reason,
                                 view->catalog.pmu ? "" : ". For another CPU's, add --pmu NAME"));
    }
    return true;
}

static json_t *form_json(struct arena *arena, const struct form *form)
{
    const struct encoding *encoding = form->encoding;
    const struct pmu_event_code *pmu_event = &form->pmu_event;
    const string_list excluded = domain_exclusions(arena, form->evsel);
    json_t *object = json_object();
    json_put_text(arena, &object, "term", form->name);
    json_put(&object, "libpfm4", pmu_event->name ? json_text(arena, pmu_event->name) : json_null());
    json_put_text(arena, &object, "perf", form->perf);
    json_put_encoding(arena, &object, encoding);
    if (encoding->watch_access)
        json_put(&object, "bp_type", json_integer(encoding->watch_access));
    json_put(&object, "exclude", json_texts(arena, &excluded));
    if (pmu_event->name)
        json_put(&object, "counters", json_counters(arena, pmu_event->table, pmu_event->counters));
    if (form->boxes.count)
        json_put(&object, "boxes", json_texts(arena, &form->boxes));
    return object;
}

static void write_json(const struct answer *answer, const encoded_list *all)
{
    struct arena *arena = answer->arena;
    json_t *array = json_array();
    EACH (item, *all) {
        const struct event *event = item->event;
        json_t *forms = json_array();
        EACH (form, item->forms)
            json_push(&forms, form_json(arena, form));
        json_t *object = json_object();
        json_put_text(arena, &object, "name", event->name);
        json_put_text(arena, &object, "formula", event->definition);
        json_put_text(arena, &object, "reason", event->evsel.status.reason);
        json_put(&object, "encodings", forms);
        json_push(&array, object);
    }
    show_document(answer, "events", array);
}

/* These are for copying, so they are never wrapped. */
static void write_line(const struct writer *writer, const char *label, const char *text)
{
    if (text)
        writer_printf(writer, "  %-9s %s\n", label, escape(writer->arena, text, ESCAPE_CONTROLS));
}

static void write_form(const struct writer *writer, const struct form *form)
{
    struct arena *arena = writer->arena;
    const struct pmu_event_code *pmu_event = &form->pmu_event;
    write_line(writer, "libpfm4", pmu_event->name);
    write_line(writer, "perf", form->perf);
    write_line(writer, "attr", syntax_attributes(arena, form->evsel, form->encoding));
    if (pmu_event->name && pmu_event->counters)
        write_line(writer, "counters", counters_text(arena, pmu_event->table, pmu_event->counters));
    if (form->boxes.count > 1)
        write_line(writer, "boxes",
                   arena_printf(arena, "%zu, %s to %s, each with its own type", form->boxes.count,
                                form->boxes.items[0], form->boxes.items[form->boxes.count - 1]));
}

static void write_text(const struct answer *answer, const encoded_list *all)
{
    const struct writer *writer = answer->writer;
    EACH (item, *all) {
        const struct event *event = item->event;
        if (!status_has_value(event->evsel.status.code))
            continue;
        writer_cell(writer, COLOR_STRONG, 0, escape(writer->arena, event->name, ESCAPE_CONTROLS));
        writer_printf(writer, "\n");
        write_line(writer, "formula", event->definition);
        if (event->evsel.is_tool_clock)
            write_line(writer, "attr", "none: ctrstat takes this time itself");
        EACH (form, item->forms) {
            write_line(writer, "term", event->definition ? form->name : NULL);
            write_form(writer, form);
        }
    }
}

bool answer_encode(struct answer *answer)
{
    struct view view;
    encoded_list all = {0};
    if (!view_open_named(&view, answer->arena, answer->request, &answer->error))
        return false;
    answer->found = true;
    EACH (word, answer->request->words)
        if (!encode_word(answer, &view, *word, &all))
            return false;
    answer_warnings(answer, &view);
    (answer->request->json ? write_json : write_text)(answer, &all);
    return true;
}

/* Runs the parts of ctrcheck doctor, and prints their items as text or as JSON. */
#include <stdlib.h>

#include "check/doctor/doctor.h"
#include "print/json_util.h"
#include "print/notes.h"
#include "vendor/libpfm.h"

enum { HEALTH_WIDTH = 9, TITLE_WIDTH = 18 };

static const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_NOTE] = "note", [HEALTH_PROBLEM] = "problem"};

void doctor_write_text(const struct writer *writer, const doctor_item_list *items)
{
    static const enum color colors[] = {
        [HEALTH_OK] = COLOR_FAINT, [HEALTH_NOTE] = COLOR_PLAIN, [HEALTH_PROBLEM] = COLOR_CAUTION};
    struct arena *arena = writer->arena;
    string_list fixes = {0};
    EACH (item, *items) {
        writer_cell(writer, colors[item->health], -HEALTH_WIDTH, health_names[item->health]);
        writer_cell(writer, COLOR_STRONG, -TITLE_WIDTH, item->title);
        writer_wrap(
            writer, HEALTH_WIDTH + TITLE_WIDTH, LINE_WIDTH,
            arena_printf(arena, "%s%s", item->summary, notes_mark(arena, &fixes, item->fix)));
    }
    notes_write(writer, 0, &fixes, 0);
}

void doctor_write_json(const struct writer *writer, const doctor_item_list *items)
{
    struct arena *arena = writer->arena;
    json_t *array = json_array();
    EACH (item, *items) {
        json_t *object = json_object();
        json_put_text(arena, &object, "name", item->name);
        json_put_text(arena, &object, "verdict", health_names[item->health]);
        json_put_text(arena, &object, "summary", item->summary);
        if (item->has_value)
            json_put(&object, "value", json_integer(item->value));
        json_put_text(arena, &object, "fix", item->fix);
        json_push(&array, object);
    }
    json_t *document = json_pack("{sssi}", "format", "ctrcheck-doctor", "version", 1);
    json_put(&document, "findings", array);
    json_write(writer, document);
}

struct doctor_item *doctor_add(struct doctor *doctor, const char *name, const char *title,
                               const char *summary)
{
    return APPEND(doctor->arena, doctor->items,
                  (struct doctor_item){name, title, .summary = summary});
}

void item_flag(struct doctor_item *item, enum health health, const char *fix)
{
    if (!item)
        return;
    item->health = health;
    item->fix = fix;
}

struct doctor_item *item_set_value(struct doctor_item *item, int64_t value)
{
    if (item) {
        item->has_value = true;
        item->value = value;
    }
    return item;
}

int doctor_run(const struct check_request *request, const struct writer *writer)
{
    struct arena *arena = writer->arena;
    struct machine machine = {.arena = arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    struct doctor doctor = {arena, &machine, .catalog = &catalog};
    /* Left to the library, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    examine_machine(&doctor);
    examine_access(&doctor);
    examine_counters(&doctor);
    examine_limits(&doctor);
    (request->json ? doctor_write_json : doctor_write_text)(writer, &doctor.items);
    return EXIT_SUCCESS;
}

/* Runs the parts of ctrcheck doctor, and prints their items as text or as JSON. */
#include <stdlib.h>

#include "check/doctor/doctor.h"
#include "print/columns.h"
#include "print/json_util.h"
#include "vendor/libpfm.h"

static const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_NOTE] = "note", [HEALTH_PROBLEM] = "problem"};

void doctor_add(struct doctor *doctor, const char *name, const char *title, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *summary = arena_vprintf(doctor->arena, format, args);
    va_end(args);
    APPEND(doctor->arena, doctor->items, (struct doctor_item){name, title, .summary = summary});
}

void doctor_flag(struct doctor *doctor, enum health health, const char *fix)
{
    if (!doctor->items.count) /* Memory ran out. */
        return;
    doctor->items.items[doctor->items.count - 1].health = health;
    doctor->items.items[doctor->items.count - 1].fix = fix;
}

void doctor_set_value(struct doctor *doctor, int64_t value)
{
    if (!doctor->items.count)
        return;
    doctor->items.items[doctor->items.count - 1].has_value = true;
    doctor->items.items[doctor->items.count - 1].value = value;
}

/* The fixes are numbered notes, so that one that applies to several items is printed once. */
static void write_text(const struct writer *writer, const struct doctor *doctor)
{
    static const enum color colors[] = {
        [HEALTH_OK] = COLOR_FAINT, [HEALTH_NOTE] = COLOR_PLAIN, [HEALTH_PROBLEM] = COLOR_CAUTION};
    string_list fixes = {0};
    struct columns table = {.alignment = "llw", .wrap_width = LINE_WIDTH, .flush_left = true};
    EACH (item, doctor->items) {
        const char *mark = notes_mark(writer->arena, &fixes, item->fix);
        columns_add(writer, &table, colors[item->health], health_names[item->health]);
        columns_add(writer, &table, COLOR_STRONG, item->title);
        columns_add(writer, &table, COLOR_PLAIN,
                    arena_printf(writer->arena, "%s%s", item->summary, mark));
    }
    int widths[] = {sizeof "problem" - 1, 0, 0};
    columns_measure(&table, widths);
    columns_write_sized(writer, &table, widths);
    notes_write(writer, 0, &fixes, 0);
}

static void write_json(const struct writer *writer, const struct doctor *doctor)
{
    struct arena *arena = writer->arena;
    json_t *array = json_array();
    EACH (item, doctor->items) {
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

int doctor_run(const struct check_request *request, const struct writer *writer)
{
    struct machine machine = {.arena = writer->arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    struct doctor doctor = {writer->arena, &machine, .catalog = &catalog};
    /* If the library loaded libpfm4 first, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    examine_machine(&doctor);
    examine_access(&doctor);
    examine_counters(&doctor);
    examine_limits(&doctor);
    if (request->json)
        write_json(writer, &doctor);
    else
        write_text(writer, &doctor);
    return EXIT_SUCCESS;
}

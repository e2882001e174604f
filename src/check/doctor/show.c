/* The symptoms for people, with each fix said once; and as a document. */
#include "check/doctor/doctor.h"
#include "print/json_util.h"
#include "print/notes.h"

enum { HEALTH_WIDTH = 9, TITLE_WIDTH = 18 };

static const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_NOTE] = "note", [HEALTH_PROBLEM] = "problem"};

void doctor_write_text(const struct writer *writer, const symptom_list *symptoms)
{
    static const enum color inks[] = {
        [HEALTH_OK] = COLOR_FAINT, [HEALTH_NOTE] = COLOR_PLAIN, [HEALTH_PROBLEM] = COLOR_CAUTION};
    struct arena *arena = writer->arena;
    string_list fixes = {0};
    EACH (symptom, *symptoms) {
        writer_cell(writer, inks[symptom->health], -HEALTH_WIDTH, health_names[symptom->health]);
        writer_cell(writer, COLOR_STRONG, -TITLE_WIDTH, symptom->title);
        writer_wrap(
            writer, HEALTH_WIDTH + TITLE_WIDTH, LINE_WIDTH,
            arena_printf(arena, "%s%s", symptom->summary, notes_mark(arena, &fixes, symptom->fix)));
    }
    notes_write(writer, 0, &fixes, 0);
}

void doctor_write_json(const struct writer *writer, const symptom_list *symptoms)
{
    struct arena *arena = writer->arena;
    json_t *array = json_array();
    EACH (symptom, *symptoms) {
        json_t *object = json_object();
        json_put_text(arena, &object, "name", symptom->name);
        json_put_text(arena, &object, "verdict", health_names[symptom->health]);
        json_put_text(arena, &object, "summary", symptom->summary);
        if (symptom->has_value)
            json_put(&object, "value", json_integer(symptom->value));
        json_put_text(arena, &object, "fix", symptom->fix);
        json_push(&array, object);
    }
    json_t *document = json_pack("{sssi}", "format", "ctrcheck-doctor", "version", 1);
    json_put(&document, "findings", array);
    json_write(writer, document);
}

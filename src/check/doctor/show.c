/* The symptoms for people, with each fix said once; and as a document. */
#include "check/doctor/doctor.h"
#include "print/json_util.h"
#include "print/notes.h"

enum { HEALTH_WIDTH = 9, TITLE_WIDTH = 18 };

static const char *const health_names[] = {
    [HEALTH_OK] = "ok", [HEALTH_NOTE] = "note", [HEALTH_PROBLEM] = "problem"};

void doctor_write_text(const struct page *page, const symptom_list *symptoms)
{
    static const enum ink inks[] = {
        [HEALTH_OK] = INK_FAINT, [HEALTH_NOTE] = INK_PLAIN, [HEALTH_PROBLEM] = INK_CAUTION};
    struct arena *arena = page->arena;
    string_list fixes = {0};
    EACH (symptom, *symptoms) {
        page_cell(page, inks[symptom->health], -HEALTH_WIDTH, health_names[symptom->health]);
        page_cell(page, INK_STRONG, -TITLE_WIDTH, symptom->title);
        page_wrap(
            page, HEALTH_WIDTH + TITLE_WIDTH, PAGE_WIDTH,
            arena_printf(arena, "%s%s", symptom->summary, notes_mark(arena, &fixes, symptom->fix)));
    }
    notes_write(page, 0, &fixes, 0);
}

void doctor_write_json(const struct page *page, const symptom_list *symptoms)
{
    struct arena *arena = page->arena;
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
    json_write(page, document);
}

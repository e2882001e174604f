#include "check/doctor/doctor.h"

#include <stdlib.h>

#include "vendor/libpfm.h"

struct symptom *symptom_add(struct examination *examination, const char *name, const char *title,
                            const char *summary)
{
    return APPEND(examination->arena, examination->symptoms,
                  (struct symptom){name, title, .summary = summary});
}

void symptom_flag(struct symptom *symptom, enum health health, const char *fix)
{
    if (!symptom)
        return;
    symptom->health = health;
    symptom->fix = fix;
}

struct symptom *symptom_count(struct symptom *symptom, int64_t value)
{
    if (symptom) {
        symptom->has_value = true;
        symptom->value = value;
    }
    return symptom;
}

int doctor_run(const struct check_request *request, const struct writer *writer)
{
    struct arena *arena = writer->arena;
    struct machine machine = {.arena = arena, .root = ""};
    struct catalog catalog = {.machine = &machine};
    struct examination examination = {arena, &machine, .catalog = &catalog};
    /* Left to the library, libpfm4 would take its options from the environment. */
    (void)libpfm_load();
    examine_machine(&examination);
    examine_access(&examination);
    examine_counters(&examination);
    examine_limits(&examination);
    (request->json ? doctor_write_json : doctor_write_text)(writer, &examination.symptoms);
    return EXIT_SUCCESS;
}

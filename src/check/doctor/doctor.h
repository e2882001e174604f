/* ctrcheck doctor: what can be counted here, what can't, and how to fix it. It changes nothing. */
#pragma once

#include "check/request.h"
#include "print/writer.h"
#include "vendor/catalog.h"

enum health {
    HEALTH_OK,
    HEALTH_NOTE,   /* a limit that only some measurements meet */
    HEALTH_PROBLEM /* it stops ordinary counting */
};

struct symptom {
    const char *name;
    const char *title;
    const char *summary;
    enum health health;
    const char *fix; /* the cause and the way out; NULL only when it is ok, or nothing would help */
    bool has_value;
    int64_t value; /* the setting or the number that the summary tells of */
};

typedef ARRAY(struct symptom) symptom_list;

struct examination {
    struct arena *arena;
    struct machine *machine;
    struct catalog *catalog;
    symptom_list symptoms;
};

/* Writes to page, and returns the exit status. */
int doctor_run(const struct check_request *request, const struct writer *writer);
void doctor_write_text(const struct writer *writer, const symptom_list *symptoms);
void doctor_write_json(const struct writer *writer, const symptom_list *symptoms);

/* The parts of the examination, each of which adds its symptoms. */
void examine_machine(struct examination *examination);
void examine_access(struct examination *examination);
void examine_counters(struct examination *examination);
void examine_limits(struct examination *examination);

/* The symptom is ok, until the caller says otherwise; it is stale once another is added. */
struct symptom *symptom_add(struct examination *examination, const char *name, const char *title,
                            const char *summary);
/* These take NULL, which symptom_add() gives when memory runs out. */
void symptom_flag(struct symptom *symptom, enum health health, const char *fix);
struct symptom *symptom_count(struct symptom *symptom, int64_t value);

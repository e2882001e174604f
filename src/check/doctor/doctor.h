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

struct doctor_item {
    const char *name;
    const char *title;
    const char *summary;
    enum health health;
    const char *fix; /* the cause and the way out; NULL only when it is ok, or nothing would help */
    bool has_value;
    int64_t value; /* the setting or the number that the summary tells of */
};

typedef ARRAY(struct doctor_item) doctor_item_list;

struct doctor {
    struct arena *arena;
    struct machine *machine;
    struct catalog *catalog;
    doctor_item_list items;
};

/* Writes to page, and returns the exit status. */
int doctor_run(const struct check_request *request, const struct writer *writer);
void doctor_write_text(const struct writer *writer, const doctor_item_list *items);
void doctor_write_json(const struct writer *writer, const doctor_item_list *items);

/* The parts of the examination, each of which adds its symptoms. */
void examine_machine(struct doctor *doctor);
void examine_access(struct doctor *doctor);
void examine_counters(struct doctor *doctor);
void examine_limits(struct doctor *doctor);

/* The symptom is ok, until the caller says otherwise; it is stale once another is added. */
struct doctor_item *doctor_add(struct doctor *doctor, const char *name, const char *title,
                               const char *summary);
/* These take NULL, which symptom_add() gives when memory runs out. */
void item_flag(struct doctor_item *item, enum health health, const char *fix);
struct doctor_item *item_set_value(struct doctor_item *item, int64_t value);

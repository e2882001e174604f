/* ctrcheck doctor: what can be counted here, what can't, and how to fix it. It changes nothing. */
#pragma once

#include "check/checks.h"
#include "vendor/catalog.h"

enum health {
    HEALTH_OK,
    HEALTH_NOTE,   /* a limit that affects only some measurements */
    HEALTH_PROBLEM /* a fault that stops ordinary counting */
};

/* One line of the doctor's report. */
struct doctor_item {
    const char *name;  /* for JSON */
    const char *title; /* for text */
    const char *summary;
    enum health health;
    const char *fix; /* the cause and the way out; NULL if the item is ok or nothing would help */
    bool has_value;
    int64_t value; /* the setting or the number that the summary describes */
};

struct doctor {
    struct arena *arena;
    struct machine *machine;
    struct catalog *catalog;
    ARRAY(struct doctor_item) items;
};

/* Prints the report, and returns the exit status. */
int doctor_run(const struct check_request *request, const struct writer *writer);

/* Each of these adds the items on one subject. */
void examine_machine(struct doctor *doctor);
void examine_access(struct doctor *doctor);
void examine_counters(struct doctor *doctor);
void examine_limits(struct doctor *doctor);

/* Adds an item with HEALTH_OK. The format gives its summary. */
void doctor_add(struct doctor *doctor, const char *name, const char *title, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* These two change the item that was added last. */
void doctor_flag(struct doctor *doctor, enum health health, const char *fix);
void doctor_set_value(struct doctor *doctor, int64_t value);

/* The fields of a PMU's config words, which its format directory in sysfs names. */
#pragma once

#include "machine/pmu.h"

enum { CONFIG_WORDS = 4 };

extern const char *const config_names[CONFIG_WORDS];

/* A field of the config words, as a sysfs format file gives it: "config:0-7,32-35". */
struct field {
    size_t word;
    uint64_t mask;
};

struct known_field {
    const struct pmu *pmu;
    const char *name;
    struct field field; /* its mask is 0 if the PMU has no such field */
};

bool field_parse(const char *text, struct field *field);
/* Spreads value over the field's bits, lowest first. False when it does not fit. */
bool field_store(struct field field, uint64_t value, uint64_t config[CONFIG_WORDS]);
/* Finds a format, or a whole word such as config1, by its exact name. Each file is read once. */
bool pmu_field(struct machine *machine, const struct pmu *pmu, const char *name,
               struct field *field);

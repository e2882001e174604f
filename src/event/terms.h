/* Turns the "key=value" terms between slashes into bits of an encoding, by the PMU's formats. */
#pragma once

#include "event/source.h"

/* A field of the config words, as a sysfs format file gives it: "config:0-7,32-35". */
struct field {
    size_t word;
    uint64_t mask;
};

bool field_parse(const char *text, struct field *field);
/* Spreads value over the field's bits, lowest first. False when it does not fit. */
bool field_store(struct field field, uint64_t value, uint64_t config[CONFIG_WORDS]);

/* Applies perf's common terms (name, config...) and the formats and events of encoding->pmu. */
bool terms_apply(struct lookup *lookup, const term_list *terms, struct evsel *evsel,
                 struct encoding *encoding);

/* Prometheus's text format: samples are gathered in any order, and written by family. */
#pragma once

#include "print/writer.h"
#include "result/report.h"

struct series_family {
    const char *name; /* after the prefix; one that ends in _total is a counter */
    const char *help;
};

struct exposed {
    const char *prefix;
    const struct series_family *family;
    const char *labels; /* as exposition_label() makes them */
    value_t value;
};

typedef ARRAY(struct exposed) exposition;

/* labels, with one more. An empty or NULL value adds none, as Prometheus would drop it. */
const char *exposition_label(struct arena *arena, const char *labels, const char *name,
                             const char *value);
/* The user's labels, under names that are valid, distinct and not among the reserved. */
const char *exposition_user_labels(struct arena *arena, const label_list *labels,
                                   string_list reserved);
/* Samples that would be one series are told apart by a label "copy", from the second on. */
void exposition_write(const struct writer *writer, const exposition *samples);

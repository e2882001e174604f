/* A JSON document of ours, read back into the types that it was written from. */
#pragma once

#include <jansson.h>

#include "result/repeats.h"

struct saved {
    const char *path;
    report_list reports; /* one, or those of a comparison */
    json_t *intervals;   /* of the one; they are many, so each is made only when it is asked for */
    size_t interval_count;
};

/* Checks the whole of it, intervals too. Close it even after a failure. */
bool saved_read(struct saved *saved, struct arena *arena, const char *path, struct error *error);
bool saved_interval(const struct saved *saved, size_t index, struct arena *arena,
                    struct interval *interval, struct error *error);
void saved_close(struct saved *saved);

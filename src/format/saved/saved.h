/* A JSON document of ours, read back into the types that it was written from. */
#pragma once

#include "base/json_reader.h"
#include "result/comparison.h"

struct saved {
    report_list reports;             /* one, or those of a comparison */
    limit_result_list limit_results; /* of a gate's comparison */
    /* The intervals of the one may be many, so they stay in the file until they are asked for. */
    struct json_file file;
    size_t interval_count;
    size_t interval_rows; /* in each */
};

/* Checks the whole of it, intervals too. Close it even after a failure. */
bool saved_read(struct saved *saved, struct arena *arena, const char *path, struct error *error);
/* They are asked for in order, from 0. */
bool saved_interval(struct saved *saved, size_t index, struct arena *arena,
                    struct interval *interval, struct error *error);
void saved_close(struct saved *saved);

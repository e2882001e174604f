/* Parsing one line of what perf stat -x or -j wrote, from perf 6.1 on. */
#pragma once

#include <jansson.h>

#include "base/count.h"
#include "result/scope.h"

enum perf_line_kind {
    PERF_LINE_FOREIGN, /* a message of perf's, or the command's own output */
    PERF_LINE_DAMAGED, /* it had a count, which can't be read */
    PERF_LINE_METRIC,  /* one of perf's metrics, with no count */
    PERF_LINE_COUNT,
};

struct perf_count {
    bool has_time; /* the line belongs to an interval of -I */
    uint64_t time_ns;
    struct scope scope;
    uint32_t cpus;
    enum status status; /* counted, or else what the placeholder says */
    value_t value;
    const char *partial_reason; /* from ctrstat's own -j, if the value is a lower bound; or NULL */
    const char *unit, *event;
    bool has_noise; /* the value is of several runs */
    value_t noise_percent;
    uint64_t running_ns;
    value_t running_percent;
};

enum { PERF_SEPARATOR_SIZE = 16 };

/* separator starts as "", and is set by the first line that has a count. */
enum perf_line_kind perf_csv_parse(struct arena *arena, const char *line,
                                   char separator[static PERF_SEPARATOR_SIZE],
                                   struct perf_count *count);
enum perf_line_kind perf_json_parse(struct arena *arena, const char *line,
                                    struct perf_count *count);
/* The same for an object that is parsed already. It may be NULL. */
enum perf_line_kind perf_json_read(struct arena *arena, const json_t *object,
                                   struct perf_count *count);
/* Whether the text begins with an object whose first key is one of perf's. */
bool perf_json_begins(const char *text);

/* The following serve both formats. Each returns where its field ends, or NULL if there is none. */

/* Scans a count, with a decimal point or comma if it has decimals, or a placeholder. */
const char *perf_scan_value(const char *text, bool takes_comma, struct perf_count *count);
/* Scans a CPU or a set of CPUs, such as CPU3 or S0-D0-C1. */
const char *perf_scan_place(const char *text, struct scope *scope);
/* Takes a thread's comm-tid from the first length bytes of the text. */
bool perf_take_thread(struct arena *arena, const char *text, size_t length, struct scope *scope);

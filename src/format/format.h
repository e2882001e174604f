/* The formats that a report can be written in. */
#pragma once

#include "format/page.h"
#include "result/report.h"

struct format {
    const char *name;
    bool names_machine; /* it shows report->machine */
    void (*write)(const struct page *page, const struct report *report);
};

extern const struct format table_format, json_format, csv_format;

const struct format *format_named(const char *name, struct error *error);

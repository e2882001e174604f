/* What the checks found, as a table or as JSON. Each inquiry has at least one line. */
#pragma once

#include "check/finding.h"
#include "print/writer.h"

/* The table is written a check at a time. Lines refer to notes, which its end lists. */
void show_heading(const struct writer *writer);
void show_lines(const struct writer *writer, const struct check_result *result, string_list *notes);
void show_ending(const struct writer *writer, const check_result_list *results,
                 const string_list *notes);

void show_findings_json(const struct writer *writer, const check_result_list *results);

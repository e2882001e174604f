/* What the checks found, as a table or as JSON. Each inquiry has at least one line. */
#pragma once

#include "check/finding.h"
#include "print/writer.h"

/* The table is written a check at a time. Lines refer to notes, which its end lists. */
void show_heading(const struct page *page);
void show_lines(const struct page *page, const struct inquiry *inquiry, string_list *notes);
void show_ending(const struct page *page, const inquiry_list *inquiries, const string_list *notes);

void show_findings_json(const struct page *page, const inquiry_list *inquiries);

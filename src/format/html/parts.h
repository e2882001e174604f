/* The sections of the HTML page. Each writes nothing for a report that lacks its subject. */
#pragma once

#include "print/writer.h"
#include "result/comparison.h"
#include "result/downsample.h"

/* A line for each event, with its status. Gives the notes that it showed. */
string_list html_counts(const struct page *page, const struct report *report);
void html_timeline(const struct page *page, const struct envelope *envelope);
/* The repeats of one report, or of several side by side. */
void html_runs(const struct page *page, const struct report *reports, size_t count);
void html_boxes(const struct page *page, const struct report *report);
/* Whether html_boxes() has a map of that event. */
bool html_boxes_show(const row_list *event);
void html_tasks(const struct page *page, const struct report *report);
/* Events that are split in any other way: by CPU, socket, cgroup and the like. */
void html_scopes(const struct page *page, const struct report *report);
void html_regions(const struct page *page, const struct report *report);
void html_ranks(const struct page *page, const struct report *report);
/* Gives the notes of its first table. */
string_list html_changes(const struct page *page, const struct comparison *comparison);

/* The sections of the HTML page. Each writes nothing for a report that lacks its subject. */
#pragma once

#include "print/writer.h"
#include "result/comparison.h"
#include "result/downsample.h"

/* A line for each event, with its status. Gives the notes that it showed. */
string_list html_counts(const struct writer *writer, const struct report *report);
void html_timeline(const struct writer *writer, const struct downsampler *downsampler);
/* The repeats of one report, or of several side by side. */
void html_runs(const struct writer *writer, const struct report *reports, size_t count);
void html_boxes(const struct writer *writer, const struct report *report);
/* Whether html_boxes() has a map of that event. */
bool html_boxes_show(const row_list *event);
void html_tasks(const struct writer *writer, const struct report *report);
/* Events that are split in any other way: by CPU, socket, cgroup and the like. */
void html_scopes(const struct writer *writer, const struct report *report);
void html_regions(const struct writer *writer, const struct report *report);
void html_ranks(const struct writer *writer, const struct report *report);
/* Gives the notes of its first table. */
string_list html_diff(const struct writer *writer, const struct comparison *comparison);

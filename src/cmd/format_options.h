/* Choosing a report's format, as ctrstat and ctrreport both do. Each exits on a mistake. */
#pragma once

#include "format/format.h"

#define FORMAT_CHOICES "table (the default), json, csv, gnuplot, html, markdown or prometheus"

void options_choose_format(const struct format **chosen, const struct format *format);
void options_name_format(const struct format **chosen, const char *name);
/* Returns the separator for an argument of -x. As in perf, "\t" means a tab. */
const char *options_separator(const char *text);

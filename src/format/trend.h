/* The writers of a trend that have a file of their own. */
#pragma once

#include "print/writer.h"

struct trend;

void trend_write_table(const struct writer *writer, const struct trend *trend);
void trend_write_json(const struct writer *writer, const struct trend *trend);
void trend_write_html(const struct writer *writer, const struct trend *trend);

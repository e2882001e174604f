/* Writing tables as a catalog file, which vendor/catalog_file.h reads. */
#pragma once

#include <stdio.h>

#include "vendor/event_table.h"

/* A compact one has no descriptions. The caller checks the stream. */
bool catalog_write(table_list tables, bool compact, FILE *stream, struct error *error);

/* Writes event tables as a catalog file, which vendor/catalog_file.h reads. */
#pragma once

#include <stdio.h>

#include "vendor/event_table.h"

/* A compact catalog has no descriptions. The caller must check the stream for errors. */
bool catalog_write(table_list tables, bool compact, FILE *stream, struct error *error);

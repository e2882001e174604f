/* Tells from the start of an existing file whether ctrstat wrote it. */
#pragma once

#include "base/arena.h"

enum { FILE_START_BYTES = 4096 };

/* Gives "" unless the file is regular. It drops quotes, which a spreadsheet may have added. */
const char *file_start(struct arena *arena, const char *path);
/* These take what file_start() gave. */
bool file_start_is_json(const char *start);
/* Whether it is that of a report, a comparison or a plan, in any format. */
bool file_start_is_report(const char *start);

/* What ctrlist is asked for. */
#pragma once

#include "base/arena.h"

enum list_mode {
    LIST_EVENTS,
    LIST_PRESETS,
    LIST_METRICS,
    LIST_PMUS,
    LIST_ENCODE,
    LIST_DECODE,
    LIST_EXPORT,
};

struct list_request {
    enum list_mode mode;
    string_list words; /* patterns; or the events to encode, or the codes to decode */

    const char *pmu;     /* as typed, or NULL for the machine's own */
    const char *sysroot; /* or NULL */
    string_list catalogs;
    string_list definition_files;

    bool check;
    bool detailed;
    bool json;
    bool names_only;
    bool compact;
};

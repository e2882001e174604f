/* What ctrcheck was asked to do. */
#pragma once

#include "base/arena.h"

enum { EXIT_CHECK_FAILED = 1, EXIT_CHECK_ERROR = 2, EXIT_ALL_SKIPPED = 77 };

enum check_mode { MODE_CHECKS, MODE_OVERHEAD, MODE_DOCTOR };

struct check_request {
    enum check_mode mode;
    bool json;

    ARRAY(const struct check *) checks;
    bool is_long;

    /* For overhead. */
    string_list event_lists;
    unsigned trials;
    double cutoff;
};

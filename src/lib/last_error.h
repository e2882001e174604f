/* How the library fails: it returns -errno, and keeps a message per thread for ctr_error(). */
#pragma once

#include "base/error.h"

/* Each returns -code, so that a function can end with "return failure(...)". */
int failure(int code, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
int failure_memory(void) __attribute__((cold));
int failure_from(const struct error *error) __attribute__((cold));

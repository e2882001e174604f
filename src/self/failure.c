#include "self/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "ctrstat.h"

static __thread char message[512];

int failure(int code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return -code;
}

int failure_from(const struct error *error)
{
    const int code = error->code == ERROR_UNKNOWN       ? ENOENT
                     : error->code == ERROR_MEMORY      ? ENOMEM
                     : error->code == ERROR_DENIED      ? EACCES
                     : error->code == ERROR_DESCRIPTORS ? EMFILE
                     : error->code == ERROR_SYSTEM      ? EIO
                                                        : EINVAL;
    return failure(code, "%s%s%s", error->message, *error->hint ? "; " : "", error->hint);
}

const char *ctr_error(void)
{
    return message;
}

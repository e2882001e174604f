#include "lib/last_error.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "ctrstat.h"

enum { MESSAGE_SIZE = 512 };

static const char no_memory[] = "out of memory";

/* The text is on the heap, as dlopen() has little room for this library's thread-local storage. */
static pthread_key_t message_key;
static bool has_key;
static __thread bool has_failed;

static void make_key(void)
{
    has_key = pthread_key_create(&message_key, free) == 0;
}

/* Gives the calling thread's buffer, or NULL. With may_allocate, a missing one is made. */
static char *own_message(bool may_allocate)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    char *message = has_key ? pthread_getspecific(message_key) : NULL;
    if (message || !has_key || !may_allocate)
        return message;
    message = malloc(MESSAGE_SIZE);
    if (message && pthread_setspecific(message_key, message) == 0)
        return message;
    free(message);
    return NULL;
}

int failure(int code, const char *format, ...)
{
    const int programs_errno = errno;
    char *message = own_message(true);
    const bool lacks_memory = arenas_have_failed();
    va_list args;
    va_start(args, format);
    if (message && lacks_memory)
        memcpy(message, no_memory, sizeof no_memory);
    else if (message)
        (void)vsnprintf(message, MESSAGE_SIZE, format, args);
    va_end(args);
    has_failed = true;
    errno = programs_errno;
    return lacks_memory ? -ENOMEM : -code;
}

int failure_memory(void)
{
    return failure(ENOMEM, "%s", no_memory);
}

int failure_from(const struct error *error)
{
    static const int codes[] = {[ERROR_UNKNOWN] = ENOENT,
                                [ERROR_DENIED] = EACCES,
                                [ERROR_DESCRIPTORS] = EMFILE,
                                [ERROR_SYSTEM] = EIO,
                                [ERROR_MEMORY] = ENOMEM};
    const int code =
        error->code < LENGTH(codes) && codes[error->code] ? codes[error->code] : EINVAL;
    return failure(code, "%s%s%s", error->message, *error->hint ? "; " : "", error->hint);
}

const char *ctr_error(void)
{
    const char *message = has_failed ? own_message(false) : "";
    return message ? message : no_memory;
}

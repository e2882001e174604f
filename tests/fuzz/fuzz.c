/* libFuzzer's entry. CTRSTAT_FUZZ names the target. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
void *__real_dlopen(const char *name, int flags);
void *__wrap_dlopen(const char *name, int flags);

/* Each unknown name would be sought in all of libpfm4's tables. A small catalog stands in. */
void *__wrap_dlopen(const char *name, int flags)
{
    return strstr(name, "libpfm") ? NULL : __real_dlopen(name, flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("CTRSTAT_FUZZ");
    for (size_t i = 0; name && i < target_count; i++) {
        if (strcmp(targets[i].name, name) == 0) {
            target_feed(&targets[i], data, size);
            return 0;
        }
    }
    errx(2, "CTRSTAT_FUZZ names no target");
}

#include "run/valgrind/load_map.h"

#include <string.h>

/*
 * Each object has two lines:
 *
 *     --29904-- Reading syms from /usr/lib/x86_64-linux-gnu/libc.so.6
 *     --29904--    svma 0x0000026380, avma 0x000486e380
 */
load_map load_map_read(struct arena *arena, const char *log)
{
    static const char before_linked[] = "    svma ";
    static const char before_loaded[] = ", avma ";
    load_map map = {0};
    for (const char *path = log; (path = strstr(path, LOG_BEFORE_OBJECT));) {
        path += strlen(LOG_BEFORE_OBJECT);
        const size_t length = strcspn(path, "\n");
        const char *addresses = path + length + strspn(path + length, "\n-0123456789");
        if (strncmp(addresses, before_linked, strlen(before_linked)) != 0)
            continue;
        char *end = NULL;
        const uint64_t linked = strtoull(addresses + strlen(before_linked), &end, 16);
        if (strncmp(end, before_loaded, strlen(before_loaded)) != 0)
            continue;
        const uint64_t loaded = strtoull(end + strlen(before_loaded), NULL, 16);
        APPEND(arena, map,
               (struct loaded_object){arena_slice(arena, path, length), loaded - linked, linked});
    }
    return map;
}

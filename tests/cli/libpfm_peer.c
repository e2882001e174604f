/* For each event name on standard input, prints the config words that libpfm4 would give perf. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>

/* libpfm4 encodes an uncore event only if it can read its box's type in sysfs. */
FILE *fopen(const char *filename, const char *modes)
{
    static char type[] = "42";
    return strstr(filename, "/type") ? fmemopen(type, strlen(type), modes) : NULL;
}

int main(void)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return 1;
    for (char name[256]; scanf("%255s", name) == 1;) {
        struct perf_event_attr attr = {.size = sizeof attr};
        pfm_perf_encode_arg_t arg = {.attr = &attr, .size = sizeof arg};
        if (pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg) ==
            PFM_SUCCESS)
            printf("%s 0x%llx 0x%llx 0x%llx\n", name, (unsigned long long)attr.config,
                   (unsigned long long)attr.config1, (unsigned long long)attr.config2);
    }
    return 0;
}

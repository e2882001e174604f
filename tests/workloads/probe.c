/*
 * Asks the kernel what this user may count, so that no test is skipped on ctrstat's own word.
 *
 *   probe user|kernel|system|cycles|watchpoints|breakpoints
 *
 * Exits 0 when a counter of that kind opens.
 */
#include <err.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static uint64_t watched;

    if (argc != 2)
        errx(2, "usage: probe user|kernel|system|cycles|watchpoints|breakpoints");
    const char *const kind = argv[1];
    const bool whole_cpu = strcmp(kind, "system") == 0;
    const bool on_code = strcmp(kind, "breakpoints") == 0;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .disabled = 1,
        .exclude_kernel = strcmp(kind, "kernel") != 0,
    };
    if (strcmp(kind, "cycles") == 0) {
        attr.type = PERF_TYPE_HARDWARE;
        attr.config = PERF_COUNT_HW_CPU_CYCLES;
    } else if (on_code || strcmp(kind, "watchpoints") == 0) {
        attr.type = PERF_TYPE_BREAKPOINT;
        attr.config = 0;
        attr.bp_type = on_code ? HW_BREAKPOINT_X : HW_BREAKPOINT_W;
        attr.bp_addr = (uintptr_t)&watched;
        attr.bp_len = sizeof watched;
    }
    return syscall(SYS_perf_event_open, &attr, whole_cpu ? -1 : 0, whole_cpu ? 0 : -1, -1, 0L) < 0;
}

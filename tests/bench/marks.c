/*
 * The instructions, in user and kernel mode, that an empty region takes by each kind of mark. Under
 * ctrstat --markers it measures them all, and alone it measures PAPI's own.
 */
#include <ctrstat.h>
#include <err.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAME "compute_forces"

enum { PAIRS = 50, BATCHES = 40, FORTRAN_LENGTH = 64 };

void papif_hl_region_begin_(const char *name, int *check, size_t length);
void papif_hl_region_end_(const char *name, int *check, size_t length);
/* These come from the preloaded library, as Debian has no liblikwid for every guest. */
__attribute__((weak)) void likwid_markerInit(void);
__attribute__((weak)) int likwid_markerStartRegion(const char *name);
__attribute__((weak)) int likwid_markerStopRegion(const char *name);
__attribute__((weak)) void likwid_markerstartregion_(const char *name, size_t length);
__attribute__((weak)) void likwid_markerstopregion_(const char *name, size_t length);

static char buffer[] = NAME; /* like a shared library's literal, it is not known to be constant */
static char padded[FORTRAN_LENGTH];
static int counter;

static int nothing(void)
{
    return 0;
}

static int own(void)
{
    const int result = ctr_region_begin(NAME);
    return result | ctr_region_end(NAME);
}

static int papi(void)
{
    const int result = PAPI_hl_region_begin(NAME);
    return result | PAPI_hl_region_end(NAME);
}

static int papi_buffer(void)
{
    const int result = PAPI_hl_region_begin(buffer);
    return result | PAPI_hl_region_end(buffer);
}

static int papi_fortran(void)
{
    int checks[2];
    papif_hl_region_begin_(padded, &checks[0], sizeof padded);
    papif_hl_region_end_(padded, &checks[1], sizeof padded);
    return checks[0] | checks[1];
}

static int likwid(void)
{
    const int result = likwid_markerStartRegion(NAME);
    return result | likwid_markerStopRegion(NAME);
}

static int likwid_fortran(void)
{
    likwid_markerstartregion_(padded, sizeof padded);
    likwid_markerstopregion_(padded, sizeof padded);
    return 0;
}

static uint64_t instructions(void)
{
    uint64_t count = 0;
    if (read(counter, &count, sizeof count) != sizeof count)
        err(1, "cannot read the counter");
    return count;
}

/* The cheapest batch is one that no interrupt fell in. */
static uint64_t least_batch(int (*volatile pair)(void))
{
    uint64_t least = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        const uint64_t before = instructions();
        for (int i = 0; i < PAIRS; i++)
            if (pair() != 0)
                errx(1, "a mark failed");
        const uint64_t taken = instructions() - before;
        least = taken < least ? taken : least;
    }
    return least;
}

static void measure(const char *label, int (*pair)(void))
{
    printf("%s %.0f\n", label, (double)(least_batch(pair) - least_batch(nothing)) / PAIRS);
}

int main(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_HW_INSTRUCTIONS,
                                   .pinned = 1};
    counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (counter < 0)
        err(1, "cannot count instructions");
    if (!likwid_markerInit) {
        measure("papi_pair", papi);
        return 0;
    }
    memset(padded, ' ', sizeof padded);
    memcpy(padded, buffer, sizeof buffer - 1);
    likwid_markerInit();
    measure("own_pair", own);
    measure("papi_literal", papi);
    measure("papi_buffer", papi_buffer);
    measure("papi_fortran", papi_fortran);
    measure("likwid_literal", likwid);
    measure("likwid_fortran", likwid_fortran);
    return 0;
}

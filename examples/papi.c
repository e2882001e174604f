/*
 * A program marked for PAPI's high-level API, which knows nothing of ctrstat.
 *
 *     cc -O2 papi.c -lpapi
 *     ctrstat --markers -e page-faults ./a.out
 */
#include <papi.h>

enum { PAGES = 1000, PAGE_SIZE = 4096 };

static volatile char memory[PAGES][PAGE_SIZE] __attribute__((aligned(PAGE_SIZE)));

int main(void)
{
    PAPI_hl_region_begin("touch");
    for (int page = 0; page < PAGES; page++)
        memory[page][0] = 1;
    return PAPI_hl_region_end("touch") != PAPI_OK;
}

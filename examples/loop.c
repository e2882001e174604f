/*
 * Counts a loop, in five calls.
 *
 *     cc -O2 loop.c $(pkg-config --cflags --libs ctrstat) && ./a.out PAPI_TOT_INS,page-faults
 */
#include <ctrstat.h>
#include <inttypes.h>
#include <stdio.h>

enum { PAGES = 1000, PAGE_SIZE = 4096, MOST_VALUES = 16 };

static volatile char memory[PAGES][PAGE_SIZE] __attribute__((aligned(PAGE_SIZE)));

int main(int argc, char **argv)
{
    ctr_set *set = NULL;
    struct ctr_value values[MOST_VALUES];
    if (ctr_create(&set, NULL) < 0 || ctr_add(set, argc > 1 ? argv[1] : "page-faults") < 0 ||
        ctr_start(set) < 0) {
        fprintf(stderr, "%s\n", ctr_error());
        ctr_destroy(set);
        return 1;
    }

    for (int page = 0; page < PAGES; page++)
        memory[page][0] = 1;

    const int count = ctr_stop(set, values, MOST_VALUES);
    for (int i = 0; i < count; i++)
        printf("%" PRId64 " %s %s\n", values[i].count, values[i].name,
               values[i].status == CTR_COUNTED ? "" : values[i].reason);
    ctr_destroy(set);
    return count < 0;
}

/* What PAPI_read() costs, measured as tests/guest/workloads/self.c measures ctr_read(). */
#include <err.h>
#include <limits.h>
#include <papi.h>
#include <stdio.h>

static void must(int result, const char *what)
{
    if (result != PAPI_OK)
        errx(1, "%s: %s", what, PAPI_strerror(result));
}

static void time_reads(const char *name, const char *event, int domain)
{
    int set = PAPI_NULL;
    must(PAPI_set_domain(domain), "PAPI_set_domain");
    must(PAPI_create_eventset(&set), "PAPI_create_eventset");
    must(PAPI_add_named_event(set, event), "PAPI_add_named_event");
    must(PAPI_start(set), "PAPI_start");
    long long least = LLONG_MAX;
    for (int i = 0; i < 1000; i++) {
        long long first = 0;
        long long second = 0;
        const int results[] = {PAPI_read(set, &first), PAPI_read(set, &second)};
        must(results[0] ? results[0] : results[1], "PAPI_read");
        least = second - first < least ? second - first : least;
    }
    printf("%s %lld\n", name, least);
    must(PAPI_stop(set, &least), "PAPI_stop");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: papi EVENT_FOR_INSTRUCTIONS");
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        errx(1, "PAPI did not start");
    time_reads("papi_cost", argv[1], PAPI_DOM_USER | PAPI_DOM_KERNEL);
    time_reads("papi_user_cost", argv[1], PAPI_DOM_USER);
    return 0;
}

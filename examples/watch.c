/*
 * Counts the writes to a variable by every thread of this process. It needs no PMU.
 *
 *     cc -O2 -pthread watch.c $(pkg-config --cflags --libs ctrstat) && ./a.out
 */
#include <ctrstat.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, WRITES = 250 };

static uint64_t shared;

static void *work(void *unused)
{
    for (int i = 0; i < WRITES; i++)
        __atomic_store_n(&shared, 1, __ATOMIC_SEQ_CST);
    return unused;
}

int main(void)
{
    struct ctr_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.scope = CTR_SCOPE_PROCESS;
    options.domain = CTR_USER;

    ctr_set *set = NULL;
    if (ctr_create(&set, &options) < 0 || ctr_add_range(set, &shared, sizeof shared, "w") < 0 ||
        ctr_start(set) < 0) {
        fprintf(stderr, "%s\n", ctr_error());
        ctr_destroy(set);
        return 1;
    }

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    struct ctr_value writes;
    ctr_stop(set, &writes, 1);
    if (writes.status == CTR_COUNTED)
        printf("%" PRId64 " writes\n", writes.count);
    else
        fprintf(stderr, "%s\n", writes.reason);
    ctr_destroy(set);
    return writes.status != CTR_COUNTED;
}

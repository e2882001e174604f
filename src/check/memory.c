/* The checks that count memory accesses exactly and need no PMU: faults and watchpoint. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/fixture.h"

enum { PAGES = 1000 };

static char *pages;
static size_t page_size;

/* Writes each page twice. Only the first write must fault. */
static void touch(uint64_t count)
{
    (void)madvise(pages, PAGES * page_size, MADV_DONTNEED);
    for (uint64_t i = 0; i < 2 * count; i++)
        *(volatile char *)&pages[i % count * page_size] = 1;
}

void check_faults(struct check_result *result)
{
    static const char *const events[] = {"page-faults", "minor-faults"};
    page_size = (size_t)getpagesize();
    pages =
        mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        result_add(result, CHECK_SKIP, events[0], "cannot map %d pages: %s", PAGES,
                   strerror(errno));
        return;
    }
    /* This fails only on a kernel that has no huge pages to avoid. */
    (void)madvise(pages, PAGES * page_size, MADV_NOHUGEPAGE);
    /* The retries are for NUMA balancing and reclaim, which sometimes cause real faults. */
    for (size_t i = 0; i < LENGTH(events); i++)
        loop_test_run(result, &(struct loop_test){.label = events[i],
                                                  .event = events[i],
                                                  .work = touch,
                                                  .iterations = PAGES,
                                                  .per_iteration = 1,
                                                  .runs = 3,
                                                  .retries = 2});
    munmap(pages, PAGES * page_size);
}

enum { WATCHED = 8, NEIGHBOUR = 0 };

static volatile uint64_t words[16] __attribute__((aligned(128)));

/* Each iteration reads the watched word twice, writes it once, and writes a word near it. */
static void access_words(uint64_t iterations)
{
    for (uint64_t i = 0; i < iterations; i++) {
        const uint64_t first = words[WATCHED];
        words[WATCHED] = first + 1;
        words[NEIGHBOUR] = words[WATCHED];
    }
}

static void judge_accesses(struct check_result *result, const char *label, const char *access,
                           int64_t per_iteration)
{
    FIXTURE(fixture, result, label);
    const struct loop_test test = {.label = label,
                                   .work = access_words,
                                   .iterations = 1000,
                                   .per_iteration = per_iteration,
                                   .runs = 3};
    if (fixture_open(&fixture, NULL, USER_MODE) &&
        fixture_accepts(&fixture,
                        ctr_add_range(fixture.set, &words[WATCHED], sizeof *words, access)))
        fixture_run_test(&fixture, &test);
}

void check_watchpoint(struct check_result *result)
{
    judge_accesses(result, "writes", "w", 1);
    judge_accesses(result, "reads and writes", "rw", 3);
}

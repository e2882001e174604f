/* The check that each fresh page is exactly one page fault. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/checks.h"
#include "check/gauge.h"

enum { PAGES = 1000 };

static char *pages;
static size_t page_size;

/* The second write to a page must not count. */
static void touch(uint64_t count)
{
    (void)madvise(pages, PAGES * page_size, MADV_DONTNEED);
    for (uint64_t i = 0; i < 2 * count; i++)
        *(volatile char *)&pages[i % count * page_size] = 1;
}

void check_faults(struct inquiry *inquiry)
{
    static const char *const events[] = {"page-faults", "minor-faults"};
    page_size = (size_t)getpagesize();
    pages =
        mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        inquiry_skip(inquiry, events[0], "cannot map %d pages: %s", PAGES, strerror(errno));
        return;
    }
    /* This fails only on a kernel that has no huge pages to avoid. */
    (void)madvise(pages, PAGES * page_size, MADV_NOHUGEPAGE);
    /* NUMA balancing and reclaim cause real faults of their own now and then, hence the retries. */
    for (size_t i = 0; i < LENGTH(events); i++)
        trial_judge(inquiry, &(struct trial){.label = events[i],
                                             .event = events[i],
                                             .work = touch,
                                             .turns = PAGES,
                                             .per_turn = 1,
                                             .runs = 3,
                                             .retries = 2});
    munmap(pages, PAGES * page_size);
}

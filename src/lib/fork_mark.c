#include "lib/fork_mark.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* Without a page for the marks, only the fork handlers show a fork. */
static size_t never_wiped[FORK_MARKS];

static size_t *new_marks(void)
{
    size_t *marks =
        mmap(NULL, sizeof never_wiped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (marks == MAP_FAILED)
        marks = never_wiped;
    else
        madvise(marks, sizeof never_wiped, MADV_WIPEONFORK);
    for (size_t value = 0; value < FORK_MARKS; value++)
        marks[value] = value;
    return marks;
}

/* A child maps a page of its own, because state that it has yet to look at points to the old one.
 */
const size_t *fork_mark(size_t value)
{
    static _Atomic(const size_t *) current;
    const size_t *marks = current;
    /* If threads race to get here, each one's page is as good as the other's. */
    if (!marks || !marks[1])
        current = marks = new_marks();
    return &marks[value];
}

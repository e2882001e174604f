#include "lib/fork_mark.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

/* Without a page for the mark, only the fork handlers show a fork. */
static const bool never_wiped = true;

static const bool *new_mark(void)
{
    bool *mark =
        mmap(NULL, sizeof *mark, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mark == MAP_FAILED)
        return &never_wiped;
    madvise(mark, sizeof *mark, MADV_WIPEONFORK);
    *mark = true;
    return mark;
}

/* A child maps a page of its own, because state that it has yet to look at points to the old one.
 */
const bool *fork_mark(bool value)
{
    static const bool never_set = false;
    static _Atomic(const bool *) current;
    const bool *mark = current;
    /* If threads race to get here, each one's page is as good as the other's. */
    if (!mark || !*mark)
        current = mark = new_mark();
    return value ? mark : &never_set;
}

#include "work.h"

#include <sys/mman.h>
#include <unistd.h>

long cell;

void write_cell(long times)
{
    for (long i = 0; i < times; i++)
        __atomic_store_n(&cell, i, __ATOMIC_RELAXED);
}

__attribute__((no_sanitize("address"))) void touch(long pages)
{
    const long size = getpagesize();
    volatile char *memory =
        mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * size] = 1;
}

void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        __asm__ volatile("");
}

/*
 * Functions and variables with known counts. It is compiled twice into one program, the second
 * time with -DSECOND, so that each static symbol is there twice.
 *
 * Usage: named [STEP...], where a step is one of these:
 *   work     calls step() 1,000 times, and the rest as work() shows
 *   fork     goes on in a child too, and waits for it at the end
 *   fault    takes 500 page faults in touch_pages()
 *   wait     creates the file "ready", and reads a line
 *   run CMD  runs a shell command
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))

static volatile long twin_total;

static KEPT void twin(void)
{
    twin_total = 1;
}

void call_other_twin(void);

#ifdef SECOND
void call_other_twin(void)
{
    twin();
}
#else
volatile long total;
volatile long pair[2] __attribute__((aligned(8)));
volatile char large[8192];

KEPT void step(void)
{
    static volatile int last;
    last = 1;
    total = 1;
}

/* These have the symbols that a C++ compiler would give them. */
void solve_one(void) __asm__("_ZN4grid5solveEi");
void solve_two(void) __asm__("_ZN4grid5solveEil");
void solve_clone(void) __asm__("_ZN4grid5solveEil.constprop.0");
void solve_cold(void) __asm__("_ZN4grid5solveEil.cold");
void largest(void) __asm__("_ZN4grid7largestIilEET_T0_");
void size(void) __asm__("_ZNK4grid4sizeEv");
void title(void) __asm__("_ZN4grid5titleB5cxx11Ei");

#define DEFINE(name, index) \
    KEPT void name(void)    \
    {                       \
        large[index] = 1;   \
    }
DEFINE(solve_one, 0)
DEFINE(solve_two, 1)
DEFINE(solve_clone, 2)
DEFINE(solve_cold, 3)
DEFINE(largest, 4)
DEFINE(size, 5)
DEFINE(title, 6)

KEPT void count_down(volatile int *left)
{
    while (--*left)
        continue;
}

static void repeat(void (*function)(void), int times)
{
    while (times--)
        function();
}

static void work(void)
{
    repeat(step, 1000);
    repeat(twin, 30);
    repeat(call_other_twin, 4);
    repeat(solve_one, 10);
    repeat(solve_two, 200);
    repeat(solve_clone, 20);
    repeat(solve_cold, 2);
    repeat(largest, 7);
    repeat(size, 3);
    repeat(title, 9);
    count_down(&(int){50});
    pair[0] = 1;
    pair[1] = 2;
    pair[1] = 3;
}

KEPT void touch_pages(volatile char *pages, long page_size)
{
    for (long page = 0; page < 500; page++)
        pages[page * page_size] = 1;
}

static void fault(void)
{
    const size_t bytes = 500 * (size_t)getpagesize();
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    touch_pages(pages, getpagesize());
}

/* Returns whether the step succeeded. */
static bool other_step(char **argv, int *index)
{
    const char *name = argv[*index];
    if (strcmp(name, "fork") == 0)
        return fork() >= 0;
    if (strcmp(name, "wait") == 0)
        return fopen("ready", "we") && getchar() != EOF;
    return strcmp(name, "run") == 0 && system(argv[++*index]) == 0; // NOLINT(cert-env33-c)
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "work") == 0)
            work();
        else if (strcmp(argv[i], "fault") == 0)
            fault();
        else if (!other_step(argv, &i))
            return 1;
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
#endif

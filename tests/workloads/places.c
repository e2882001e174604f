/*
 * An x86-64 program for --simulate --per-function. Usage: places ROUNDS [FILE]
 *
 * Each of its spinners takes 2 * ROUNDS + 2 instructions for a call, and is reached in another way.
 * With FILE, the program first deletes that file. With -DLIBRARY, this is its shared library.
 * With -DJIT_MAP, it names its generated code in a map for perf, and prints the map's path.
 * With NO_FIBER in its environment, it switches no stacks.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define FUNCTION(section, name, body)                                                            \
    __asm__(".pushsection " section ", \"ax\"; .globl " name "; .type " name ", @function;" name \
            ":" body "; .size " name ", . - " name "; .popsection")
#define SPIN "mov %rdi, %rax; 1: dec %rax; jnz 1b; ret"
#define SPINNER(name) FUNCTION(".text", name, SPIN)

/* The order in which threads run moves a few of the C library's counts. */
#ifndef THREADS
#define THREADS 3
#endif
#ifndef EXTRA_ROUNDS
#define EXTRA_ROUNDS 0
#endif

typedef void spinner(long rounds);

#ifdef LIBRARY
SPINNER("in_library");
#else
spinner in_library, in_thread, in_child, in_handler, in_section, leaper, copied, method, tuned;

SPINNER("in_thread");
SPINNER("in_child");
SPINNER("in_handler");
SPINNER("tuned");
FUNCTION("elsewhere", "in_section", SPIN);
/* Callgrind sees no call in a jump to the middle of a function. */
FUNCTION(".text", "leaper", "jmp .Llanding");
FUNCTION(".text", "landing", "nop; .Llanding:" SPIN);
/* It enters the spinner by a return, so Callgrind believes that detour() is still running. */
void detour(long rounds, spinner *target);
FUNCTION(".text", "detour", "push %rsi; call 1f; ud2; 1: add $8, %rsp; ret");
FUNCTION(".text", "copied", "jmp copied.constprop.0");
SPINNER("copied.constprop.0");
FUNCTION(".text", "method", "jmp _ZN5shape4areaEl");
SPINNER("_ZN5shape4areaEl");

static long rounds;
static ucontext_t main_context, fiber_context;

static void *run_thread(void *unused)
{
    in_thread(rounds);
    return unused;
}

static void on_signal(int number)
{
    (void)number;
    in_handler(rounds); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only spins */
}

/* After its second switch of stacks, Callgrind believes that another function is running. */
static void fiber(void)
{
    swapcontext(&fiber_context, &main_context);
    long left = rounds;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
}

static void run_fiber(void)
{
    static char stack[1 << 16];
    getcontext(&fiber_context);
    fiber_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber_context.uc_link = &main_context;
    makecontext(&fiber_context, fiber, 0);
    swapcontext(&main_context, &fiber_context);
    swapcontext(&main_context, &fiber_context);
}

/* Runs a copy of a spinner in anonymous memory twice, as a just-in-time compiler would. */
static void run_copy(void)
{
    enum { SPINNER_SIZE = 9 };
    spinner *copy = NULL;
    spinner *original = in_thread;
    void *code = mmap(NULL, SPINNER_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(void **)&copy = memcpy(code, *(void **)&original, SPINNER_SIZE);
    copy(rounds);
    detour(rounds, copy);
#ifdef JIT_MAP
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "wx");
    if (!map || fprintf(map, "%p %x JS:*spin a.js:1\n", code, SPINNER_SIZE) < 0 || fclose(map) != 0)
        abort();
    puts(path);
#endif
}

int main(int argc, char **argv)
{
    rounds = strtol(argv[1], NULL, 10);
    if (argc > 2)
        unlink(argv[2]);
    pthread_t threads[THREADS + 1];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run_thread, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    in_library(rounds);
    if (fork() == 0) {
        in_child(rounds);
        in_library(rounds);
        in_section(rounds);
        _exit(0);
    }
    wait(NULL);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    leaper(rounds);
    copied(rounds);
    method(rounds);
    if (!getenv("NO_FIBER"))
        run_fiber();
    run_copy();
    static volatile long extra_rounds = EXTRA_ROUNDS;
    tuned(rounds + extra_rounds);
    return 0;
}
#endif

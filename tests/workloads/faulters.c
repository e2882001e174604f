/*
 * Functions that take known numbers of page faults, for --per-function. With -DLIBRARY=NAME this is
 * a shared library with the one function NAME.
 *
 *     faulters STEP...
 *
 * small, large    The function of that name takes 3,000 or 7,000 faults.
 * fork, thread    The next step runs in a child or in a thread, which is waited for.
 * load:FILE:NAME  NAME takes 7,000 faults in FILE, which is then unloaded.
 * jit             Code without a file takes 3,000 faults, and is named in /tmp/perf-PID.map.
 * spin            spin_small() and spin_large() use CPU time at 3 to 7.
 * churn           A page of code is mapped 20,000 times.
 * signal:NUMBER   Sends the signal to the parent process.
 * wait            Prints a line, and waits for one.
 * exec            The program runs itself anew with the remaining steps.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void toucher(volatile char *memory, long pages, long page_size);

#define TOUCHER(name)                                                                 \
    toucher name;                                                                     \
    __attribute__((noipa, aligned(256))) void name(volatile char *memory, long pages, \
                                                   long page_size)                    \
    {                                                                                 \
        for (long page = 0; page < pages; page++)                                     \
            memory[page * page_size] = 1;                                             \
    }

#ifdef LIBRARY
TOUCHER(LIBRARY)
#else
TOUCHER(small)
TOUCHER(large)

#define SPINNER(name)                                          \
    __attribute__((noipa)) static void name(long rounds)       \
    {                                                          \
        for (volatile long round = 0; round < rounds; round++) \
            continue;                                          \
    }
SPINNER(spin_small)
SPINNER(spin_large)

static void *map(size_t size, int protection)
{
    void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

/* The function's own page is read first, as a fault on fetching its code would be its own too. */
static void fault(toucher *function, long pages)
{
    const long page_size = getpagesize();
    const size_t size = (size_t)(pages * page_size);
    char *memory = map(size, PROT_READ | PROT_WRITE);
    madvise(memory, size, MADV_NOHUGEPAGE);
    const volatile char *code = NULL;
    memcpy(&code, &function, sizeof code);
    (void)*code;
    function(memory, pages, page_size);
    munmap(memory, size);
}

static void load(char *file)
{
    char *name = strchr(file, ':');
    *name++ = '\0';
    void *library = dlopen(file, RTLD_NOW);
    toucher *function = NULL;
    if (!library || !(*(void **)&function = dlsym(library, name)))
        abort();
    fault(function, 7000);
    dlclose(library);
}

static void jit(void)
{
    enum { SIZE = 256 };
    char *code = map(SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
    toucher *function = small;
    memcpy(code, *(void **)&function, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    char path[64];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "%p %x JS:*hot a.js:1\n", (void *)code, SIZE) < 0 || fclose(file))
        abort();
    puts(path);
    *(void **)&function = code;
    fault(function, 3000);
}

static void *run_step(void *argument)
{
    char *step = argument;
    if (strcmp(step, "small") == 0) {
        fault(small, 3000);
    } else if (strcmp(step, "large") == 0) {
        fault(large, 7000);
    } else if (strncmp(step, "load:", strlen("load:")) == 0) {
        load(step + strlen("load:"));
    } else if (strcmp(step, "jit") == 0) {
        jit();
    } else if (strcmp(step, "spin") == 0) {
        for (int i = 0; i < 100; i++) {
            spin_small(300000);
            spin_large(700000);
        }
    } else if (strcmp(step, "churn") == 0) {
        for (int i = 0; i < 20000; i++)
            munmap(map(1, PROT_READ | PROT_EXEC), 1);
    } else if (strncmp(step, "signal:", strlen("signal:")) == 0) {
        kill(getppid(), (int)strtol(step + strlen("signal:"), NULL, 10));
    } else if (strcmp(step, "wait") == 0) {
        if (puts("waiting") < 0 || fflush(stdout) != 0 || getchar() == EOF)
            abort();
    } else {
        abort();
    }
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        pthread_t thread;
        if (strcmp(argv[i], "fork") == 0) {
            i++;
            if (fork() == 0) {
                run_step(argv[i]);
                _exit(0);
            }
            wait(NULL);
        } else if (strcmp(argv[i], "thread") == 0) {
            pthread_create(&thread, NULL, run_step, argv[++i]);
            pthread_join(thread, NULL);
        } else if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            execv("/proc/self/exe", argv + i);
            abort();
        } else {
            run_step(argv[i]);
        }
    }
    return 0;
}
#endif

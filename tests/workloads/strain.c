/*
 * Makes it hard to watch for the execs at which the kernel detaches counters.
 *
 *   strain mmaps N                 maps and unmaps a page of code N times, as a JIT compiler does
 *   strain threads N               starts and joins N threads
 *   strain exec COMMAND...         execs the command from a second thread
 *   strain pool N COMMAND...       has N idle threads, and says so; after a line of input, the last
 *                                  of them runs the command, if there is one
 *   strain hog PAGES COMMAND...    runs the command with only that many pages left of the user's
 *                                  allowance for ring buffers
 */
#include <err.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t id;
    if (pthread_create(&id, NULL, function, argument) != 0)
        errx(1, "cannot start a thread");
    return id;
}

static int run(char *const *command)
{
    pid_t pid = 0;
    int status = 0;
    if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ) != 0)
        errx(1, "cannot run %s", command[0]);
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *exec_command(void *command)
{
    execvp(*(char **)command, command);
    err(1, "exec");
}

static void *run_when_told(void *command)
{
    (void)getchar();
    _exit(*(char **)command ? run(command) : 0);
}

static void *map_ring(size_t pages)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = 1};
    const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    void *ring = mmap(NULL, pages * (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return ring;
}

static void hog(long spare_pages)
{
    void *spare[16];
    for (long i = 0; i < spare_pages; i++)
        spare[i] = map_ring(1);
    while (map_ring(65) != MAP_FAILED || map_ring(1) != MAP_FAILED)
        continue;
    for (long i = 0; i < spare_pages; i++)
        munmap(spare[i], (size_t)getpagesize());
}

int main(int argc, char **argv)
{
    const char *kind = argc > 2 ? argv[1] : "";
    const long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(kind, "mmaps") == 0) {
        for (long i = 0; i < number; i++)
            munmap(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    } else if (strcmp(kind, "threads") == 0) {
        for (long i = 0; i < number; i++)
            pthread_join(start_thread(do_nothing, NULL), NULL);
    } else if (strcmp(kind, "exec") == 0) {
        pthread_join(start_thread(exec_command, argv + 2), NULL);
    } else if (strcmp(kind, "pool") == 0) {
        for (long i = 1; i < number; i++)
            start_thread(idle, NULL);
        const pthread_t last = start_thread(run_when_told, argv + 3);
        puts("ready");
        (void)fflush(stdout);
        pthread_join(last, NULL);
    } else if (strcmp(kind, "hog") == 0 && argc > 3 && number <= 16) {
        hog(number);
        return run(argv + 3);
    } else {
        errx(2, "usage: see the head of strain.c");
    }
    return 0;
}

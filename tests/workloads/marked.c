/*
 * Marks regions as its arguments say, around work whose counts are known. Tests build it against
 * the installed library. A call that fails prints its errno and message.
 *
 *   +NAME  -NAME   begin and end; every name is in the same buffer
 *   ~NAME  !NAME   end unnested; reset                 handles  from now on, pass handles
 *   zN             sleep N microseconds                meet  wait for the block's other threads
 *   @K WORD        the word, only in the block's Kth thread to start, from 0
 *   wN  pN  sN     write N times to each of the cells; touch N new pages; spin N turns
 *   N[ ... ]       repeat          Nt[ ... ]  in N threads        f[ ... ]  in a forked child
 *   F[ ... ]       in a child of _Fork(), which runs no fork handler
 *   off  on        have prctl() disable or enable the counters that this thread owns
 *   alone          fail unless the C library and the kernel both see a single thread
 *   namesN  deepN  enter N regions in turn, or within each other
 *   set            count 5 writes in an event set      close  close all descriptors above 2
 *   literal        one write in the region "literal", whose name takes the fast paths
 *   open           open the file "data"                 untouched  fail if one was read or closed
 *   lock           mlockall()                          unmappable  allow no new mapping
 *   cancel         have this thread cancelled at its next cancellation point
 *   stdin          fail if descriptor 0 is open        nostdin  close it
 *   kill           die by SIGKILL                      killN  likewise, in N microseconds
 *   scribbleN:M    overwrite M bytes from offset N of the memory shared with ctrstat
 */
#include <ctrstat.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 6, MOST_THREADS = 64 };

static long cells[CELLS];
static int uses_handles;
static int last_opened;
static pthread_barrier_t barrier;
static long started_threads;
static __thread long thread_number;

static char **play(char **words);

static void call(int (*function)(const char *name), const char *name)
{
    errno = ENOTTY;
    const int result = function(name);
    if (errno != ENOTTY)
        errx(1, "errno was changed");
    if (result)
        dprintf(STDOUT_FILENO, "%s %s\n", strerrorname_np(-result), ctr_error());
}

static void mark(char sign, const char *name)
{
    if (uses_handles) {
        const int result = ctr_region_handle(&name, name, strlen(name));
        if (result) {
            dprintf(STDOUT_FILENO, "%s %s\n", strerrorname_np(-result), ctr_error());
            return;
        }
    }
    if (sign == '+' || sign == '-')
        call(sign == '+' ? ctr_region_begin : ctr_region_end, name);
    else
        call(sign == '~' ? ctr_region_end_unnested : ctr_region_reset, name);
}

static void write_cells(long times)
{
    for (long i = 0; i < times * CELLS; i++)
        __atomic_store_n(&cells[i % CELLS], i, __ATOMIC_RELAXED);
}

static __attribute__((no_sanitize("address"))) void touch(long pages)
{
    const long size = getpagesize();
    volatile char *memory =
        mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < pages; i++)
        memory[i * size] = 1;
}

static void use_set(void)
{
    ctr_set *set = NULL;
    struct ctr_value value;
    if (ctr_create(&set, NULL) < 0 || ctr_add_range(set, &cells[1], sizeof *cells, "w") < 0 ||
        ctr_start(set) < 0)
        errx(1, "%s", ctr_error());
    write_cells(5);
    if (ctr_stop(set, &value, 1) != 1 || value.count != 5)
        errx(1, "the set did not count 5 writes");
    ctr_destroy(set);
}

static void check_alone(void)
{
    if (!__libc_single_threaded || unshare(CLONE_THREAD) != 0)
        errx(1, "the process has or has had a second thread");
}

static void mark_literal(void)
{
    call(ctr_region_begin, "literal");
    write_cells(1);
    call(ctr_region_end, "literal");
}

static void scribble(const char *text)
{
    char *rest = NULL;
    const long offset = strtol(text, &rest, 10);
    const long length = strtol(rest + 1, NULL, 10);
    const char *board = getenv("CTRSTAT_REGIONS");
    const int fd = board ? (int)strtol(strchr(board, ':') + 1, NULL, 10) : -1;
    unsigned char *bytes = mmap(NULL, offset + length, PROT_WRITE, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED || ftruncate(fd, 0) == 0)
        errx(1, "the shared memory can't be mapped, or can be shrunk");
    for (long i = 0; i < length; i++)
        bytes[offset + i] =
            (unsigned char)(((unsigned long)(i * i) * 2654435761U + offset) >> 7 | 1);
}

static void enter_many(long count, int nests)
{
    char name[32];
    for (long i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "r%ld", i);
        call(ctr_region_begin, name);
        if (!nests)
            call(ctr_region_end, name);
    }
    for (long i = count - 1; nests && i >= 0; i--) {
        (void)snprintf(name, sizeof name, "r%ld", i);
        call(ctr_region_end, name);
    }
}

static void *in_thread(void *words)
{
    thread_number = __atomic_fetch_add(&started_threads, 1, __ATOMIC_RELAXED);
    return play(words);
}

static char **play_block(char **words)
{
    const long times = strtol(*words, NULL, 10);
    pthread_t threads[MOST_THREADS];
    const int forks = **words == 'f' || **words == 'F';
    if (forks && (**words == 'f' ? fork() : _Fork()) == 0) {
        play(words + 1);
        _exit(0);
    }
    if (forks)
        wait(NULL);
    const int is_threaded = strchr(*words, 't') != NULL;
    if (is_threaded) {
        started_threads = 0;
        pthread_barrier_init(&barrier, NULL, times);
    }
    for (long i = 0; i < times; i++)
        if (is_threaded)
            pthread_create(&threads[i], NULL, in_thread, words + 1);
        else
            play(words + 1);
    for (long i = 0; is_threaded && i < times; i++)
        pthread_join(threads[i], NULL);
    for (int depth = 1; depth && words[1]; depth += !!strchr(*words, '[') - (**words == ']'))
        words++;
    return words;
}

static void lock_memory(void)
{
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        err(1, "mlockall");
}

static void forbid_mappings(void)
{
    void *volatile heap = malloc(1); /* leaves malloc() some room */
    free(heap);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
}

static void check_no_stdin(void)
{
    if (fcntl(STDIN_FILENO, F_GETFD) >= 0)
        errx(1, "descriptor 0 is open");
}

static void open_data(void)
{
    last_opened = open("data", O_RDONLY | O_CLOEXEC);
    if (last_opened < 0)
        err(1, "data");
}

static void check_untouched(void)
{
    for (int fd = STDERR_FILENO + 1; fd <= last_opened; fd++)
        if (lseek(fd, 0, SEEK_CUR) != 0)
            errx(1, "descriptor %d was read or closed", fd);
}

static char **play(char **words)
{
    char name[256];
    for (; *words && **words != ']'; words++) {
        const char *word = *words;
        const long number = strtol(word + strcspn(word, "0123456789"), NULL, 10);
        (void)snprintf(name, sizeof name, "%s", word + 1);
        if (strchr("+-~!", *word))
            mark(*word, name);
        else if (*word == '@')
            words += number != thread_number;
        else if (strcmp(word, "handles") == 0)
            uses_handles = 1;
        else if (strcmp(word, "meet") == 0)
            pthread_barrier_wait(&barrier);
        else if (*word == 'z')
            usleep(number);
        else if (strchr(word, '['))
            words = play_block(words);
        else if (strcmp(word, "set") == 0)
            use_set();
        else if (strcmp(word, "close") == 0)
            closefrom(3);
        else if (strcmp(word, "open") == 0)
            open_data();
        else if (strcmp(word, "untouched") == 0)
            check_untouched();
        else if (strcmp(word, "cancel") == 0)
            pthread_cancel(pthread_self());
        else if (strcmp(word, "nostdin") == 0)
            close(STDIN_FILENO);
        else if (strcmp(word, "stdin") == 0)
            check_no_stdin();
        else if (strcmp(word, "lock") == 0)
            lock_memory();
        else if (strcmp(word, "unmappable") == 0)
            forbid_mappings();
        else if (strcmp(word, "off") == 0)
            prctl(PR_TASK_PERF_EVENTS_DISABLE);
        else if (strcmp(word, "on") == 0)
            prctl(PR_TASK_PERF_EVENTS_ENABLE);
        else if (strcmp(word, "alone") == 0)
            check_alone();
        else if (strcmp(word, "literal") == 0)
            mark_literal();
        else if (strncmp(word, "scribble", 8) == 0)
            scribble(word + 8);
        else if (*word == 'k')
            usleep(number), kill(getpid(), SIGKILL);
        else if (*word == 'n' || *word == 'd')
            enter_many(number, *word == 'd');
        else if (*word == 'w')
            write_cells(number);
        else if (*word == 'p')
            touch(number);
        else
            for (long i = 0; i < number; i++)
                __asm__ volatile("");
    }
    return words;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "see the head of marked.c for the usage");
    play(argv + 1);
    return 0;
}

#include "print/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/environment.h"
#include "print/descriptor.h"

enum { MEMORY_SIZE = 1024 * 1024, STACK_SIZE = 256 * 1024 };

struct spool {
    int fd;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    /* The queue holds the offsets from head to tail. Both return to 0 whenever it is empty. */
    off_t head, tail;
    bool is_finishing;
    int write_error;
    int overflow; /* the file that holds the offsets from MEMORY_SIZE on, or -1 */
    char memory[MEMORY_SIZE];
};

/* The lock is not held here, as spool_add() touches only what lies beyond the end. */
static bool write_range(const struct spool *spool, off_t start, off_t end)
{
    const off_t split = MAX(start, MIN(end, MEMORY_SIZE));
    if (start < split &&
        !descriptor_write(spool->fd, spool->memory + start, (size_t)(split - start)))
        return false;
    if (split == end)
        return true;
    if (!descriptor_copy(spool->fd, spool->overflow, split - MEMORY_SIZE, end - MEMORY_SIZE))
        return false;
    (void)fallocate(spool->overflow, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                    end - MEMORY_SIZE);
    return true;
}

static void *write_queue(void *context)
{
    struct spool *spool = context;
    pthread_mutex_lock(&spool->lock);
    while (!spool->write_error && (spool->tail || !spool->is_finishing)) {
        if (!spool->tail) {
            pthread_cond_wait(&spool->has_changed, &spool->lock);
            continue;
        }
        const off_t start = spool->head;
        const off_t end = spool->tail;
        pthread_mutex_unlock(&spool->lock);
        const int cause = write_range(spool, start, end) ? 0 : errno;
        pthread_mutex_lock(&spool->lock);
        spool->write_error = cause;
        spool->head = end;
        if (spool->head == spool->tail)
            spool->head = spool->tail = 0;
    }
    pthread_mutex_unlock(&spool->lock);
    return NULL;
}

struct spool *spool_start(int fd)
{
    struct spool *spool = calloc(1, sizeof *spool);
    if (!spool)
        return NULL;
    spool->fd = fd;
    spool->overflow = -1;
    pthread_mutex_init(&spool->lock, NULL);
    pthread_cond_init(&spool->has_changed, NULL);

    sigset_t all;
    sigset_t original;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    const int cause = pthread_create(&spool->thread, &attributes, write_queue, spool);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    pthread_attr_destroy(&attributes);
    if (!cause)
        return spool;
    free(spool);
    errno = cause;
    return NULL;
}

static bool add_to_overflow(struct spool *spool, off_t offset, const char *text, size_t length)
{
    if (spool->overflow < 0)
        spool->overflow =
            open(environment_temporary_directory(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (spool->overflow < 0)
        spool->overflow = memfd_create("ctrstat-spool", MFD_CLOEXEC);
    if (spool->overflow < 0 || lseek(spool->overflow, offset, SEEK_SET) < 0)
        return false;
    return descriptor_write(spool->overflow, text, length);
}

static bool enqueue(struct spool *spool, const char *text, size_t length)
{
    const size_t in_memory = MIN(length, (size_t)MAX(MEMORY_SIZE - spool->tail, 0));
    if (in_memory)
        memcpy(spool->memory + spool->tail, text, in_memory);
    if (in_memory < length && !add_to_overflow(spool, MAX(spool->tail - MEMORY_SIZE, 0),
                                               text + in_memory, length - in_memory))
        return false;
    spool->tail += (off_t)length;
    return true;
}

bool spool_add(struct spool *spool, const char *text, size_t length)
{
    pthread_mutex_lock(&spool->lock);
    int cause = spool->write_error;
    if (!cause && !enqueue(spool, text, length))
        cause = errno;
    pthread_mutex_unlock(&spool->lock);
    pthread_cond_signal(&spool->has_changed);
    errno = cause;
    return !cause;
}

bool spool_finish(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    spool->is_finishing = true;
    pthread_mutex_unlock(&spool->lock);
    pthread_cond_signal(&spool->has_changed);
    pthread_join(spool->thread, NULL);

    const int cause = spool->write_error;
    descriptor_close(&spool->overflow);
    pthread_cond_destroy(&spool->has_changed);
    pthread_mutex_destroy(&spool->lock);
    free(spool);
    errno = cause;
    return !cause;
}

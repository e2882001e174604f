/*
 * Linked into copies of the programs, for tests only: makes one allocation or system call fail.
 * FAULT=N fails the Nth, and FAULT=-N also every allocation after it. Its name goes to the file
 * FAULT_LOG. local.mk has the linker send each of these calls here.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

int __real_open(const char *path, int flags, ...);
ssize_t __real_write(int fd, const void *from, size_t size);

static long chosen, calls;
static pid_t program;

__attribute__((constructor)) static void choose(void)
{
    const char *fault = getenv("FAULT");
    chosen = fault ? strtol(fault, NULL, 10) : 0;
    program = getpid();
}

static bool fails(const char *name, int cause)
{
    if (!chosen || getpid() != program)
        return false;
    const long call = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    const char *path = getenv("FAULT_LOG");
    if (call == labs(chosen) && path) {
        const int log = __real_open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        __real_write(log, name, strlen(name));
        close(log);
    } else if (chosen > 0 || call < -chosen || cause != ENOMEM) {
        return false;
    }
    errno = cause;
    return true;
}

#define FAULTY(type, name, parameters, arguments, cause, failure)         \
    type __real_##name parameters;                                        \
    type __wrap_##name parameters;                                        \
    type __wrap_##name parameters                                         \
    {                                                                     \
        return fails(#name, cause) ? (failure) : __real_##name arguments; \
    }

// clang-format off
FAULTY(void *, malloc, (size_t size), (size), ENOMEM, NULL)
FAULTY(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
FAULTY(void *, realloc, (void *old, size_t size), (old, size), ENOMEM, NULL)
FAULTY(char *, strdup, (const char *text), (text), ENOMEM, NULL)
FAULTY(FILE *, open_memstream, (char **text, size_t *size), (text, size), ENOMEM, NULL)
FAULTY(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
       (at, size, access, flags, fd, offset), ENOMEM, MAP_FAILED)
FAULTY(FILE *, fopen, (const char *path, const char *mode), (path, mode), ENFILE, NULL)
FAULTY(DIR *, opendir, (const char *path), (path), ENFILE, NULL)
FAULTY(int, mkostemp, (char *name, int flags), (name, flags), ENOSPC, -1)
FAULTY(int, rename, (const char *from, const char *to), (from, to), EIO, -1)
FAULTY(ssize_t, read, (int fd, void *to, size_t size), (fd, to, size), EIO, -1)
FAULTY(ssize_t, write, (int fd, const void *from, size_t size), (fd, from, size), ENOSPC, -1)
FAULTY(pid_t, fork, (void), (), EAGAIN, -1)
FAULTY(int, pipe2, (int ends[2], int flags), (ends, flags), ENFILE, -1)
FAULTY(int, socketpair, (int domain, int type, int protocol, int ends[2]),
       (domain, type, protocol, ends), ENFILE, -1)
FAULTY(int, signalfd, (int fd, const sigset_t *set, int flags), (fd, set, flags), ENFILE, -1)
FAULTY(int, epoll_create1, (int flags), (flags), ENFILE, -1)
FAULTY(int, epoll_ctl, (int fd, int what, int other, struct epoll_event *event),
       (fd, what, other, event), ENOSPC, -1)
// clang-format on

/* These take a varying number of arguments, each of which travels in a whole register. */
#define FAULTY_VARIADIC(name, cause)                                       \
    long __real_##name(long, ...);                                         \
    long __wrap_##name(long, long, long, long, long, long);                \
    long __wrap_##name(long a, long b, long c, long d, long e, long f)     \
    {                                                                      \
        return fails(#name, cause) ? -1 : __real_##name(a, b, c, d, e, f); \
    }

FAULTY_VARIADIC(syscall, ENFILE)
FAULTY_VARIADIC(ioctl, EIO)

int __wrap_open(const char *path, int flags, mode_t mode);

int __wrap_open(const char *path, int flags, mode_t mode)
{
    return fails("open", ENFILE) ? -1 : __real_open(path, flags, mode);
}

/* What _FORTIFY_SOURCE makes of an open() with no mode, and flags that are not constant. */
int __wrap___open_2(const char *path, int flags);

int __wrap___open_2(const char *path, int flags)
{
    return __wrap_open(path, flags, 0);
}

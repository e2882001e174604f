/*
 * The thread is made with clone(), because after pthread_create() the C library takes locks in
 * malloc() and stdio for good, which would change the counts of a single-threaded program. So the
 * thread has its caller's thread-local storage, errno included, and the two must take turns.
 *
 * One thread serves a whole batch of counters. One that was born after a group's leader was opened
 * would inherit it, and the kernel could then swap the two copies and refuse the group's members.
 */
#include "counter/owner_thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/process.h"

/* ThreadSanitizer keeps its state in the storage that the two threads share. */
#define RUNS_OUT_OF_TURN __attribute__((no_sanitize("thread")))

/* This is clone() by its other name, as ThreadSanitizer takes any call of clone() for a fork. */
extern __typeof__(clone) clone_unseen __asm__("__clone");

enum turn {
    TURN_ENDED, /* the kernel stores this 0 as the thread ends */
    TURN_CALLER,
    TURN_OWNER,
};

enum { STACK_BYTES = 64 << 10 };

struct open_request {
    const union perf_attr *attr;
    pid_t pid;
    int cpu, leader;
    int result;
};

struct owner_thread {
    _Alignas(max_align_t) char stack[STACK_BYTES];
    pid_t tid;
    int turn;                     /* an enum turn, and a futex */
    struct open_request *request; /* NULL asks the thread to end */
};

static __thread struct owner_thread *owner;

static RUNS_OUT_OF_TURN void give_turn(struct owner_thread *thread, enum turn turn)
{
    __atomic_store_n(&thread->turn, (int)turn, __ATOMIC_RELEASE);
    /* A lost wake-up would leave both threads asleep. */
    while (syscall(SYS_futex, &thread->turn, FUTEX_WAKE, 1, NULL, NULL, 0) < 0)
        sched_yield();
}

/* The futex call fails, and so sets errno, only once the other thread has given up its turn. */
static RUNS_OUT_OF_TURN void wait_out_turn(struct owner_thread *thread, enum turn turn)
{
    while (__atomic_load_n(&thread->turn, __ATOMIC_ACQUIRE) == (int)turn)
        syscall(SYS_futex, &thread->turn, FUTEX_WAIT, turn, NULL, NULL, 0);
}

static RUNS_OUT_OF_TURN int serve(void *context)
{
    struct owner_thread *thread = context;
    for (;;) {
        wait_out_turn(thread, TURN_CALLER);
        struct open_request *request = thread->request;
        if (!request)
            return 0;
        request->result = sys_perf_open(request->attr, request->pid, request->cpu, request->leader);
        give_turn(thread, TURN_CALLER);
    }
}

/* Returns the mask to restore. */
static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    return mask;
}

/* Signals are blocked meanwhile, as a handler would run during the owner thread's turn. */
static RUNS_OUT_OF_TURN void submit(struct owner_thread *thread, struct open_request *request)
{
    const sigset_t mask = block_signals();
    thread->request = request;
    give_turn(thread, TURN_OWNER);
    wait_out_turn(thread, TURN_OWNER);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

bool owner_thread_start(void)
{
    /* Valgrind and QEMU accept only the flags of an ordinary thread. */
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_CHILD_CLEARTID;
    struct owner_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return false;
    thread->turn = TURN_CALLER;
    const sigset_t mask = block_signals();
    thread->tid =
        clone_unseen(serve, thread->stack + STACK_BYTES, flags, thread, NULL, NULL, &thread->turn);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (thread->tid < 0)
        free(thread);
    else
        owner = thread;
    return owner != NULL;
}

void owner_thread_end(void)
{
    if (!owner)
        return;
    submit(owner, NULL);
    /* The thread outlasts its last turn a little, and would make unshare() and setns() fail. */
    while (tgkill(getpid(), owner->tid, 0) == 0)
        usleep(1);
    free(owner);
    owner = NULL;
}

uint64_t owner_thread_cpu_time(void)
{
    return owner ? sys_thread_time(owner->tid) : 0;
}

int owner_thread_open(const union perf_attr *attr, pid_t pid, int cpu, int leader)
{
    if (!owner)
        return sys_perf_open(attr, pid, cpu, leader);
    /* An attach to this process then passes over the thread, as one that has ended. */
    if (pid == owner->tid)
        return -ESRCH;
    /* The result stands if a seccomp filter kills the thread. */
    struct open_request request = {attr, pid ? pid : gettid(), cpu, leader, .result = -EPERM};
    if (__atomic_load_n(&owner->turn, __ATOMIC_RELAXED) != TURN_ENDED)
        submit(owner, &request);
    return request.result;
}

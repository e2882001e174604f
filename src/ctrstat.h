/*
 * libctrstat: performance counters inside your own program. See libctrstat(3).
 *
 *     ctr_set *set;
 *     struct ctr_value values[2];
 *     ctr_create(&set, NULL);
 *     ctr_add(set, "PAPI_TOT_INS,page-faults");
 *     ctr_start(set);
 *     work();
 *     ctr_stop(set, values, 2);
 *     ctr_destroy(set);
 *
 * A function that fails returns a negative errno, and ctr_error() says why. None prints or exits.
 * Any thread may use a set, but only one at a time.
 */
#ifndef CTRSTAT_H
#define CTRSTAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ctr_set ctr_set;

enum ctr_scope {
    CTR_SCOPE_THREAD,   /* the thread that calls ctr_start() */
    CTR_SCOPE_PROCESS,  /* all threads, now and to come, of the process id; 0 is the caller's */
    CTR_SCOPE_TASK,     /* the thread id, of any process */
    CTR_SCOPE_CPU,      /* all that runs on the CPU id */
    CTR_SCOPE_ALL_CPUS, /* all that runs on the machine */
    CTR_SCOPE_BOX       /* the uncore box named box, on the socket of the CPU id; -1 is all */
};

/* Privilege levels, to be joined with |. */
enum { CTR_USER = 1, CTR_KERNEL = 2, CTR_HYPERVISOR = 4 };

/* What to do with more events than there are counters. */
enum ctr_multiplex {
    CTR_MULTIPLEX_NONE,   /* refuse them */
    CTR_MULTIPLEX_KERNEL, /* the kernel rotates them */
    CTR_MULTIPLEX_USER    /* a thread of the library does, every slice_ms */
};

/* Flags, to be joined with |. */
enum {
    CTR_INHERIT = 1,       /* also count the threads and processes that are started later */
    CTR_SYSCALL_READS = 2, /* never read a counter from user space */
    CTR_EBB = 4            /* POWER: take the whole PMU, with event-based branches */
};

/* Set size to sizeof(struct ctr_options), so that fields can be added. 0 is each one's default. */
struct ctr_options {
    size_t size;
    enum ctr_scope scope;
    int id;
    const char *box; /* as the kernel names it, such as "uncore_cha_3" */
    unsigned domain; /* for events with no modifier; by default, all that this user may count */
    unsigned flags;
    enum ctr_multiplex multiplex;
    unsigned slice_ms; /* also the tick of an overflow's timer; 10 by default */
};

/* How a value was obtained. From CTR_NOT_COUNTED on, there is none. */
enum ctr_status {
    CTR_COUNTED,    /* on a counter for the whole time */
    CTR_SCALED,     /* shared a counter, and was extrapolated */
    CTR_PARTIAL,    /* a lower bound */
    CTR_NOT_COUNTED /* never got a counter */
};

/* Its strings last until the set is added to or destroyed. */
struct ctr_value {
    int64_t count;      /* the value as a whole number; -1 when there is none */
    double value;       /* in its unit; NaN when there is none */
    const char *name;   /* as it was added */
    const char *unit;   /* "" for a plain count */
    const char *reason; /* NULL when it is CTR_COUNTED */
    float share;        /* the part of the time that it was on a counter, from 0 to 1 */
    uint16_t status;    /* an enum ctr_status */
    uint16_t domain;    /* the privilege levels that it covers */
};

/* Makes an empty set. options may be NULL. */
int ctr_create(ctr_set **set, const struct ctr_options *options);
/* set may be running, or NULL. */
void ctr_destroy(ctr_set *set);

/*
 * Adds events, written as for ctrstat -e, to a stopped set, and sets all its counts to zero.
 * Returns how many values the set then has. On failure the set is as it was:
 *   -ENOENT      a name is unknown         -EOPNOTSUPP  this machine has no such event
 *   -EINVAL      the list is malformed     -EACCES      this user may not count it
 *   -ENOSPC      it conflicts with the rest of the set
 * For an event that can't be counted, ctr_error() gives "EVENT: reason".
 */
int ctr_add(ctr_set *set, const char *events);
/* Likewise one value, for the accesses to a range of memory. access is "w" or "rw". */
int ctr_add_range(ctr_set *set, const volatile void *start, size_t length, const char *access);
/* What ctr_add() would return for an empty set with those options. */
int ctr_query(const char *events, const struct ctr_options *options);

/* Starts counting, or goes on from where the set was stopped. */
int ctr_start(ctr_set *set);
/* Fills values, which has room for capacity of them, and returns how many the set has. */
int ctr_read(ctr_set *set, struct ctr_value *values, size_t capacity);
/* Stops counting, and then does as ctr_read(). values may be NULL. */
int ctr_stop(ctr_set *set, struct ctr_value *values, size_t capacity);
/* Sets the counts to zero. A running set runs on. */
int ctr_reset(ctr_set *set);

enum ctr_path {
    CTR_PATH_SYSCALL,
    CTR_PATH_USER /* from the counters' registers, with no system call */
};

/* How ctr_read() would read the set at this moment, in this thread. */
enum ctr_path ctr_read_path(const ctr_set *set);

/* What notices that a period has ended. */
enum ctr_trigger {
    CTR_INTERRUPT,       /* the counter itself: exactly count / period calls */
    CTR_PROFILING_TIMER, /* a look every slice_ms of the thread's CPU time: one call at most */
    CTR_VIRTUAL_TIMER,   /* likewise, of its time in user mode */
    CTR_REAL_TIMER       /* likewise, of real time */
};

/* What a callback is told. Fields may be added. */
struct ctr_overflow {
    ctr_set *set;
    size_t index;
    int64_t count;       /* of that value, at this moment */
    const void *address; /* where the thread was; NULL in a call from ctr_stop() or ctr_reset() */
    void *context;       /* the signal's ucontext_t; NULL likewise, and with CTR_EBB */
    void *data;
};

/* It interrupts the counted thread, so may call only async-signal-safe functions: none of ours. */
typedef void (*ctr_callback)(const struct ctr_overflow *overflow);

/*
 * Has callback called for every period events of the value at index, in place of any earlier one,
 * or with NULL none. The set must be stopped, and of one thread. Its counts are set to zero.
 */
int ctr_on_overflow(ctr_set *set, size_t index, uint64_t period, enum ctr_trigger trigger,
                    ctr_callback callback, void *data);

/* How many branches a set with CTR_EBB has taken, and how many of those found no overflow. */
int ctr_ebb_branches(const ctr_set *set, uint64_t *taken, uint64_t *spurious);

/*
 * Mark a part of the calling thread's work, for ctrstat --regions to count. Regions nest: an end
 * must name the innermost one, or it fails with -EINVAL and changes nothing. Run without ctrstat,
 * both return 0 at once.
 */
#if defined(__GNUC__) && !defined(__clang__)
#define CTR_DIRECT __attribute__((noplt))
#else
#define CTR_DIRECT
#endif
CTR_DIRECT int ctr_region_begin(const char *name);
CTR_DIRECT int ctr_region_end(const char *name);
/* Ends an open region that need not be the innermost one. If it isn't, the report has no tree. */
CTR_DIRECT int ctr_region_end_unnested(const char *name);
/*
 * Turns a name of length bytes, which needs no NUL, into a handle: a copy that the region functions
 * find as fast as a literal, in any thread. Without ctrstat, and on failure, the handle is "".
 */
CTR_DIRECT int ctr_region_handle(const char **handle, const char *name, size_t length);
#undef CTR_DIRECT
/* Discards the calling thread's finished calls of a region that is not open, as after a warm-up. */
int ctr_region_reset(const char *name);
/* Gives the number and the elapsed time of the calling thread's finished calls of a region. */
int ctr_region_calls(const char *name, uint64_t *calls, uint64_t *elapsed_ns);

/* Set by the library once it knows that it runs alone, after which a mark is not even a call. */
extern int ctr_regions_idle;
#ifdef __GNUC__
#define ctr_region_begin(name)                                                \
    (__atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED) ? ((void)(name), 0) \
                                                          : ctr_region_begin(name))
#define ctr_region_end(name)                                                  \
    (__atomic_load_n(&ctr_regions_idle, __ATOMIC_RELAXED) ? ((void)(name), 0) \
                                                          : ctr_region_end(name))
#endif

/* Why this thread's last call that failed did so. It lasts until the thread's next failure. */
const char *ctr_error(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

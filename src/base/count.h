/* The words that every layer shares about a count: its raw reading, its status and its domain. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Wide enough to hold any 64-bit count exactly, as well as fractions. */
typedef long double amount;

/* Whether it is a whole number that fits an int64_t. */
static inline bool amount_is_whole(amount value)
{
    return value >= INT64_MIN && value <= INT64_MAX && value == (amount)(int64_t)value;
}

/* From strongest to weakest. A value made of several parts takes the weakest. */
enum status {
    STATUS_COUNTED,
    STATUS_SCALED,
    STATUS_SIMULATED,
    STATUS_PARTIAL,
    STATUS_NOT_COUNTED,
    STATUS_DENIED,
    STATUS_UNSUPPORTED,
};

/* A status with its reason, which is NULL only for STATUS_COUNTED. Zeroed, it means counted. */
struct verdict {
    enum status status;
    const char *reason;
};

/* Ends each reason that blames a surviving descendant, whether or not --wait-all was given. */
#define WAIT_ALL_ADVICE "--wait-all waits for descendants, until a signal or --timeout"

const char *status_name(enum status status);

static inline bool status_has_value(enum status status)
{
    return status < STATUS_NOT_COUNTED;
}

static inline struct verdict verdict_weaker(struct verdict a, struct verdict b)
{
    return b.status > a.status ? b : a;
}

/* Privilege levels, as a set of bits. */
enum domain {
    DOMAIN_USER = 1,
    DOMAIN_KERNEL = 2,
    DOMAIN_HYPERVISOR = 4,
    DOMAIN_ALL = 7,
};

/* The names of a set, joined with '+'. */
const char *domain_text(unsigned domain);

/* One counter at one moment. A snapshot is an array of these, one for each slot of a plan. */
struct reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
    struct verdict verdict; /* what is known to be wrong with it */
    /* In a rotation of ours: the cycles that passed in all, and while it was running. Else 0. */
    uint64_t work, work_seen;
};

enum { NS_PER_MS = 1000 * 1000, NS_PER_SECOND = 1000 * 1000 * 1000 };

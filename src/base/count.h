/* The types that every layer uses for a count: its raw reading, status and privilege levels. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Wide enough to hold any 64-bit count exactly, as well as fractions. */
typedef long double value_t;

/* Tells whether the value is a whole number that fits an int64_t. */
static inline bool value_is_whole(value_t value)
{
    return value >= INT64_MIN && value <= INT64_MAX && value == (value_t)(int64_t)value;
}

/* Statuses run from strongest to weakest. A value made of several parts takes the weakest. */
enum status {
    STATUS_COUNTED,
    STATUS_SCALED,
    STATUS_SIMULATED,
    STATUS_PARTIAL,
    STATUS_NOT_COUNTED,
    STATUS_DENIED,
    STATUS_UNSUPPORTED,
};

/* Why a count has its status, for the cases that code acts on. Code never reads the sentence. */
enum cause {
    CAUSE_OTHER,
    CAUSE_NEVER_SCHEDULED, /* the event was enabled and never got a counter */
    CAUSE_MULTIPLEXED,     /* the event shared a counter */
    CAUSE_EVICTED,         /* the event was pinned, and some task's copy lost its counter */
    CAUSE_OTHER_ADDRESS,   /* the watchpoint of a mem:SYMBOL may have been on something else */
    CAUSE_STALE_SLOTS,     /* a top-down event took in another task's slots */
    CAUSE_NO_CORE_PMU,
    CAUSE_NOT_RECORDED, /* a metric is worked out from a file that has no count of the event */
    CAUSE_YIELDED_TO_REGIONS, /* the whole command's counter made room for those of its regions */
};

/* How far a count can be trusted. A zeroed status means that it was counted exactly. */
struct count_status {
    enum status code;
    enum cause cause;
    const char *reason; /* a sentence for the user; NULL only with STATUS_COUNTED */
};

/* Ends each reason that blames a surviving descendant, whether or not --wait-all was given. */
#define WAIT_ALL_ADVICE "--wait-all waits for descendants, until a signal or --timeout"

#define MISTIMED_REASON                                                                            \
    "the time that was counted is not the one that was meant: ctrstat was stopped, as by Ctrl-Z, " \
    "when counting was due to start or end"

static inline struct count_status status_new(enum status code, const char *reason)
{
    return (struct count_status){.code = code, .reason = reason};
}

const char *status_name(enum status status);

static inline bool status_has_value(enum status status)
{
    return status < STATUS_NOT_COUNTED;
}

static inline struct count_status status_weaker(struct count_status a, struct count_status b)
{
    return b.code > a.code ? b : a;
}

/* Privilege levels, as a set of bits. */
enum domain {
    DOMAIN_USER = 1,
    DOMAIN_KERNEL = 2,
    DOMAIN_HYPERVISOR = 4,
    DOMAIN_ALL = 7,
};

/* Returns the names of a set of privilege levels, joined with '+'. */
const char *domain_text(unsigned domain);

/* One counter at one moment. A snapshot is an array of these, one for each slot of a plan. */
struct reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns;
    struct count_status status; /* any known fault of the reading */
    /* With user-space multiplexing: all cycles, and those while this event ran. Otherwise 0. */
    uint64_t work, work_seen;
};

/* A count, or the result of a formula over counts. */
struct count_value {
    value_t value; /* scaled up to the time enabled, if the event shared a counter */
    value_t raw;   /* as it was read */
    uint64_t enabled_ns, running_ns;
    struct count_status status;
};

static inline struct count_value count_values_add(struct count_value a, struct count_value b)
{
    return (struct count_value){a.value + b.value, a.raw + b.raw, a.enabled_ns + b.enabled_ns,
                                a.running_ns + b.running_ns, status_weaker(a.status, b.status)};
}

/* The values that the formula of a shadow metric is made of; see metric/shadow.h. */
enum shadow_operand { SHADOW_OWN_COUNT, SHADOW_PARTNER, SHADOW_ELAPSED_TIME, SHADOW_TIME_ENABLED };

enum { NS_PER_MS = 1000 * 1000, NS_PER_SECOND = 1000 * 1000 * 1000 };

enum { MOST_TREE_LEVELS = 9 };

/* A metric's place in a top-down tree. It is zero for a metric that is in no tree. */
struct tree_place {
    const char *parent; /* the name of the metric above it; NULL at level 1 */
    int level;
    bool has_children; /* the CPU's metrics go deeper here, whether or not they were counted */
    bool has_importable_children; /* the vendor's metrics go deeper here, and are not imported */
    bool is_drawn;                /* --topdown asked for it, and not -M */
};

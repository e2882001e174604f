/*
 * An evlist counts one list of events: it has their plan, counters and readings. Adding events to a
 * set makes a new evlist, so that the old one is intact if that fails.
 */
#pragma once

#include "ctrstat.h"
#include "job/counting.h"
#include "lib/arch/thread.h"
#include "lib/drain_thread.h"
#include "lib/throttle.h"
#include "result/aggregate.h"

/* One value of a set, and what the fast paths need to read it. */
struct evlist_entry {
    struct ctr_value counted;          /* a template: a fully counted value, without its numbers */
    struct perf_event_mmap_page *page; /* one of the evlist's pages; valid while it has a reader */
    uint64_t zero;                     /* the raw count that stands for 0 */
    uint64_t waited_ns;                /* time enabled less time running, at that moment */
    int64_t skew_ns; /* on a hybrid CPU, missed time that is known to be clock skew */
    size_t slot;     /* the slot, if the value is one unscaled counter; else NOWHERE */
    /* The slots that the value is the unscaled sum of (one, or one for each core type), or NULL. */
    const index_list *slots;
};

struct evlist {
    /* Fast paths: set only if every value is one unscaled counter in a single group. */
    const void *reader; /* the thread that may read the registers, or NULL */
    int group;          /* the leader's descriptor, or -1 */
    size_t group_size;
    uint64_t *words;

    size_t count;
    struct evlist_entry *entries;

    /* Hybrid fast path: set only if every value is an unscaled sum over the core types. */
    const void *core_type_reader;        /* the thread that may read their registers */
    struct perf_event_mmap_page **pages; /* the mapped user pages, by slot */

    struct arena arena;
    const struct ctr_options *options;
    struct job job;
    struct aggregation aggregation;
    struct row *rows;

    /* Attributes beyond those in the plan. Set these before opening. */
    const struct group_member *sampled; /* interrupts after each period; or NULL */
    const index_list *sampled_slots;    /* its slot, or one for each kind of core */
    uint64_t period;
    uint64_t *ebb_codes; /* by slot, with event-based branches; else NULL */

    bool is_open;
    uint64_t opener;  /* the thread that opened the counters */
    const char *loss; /* why some tasks are no longer counted, or NULL */
    struct counting counting;
    struct drain_thread drain_thread;
    struct throttle throttle;
    /*
     * A count is the counting's snapshot less zero. Closing the counters subtracts the snapshot
     * from both, so that counters which are opened again continue the count.
     */
    struct reading *zero;
    struct reading *peeked; /* evlist_peek() has its own buffers, as it may interrupt a read */
    uint64_t *peeked_words;
};

/*
 * These return 0 or -errno, and need registry_lock(), as libpfm4 is for one thread at a time.
 * A new evlist has old's events, and then the given ones. Either may be NULL.
 */
int evlist_new(struct evlist **evlist, const struct ctr_options *options, const struct evlist *old,
               const char *events);
/* Fails if a value is known not to be countable. */
int evlist_check(const struct evlist *evlist);
/* Opens the counters, stopped. Fails unless every value can be counted. */
int evlist_open(struct evlist *evlist);

bool evlist_was_opened_here(const struct evlist *evlist);
void evlist_switch(struct evlist *evlist, bool on);
/* Reads every counter into the snapshot. */
void evlist_read(struct evlist *evlist);
/* The count of an entry that has slots, or 0 if it can't be read. It is async-signal-safe. */
uint64_t evlist_peek(const struct evlist *evlist, size_t entry);
void evlist_reset(struct evlist *evlist);
/* Closes stopped counters, and keeps their counts. */
void evlist_close(struct evlist *evlist);
/* In a forked child: drops the parent's counters and their counts. */
void evlist_disown(struct evlist *evlist);
void evlist_free(struct evlist *evlist);

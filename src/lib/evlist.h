/*
 * All that counts one list of events: its plan, its counters and their readings. Adding to a set
 * makes a new kit, so the old one is still whole if that fails.
 */
#pragma once

#include "ctrstat.h"
#include "job/counting.h"
#include "lib/arch/thread.h"
#include "lib/throttle.h"
#include "result/aggregate.h"

/* One value, and what the short ways of reading it need. */
struct evlist_entry {
    struct ctr_value counted; /* as it is when nothing is amiss, but for the numbers */
    struct perf_event_mmap_page *page;
    uint64_t zero;      /* the raw count that stands for 0 */
    uint64_t waited_ns; /* time enabled less time running, at that moment */
    int64_t
        skew_ns; /* on a hybrid CPU: the most time off every counter that is known to be no wait */
    size_t slot; /* the one counter that it is, or NOWHERE */
    /* The counters that it is the plain sum of: that one, or one for each kind of core; or NULL. */
    const index_list *slots;
};

struct evlist {
    /* Where each value is one counter as it is, and all are one group; else NULL and -1. */
    const void *reader; /* the thread that may read their registers */
    int group;
    size_t group_words;
    uint64_t *words;

    size_t count;
    struct evlist_entry *entries;

    /* On a hybrid CPU, where each value is a plain sum over the kinds of core; else NULL. */
    const void *core_type_reader;        /* the thread that may read their registers */
    struct perf_event_mmap_page **pages; /* by slot */

    struct arena arena;
    const struct ctr_options *options;
    struct job job;
    struct aggregation aggregation;
    struct row *rows;

    /* What to ask of the counters beyond the plan. Set these before opening. */
    const struct group_member *sampled; /* the one that interrupts after each period, or NULL */
    const index_list *sampled_slots;    /* its slot, or one for each kind of core */
    uint64_t period;
    uint64_t *ebb_codes; /* by slot, with event-based branches; else NULL */

    bool is_open;
    uint64_t opener;  /* the thread that opened the counters */
    const char *loss; /* why some tasks are no longer counted, or NULL */
    struct counting counting;
    struct throttle throttle;
    /*
     * A count is the counting's snapshot less zero. Closing the counters subtracts the snapshot
     * from both, so that counters which are opened again continue the count.
     */
    struct reading *zero;
    struct reading *peeked; /* evlist_peek() has room of its own, as it may interrupt a read */
    uint64_t *peeked_words;
};

/*
 * These return 0 or -errno, and need registry_lock(), as libpfm4 is for one thread at a time.
 * lists are those of all ctr_add() calls, and are copied.
 */
int evlist_make(struct evlist **evlist, const struct ctr_options *options,
                const string_list *lists);
/* Fails if a value is known not to be countable. */
int evlist_check(const struct evlist *evlist);
/* Opens the counters, stopped. Fails unless every value can be counted. */
int evlist_open(struct evlist *evlist);

/* Whether the calling thread is the one that opened them. */
bool evlist_was_opened_here(const struct evlist *evlist);
/* Starts or stops the counters. */
void evlist_switch(struct evlist *evlist, bool on);
/* Reads every counter into now. */
void evlist_read(struct evlist *evlist);
/* The count of an open lane that has slots, or 0 if it can't be read. It is async-signal-safe. */
uint64_t evlist_peek(const struct evlist *evlist, size_t entry);
void evlist_reset(struct evlist *evlist);
/* Closes stopped counters, and keeps their counts. */
void evlist_close(struct evlist *evlist);
/* In a forked child: lets go of the parent's counters, and of their counts. */
void evlist_disown(struct evlist *evlist);
void evlist_free(struct evlist *evlist);

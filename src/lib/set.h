/* The inside of ctr_set, which the files of the library share. */
#pragma once

#include "lib/ebb.h"
#include "lib/evlist.h"
#include "lib/multiplex_thread.h"
#include "lib/overflow.h"
#include "lib/registry.h"

struct ctr_set {
    struct evlist *evlist;                /* NULL while it is empty */
    const bool *is_ours, *has_own_evlist; /* from fork_mark() */
    struct ctr_options options;
    bool is_running;
    bool has_run; /* since it was last added to */
    struct multiplex_thread multiplex_thread;
    struct overflow overflow;
    struct handler_slot *handler_slot; /* once it has had a callback or CTR_EBB; else NULL */
    struct ebb ebb;
    ctr_set *next;
};

static inline bool set_uses_ebb(const ctr_set *set)
{
    return set->options.flags & CTR_EBB;
}

/* Gives a stopped set new counters. events are added unless NULL. Returns as ctr_add() does. */
int set_remake(ctr_set *set, const char *events);

/* In a forked child: leaves the set stopped, with its events and no counts. */
void set_disown(ctr_set *set);
/* Does so if no fork handler has, as after _Fork(). A call that uses a set begins with it. */
void set_notice_fork(ctr_set *set);

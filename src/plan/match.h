/* Giving each event a counter that it may use: bipartite matching, by augmenting paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COUNTER_LIMIT = 32 };

struct counter_request {
    uint32_t allowed;   /* a bit for each counter */
    uint32_t preferred; /* those to try first */
    int counter;        /* the answer */
};

/* Finds an assignment with at most depth wishes on each counter, whenever there is one. */
bool match_counters(struct counter_request *counter_requests, size_t count, size_t depth);
/* Assigns with the least depth possible, and returns it. Every wish must allow some counter. */
size_t match_evenly(struct counter_request *counter_requests, size_t count);

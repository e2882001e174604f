/* Assigns each event a counter that it may use, by bipartite matching with augmenting paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COUNTER_LIMIT = 32 };

struct counter_request {
    uint32_t allowed;   /* a bit for each counter */
    uint32_t preferred; /* the counters to try first */
    int counter;        /* the answer */
};

/* Finds an assignment of one counter to each request, whenever there is one. */
bool match_counters(struct counter_request *requests, size_t count);
/* Assigns with the least depth possible, and returns it. Each request must allow a counter. */
size_t match_evenly(struct counter_request *requests, size_t count);

#include "plan/match.h"

struct matching {
    struct counter_request *counter_requests;
    size_t placed; /* the wishes before this one have a counter */
    size_t depth;
    size_t loads[COUNTER_LIMIT];
    uint32_t visited;
};

static bool take_free(struct matching *self, struct counter_request *counter_request,
                      uint32_t counters)
{
    for (; counters; counters &= counters - 1) {
        const int counter = __builtin_ctz(counters);
        if (self->loads[counter] < self->depth) {
            self->loads[counter]++;
            counter_request->counter = counter;
            return true;
        }
    }
    return false;
}

static bool place(struct matching *self, struct counter_request *counter_request)
{
    if (take_free(self, counter_request, counter_request->allowed & counter_request->preferred) ||
        take_free(self, counter_request, counter_request->allowed))
        return true;
    for (uint32_t left = 0; (left = counter_request->allowed & ~self->visited);) {
        const int counter = __builtin_ctz(left);
        self->visited |= 1U << counter;
        for (struct counter_request *other = self->counter_requests;
             other < self->counter_requests + self->placed; other++) {
            if (other->counter == counter && place(self, other)) {
                counter_request->counter = counter;
                return true;
            }
        }
    }
    return false;
}

static bool place_rest(struct matching *self, size_t count)
{
    for (; self->placed < count; self->placed++) {
        self->visited = 0;
        if (!place(self, &self->counter_requests[self->placed]))
            return false;
    }
    return true;
}

bool match_counters(struct counter_request *counter_requests, size_t count, size_t depth)
{
    return place_rest(&(struct matching){.counter_requests = counter_requests, .depth = depth},
                      count);
}

size_t match_evenly(struct counter_request *counter_requests, size_t count)
{
    struct matching matching = {.counter_requests = counter_requests, .depth = 1};
    while (!place_rest(&matching, count))
        matching.depth++;
    return matching.depth;
}

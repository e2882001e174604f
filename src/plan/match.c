#include "plan/match.h"

struct matching {
    struct counter_request *requests;
    size_t placed; /* the requests before this index have a counter */
    size_t depth;
    size_t loads[COUNTER_LIMIT];
    uint32_t visited;
};

static bool take_free(struct matching *matching, struct counter_request *request, uint32_t counters)
{
    for (; counters; counters &= counters - 1) {
        const int counter = __builtin_ctz(counters);
        if (matching->loads[counter] < matching->depth) {
            matching->loads[counter]++;
            request->counter = counter;
            return true;
        }
    }
    return false;
}

static bool place(struct matching *matching, struct counter_request *request)
{
    if (take_free(matching, request, request->allowed & request->preferred) ||
        take_free(matching, request, request->allowed))
        return true;
    for (uint32_t left = 0; (left = request->allowed & ~matching->visited);) {
        const int counter = __builtin_ctz(left);
        matching->visited |= 1U << counter;
        for (struct counter_request *other = matching->requests;
             other < matching->requests + matching->placed; other++) {
            if (other->counter == counter && place(matching, other)) {
                request->counter = counter;
                return true;
            }
        }
    }
    return false;
}

static bool place_remaining(struct matching *matching, size_t count)
{
    for (; matching->placed < count; matching->placed++) {
        matching->visited = 0;
        if (!place(matching, &matching->requests[matching->placed]))
            return false;
    }
    return true;
}

bool match_counters(struct counter_request *requests, size_t count)
{
    return place_remaining(&(struct matching){.requests = requests, .depth = 1}, count);
}

size_t match_evenly(struct counter_request *requests, size_t count)
{
    struct matching matching = {.requests = requests, .depth = 1};
    while (!place_remaining(&matching, count))
        matching.depth++;
    return matching.depth;
}

#include "plan/match.h"

struct matching {
    struct wish *wishes;
    size_t placed; /* the wishes before this one have a counter */
    size_t depth;
    size_t loads[COUNTER_LIMIT];
    uint32_t visited;
};

static bool take_free(struct matching *self, struct wish *wish, uint32_t counters)
{
    for (; counters; counters &= counters - 1) {
        const int counter = __builtin_ctz(counters);
        if (self->loads[counter] < self->depth) {
            self->loads[counter]++;
            wish->counter = counter;
            return true;
        }
    }
    return false;
}

static bool place(struct matching *self, struct wish *wish)
{
    if (take_free(self, wish, wish->allowed & wish->preferred) ||
        take_free(self, wish, wish->allowed))
        return true;
    for (uint32_t left = 0; (left = wish->allowed & ~self->visited);) {
        const int counter = __builtin_ctz(left);
        self->visited |= 1U << counter;
        for (struct wish *other = self->wishes; other < self->wishes + self->placed; other++) {
            if (other->counter == counter && place(self, other)) {
                wish->counter = counter;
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
        if (!place(self, &self->wishes[self->placed]))
            return false;
    }
    return true;
}

bool match_counters(struct wish *wishes, size_t count, size_t depth)
{
    return place_rest(&(struct matching){.wishes = wishes, .depth = depth}, count);
}

size_t match_evenly(struct wish *wishes, size_t count)
{
    struct matching matching = {.wishes = wishes, .depth = 1};
    while (!place_rest(&matching, count))
        matching.depth++;
    return matching.depth;
}

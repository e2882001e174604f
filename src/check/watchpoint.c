/* The check that a watchpoint counts exactly the accesses to its variable. */
#include "check/checks.h"
#include "check/gauge.h"

enum { WATCHED = 8, NEIGHBOUR = 0 };

static volatile uint64_t words[16] __attribute__((aligned(128)));

/* Two reads and a write of the watched word, and a write near it. */
static void access_words(uint64_t turns)
{
    for (uint64_t i = 0; i < turns; i++) {
        const uint64_t first = words[WATCHED];
        words[WATCHED] = first + 1;
        words[NEIGHBOUR] = words[WATCHED];
    }
}

static void judge_accesses(struct inquiry *inquiry, const char *label, const char *access,
                           int64_t per_turn)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = label};
    const struct trial trial = {
        .label = label, .work = access_words, .turns = 1000, .per_turn = per_turn, .runs = 3};
    if (gauge_open(&gauge, NULL, (struct ctr_options){.domain = CTR_USER}) &&
        gauge_accepts(&gauge, ctr_add_range(gauge.set, &words[WATCHED], sizeof *words, access)))
        gauge_judge(&gauge, &trial, 0);
}

void check_watchpoint(struct inquiry *inquiry)
{
    judge_accesses(inquiry, "writes", "w", 1);
    judge_accesses(inquiry, "reads and writes", "rw", 3);
}

/* The shape of each event over a run of any length, in a few characters and constant memory. */
#pragma once

#include "print/page.h"
#include "result/report.h"

/* Zeroed, it has seen no interval. */
struct sparklines {
    ARRAY(struct sparkline) events;
    uint64_t intervals;
    unsigned halvings; /* each point stands for 2 to this power intervals */
};

void sparklines_add(struct sparklines *sparklines, struct arena *arena, uint64_t period_ns,
                    const struct interval *interval);
void sparklines_write(const struct page *page, const struct sparklines *sparklines,
                      uint64_t period_ns);

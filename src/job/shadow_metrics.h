/* The ratios that stand beside counts: IPC, frequency, miss rates. */
#pragma once

#include "vendor/catalog.h"
#include "event/event.h"
#include "result/aggregate.h"

/* The rows of events->items[i] are recipes first_rows[i] up to first_rows[i + 1]. */
void ratios_add(struct catalog *catalog, const event_list *events, const size_t *first_rows,
                struct tally *tally);

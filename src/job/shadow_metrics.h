/* The ratios that stand beside counts: IPC, frequency, miss rates. */
#pragma once

#include "event/event.h"
#include "result/aggregate.h"
#include "vendor/catalog.h"

/* The rows of events->items[i] are recipes first_rows[i] up to first_rows[i + 1]. */
void shadow_metrics_add(struct catalog *catalog, const event_list *events, const size_t *first_rows,
                        struct aggregation *aggregation);

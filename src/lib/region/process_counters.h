/* The counters of --regions=process: on every thread of the caller's process, and on the uncore. */
#pragma once

#include "job/region_shm.h"
#include "lib/region/reading.h"

struct process_counters;

/* Opens and starts the first count of the config's counters. Gives NULL for lack of memory. */
struct process_counters *process_counters_new(const struct shm_config *config, size_t count);
void process_counters_free(struct process_counters *self);
/* Each reading is the sum over all threads, living or ended. It allocates nothing. */
void process_counters_read(struct process_counters *self, struct region_reading *readings,
                           struct region_losses *losses);

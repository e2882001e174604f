/* A kernel module for the intel guest: PMUs that keep Intel's rules and count known values. */
#pragma once

#include <linux/device.h>
#include <linux/perf_event.h>

/* A sysfs file with fixed text, as an element of an array of attributes. */
#define TEXT(file, text)                                                                 \
    (&(struct perf_pmu_events_attr){                                                     \
        .attr = {.attr = {.name = (file), .mode = 0444}, .show = perf_event_sysfs_show}, \
        .event_str = (text)}                                                             \
          .attr.attr)

#define FOLDER(folder, ...)                      \
    (&(struct attribute_group){.name = (folder), \
                               .attrs = (struct attribute *[]){__VA_ARGS__, NULL}})

/* Adds value to the count at the event's first start, and never again. */
static inline void plant(struct perf_event *event, u64 value)
{
    if (!event->hw.flags)
        local64_add(value, &event->count);
    event->hw.flags = 1;
}

int hybrid_register(void);

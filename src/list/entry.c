#include "list/listing.h"

#include <inttypes.h>

#include "base/text.h"

const char *entry_kind_name(enum record_kind kind)
{
    static const char *const names[] = {
        [ENTRY_PRESET] = "preset",        [ENTRY_METRIC] = "metric", [ENTRY_USER] = "user",
        [ENTRY_GENERIC] = "generic",      [ENTRY_SYSFS] = "sysfs",   [ENTRY_NATIVE] = "native",
        [ENTRY_TRACEPOINT] = "tracepoint"};
    return names[kind];
}

const char *entry_state_name(enum entry_state state)
{
    static const char *const names[] = {[STATE_KNOWN] = "known",
                                        [STATE_PRESENT] = "present",
                                        [STATE_OPENABLE] = "openable",
                                        [STATE_REFUSED] = "refused"};
    return names[state];
}

const char *umask_name(struct arena *arena, const struct pmu_event *event,
                       const struct umask *umask)
{
    return text_join(arena, (const char *[]){event->name, umask->name}, 2, ":");
}

const char *code_text(struct arena *arena, uint64_t code)
{
    return arena_printf(arena, "0x%" PRIx64, code);
}

counter_list counter_numbers(struct arena *arena, const struct event_table *table,
                             uint32_t counters)
{
    counter_list numbers = {0};
    for (; counters; counters &= counters - 1)
        APPEND(arena, numbers, table_counter_number(table, __builtin_ctz(counters)));
    return numbers;
}

const char *counters_text(struct arena *arena, const struct event_table *table, uint32_t counters)
{
    const counter_list numbers = counter_numbers(arena, table, counters);
    string_list words = {0};
    EACH (number, numbers)
        APPEND(arena, words, arena_printf(arena, "%d", *number));
    return words.count ? list_join(arena, words, ", ") : "no known limit";
}

string_list alternate_names(struct arena *arena, const struct pmu_event *event)
{
    string_list names = {0};
    EACH (other, event->alternates)
        APPEND(arena, names, (*other)->name);
    return names;
}

#include "replay/answers.h"

#include <string.h>

#include "job/identify.h"
#include "machine/pmu.h"
#include "metric/literal.h"

static bool find_name(void *context, const char *name, struct evsel *evsel)
{
    const struct answers *self = context;
    return recording_find_name(self->recording, name, evsel);
}

static bool has_count(void *context, const struct evsel *evsel)
{
    const struct answers *self = context;
    if (evsel->is_tool_clock && evsel->clock == TOOL_ELAPSED)
        return self->is_timed;
    return recording_match(self->recording, evsel).count > 0;
}

static struct count_value unknown(const struct answers *self, const char *name)
{
    const char *reason = arena_printf(self->recording->arena,
                                      "the file does not have it; give --constant '%s=N'", name);
    return (struct count_value){.status = {STATUS_UNSUPPORTED, CAUSE_NOT_RECORDED, reason}};
}

static struct count_value read_literal(void *context, const char *name)
{
    struct answers *self = context;
    struct recorder *recorder = self->recorder;
    const struct constant *given = recorder_constant(recorder, name);
    if (given)
        return (struct count_value){.value = given->value};
    if (strcmp(name, "smt_on") == 0) {
        self->has_guessed_smt = true;
        return (struct count_value){.value = self->guess.has_smt};
    }
    if (strcmp(name, "core_wide") == 0) {
        self->has_guessed_core_wide = true;
        return (struct count_value){.value = self->guess.is_core_wide};
    }
    if (strcmp(name, "target_cpu") == 0 && !recorder->is_from_perf)
        return (struct count_value){.value = recorder->may_be_system_wide};

    /* The slots of a cycle follow from the CPU's model. */
    const bool is_of_model = strcmp(name, "slots") == 0;
    const struct resolver resolver = {.machine = is_of_model ? &recorder->machine
                                                             : &recorder->own_machine};
    struct count_value value;
    struct error ignored;
    if ((!is_of_model && !recorder->is_this_machine) || strcmp(name, "target_cpu") == 0 ||
        !literal_read(&resolver, &(struct word){.text = name}, &value, &ignored))
        return unknown(self, name);
    self->has_read_own_machine |= !is_of_model;
    return value.status.reason ? unknown(self, name) : value;
}

static struct count_value count_sources(void *context, const struct evsel *evsel)
{
    struct answers *self = context;
    struct recorder *recorder = self->recorder;
    struct arena *arena = self->recording->arena;
    const addend_list addends = recording_match(self->recording, evsel);
    if (addends.count && self->recording->events.items[addends.items->events.items[0]].box)
        return (struct count_value){.value = addends.count};
    const char *family = pmu_family_name(arena, evsel->parts.items->pmu_name);
    const char *name = job_source_count_name(arena, family);
    const struct constant *given = recorder_constant(recorder, name);
    if (given)
        return (struct count_value){.value = given->value};
    const size_t own =
        recorder->is_this_machine ? machine_family(&recorder->own_machine, family).count : 0;
    self->has_read_own_machine |= own > 0;
    return own ? (struct count_value){.value = own} : unknown(self, name);
}

struct recorded_counts answers_for_resolver(struct answers *answers)
{
    return (struct recorded_counts){answers, find_name, has_count, read_literal, count_sources};
}

bool answers_take_constant(const char *name)
{
    return literal_is_name(name) || strcmp(name, "aggr_nr") == 0 ||
           glob_matches("source_count(?*)", name);
}

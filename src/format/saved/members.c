#include "format/saved/members.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

#include "base/secrets.h"
#include "format/saved/rows.h"

struct run saved_run(struct fields *fields, const json_t *object, bool is_rank)
{
    struct run run = {.elapsed_ns =
                          field_whole(fields, object, "elapsed_ns", REQUIRED, UINT64_MAX)};
    run.paused_ns = field_whole(fields, object, "paused_ns", OPTIONAL, UINT64_MAX);
    run.user_ns = field_whole(fields, object, "user_ns", OPTIONAL, UINT64_MAX);
    run.system_ns = field_whole(fields, object, "system_ns", OPTIONAL, UINT64_MAX);
    const json_t *exit = field_object(fields, object, "exit", OPTIONAL);
    run.exit_status.signal = (int)field_whole(fields, exit, "signal", OPTIONAL, NSIG);
    if (exit && !run.exit_status.signal)
        run.exit_status.code = (int)field_whole(fields, exit, "code", REQUIRED, UCHAR_MAX);
    run.exit_status.timed_out = field_flag(fields, object, "timed_out");
    run.interruption = (int)field_whole(fields, object, "interrupted", OPTIONAL, NSIG);
    run.is_outlived = field_flag(fields, object, "outlived");
    run.is_mistimed = field_flag(fields, object, "mistimed");
    run.pass = (int)field_whole(fields, object, "pass", OPTIONAL, INT_MAX - 1);
    run.repeat = field_whole(fields, object, "repeat", OPTIONAL, INT_MAX);
    run.is_left_out = field_flag(fields, object, "left_out");
    run.has_reference = json_object_get(object, "reference") != NULL;
    run.reference = field_value(fields, object, "reference", OPTIONAL);
    if (is_rank)
        run.scope = saved_rank(fields, object, "scope");
    return run;
}

static time_t read_start(struct fields *fields, const json_t *document)
{
    struct tm moment = {0};
    const char *end =
        strptime(field_text(fields, document, "started", REQUIRED), "%FT%T%z", &moment);
    if (!end || *end)
        fields_refuse(fields, "started", "is not a time such as 2026-01-31T12:00:00Z");
    const long offset = moment.tm_gmtoff; /* timegm() clears tm_gmtoff */
    return timegm(&moment) - offset;
}

static bool words_hold(string_list words, const char *text)
{
    return FIND(word, words, strstr(*word, text));
}

/* A value of -L that went into a secret is one too, in a report that --show-secrets saved. */
static void mask_parameters(struct report *report, string_list command, string_list environment)
{
    EACH (label, report->labels)
        if (FIND(name, report->parameters, strcmp(*name, label->key) == 0) &&
            (words_hold(command, label->value) || words_hold(environment, label->value)) &&
            !words_hold(report->command, label->value) &&
            !words_hold(report->environment, label->value))
            label->value = SECRETS_MASK;
}

void saved_heading(struct fields *fields, const json_t *document, struct report *report)
{
    const string_list command = field_texts(fields, document, "command", REQUIRED);
    const string_list environment = field_texts(fields, document, "environment", OPTIONAL);
    report->command = secrets_mask_words(fields->arena, command);
    report->environment = secrets_mask_words(fields->arena, environment);
    report->topdown_options = secrets_mask_words(
        fields->arena, field_texts(fields, document, "topdown_options", OPTIONAL));
    report->source = field_text(fields, document, "source", OPTIONAL);
    report->cpus = field_text(fields, document, "cpus", OPTIONAL);
    report->has_all_cpus = field_flag(fields, document, "all_cpus");
    report->has_descendants = field_flag(fields, document, "children");
    report->counts_regions = field_flag(fields, document, "counts_regions");
    report->lacks_children = field_flag(fields, document, "no_inherit");
    report->delay_ns = field_whole(fields, document, "delay_ns", OPTIONAL, UINT64_MAX);
    report->time_limit_ns = field_whole(fields, document, "time_limit_ns", OPTIONAL, UINT64_MAX);
    report->is_controlled = field_flag(fields, document, "controlled");
    report->hidden = field_whole(fields, document, "hidden", OPTIONAL, INT_MAX);
    report->cgroups = field_texts(fields, document, "cgroups", OPTIONAL);
    report->sweep = field_text(fields, document, "sweep", OPTIONAL);
    report->started = read_start(fields, document);
    report->repeats = field_whole(fields, document, "repeats", OPTIONAL, INT_MAX);
    report->interval_ns = field_whole(fields, document, "interval_ns", OPTIONAL, UINT64_MAX);

    const json_t *machine = field_object(fields, document, "machine", REQUIRED);
    report->machine.host = field_text(fields, machine, "host", REQUIRED);
    report->machine.kernel = field_text(fields, machine, "kernel", REQUIRED);
    report->machine.cpu = field_text(fields, machine, "cpu", REQUIRED);
    report->machine.cpu_id = field_text(fields, machine, "cpu_id", OPTIONAL);
    json_t *constants = field_object(fields, machine, "constants", OPTIONAL);
    for (void *at = json_object_iter(constants); at; at = json_object_iter_next(constants, at)) {
        const char *name = arena_copy(fields->arena, json_object_iter_key(at));
        APPEND(fields->arena, report->machine.constants,
               (struct constant){name, field_value(fields, constants, name, REQUIRED)});
    }

    const json_t *rank_info = field_object(fields, document, "launch", OPTIONAL);
    report->rank_info.has_rank = json_is_number(json_object_get(rank_info, "rank"));
    report->rank_info.rank = (uint32_t)field_whole(fields, rank_info, "rank", OPTIONAL, INT32_MAX);
    report->rank_info.size = (uint32_t)field_whole(fields, rank_info, "size", OPTIONAL, INT32_MAX);
    report->rank_info.job = field_text(fields, rank_info, "job", OPTIONAL);
    report->rank_info.step = field_text(fields, rank_info, "step", OPTIONAL);
    report->rank_info.launcher = field_text(fields, rank_info, "launcher", OPTIONAL);
    report->rank_info.start_fraction_ns =
        field_whole(fields, rank_info, "start_fraction_ns", OPTIONAL, NS_PER_SECOND - 1);
    report->rank_info.replaced_age_ms =
        field_whole(fields, rank_info, "replaced_age_ms", OPTIONAL, INT64_MAX);
    report->rank_info.parent_start_ticks =
        field_whole(fields, rank_info, "parent_start_ticks", OPTIONAL, INT64_MAX);
    report->rank_info.parent_pid =
        (uint32_t)field_whole(fields, rank_info, "parent_pid", OPTIONAL, INT32_MAX);
    report->rank_info.pid = (uint32_t)field_whole(fields, rank_info, "pid", OPTIONAL, INT32_MAX);
    const json_t *simulator = field_object(fields, document, "simulator", OPTIONAL);
    if (simulator) {
        report->simulator.name = field_text(fields, simulator, "name", REQUIRED);
        report->simulator.version = field_text(fields, simulator, "version", REQUIRED);
        report->simulator.caches = field_text(fields, simulator, "caches", REQUIRED);
    }

    json_t *labels = field_object(fields, document, "labels", OPTIONAL);
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        const char *key = arena_copy(fields->arena, json_object_iter_key(at));
        const char *value = field_text(fields, labels, key, REQUIRED);
        APPEND(fields->arena, report->labels,
               (struct label){key, secrets_mask_value(fields->arena, key, value ? value : "")});
    }
    labels_sort(&report->labels);
    report->parameters = field_texts(fields, document, "parameters", OPTIONAL);
    mask_parameters(report, command, environment);
}

bool saved_has_heading(const json_t *document)
{
    static const char *const keys[] = {"format", "version", "command",    "started",
                                       "labels", "machine", "interval_ns"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (!json_object_get(document, keys[i]))
            return false;
    return true;
}

void saved_ending(struct fields *fields, const json_t *document, struct report *report)
{
    const json_t *passes = field_object(fields, document, "passes", OPTIONAL);
    report->passes = passes ? (int)field_whole(fields, passes, "count", REQUIRED, INT_MAX) : 1;
    report->reference = field_text(fields, passes, "reference", OPTIONAL);
    report->reference = report->reference ? report->reference : "the reference";
    report->missed_ticks = field_whole(fields, document, "missed_ticks", OPTIONAL, UINT64_MAX);
    report->lacks_elapsed = field_flag(fields, document, "untimed");
    report->is_incomplete = field_flag(fields, document, "incomplete");
    report->warnings = field_texts(fields, document, "warnings", OPTIONAL);
}

struct limit_result saved_limit_result(struct fields *fields, const json_t *object)
{
    const char *name = field_text(fields, object, "outcome", REQUIRED);
    struct limit_result limit_result = {field_text(fields, object, "limit", OPTIONAL),
                                        OUTCOME_WITHIN,
                                        field_text(fields, object, "reason", REQUIRED)};
    while (limit_result.outcome < OUTCOME_UNJUDGED &&
           strcmp(outcome_name(limit_result.outcome), name) != 0)
        limit_result.outcome++;
    if (strcmp(outcome_name(limit_result.outcome), name) != 0)
        fields_refuse_newer(fields, "outcome", name);
    return limit_result;
}

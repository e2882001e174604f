#include "replay/choice.h"

#include <string.h>

#include "replay/fit.h"

struct chooser {
    const struct choice_input *input;
    struct arena *arena;
    struct error *error;
    struct fitter fitter;
};

static bool is_kept(const struct chooser *self, const struct replay_metric *metric)
{
    const char *definition = metric->row.formula;
    return FIND(row, self->input->kept,
                row->is_metric && !row->tree.is_drawn && status_has_value(row->status.code) &&
                    text_equal_nocase(row->event, metric->row.event) &&
                    (!replay_metric_has_value(metric) ||
                     (row->formula && definition && strcmp(row->formula, definition) == 0))) !=
           NULL;
}

static const char *advice_on_cpu(const struct chooser *self)
{
    struct recorder *recorder = self->input->recorder;
    switch (recorder->knowledge) {
    case CPU_UNKNOWN:
        return "name the CPU that counted with --pmu; 'ctrlist --pmus' lists the choices";
    case CPU_ASSUMED:
        return arena_printf(self->arena,
                            "perf's file does not name the machine, so it is taken to be this one, "
                            "whose CPU is %s; --pmu names another",
                            catalog_cpu(&recorder->catalog)->title);
    case CPU_KNOWN:
        break;
    }
    return NULL;
}

static bool needs_specific_events(const struct fitted *fit)
{
    EACH (metric, fit->metrics)
        if (FIND(evsel, metric->event->operands, evsel_is_cpu_specific(evsel)))
            return true;
    return false;
}

/* option is what asked for the metrics, or NULL for --define. */
static bool fail_without_counts(const struct chooser *self, const struct fitted *fit,
                                const char *option)
{
    enum { MOST_SHOWN = 12 };
    struct arena *arena = self->arena;
    const char *path = self->input->path;
    const struct row *first = &fit->metrics.items->row;
    const char *advice = advice_on_cpu(self);
    string_list missing = {0};
    EACH (metric, fit->metrics)
        replay_metric_add_missing(arena, metric->event, &missing);
    if (!missing.count) {
        (void)fail(self->error, ERROR_INVALID, "%s: cannot work out %s: %s", path, first->event,
                   first->status.reason);
        if (advice && first->status.cause != CAUSE_NOT_RECORDED)
            error_hint(self->error, "%s", advice);
        return false;
    }
    const size_t more = missing.count > MOST_SHOWN ? missing.count - MOST_SHOWN : 0;
    missing.count -= more;
    (void)fail(self->error, ERROR_INVALID, "%s has no count of %s%s, which %s needs", path,
               list_join(arena, missing, ", "),
               more ? arena_printf(arena, " and %zu more", more) : "",
               option ? option : first->event);
    string_list hints = {0};
    if (advice && needs_specific_events(fit))
        APPEND(arena, hints, advice);
    if (option)
        APPEND(arena, hints,
               arena_printf(arena, "'ctrstat %s --save FILE COMMAND' records all that it needs",
                            option));
    return with_hint(self->error, "%s", list_join(arena, hints, ". "));
}

static void add_warnings(const struct chooser *self, const struct fitted *fit,
                         string_list *warnings)
{
    const struct choice_input *input = self->input;
    const struct answers *answers = &fit->answers;
    const bool relies_on_machine =
        answers->has_read_own_machine ||
        FIND(metric, fit->metrics, replay_metric_is_cpu_specific(input->recording, metric));
    if (input->recorder->knowledge == CPU_ASSUMED && relies_on_machine)
        list_add_once(self->arena, warnings, advice_on_cpu(self));
    if (answers->has_guessed_smt)
        list_add_once(self->arena, warnings,
                      arena_printf(self->arena,
                                   "the file does not say whether SMT was on. Its events fit the "
                                   "formulas for SMT %s; --constant smt_on=%d says otherwise",
                                   answers->guess.has_smt ? "on" : "off", !answers->guess.has_smt));
}

static void accept(const struct chooser *self, const struct fitted *fit, bool *is_used,
                   struct choice *choice)
{
    EACH (metric, fit->metrics) {
        replay_metric_mark_used(metric, is_used);
        if (metric->row.tree.is_drawn || !is_kept(self, metric))
            APPEND(self->arena, choice->metrics, *metric);
    }
    add_warnings(self, fit, &choice->warnings);
}

static bool choose_list(struct chooser *self, struct choice *choice)
{
    const string_list *lists = &self->input->request->what.metric_lists;
    struct fitted list;
    if (!fit_list(&self->fitter, &list))
        return false;
    if (list.metrics.count && !list.with_value &&
        !FIND(metric, list.metrics, is_kept(self, metric)))
        return fail_without_counts(
            self, &list,
            lists->count ? arena_printf(self->arena, "-M %s", list_join(self->arena, *lists, ","))
                         : NULL);
    accept(self, &list, choice->is_in_list, choice);
    return true;
}

static bool choose_tree(struct chooser *self, struct choice *choice)
{
    struct fitted tree;
    if (self->input->recorder->knowledge == CPU_UNKNOWN)
        return fail(self->error, ERROR_INVALID, "%s: --topdown needs to know which CPU counted",
                    self->input->path) ||
               with_hint(self->error, "%s", advice_on_cpu(self));
    if (!fit_tree(&self->fitter, self->input->request->what.topdown_level, &tree))
        return false;
    if (!tree.with_value)
        return fail_without_counts(self, &tree, "--topdown");
    accept(self, &tree, choice->is_in_tree, choice);
    return true;
}

bool choice_make(const struct choice_input *input, struct choice *choice, struct error *error)
{
    struct arena *arena = input->recording->arena;
    const size_t count = input->recording->events.count + 1;
    struct chooser self = {input, arena, error,
                           fitter_new(input->recorder, input->recording, input->is_timed, error)};
    *choice = (struct choice){.is_in_tree = NEW(arena, bool, count),
                              .is_in_list = NEW(arena, bool, count)};
    self.fitter.resolver.warnings = &choice->warnings;
    if (!arena_ok(arena, error) ||
        !job_parse_metrics(&input->request->what, &self.fitter.resolver, &self.fitter.specs, error))
        return false;
    if (self.fitter.specs.specs.count && !choose_list(&self, choice))
        return false;
    if (input->request->asks_topdown && !choose_tree(&self, choice))
        return false;
    EACH (warning, input->recorder->catalog.warnings)
        list_add_once(arena, &choice->warnings, *warning);
    return arena_ok(arena, error);
}

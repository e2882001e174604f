#include "replay/fit.h"

#include <string.h>

#include "metric/metrics.h"
#include "metric/tree.h"

static bool is_same_metric(const struct event *a, const struct event *b)
{
    return strcmp(a->name, b->name) == 0 && core_types_equal(a->core_type, b->core_type);
}

/* Lists the privilege levels that the events were counted at, with all levels first. */
static void find_domains(struct fitter *self)
{
    for (int only_all = 1; only_all >= 0; only_all--)
        EACH (event, self->recording->events) {
            const unsigned domain = event->row.domain;
            const bool has_domain = !event->evsel.is_tool_clock && !event->row.is_cpu_time;
            if (has_domain && (domain == DOMAIN_ALL) == only_all &&
                !FIND(known, self->domains, *known == domain))
                APPEND(self->arena, self->domains, domain);
        }
    if (!self->domains.count)
        APPEND(self->arena, self->domains, DOMAIN_ALL);
}

struct fitter fitter_new(struct recorder *recorder, const struct recording *recording,
                         bool is_timed, struct error *error)
{
    struct fitter self = {.arena = recording->arena,
                          .error = error,
                          .recorder = recorder,
                          .recording = recording,
                          .is_timed = is_timed,
                          .resolver = recorder_resolver(recorder)};
    self.resolver.system_wide = recorder->may_be_system_wide;
    find_domains(&self);
    return self;
}

/* Resolves the tree to that level or, with 0, the list of metrics. Each takes a domain that fits.
 */
static bool resolve(struct fitter *self, int level, struct fitted *fit)
{
    const struct recorded_counts recorded = answers_for_resolver(&fit->answers);
    struct resolver resolver = self->resolver;
    resolver.recorded = &recorded;
    EACH (domain, self->domains) {
        event_list events = {0};
        resolver.domain = *domain;
        if (level ? !resolve_topdown(&resolver, level, &events, self->error)
                  : !resolve_metrics(&resolver, &self->specs, &events, self->error))
            return false;
        EACH (event, events) {
            if (!event->is_metric && strcmp(event->name, TREE_CYCLES) != 0)
                continue;
            const struct replay_metric new = replay_metric_new(self->recording, event);
            struct replay_metric *old =
                FIND(metric, fit->metrics, is_same_metric(metric->event, event));
            if (!old)
                APPEND(self->arena, fit->metrics, new);
            else if (!replay_metric_has_value(old) && replay_metric_has_value(&new))
                *old = new;
        }
        if (!FIND(metric, fit->metrics, metric->row.status.cause == CAUSE_NOT_RECORDED))
            break;
    }
    return arena_ok(self->arena, self->error);
}

static void score(const struct fitter *self, struct fitted *fit)
{
    const size_t count = self->recording->events.count;
    bool *is_used = NEW(self->arena, bool, count + 1);
    EACH (metric, fit->metrics) {
        fit->with_value += replay_metric_has_value(metric) && metric->row.is_metric;
        if (is_used)
            replay_metric_mark_used(metric, is_used);
    }
    for (size_t i = 0; is_used && i < count; i++)
        fit->events_used += is_used[i];
}

/* With SMT on, only counts of whole cores may be read as such. With it off, any count is one. */
static bool is_possible(const struct recorder *recorder, struct guess guess)
{
    const struct constant *smt = recorder_constant(recorder, "smt_on");
    if (smt && (smt->value > 0) != guess.has_smt)
        return false;
    return !guess.is_core_wide || !guess.has_smt || recorder->may_be_system_wide;
}

/*
 * Some formulas use other events with SMT, or for whole cores. Whoever recorded those events had
 * such a machine, so the guess that gives the most values and uses the most events wins.
 */
static bool resolve_best(struct fitter *self, int level, struct fitted *best)
{
    static const struct guess guesses[] = {
        {true, false}, {true, true}, {false, false}, {false, true}};
    bool is_first = true;
    for (size_t i = 0; i < LENGTH(guesses); i++) {
        if (!is_possible(self->recorder, guesses[i]))
            continue;
        struct fitted fit = {
            .answers = {self->recorder, self->recording, self->is_timed, .guess = guesses[i]}};
        if (!resolve(self, level, &fit))
            return false;
        score(self, &fit);
        const int order = is_first ? 1 : ORDER(fit.with_value, best->with_value);
        if (order > 0 || (order == 0 && fit.events_used > best->events_used))
            *best = fit;
        is_first = false;
        if (!fit.answers.has_guessed_smt && !fit.answers.has_guessed_core_wide)
            break;
    }
    return true;
}

static bool are_siblings(const struct event *a, const struct event *b)
{
    return b->tree.level == a->tree.level && strcmp(b->tree.parent, a->tree.parent) == 0 &&
           core_types_equal(a->core_type, b->core_type);
}

/* Keeps the branches that were recorded: those in which no child lacks a count. */
static void prune(struct arena *arena, struct fitted *tree)
{
    replay_metric_list kept = {0};
    EACH (node, tree->metrics) {
        const struct event *event = node->event;
        const bool is_cut =
            event->tree.level > 1 &&
            (FIND(other, tree->metrics,
                  are_siblings(event, other->event) &&
                      other->row.status.cause == CAUSE_NOT_RECORDED) ||
             !FIND(other, kept,
                   strcmp(other->event->name, event->tree.parent) == 0 &&
                       core_types_equal(other->event->core_type, event->core_type)));
        if (!is_cut)
            APPEND(arena, kept, *node);
    }
    tree->metrics = kept;
}

/* perf stat --cputype records the tree of one kind of core. */
static void drop_absent_core_types(struct arena *arena, struct fitted *tree)
{
    replay_metric_list kept = {0};
    EACH (node, tree->metrics)
        if (FIND(other, tree->metrics,
                 other->row.is_metric && replay_metric_has_value(other) &&
                     core_types_equal(other->event->core_type, node->event->core_type)))
            APPEND(arena, kept, *node);
    tree->metrics = kept;
}

bool fit_list(struct fitter *self, struct fitted *list)
{
    return resolve_best(self, 0, list);
}

bool fit_tree(struct fitter *self, int asked, struct fitted *tree)
{
    if (!resolve_best(self, asked ? asked : 1, tree))
        return false;
    for (int level = 2; !asked && tree->with_value && level <= MOST_TREE_LEVELS; level++) {
        struct fitted deeper;
        if (!FIND(node, tree->metrics,
                  node->row.tree.level == level - 1 && node->row.tree.has_children))
            break;
        if (!resolve_best(self, level, &deeper))
            return false;
        prune(self->arena, &deeper);
        if (FIND(node, deeper.metrics, node->row.tree.level == level))
            *tree = deeper;
    }
    if (tree->with_value)
        drop_absent_core_types(self->arena, tree);
    return true;
}

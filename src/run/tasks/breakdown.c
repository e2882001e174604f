#include "run/tasks/breakdown.h"

#include <stdlib.h>
#include <string.h>

#include "run/losses.h"

static const char *const gap_reasons[GAPS] = {
    [GAP_RUNNING] = "the kernel tells a task's count only at its exit, and some were still running "
                    "when the command ended. " WAIT_ALL_ADVICE,
    [GAP_LOST] = "the kernel dropped records of tasks, as they came faster than ctrstat could read "
                 "them. Raise 'ulimit -l' or kernel.perf_event_mlock_kb if they are low",
    [GAP_SILENT] = "the kernel wrote no count at the exit of some tasks",
};
static const char wrong_names[] =
    "the kernel dropped records of tasks, so some names and parents may be missing or wrong";
static const char estimates_differ[] =
    "the estimate of the total, less those of the tasks: each is scaled by its own time on a "
    "counter, and a short task may get none. The raw counts add up";

static const struct verdict sampled = {
    STATUS_SCALED,
    "an estimate from samples, one in about a million events or a quarter of a millisecond: this "
    "kernel "
    "does not record a task's count at its exit. What no sample stands for is not attributed"};
static const struct verdict undersampled = {
    STATUS_PARTIAL,
    "a lower bound: this kernel does not record a task's count at its exit, and gave fewer samples "
    "than the total calls for. What no sample stands for is not attributed"};
static const struct verdict lost_samples = {
    STATUS_NOT_COUNTED,
    "it has no sample: this kernel does not record a task's count at its exit, and gave fewer "
    "samples than the total calls for. It is in what is not attributed"};
static const struct verdict unsampled = {
    STATUS_NOT_COUNTED, "too little for a sample, and this kernel does not record a task's count "
                        "at its exit. It is in what is not attributed"};
static const char total_alone[] =
    "not split by task: this kernel does not record a task's count at its exit, and this event "
    "cannot be sampled";
static const char still_running[] =
    "a lower bound: it was still running when the command ended. " WAIT_ALL_ADVICE;

/* The tasks that one row stands for. */
struct account {
    const struct life *const *lives;
    size_t count;
};

struct holding {
    struct share share;
    struct verdict verdict;
};

/* What the samples of one column are measured against. */
struct sampling {
    struct share total;
    amount enabled_per_running; /* of its event, over all its CPUs and kinds of core */
    bool lacks_samples;
};

struct splitter {
    const struct job *job;
    const struct census *census;
    const struct tally *tally;
    const struct reading *total;
    struct arena *arena;
    enum scope_key key; /* the finest that was asked for */
    ARRAY(struct account) accounts;
    struct reading *snapshot;   /* of one account, with each column in its first slot */
    struct holding *rests;      /* for each column: the total, less the accounts so far */
    struct sampling *samplings; /* for each column, where the tasks' counts come from samples */
};

static const char *process_name(const struct life *life)
{
    return (life->leader->heir ? life->leader->heir : life->leader)->name;
}

static int compare_owners(const struct life *a, const struct life *b, enum scope_key key)
{
    if (key == SCOPE_COMM)
        return strcmp(process_name(a), process_name(b));
    if (key == SCOPE_PID) {
        a = a->leader;
        b = b->leader;
    }
    return ORDER(a->serial, b->serial);
}

static int by_owner(const void *a, const void *b, void *key)
{
    const struct life *first = *(const struct life *const *)a;
    const struct life *second = *(const struct life *const *)b;
    const int order = compare_owners(first, second, *(const enum scope_key *)key);
    return order ? order : compare_owners(first, second, SCOPE_TID);
}

static int by_birth(const void *a, const void *b)
{
    return compare_owners(*((const struct account *)a)->lives, *((const struct account *)b)->lives,
                          SCOPE_TID);
}

static void make_accounts(struct splitter *self, struct arena *scratch)
{
    const size_t count = self->census->lives.count;
    const struct life **sorted = NEW(scratch, const struct life *, count);
    if (!sorted || !count)
        return;
    memcpy(sorted, self->census->lives.items, count * sizeof(struct life *));
    qsort_r(sorted, count, sizeof(struct life *), by_owner, &self->key);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_owners(sorted[first], sorted[end], self->key) == 0)
            end++;
        APPEND(scratch, self->accounts, (struct account){sorted + first, end - first});
    }
    SORT(self->accounts, by_birth);
}

/* Samples carry no times, so a share gets its part of the total's if the counter was shared. */
static void apportion_time(const struct splitter *self, size_t column, struct share *share)
{
    const struct sampling *sampling = &self->samplings[column];
    if (!plan_group_has_hardware(self->census->columns.items[column].group))
        return;
    const amount part = sampling->total.value ? (amount)share->value / sampling->total.value : 0;
    const amount running_ns = part * sampling->total.running_ns;
    share->running_ns = (uint64_t)running_ns;
    share->enabled_ns = (uint64_t)(running_ns * sampling->enabled_per_running);
}

/* On a hybrid CPU a task may have all its samples on one kind of core, and its row adds the kinds.
 */
static bool has_samples(const struct splitter *self, const struct account *account, size_t column)
{
    const struct census *census = self->census;
    const struct request *request = self->job->request;
    const bool adds_kinds = census_member(census, column)->encoding.on_one_core_type &&
                            (!request->no_merge || request->hybrid_merge);
    const size_t end = adds_kinds ? census->columns.count : column + 1;
    for (size_t other = adds_kinds ? 0 : column; other < end; other++)
        for (size_t i = 0; i < account->count && census_shares_event(census, column, other); i++)
            if (account->lives[i]->counts[other].share.value)
                return true;
    return false;
}

static void judge_samples(const struct splitter *self, const struct account *account, size_t column,
                          struct holding *own)
{
    const struct sampling *sampling = &self->samplings[column];
    apportion_time(self, column, &own->share);
    if (member_period(census_member(self->census, column)) == 1 || !sampling->total.value)
        return;
    const struct verdict some = sampling->lacks_samples ? undersampled : sampled;
    const struct verdict none = sampling->lacks_samples ? lost_samples : unsampled;
    own->verdict = verdict_weaker(own->verdict, has_samples(self, account, column) ? some : none);
    self->rests[column].verdict = sampled;
}

static struct holding take_account(const struct splitter *self, const struct account *account,
                                   size_t column)
{
    const struct census *census = self->census;
    const int pass = plan_pass_of(&self->job->plan, census->columns.items[column].group);
    struct holding own = {0};
    struct holding *rest = &self->rests[column];
    bool has_any = false;
    for (size_t i = 0; i < account->count; i++) {
        const struct life *life = account->lives[i];
        if (life->pass != pass)
            continue;
        if (!census_knows(census, life, column)) {
            own.verdict = (struct verdict){STATUS_PARTIAL, gap_reasons[life->gap]};
            rest->verdict = verdict_weaker(rest->verdict, own.verdict);
            continue;
        }
        if (life->gap == GAP_ESCAPED && !own.verdict.reason)
            own.verdict = (struct verdict){STATUS_PARTIAL, losses_escape(self->arena, life->name)};
        if (self->job->plan.request.by_samples &&
            (life->gap == GAP_LOST || life->gap == GAP_RUNNING))
            own.verdict = (struct verdict){
                STATUS_PARTIAL, life->gap == GAP_LOST ? gap_reasons[GAP_LOST] : still_running};
        has_any = true;
        share_add(&own.share, life->counts[column].share);
    }
    if (self->job->plan.request.by_samples)
        judge_samples(self, account, column, &own);
    share_take(&rest->share, own.share);
    if (!has_any && own.verdict.status == STATUS_PARTIAL)
        own.verdict.status = STATUS_NOT_COUNTED;
    if (self->key != SCOPE_TID && census->has_lost_lives)
        own.verdict =
            verdict_weaker(own.verdict, (struct verdict){STATUS_PARTIAL, gap_reasons[GAP_LOST]});
    return own;
}

static void put(const struct splitter *self, size_t column, struct holding holding)
{
    const struct census_column *own = &self->census->columns.items[column];
    self->snapshot[plan_slot(own->group, 0, own->member)] =
        (struct reading){.value = holding.share.value,
                         .enabled_ns = holding.share.enabled_ns,
                         .running_ns = holding.share.running_ns,
                         .verdict = holding.verdict};
}

static void label(const struct splitter *self, const struct account *account, struct row *row)
{
    const struct life *life = account->lives[0];
    const struct life *above = life == life->leader ? life->parent : life->leader;
    scope_set_text(&row->scope, SCOPE_COMM,
                   self->key == SCOPE_TID ? life->name : process_name(life));
    row->lineage = (struct lineage){.serial = life->serial};
    if (self->key == SCOPE_COMM) {
        for (size_t i = 0; i < account->count; i++)
            row->lineage.processes += account->lives[i] == account->lives[i]->leader &&
                                      account->lives[i]->pass == life->pass;
        return;
    }
    row->lineage.parent = above ? above->serial : 0;
    row->lineage.ppid = life->ppid;
    scope_set_number(&row->scope, SCOPE_PID, life->pid);
    if (self->key == SCOPE_TID)
        scope_set_number(&row->scope, SCOPE_TID, life->tid);
}

/* Uncore events and the command's CPU times are known only for the whole. */
static bool can_split(const struct splitter *self, const struct recipe *recipe,
                      const struct row *total)
{
    const struct plan *plan = &self->job->plan;
    bool has_own = false;
    if (!status_has_value(total->verdict.status))
        return false;
    for (size_t i = 0; i < recipe->sum_count; i++)
        EACH (slot, recipe->sums[i].slots) {
            const bool is_own = *slot < plan->counter_slots &&
                                self->census->is_followed[self->census->column_of[*slot]];
            if (!is_own && *slot != plan_clock_slot(plan, recipe->pass, TOOL_ELAPSED))
                return false;
            has_own |= is_own;
        }
    return has_own;
}

/* Whether the row has a count of the command's tasks that samples can't split. */
static bool is_unsampled(const struct splitter *self, const struct recipe *recipe)
{
    const struct plan *plan = &self->job->plan;
    for (size_t i = 0; plan->request.by_samples && i < recipe->sum_count; i++)
        EACH (slot, recipe->sums[i].slots)
            if (*slot < plan->counter_slots && plan_counts_tasks(plan_group_of(plan, *slot)) &&
                !member_period(census_member(self->census, self->census->column_of[*slot])))
                return true;
    return false;
}

/* The rows of one event: first the accounts', and then one for the rest if there is any. */
struct block {
    bool is_split;
    size_t first;
};

static void fill_accounts(struct splitter *self, const struct block *blocks, struct row *made,
                          struct metric *ratios, struct report *report)
{
    const struct tally *tally = self->tally;
    EACH (account, self->accounts) {
        const size_t index = (size_t)(account - self->accounts.items);
        for (size_t column = 0; column < self->census->columns.count; column++)
            if (self->census->is_followed[column])
                put(self, column, take_account(self, account, column));
        tally_rows(tally, NULL, self->snapshot, made);
        for (size_t i = 0; i < tally->recipes.count; i++) {
            label(self, account, &made[i]);
            if (blocks[i].is_split)
                report->counts.items[blocks[i].first + index] = made[i];
        }
        const size_t count = tally_metrics(tally, made, report->runs.items[0].elapsed_ns, ratios);
        for (struct metric *ratio = ratios; ratio < ratios + count; ratio++) {
            const struct block *block = &blocks[ratio->row];
            ratio->row = block->first + index;
            if (block->is_split)
                APPEND(self->arena, report->metrics, *ratio);
        }
    }
}

/* Completes the row that follows the accounts' rows, and tells whether it is needed. */
static bool settle_rest(const struct splitter *self, const struct row *total, struct row *rest)
{
    scope_set_text(&rest->scope, SCOPE_COMM, ROW_REST_NAME);
    rest->lineage.serial = (uint32_t)self->census->lives.count + 1;
    if (total->running_ns < total->enabled_ns && row_adds_up(total)) {
        rest->value = total->value;
        for (const struct row *row = rest - self->accounts.count; row < rest; row++)
            rest->value -= status_has_value(row->verdict.status) ? row->value : 0;
        if (rest->verdict.status != STATUS_PARTIAL && !self->job->plan.request.by_samples)
            rest->verdict = rest->value != 0 ? (struct verdict){STATUS_SCALED, estimates_differ}
                                             : (struct verdict){0};
    }
    return rest->verdict.status != STATUS_COUNTED;
}

/* Fills in the rows for the rest, and closes up the places of those that are not needed. */
static void fill_rests(struct splitter *self, const struct block *blocks, struct row *made,
                       size_t *moved_to, struct report *report)
{
    for (size_t column = 0; column < self->census->columns.count; column++) {
        struct holding rest = self->rests[column];
        if (!rest.verdict.reason && rest.share.value)
            rest.verdict = (struct verdict){
                STATUS_PARTIAL,
                gap_reasons[self->census->has_lost_counts || self->census->has_lost_lives
                                ? GAP_LOST
                                : GAP_RUNNING]};
        if (self->job->plan.request.by_samples)
            apportion_time(self, column, &rest.share);
        if (self->census->is_followed[column])
            put(self, column, rest.verdict.reason ? rest : (struct holding){0});
    }
    tally_rows(self->tally, NULL, self->snapshot, made);
    struct row *rows = report->counts.items;
    size_t count = 0;
    for (size_t i = 0; i < report->totals.count; i++) {
        const struct row *total = &report->totals.items[i];
        size_t end = blocks[i].first + (blocks[i].is_split ? self->accounts.count : 0);
        rows[end] = blocks[i].is_split ? made[i] : *total;
        /* With nothing left over, a ratio has no value, which is no reason for a row. */
        const bool is_void = !status_has_value(made[i].verdict.status) && !made[i].enabled_ns;
        end += !blocks[i].is_split || (!is_void && settle_rest(self, total, &rows[end]));
        for (size_t from = blocks[i].first; from < end; from++) {
            moved_to[from] = count;
            rows[count++] = rows[from];
        }
    }
    report->counts.count = count;
    EACH (metric, report->metrics)
        metric->row = moved_to[metric->row];
}

/* Each task can leave less than a period on each CPU that no sample stands for, and no more. */
static bool lacks_samples(const struct splitter *self, size_t column)
{
    const struct census_column *counter = &self->census->columns.items[column];
    const uint64_t most_left = counter->group->sites.count *
                               period_at_most(member_period(census_member(self->census, column)));
    uint64_t explained = 0;
    EACH (life, self->census->lives)
        if ((*life)->pass == plan_pass_of(&self->job->plan, counter->group))
            explained += (*life)->counts[column].share.value + most_left;
    return explained < census_total(self->census, column, self->total).value;
}

static struct sampling sampling_of(const struct splitter *self, size_t column)
{
    size_t sites = 0;
    const struct share event = census_event_total(self->census, column, self->total, &sites);
    return (struct sampling){.total = census_total(self->census, column, self->total),
                             .enabled_per_running =
                                 event.running_ns ? (amount)event.enabled_ns / event.running_ns : 0,
                             .lacks_samples = lacks_samples(self, column)};
}

static void prepare(struct splitter *self, struct arena *scratch)
{
    const struct plan *plan = &self->job->plan;
    const size_t size = plan_snapshot_size(plan);
    self->snapshot = NEW(scratch, struct reading, size);
    self->rests = NEW(scratch, struct holding, self->census->columns.count);
    self->samplings = NEW(scratch, struct sampling, self->census->columns.count);
    make_accounts(self, scratch);
    if (scratch->failed)
        return;
    for (size_t slot = plan->counter_slots; slot < size; slot++)
        self->snapshot[slot] = self->total[slot];
    for (size_t column = 0; column < self->census->columns.count; column++) {
        self->rests[column].share = census_total(self->census, column, self->total);
        if (plan->request.by_samples)
            self->samplings[column] = sampling_of(self, column);
    }
}

void breakdown_apply(const struct job *job, const struct census *census, const struct tally *tally,
                     const struct reading *snapshot, struct report *report)
{
    SCOPED_ARENA scratch = {0};
    struct arena *arena = job->machine.arena;
    struct splitter self = {.job = job,
                            .census = census,
                            .tally = tally,
                            .total = snapshot,
                            .arena = arena,
                            .key = scope_finest_task(job->splits)};
    prepare(&self, &scratch);
    struct block *blocks = NEW(&scratch, struct block, tally->recipes.count);
    size_t room = 0;
    for (size_t i = 0; blocks && i < tally->recipes.count; i++) {
        blocks[i] = (struct block){
            can_split(&self, &tally->recipes.items[i], &report->counts.items[i]), room};
        if (is_unsampled(&self, &tally->recipes.items[i]))
            row_add_note(arena, &report->counts.items[i], total_alone);
        room += 1 + (blocks[i].is_split ? self.accounts.count : 0);
    }
    struct row *made = NEW(&scratch, struct row, tally->recipes.count);
    struct metric *ratios = NEW(&scratch, struct metric, tally->ratios.count);
    size_t *moved_to = NEW(&scratch, size_t, room);
    struct row *rows = NEW(arena, struct row, room);
    arena->failed |= scratch.failed;
    if (!blocks || !made || !ratios || !moved_to || !rows || arena->failed)
        return;

    report->totals = report->counts;
    report->total_metrics = report->metrics;
    report->counts = (row_list){rows, room, room};
    report->metrics = (metric_list){0};
    fill_accounts(&self, blocks, made, ratios, report);
    fill_rests(&self, blocks, made, moved_to, report);
    if (census->has_lost_lives)
        APPEND(arena, report->warnings, wrong_names);
}

#include "result/calls.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "result/ranks.h"

/* The sum of a value that some inputs may lack. */
struct value_sum {
    value_t sum;
    size_t count;
    bool is_short;
};

struct path_sum {
    struct call_path path; /* with the sum of the calls */
    struct over_ranks elapsed;
    struct value_sum total, self;
};

struct calls_adder {
    struct arena *arena, *scratch;
    const struct path_index *index;
    struct calls_rule rule;
    struct id_map sums; /* from a path's order to its path_sum */
    ARRAY(struct path_sum *) paths;
    struct id_map counted; /* the paths that each host has added a value to, by host_key() */
};

static void add_value(struct value_sum *sum, struct optional_value value)
{
    sum->sum += value.value;
    sum->count++;
    sum->is_short |= !value.is_known;
}

static struct optional_value mean_of(struct value_sum sum)
{
    if (!sum.count || sum.is_short)
        return (struct optional_value){0};
    return (struct optional_value){true, sum.sum / sum.count};
}

static value_t per_run(const struct calls_adder *self, value_t sum)
{
    return self->rule.repeats ? sum / self->rule.repeats : sum;
}

static struct optional_value value_of(const struct calls_adder *self, struct value_sum sum)
{
    struct optional_value value = mean_of(sum);
    if (value.is_known && self->rule.has_sum)
        value.value = per_run(self, sum.sum);
    return value;
}

static void add_elapsed(struct over_ranks *elapsed, const struct calls_input *input,
                        value_t elapsed_ns)
{
    over_ranks_add(elapsed, input->rank ? input->rank : &(struct scope){0}, elapsed_ns);
}

static value_t elapsed_of(const struct calls_adder *self, const struct over_ranks *elapsed)
{
    return self->rule.repeats ? per_run(self, elapsed->sum) : elapsed->max;
}

static const struct over_ranks *keep_over_ranks(const struct calls_adder *self,
                                                const struct over_ranks *elapsed)
{
    struct over_ranks *kept = self->rule.repeats ? NULL : NEW(self->arena, struct over_ranks, 1);
    if (kept)
        *kept = *elapsed;
    return kept;
}

static struct path_sum *sum_for(struct calls_adder *self, const struct row *row,
                                const struct call_path *path)
{
    const struct path_entry *entry = path_index_find(self->index, row, path);
    if (!entry)
        return NULL;
    struct path_sum *sum = id_map_find(&self->sums, entry->order);
    if (sum)
        return sum;
    sum = NEW(self->scratch, struct path_sum, 1);
    if (!sum || !id_map_set(self->scratch, &self->sums, entry->order, sum))
        return NULL;
    sum->path = (struct call_path){.inside = path->inside, .order = entry->order};
    APPEND(self->scratch, self->paths, sum);
    return sum;
}

static uint64_t host_key(const struct calls_input *input, const struct path_sum *sum)
{
    const char *host = input->rank->values[SCOPE_HOST].text;
    return hash_more(hash_of(host, strlen(host)), &sum->path.order, sizeof sum->path.order);
}

static void add_paths(struct calls_adder *self, const struct calls_input *input)
{
    EACH (path, input->row->calls->paths) {
        struct path_sum *sum = sum_for(self, input->row, path);
        if (!sum)
            return;
        sum->path.calls += path->calls;
        add_elapsed(&sum->elapsed, input, path->elapsed_ns);
        if (input->is_covered)
            continue;
        add_value(&sum->total, path->total);
        add_value(&sum->self, path->self);
        if (input->rank && input->row->is_socket_wide)
            (void)id_map_set(self->scratch, &self->counted, host_key(input, sum), sum);
    }
}

/* One rank stands for its host's sockets, so a path that only the others took lacks that host. */
static void mark_uncovered_paths(struct calls_adder *self, const struct calls_input *input)
{
    EACH (path, input->row->calls->paths) {
        struct path_sum *sum = sum_for(self, input->row, path);
        if (sum && !id_map_find(&self->counted, host_key(input, sum)))
            sum->total.is_short = sum->self.is_short = true;
    }
}

static int by_order(const void *first, const void *second)
{
    const struct call_path *a = first;
    const struct call_path *b = second;
    return ORDER(a->order, b->order);
}

static void combine_paths(struct calls_adder *self, const calls_input_list *inputs,
                          struct calls *calls)
{
    if (FIND(input, *inputs, !input->row->calls->paths.count))
        return;
    EACH (input, *inputs)
        add_paths(self, input);
    EACH (input, *inputs)
        if (input->is_covered)
            mark_uncovered_paths(self, input);
    EACH (each, self->paths) {
        const struct path_sum *sum = *each;
        struct call_path path = sum->path;
        path.calls = per_run(self, path.calls);
        path.elapsed_ns = elapsed_of(self, &sum->elapsed);
        path.elapsed_over_ranks = keep_over_ranks(self, &sum->elapsed);
        path.total = value_of(self, sum->total);
        path.self = value_of(self, sum->self);
        APPEND(self->arena, calls->paths, path);
    }
    SORT(calls->paths, by_order);
}

/* Where one thread entered a region, or the whole process counts, the row is of all its threads. */
static struct optional_value together_of(const struct row *row)
{
    const struct calls *calls = row->calls;
    if (!calls->together.is_known && (calls->threads == 1 || calls->is_of_process))
        return (struct optional_value){true, row->value};
    return calls->together;
}

/* A formula may be a rate or its inverse, so over ranks too its value for all threads is a mean. */
static void combine_threads(struct calls_adder *self, const calls_input_list *inputs,
                            struct calls *calls)
{
    struct over_ranks elapsed = {0};
    struct value_sum together = {0};
    EACH (input, *inputs) {
        calls->threads += input->row->calls->threads;
        const struct other_threads others = input->row->calls->others;
        calls->others.cpu_ns += others.cpu_ns / inputs->count;
        calls->others.cpu_share += others.cpu_share / inputs->count;
        calls->others.process_threads =
            self->rule.repeats ? MAX(calls->others.process_threads, others.process_threads)
                               : calls->others.process_threads + others.process_threads;
        add_elapsed(&elapsed, input, input->row->calls->elapsed_ns);
        if (!input->is_covered)
            add_value(&together, together_of(input->row));
    }
    if (self->rule.repeats)
        calls->threads /= inputs->count;
    calls->elapsed_ns = elapsed_of(self, &elapsed);
    calls->elapsed_over_ranks = keep_over_ranks(self, &elapsed);
    if (FIND(input, *inputs, input->row->calls->together.is_known))
        calls->together = mean_of(together);
}

const struct calls *calls_combine(struct arena *arena, const struct path_index *index,
                                  const calls_input_list *inputs, struct calls_rule rule)
{
    SCOPED_ARENA scratch = {0};
    struct calls_adder self = {.arena = arena, .scratch = &scratch, .index = index, .rule = rule};
    struct calls *calls =
        FIND(input, *inputs, input->row->calls) ? NEW(arena, struct calls, 1) : NULL;
    if (!calls)
        return NULL;
    calls_input_list entered = {0};
    EACH (input, *inputs) {
        const struct calls *own = input->row->calls;
        if (!own)
            continue;
        calls->finished += own->finished;
        calls->open += own->open;
        calls->each = running_stats_merge(calls->each, own->each);
        calls->is_of_process |= own->is_of_process;
        if (own->finished > 0 || own->threads > 0)
            APPEND(&scratch, entered, *input);
    }
    calls->finished = per_run(&self, calls->finished);
    calls->open = per_run(&self, calls->open);
    const bool are_alike = !FIND(input, entered,
                                 input->row->calls->threads == 0 ||
                                     input->row->calls->is_of_process != calls->is_of_process);
    if (entered.count && are_alike) {
        combine_threads(&self, &entered, calls);
        combine_paths(&self, &entered, calls);
    }
    arena->failed |= scratch.failed;
    return calls;
}

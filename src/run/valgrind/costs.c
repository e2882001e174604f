#include "run/valgrind/costs.h"

#include <unistd.h>

#include "result/report.h"
#include "symbol/jit_map.h"

static void enter_object(struct profile_visitor *visitor, const char *path)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    self->object = path ? sim_object_find(self->functions, path) : NULL;
    self->is_object_current = self->object && sim_object_is_current(self->object);
}

static void enter_function(struct profile_visitor *visitor, const char *symbol)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    const bool needs_name = self->object && !self->is_object_current;
    self->named = needs_name ? sim_function_named(self->functions, self->object, symbol) : NULL;
    self->symbol = symbol && !self->object ? arena_copy(self->functions->arena, symbol) : NULL;
}

static void take_instruction(struct profile_visitor *visitor, uint64_t address,
                             const struct sim_counts *counts)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    struct sim_function *function = self->is_object_current
                                        ? sim_function_at(self->functions, self->object, address)
                                        : self->named;
    const bool is_stray = self->is_object_current && !function;
    struct sim_cost *last = self->costs.count ? &self->costs.items[self->costs.count - 1] : NULL;
    if (function && last && last->function == function)
        sim_counts_add(&last->counts, counts);
    else
        APPEND_IN_PLACE(self->arena, self->costs,
                        (struct sim_cost){function, address, self->symbol, *counts, is_stray});
}

struct cost_reader cost_reader_new(struct sim_functions *functions, struct arena *arena)
{
    return (struct cost_reader){.visitor = {enter_object, enter_function, take_instruction},
                                .functions = functions,
                                .arena = arena};
}

static int by_address(const void *a, const void *b)
{
    const struct sim_cost *first = a;
    const struct sim_cost *second = b;
    const int order = ORDER(first->address, second->address);
    return order ? order : ORDER(first->is_stray, second->is_stray);
}

/* A shell writes a profile at each fork, and runs the same stubs in all of them. */
static void merge_by_address(cost_list *costs)
{
    SORT(*costs, by_address);
    size_t kept = 0;
    EACH (cost, *costs) {
        if (kept && by_address(&costs->items[kept - 1], cost) == 0)
            sim_counts_add(&costs->items[kept - 1].counts, &cost->counts);
        else
            costs->items[kept++] = *cost;
    }
    costs->count = kept;
}

void costs_charge(struct sim_functions *functions, cost_list costs, cost_list *unplaced)
{
    EACH (cost, costs) {
        if (cost->function)
            sim_counts_add(&cost->function->counts, &cost->counts);
        else
            APPEND_IN_PLACE(functions->arena, *unplaced, *cost);
    }
    merge_by_address(unplaced);
}

/* One of a process's objects, while its costs are being placed. */
struct mapping {
    const struct loaded_object *loaded;
    struct sim_object *object;
    bool is_current;
};

/* What is known of the code of a process. */
struct address_space {
    ARRAY(struct mapping) mappings; /* the latest first, as it may lie where an unloaded one did */
    symbol_table jit_symbols;
};

/* The nearest mapping at or below an address, among those whose file has changed; or NULL. */
static const struct mapping *changed_file_below(const struct address_space *space, uint64_t address)
{
    const struct mapping *nearest = NULL;
    EACH (mapping, space->mappings)
        if (!mapping->is_current && mapping->loaded->bias <= address &&
            (!nearest || mapping->loaded->bias > nearest->loaded->bias))
            nearest = mapping;
    return nearest;
}

/*
 * When Callgrind has the wrong object, as after a JIT's unusual returns, it still writes the
 * address that the code was linked at. So it matters whether an address could be that of a moved
 * object.
 */
static bool may_be_linked_address(const struct address_space *space, uint64_t address)
{
    return FIND(mapping, space->mappings,
                mapping->loaded->bias && sim_object_has_code_at(mapping->object, address)) != NULL;
}

static struct sim_function *function_of_unplaced(struct sim_functions *functions,
                                                 const struct address_space *space,
                                                 const struct sim_cost *cost)
{
    const bool is_ambiguous = may_be_linked_address(space, cost->address);
    if (cost->is_stray && is_ambiguous)
        return sim_function_unattributed(functions);
    EACH (mapping, space->mappings) {
        const uint64_t address = cost->address - mapping->loaded->bias;
        if (mapping->is_current && sim_object_has_code_at(mapping->object, address))
            return sim_function_at(functions, mapping->object, address);
    }
    /* A changed file has what lies before its .text section, and what Valgrind has a symbol for. */
    const struct mapping *changed = changed_file_below(space, cost->address);
    if (changed && (cost->symbol || cost->address - changed->loaded->bias < changed->loaded->text))
        return sim_function_named(functions, changed->object, cost->symbol);
    const struct symbol *compiled = symbol_at(&space->jit_symbols, cost->address);
    if (compiled)
        return sim_function_find(functions, "[jit]", compiled->name, NULL);
    if (is_ambiguous || changed) /* there is no telling where a changed file's code ends */
        return sim_function_unattributed(functions);
    return sim_function_find(
        functions, "[jit]", ROW_NO_SYMBOL_NAME,
        "this code is in no file that Valgrind could read symbols from. A just-in-time "
        "compiler can name it in /tmp/perf-PID.map, as node --perf-basic-prof does");
}

void costs_place(struct sim_functions *functions, cost_list unplaced, load_map map, pid_t pid)
{
    if (!unplaced.count)
        return;
    SCOPED_ARENA scratch = {0};
    struct address_space space = {
        .jit_symbols = jit_map_read(&scratch, arena_printf(&scratch, "/tmp/perf-%d.map", pid),
                                    geteuid(), functions->started.tv_sec)};
    for (size_t i = map.count; i-- > 0;) {
        struct sim_object *object = sim_object_find(functions, map.items[i].path);
        if (!object)
            return;
        APPEND(&scratch, space.mappings,
               (struct mapping){&map.items[i], object, sim_object_is_current(object)});
    }
    EACH (cost, unplaced) {
        struct sim_function *function = function_of_unplaced(functions, &space, cost);
        if (function)
            sim_counts_add(&function->counts, &cost->counts);
    }
    functions->arena->failed |= scratch.failed;
}

#include "run/valgrind/functions.h"

#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "result/report.h"
#include "symbol/function_name.h"
#include "symbol/jit_map.h"
#include "symbol/object.h"

struct sim_object {
    const char *path;
    struct stat status; /* of the file, before its symbols were read */
    struct object symbols;
    struct sim_function **by_symbol; /* for each symbol; NULL until the symbol has run */
    struct sim_function *nameless;   /* likewise, for the code that has no symbol */
};

struct sim_functions sim_functions_new(struct arena *arena)
{
    struct sim_functions functions = {.arena = arena};
    clock_gettime(CLOCK_REALTIME, &functions.started);
    return functions;
}

static void leave_to_arena(void *function)
{
    (void)function;
}

void sim_functions_close(struct sim_functions *functions)
{
    tdestroy(functions->tree, leave_to_arena);
    functions->tree = NULL;
}

int sim_function_order(const void *a, const void *b)
{
    const struct sim_function *first = a;
    const struct sim_function *second = b;
    const int by_name = strcmp(first->name, second->name);
    return by_name
               ? by_name
               : strcmp(first->object ? first->object : "", second->object ? second->object : "");
}

static struct sim_function copy_of(struct arena *arena, struct sim_function function)
{
    function.object = function.object ? arena_copy(arena, function.object) : NULL;
    function.name = arena_copy(arena, function.name);
    function.note = function.note ? arena_copy(arena, function.note) : NULL;
    return function;
}

/* Finds the function with that object and name, or adds it. Returns NULL without memory. */
static struct sim_function *intern(struct sim_functions *functions, const char *object,
                                   const char *name, const char *note)
{
    const struct sim_function wanted = {.object = object, .name = name, .note = note};
    struct sim_function *const *found = tfind(&wanted, &functions->tree, sim_function_order);
    if (found)
        return *found;
    struct sim_function *added = NEW(functions->arena, struct sim_function, 1);
    if (!added)
        return NULL;
    *added = copy_of(functions->arena, wanted);
    APPEND_IN_PLACE(functions->arena, functions->all, added);
    if (!tsearch(added, &functions->tree, sim_function_order))
        arena_fail(functions->arena);
    return added;
}

static struct sim_function *unattributed(struct sim_functions *functions)
{
    return intern(functions, NULL, ROW_UNATTRIBUTED_NAME,
                  "Callgrind did not tell which object these instructions are in");
}

/* Reads an object's symbols the first time that it is named. Returns NULL without memory. */
static struct sim_object *object_at(struct sim_functions *functions, const char *path)
{
    struct arena *arena = functions->arena;
    struct sim_object **known = FIND(each, functions->objects, strcmp((*each)->path, path) == 0);
    if (known)
        return *known;
    struct sim_object *object = NEW(arena, struct sim_object, 1);
    if (!object)
        return NULL;
    object->path = arena_copy(arena, path);
    (void)stat(path, &object->status);
    const struct mapped_file file = {
        .path = object->path, .inode = object->status.st_ino, .mapped_at = functions->started};
    object->symbols = object_load(arena, &file, ELF_FUNCTIONS);
    object->by_symbol = NEW(arena, struct sim_function *, object->symbols.elf.functions.count);
    APPEND(arena, functions->objects, object);
    return arena->failed ? NULL : object;
}

static bool is_current(const struct sim_object *object)
{
    const struct stat *then = &object->status;
    struct stat now;
    return !object->symbols.problem && stat(object->path, &now) == 0 &&
           now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

static bool is_code(const struct sim_object *object, uint64_t address)
{
    return FIND(segment, object->symbols.elf.segments,
                segment->is_executable && address - segment->address < segment->size) != NULL;
}

static struct sim_function *nameless_code(struct sim_functions *functions,
                                          struct sim_object *object)
{
    if (object->nameless)
        return object->nameless;
    const char *note = object->symbols.problem
                           ? "Valgrind found no symbol for this code, as in a stripped file"
                           : object_nameless_note(functions->arena, &object->symbols, object->path);
    object->nameless = intern(functions, basename(object->path), ROW_NO_SYMBOL_NAME, note);
    return object->nameless;
}

/* The function at an address that the object was linked at. */
static struct sim_function *function_at(struct sim_functions *functions, struct sim_object *object,
                                        uint64_t address)
{
    const symbol_table *symbols = &object->symbols.elf.functions;
    const struct symbol *symbol = symbol_at(symbols, address);
    if (!symbol)
        return is_code(object, address) ? nameless_code(functions, object)
                                        : unattributed(functions);
    struct sim_function **function = &object->by_symbol[symbol - symbols->items];
    if (!*function)
        *function = intern(functions, basename(object->path),
                           object_function_name(functions->arena, &object->symbols, symbol), NULL);
    return *function;
}

/* The function with Callgrind's symbol, which may be NULL, and may end in "@@" and a version. */
static struct sim_function *function_named(struct sim_functions *functions,
                                           struct sim_object *object, const char *symbol)
{
    if (!symbol)
        return nameless_code(functions, object);
    SCOPED_ARENA scratch = {0};
    const char *plain = arena_slice(&scratch, symbol, strcspn(symbol, "@"));
    const char *name = strip_clone_suffixes(&scratch, demangle(&scratch, plain));
    functions->arena->failed |= scratch.failed;
    return intern(functions, basename(object->path), name, NULL);
}

static void enter_object(struct profile_visitor *visitor, const char *path)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    self->object = path ? object_at(self->functions, path) : NULL;
    self->is_object_current = self->object && is_current(self->object);
}

static void enter_function(struct profile_visitor *visitor, const char *symbol)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    const bool needs_name = self->object && !self->is_object_current;
    self->named = needs_name ? function_named(self->functions, self->object, symbol) : NULL;
    self->symbol = symbol && !self->object ? arena_copy(self->functions->arena, symbol) : NULL;
}

static void take_instruction(struct profile_visitor *visitor, uint64_t address,
                             const struct sim_counts *counts)
{
    struct cost_reader *self = (struct cost_reader *)visitor;
    struct sim_function *function =
        self->is_object_current ? function_at(self->functions, self->object, address) : self->named;
    struct sim_cost *last = self->costs.count ? &self->costs.items[self->costs.count - 1] : NULL;
    if (function && last && last->function == function)
        sim_counts_add(&last->counts, counts);
    else
        APPEND_IN_PLACE(self->arena, self->costs,
                        (struct sim_cost){function, address, self->symbol, *counts});
}

struct cost_reader cost_reader_new(struct sim_functions *functions, struct arena *arena)
{
    return (struct cost_reader){.visitor = {enter_object, enter_function, take_instruction},
                                .functions = functions,
                                .arena = arena};
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct sim_cost *)a)->address, ((const struct sim_cost *)b)->address);
}

/* A shell writes a profile at each fork, and runs the same stubs in all of them. */
static void merge_by_address(cost_list *costs)
{
    SORT(*costs, by_address);
    size_t kept = 0;
    EACH (cost, *costs) {
        if (kept && costs->items[kept - 1].address == cost->address)
            sim_counts_add(&costs->items[kept - 1].counts, &cost->counts);
        else
            costs->items[kept++] = *cost;
    }
    costs->count = kept;
}

void sim_functions_charge(struct sim_functions *functions, cost_list costs, cost_list *unplaced)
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

static struct sim_function *function_of_unplaced(struct sim_functions *functions,
                                                 const struct address_space *space,
                                                 const struct sim_cost *cost)
{
    EACH (mapping, space->mappings) {
        const uint64_t address = cost->address - mapping->loaded->bias;
        if (mapping->is_current && is_code(mapping->object, address))
            return function_at(functions, mapping->object, address);
    }
    /* A changed file has what lies before its .text section, and what Valgrind has a symbol for. */
    const struct mapping *changed = changed_file_below(space, cost->address);
    if (changed && (cost->symbol || cost->address - changed->loaded->bias < changed->loaded->text))
        return function_named(functions, changed->object, cost->symbol);
    const struct symbol *compiled = symbol_at(&space->jit_symbols, cost->address);
    if (compiled)
        return intern(functions, "[jit]", compiled->name, NULL);
    if (changed) /* there is no telling where that file's code ends */
        return unattributed(functions);
    return intern(functions, "[jit]", ROW_NO_SYMBOL_NAME,
                  "this code is in no file that Valgrind could read symbols from. A just-in-time "
                  "compiler can name it in /tmp/perf-PID.map, as node --perf-basic-prof does");
}

void sim_functions_place(struct sim_functions *functions, cost_list unplaced, load_map map,
                         pid_t pid)
{
    if (!unplaced.count)
        return;
    SCOPED_ARENA scratch = {0};
    struct address_space space = {
        .jit_symbols = jit_map_read(&scratch, arena_printf(&scratch, "/tmp/perf-%d.map", pid),
                                    geteuid(), functions->started.tv_sec)};
    for (size_t i = map.count; i-- > 0;) {
        struct sim_object *object = object_at(functions, map.items[i].path);
        if (!object)
            return;
        APPEND(&scratch, space.mappings,
               (struct mapping){&map.items[i], object, is_current(object)});
    }
    EACH (cost, unplaced) {
        struct sim_function *function = function_of_unplaced(functions, &space, cost);
        if (function)
            sim_counts_add(&function->counts, &cost->counts);
    }
    functions->arena->failed |= scratch.failed;
}

sim_function_list sim_functions_list(struct arena *arena, const struct sim_functions *functions)
{
    static const struct sim_counts none;
    sim_function_list list = {0};
    EACH (function, functions->all)
        if (memcmp(&(*function)->counts, &none, sizeof none) != 0)
            APPEND_IN_PLACE(arena, list, copy_of(arena, **function));
    return list;
}

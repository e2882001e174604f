#include "run/valgrind/functions.h"

#include <search.h>
#include <string.h>

#include "machine/mappings.h"
#include "result/report.h"
#include "symbol/function_name.h"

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

static const struct first_load *first_load_of(const struct sim_functions *functions,
                                              const char *path)
{
    return FIND(load, functions->first_loads, strcmp(load->path, path) == 0);
}

void sim_functions_note_load(struct sim_functions *functions, const char *path, pid_t pid)
{
    if (first_load_of(functions, path) || file_has_our_clock(path))
        return;
    SCOPED_ARENA scratch = {0};
    const struct file_stamp stamp = file_stamp_take(pid, path);
    const mapping_list mappings = process_code_mappings(&scratch, pid);
    const bool is_in_use = FIND(mapping, mappings, mapping->inode == stamp.inode);
    APPEND(functions->arena, functions->first_loads,
           (struct first_load){arena_copy(functions->arena, path),
                               is_in_use ? stamp : (struct file_stamp){0}});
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

struct sim_function *sim_function_find(struct sim_functions *functions, const char *object,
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

struct sim_function *sim_function_unattributed(struct sim_functions *functions)
{
    return sim_function_find(functions, NULL, ROW_UNATTRIBUTED_NAME,
                             "Callgrind did not tell which object these instructions are in");
}

struct sim_object *sim_object_find(struct sim_functions *functions, const char *path)
{
    struct arena *arena = functions->arena;
    struct sim_object **known = FIND(each, functions->objects, strcmp((*each)->path, path) == 0);
    if (known)
        return *known;
    struct sim_object *object = NEW(arena, struct sim_object, 1);
    if (!object)
        return NULL;
    object->path = arena_copy(arena, path);
    struct stat status = {0};
    (void)stat(path, &status);
    object->stamp = file_stamp_of(&status);
    const struct first_load *load = first_load_of(functions, path);
    const struct mapped_file file = {.path = object->path,
                                     .inode = object->stamp.inode,
                                     .mapped_at = functions->started,
                                     .replaceable_after = functions->started,
                                     .stamp = load ? load->stamp : (struct file_stamp){0}};
    object->symbols = object_load(arena, &file, ELF_FUNCTIONS);
    object->by_symbol = NEW(arena, struct sim_function *, object->symbols.elf.functions.count);
    APPEND(arena, functions->objects, object);
    return arena->failed ? NULL : object;
}

bool sim_object_is_current(const struct sim_object *object)
{
    struct stat status;
    if (object->symbols.problem || stat(object->path, &status) != 0)
        return false;
    const struct file_stamp now = file_stamp_of(&status);
    return file_stamps_match(&now, &object->stamp);
}

bool sim_object_has_code_at(const struct sim_object *object, uint64_t address)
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
    object->nameless =
        sim_function_find(functions, basename(object->path), ROW_NO_SYMBOL_NAME, note);
    return object->nameless;
}

struct sim_function *sim_function_at(struct sim_functions *functions, struct sim_object *object,
                                     uint64_t address)
{
    const symbol_table *symbols = &object->symbols.elf.functions;
    const struct symbol *symbol = symbol_at(symbols, address);
    if (!symbol)
        return sim_object_has_code_at(object, address) ? nameless_code(functions, object) : NULL;
    struct sim_function **function = &object->by_symbol[symbol - symbols->items];
    if (!*function)
        *function = sim_function_find(
            functions, basename(object->path),
            object_function_name(functions->arena, &object->symbols, symbol), NULL);
    return *function;
}

struct sim_function *sim_function_named(struct sim_functions *functions, struct sim_object *object,
                                        const char *symbol)
{
    if (!symbol)
        return nameless_code(functions, object);
    SCOPED_ARENA scratch = {0};
    const char *plain = arena_slice(&scratch, symbol, strcspn(symbol, "@"));
    const char *name = strip_clone_suffixes(&scratch, demangle(&scratch, plain));
    functions->arena->failed |= scratch.failed;
    return sim_function_find(functions, basename(object->path), name, NULL);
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

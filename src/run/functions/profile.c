#include "run/functions/profile.h"

#include <string.h>

#include "result/report.h"
#include "symbol/jit_map.h"
#include "symbol/kallsyms.h"

/* Reading /proc/kallsyms takes longer than all the rest, so the kernel must have this much. */
enum { LEAST_KERNEL_PERCENT = 10, LEAST_KERNEL_SAMPLES = 100 };

bool profile_init(struct profile *profile, struct arena *arena, const struct plan *plan)
{
    *profile = (struct profile){arena, .column_of = NEW(arena, size_t, plan->counter_slots)};
    EACH (group, plan->groups)
        for (size_t member = 0; member < group->members.count; member++) {
            for (size_t target = 0; profile->column_of && target < group->targets.count; target++)
                profile->column_of[plan_slot(group, target, member)] = profile->columns.count;
            APPEND(arena, profile->columns,
                   (struct profile_column){.group = group, .member = member});
        }
    return !arena->failed;
}

static uint64_t count_in(const struct code_object *object, size_t column)
{
    uint64_t count = 0;
    EACH (hit, object->hits)
        count += (*hit)->counts[column];
    return count;
}

/* An event such as context-switches always occurs in the kernel, so time or cycles decide if they
 * can. */
bool profile_has_busy_kernel(const struct profile *profile, const struct code_objects *objects)
{
    const bool has_periodic = FIND(column, profile->columns, column->period > 1) != NULL;
    for (size_t column = 0; column < profile->columns.count; column++) {
        const uint64_t period = profile->columns.items[column].period;
        if (period <= (has_periodic ? 1 : 0))
            continue;
        value_t all = 0;
        uint64_t own = 0;
        EACH (object, objects->all) {
            const uint64_t count = count_in(*object, column);
            all += count;
            own += (*object)->kind == OBJECT_KERNEL ? count : 0;
        }
        if (own / period >= LEAST_KERNEL_SAMPLES && own >= all * LEAST_KERNEL_PERCENT / 100)
            return true;
    }
    return false;
}

/* The symbols of one object. */
struct names {
    struct object file; /* of OBJECT_FILE */
    symbol_table table; /* of any other kind */
    const char *note;   /* for the code that they don't cover */
};

static struct names names_of_file(struct arena *scratch, const struct code_object *object)
{
    const struct mapped_file file = code_object_file(object);
    struct names names = {.file = object_load(scratch, &file, ELF_FUNCTIONS)};
    names.note = object_nameless_note(scratch, &names.file, object->file.path);
    return names;
}

static struct names names_of_jit(struct arena *scratch, const struct code_object *object)
{
    const pid_t pid = object->process.pid;
    /* A runtime in a container writes to its own /tmp, under the pid that it has there. */
    const char *paths[] = {
        arena_printf(scratch, "/proc/%d/root/tmp/perf-%d.map", pid, object->process.own_pid),
        arena_printf(scratch, "/tmp/perf-%d.map", pid)};
    struct names names = {0};
    for (size_t i = 0; i < LENGTH(paths) && !names.table.count; i++)
        names.table =
            jit_map_read(scratch, paths[i], object->process.user, object->process.started);
    names.note = names.table.count
                     ? "generated code for which /tmp/perf-PID.map has no name, or more than one"
                     : "generated code has names only if its runtime writes /tmp/perf-PID.map, as "
                       "with 'node --perf-basic-prof' or 'java -XX:+UnlockDiagnosticVMOptions "
                       "-XX:+DumpPerfMapAtExit'";
    return names;
}

/* The object's hits are in order. */
static struct names names_of_kernel(struct arena *scratch, const struct code_object *kernel,
                                    bool is_wanted)
{
    if (!is_wanted)
        return (struct names){.note = "the kernel's functions are named only if it has a tenth of "
                                      "the samples, and at least 100"};
    struct names names = {.table =
                              kallsyms_read(scratch, "/proc/kallsyms", kernel->hits.items[0]->place,
                                            kernel->hits.items[kernel->hits.count - 1]->place)};
    names.note = names.table.count ? "kernel code that /proc/kallsyms does not list"
                                   : "/proc/kallsyms hides the kernel's addresses from this user. "
                                     "Run as root, with kernel.kptr_restrict below 2";
    return names;
}

static struct names names_of(struct arena *scratch, const struct code_object *object,
                             bool names_kernel)
{
    switch (object->kind) {
    case OBJECT_FILE:
        return names_of_file(scratch, object);
    case OBJECT_JIT:
        return names_of_jit(scratch, object);
    case OBJECT_KERNEL:
        return names_of_kernel(scratch, object, names_kernel);
    case OBJECT_OPAQUE:
        break;
    }
    const bool is_vdso = strcmp(object->name, "[vdso]") == 0;
    return (struct names){.note = is_vdso ? "the kernel's code for calls such as clock_gettime(), "
                                            "which runs in the process"
                                          : "this code has no file to read symbols from"};
}

/* Adds a function with no counts, and returns its index or NOWHERE. symbol may be NULL. */
static size_t add_function(struct profile *profile, struct arena *scratch, const char *object,
                           const struct names *names, const struct symbol *symbol)
{
    struct arena *arena = profile->arena;
    struct function_counts function = {object, ROW_NO_SYMBOL_NAME,
                                       .counts = NEW(arena, uint64_t, profile->columns.count)};
    if (symbol)
        function.name = arena_copy(arena, object_function_name(scratch, &names->file, symbol));
    else
        function.note = arena_copy(arena, names->note);
    if (!function.counts || !APPEND_IN_PLACE(arena, profile->functions, function))
        return NOWHERE;
    return profile->functions.count - 1;
}

static void add_counts(const struct profile *profile, uint64_t *to, const uint64_t *from)
{
    for (size_t column = 0; column < profile->columns.count; column++)
        to[column] += from[column];
}

static void add_hit(const struct profile *profile, size_t index, const struct hit *hit)
{
    if (index == NOWHERE)
        return;
    struct function_counts *function = &profile->functions.items[index];
    add_counts(profile, function->counts, hit->counts);
    function->task = !function->task || function->task == hit->task ? hit->task : SEVERAL_TASKS;
}

static int by_place(const void *a, const void *b)
{
    return ORDER((*(struct hit *const *)a)->place, (*(struct hit *const *)b)->place);
}

static void add_object(struct profile *profile, const struct code_object *object, bool names_kernel)
{
    SCOPED_ARENA scratch = {0};
    SORT(object->hits, by_place);
    const struct names names = names_of(&scratch, object, names_kernel);
    const char *object_name = arena_copy(profile->arena, object->name);
    const struct symbol *previous = NULL;
    size_t named = NOWHERE;
    size_t nameless = NOWHERE;
    EACH (hit, object->hits) {
        const struct symbol *symbol = object->kind == OBJECT_FILE
                                          ? object_function_at(&names.file, (*hit)->place)
                                          : symbol_at(&names.table, (*hit)->place);
        if (!symbol && nameless == NOWHERE)
            nameless = add_function(profile, &scratch, object_name, &names, NULL);
        if (symbol && symbol != previous)
            named = add_function(profile, &scratch, object_name, &names, symbol);
        previous = symbol;
        add_hit(profile, symbol ? named : nameless, *hit);
    }
    if (scratch.failed)
        arena_fail(profile->arena);
}

static int by_name(const void *a, const void *b)
{
    const struct function_counts *first = a;
    const struct function_counts *second = b;
    const int order = strcmp(first->object, second->object);
    return order ? order : strcmp(first->name, second->name);
}

/* A function's clones, its cold part and its samples in each pass all become one. */
static void merge_namesakes(struct profile *profile)
{
    struct function_counts *functions = profile->functions.items;
    size_t kept = 0;
    SORT(profile->functions, by_name);
    EACH (function, profile->functions) {
        if (!kept || by_name(&functions[kept - 1], function) != 0) {
            functions[kept++] = *function;
            continue;
        }
        add_counts(profile, functions[kept - 1].counts, function->counts);
        if (function->task == SEVERAL_TASKS)
            functions[kept - 1].task = SEVERAL_TASKS;
    }
    profile->functions.count = kept;
}

void profile_add_objects(struct profile *profile, const struct code_objects *objects,
                         bool names_kernel)
{
    EACH (object, objects->all)
        if ((*object)->hits.count)
            add_object(profile, *object, names_kernel);
    merge_namesakes(profile);
}

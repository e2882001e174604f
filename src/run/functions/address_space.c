#include "run/functions/address_space.h"

#include <string.h>

#include "base/count.h"
#include "machine/tasks.h"
#include "sys/process.h"

enum { REREAD_NS = 100 * NS_PER_MS };

struct code_range {
    uint64_t start, end;
    uint64_t offset;            /* of start, in the file */
    struct code_object *object; /* NULL if it has no file */
    /* When the kernel recorded it or procfs showed it. It says nothing of earlier samples. */
    uint64_t since_ns;
};

struct address_space {
    struct code_range
        *ranges; /* in order, without overlaps; from malloc, to be freed at the exit */
    size_t count;
    size_t threads;
    uint64_t start_ns;       /* of its fork or exec; 0 if that was not seen */
    uint64_t read_ns;        /* when procfs was last read for it, or 0 */
    struct code_object *jit; /* made at its first sample in code that has no file */
};

static struct address_space *space_of(struct address_spaces *spaces, uint32_t pid)
{
    struct arena *arena = spaces->objects->arena;
    struct address_space *space = id_map_find(&spaces->by_pid, pid);
    if (space)
        return space;
    space = NEW(arena, struct address_space, 1);
    if (!space || !APPEND_IN_PLACE(arena, spaces->all, space))
        return NULL;
    return id_map_set(arena, &spaces->by_pid, pid, space) ? space : NULL;
}

static void drop_ranges(struct address_space *space)
{
    free(space->ranges);
    space->ranges = NULL;
    space->count = 0;
    space->read_ns = 0;
}

static void start_anew(struct address_space *space, uint64_t time_ns)
{
    drop_ranges(space);
    *space = (struct address_space){.threads = 1, .start_ns = time_ns};
}

/* Returns the index of the first range that ends after the address. */
static size_t first_after(const struct address_space *space, uint64_t address)
{
    size_t low = 0;
    size_t high = space->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (space->ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The kernel records no munmap(), so a new range replaces whatever it overlaps. */
static void put_range(struct arena *arena, struct address_space *space, struct code_range range)
{
    const size_t first = first_after(space, range.start);
    size_t end = first;
    while (end < space->count && space->ranges[end].start < range.end)
        end++;
    struct code_range pieces[3];
    size_t count = 0;
    if (first < end && space->ranges[first].start < range.start) {
        pieces[count] = space->ranges[first];
        pieces[count++].end = range.start;
    }
    pieces[count++] = range;
    if (first < end && space->ranges[end - 1].end > range.end) {
        pieces[count] = space->ranges[end - 1];
        pieces[count].offset += range.end - pieces[count].start;
        pieces[count++].start = range.end;
    }
    struct code_range *ranges = reallocarray(space->ranges, space->count + count, sizeof range);
    if (!ranges) {
        arena_fail(arena);
        return;
    }
    memmove(ranges + first + count, ranges + end, (space->count - end) * sizeof range);
    memcpy(ranges + first, pieces, count * sizeof range);
    space->ranges = ranges;
    space->count = space->count - (end - first) + count;
}

static void note_fork(struct address_spaces *spaces, struct address_space *space,
                      const struct sideband_record *record)
{
    if (record->pid == record->parent.pid) {
        space->threads++;
        return;
    }
    start_anew(space, record->time_ns);
    const struct address_space *parent = id_map_find(&spaces->by_pid, record->parent.pid);
    for (size_t i = 0; parent && i < parent->count; i++)
        if (parent->ranges[i].since_ns <= record->time_ns)
            put_range(spaces->objects->arena, space, parent->ranges[i]);
}

static void note_mapping(struct arena *arena, struct address_space *space,
                         const struct sideband_record *record)
{
    const struct code_mapping *code = &record->code;
    put_range(arena, space,
              (struct code_range){code->start, code->start + code->length, code->offset,
                                  record->object, record->time_ns});
}

void address_spaces_note(struct address_spaces *spaces, const struct sideband_record *record)
{
    struct address_space *space = space_of(spaces, record->pid);
    if (!space)
        return;
    if (record->kind == RECORD_FORK)
        note_fork(spaces, space, record);
    else if (record->kind == RECORD_EXEC)
        start_anew(space, record->time_ns);
    else if (record->kind == RECORD_MMAP2)
        note_mapping(spaces->objects->arena, space, record);
    else if (record->kind == RECORD_EXIT && space->threads && --space->threads == 0)
        drop_ranges(space);
}

static const struct code_range *range_at(const struct address_space *space, uint64_t address)
{
    const size_t index = first_after(space, address);
    return index < space->count && space->ranges[index].start <= address ? &space->ranges[index]
                                                                         : NULL;
}

void address_spaces_read(struct address_spaces *spaces, pid_t pid)
{
    SCOPED_ARENA scratch = {0};
    struct address_space *space = space_of(spaces, (uint32_t)pid);
    if (!space || (space->read_ns && sys_perf_now_ns() - space->read_ns < REREAD_NS))
        return;
    const mapping_list mappings = process_code_mappings(&scratch, pid);
    space->read_ns = sys_perf_now_ns();
    if (!space->threads)
        space->threads = process_thread_count(pid);
    EACH (mapping, mappings) {
        const uint64_t end = mapping->start + mapping->size;
        if (range_at(space, mapping->start) && range_at(space, end - 1))
            continue;
        struct code_object *object =
            code_object_of_mapping(spaces->objects, mapping, space->read_ns);
        put_range(
            spaces->objects->arena, space,
            (struct code_range){mapping->start, end, mapping->offset, object, space->read_ns});
    }
}

struct code_place address_spaces_find(struct address_spaces *spaces,
                                      const struct sideband_record *sample)
{
    const pid_t pid = (pid_t)sample->pid;
    const uint64_t address = sample->sample.address;
    struct address_space *space = space_of(spaces, sample->pid);
    const struct code_range *range = space ? range_at(space, address) : NULL;
    if (!range)
        address_spaces_read(spaces, pid);
    if (!range || range->since_ns > sample->time_ns)
        return (struct code_place){0};
    if (range->object) {
        range->object->file.pid = pid;
        code_object_note_use(range->object, range->since_ns, sample->time_ns);
        return (struct code_place){range->object, address - range->start + range->offset};
    }
    if (!space->jit)
        space->jit = code_object_new_jit(spaces->objects, pid, space->start_ns);
    return (struct code_place){space->jit, address};
}

void address_spaces_forget(const struct address_spaces *spaces)
{
    EACH (space, spaces->all) {
        drop_ranges(*space);
        **space = (struct address_space){0};
    }
}

/* Adds up the records that a command's threads have left in the shared memory of --regions. */
#include "run/regions/regions.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLANKS = 1024, /* consecutive; a thread killed as it takes a record leaves one */
    MOST_TRIES = 1000,  /* to copy a record that a surviving thread keeps changing */
};

static const struct count_status overwritten = {
    .code = STATUS_PARTIAL,
    .reason = "calls may be missing: the command overwrote some of the memory that it shares "
              "with ctrstat, which points to a stray write"};
static const struct count_status no_room = {
    .code = STATUS_PARTIAL,
    .reason = "calls may be missing: there was no room for more regions, each of which takes "
              "some in every thread that enters it. Use fewer names, threads or events"};
static const struct count_status missed_process = {
    .code = STATUS_PARTIAL,
    .reason = "calls are missing: a process that marks regions has more privilege than ctrstat, or "
              "is setuid, or could not map the memory that they share. Run ctrstat as that user, "
              "count a plain copy of a setuid program, or raise 'ulimit -v'"};

typedef ARRAY(struct shm_record *) record_list;

/* The copy gets only the set of columns that is current. */
static bool copy_record(const struct shm_record *record, size_t columns, struct shm_record *copy)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const uint64_t state = __atomic_load_n(&record->state, __ATOMIC_ACQUIRE);
        *copy = *record;
        copy->state = state;
        memcpy(copy->columns, record->columns + shm_side(state) * columns,
               columns * sizeof *record->columns);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (__atomic_load_n(&record->state, __ATOMIC_RELAXED) / 2 == state / 2)
            return true;
    }
    return false;
}

/* Each comparison is false for a NaN, which is therefore unsound. */
static bool is_sound_column(const struct shm_column *column, uint64_t calls)
{
    const struct running_stats each = column->per_call;
    const double largest = 1e100;
    return column->waited_ns <= column->enabled_ns && each.count >= 0 &&
           each.count <= (double)calls && -largest <= each.min && each.min <= each.mean &&
           each.mean <= each.max && each.max <= largest && each.squares >= 0 &&
           each.squares <= largest * largest;
}

/* A counter that never waited is recorded twice, as a sum and as a mean, and the two must agree. */
static bool agrees_with_itself(const struct shm_column *column, uint64_t calls)
{
    const double gap = column->per_call.mean * (double)calls - (double)column->value;
    return column->waited_ns || (column->per_call.count == (double)calls &&
                                 __builtin_fabs(gap) <= 1e-4 * (double)column->value);
}

static bool is_sound(const struct shm_server *server, const struct shm_record *copy)
{
    const uint64_t calls = copy->state / 2;
    if (copy->name_checksum != shm_name_checksum(copy) || !*copy->name ||
        copy->name[REGION_NAME_SIZE - 1] || calls >> DBL_MANT_DIG)
        return false;
    for (size_t i = 0; i < server->columns; i++)
        if (!is_sound_column(&copy->columns[i], calls) ||
            (i < server->counter_count && !(copy->missing >> i & 1) &&
             !agrees_with_itself(&copy->columns[i], calls)))
            return false;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp((*(struct shm_record *const *)a)->name,
                      (*(struct shm_record *const *)b)->name);
}

static void add_record(const struct shm_server *server, const struct shm_record *copy,
                       struct region_total *total)
{
    total->calls += copy->state / 2;
    total->open += copy->state % 2;
    total->was_refused |= copy->was_refused != 0;
    total->missing |= copy->missing;
    total->cause = copy->missing ? copy->cause : total->cause;
    for (size_t i = 0; i < server->columns; i++) {
        const struct shm_column *from = &copy->columns[i];
        struct shm_column *to = &total->columns[i];
        if (i < server->counter_count && from->per_call.count + (double)from->waited_ns > 0)
            total->present |= (uint64_t)1 << i;
        *to = (struct shm_column){to->value + from->value, to->enabled_ns + from->enabled_ns,
                                  to->waited_ns + from->waited_ns,
                                  running_stats_merge(to->per_call, from->per_call)};
    }
}

/* Copies the sound records, and tells whether all were sound. */
static bool copy_records(struct arena *scratch, const struct shm_server *server,
                         record_list *copies)
{
    bool is_whole = true;
    for (size_t i = 0, blanks = 0; i < shm_capacity(server->columns) && blanks < MOST_BLANKS; i++) {
        const struct shm_record *record = shm_record(server->shm, server->columns, i);
        const bool is_blank = !__atomic_load_n(&record->state, __ATOMIC_ACQUIRE) &&
                              !__atomic_load_n(&record->name_checksum, __ATOMIC_ACQUIRE);
        blanks = is_blank ? blanks + 1 : 0;
        if (is_blank)
            continue;
        struct shm_record *copy =
            arena_alloc(scratch, 1, sizeof *copy + server->columns * sizeof *copy->columns);
        if (copy && copy_record(record, server->columns, copy) && is_sound(server, copy))
            APPEND(scratch, *copies, copy);
        else
            is_whole = false;
    }
    return is_whole;
}

static bool header_is_sound(const struct shm_server *server)
{
    const struct region_shm *shm = server->shm;
    return shm->version == SHM_VERSION && shm->version_mismatch <= 1 &&
           shm->checksum == server->checksum;
}

static void note_errors(struct arena *arena, const struct region_shm *shm,
                        struct region_totals *collected)
{
    static const char *const texts[REGION_ERROR_KINDS] = {
        [REGION_ERROR_NAME] = "a region's name must have 1 to 127 bytes",
        [REGION_ERROR_UNBALANCED] =
            "an unbalanced ctr_region_end() did not name the innermost region of its thread",
        [REGION_ERROR_DEPTH] = "regions nest at most 256 deep",
        [REGION_ERROR_ROOM] = "there was no room for more regions",
    };
    _Static_assert(REGION_NAME_SIZE == 128 && REGION_DEPTH == 256, "the texts state the limits");
    for (enum region_error kind = 0; kind < REGION_ERROR_KINDS; kind++) {
        const struct shm_error noted = shm->errors[kind];
        if (noted.times)
            APPEND(arena, collected->warnings,
                   arena_printf(arena, "%s: %" PRIu64 " call%s refused, first for '%.*s'",
                                texts[kind], noted.times, noted.times == 1 ? " was" : "s were",
                                REGION_NAME_SIZE - 1, noted.name));
    }
    if (shm->errors[REGION_ERROR_ROOM].times)
        collected->status = no_room;
    if (shm->version_mismatch)
        collected->status =
            status_new(STATUS_PARTIAL, "calls are missing: a program has a libctrstat whose "
                                       "version does not work with this ctrstat's");
}

struct region_totals shm_collect(struct arena *arena, const struct shm_server *server)
{
    struct region_totals collected = {0};
    SCOPED_ARENA scratch = {0};
    record_list copies = {0};
    if (server->callers > __atomic_load_n(&server->shm->socket_users, __ATOMIC_RELAXED))
        collected.status = missed_process;
    if (header_is_sound(server))
        note_errors(arena, server->shm, &collected);
    if (!copy_records(&scratch, server, &copies) || !header_is_sound(server))
        collected.status = overwritten;
    arena->failed |= scratch.failed;
    SORT(copies, by_name);
    struct region_total *total = NULL;
    EACH (copy, copies) {
        if (!total || strcmp(total->name, (*copy)->name) != 0)
            total = APPEND(arena, collected.totals,
                           (struct region_total){
                               .name = arena_copy(arena, (*copy)->name),
                               .columns = NEW(arena, struct shm_column, server->columns + 1)});
        if (!total || !total->columns)
            return (struct region_totals){0};
        add_record(server, *copy, total);
    }
    return collected;
}

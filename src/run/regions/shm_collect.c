/* Copies and checks the records that a command's threads have left in the shared memory of
 * --regions. */
#include "run/regions/regions.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "base/id_map.h"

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
              "some in every thread and enclosing region that it is entered in. Use fewer names, "
              "threads or events"};
static const struct count_status missed_process = {
    .code = STATUS_PARTIAL,
    .reason = "calls are missing: a process that marks regions has more privilege than ctrstat, or "
              "is setuid, or could not map the memory that they share. Run ctrstat as that user, "
              "count a plain copy of a setuid program, or raise 'ulimit -v'"};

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

static bool is_sound_flag(const bool *flag)
{
    return *(const unsigned char *)flag <= 1;
}

static bool has_sound_flags(const struct shm_record *copy)
{
    return is_sound_flag(&copy->was_refused) && is_sound_flag(&copy->was_reset) &&
           is_sound_flag(&copy->overlapped) && is_sound_flag(&copy->may_miss_threads) &&
           is_sound_flag(&copy->is_open_to_prctl) && !copy->usage.thread_name[THREAD_NAME_SIZE - 1];
}

/* The calls lie between the first begin and the last end, unless a call was just being recorded. */
static bool has_sound_times(const struct shm_record *copy)
{
    const int64_t span_ns = (int64_t)(copy->last_ns - copy->first_ns);
    return copy->state % 2 || (value_t)copy->elapsed_ns <= (value_t)span_ns + NS_PER_SECOND;
}

static bool is_sound(const struct shm_server *server, const struct shm_record *copy)
{
    const uint64_t calls = copy->state / 2;
    const char *name = copy->identity.name;
    if (copy->checksum != shm_identity_checksum(copy) || !*name || name[REGION_NAME_SIZE - 1] ||
        calls >> DBL_MANT_DIG || !has_sound_flags(copy) || !has_sound_times(copy))
        return false;
    for (size_t i = 0; i < server->columns; i++)
        if (!is_sound_column(&copy->columns[i], calls) ||
            (i < server->counter_count && !(copy->missing >> i & 1) &&
             !agrees_with_itself(&copy->columns[i], calls)))
            return false;
    return true;
}

/* Finds a record's parent by its index in the shared memory, and its thread's first record. */
struct record_index {
    struct arena *scratch;
    struct id_map by_index, by_thread;
};

static void link_record(struct record_index *index, size_t position, struct region_record *record)
{
    const struct shm_identity *identity = &record->shared->identity;
    const struct region_record *first = id_map_find(&index->by_thread, identity->thread);
    if (!first)
        id_map_set(index->scratch, &index->by_thread, identity->thread, record);
    record->usage = first ? first->usage : &record->shared->usage;
    record->parent = id_map_find(&index->by_index, identity->parent);
    id_map_set(index->scratch, &index->by_index, position, record);
}

/* Copies the sound records, and tells whether all were sound. */
static bool copy_records(struct arena *arena, const struct shm_server *server, size_t pass,
                         record_list *records)
{
    SCOPED_ARENA scratch = {0};
    struct record_index index = {.scratch = &scratch};
    bool is_whole = true;
    for (size_t i = 0, blanks = 0; i < shm_capacity(server->columns) && blanks < MOST_BLANKS; i++) {
        const struct shm_record *shared = shm_record(server->shm, server->columns, i);
        const bool is_blank = !__atomic_load_n(&shared->state, __ATOMIC_ACQUIRE) &&
                              !__atomic_load_n(&shared->checksum, __ATOMIC_ACQUIRE);
        blanks = is_blank ? blanks + 1 : 0;
        if (is_blank)
            continue;
        struct shm_record *copy =
            arena_alloc(arena, 1, sizeof *copy + server->columns * sizeof *copy->columns);
        struct region_record *record = NEW(arena, struct region_record, 1);
        if (!copy || !record || !copy_record(shared, server->columns, copy) ||
            !is_sound(server, copy)) {
            is_whole = false;
            continue;
        }
        *record = (struct region_record){.shared = copy, .pass = pass};
        link_record(&index, i, record);
        APPEND(arena, *records, record);
    }
    arena->failed |= scratch.failed;
    return is_whole;
}

static bool header_is_sound(const struct shm_server *server)
{
    const struct region_shm *shm = server->shm;
    return shm->version == SHM_VERSION && shm->version_mismatch <= 1 &&
           shm->checksum == server->checksum;
}

static void note_errors(struct arena *arena, const struct region_shm *shm,
                        struct region_pass *collected)
{
    static const char *const texts[REGION_ERROR_KINDS] = {
        [REGION_ERROR_NAME] = "a region's name must have 1 to 127 bytes",
        [REGION_ERROR_UNBALANCED] =
            "an unbalanced ctr_region_end() did not name the innermost region of its thread",
        [REGION_ERROR_NOT_OPEN] = "an end named a region that was not open",
        [REGION_ERROR_RESET] = "a region can't be reset while it is open",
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

struct region_pass shm_collect(struct arena *arena, const struct shm_server *server, size_t pass)
{
    struct region_pass collected = {0};
    if (server->callers > __atomic_load_n(&server->shm->socket_users, __ATOMIC_RELAXED))
        collected.status = missed_process;
    if (header_is_sound(server))
        note_errors(arena, server->shm, &collected);
    if (!copy_records(arena, server, pass, &collected.records) || !header_is_sound(server))
        collected.status = overwritten;
    return collected;
}

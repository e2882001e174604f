/* Adds up the records that a command's threads have left in the shared memory of --regions. */
#include "run/regions/regions.h"

#include <float.h>
#include <inttypes.h>
#include <search.h>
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

struct shm_reader {
    struct arena *arena;
    const struct shm_server *server;
    void *tree; /* the totals, by name */
    ARRAY(struct region_total *) totals;
    struct shm_record *copy; /* with one set of columns */
};

static bool copy_record(const struct shm_reader *self, const struct shm_record *record)
{
    const size_t columns = self->server->columns;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const uint64_t state = __atomic_load_n(&record->state, __ATOMIC_ACQUIRE);
        *self->copy = *record;
        self->copy->state = state;
        memcpy(self->copy->columns, record->columns + shm_side(state) * columns,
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

static bool is_sound(const struct shm_reader *self)
{
    const struct shm_record *copy = self->copy;
    const uint64_t calls = copy->state / 2;
    if (copy->name_checksum != shm_name_checksum(copy) || !*copy->name ||
        copy->name[REGION_NAME_SIZE - 1] || calls >> DBL_MANT_DIG)
        return false;
    for (size_t i = 0; i < self->server->columns; i++)
        if (!is_sound_column(&copy->columns[i], calls) ||
            (i < self->server->counter_count && !(copy->missing >> i & 1) &&
             !agrees_with_itself(&copy->columns[i], calls)))
            return false;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct region_total *)a)->name,
                      ((const struct region_total *)b)->name);
}

static struct region_total *total_named(struct shm_reader *self, const char *name)
{
    struct region_total *const *found =
        tfind(&(struct region_total){.name = name}, &self->tree, by_name);
    if (found)
        return *found;
    struct region_total *total = NEW(self->arena, struct region_total, 1);
    struct shm_column *columns = NEW(self->arena, struct shm_column, self->server->columns + 1);
    if (!total || !columns)
        return NULL;
    *total = (struct region_total){.name = arena_copy(self->arena, name), .columns = columns};
    self->arena->failed |= !tsearch(total, &self->tree, by_name);
    APPEND(self->arena, self->totals, total);
    return total;
}

static void add_record(struct shm_reader *self)
{
    const struct shm_record *copy = self->copy;
    struct region_total *total = total_named(self, copy->name);
    if (!total)
        return;
    total->calls += copy->state / 2;
    total->open += copy->state % 2;
    total->was_refused |= copy->was_refused != 0;
    total->missing |= copy->missing;
    total->cause = copy->missing ? copy->cause : total->cause;
    for (size_t i = 0; i < self->server->columns; i++) {
        const struct shm_column *from = &copy->columns[i];
        struct shm_column *to = &total->columns[i];
        if (i < self->server->counter_count && from->per_call.count + (double)from->waited_ns > 0)
            total->present |= (uint64_t)1 << i;
        *to = (struct shm_column){to->value + from->value, to->enabled_ns + from->enabled_ns,
                                  to->waited_ns + from->waited_ns,
                                  running_stats_merge(to->per_call, from->per_call)};
    }
}

/* Tells whether all the records were sound. */
static bool add_records(struct shm_reader *self)
{
    const struct shm_server *server = self->server;
    bool is_whole = true;
    for (size_t i = 0, blanks = 0; i < shm_capacity(server->columns) && blanks < MOST_BLANKS; i++) {
        const struct shm_record *record = shm_record(server->shm, server->columns, i);
        const bool is_blank = !__atomic_load_n(&record->state, __ATOMIC_ACQUIRE) &&
                              !__atomic_load_n(&record->name_checksum, __ATOMIC_ACQUIRE);
        blanks = is_blank ? blanks + 1 : 0;
        if (!is_blank && copy_record(self, record) && is_sound(self))
            add_record(self);
        else
            is_whole &= is_blank;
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

static void free_nothing(void *total)
{
    (void)total;
}

struct region_totals shm_collect(struct arena *arena, const struct shm_server *server)
{
    struct region_totals collected = {0};
    struct shm_reader self = {.arena = arena,
                              .server = server,
                              .copy = arena_alloc(arena, 1, shm_record_size(server->columns))};
    if (header_is_sound(server))
        note_errors(arena, server->shm, &collected);
    if (!self.copy || !add_records(&self) || !header_is_sound(server))
        collected.status = overwritten;
    tdestroy(self.tree, free_nothing);
    EACH (total, self.totals)
        APPEND(arena, collected.totals, **total);
    SORT(collected.totals, by_name);
    return collected;
}

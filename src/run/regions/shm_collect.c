#include "run/regions/shm_collect.h"

#include <float.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLANKS = 1024, /* in a row. A thread that is killed as it takes a record leaves one */
    MOST_TRIES = 1000,  /* at a record that a surviving thread keeps changing */
};

static const struct verdict overwritten = {
    STATUS_PARTIAL, "calls may be missing: the command overwrote some of the memory that it shares "
                    "with ctrstat, which points to a stray write"};
static const struct verdict no_room = {
    STATUS_PARTIAL, "calls may be missing: there was no room for more regions, each of which takes "
                    "some in every thread that enters it. Use fewer names, threads or events"};

struct reaper {
    struct arena *arena;
    const struct posting *posting;
    void *tree; /* of the crops, by name */
    ARRAY(struct crop *) crops;
    struct board_record *copy; /* with one set of columns */
};

static bool copy_record(const struct reaper *self, const struct board_record *record)
{
    const size_t columns = self->posting->columns;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const uint64_t state = __atomic_load_n(&record->state, __ATOMIC_ACQUIRE);
        *self->copy = *record;
        self->copy->state = state;
        memcpy(self->copy->columns, record->columns + board_side(state) * columns,
               columns * sizeof *record->columns);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (__atomic_load_n(&record->state, __ATOMIC_RELAXED) / 2 == state / 2)
            return true;
    }
    return false;
}

/* Each comparison fails for a NaN. */
static bool is_sound_column(const struct board_column *column, uint64_t calls)
{
    const struct moments each = column->per_call;
    const double largest = 1e100;
    return column->waited_ns <= column->enabled_ns && each.count >= 0 &&
           each.count <= (double)calls && -largest <= each.min && each.min <= each.mean &&
           each.mean <= each.max && each.max <= largest && each.squares >= 0 &&
           each.squares <= largest * largest;
}

/* What was counted throughout is there twice: as a sum, and as a mean. */
static bool agrees_with_itself(const struct board_column *column, uint64_t calls)
{
    const double gap = column->per_call.mean * (double)calls - (double)column->value;
    return column->waited_ns || (column->per_call.count == (double)calls &&
                                 __builtin_fabs(gap) <= 1e-4 * (double)column->value);
}

static bool is_sound(const struct reaper *self)
{
    const struct board_record *copy = self->copy;
    const uint64_t calls = copy->state / 2;
    if (copy->seal != board_seal(copy) || !*copy->name || copy->name[REGION_NAME_SIZE - 1] ||
        calls >> DBL_MANT_DIG)
        return false;
    for (size_t i = 0; i < self->posting->columns; i++)
        if (!is_sound_column(&copy->columns[i], calls) ||
            (i < self->posting->counter_count && !(copy->missing >> i & 1) &&
             !agrees_with_itself(&copy->columns[i], calls)))
            return false;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct crop *)a)->name, ((const struct crop *)b)->name);
}

static struct crop *crop_named(struct reaper *self, const char *name)
{
    struct crop *const *found = tfind(&(struct crop){.name = name}, &self->tree, by_name);
    if (found)
        return *found;
    struct crop *crop = NEW(self->arena, struct crop, 1);
    struct board_column *columns =
        NEW(self->arena, struct board_column, self->posting->columns + 1);
    if (!crop || !columns)
        return NULL;
    *crop = (struct crop){.name = arena_copy(self->arena, name), .columns = columns};
    self->arena->failed |= !tsearch(crop, &self->tree, by_name);
    APPEND(self->arena, self->crops, crop);
    return crop;
}

static void add_record(struct reaper *self)
{
    const struct board_record *copy = self->copy;
    struct crop *crop = crop_named(self, copy->name);
    if (!crop)
        return;
    crop->calls += copy->state / 2;
    crop->open += copy->state % 2;
    crop->was_refused |= copy->was_refused != 0;
    crop->missing |= copy->missing;
    crop->cause = copy->missing ? copy->cause : crop->cause;
    for (size_t i = 0; i < self->posting->columns; i++) {
        const struct board_column *from = &copy->columns[i];
        struct board_column *to = &crop->columns[i];
        if (i < self->posting->counter_count && from->per_call.count + (double)from->waited_ns > 0)
            crop->present |= (uint64_t)1 << i;
        *to = (struct board_column){to->value + from->value, to->enabled_ns + from->enabled_ns,
                                    to->waited_ns + from->waited_ns,
                                    moments_merged(to->per_call, from->per_call)};
    }
}

/* Tells whether all the records were sound. */
static bool add_records(struct reaper *self)
{
    const struct posting *posting = self->posting;
    bool is_whole = true;
    for (size_t i = 0, blanks = 0; i < board_capacity(posting->columns) && blanks < MOST_BLANKS;
         i++) {
        const struct board_record *record = board_record(posting->board, posting->columns, i);
        const bool is_blank = !__atomic_load_n(&record->state, __ATOMIC_ACQUIRE) &&
                              !__atomic_load_n(&record->seal, __ATOMIC_ACQUIRE);
        blanks = is_blank ? blanks + 1 : 0;
        if (!is_blank && copy_record(self, record) && is_sound(self))
            add_record(self);
        else
            is_whole &= is_blank;
    }
    return is_whole;
}

static bool header_is_sound(const struct posting *posting)
{
    const struct board *board = posting->board;
    return board->version == BOARD_VERSION && board->stranger <= 1 &&
           board->checksum == posting->checksum;
}

static void note_troubles(struct arena *arena, const struct board *board, struct harvest *harvest)
{
    static const char *const texts[TROUBLES] = {
        [TROUBLE_NAME] = "a region's name must have 1 to 127 bytes",
        [TROUBLE_UNBALANCED] =
            "an unbalanced ctr_region_end() did not name the innermost region of its thread",
        [TROUBLE_DEPTH] = "regions nest at most 256 deep",
        [TROUBLE_ROOM] = "there was no room for more regions",
    };
    _Static_assert(REGION_NAME_SIZE == 128 && REGION_DEPTH == 256, "the texts state the limits");
    for (enum trouble trouble = 0; trouble < TROUBLES; trouble++) {
        const struct board_trouble noted = board->troubles[trouble];
        if (noted.times)
            APPEND(arena, harvest->warnings,
                   arena_printf(arena, "%s: %" PRIu64 " call%s refused, first for '%.*s'",
                                texts[trouble], noted.times, noted.times == 1 ? " was" : "s were",
                                REGION_NAME_SIZE - 1, noted.name));
    }
    if (board->troubles[TROUBLE_ROOM].times)
        harvest->verdict = no_room;
    if (board->stranger)
        harvest->verdict =
            (struct verdict){STATUS_PARTIAL, "calls are missing: a program has a libctrstat whose "
                                             "version does not work with this ctrstat's"};
}

static void leave(void *crop)
{
    (void)crop;
}

struct harvest harvest_take(struct arena *arena, const struct posting *posting)
{
    struct harvest harvest = {0};
    struct reaper self = {.arena = arena,
                          .posting = posting,
                          .copy = arena_alloc(arena, 1, board_record_size(posting->columns))};
    if (header_is_sound(posting))
        note_troubles(arena, posting->board, &harvest);
    if (!self.copy || !add_records(&self) || !header_is_sound(posting))
        harvest.verdict = overwritten;
    tdestroy(self.tree, leave);
    EACH (crop, self.crops)
        APPEND(arena, harvest.crops, **crop);
    SORT(harvest.crops, by_name);
    return harvest;
}

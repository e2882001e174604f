#include "lib/region/shm_attach.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const char no_memory[] = "out of memory";

/* A wrapper may have closed the descriptor, and its number may be another file's by now. */
static bool is_board(int fd, uint64_t nonce)
{
    uint64_t found = 0;
    return fcntl(fd, F_GET_SEALS) > 0 && pread(fd, &found, sizeof found, 0) == sizeof found &&
           found == nonce;
}

static struct board *map(int fd, uint64_t nonce)
{
    void *board = is_board(fd, nonce)
                      ? mmap(NULL, BOARD_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                      : MAP_FAILED;
    if (board == MAP_FAILED)
        return NULL;
    madvise(board, BOARD_BYTES, MADV_DONTDUMP); /* a core dump would fill in its holes */
    return board;
}

static struct board *reach(struct arena *arena, const char *address)
{
    const string_list words = text_split(arena, address, ":");
    uint64_t pid = 0;
    uint64_t fd = 0;
    uint64_t nonce = 0;
    if (words.count != 3 || !parse_number(words.items[0], &pid) || pid > INT_MAX ||
        !parse_number(words.items[1], &fd) || fd > INT_MAX || !parse_hex(words.items[2], &nonce))
        return NULL;
    struct board *board = map((int)fd, nonce);
    const char *path = arena_printf(arena, "/proc/%d/fd/%d", (int)pid, (int)fd);
    struct stat status;
    if (board || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return board;
    const int again = open(path, O_RDWR | O_CLOEXEC);
    if (again >= 0) {
        board = map(again, nonce);
        close(again);
    }
    return board;
}

static index_list counters_in(struct arena *arena, uint64_t bits)
{
    index_list counters = {0};
    for (size_t counter = 0; counter < BOARD_COUNTERS; counter++)
        if (bits >> counter & 1)
            APPEND(arena, counters, counter);
    return counters;
}

static struct recipe recipe_of(struct arena *arena, const struct board_formula *posted)
{
    struct sum *sums = NEW(arena, struct sum, posted->sum_count);
    formula *steps = NEW(arena, formula, 1);
    for (size_t i = 0; sums && i < posted->sum_count; i++) {
        const struct board_sum *sum = &posted->sums[i];
        sums[i] = (struct sum){.slots = counters_in(arena, sum->counters),
                               .scale = sum->scale,
                               .pool = sum->pool,
                               .pools_core_types = sum->pools_core_types,
                               .other_core_types = counters_in(arena, sum->other_core_types),
                               .misses_cores = sum->misses_cores};
    }
    for (size_t i = 0; steps && i < posted->step_count; i++)
        APPEND(arena, *steps,
               (struct step){.operation = posted->steps[i].operation,
                             .operand = posted->steps[i].operand,
                             .number = posted->steps[i].number});
    return (struct recipe){
        .sums = sums, .sum_count = posted->sum_count, .formula = posted->step_count ? steps : NULL};
}

const char *notice_find(struct notice *notice, const char *address)
{
    struct arena *arena = &notice->arena;
    struct board *board = notice->board = reach(arena, address);
    if (!board)
        return "the memory that " BOARD_VARIABLE
               " names can't be mapped: ctrstat has ended, or its "
               "descriptor was closed and /proc does not show it, or 'ulimit -v' is too low";
    if (board->version != BOARD_VERSION) {
        __atomic_store_n(&board->stranger, 1, __ATOMIC_RELAXED);
        return "ctrstat and this libctrstat are of versions that don't work together";
    }
    struct board_orders *orders = notice->orders = NEW(arena, struct board_orders, 1);
    if (!orders)
        return no_memory;
    *orders = board->orders;
    if (orders->counter_count > BOARD_COUNTERS || orders->formula_count > BOARD_FORMULAS ||
        board_checksum(orders) != board->checksum)
        return "the memory shared with ctrstat has been overwritten";
    notice->columns = orders->counter_count + orders->formula_count;
    for (size_t i = 0; i < orders->formula_count; i++)
        APPEND(arena, notice->formulas.recipes, recipe_of(arena, &orders->formulas[i]));
    return arena->failed ? no_memory : NULL;
}

struct board_record *notice_add_record(const struct notice *notice, const char *name)
{
    const uint64_t index = __atomic_fetch_add(&notice->board->taken, 1, __ATOMIC_RELAXED);
    if (index >= board_capacity(notice->columns))
        return NULL;
    struct board_record *record = board_record(notice->board, notice->columns, index);
    explicit_bzero(record, board_record_size(notice->columns));
    (void)snprintf(record->name, sizeof record->name, "%s", name);
    __atomic_store_n(&record->seal, board_seal(record), __ATOMIC_RELEASE);
    return record;
}

void notice_trouble(const struct notice *notice, enum trouble trouble, const char *name)
{
    struct board_trouble *noted = &notice->board->troubles[trouble];
    if (__atomic_fetch_add(&noted->times, 1, __ATOMIC_RELAXED) == 0)
        (void)snprintf(noted->name, sizeof noted->name, "%s", name ? name : "");
}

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
static struct region_shm *map(int fd, uint64_t nonce)
{
    uint64_t found = 0;
    if (fcntl(fd, F_GET_SEALS) <= 0 || pread(fd, &found, sizeof found, 0) != sizeof found ||
        found != nonce)
        return NULL;
    void *shm = mmap(NULL, SHM_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shm == MAP_FAILED)
        return NULL;
    madvise(shm, SHM_BYTES, MADV_DONTDUMP); /* a core dump would fill in its holes */
    return shm;
}

static struct region_shm *map_by_address(struct arena *arena, const char *address)
{
    const string_list words = text_split(arena, address, ":");
    uint64_t pid = 0;
    uint64_t fd = 0;
    uint64_t nonce = 0;
    if (words.count != 3 || !parse_number(words.items[0], &pid) || pid > INT_MAX ||
        !parse_number(words.items[1], &fd) || fd > INT_MAX || !parse_hex(words.items[2], &nonce))
        return NULL;
    struct region_shm *shm = map((int)fd, nonce);
    const char *path = arena_printf(arena, "/proc/%d/fd/%d", (int)pid, (int)fd);
    struct stat status;
    if (shm || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return shm;
    const int again = open(path, O_RDWR | O_CLOEXEC);
    if (again >= 0) {
        shm = map(again, nonce);
        close(again);
    }
    return shm;
}

static index_list counters_in(struct arena *arena, uint64_t bits)
{
    index_list counters = {0};
    for (size_t counter = 0; counter < SHM_COUNTERS; counter++)
        if (bits >> counter & 1)
            APPEND(arena, counters, counter);
    return counters;
}

static struct row_spec row_spec_of(struct arena *arena, const struct shm_formula *shared)
{
    struct slot_sum *sums = NEW(arena, struct slot_sum, shared->sum_count);
    formula *steps = NEW(arena, formula, 1);
    for (size_t i = 0; sums && i < shared->sum_count; i++) {
        const struct shm_sum *sum = &shared->sums[i];
        sums[i] = (struct slot_sum){.slots = counters_in(arena, sum->counters),
                                    .scale = sum->scale,
                                    .pool = sum->pool,
                                    .pools_core_types = sum->pools_core_types,
                                    .other_core_types = counters_in(arena, sum->other_core_types),
                                    .misses_cores = sum->misses_cores};
    }
    for (size_t i = 0; steps && i < shared->step_count; i++)
        APPEND(arena, *steps,
               (struct step){.operation = shared->steps[i].operation,
                             .operand = shared->steps[i].operand,
                             .number = shared->steps[i].number});
    return (struct row_spec){
        .sums = sums, .sum_count = shared->sum_count, .formula = shared->step_count ? steps : NULL};
}

const char *shm_client_attach(struct shm_client *client, const char *address)
{
    struct arena *arena = &client->arena;
    struct region_shm *shm = client->shm = map_by_address(arena, address);
    if (!shm)
        return "the memory that " REGIONS_VARIABLE
               " names can't be mapped: ctrstat has ended, or its "
               "descriptor was closed and /proc does not show it, or 'ulimit -v' is too low";
    if (shm->version != SHM_VERSION) {
        __atomic_store_n(&shm->version_mismatch, 1, __ATOMIC_RELAXED);
        return "ctrstat and this libctrstat are of versions that don't work together";
    }
    struct shm_config *config = client->config = NEW(arena, struct shm_config, 1);
    if (!config)
        return no_memory;
    *config = shm->config;
    if (config->counter_count > SHM_COUNTERS || config->formula_count > SHM_FORMULAS ||
        shm_checksum(config) != shm->checksum)
        return "the memory shared with ctrstat has been overwritten";
    client->columns = config->counter_count + config->formula_count;
    for (size_t i = 0; i < config->formula_count; i++)
        APPEND(arena, client->formulas.row_specs, row_spec_of(arena, &config->formulas[i]));
    return arena->failed ? no_memory : NULL;
}

struct shm_record *shm_client_add_record(const struct shm_client *client, const char *name)
{
    const uint64_t index = __atomic_fetch_add(&client->shm->taken, 1, __ATOMIC_RELAXED);
    if (index >= shm_capacity(client->columns))
        return NULL;
    struct shm_record *record = shm_record(client->shm, client->columns, index);
    explicit_bzero(record, shm_record_size(client->columns));
    (void)snprintf(record->name, sizeof record->name, "%s", name);
    __atomic_store_n(&record->name_checksum, shm_name_checksum(record), __ATOMIC_RELEASE);
    return record;
}

void shm_client_report_error(const struct shm_client *client, enum region_error kind,
                             const char *name)
{
    struct shm_error *noted = &client->shm->errors[kind];
    if (__atomic_fetch_add(&noted->times, 1, __ATOMIC_RELAXED) == 0)
        (void)snprintf(noted->name, sizeof noted->name, "%s", name ? name : "");
}

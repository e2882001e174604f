#include "lib/region/shm_attach.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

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
                                    .core_type_use = sum->core_type_use,
                                    .pools_core_types = sum->pools_core_types,
                                    .other_core_types = counters_in(arena, sum->other_core_types),
                                    .witnessed = counters_in(arena, sum->witnessed),
                                    .leaders = counters_in(arena, sum->leaders),
                                    .witnesses = counters_in(arena, sum->witnesses),
                                    .misses_cores = sum->misses_cores};
    }
    for (size_t i = 0; steps && i < shared->step_count; i++) {
        const struct shm_step *step = &shared->steps[i];
        APPEND(arena, *steps,
               (struct step){.operation = step->operation,
                             .inputs = {step->inputs[0], step->inputs[1], step->inputs[2]},
                             .operand = step->operand,
                             .number = step->number});
    }
    return (struct row_spec){
        .sums = sums, .sum_count = shared->sum_count, .formula = shared->step_count ? steps : NULL};
}

static const char *out_of_memory(const struct shm_client *client)
{
    shm_client_report_error(client, REGION_ERROR_ROOM, NULL);
    return "out of memory";
}

const char *shm_client_attach(struct shm_client *client, struct region_shm *shm)
{
    struct arena *arena = &client->arena;
    client->shm = shm;
    if (shm->version != SHM_VERSION) {
        __atomic_store_n(&shm->version_mismatch, 1, __ATOMIC_RELAXED);
        return "ctrstat and this libctrstat are of versions that don't work together";
    }
    /* Most runs have no box counters, so only those in use are copied. */
    const uint32_t boxes = MIN(shm->config.box_counter_count, SHM_BOX_COUNTERS);
    const size_t size =
        offsetof(struct shm_config, box_counters) + boxes * sizeof(struct shm_box_counter);
    struct shm_config *config = client->config = arena_alloc(arena, 1, size);
    if (!config)
        return out_of_memory(client);
    memcpy(config, &shm->config, size);
    if (config->counter_count > SHM_COUNTERS || config->formula_count > SHM_FORMULAS ||
        config->box_counter_count != boxes || shm_checksum(config) != shm->checksum)
        return "the memory shared with ctrstat has been overwritten";
    client->columns = config->counter_count + config->formula_count;
    for (size_t i = 0; i < config->formula_count; i++)
        APPEND(arena, client->formulas.row_specs, row_spec_of(arena, &config->formulas[i]));
    return arena->failed ? out_of_memory(client) : NULL;
}

/*
 * Gives a mapping of at least that many bytes, or NULL. The whole would make mlockall() fail, or
 * fill it in, so each mapping is made when it is needed, and is twice as long as the one before.
 * The shorter ones stay, as records are in use there.
 */
static struct region_shm *mapping_of(const struct shm_client *client, size_t bytes)
{
    static void *longer[__builtin_ctz(SHM_BYTES / SHM_FIRST_BYTES)];
    if (bytes <= SHM_FIRST_BYTES)
        return client->shm;
    void **kept = longer;
    size_t size = 2 * (size_t)SHM_FIRST_BYTES;
    for (; size < bytes; size *= 2)
        kept++;
    void *known = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    /* With an old size of 0, this maps the same pages again, and needs no descriptor. */
    void *made = mremap(client->shm, 0, size, MREMAP_MAYMOVE);
    if (made == MAP_FAILED)
        return NULL;
    if (__atomic_compare_exchange_n(kept, &known, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return made;
    munmap(made, size);
    return known;
}

struct shm_record *shm_client_add_record(const struct shm_client *client,
                                         const struct shm_identity *identity, uint32_t *index)
{
    const uint64_t taken = __atomic_fetch_add(&client->shm->taken, 1, __ATOMIC_RELAXED);
    if (taken >= shm_capacity(client->columns))
        return NULL;
    struct region_shm *shm = mapping_of(client, shm_record_offset(client->columns, taken + 1));
    if (!shm)
        return NULL;
    struct shm_record *record = shm_record(shm, client->columns, taken);
    explicit_bzero(record, shm_record_size(client->columns));
    record->identity = *identity;
    __atomic_store_n(&record->checksum, shm_identity_checksum(record), __ATOMIC_RELEASE);
    *index = (uint32_t)taken;
    return record;
}

uint32_t shm_client_new_serial(const struct shm_client *client)
{
    return (uint32_t)__atomic_add_fetch(&client->shm->last_serial, 1, __ATOMIC_RELAXED);
}

void shm_client_report_error(const struct shm_client *client, enum region_error kind,
                             const char *name)
{
    struct shm_error *noted = &client->shm->errors[kind];
    if (__atomic_fetch_add(&noted->times, 1, __ATOMIC_RELAXED) == 0)
        (void)snprintf(noted->name, sizeof noted->name, "%s", name ? name : "");
}

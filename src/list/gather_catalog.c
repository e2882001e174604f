/* Fills a listing with the events of a CPU's catalog, in a section for each of the kernel's PMUs.
 */
#include <string.h>

#include "base/text.h"
#include "list/listing.h"
#include "list/print.h"
#include "vendor/catalog_encode.h"
#include "vendor/cpu_models.h"

/* The core's PMUs come first. */
static string_list pmus_of(struct arena *arena, catalog_event_list events)
{
    string_list cores = {0};
    string_list others = {0};
    EACH (event, events)
        list_add_once(arena, catalog_event_is_core(event) ? &cores : &others, event->pmu);
    SORT(cores, list_order);
    SORT(others, list_order);
    EACH (pmu, others)
        APPEND(arena, cores, *pmu);
    return cores;
}

/*
 * Finds the same name among what was listed of the CPU's libpfm4 tables, as on POWER. An event that
 * has unit masks is the same only if its code is.
 */
static struct list_entry *listed_twin(const struct listing *listing, const struct cpu_model *model,
                                      const struct list_entry *entry)
{
    if (!model || strchr(entry->name, '.'))
        return NULL;
    EACH (section, listing->sections) {
        if (!section->table || !cpu_model_has(model, section->table->name))
            continue;
        struct list_entry *twin =
            FIND(other, section->entries, text_equal_nocase(other->name, entry->name));
        if (!twin || twin->matched.count)
            continue;
        if (strcmp(twin->code, entry->code) == 0 ||
            !pmu_event_load_details(section->table, twin->pmu_event)->umasks.count)
            return twin;
    }
    return NULL;
}

/* ctrstat counts the catalog's code for a name that both have, so the entry must show that one. */
static void merge_into_twin(const struct list_entry *entry, struct list_entry *twin)
{
    if (!*twin->description)
        twin->description = entry->description;
    if (strcmp(twin->code, entry->code) == 0)
        return;
    twin->libpfm_code = twin->code;
    twin->code = entry->code;
    twin->counters = entry->counters;
}

/* Encodes the event for this machine, and returns why the machine cannot count it; or NULL. */
static const char *encode_here(struct list_context *own, struct list_section *section,
                               struct list_entry *entry)
{
    const struct catalog_event *event = entry->catalog_event;
    if (!list_context_has_catalog(own, section->cpu))
        return arena_printf(own->arena, "this machine's CPU is not %s",
                            catalog_cpu(&section->cpu->catalog)->title);
    const pmu_family pmus = catalog_event_pmus(&own->catalog, event);
    if (!pmus.count)
        return arena_printf(own->arena, "this machine has no %s PMU", event->pmu);
    if (!catalog_event_is_core(event) && !section->boxes.count)
        section->boxes = box_names(own->arena, pmus);
    const struct pmu *formats = catalog_formats(&own->catalog, event->pmu, pmus.items[0]);
    return formats ? catalog_event_encode(&own->machine, event, formats, entry->config) : "";
}

static void look_up_event(struct list_context *own, struct list_section *section,
                          struct list_entry *entry)
{
    const struct catalog_event *event = entry->catalog_event;
    const char *obstacle = encode_here(own, section, entry);
    entry->state = STATE_PRESENT;
    if (catalog_event_is_core(event) && !machine_has_core_pmu(&own->machine))
        entry_set_absent(entry, no_core_pmu);
    else if (obstacle)
        entry_set_absent(entry, status_new(STATUS_UNSUPPORTED, obstacle));
    if (!obstacle || catalog_event_config(&section->cpu->catalog, event, entry->config))
        entry->code = code_text(own->arena, entry->config[0]);
    entry->counters = catalog_counters(section->cpu, event, entry->config[0]);
    if (event->scale != 0)
        entry->scale = arena_printf(own->arena, "%.15g", event->scale);
}

static void add_event(struct listing *listing, struct list_section *section,
                      const struct catalog_event *event)
{
    struct list_entry entry = {.name = event->name,
                               .description = event->description ? event->description : "",
                               .unit = event->unit,
                               .catalog_event = event};
    if (!listing->names_only)
        look_up_event(listing->context, section, &entry);
    listing->shows_states |= entry.state != STATE_KNOWN;
    struct list_entry *twin =
        entry.code ? listed_twin(listing, section->cpu->catalog.model, &entry) : NULL;
    if (twin)
        merge_into_twin(&entry, twin);
    else
        APPEND(listing->arena, section->entries, entry);
}

void gather_catalog(struct listing *listing, struct list_context *cpu)
{
    struct arena *arena = listing->arena;
    const struct cpu *identity = catalog_cpu(&cpu->catalog);
    const catalog_event_list events = catalog_events(&cpu->catalog);
    const string_list pmus = pmus_of(arena, events);
    const bool is_compact = events.count && !FIND(event, events, event->description);
    listing->lacks_descriptions |= is_compact;
    EACH (pmu, pmus) {
        struct list_section section = {.kind = ENTRY_NATIVE,
                                       .pmu = *pmu,
                                       .cpu = cpu,
                                       .is_compact = is_compact,
                                       .title =
                                           arena_printf(arena, "%s: perf's names for %s",
                                                        catalog_place(cpu, *pmu), identity->title)};
        EACH (event, events)
            if (strcmp(event->pmu, *pmu) == 0 &&
                patterns_match_catalog(&listing->patterns, identity->table, event))
                add_event(listing, &section, event);
        listing_add(listing, &section);
    }
}

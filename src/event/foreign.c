#include "event/foreign.h"

#include <string.h>

#include "vendor/catalog_store.h"
#include "vendor/cpu_models.h"

/* Only a catalog as it is shipped has no descriptions. */
static bool is_shipped(struct catalog *catalog)
{
    const catalog_event_list events = catalog_events(catalog);
    return !FIND(event, events, event->description);
}

const char *foreign_gap(struct catalog *catalog, const struct spec *spec)
{
    struct arena *arena = catalog->machine->arena;
    const struct cpu *cpu = catalog_cpu(catalog);
    const bool has_catalog = catalog_reader(catalog) != NULL;
    if (!has_catalog && catalog->warnings.count)
        return catalog->warnings.items[0];
    if (!has_catalog && catalog_why_no_table(catalog))
        return arena_printf(
            arena,
            "ctrstat has no event names for this CPU, %s: ctrlist --import brings them from "
            "Linux's source or from perf; or use generic, sysfs or raw events",
            cpu->title);
    if (has_catalog && strcmp(cpu->vendor, "intel") == 0 &&
        text_starts_with_nocase(spec->head.text, "unc_") && is_shipped(catalog))
        return arena_printf(arena,
                            "the catalog of %s lacks the uncore events that Intel calls "
                            "experimental: ctrlist --import adds them",
                            cpu->title);
    return NULL;
}

static const char *join_owners(struct arena *arena, string_list owners)
{
    if (owners.count > MOST_NAMED_OWNERS) {
        owners.count = MOST_NAMED_OWNERS;
        return arena_printf(arena, "%s and others", list_join(arena, owners, ", "));
    }
    const char *last = owners.items[--owners.count];
    return owners.count ? arena_printf(arena, "%s and %s", list_join(arena, owners, ", "), last)
                        : last;
}

/* Tells whether any of the owners is a CPU of this one's vendor, and so may share its events. */
static bool has_relative(const string_list *owners, const char *vendor)
{
    static const char makers[][2][8] = {
        {"intel", "Intel"}, {"amd", "AMD"}, {"power", "IBM"}, {"arm", "Arm"}};
    for (size_t i = 0; i < LENGTH(makers); i++)
        if (strcmp(vendor, makers[i][0]) == 0)
            return FIND(owner, *owners, text_starts_with_nocase(*owner, makers[i][1])) != NULL;
    return true;
}

enum match foreign_refuse(struct lookup *lookup, string_list owners, bool is_libpfm_name)
{
    struct arena *arena = lookup->arena;
    struct catalog *catalog = lookup->catalog;
    if (!owners.count)
        return MATCH_NONE;
    const struct cpu *cpu = catalog_cpu(catalog);
    const char *names = join_owners(arena, owners);
    const bool may_have_it = !lookup->spec->table.text && has_relative(&owners, cpu->vendor);
    const char *gap = may_have_it ? foreign_gap(catalog, lookup->spec) : NULL;
    if (may_have_it && !gap && is_libpfm_name && catalog_why_no_table(catalog))
        gap = arena_printf(arena,
                           "libpfm4 has no table for %s: use perf's name, which ctrlist lists, or "
                           "install a newer libpfm4",
                           cpu->title);
    if (may_have_it && !gap && !is_libpfm_name && !catalog_reader(catalog))
        gap = arena_printf(
            arena, "ctrstat has only libpfm4's names for %s: ctrlist --import brings perf's",
            cpu->title);
    if (gap)
        return lookup_refuse(
            lookup, unsupported_because(arena, "its code is known for %s, but %s", names, gap));
    return lookup_refuse(
        lookup, unsupported_because(arena, "an event of %s, which this machine is not: it is %s",
                                    names, cpu->title));
}

/* Returns a name that --pmu takes for the model. Some share their short name with an earlier one.
 */
static const char *option_name(const struct cpu_model *model)
{
    return cpu_model_named(model->table) == model ? model->table : model->catalog;
}

static bool has_name(struct arena *arena, const char *catalog, const struct spec *spec)
{
    string_list ignored_warnings = {0};
    struct error ignored;
    catalog_event_list events = {0};
    struct catalog_reader *reader = catalog_store_open(arena, catalog, &ignored_warnings);
    const char *name = spec->head.text;
    for (size_t i = 0; reader && cpu_catalog_find(reader, name, &events, &ignored); i++) {
        if (events.count || i == spec->parts.count || i > 1)
            break;
        name = arena_printf(arena, "%s.%s", name, spec->parts.items[i].text);
    }
    return events.count > 0;
}

/* The models of this CPU's vendor come first, and the newest of them, as those are likeliest meant.
 */
enum match foreign_find_in_catalogs(struct lookup *lookup)
{
    SCOPED_ARENA scratch = {0};
    const char *vendor = catalog_cpu(lookup->catalog)->vendor;
    const char *prefix = lookup->spec->table.text;
    string_list owners = {0};
    for (int is_related = 1; is_related >= 0; is_related--) {
        for (size_t i = cpu_model_count; i-- > 0 && owners.count <= MOST_NAMED_OWNERS;) {
            const struct cpu_model *model = &cpu_models[i];
            if ((strcmp(model->vendor, vendor) == 0) != is_related ||
                model == lookup->catalog->model || (prefix && model != cpu_model_named(prefix)))
                continue;
            if (has_name(&scratch, model->catalog, lookup->spec))
                APPEND(lookup->arena, owners,
                       arena_printf(lookup->arena, "%s (%s)", model->title, option_name(model)));
        }
    }
    return foreign_refuse(lookup, owners, false);
}

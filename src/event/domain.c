#include "event/domain.h"

#include <linux/perf_event.h>
#include <string.h>

#include "event/simulated.h"
#include "machine/access.h"

/* These PMUs can't tell privilege levels apart, and answer any exclusion with EINVAL. */
static bool refuses_exclusions(const struct evsel *evsel)
{
    const struct encoding *first = evsel->parts.items;
    return first && (encoding_is_uncore(first) || strcmp(first->pmu_name, "msr") == 0);
}

static void refuse(struct evsel *evsel, enum status status, const char *reason)
{
    evsel->status = status_new(status, reason);
    evsel->parts.count = 0;
}

/* The kernel accepts :I and :G and then ignores them, except for :G on a core PMU. */
static void settle_ignored_modifiers(struct evsel *evsel, bool system_wide)
{
    const struct modifiers *typed = &evsel->modifiers;
    if (!evsel->parts.count)
        return;
    if (typed->guest && !typed->host && evsel->parts.items->type < PERF_TYPE_MAX &&
        !encoding_is_core(evsel->parts.items))
        refuse(evsel, STATUS_UNSUPPORTED,
               "the kernel can't count this event in guests, and would give the host's count; "
               "leave out :G");
    else if (typed->no_idle && system_wide)
        refuse(
            evsel, STATUS_UNSUPPORTED,
            "the kernel applies :I only to samples, and would count idle time too; leave out :I");
}

void domain_settle(struct machine *machine, struct evsel *evsel, unsigned preferred,
                   bool system_wide)
{
    if (machine->is_simulated) {
        simulated_settle(evsel, preferred);
        return;
    }
    const struct modifiers typed = evsel->modifiers;
    const unsigned asked = typed.domain ? typed.domain : preferred;
    const bool restricted = asked && asked != DOMAIN_ALL;
    unsigned *domain = &evsel->modifiers.domain;
    *domain = asked ? asked : DOMAIN_ALL;

    if (evsel->is_tool_clock) {
        static const unsigned clock_domains[TOOL_CLOCKS] = {[TOOL_ELAPSED] = DOMAIN_ALL,
                                                            [TOOL_USER] = DOMAIN_USER,
                                                            [TOOL_SYSTEM] = DOMAIN_KERNEL,
                                                            [TOOL_MAX_RSS] = DOMAIN_ALL};
        *domain = clock_domains[evsel->clock];
    } else if (!evsel->parts.count) {
        return;
    } else if (refuses_exclusions(evsel) &&
               ((typed.domain && restricted) || typed.no_idle || typed.guest || typed.host)) {
        refuse(evsel, STATUS_UNSUPPORTED,
               "this PMU counts everything or nothing; name the event without modifiers");
    } else if (refuses_exclusions(evsel) || evsel_is_cpu_time(evsel)) {
        /* A CPU clock ignores exclusions, so excluding the kernel opens it without privilege. */
        evsel->open_as_user = evsel_is_cpu_time(evsel) && !machine_permits(machine, PERMIT_KERNEL);
        *domain = DOMAIN_ALL;
        if (restricted)
            evsel->note = "counts user and kernel mode alike: it cannot be split";
    } else if (!asked && !system_wide && !machine_permits(machine, PERMIT_KERNEL)) {
        const char *advice = permission_advice(machine, PERMIT_KERNEL);
        if (evsel->kernel_only) {
            refuse(evsel, STATUS_DENIED,
                   arena_printf(machine->arena, "happens only in kernel mode, and %s", advice));
            return;
        }
        *domain = DOMAIN_USER;
        evsel->note = evsel->narrowed =
            arena_printf(machine->arena, "user mode only, since %s", advice);
    } else if (evsel->kernel_only && !(*domain & DOMAIN_KERNEL)) {
        evsel->note = "happens only in kernel mode, which was left out";
    } else if (restricted && !typed.domain) {
        evsel->note = arena_printf(machine->arena, "%s mode only", domain_text(asked));
    }
    settle_ignored_modifiers(evsel, system_wide);
}

unsigned domain_excluded(const struct evsel *evsel)
{
    return DOMAIN_ALL & ~(evsel->open_as_user ? DOMAIN_USER : evsel->modifiers.domain);
}

string_list domain_exclusions(struct arena *arena, const struct evsel *evsel)
{
    const struct modifiers *modifiers = &evsel->modifiers;
    const unsigned excluded = domain_excluded(evsel);
    const struct {
        const char *name;
        bool holds;
    } all[] = {
        {"user", excluded & DOMAIN_USER},
        {"kernel", excluded & DOMAIN_KERNEL},
        {"hv", excluded & DOMAIN_HYPERVISOR},
        {"idle", modifiers->no_idle},
        {"host", modifiers->guest && !modifiers->host},
        {"guest", modifiers->host && !modifiers->guest},
    };
    string_list names = {0};
    for (size_t i = 0; i < LENGTH(all); i++)
        if (all[i].holds)
            APPEND(arena, names, all[i].name);
    return names;
}

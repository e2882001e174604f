#include "event/domain.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "event/simulated.h"
#include "machine/access.h"

bool domain_is_open(struct machine *machine)
{
    return machine_permits(machine, PERMIT_KERNEL);
}

/* These PMUs can't tell privilege levels apart, and answer any exclusion with EINVAL. */
static bool refuses_exclusions(const struct term *term)
{
    const struct encoding *first = term->parts.items;
    return first && (encoding_is_uncore(first) || strcmp(first->pmu_name, "msr") == 0);
}

static void refuse(struct term *term, enum status status, const char *reason)
{
    term->verdict = (struct verdict){status, reason};
    term->parts.count = 0;
}

/* The kernel takes these exclusions and then ignores them, but for :G on a CPU's own counters. */
static void settle_ignored(struct arena *arena, struct term *term, bool system_wide)
{
    static const char with_idle[] = "idle time is included: the kernel applies :I only to samples";
    const struct modifiers *typed = &term->modifiers;
    if (!term->parts.count)
        return;
    if (typed->guest && !typed->host && term->parts.items->type < PERF_TYPE_MAX &&
        !encoding_is_core(term->parts.items))
        refuse(term, STATUS_UNSUPPORTED,
               "the kernel can't count this event in guests, and would give the host's count; "
               "leave out :G");
    else if (typed->no_idle && system_wide)
        term->note = term->note ? arena_printf(arena, "%s; %s", term->note, with_idle) : with_idle;
}

void domain_settle(struct machine *machine, struct term *term, unsigned preferred, bool system_wide)
{
    if (machine->is_simulated) {
        simulated_settle(term, preferred);
        return;
    }
    const struct modifiers typed = term->modifiers;
    const unsigned asked = typed.domain ? typed.domain : preferred;
    const bool restricted = asked && asked != DOMAIN_ALL;
    unsigned *domain = &term->modifiers.domain;
    *domain = asked ? asked : DOMAIN_ALL;

    if (term->is_tool_clock) {
        *domain = term->clock == TOOL_USER     ? DOMAIN_USER
                  : term->clock == TOOL_SYSTEM ? DOMAIN_KERNEL
                                               : DOMAIN_ALL;
    } else if (!term->parts.count) {
        return;
    } else if (refuses_exclusions(term) &&
               ((typed.domain && restricted) || typed.no_idle || typed.guest || typed.host)) {
        refuse(term, STATUS_UNSUPPORTED,
               "this PMU counts everything or nothing; name the event without modifiers");
    } else if (refuses_exclusions(term) || term_is_cpu_time(term)) {
        /* A clock ignores exclusions, so one is a way to open it without privilege. */
        term->open_as_user = term_is_cpu_time(term) && !domain_is_open(machine);
        *domain = DOMAIN_ALL;
        if (restricted)
            term->note = "counts user and kernel mode alike: it cannot be split";
    } else if (!asked && !system_wide && !domain_is_open(machine)) {
        const char *advice = permission_advice(machine, PERMIT_KERNEL);
        if (term->kernel_only) {
            refuse(term, STATUS_DENIED,
                   arena_printf(machine->arena, "happens only in kernel mode, and %s", advice));
            return;
        }
        *domain = DOMAIN_USER;
        term->note = term->narrowed =
            arena_printf(machine->arena, "user mode only, since %s", advice);
    } else if (term->kernel_only && !(*domain & DOMAIN_KERNEL)) {
        term->note = "happens only in kernel mode, which was left out";
    } else if (restricted && !typed.domain) {
        term->note = arena_printf(machine->arena, "%s mode only", domain_text(asked));
    }
    settle_ignored(machine->arena, term, system_wide);
}

unsigned domain_excluded(const struct term *term)
{
    return DOMAIN_ALL & ~(term->open_as_user ? DOMAIN_USER : term->modifiers.domain);
}

string_list domain_exclusions(struct arena *arena, const struct term *term)
{
    const struct modifiers *modifiers = &term->modifiers;
    const unsigned excluded = domain_excluded(term);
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

#include "plan/plan.h"

#include <string.h>

#include "event/domain.h"

static site_list sites_for(struct arena *arena, const struct plan_request *request,
                           const struct encoding *encoding)
{
    site_list sites = {0};
    /* An uncore driver moves any CPU to its owner, so opening on more would count twice. */
    if (encoding_is_uncore(encoding)) {
        EACH_CPU (cpu, encoding->pmu->owners)
            APPEND(arena, sites, (struct site){NO_TASK, cpu});
    } else if (request->cpus) {
        const struct cpuset *able = encoding->pmu ? encoding->pmu->cpus : NULL;
        EACH_CPU (cpu, request->cpus)
            if (!able || cpuset_has(able, cpu))
                APPEND(arena, sites, (struct site){NO_TASK, cpu});
    } else {
        APPEND(arena, sites, (struct site){0, ANY_CPU});
    }
    return sites;
}

/* A kernel group can't span sites or hardware PMUs, so a typed one may become several. */
static bool may_join(const struct group *group, const struct encoding *encoding)
{
    const struct encoding *first = &group->members.items[0].encoding;
    if (encoding_is_uncore(first) || encoding_is_uncore(encoding))
        return first->pmu == encoding->pmu;
    const struct cpuset *first_cpus = first->pmu ? first->pmu->cpus : NULL;
    const struct cpuset *cpus = encoding->pmu ? encoding->pmu->cpus : NULL;
    return !first_cpus || !cpus || first_cpus == cpus;
}

static bool is_same(const struct member *member, const struct term *term,
                    const struct encoding *encoding)
{
    return member->encoding.type == encoding->type && terms_equal(member->term, term) &&
           memcmp(member->encoding.config, encoding->config, sizeof encoding->config) == 0;
}

static struct member *find_member(const struct group *group, const struct term *term,
                                  const struct encoding *encoding, bool unclaimed)
{
    EACH (member, group->members)
        if (!(unclaimed && member->claimed) && is_same(member, term, encoding))
            return member;
    return NULL;
}

static struct group *group_for(struct arena *arena, struct plan *plan, const struct event *event,
                               size_t first_own, const struct term *term,
                               const struct encoding *encoding)
{
    const bool is_formula = event->formula.count > 0;
    EACH (group, plan->groups) {
        const bool is_own = (size_t)(group - plan->groups.items) >= first_own;
        if (event->group != NO_GROUP
                ? group->typed_group == event->group && may_join(group, encoding)
            : is_formula ? is_own && may_join(group, encoding)
                         : group->is_ours && find_member(group, term, encoding, true))
            return group;
    }
    return APPEND(arena, plan->groups,
                  (struct group){.sites = sites_for(arena, &plan->request, encoding),
                                 .typed_group = event->group,
                                 .is_ours = is_formula && event->group == NO_GROUP});
}

static bool place_event(struct arena *arena, struct plan *plan, size_t index, struct error *error)
{
    const struct event *event = &plan->request.events->items[index];
    const bool is_formula = event->formula.count > 0;
    const term_list terms = event_counted_terms(event);
    const size_t first_own = plan->groups.count;
    EACH (term, terms) {
        EACH (encoding, term->parts) {
            struct group *group = group_for(arena, plan, event, first_own, term, encoding);
            struct member *member = group ? find_member(group, term, encoding, !is_formula) : NULL;
            if (group && !member) {
                member = APPEND(arena, group->members,
                                (struct member){term, *encoding, event->name, false});
                plan->counter_slots += group->sites.count;
            }
            if (!member)
                return fail_memory(error);
            member->claimed |= !is_formula;
            member->owner = is_formula ? member->owner : event->name;
            APPEND(arena, plan->placements[index],
                   (struct placement){(size_t)(term - terms.items),
                                      (size_t)(group - plan->groups.items),
                                      (size_t)(member - group->members.items)});
            if (plan->counter_slots > SLOT_LIMIT)
                return fail(error, ERROR_INVALID, "events times CPUs is more than %d counters",
                            SLOT_LIMIT);
        }
    }
    return true;
}

bool plan_make(struct arena *arena, const struct plan_request *request, struct plan *plan,
               struct error *error)
{
    const event_list *events = request->events;
    *plan =
        (struct plan){.request = *request, .placements = NEW(arena, placement_list, events->count)};
    if (!plan->placements)
        return fail_memory(error);

    /* Formulas go first, so that an event that is also a term of one can share its counter. */
    for (int formulas = 1; formulas >= 0; formulas--)
        for (size_t i = 0; i < events->count; i++)
            if ((events->items[i].formula.count > 0) == formulas &&
                !place_event(arena, plan, i, error))
                return false;
    size_t slot = 0;
    EACH (group, plan->groups) {
        group->first_slot = slot;
        slot += group->sites.count * group->members.count;
    }
    return arena_ok(arena, error);
}

union perf_attr plan_attributes(const struct plan *plan, const struct group *group,
                                const struct member *member, struct site site, bool leads)
{
    const struct encoding *encoding = &member->encoding;
    const struct modifiers *modifiers = &member->term->modifiers;
    const unsigned excluded = domain_excluded(member->term);
    const bool follows_task = site.task != NO_TASK;

    union perf_attr attr = {.words = {0}};
    attr.fields = (struct perf_event_attr){
        .type = encoding->type,
        .config = encoding->config[0],
        .config1 = encoding->config[1],
        .config2 = encoding->config[2],
        .bp_type = encoding->watch_access,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (group->members.count > 1 ? PERF_FORMAT_GROUP : 0),
        /* Members stay enabled and follow their leader. */
        .disabled = leads,
        .enable_on_exec = leads && follows_task,
        .inherit = follows_task && plan->request.inherit,
        .exclude_user = (excluded & DOMAIN_USER) != 0,
        .exclude_kernel = (excluded & DOMAIN_KERNEL) != 0,
        .exclude_hv = (excluded & DOMAIN_HYPERVISOR) != 0,
        .exclude_idle = modifiers->no_idle,
        .exclude_host = modifiers->guest && !modifiers->host,
        .exclude_guest = modifiers->host && !modifiers->guest,
    };
    attr.words[PERF_ATTR_CONFIG3_WORD] = encoding->config[3];
    /* The kernel takes these two from the leader alone, for the whole group. */
    if (leads) {
        EACH (other, group->members) {
            attr.fields.pinned |= other->term->modifiers.pinned;
            attr.fields.exclusive |= other->term->modifiers.exclusive;
        }
    }
    return attr;
}

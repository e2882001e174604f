#include "explain/plan.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "base/text.h"
#include "event/domain.h"
#include "explain/encoding.h"
#include "print/escape.h"
#include "print/json_util.h"

enum { PLAN_VERSION = 1 };

static const char *access_text(uint32_t access)
{
    return access == HW_BREAKPOINT_X   ? "x"
           : access == HW_BREAKPOINT_R ? "r"
           : access == HW_BREAKPOINT_W ? "w"
                                       : "rw";
}

static json_t *open_json(struct arena *arena, const struct plan *plan, const struct group *group,
                         const struct member *member, struct site site, int pass)
{
    const struct encoding *encoding = &member->encoding;
    const union perf_attr attr =
        plan_attributes(plan, group, member, site, member == group->members.items);
    const string_list excluded = domain_exclusions(arena, member->term);
    json_t *object = json_object();
    json_put_text(arena, &object, "event", member->owner);
    if (strcmp(member->owner, member->term->name) != 0)
        json_put_text(arena, &object, "term", member->term->name);
    json_put_encoding(arena, &object, encoding);
    if (encoding->config[0] != member->asked->config[0])
        json_put(&object, "alternative_to", json_hex(member->asked->config[0]));
    if (encoding->watch_access)
        json_put_text(arena, &object, "access", access_text(encoding->watch_access));
    if (member->term->filter)
        json_put_text(arena, &object, "filter", member->term->filter);
    json_put(&object, "cpu", json_integer(site.cpu));
    if (site.cgroup)
        json_put_text(arena, &object, "cgroup", site.cgroup->name);
    json_put(&object, "group", json_integer(group - plan->groups.items));
    json_put(&object, "pass", json_integer(pass));
    if (plan_rotates(plan) && group->set != EVERY_SET)
        json_put(&object, "set", json_integer(group->set));
    if (plan->reference == (size_t)(group - plan->groups.items))
        json_put(&object, "reference", json_true());
    json_put(&object, "exclude", json_texts(arena, &excluded));
    json_put(&object, "inherit", json_boolean(attr.fields.inherit));
    if (attr.fields.pinned)
        json_put(&object, "pinned", json_true());
    if (attr.fields.exclusive)
        json_put(&object, "exclusive", json_true());
    return object;
}

void explain_plan_json(const struct page *page, const struct job *job)
{
    struct arena *arena = page->arena;
    json_t *opens = json_array();
    json_t *timekeepers = json_array();
    for (int pass = 0; pass < plan_passes(&job->plan); pass++)
        EACH (group, job->plan.groups)
            for (size_t i = 0; plan_opens_in(&job->plan, group, pass) && i < group->sites.count;
                 i++)
                EACH (member, group->members)
                    json_push(
                        plan_is_timekeeper(&job->plan, group) ? &timekeepers : &opens,
                        open_json(arena, &job->plan, group, member, group->sites.items[i], pass));

    json_t *skipped = json_array();
    EACH (event, job->events) {
        const struct verdict verdict = job->plan.events[event - job->events.items].verdict;
        if (status_has_value(verdict.status))
            continue;
        json_t *object = json_object();
        json_put_text(arena, &object, "event", event->name);
        json_put_text(arena, &object, "status", status_name(verdict.status));
        json_put_text(arena, &object, "reason", verdict.reason);
        json_push(&skipped, object);
    }

    json_t *formulas = json_array();
    EACH (event, job->events) {
        if (!event->definition)
            continue;
        json_t *object = json_object();
        json_put_text(arena, &object, "event", event->name);
        json_put_text(arena, &object, "formula", event->definition);
        json_put_text(arena, &object, "note", event->term.note);
        json_push(&formulas, object);
    }

    json_t *document = json_pack("{sssi}", "format", "ctrstat-plan", "version", PLAN_VERSION);
    json_put(&document, "opens", opens);
    json_put(&document, "timekeepers", timekeepers);
    json_put(&document, "formulas", formulas);
    json_put(&document, "decisions", json_texts(arena, &job->plan.decisions));
    json_put(&document, "skipped", skipped);
    json_put(&document, "warnings", json_texts(arena, &job->warnings));
    json_write(page, document);
}

static const char *sites_text(struct arena *arena, const struct plan *plan,
                              const struct group *group)
{
    struct cpuset cpus = {0};
    string_list cgroups = {0};
    EACH (site, group->sites) {
        if (site->task != NO_TASK && plan->request.attaches)
            return plan->request.inherit ? "each attached thread and all it starts"
                                         : "each attached thread";
        if (site->cgroup && site->cpu == group->sites.items[0].cpu)
            APPEND(arena, cgroups, escape(arena, site->cgroup->name, ESCAPE_CONTROLS));
        if (site->task != NO_TASK)
            return plan->request.inherit ? "the command and all it starts" : "the first task only";
        cpuset_add(&cpus, site->cpu);
    }
    if (cgroups.count)
        return arena_printf(arena, "CPU%s %s, in cgroup%s %s",
                            group->sites.count > cgroups.count ? "s" : "",
                            cpuset_text(&cpus, arena), cgroups.count > 1 ? "s" : "",
                            list_join(arena, cgroups, ", "));
    return group->sites.count ? arena_printf(arena, "CPU%s %s", group->sites.count > 1 ? "s" : "",
                                             cpuset_text(&cpus, arena))
                              : "no CPU";
}

static const char *turn_text(struct arena *arena, const struct plan *plan,
                             const struct group *group)
{
    const char *word = plan_rotates(plan) ? "set" : "pass";
    if (plan->sets == 1)
        return "";
    if (plan->crowded_passes && plan_opens_in(plan, group, 1) && group->set == EVERY_SET)
        return arena_printf(arena, ", in passes 0-%d", plan->sets - plan->crowded_passes - 1);
    if (group->set == EVERY_SET && (plan_rotates(plan) || plan_opens_in(plan, group, 1)))
        return arena_printf(arena, ", in every %s", word);
    return arena_printf(arena, ", in %s %d", word, group->set == EVERY_SET ? 0 : group->set);
}

static const char *attributes_text(struct arena *arena, const struct plan *plan,
                                   const struct group *group, const struct member *member)
{
    const struct encoding *encoding = &member->encoding;
    const union perf_attr attr =
        plan_attributes(plan, group, member, (struct site){0}, member == group->members.items);
    const string_list excluded = domain_exclusions(arena, member->term);
    const char *text =
        arena_printf(arena, "%s type=%" PRIu32 " %s", encoding->pmu_name, encoding->type,
                     list_join(arena, encoding_words(arena, encoding), " "));
    if (encoding->watch_access)
        text = arena_printf(arena, "%s access=%s", text, access_text(encoding->watch_access));
    if (member->term->filter)
        text = arena_printf(arena, "%s filter='%s'", text,
                            escape(arena, member->term->filter, ESCAPE_CONTROLS));
    return arena_printf(arena, "%s%s%s%s%s", text, excluded.count ? " exclude=" : "",
                        list_join(arena, excluded, ","), attr.fields.pinned ? " pinned" : "",
                        attr.fields.exclusive ? " exclusive" : "");
}

static const char *answer_text(struct arena *arena, const struct counters *counters,
                               const struct group *group, size_t member)
{
    for (size_t site = 0; counters && site < group->sites.count; site++) {
        const struct slot *slot = &counters->slots[plan_slot(group, site, member)];
        if (slot->cause)
            return arena_printf(arena, ": %s", strerror(slot->cause));
    }
    return counters ? ": opened" : "";
}

static void write_entry(const struct page *page, const char *name, const char *text)
{
    page_printf(page, "  %s\n      ", escape(page->arena, name, ESCAPE_CONTROLS));
    page_wrap(page, 6, PAGE_WIDTH, text);
}

void explain_plan_text(const struct page *page, const struct job *job,
                       const struct counters *counters)
{
    struct arena *arena = page->arena;
    const struct plan *plan = &job->plan;
    EACH (group, plan->groups) {
        if (counters && !plan_opens_in(plan, group, counters->set))
            continue;
        page_printf(page, "group %td, on %s%s\n", group - plan->groups.items,
                    sites_text(arena, plan, group), turn_text(arena, plan, group));
        for (size_t i = 0; i < group->members.count; i++) {
            const struct member *member = &group->members.items[i];
            const char *name = member->term->name;
            write_entry(page,
                        strcmp(name, member->owner) == 0
                            ? name
                            : arena_printf(arena, "%s, for %s", name, member->owner),
                        arena_printf(arena, "%s%s", attributes_text(arena, plan, group, member),
                                     answer_text(arena, counters, group, i)));
        }
    }
    if (counters && counters->set > 0)
        return;
    page_printf(page, "%s", plan->decisions.count ? "decisions\n" : "");
    EACH (decision, plan->decisions) {
        page_printf(page, "  - ");
        page_wrap(page, 4, PAGE_WIDTH, *decision);
    }
    const char *heading = "formulas\n";
    EACH (event, job->events) {
        if (!event->definition)
            continue;
        page_printf(page, "%s", heading);
        heading = "";
        write_entry(page, event->name, event->definition);
    }
    heading = "not opened\n";
    EACH (event, job->events) {
        const struct verdict verdict = job->plan.events[event - job->events.items].verdict;
        if (status_has_value(verdict.status) && !event->term.is_tool_clock)
            continue;
        page_printf(page, "%s", heading);
        heading = "";
        write_entry(page, event->name,
                    verdict.reason
                        ? arena_printf(arena, "%s: %s", status_name(verdict.status), verdict.reason)
                        : "timed by ctrstat itself");
    }
}

#include "explain/plan.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "event/domain.h"
#include "explain/encoding.h"
#include "print/escape.h"
#include "print/json_util.h"

enum { PLAN_VERSION = 1 };

static const char *access_text(uint32_t access)
{
    if (access == HW_BREAKPOINT_X)
        return "x";
    if (access == HW_BREAKPOINT_R)
        return "r";
    return access == HW_BREAKPOINT_W ? "w" : "rw";
}

static json_t *open_json(struct arena *arena, const struct plan *plan, const struct group *group,
                         const struct group_member *member, struct counter_target target, int pass)
{
    const struct encoding *encoding = &member->encoding;
    const union perf_attr attr =
        plan_attributes(plan, group, member, target, member == group->members.items);
    const string_list excluded = domain_exclusions(arena, member->evsel);
    json_t *object = json_object();
    json_put_text(arena, &object, "event", member->owner);
    if (strcmp(member->owner, member->evsel->name) != 0)
        json_put_text(arena, &object, "term", member->evsel->name);
    json_put_encoding(arena, &object, encoding);
    if (encoding->config[0] != member->asked->config[0])
        json_put(&object, "alternative_to", json_hex(member->asked->config[0]));
    if (encoding->watch_access)
        json_put_text(arena, &object, "access", access_text(encoding->watch_access));
    json_put_text(arena, &object, "filter", member->evsel->filter);
    json_put(&object, "cpu", json_integer(target.cpu));
    if (target.cgroup)
        json_put_text(arena, &object, "cgroup", target.cgroup->name);
    json_put(&object, "group", json_integer(group - plan->groups.items));
    json_put(&object, "pass", json_integer(pass));
    if (plan_is_time_sliced(plan) && group->set != EVERY_SET)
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

void explain_plan_json(const struct writer *writer, const struct job *job)
{
    struct arena *arena = writer->arena;
    json_t *opens = json_array();
    json_t *timekeepers = json_array();
    for (int pass = 0; pass < plan_passes(job->plan); pass++)
        EACH (group, job->plan->groups)
            for (size_t i = 0; plan_opens_in(job->plan, group, pass) && i < group->targets.count;
                 i++)
                EACH (member, group->members)
                    json_push(
                        plan_is_timekeeper(job->plan, group) ? &timekeepers : &opens,
                        open_json(arena, job->plan, group, member, group->targets.items[i], pass));

    json_t *skipped = json_array();
    json_t *formulas = json_array();
    EACH (event, job->events) {
        const struct count_status status = job->plan->events[event - job->events.items].status;
        if (!status_has_value(status.code)) {
            json_t *object = json_object();
            json_put_text(arena, &object, "event", event->name);
            json_put_text(arena, &object, "status", status_name(status.code));
            json_put_text(arena, &object, "reason", status.reason);
            json_push(&skipped, object);
        }
        if (event->definition) {
            json_t *object = json_object();
            json_put_text(arena, &object, "event", event->name);
            json_put_text(arena, &object, "formula", event->definition);
            json_put_text(arena, &object, "note", event->evsel.note);
            json_push(&formulas, object);
        }
    }

    json_t *document = json_pack("{sssi}", "format", "ctrstat-plan", "version", PLAN_VERSION);
    json_put(&document, "opens", opens);
    json_put(&document, "timekeepers", timekeepers);
    json_put(&document, "formulas", formulas);
    json_put(&document, "decisions", json_texts(arena, &job->plan->decisions));
    json_put(&document, "skipped", skipped);
    json_put(&document, "warnings", json_texts(arena, &job->warnings));
    json_write(writer, document);
}

static const char *targets_text(struct arena *arena, const struct plan *plan,
                                const struct group *group)
{
    struct cpuset cpus = {0};
    string_list cgroups = {0};
    EACH (target, group->targets) {
        if (target->task != NO_TASK && plan->request.attaches)
            return plan->request.inherit ? "each attached thread and all it starts"
                                         : "each attached thread";
        if (target->cgroup && target->cpu == group->targets.items[0].cpu)
            APPEND(arena, cgroups, escape(arena, target->cgroup->name, ESCAPE_CONTROLS));
        if (target->task != NO_TASK)
            return plan->request.inherit ? "the command and all it starts" : "the first task only";
        cpuset_add(&cpus, target->cpu);
    }
    if (!group->targets.count)
        return "no CPU";
    const char *plural = group->targets.count > MAX(cgroups.count, 1) ? "s" : "";
    const char *text = arena_printf(arena, "CPU%s %s", plural, cpuset_text(&cpus, arena));
    if (!cgroups.count)
        return text;
    return arena_printf(arena, "%s, in cgroup%s %s", text, cgroups.count > 1 ? "s" : "",
                        list_join(arena, cgroups, ", "));
}

static const char *schedule_text(struct arena *arena, const struct plan *plan,
                                 const struct group *group)
{
    const char *word = plan_is_time_sliced(plan) ? "set" : "pass";
    if (plan->sets == 1)
        return "";
    if (plan->crowded_passes && plan_opens_in(plan, group, 1) && group->set == EVERY_SET)
        return arena_printf(arena, ", in passes 0-%d", plan->sets - plan->crowded_passes - 1);
    if (group->set == EVERY_SET && (plan_is_time_sliced(plan) || plan_opens_in(plan, group, 1)))
        return arena_printf(arena, ", in every %s", word);
    return arena_printf(arena, ", in %s %d", word, group->set == EVERY_SET ? 0 : group->set);
}

static const char *attributes_text(struct arena *arena, const struct plan *plan,
                                   const struct group *group, const struct group_member *member)
{
    const struct encoding *encoding = &member->encoding;
    const union perf_attr attr = plan_attributes(plan, group, member, (struct counter_target){0},
                                                 member == group->members.items);
    const string_list excluded = domain_exclusions(arena, member->evsel);
    const char *text =
        arena_printf(arena, "%s type=%" PRIu32 " %s", encoding->pmu_name, encoding->type,
                     list_join(arena, encoding_words(arena, encoding), " "));
    if (encoding->watch_access)
        text = arena_printf(arena, "%s access=%s", text, access_text(encoding->watch_access));
    if (member->evsel->filter)
        text = arena_printf(arena, "%s filter='%s'", text,
                            escape(arena, member->evsel->filter, ESCAPE_CONTROLS));
    return arena_printf(arena, "%s%s%s%s%s", text, excluded.count ? " exclude=" : "",
                        list_join(arena, excluded, ","), attr.fields.pinned ? " pinned" : "",
                        attr.fields.exclusive ? " exclusive" : "");
}

static const char *open_result_text(struct arena *arena, const struct counters *counters,
                                    const struct group *group, size_t member)
{
    for (size_t target = 0; counters && target < group->targets.count; target++) {
        const struct slot *slot = &counters->slots[plan_slot(group, target, member)];
        if (slot->cause)
            return arena_printf(arena, ": %s", strerror(slot->cause));
    }
    return counters ? ": opened" : "";
}

static void write_item(const struct writer *writer, const char *name, const char *text)
{
    writer_printf(writer, "  ");
    writer_wrap(writer, 2, LINE_WIDTH, name);
    writer_printf(writer, "      ");
    writer_wrap(writer, 6, LINE_WIDTH, text);
}

void explain_plan_text(const struct writer *writer, const struct job *job,
                       const struct counters *counters)
{
    struct arena *arena = writer->arena;
    const struct plan *plan = job->plan;
    EACH (group, plan->groups) {
        if (counters && !plan_opens_in(plan, group, counters->set))
            continue;
        const char *lead = arena_printf(arena, "group %td, ", group - plan->groups.items);
        writer_printf(writer, "%s", lead);
        writer_wrap(writer, (int)strlen(lead), LINE_WIDTH,
                    arena_printf(arena, "on %s%s", targets_text(arena, plan, group),
                                 schedule_text(arena, plan, group)));
        for (size_t i = 0; i < group->members.count; i++) {
            const struct group_member *member = &group->members.items[i];
            const char *name = member->evsel->name;
            if (strcmp(name, member->owner) != 0)
                name = arena_printf(arena, "%s, for %s", name, member->owner);
            write_item(writer, name,
                       arena_printf(arena, "%s%s", attributes_text(arena, plan, group, member),
                                    open_result_text(arena, counters, group, i)));
        }
    }
    if (counters && counters->set > 0)
        return;
    writer_printf(writer, "%s", plan->decisions.count ? "decisions\n" : "");
    EACH (decision, plan->decisions) {
        writer_printf(writer, "  - ");
        writer_wrap(writer, 4, LINE_WIDTH, *decision);
    }
    const char *heading = "formulas\n";
    EACH (event, job->events) {
        if (!event->definition)
            continue;
        writer_printf(writer, "%s", heading);
        heading = "";
        write_item(writer, event->name, event->definition);
    }
    heading = "not opened\n";
    EACH (event, job->events) {
        const struct count_status status = job->plan->events[event - job->events.items].status;
        if (status_has_value(status.code) && !event->evsel.is_tool_clock)
            continue;
        writer_printf(writer, "%s", heading);
        heading = "";
        write_item(writer, event->name,
                   status.reason
                       ? arena_printf(arena, "%s: %s", status_name(status.code), status.reason)
                       : "timed by ctrstat itself");
    }
}

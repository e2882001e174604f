/* Leaves the hardware counters to the regions, if too few exist to count the whole command too. */
#include "run/regions/regions.h"

#include <errno.h>

#include "counter/probe.h"

static const struct count_status yielded = {
    .code = STATUS_NOT_COUNTED,
    .cause = CAUSE_YIELDED_TO_REGIONS,
    .reason = "the regions have the counters: there are too few to count these events for the "
              "whole command as well. Name fewer events, or put a region around all of the work"};

/* An event of the whole command, which each thread in a region will open a second time. */
struct claim {
    const struct group_member *member;
    size_t slot; /* on its group's first target */
};

typedef ARRAY(struct claim) claim_list;

struct shortage {
    bool of_counters, of_registers;  /* a core's counters, and debug registers for watchpoints */
    ARRAY(const struct pmu *) boxes; /* the uncore PMUs that have too few */
};

static bool is_watchpoint(const struct group_member *member)
{
    return member->encoding.type == PERF_TYPE_BREAKPOINT;
}

static bool share_a_pmu(const struct encoding *a, const struct encoding *b)
{
    if (encoding_is_uncore(a))
        return a->pmu == b->pmu;
    return encoding_is_core(a) && encoding_is_core(b) &&
           (!a->on_one_core_type || !b->on_one_core_type || a->pmu == b->pmu);
}

/* Lists the events of this pass that the regions will count: all, or those that have opened. */
static claim_list list_claims(struct arena *scratch, const struct counters *counters,
                              bool is_of_process, bool only_open)
{
    claim_list claims = {0};
    EACH (group, counters->plan->groups) {
        if (!counters_are_on(counters, group) || !regions_can_count(group, is_of_process))
            continue;
        for (size_t i = 0; i < group->members.count; i++) {
            const size_t slot = plan_slot(group, 0, i);
            if (!only_open || counters->slots[slot].fd >= 0)
                APPEND(scratch, claims, (struct claim){&group->members.items[i], slot});
        }
    }
    return claims;
}

/* Tries that many copies of the events of each PMU as one group, when it meets the PMU's first. */
static void try_counters(struct arena *scratch, const claim_list *claims, int copies,
                         struct shortage *shortage)
{
    EACH (claim, *claims) {
        const struct encoding *encoding = &claim->member->encoding;
        ARRAY(struct group_member) members = {0};
        bool is_first = true;
        EACH (other, *claims) {
            if (!share_a_pmu(encoding, &other->member->encoding))
                continue;
            is_first &= other >= claim;
            for (int copy = 0; copy < copies; copy++)
                APPEND(scratch, members, *other->member);
        }
        if (!is_first || !members.count || probe_group(members.items, members.count) == FIT_RUNS)
            continue;
        if (encoding_is_uncore(encoding))
            APPEND(scratch, shortage->boxes, encoding->pmu);
        else
            shortage->of_counters = true;
    }
}

/* Each watchpoint is open once already, so this tries a second copy. */
static bool watchpoints_fit_twice(struct arena *scratch, const claim_list *claims, pid_t task)
{
    ARRAY(int) fds = {0};
    bool fits = true;
    EACH (claim, *claims) {
        if (!is_watchpoint(claim->member))
            continue;
        union perf_attr attr = member_attributes(claim->member);
        attr.fields.disabled = 1;
        const int fd = sys_perf_open(&attr, task, ANY_CPU, -1);
        fits &= fd != -ENOSPC;
        if (fd >= 0 && !APPEND(scratch, fds, fd))
            sys_perf_close(fd);
    }
    EACH (fd, fds)
        sys_perf_close(*fd);
    return fits;
}

static bool gives_way(const struct shortage *shortage, const struct group_member *member)
{
    if (FIND(box, shortage->boxes, *box == member->encoding.pmu))
        return true;
    return is_watchpoint(member) ? shortage->of_registers
                                 : shortage->of_counters && encoding_is_core(&member->encoding);
}

static void make_dummy(void *shortage, const struct group_member *member, union perf_attr *attr)
{
    if (!gives_way(shortage, member))
        return;
    attr->fields.type = PERF_TYPE_SOFTWARE;
    attr->fields.config = PERF_COUNT_SW_DUMMY;
    attr->fields.config1 = attr->fields.config2 = attr->words[PERF_ATTR_CONFIG3_WORD] = 0;
    attr->fields.bp_type = 0;
}

bool core_events_fit(const struct counters *counters)
{
    SCOPED_ARENA scratch = {0};
    const claim_list claims = list_claims(&scratch, counters, false, true);
    struct shortage shortage = {0};
    try_counters(&scratch, &claims, 1, &shortage);
    return !shortage.of_counters && !scratch.failed;
}

bool yield_to_regions(struct counters *counters, struct machine *machine, pid_t task,
                      bool is_of_process, struct count_status *statuses, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    const claim_list wanted = list_claims(&scratch, counters, is_of_process, false);
    const claim_list claims = list_claims(&scratch, counters, is_of_process, true);
    struct shortage shortage = {.of_registers = !watchpoints_fit_twice(&scratch, &claims, task)};
    try_counters(&scratch, &claims, 2, &shortage);
    if (!shortage.of_counters && !shortage.of_registers && !shortage.boxes.count)
        return arena_ok(&scratch, error);
    EACH (claim, wanted) {
        if (!gives_way(&shortage, claim->member))
            continue;
        const struct group *group = plan_group_of(counters->plan, claim->slot);
        for (size_t slot = claim->slot; slot < plan_group_end(group); slot += group->members.count)
            statuses[slot] = counters->slots[slot].fd >= 0 ? yielded : counters->slots[slot].status;
    }
    counters_close(counters);
    counters->adapter = (struct attr_hook){.adapt = make_dummy, .context = &shortage};
    const bool opened =
        counters_open(counters, machine, counters->plan, counters->set, &task, error);
    counters->adapter = (struct attr_hook){0};
    return opened && arena_ok(&scratch, error);
}

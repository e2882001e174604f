#include "counter/software_hooks.h"

#include "counter/open.h"
#include "sys/perf.h"

static bool plan_has_software(const struct plan *plan, uint64_t config)
{
    EACH (group, plan->groups)
        if (FIND(member, group->members,
                 member->encoding.type == PERF_TYPE_SOFTWARE &&
                     member->encoding.config[0] == config))
            return true;
    return false;
}

struct software_hooks software_hooks_hold(const struct plan *plan)
{
    struct software_hooks hooks;
    union perf_attr attr = sys_perf_dummy();
    attr.fields.disabled = 1;
    for (size_t config = 0; config < LENGTH(hooks.fds); config++) {
        const bool is_clock =
            config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK;
        attr.fields.config = config;
        hooks.fds[config] = !is_clock && plan_has_software(plan, config)
                                ? sys_perf_open(&attr, 0, ANY_CPU, -1)
                                : -1;
    }
    return hooks;
}

void software_hooks_release(struct software_hooks *hooks)
{
    for (size_t config = 0; config < LENGTH(hooks->fds); config++)
        counter_close(&hooks->fds[config]);
}

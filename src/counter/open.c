#include "counter/open.h"

#include "base/text.h"
#include "counter/owner_thread.h"
#include "event/domain.h"
#include "machine/access.h"
#include "sys/file.h"
#include "sys/process.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

static int open_once(const union perf_attr *attr, struct open_target target)
{
    if (target.cgroup_path)
        return sys_perf_open_cgroup(attr, target.cgroup_path, target.cpu, target.leader);
    return owner_thread_open(attr, target.task, target.cpu, target.leader);
}

int counter_open(union perf_attr *attr, struct open_target target)
{
    const int fd = open_once(attr, target);
    if (fd != -EOPNOTSUPP || attr->fields.exclude_guest || attr->fields.exclude_host)
        return fd;
    union perf_attr host_only = *attr;
    host_only.fields.exclude_guest = 1;
    const int retried = open_once(&host_only, target);
    if (retried < 0)
        return fd;
    *attr = host_only;
    return retried;
}

void counter_close(int *fd)
{
    if (*fd >= 0)
        sys_perf_close(*fd);
    *fd = -1;
}

static struct count_status unsupported(const char *reason)
{
    return status_new(STATUS_UNSUPPORTED, reason);
}

static const char *explain_absent(const struct encoding *encoding)
{
    if (encoding_is_generic(encoding) && encoding->on_one_core_type &&
        !text_starts_with_nocase(encoding->pmu_name, "cpu_") && !sys_kernel_is_at_least(6, 6))
        return "on an Arm CPU with several kinds of core, generic names need Linux 6.6; use Arm's "
               "own, such as cpu_cycles and inst_retired";
    return encoding_is_core(encoding)
               ? "this CPU has no such event, or its kernel driver maps none to it"
               : "this kernel has no such event";
}

static const char *explain_no_room(const struct encoding *encoding)
{
    if (encoding->type != PERF_TYPE_BREAKPOINT)
        return "no counter is free for it; name fewer events";
    return sys_perf_moves_copies()
               ? "every debug register is taken, by these events or by another program such as a "
                 "debugger; use '--multiplex passes', or fewer watchpoints"
               : "every debug register is taken, and multiplexing them needs Linux 5.13; use "
                 "'--multiplex passes', or fewer watchpoints";
}

static const char *explain_invalid_watchpoint(const struct encoding *encoding)
{
    if (encoding->config[2] & (encoding->config[2] - 1))
        return "this CPU cannot watch that length there; use 1, 2, 4 or 8 bytes, or mem:START-END";
    if (encoding->watch_access != HW_BREAKPOINT_X && encoding->config[1] % encoding->config[2])
        return "a watchpoint's address must be a multiple of its length";
    if (encoding->watch_access == HW_BREAKPOINT_R)
        return "this CPU cannot watch reads alone; use :rw, and subtract :w";
    return "this CPU cannot watch that address with that length and kind of access";
}

static const char *explain_invalid(struct machine *machine, const struct group_member *member,
                                   struct counter_target target)
{
    const struct encoding *encoding = &member->encoding;
    const struct modifiers *modifiers = &member->evsel->modifiers;
    if (encoding->type == PERF_TYPE_BREAKPOINT && encoding->config[2])
        return explain_invalid_watchpoint(encoding);
    if (modifiers->no_idle || modifiers->guest || modifiers->host)
        return "the kernel refuses this event, or this PMU cannot apply :I, :G or :H";
    if (target.cgroup && encoding->type == PERF_TYPE_SOFTWARE)
        return "this kernel cannot count by cgroup; use one built with CONFIG_CGROUP_PERF";
    if (encoding_is_core(encoding))
        return "this CPU has no such event, or cannot count it with these settings";
    return arena_printf(machine->arena, "the %s PMU refuses this event or its settings%s",
                        encoding->pmu_name,
                        target.task == NO_TASK ? "" : "; it may count only whole CPUs (-a)");
}

static bool cgroup_takes_events(struct counter_target target)
{
    const union perf_attr attr = sys_perf_dummy();
    const int fd = sys_perf_open_cgroup(&attr, target.cgroup->path, target.cpu, -1);
    if (fd >= 0)
        sys_perf_close(fd);
    return fd != -ENOENT && fd != -EBADF;
}

/* In cgroup v2, perf_event reaches a child only once some controller has; systemd enables one. */
static struct count_status cgroup_refusal(const struct cgroup *cgroup)
{
    if (!sys_exists("", cgroup->path))
        return status_new(STATUS_NOT_COUNTED, "its cgroup was removed before counting began");
    return unsupported(
        "the perf_event controller has not reached this cgroup. Enable any controller, as with "
        "'+pids', in the root's cgroup.subtree_control; or mount v1's perf_event hierarchy");
}

struct count_status open_error_explain(struct machine *machine, const struct group_member *member,
                                       struct counter_target target, int cause)
{
    /* The kernel checks privilege first, and root would be no help here. */
    if (encoding_is_core(&member->encoding) && !machine_has_core_pmu(machine))
        return no_core_pmu;

    if (target.cgroup && (cause == ENOENT || cause == EBADF) && !cgroup_takes_events(target))
        return cgroup_refusal(target.cgroup);

    enum permission needed = PERMIT_CPUS;
    if (target.task != NO_TASK)
        needed = domain_excluded(member->evsel) & DOMAIN_KERNEL ? PERMIT_USER : PERMIT_KERNEL;
    switch (cause) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        return status_new(STATUS_DENIED, machine_explain_denial(machine, needed, cause));
    case ENOENT:
        return unsupported(explain_absent(&member->encoding));
    case EINVAL:
    case EOPNOTSUPP:
        return unsupported(explain_invalid(machine, member, target));
    case ENODEV:
        return unsupported(target.cpu == ANY_CPU
                               ? "this CPU lacks the feature that the event needs"
                               : arena_printf(machine->arena,
                                              "CPU %d is offline or lacks this event", target.cpu));
    case E2BIG:
        return unsupported("this kernel is too old for one of the event's terms");
    case ENOSPC:
        return status_new(STATUS_NOT_COUNTED, explain_no_room(&member->encoding));
    case EBUSY:
        return status_new(STATUS_NOT_COUNTED,
                          "another program has sole use of this PMU; stop that one first");
    default:
        return status_new(
            STATUS_NOT_COUNTED,
            arena_printf(machine->arena, "perf_event_open failed: %s", strerror(cause)));
    }
}

/* What this user may count. Each permission is tried, as settings alone don't tell. */

#include "machine/access.h"
#include "check/cause.h"
#include "check/doctor/doctor.h"
#include "ctrstat.h"
#include "machine/cgroup.h"
#include "machine/tracefs.h"
#include "sys/file.h"
#include "sys/process.h"

static void examine_paranoia(struct examination *examination)
{
    struct machine *machine = examination->machine;
    /* Levels above 2 are a distribution's own, and other kernels take them for 2. */
    const bool permits =
        machine_permits(machine, PERMIT_USER) || ctr_query("page-faults:u", NULL) > 0;
    const bool is_privileged = machine_is_privileged(machine);
    const long level = machine_paranoid(machine);
    if (!sys_exists(machine->root, "/proc/sys/kernel/perf_event_paranoid")) {
        symptom_flag(symptom_add(examination, "paranoid", "Paranoid level", "unknown"), HEALTH_NOTE,
                     "there is no kernel.perf_event_paranoid: mount /proc, or use a kernel built "
                     "with CONFIG_PERF_EVENTS");
        return;
    }
    const char *allowed = level <= PERMIT_CPUS     ? "anything"
                          : level == PERMIT_KERNEL ? "their own programs"
                          : !permits               ? "nothing"
                          : level > PERMIT_USER && is_privileged
                              ? "at most their own programs' user mode"
                              : "their own programs' user mode";
    struct symptom *symptom =
        symptom_add(examination, "paranoid", "Paranoid level",
                    arena_printf(examination->arena, "%ld: ordinary users may count %s%s", level,
                                 allowed, is_privileged ? "; you are privileged" : ""));
    symptom_count(symptom, level);
    if (!permits)
        symptom_flag(symptom, HEALTH_PROBLEM, permission_advice(machine, PERMIT_USER));
}

static void examine_seccomp(struct examination *examination)
{
    if (!sys_is_filtered()) {
        symptom_add(examination, "seccomp", "Seccomp", "no filter");
        return;
    }
    const int cause = machine_filter_refusal(examination->machine);
    struct symptom *symptom = symptom_add(examination, "seccomp", "Seccomp",
                                          cause ? "a filter, which blocks perf_event_open"
                                                : "a filter, which lets perf_event_open through");
    if (cause)
        symptom_flag(symptom, HEALTH_PROBLEM,
                     machine_explain_denial(examination->machine, PERMIT_USER, cause));
}

static void examine_permissions(struct examination *examination)
{
    static const struct {
        const char *name, *title, *event;
        enum ctr_scope scope;
        enum health if_denied;
    } permissions[] = {
        {"user-mode", "User mode", "page-faults:u", CTR_SCOPE_THREAD, HEALTH_PROBLEM},
        {"kernel-mode", "Kernel mode", "page-faults:k", CTR_SCOPE_THREAD, HEALTH_NOTE},
        {"whole-cpus", "Whole CPUs", "page-faults", CTR_SCOPE_CPU, HEALTH_NOTE},
    };
    const struct cpuset *online = machine_online_now(examination->machine);
    for (size_t i = 0; i < LENGTH(permissions); i++) {
        struct ctr_options options = {.size = sizeof options, .scope = permissions[i].scope};
        if (options.scope == CTR_SCOPE_CPU && online)
            options.id = cpuset_next(online, 0);
        const bool opens = ctr_query(permissions[i].event, &options) > 0;
        struct symptom *symptom =
            symptom_add(examination, permissions[i].name, permissions[i].title,
                        opens ? "can be counted" : "can't be counted");
        if (!opens)
            symptom_flag(symptom, permissions[i].if_denied, library_cause(examination->arena));
    }
}

static void examine_tracefs(struct examination *examination)
{
    struct count_status status = {0};
    const char *events = tracefs_events(examination->machine, &status);
    if (events)
        tracefs_match(examination->machine, events, "sched", "sched_switch", &status);
    struct symptom *symptom =
        symptom_add(examination, "tracefs", "Tracepoints",
                    !status.reason ? arena_printf(examination->arena, "listed in %s", events)
                    : status.code == STATUS_DENIED ? "not readable"
                                                   : "not mounted");
    if (status.reason)
        symptom_flag(symptom, HEALTH_NOTE, status.reason);
}

static void examine_cgroups(struct examination *examination)
{
    struct error error = {0};
    struct arena *arena = examination->arena;
    const char *mount = cgroup_mount(examination->machine, &error);
    struct symptom *symptom =
        symptom_add(examination, "cgroups", "Cgroups",
                    mount ? arena_printf(arena, "mounted at %s", mount) : "not mounted");
    if (!mount)
        symptom_flag(
            symptom, HEALTH_NOTE,
            arena_printf(arena, "%s%s%s", error.message, *error.hint ? "; " : "", error.hint));
}

void examine_access(struct examination *examination)
{
    examine_paranoia(examination);
    examine_seccomp(examination);
    examine_permissions(examination);
    examine_tracefs(examination);
    examine_cgroups(examination);
}

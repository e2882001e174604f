/* The doctor's items on what this user may count: permissions, mounts and resource limits. */
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check/doctor/doctor.h"
#include "check/library.h"
#include "ctrstat.h"
#include "machine/access.h"
#include "machine/cgroup.h"
#include "machine/tracefs.h"
#include "sys/file.h"
#include "sys/process.h"

static void examine_paranoia(struct doctor *doctor)
{
    struct machine *machine = doctor->machine;
    if (!sys_exists(machine->root, "/proc/sys/kernel/perf_event_paranoid")) {
        doctor_add(doctor, "paranoid", "Paranoid level", "unknown");
        doctor_flag(doctor, HEALTH_NOTE,
                    "there is no kernel.perf_event_paranoid: mount /proc, or use a kernel built "
                    "with CONFIG_PERF_EVENTS");
        return;
    }
    /* Only some distributions' kernels have levels above 2. The others treat them as 2. */
    const bool permits =
        machine_permits(machine, PERMIT_USER) || ctr_query("page-faults:u", NULL) > 0;
    const bool is_privileged = machine_is_privileged(machine);
    const long level = machine_paranoid(machine);
    const char *allowed = "their own programs' user mode";
    if (level <= PERMIT_CPUS)
        allowed = "anything";
    else if (level == PERMIT_KERNEL)
        allowed = "their own programs";
    else if (!permits)
        allowed = "nothing";
    else if (level > PERMIT_USER && is_privileged)
        allowed = "at most their own programs' user mode";
    doctor_add(doctor, "paranoid", "Paranoid level", "%ld: ordinary users may count %s%s", level,
               allowed, is_privileged ? "; you are privileged" : "");
    doctor_set_value(doctor, level);
    if (!permits)
        doctor_flag(doctor, HEALTH_PROBLEM, permission_advice(machine, PERMIT_USER));
}

static void examine_seccomp(struct doctor *doctor)
{
    if (!sys_is_filtered()) {
        doctor_add(doctor, "seccomp", "Seccomp", "no filter");
        return;
    }
    const int cause = machine_filter_refusal(doctor->machine);
    doctor_add(doctor, "seccomp", "Seccomp", "a filter, which %s",
               cause ? "blocks perf_event_open" : "lets perf_event_open through");
    if (cause)
        doctor_flag(doctor, HEALTH_PROBLEM,
                    machine_explain_denial(doctor->machine, PERMIT_USER, cause));
}

/* Each permission is tested by opening an event, because the settings alone don't decide it. */
static void examine_permissions(struct doctor *doctor)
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
    const struct cpuset *online = machine_online_now(doctor->machine);
    for (size_t i = 0; i < LENGTH(permissions); i++) {
        struct ctr_options options = {.size = sizeof options, .scope = permissions[i].scope};
        if (options.scope == CTR_SCOPE_CPU && online)
            options.id = cpuset_next(online, 0);
        const bool opens = ctr_query(permissions[i].event, &options) > 0;
        doctor_add(doctor, permissions[i].name, permissions[i].title,
                   opens ? "can be counted" : "can't be counted");
        if (!opens)
            doctor_flag(doctor, permissions[i].if_denied, library_reason(doctor->arena));
    }
}

static void examine_tracefs(struct doctor *doctor)
{
    struct count_status status = {0};
    const char *events = tracefs_events(doctor->machine, &status);
    if (events)
        tracefs_match(doctor->machine, events, "sched", "sched_switch", &status);
    if (!status.reason) {
        doctor_add(doctor, "tracefs", "Tracepoints", "listed in %s", events);
        return;
    }
    doctor_add(doctor, "tracefs", "Tracepoints",
               status.code == STATUS_DENIED ? "not readable" : "not mounted");
    doctor_flag(doctor, HEALTH_NOTE, status.reason);
}

static void examine_cgroups(struct doctor *doctor)
{
    struct error error = {0};
    const char *mount = cgroup_mount(doctor->machine, &error);
    doctor_add(doctor, "cgroups", "Cgroups", "%s%s", mount ? "mounted at " : "not mounted",
               mount ? mount : "");
    if (!mount)
        doctor_flag(doctor, HEALTH_NOTE,
                    arena_printf(doctor->arena, "%s%s%s", error.message, *error.hint ? "; " : "",
                                 error.hint));
}

/* ctrstat -ddd counts 24 events. The spare descriptors are for files and pipes. */
enum { USUAL_EVENTS = 24, SPARE_DESCRIPTORS = 16 };

static const char *limit_text(struct arena *arena, rlim_t limit, rlim_t unit, const char *suffix)
{
    return limit == RLIM_INFINITY ? "unlimited"
                                  : arena_printf(arena, "%ju%s", (uintmax_t)(limit / unit), suffix);
}

static void examine_descriptors(struct doctor *doctor, rlim_t cpus)
{
    struct arena *arena = doctor->arena;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t needed = cpus * USUAL_EVENTS + SPARE_DESCRIPTORS;
    const char *hard = limit_text(arena, limit.rlim_max, 1, "");
    const bool is_raised = limit.rlim_cur != limit.rlim_max;
    doctor_add(doctor, "descriptors", "Descriptors",
               "%s%s%s; each event takes one for each CPU or thread",
               limit_text(arena, limit.rlim_cur, 1, ""),
               is_raised ? ", which ctrstat raises to " : "", is_raised ? hard : "");
    doctor_set_value(doctor, (int64_t)MIN(limit.rlim_max, INT64_MAX));
    if (limit.rlim_max < needed)
        doctor_flag(
            doctor, HEALTH_NOTE,
            arena_printf(arena,
                         "%d events on every CPU need %ju. Raise the hard limit, with nofile "
                         "in /etc/security/limits.conf or systemd's LimitNOFILE",
                         USUAL_EVENTS, (uintmax_t)needed));
}

/* The kernel charges ring buffers to perf_event_mlock_kb per CPU, and then to RLIMIT_MEMLOCK. */
static void examine_locked_memory(struct doctor *doctor, rlim_t cpus)
{
    enum { USUAL_ALLOWANCE_KB = 512 };
    struct machine *machine = doctor->machine;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const long allowance = sys_read_long(machine->root, "/proc/sys/kernel/perf_event_mlock_kb", -1);
    const char *ulimit = limit_text(doctor->arena, limit.rlim_cur, 1024, " KiB");
    if (allowance < 0) {
        doctor_add(doctor, "locked-memory", "Locked memory", "%s", ulimit);
        return;
    }
    doctor_add(doctor, "locked-memory", "Locked memory",
               "%ld KiB for each CPU, and %s by 'ulimit -l'", allowance, ulimit);
    const bool is_short = allowance < USUAL_ALLOWANCE_KB &&
                          limit.rlim_cur / 1024 / cpus < (rlim_t)(USUAL_ALLOWANCE_KB - allowance);
    if (is_short && geteuid() != 0 && machine_paranoid(machine) >= 0)
        doctor_flag(
            doctor, HEALTH_NOTE,
            "with so little locked memory, --per-process may lose records or fail, and reads may "
            "need a system call. Set 'sudo sysctl kernel.perf_event_mlock_kb=516', or raise "
            "'ulimit -l'");
}

void examine_access(struct doctor *doctor)
{
    examine_paranoia(doctor);
    examine_seccomp(doctor);
    examine_permissions(doctor);
    examine_tracefs(doctor);
    examine_cgroups(doctor);
}

void examine_limits(struct doctor *doctor)
{
    const struct cpuset *online = machine_online_now(doctor->machine);
    const rlim_t cpus = online ? (rlim_t)cpuset_count(online) : 1;
    examine_descriptors(doctor, cpus);
    examine_locked_memory(doctor, cpus);
}

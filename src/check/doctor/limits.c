/* The resource limits that a large measurement runs into. */
#include <inttypes.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check/doctor/doctor.h"
#include "machine/access.h"
#include "sys/file.h"

/* As many events as ctrstat -ddd counts, and a few descriptors for the rest. */
enum { USUAL_EVENTS = 24, SPARE_DESCRIPTORS = 16 };

static const char *limit_text(struct arena *arena, rlim_t limit, rlim_t unit, const char *suffix)
{
    return limit == RLIM_INFINITY ? "unlimited"
                                  : arena_printf(arena, "%ju%s", (uintmax_t)(limit / unit), suffix);
}

static void examine_descriptors(struct examination *examination, rlim_t cpus)
{
    struct arena *arena = examination->arena;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t needed = cpus * USUAL_EVENTS + SPARE_DESCRIPTORS;
    struct symptom *symptom =
        symptom_add(examination, "descriptors", "Descriptors",
                    arena_printf(arena, "%s%s; each event takes one for each CPU or thread",
                                 limit_text(arena, limit.rlim_cur, 1, ""),
                                 limit.rlim_cur == limit.rlim_max
                                     ? ""
                                     : arena_printf(arena, ", which ctrstat raises to %s",
                                                    limit_text(arena, limit.rlim_max, 1, ""))));
    symptom_count(symptom, (int64_t)MIN(limit.rlim_max, INT64_MAX));
    if (limit.rlim_max < needed)
        symptom_flag(
            symptom, HEALTH_NOTE,
            arena_printf(arena,
                         "%d events on every CPU need %ju. Raise the hard limit, with nofile "
                         "in /etc/security/limits.conf or systemd's LimitNOFILE",
                         USUAL_EVENTS, (uintmax_t)needed));
}

/* The kernel charges a ring to the user's allowance for each CPU first, and then to the limit. */
static void examine_locked_memory(struct examination *examination, rlim_t cpus)
{
    enum { USUAL_ALLOWANCE_KB = 512 };
    struct arena *arena = examination->arena;
    struct machine *machine = examination->machine;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const long allowance = sys_read_long(machine->root, "/proc/sys/kernel/perf_event_mlock_kb", -1);
    const char *ulimit = limit_text(arena, limit.rlim_cur, 1024, " KiB");
    struct symptom *symptom = symptom_add(
        examination, "locked-memory", "Locked memory",
        allowance < 0 ? ulimit
                      : arena_printf(arena, "%ld KiB for each CPU, and %s by 'ulimit -l'",
                                     allowance, ulimit));
    const bool is_short = allowance >= 0 && allowance < USUAL_ALLOWANCE_KB &&
                          limit.rlim_cur / 1024 / cpus < (rlim_t)(USUAL_ALLOWANCE_KB - allowance);
    if (is_short && geteuid() != 0 && machine_paranoid(machine) >= 0)
        symptom_flag(symptom, HEALTH_NOTE,
                     "with so little, --per-process may lose records or fail, and reads may need a "
                     "system call. Set 'sudo sysctl kernel.perf_event_mlock_kb=516', or raise "
                     "'ulimit -l'");
}

void examine_limits(struct examination *examination)
{
    const struct cpuset *online = machine_online_now(examination->machine);
    const rlim_t cpus = online ? (rlim_t)cpuset_count(online) : 1;
    examine_descriptors(examination, cpus);
    examine_locked_memory(examination, cpus);
}

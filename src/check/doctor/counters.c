/* The doctor's items on how many counters and watchpoints are free, and how they are read. */
#include "check/doctor/doctor.h"
#include "check/library.h"
#include "machine/pmu.h"
#include "sys/file.h"

enum { MAX_TRIED = 33 }; /* one more than any CPU has */

/* Runs the set briefly, and returns how many of its events kept a counter and counted something. */
static int count_working(ctr_set *set, int count)
{
    struct ctr_value values[MAX_TRIED];
    int working = 0;
    if (ctr_start(set) < 0)
        return 0;
    for (volatile int iterations = 0; iterations < 10000; iterations++)
        ;
    count = ctr_stop(set, values, (size_t)count);
    for (int i = 0; i < count; i++)
        working += values[i].status == CTR_COUNTED && values[i].count > 0;
    return working;
}

static void examine_core_counters(struct doctor *doctor)
{
    ctr_set *set = NULL;
    int count = 0;
    if (ctr_create(&set, NULL) == 0)
        while (count < MAX_TRIED && ctr_add(set, "instructions:u") > 0)
            count++;
    const char *cause = library_reason(doctor->arena);
    const int general_counters = count;
    /* Cycles often have a counter of their own. */
    if (count && count < MAX_TRIED && ctr_add(set, "cycles:u") > 0)
        count++;
    const int working = count ? count_working(set, count) : 0;
    ctr_destroy(set);

    if (!count) {
        doctor_add(doctor, "counters", "Counters", "none can be opened");
        doctor_flag(doctor, HEALTH_PROBLEM, cause);
    } else {
        doctor_add(doctor, "counters", "Counters", "%d at once%s%s", working,
                   machine_core_types(doctor->machine) > 1 ? " on every kind of core" : "",
                   working > general_counters ? ", of which one counts only cycles" : "");
    }
    doctor_set_value(doctor, working);
    if (working < count)
        doctor_flag(
            doctor, working ? HEALTH_NOTE : HEALTH_PROBLEM,
            arena_printf(doctor->arena,
                         "%d more opened, but did not count throughout. Stop other programs "
                         "that use the counters, on the host too if this is a VM",
                         count - working));
}

static void examine_watchdog(struct doctor *doctor)
{
    const long setting = sys_read_long(doctor->machine->root, "/proc/sys/kernel/nmi_watchdog", 0);
    doctor_add(doctor, "nmi-watchdog", "NMI watchdog", setting > 0 ? "on" : "off");
    doctor_set_value(doctor, setting);
    if (setting > 0 && machine_has_core_pmu(doctor->machine))
        doctor_flag(
            doctor, HEALTH_NOTE,
            "on most kernels the watchdog holds a counter on each CPU, so a group that needs every "
            "counter never runs. To free it, set 'sudo sysctl kernel.nmi_watchdog=0'");
}

static void examine_reads(struct doctor *doctor)
{
    const struct user_reads user_reads = user_reads_try(doctor->machine);
    ctr_destroy(user_reads.set);
    const char *reason = user_reads.skip_reason;
    if (!reason) {
        doctor_add(doctor, "user-reads", "User-space reads", "yes: a read needs no system call");
        return;
    }
    doctor_add(doctor, "user-reads", "User-space reads", "no: %s",
               user_reads.has_fix ? "each read is a system call" : reason);
    doctor_flag(doctor, HEALTH_NOTE, user_reads.has_fix ? reason : NULL);
}

static void examine_watchpoints(struct doctor *doctor)
{
    static uint64_t targets[MAX_TRIED];
    ctr_set *set = NULL;
    int count = 0;
    const struct ctr_options options = {.size = sizeof options, .domain = CTR_USER};
    if (ctr_create(&set, &options) == 0)
        while (count < MAX_TRIED && ctr_add_range(set, &targets[count], sizeof *targets, "w") > 0)
            count++;
    ctr_destroy(set);
    if (count) {
        doctor_add(doctor, "watchpoints", "Watchpoints", "%d at once", count);
    } else {
        doctor_add(doctor, "watchpoints", "Watchpoints", "none can be opened");
        doctor_flag(doctor, HEALTH_NOTE, library_reason(doctor->arena));
    }
    doctor_set_value(doctor, count);
}

void examine_counters(struct doctor *doctor)
{
    examine_core_counters(doctor);
    examine_watchdog(doctor);
    examine_reads(doctor);
    examine_watchpoints(doctor);
}

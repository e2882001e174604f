/* How many counters and debug registers are free, and how they can be read. */
#include "check/doctor/doctor.h"
#include "check/library.h"
#include "machine/pmu.h"
#include "sys/file.h"

enum { MAX_TRIED = 33 }; /* one more than any CPU has */

/* How many of the set's events keep a counter and count something. */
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
    static const char event[] = "instructions:u";
    ctr_set *set = NULL;
    int count = 0;
    if (ctr_create(&set, NULL) == 0)
        while (count < MAX_TRIED && ctr_add(set, event) > 0)
            count++;
    const char *cause = library_reason(doctor->arena);
    const int general_counters = count;
    /* Cycles often have a counter of their own. */
    count += count && count < MAX_TRIED && ctr_add(set, "cycles:u") > 0;
    const int working = count ? count_working(set, count) : 0;
    ctr_destroy(set);

    const bool is_hybrid = machine_core_types(doctor->machine) > 1;
    const char *summary =
        !count
            ? "none can be opened"
            : arena_printf(doctor->arena, "%d at once%s%s", working,
                           is_hybrid ? " on every kind of core" : "",
                           working > general_counters ? ", of which one counts only cycles" : "");
    struct doctor_item *item =
        item_set_value(doctor_add(doctor, "counters", "Counters", summary), working);
    if (!count)
        item_flag(item, HEALTH_PROBLEM, cause);
    else if (working < count)
        item_flag(item, working ? HEALTH_NOTE : HEALTH_PROBLEM,
                  arena_printf(doctor->arena,
                               "%d more opened, and did not count throughout. Stop other programs "
                               "that use the counters; in a VM, look at the host's too",
                               count - working));
}

static void examine_watchdog(struct doctor *doctor)
{
    const long setting = sys_read_long(doctor->machine->root, "/proc/sys/kernel/nmi_watchdog", 0);
    const bool holds_counter = setting > 0 && machine_has_core_pmu(doctor->machine);
    struct doctor_item *item =
        doctor_add(doctor, "nmi-watchdog", "NMI watchdog", setting > 0 ? "on" : "off");
    item_set_value(item, setting);
    if (holds_counter)
        item_flag(item, HEALTH_NOTE,
                  "on most kernels it holds a counter on each CPU, so a group that needs them all "
                  "never runs. To free it, set 'sudo sysctl kernel.nmi_watchdog=0'");
}

static void examine_reads(struct doctor *doctor)
{
    const struct user_reads user_reads = user_reads_try(doctor->machine);
    ctr_destroy(user_reads.set);
    const bool is_explained = user_reads.skip_reason && !user_reads.has_fix;
    struct doctor_item *item =
        doctor_add(doctor, "user-reads", "User-space reads",
                   is_explained ? arena_printf(doctor->arena, "no: %s", user_reads.skip_reason)
                   : user_reads.skip_reason ? "no: each read is a system call"
                                            : "yes: a read needs no system call");
    if (user_reads.skip_reason)
        item_flag(item, HEALTH_NOTE, is_explained ? NULL : user_reads.skip_reason);
}

static void examine_watchpoints(struct doctor *doctor)
{
    static uint64_t targets[MAX_TRIED];
    ctr_set *set = NULL;
    int count = 0;
    int result =
        ctr_create(&set, &(struct ctr_options){sizeof(struct ctr_options), .domain = CTR_USER});
    while (result >= 0 && count < MAX_TRIED &&
           (result = ctr_add_range(set, &targets[count], sizeof *targets, "w")) > 0)
        count++;
    ctr_destroy(set);
    struct doctor_item *item =
        doctor_add(doctor, "watchpoints", "Watchpoints",
                   count ? arena_printf(doctor->arena, "%d at once", count) : "none can be opened");
    item_set_value(item, count);
    if (!count)
        item_flag(item, HEALTH_NOTE, library_reason(doctor->arena));
}

void examine_counters(struct doctor *doctor)
{
    examine_core_counters(doctor);
    examine_watchdog(doctor);
    examine_reads(doctor);
    examine_watchpoints(doctor);
}

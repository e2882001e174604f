/* How many counters and debug registers are free, and how they can be read. */
#include "check/cause.h"
#include "check/doctor/doctor.h"
#include "check/registers.h"
#include "machine/pmu.h"
#include "sys/file.h"

enum { MOST_TRIED = 33 }; /* one more than any CPU has */

/* How many of the set's events keep a counter and count something. */
static int count_working(ctr_set *set, int count)
{
    struct ctr_value values[MOST_TRIED];
    int working = 0;
    if (ctr_start(set) < 0)
        return 0;
    for (volatile int turns = 0; turns < 10000; turns++)
        ;
    count = ctr_stop(set, values, (size_t)count);
    for (int i = 0; i < count; i++)
        working += values[i].status == CTR_COUNTED && values[i].count > 0;
    return working;
}

static void examine_core_counters(struct examination *examination)
{
    static const char event[] = "instructions:u";
    ctr_set *set = NULL;
    int count = 0;
    if (ctr_create(&set, NULL) == 0)
        while (count < MOST_TRIED && ctr_add(set, event) > 0)
            count++;
    const char *cause = library_cause(examination->arena);
    const int alike = count;
    /* Cycles often have a counter of their own. */
    count += count && count < MOST_TRIED && ctr_add(set, "cycles:u") > 0;
    const int working = count ? count_working(set, count) : 0;
    ctr_destroy(set);

    const bool is_hybrid = machine_core_types(examination->machine) > 1;
    const char *summary =
        !count ? "none can be opened"
               : arena_printf(examination->arena, "%d at once%s%s", working,
                              is_hybrid ? " on every kind of core" : "",
                              working > alike ? ", of which one counts only cycles" : "");
    struct symptom *symptom =
        symptom_count(symptom_add(examination, "counters", "Counters", summary), working);
    if (!count)
        symptom_flag(symptom, HEALTH_PROBLEM, cause);
    else if (working < count)
        symptom_flag(
            symptom, working ? HEALTH_NOTE : HEALTH_PROBLEM,
            arena_printf(examination->arena,
                         "%d more opened, and did not count throughout. Stop other programs "
                         "that use the counters; in a VM, look at the host's too",
                         count - working));
}

static void examine_watchdog(struct examination *examination)
{
    const long setting =
        sys_read_long(examination->machine->root, "/proc/sys/kernel/nmi_watchdog", 0);
    const bool holds_counter = setting > 0 && machine_has_core_pmu(examination->machine);
    struct symptom *symptom =
        symptom_add(examination, "nmi-watchdog", "NMI watchdog", setting > 0 ? "on" : "off");
    symptom_count(symptom, setting);
    if (holds_counter)
        symptom_flag(
            symptom, HEALTH_NOTE,
            "on most kernels it holds a counter on each CPU, so a group that needs them all "
            "never runs. To free it, set 'sudo sysctl kernel.nmi_watchdog=0'");
}

static void examine_reads(struct examination *examination)
{
    const struct registers registers = registers_try(examination->machine);
    ctr_destroy(registers.key);
    const bool is_explained = registers.obstacle && !registers.has_remedy;
    struct symptom *symptom =
        symptom_add(examination, "user-reads", "User-space reads",
                    is_explained ? arena_printf(examination->arena, "no: %s", registers.obstacle)
                    : registers.obstacle ? "no: each read is a system call"
                                         : "yes: a read needs no system call");
    if (registers.obstacle)
        symptom_flag(symptom, HEALTH_NOTE, is_explained ? NULL : registers.obstacle);
}

static void examine_watchpoints(struct examination *examination)
{
    static uint64_t targets[MOST_TRIED];
    ctr_set *set = NULL;
    int count = 0;
    int result =
        ctr_create(&set, &(struct ctr_options){sizeof(struct ctr_options), .domain = CTR_USER});
    while (result >= 0 && count < MOST_TRIED &&
           (result = ctr_add_range(set, &targets[count], sizeof *targets, "w")) > 0)
        count++;
    ctr_destroy(set);
    struct symptom *symptom = symptom_add(
        examination, "watchpoints", "Watchpoints",
        count ? arena_printf(examination->arena, "%d at once", count) : "none can be opened");
    symptom_count(symptom, count);
    if (!count)
        symptom_flag(symptom, HEALTH_NOTE, library_cause(examination->arena));
}

void examine_counters(struct examination *examination)
{
    examine_core_counters(examination);
    examine_watchdog(examination);
    examine_reads(examination);
    examine_watchpoints(examination);
}

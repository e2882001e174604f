/* The check that each uncore box counts, on each socket, while a core event does. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "check/fixture.h"
#include "machine/pmu.h"
#include "result/box_imbalance.h"

struct uncore_box {
    const struct pmu *pmu;
    const char *event; /* the event to count; NULL if the box has none that can be named */
    bool is_clock;     /* the event is a clock, which must count whatever the machine does */
};

static struct ctr_options options_for(const struct pmu *pmu, int cpu)
{
    return (struct ctr_options){
        .size = sizeof(struct ctr_options), .scope = CTR_SCOPE_BOX, .id = cpu, .box = pmu->name};
}

static const char *find_clock_event(struct machine *machine, const struct pmu *pmu)
{
    static const char *const in_sysfs[] = {"clockticks", "cycles",  "cpu_cycles",
                                           "dtc_cycles", "clkdiv2", "dclk"};
    static const char *const in_libpfm[][2] = {
        {"uncore_cbox", "UNC_C_CLOCKTICKS"},   {"uncore_cha", "UNC_C_CLOCKTICKS"},
        {"uncore_cha", "UNC_CHA_CLOCKTICKS"},  {"uncore_ha", "UNC_H_CLOCKTICKS"},
        {"uncore_pcu", "UNC_P_CLOCKTICKS"},    {"uncore_qpi", "UNC_Q_CLOCKTICKS"},
        {"uncore_upi", "UNC_UPI_CLOCKTICKS"},  {"uncore_sbox", "UNC_S_CLOCKTICKS"},
        {"uncore_irp", "UNC_I_CLOCKTICKS"},    {"uncore_r2pcie", "UNC_R2_CLOCKTICKS"},
        {"uncore_r3qpi", "UNC_R3_CLOCKTICKS"}, {"uncore_m2m", "UNC_M2_CLOCKTICKS"}};
    const char *family = pmu_family_name(machine->arena, pmu->name);
    const struct ctr_options options = options_for(pmu, -1);
    for (size_t i = 0; i < LENGTH(in_sysfs); i++)
        if (pmu_find_entry(machine, pmu, "events", in_sysfs[i]))
            return arena_printf(machine->arena, "%s/%s/", pmu->name, in_sysfs[i]);
    for (size_t i = 0; i < LENGTH(in_libpfm); i++)
        if (strcmp(family, in_libpfm[i][0]) == 0 && ctr_query(in_libpfm[i][1], &options) > 0)
            return in_libpfm[i][1];
    return NULL;
}

/* Returns the first event in sysfs that needs no parameter, or else raw code 0, or else NULL. */
static const char *find_any_event(struct machine *machine, const struct pmu *pmu)
{
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        const char *terms = pmu_read(machine, pmu, "events", *name, "");
        if (terms && !strchr(terms, '?')) /* A ? stands for a value that the user must give. */
            return arena_printf(machine->arena, "%s/%s/", pmu->name, *name);
    }
    const bool takes_codes = pmu_find_entry(machine, pmu, "format", "event");
    return takes_codes ? arena_printf(machine->arena, "%s/event=0/", pmu->name) : NULL;
}

static void keep_busy(void)
{
    const clock_t end = clock() + CLOCKS_PER_SEC / 500;
    while (clock() < end)
        ;
}

/* Adds the count on that CPU's socket, or on all for -1. On failure it adds a finding instead. */
static bool count_box(struct check_result *result, const struct uncore_box *box, int cpu,
                      struct run_counts *counts)
{
    FIXTURE(fixture, result, box->pmu->name);
    struct ctr_value value = {0};
    if (!fixture_open(&fixture, NULL, options_for(box->pmu, cpu)))
        return false;
    const int added = ctr_add(fixture.set, box->event);
    if (box->is_clock && (added == -EOPNOTSUPP || added == -EINVAL))
        return fixture_fail(&fixture, "the box's clock does not open on CPU %d: %s", cpu,
                            ctr_error());
    if (!fixture_accepts(&fixture, added) || !fixture_accepts(&fixture, ctr_start(fixture.set)))
        return false;
    keep_busy();
    if (!fixture_accepts(&fixture, ctr_stop(fixture.set, &value, 1)))
        return false;
    if (value.status == CTR_NOT_COUNTED)
        return fixture_skip(&fixture, "%s", value.reason);
    /* A count in a scaled unit, such as joules, may round to 0 in so short a time. */
    run_counts_add(counts, value.count ? value.count : value.value > 0);
    return true;
}

/* Returns whether the clock ticks in any box of this PMU's family, on any socket. */
static bool family_ticks(struct machine *machine, const struct pmu *member)
{
    struct check_result unreported = {.arena = machine->arena};
    const pmu_family family =
        machine_family(machine, pmu_family_name(machine->arena, member->name));
    EACH (pmu, family) {
        const struct uncore_box box = {*pmu, find_clock_event(machine, *pmu), .is_clock = true};
        struct run_counts counts = {0};
        if (box.event && count_box(&unreported, &box, -1, &counts) && counts.max > 0)
            return true;
    }
    return false;
}

static void judge_box(struct check_result *result, struct machine *machine, const struct pmu *pmu)
{
    const char *ticks = find_clock_event(machine, pmu);
    const struct uncore_box box = {pmu, ticks ? ticks : find_any_event(machine, pmu),
                                   ticks != NULL};
    struct finding line = {pmu->name, 1, RELATION_AT_LEAST, .holds_for_each = true};
    if (!box.event) {
        result_add(result, CHECK_SKIP, line.label, "the kernel names no event of this box");
        return;
    }
    EACH_CPU (cpu, pmu->owners)
        if (!count_box(result, &box, cpu, &line.counts))
            return;
    if (!box.is_clock && !line.counts.min)
        result_add(result, CHECK_SKIP, line.label,
                   "the box opens, but has no known clock event, and the event that was tried may "
                   "rightly have counted nothing");
    else if (!line.counts.min && box_may_be_unused(pmu->name) && family_ticks(machine, pmu))
        result_add(result, CHECK_SKIP, line.label,
                   "its clock stands still while others of its family tick, as in a box that is "
                   "not in use: an empty memory channel's, or every third on Ice Lake-SP");
    else if (!result_judge(result, line))
        result_remark(result, "the clock stands still in a box that is powered down");
}

void check_uncore(struct check_result *result)
{
    struct machine machine = {.arena = result->arena, .root = ""};
    pmu_family boxes = {0};
    EACH (listed, machine_pmus(&machine)->all) {
        const struct pmu *pmu = pmu_load(&machine, listed);
        if (pmu && pmu->owners && !pmu->is_core)
            APPEND(result->arena, boxes, pmu);
    }
    if (!boxes.count) {
        result_add(result, CHECK_SKIP, "boxes",
                   "the kernel shows no uncore box, as is usual in VMs");
        return;
    }
    const char *event = machine_has_core_pmu(&machine) ? "instructions" : "task-clock";
    FIXTURE(core, result, event);
    if (!fixture_open(&core, event, USER_MODE) || !fixture_start(&core))
        return;
    EACH (pmu, boxes)
        judge_box(result, &machine, *pmu);
    /* If every box was skipped, the core event must not make the check pass. */
    if (!result->arena->failed && result_summary(result)->outcome != CHECK_SKIP &&
        fixture_stop(&core))
        result_judge(result, (struct finding){event, 1, RELATION_AT_LEAST,
                                              .counts = run_counts_of(core.count)});
}

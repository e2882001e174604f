/* The check that each uncore box counts, on each socket, while a core event does. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "check/checks.h"
#include "check/fixture.h"
#include "machine/pmu.h"
#include "result/box_imbalance.h"

struct uncore_box {
    const struct pmu *pmu;
    const char *event; /* NULL if it has none that can be named */
    bool is_clock;     /* so it must count, whatever the machine is doing */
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

static struct uncore_box choose_event(struct machine *machine, const struct pmu *pmu)
{
    const char *clock_event = find_clock_event(machine, pmu);
    if (clock_event)
        return (struct uncore_box){pmu, clock_event, true};
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        const char *terms = pmu_read(machine, pmu, "events", *name, "");
        if (terms && !strchr(terms, '?')) /* which stands for a value that the user must give */
            return (struct uncore_box){
                pmu, arena_printf(machine->arena, "%s/%s/", pmu->name, *name), false};
    }
    const bool takes_codes = pmu_find_entry(machine, pmu, "format", "event");
    return (struct uncore_box){
        pmu, takes_codes ? arena_printf(machine->arena, "%s/event=0/", pmu->name) : NULL, false};
}

static void keep_busy(void)
{
    const clock_t end = clock() + CLOCKS_PER_SEC / 500;
    while (clock() < end)
        ;
}

/* Adds the count on that CPU's socket, or on all for -1, to the sample. Returns false with a line
 * added. */
static bool count_box(struct check_result *result, const struct uncore_box *box, int cpu,
                      struct run_counts *counts)
{
    SCOPED_FIXTURE fixture = {.result = result, .label = box->pmu->name};
    struct ctr_value value = {0};
    if (!fixture_open(&fixture, NULL, options_for(box->pmu, cpu)))
        return false;
    const int added = ctr_add(fixture.set, box->event);
    if (box->is_clock && (added == -EOPNOTSUPP || added == -EINVAL)) {
        result_fail(result, fixture.label, "it does not open on CPU %d: %s", cpu, ctr_error());
        return false;
    }
    if (!fixture_accepts(&fixture, added) || !fixture_accepts(&fixture, ctr_start(fixture.set)))
        return false;
    keep_busy();
    if (!fixture_accepts(&fixture, ctr_stop(fixture.set, &value, 1)))
        return false;
    if (value.status == CTR_NOT_COUNTED) {
        result_skip(result, fixture.label, "%s", value.reason);
        return false;
    }
    /* A scaled unit, such as joules, may not reach a half in so short a time. */
    run_counts_add(counts, value.count ? value.count : value.value > 0);
    return true;
}

/* Whether the clock of any box of its family ticks, on any socket. */
static bool family_ticks(struct machine *machine, const struct pmu *member)
{
    struct check_result unreported = {.arena = machine->arena};
    const pmu_family family =
        machine_family(machine, pmu_family_name(machine->arena, member->name));
    EACH (pmu, family) {
        const struct uncore_box box = choose_event(machine, *pmu);
        struct run_counts counts = {0};
        if (box.is_clock && count_box(&unreported, &box, -1, &counts) && counts.max > 0)
            return true;
    }
    return false;
}

static void judge_box(struct check_result *result, struct machine *machine,
                      const struct uncore_box *box)
{
    struct finding line = {.label = box->pmu->name,
                           .expected = 1,
                           .relation = RELATION_AT_LEAST,
                           .holds_for_each = true};
    if (!box->event) {
        result_skip(result, line.label, "the kernel names no event of this box");
        return;
    }
    EACH_CPU (cpu, box->pmu->owners)
        if (!count_box(result, box, cpu, &line.counts))
            return;
    if (!box->is_clock && !line.counts.min)
        result_skip(result, line.label,
                    "it opens, but has no known clock event, and the one that was tried may "
                    "rightly have counted nothing");
    else if (!line.counts.min && box_may_be_unused(box->pmu->name) &&
             family_ticks(machine, box->pmu))
        result_skip(result, line.label,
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
        result_skip(result, "boxes", "the kernel shows no uncore box, as is usual in VMs");
        return;
    }
    const char *event = machine_has_core_pmu(&machine) ? "instructions" : "task-clock";
    SCOPED_FIXTURE core = {.result = result, .label = event};
    if (!fixture_open(&core, event, (struct ctr_options){.domain = CTR_USER}) ||
        !fixture_start(&core))
        return;
    EACH (pmu, boxes) {
        const struct uncore_box box = choose_event(&machine, *pmu);
        judge_box(result, &machine, &box);
    }
    /* Alone, the core event proves nothing of the boxes. */
    if (!result->arena->failed && result_summary(result)->outcome != CHECK_SKIP &&
        fixture_stop(&core))
        result_judge(result, (struct finding){.label = event,
                                              .expected = 1,
                                              .relation = RELATION_AT_LEAST,
                                              .counts = run_counts_of(core.count)});
}

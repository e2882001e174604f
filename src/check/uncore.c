/* The check that each uncore box counts, on each socket, while a core event does. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "check/checks.h"
#include "check/gauge.h"
#include "machine/pmu.h"
#include "result/box_imbalance.h"

struct box {
    const struct pmu *pmu;
    const char *event; /* NULL if it has none that can be named */
    bool is_clock;     /* so it must count, whatever the machine is doing */
};

static struct ctr_options options_for(const struct pmu *pmu, int cpu)
{
    return (struct ctr_options){
        .size = sizeof(struct ctr_options), .scope = CTR_SCOPE_BOX, .id = cpu, .box = pmu->name};
}

static const char *clock_of(struct machine *machine, const struct pmu *pmu)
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

static struct box choose_event(struct machine *machine, const struct pmu *pmu)
{
    const char *clock_event = clock_of(machine, pmu);
    if (clock_event)
        return (struct box){pmu, clock_event, true};
    const string_list names = pmu_entries(machine, pmu, "events");
    EACH (name, names) {
        const char *evsels = pmu_read(machine, pmu, "events", *name, "");
        if (evsels && !strchr(evsels, '?')) /* which stands for a value that the user must give */
            return (struct box){pmu, arena_printf(machine->arena, "%s/%s/", pmu->name, *name),
                                false};
    }
    const bool takes_codes = pmu_find_entry(machine, pmu, "format", "event");
    return (struct box){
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
static bool count_box(struct inquiry *inquiry, const struct box *box, int cpu,
                      struct sample *sample)
{
    SCOPED_GAUGE gauge = {.inquiry = inquiry, .label = box->pmu->name};
    struct ctr_value value = {0};
    if (!gauge_open(&gauge, NULL, options_for(box->pmu, cpu)))
        return false;
    const int added = ctr_add(gauge.set, box->event);
    if (box->is_clock && (added == -EOPNOTSUPP || added == -EINVAL)) {
        inquiry_fail(inquiry, gauge.label, "it does not open on CPU %d: %s", cpu, ctr_error());
        return false;
    }
    if (!gauge_accepts(&gauge, added) || !gauge_accepts(&gauge, ctr_start(gauge.set)))
        return false;
    keep_busy();
    if (!gauge_accepts(&gauge, ctr_stop(gauge.set, &value, 1)))
        return false;
    if (value.status == CTR_NOT_COUNTED) {
        inquiry_skip(inquiry, gauge.label, "%s", value.reason);
        return false;
    }
    /* A scaled unit, such as joules, may not reach a half in so short a time. */
    sample_add(sample, value.count ? value.count : value.value > 0);
    return true;
}

/* Whether the clock of any box of its family ticks, on any socket. */
static bool family_ticks(struct machine *machine, const struct pmu *member)
{
    struct inquiry unreported = {.arena = machine->arena};
    const pmu_family family =
        machine_family(machine, pmu_family_name(machine->arena, member->name));
    EACH (pmu, family) {
        const struct box box = choose_event(machine, *pmu);
        struct sample sample = {0};
        if (box.is_clock && count_box(&unreported, &box, -1, &sample) && sample.highest > 0)
            return true;
    }
    return false;
}

static void judge_box(struct inquiry *inquiry, struct machine *machine, const struct box *box)
{
    struct finding line = {.label = box->pmu->name,
                           .expected = 1,
                           .relation = RELATION_AT_LEAST,
                           .holds_for_each = true};
    if (!box->event) {
        inquiry_skip(inquiry, line.label, "the kernel names no event of this box");
        return;
    }
    EACH_CPU (cpu, box->pmu->owners)
        if (!count_box(inquiry, box, cpu, &line.sample))
            return;
    if (!box->is_clock && !line.sample.lowest)
        inquiry_skip(inquiry, line.label,
                     "it opens, but has no known clock event, and the one that was tried may "
                     "rightly have counted nothing");
    else if (!line.sample.lowest && box_may_be_unused(box->pmu->name) &&
             family_ticks(machine, box->pmu))
        inquiry_skip(inquiry, line.label,
                     "its clock stands still while others of its family tick, as in a box that is "
                     "not in use: an empty memory channel's, or every third on Ice Lake-SP");
    else if (!inquiry_judge(inquiry, line))
        inquiry_remark(inquiry, "the clock stands still in a box that is powered down");
}

void check_uncore(struct inquiry *inquiry)
{
    struct machine machine = {.arena = inquiry->arena, .root = ""};
    pmu_family boxes = {0};
    EACH (listed, machine_pmus(&machine)->all) {
        const struct pmu *pmu = pmu_load(&machine, listed);
        if (pmu && pmu->owners && !pmu->is_core)
            APPEND(inquiry->arena, boxes, pmu);
    }
    if (!boxes.count) {
        inquiry_skip(inquiry, "boxes", "the kernel shows no uncore box, as is usual in VMs");
        return;
    }
    const char *event = machine_has_core_pmu(&machine) ? "instructions" : "task-clock";
    SCOPED_GAUGE core = {.inquiry = inquiry, .label = event};
    if (!gauge_open(&core, event, (struct ctr_options){.domain = CTR_USER}) || !gauge_start(&core))
        return;
    EACH (pmu, boxes) {
        const struct box box = choose_event(&machine, *pmu);
        judge_box(inquiry, &machine, &box);
    }
    /* Alone, the core event proves nothing of the boxes. */
    if (!inquiry->arena->failed && inquiry_summary(inquiry)->outcome != OUTCOME_SKIP &&
        gauge_stop(&core))
        inquiry_judge(inquiry, (struct finding){.label = event,
                                                .expected = 1,
                                                .relation = RELATION_AT_LEAST,
                                                .sample = sample_of(core.count)});
}

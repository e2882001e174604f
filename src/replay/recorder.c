#include "replay/recorder.h"

#include <linux/perf_event.h>
#include <string.h>

#include "job/identify.h"
#include "machine/pmu.h"

static void imagine_unknown_cpu(struct recorder *recorder)
{
    recorder->knowledge = CPU_UNKNOWN;
    recorder->catalog =
        (struct catalog){.machine = &recorder->machine,
                         .cpu = {.vendor = "", .title = "which the file does not name"}};
    machine_synthesize(&recorder->machine);
    machine_synthesize_pmu(&recorder->machine, pmu_imagined("cpu", true, (pmu_file_list){0}));
}

static bool imagine_cpu(struct recorder *recorder, const char *name, struct error *error)
{
    recorder->catalog = (struct catalog){.machine = &recorder->machine, .pmu = name};
    return catalog_choose(&recorder->catalog, error);
}

/* Returns the id of the CPU that counted, or NULL. */
static const char *recorded_cpu(struct recorder *recorder, const struct report *report)
{
    struct machine *own = &recorder->own_machine;
    recorder->knowledge = CPU_KNOWN;
    if (report->simulator.name)
        return NULL;
    if (report->machine.cpu_id)
        return report->machine.cpu_id;
    if (recorder->is_from_perf)
        recorder->knowledge = CPU_ASSUMED;
    else if (report_is_merged(report) || strcmp(report->machine.cpu, machine_cpu_name(own)) != 0)
        return NULL;
    return catalog_cpu_id(&recorder->own_catalog);
}

static bool is_of_this_machine(struct recorder *recorder, const struct report *report)
{
    struct report own = {0};
    if (recorder->is_from_perf)
        return true;
    job_identify_machine(&recorder->own_machine, &own);
    return !report_is_merged(report) && strcmp(own.machine.host, report->machine.host) == 0 &&
           strcmp(own.machine.cpu, report->machine.cpu) == 0;
}

static void imagine_recorded_cpu(struct recorder *recorder, const struct report *report)
{
    struct error ignored;
    const char *id = recorded_cpu(recorder, report);
    recorder->is_this_machine = is_of_this_machine(recorder, report);
    if (!id || !*id || !imagine_cpu(recorder, id, &ignored))
        imagine_unknown_cpu(recorder);
}

bool recorder_open(struct recorder *recorder, struct arena *arena,
                   const struct replay_request *request, const struct report *report,
                   struct error *error)
{
    *recorder = (struct recorder){.knowledge = CPU_KNOWN,
                                  .is_from_perf = report->source != NULL,
                                  .may_be_system_wide = report->source || report->cpus};
    EACH (constant, report->machine.constants)
        APPEND(arena, recorder->constants, *constant);
    EACH (constant, request->constants)
        APPEND(arena, recorder->constants, *constant);
    if (!machine_open(&recorder->machine, arena, NULL, error) ||
        !machine_open(&recorder->own_machine, arena, NULL, error))
        return false;
    recorder->own_catalog = (struct catalog){.machine = &recorder->own_machine};
    if (!request->pmu)
        imagine_recorded_cpu(recorder, report);
    else if (!imagine_cpu(recorder, request->pmu, error))
        return false;
    /* Every kernel has this PMU, and a file may have names such as software/config=2/. */
    struct pmu software = pmu_imagined("software", false, (pmu_file_list){0});
    software.type = PERF_TYPE_SOFTWARE;
    APPEND(arena, machine_pmus(&recorder->machine)->all, software);
    return arena_ok(arena, error);
}

struct resolver recorder_resolver(struct recorder *recorder)
{
    return (struct resolver){.machine = &recorder->machine, .catalog = &recorder->catalog};
}

const struct constant *recorder_constant(const struct recorder *recorder, const char *name)
{
    const struct constant *found = NULL;
    EACH (constant, recorder->constants)
        found = strcmp(constant->name, name) == 0 ? constant : found;
    return found;
}

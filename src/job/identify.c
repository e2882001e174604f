#include "job/identify.h"

#include <string.h>
#include <sys/utsname.h>

#include "machine/pmu.h"
#include "metric/literal.h"

void job_identify_machine(const struct machine *machine, struct report *report)
{
    struct utsname names = {0};
    uname(&names);
    report->machine.host = arena_copy(machine->arena, names.nodename);
    report->machine.kernel = arena_copy(machine->arena, names.release);
    report->machine.cpu = machine_cpu_name(machine);
}

const char *job_source_count_name(struct arena *arena, const char *family)
{
    return arena_printf(arena, "source_count(%s)", family);
}

static void record_literals(struct machine *machine, const char *names, constant_list *constants)
{
    const struct resolver resolver = {.machine = machine};
    const string_list list = text_split(machine->arena, names, " ");
    EACH (name, list) {
        struct count_value literal;
        struct error ignored;
        if (literal_read(&resolver, &(struct word){.text = *name}, &literal, &ignored) &&
            !literal.status.reason)
            APPEND(machine->arena, *constants, (struct constant){*name, literal.value});
    }
}

static void record_boxes(struct machine *machine, const struct evsel *evsel,
                         constant_list *constants)
{
    const char *family = pmu_family_name(machine->arena, evsel->parts.items->pmu_name);
    const char *name = job_source_count_name(machine->arena, family);
    if (!FIND(constant, *constants, strcmp(constant->name, name) == 0))
        APPEND(machine->arena, *constants,
               (struct constant){name, machine_family(machine, family).count});
}

void job_identify(struct job *job, struct report *report)
{
    struct machine *machine = &job->machine;
    constant_list *constants = &report->machine.constants;
    const struct cpu_id id = machine_cpu_id(machine);
    bool has_core = false;
    bool has_uncore = false;
    job_identify_machine(machine, report);
    report->machine.cpu_id = *id.vendor ? cpu_id_text(machine->arena, &id) : NULL;
    EACH (event, job->events) {
        const evsel_list evsels = event_counted_evsels(event);
        EACH (evsel, evsels) {
            has_core |= evsel->parts.count && encoding_is_core(evsel->parts.items);
            has_uncore |= evsel_is_uncore(evsel);
            if (evsel_is_uncore(evsel))
                record_boxes(machine, evsel, constants);
        }
    }
    if (!has_uncore && !(has_core && machine_has_core_pmu(machine)))
        return;
    record_literals(machine, "smt_on num_cpus_online system_tsc_freq", constants);
    /* The topology takes several files for each CPU, which a run on one task does not repay. */
    if (has_uncore || job->where.system_wide)
        record_literals(machine, "num_cpus num_cores num_dies num_packages has_pmem", constants);
}

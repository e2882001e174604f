/* The kernel's PMUs, as /sys/bus/event_source/devices shows them. */
#pragma once

#include "base/count.h"
#include "machine/machine.h"

/* A file of an imagined PMU, which has no directory in sysfs. */
struct pmu_file {
    const char *directory; /* "format", "events", "caps" or "." */
    const char *name;
    const char *text;
};

typedef ARRAY(struct pmu_file) pmu_file_list;

struct pmu {
    const char *name;
    const char *directory;
    bool is_core; /* the CPU's own counters */
    bool is_imagined;
    pmu_file_list files; /* of an imagined PMU */

    /* These are valid once machine_pmu() or pmu_load() has returned the PMU. */
    bool loaded;
    uint32_t type;
    const struct cpuset *owners; /* uncore: one CPU for each instance; else NULL */
    /* The CPUs that have a core PMU (NULL for all), or that an uncore PMU lists (or NULL). */
    const struct cpuset *cpus;

    bool knows_reach;
    unsigned reach; /* an enum reach, cached by pmu_reach() */

    uint64_t common_events[2]; /* a bitmap of event codes, cached by arm_lacks_event() */
};

struct pmu_list *machine_pmus(struct machine *machine);
/* Returns false only if sysfs can be read and shows no core PMU. */
bool machine_has_core_pmu(struct machine *machine);
/* Counts the core PMUs. A hybrid CPU has more than one. */
size_t machine_core_types(struct machine *machine);
/* Finds a core PMU of a hybrid CPU by its name or suffix: "atom" finds cpu_atom. */
const struct pmu *machine_core_type(struct machine *machine, const char *name, struct error *error);
/* The status of every hardware event on a machine that has no core PMU. */
extern const struct count_status no_core_pmu;

/* Forgets the real PMUs and permissions, in order to plan for another CPU model. */
void machine_synthesize(struct machine *machine);
struct pmu pmu_imagined(const char *name, bool is_core, pmu_file_list files);
/* Adds an imagined PMU with a made-up type number after machine_synthesize(). There is one socket.
 */
void machine_synthesize_pmu(struct machine *machine, struct pmu pmu);

/* These give NULL when there is no such PMU, or when it has no readable type. */
const struct pmu *pmu_load(struct machine *machine, struct pmu *pmu);
const struct pmu *machine_pmu(struct machine *machine, const char *name);
const struct pmu *machine_pmu_of_type(struct machine *machine, uint32_t type);

typedef ARRAY(const struct pmu *) pmu_family;

/*
 * The PMU with that name or, failing that, every box of that family in order: "uncore_imc" or "imc"
 * gives uncore_imc_0, uncore_imc_1... and not uncore_imc_free_running_0.
 */
pmu_family machine_family(struct machine *machine, const char *name);
/* Returns a PMU's name without its box number: uncore_imc for uncore_imc_0. */
const char *pmu_family_name(struct arena *arena, const char *name);
/* Tells whether the PMU of that name belongs to the family, ignoring case. */
bool pmu_is_of_family(const char *name, const char *family);

/* Lists a PMU's "events" or "format" directory, without sidecar files such as NAME.scale. */
string_list pmu_entries(const struct machine *machine, const struct pmu *pmu,
                        const char *directory);
/* Finds an entry, ignoring case, and returns its spelling in sysfs, or NULL. */
const char *pmu_find_entry(const struct machine *machine, const struct pmu *pmu,
                           const char *directory, const char *name);
/* Reads the PMU's file directory/name + suffix, or returns NULL. */
const char *pmu_read(const struct machine *machine, const struct pmu *pmu, const char *directory,
                     const char *name, const char *suffix);

/*
 * Returns true only if sysfs proves that the CPU lacks the event. The kernel opens such an event
 * anyway, and it reads 0.
 */
bool arm_lacks_event(struct machine *machine, struct pmu *pmu, uint64_t config);

/* The machine to count on, as sysfs and procfs describe it. Each fact is read on first need. */
#pragma once

#include "base/arena.h"
#include "base/cpuset.h"

struct pmu_list {
    bool listed;
    bool has_core;
    ARRAY(struct pmu) all;
    ARRAY(struct known_field) fields; /* cached by pmu_field() */
};

struct access {
    bool has_kernel_mode; /* the kernel itself has said so, which spares a launch reading procfs */
    bool knows_privilege, knows_paranoid;
    bool privileged;
    long paranoid; /* kernel.perf_event_paranoid */
};

enum setting_state { SETTING_UNREAD, SETTING_OFF, SETTING_ON };

/* machine_open() makes one. The members after is_simulated cache what has been read. */
struct machine {
    struct arena *arena;
    const char *root;                /* "" for the machine we run on */
    bool is_simulated;               /* events come from --simulate, not from PMUs */
    struct counted_program *program; /* whose symbols events may name; or NULL */

    const struct cpuset *online;
    struct pmu_list pmus;
    struct access access;
    struct topology *topology;
    enum setting_state smt, nmi_watchdog;
};

/*
 * For POWER the family is the generation. For Arm, family and model are implementer and part, and
 * the stepping is the variant and the revision, as 0x13 for r1p3.
 */
struct cpu_id {
    const char *vendor; /* "intel", "amd", "power", "arm" or "" */
    long family, model, stepping;
};

/* Opens the machine tree under sysroot or, if that is NULL, the machine we run on. */
bool machine_open(struct machine *machine, struct arena *arena, const char *sysroot,
                  struct error *error);

struct cpu_id machine_cpu_id(const struct machine *machine);
/* Writes an id as perf does, and Linux's mapfile.csv matches it; or gives "" for an unknown CPU. */
const char *cpu_id_text(struct arena *arena, const struct cpu_id *id);
bool cpu_id_parse(const char *text, struct cpu_id *id);
const struct cpuset *machine_online(struct machine *machine, struct error *error);
/* Reads the online CPUs again, bypassing the cache. Returns NULL on failure. */
const struct cpuset *machine_online_now(const struct machine *machine);
/* Tells whether SMT is active. If the kernel does not say, the answer is true. */
bool machine_has_smt(struct machine *machine);
bool machine_has_nmi_watchdog(struct machine *machine);
/* Returns the CPU's model name, for people to read. */
const char *machine_cpu_name(const struct machine *machine);
/* Reads a CPU list, which may be empty. Returns NULL if the file is absent or malformed. */
struct cpuset *machine_read_cpus(const struct machine *machine, const char *path);

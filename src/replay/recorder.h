/* The machine that made a file's counts, as far as the file and the user describe it. */
#pragma once

#include "replay/request.h"
#include "result/report.h"

enum cpu_knowledge {
    CPU_UNKNOWN, /* only generic names mean anything */
    CPU_ASSUMED, /* the file does not say, and this machine's is taken */
    CPU_KNOWN,
};

/* It points into itself, and so must stay where it was opened. */
struct recorder {
    struct machine machine; /* a model of it, as for --pmu */
    struct catalog catalog;
    enum cpu_knowledge knowledge;
    bool is_from_perf;
    bool may_be_system_wide;
    constant_list constants; /* of two with one name, the later holds */

    bool is_this_machine; /* so what the file lacks can be read from own_machine */
    struct machine own_machine;
    struct catalog own_catalog;
};

bool recorder_open(struct recorder *recorder, struct arena *arena,
                   const struct replay_request *request, const struct report *report,
                   struct error *error);
struct resolver recorder_resolver(struct recorder *recorder);
/* Finds a constant that the user gave or the report has. The name is in lower case. */
const struct constant *recorder_constant(const struct recorder *recorder, const char *name);

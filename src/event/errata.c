#include "event/errata.h"

#include <fnmatch.h>

enum { EVENT_AND_UMASK = 0xffff };

/*
 * The right codes are Intel's, as perf has them. An entry holds only while libpfm4 gives the wrong
 * one. Event 0 stands for a fixed counter, and reads nothing unless the kernel knows that spelling.
 */
static const struct {
    char name[56];
    uint16_t wrong, right;
    uint8_t config1;
} errata[] = {
    {"ivb?(_ep)::MOVE_ELIMINATION:INT_ELIMINATED", 0x458, 0x158, 0},
    {"ivb?(_ep)::MOVE_ELIMINATION:INT_NOT_ELIMINATED", 0x158, 0x458, 0},
    {"glm::CPU_CLK_UNHALTED:CORE_P", 0x0, 0x3c, 0},
    {"glm::CPU_CLK_UNHALTED:REF", 0x100, 0x13c, 0},
    {"@(glm|spr)::CPU_CLK_UNHALTED:@(CORE|THREAD)", 0x200, 0x3c, 0},
    {"@(icl|icx|spr)::INST_RETIRED:ANY", 0x100, 0xc0, 0},
    {"spr::INST_RETIRED:ANY", 0x1c0, 0xc0, 0},
    {"@(icl|icx|spr)::TOPDOWN:BACKEND_BOUND_SLOTS", 0x200, 0x2a4, 0},
    {"spr::TOPDOWN:BAD_SPEC_SLOTS", 0x400, 0x4a4, 0},
    {"@(icl|icx|spr)::TOPDOWN:BR_MISPREDICT_SLOTS", 0x800, 0x8a4, 0},
    {"spr::TOPDOWN:MEMORY_BOUND_SLOTS", 0x1000, 0x10a4, 0},
    {"icx::MEM_LOAD_MISC_RETIRED:UC", 0x4c4, 0x4d4, 0},
    {"spr::MEM_TRANS_RETIRED:STORE_SAMPLE", 0x3cd, 0x2cd, 0},
    {"spr::INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x7ad, 0x40ad, 0x7},
    {"spr::UOPS_RETIRED:MS", 0x8c2, 0x4c2, 0x8},
};

static bool is_named(const struct native_code *code, const char *glob)
{
    return fnmatch(arena_printf(code->table->arena, "%s?(:*)", glob), code->name, FNM_EXTMATCH) ==
           0;
}

/* A cache box heeds its opcode filter only under the unit masks that have this bit. */
static bool ignores_opcode(const struct native_code *code)
{
    enum { BY_OPCODE = 0x100 };
    return !code->table->is_core && code->config[1] && !(code->config[0] & BY_OPCODE) &&
           is_named(code, "*_unc_cbo*::UNC_C_TOR_*:OPC_*");
}

const char *errata_apply(struct native_code *code)
{
    for (size_t i = 0; i < LENGTH(errata); i++) {
        if ((code->config[0] & EVENT_AND_UMASK) == errata[i].wrong &&
            is_named(code, errata[i].name)) {
            code->config[0] = (code->config[0] & ~(uint64_t)EVENT_AND_UMASK) | errata[i].right;
            code->config[1] |= errata[i].config1;
            break;
        }
    }
    return ignores_opcode(code) ? "the box would ignore the opcode and count other requests too; "
                                  "add the unit mask OPCODE or MISS_OPCODE"
                                : NULL;
}

#include "check/arch/known_loops.h"

known_loop workload_pair, workload_block, workload_fldcw, workload_rep, workload_branches,
    workload_scalar, workload_vector;

const struct known_loops known_loops = {
#if defined(__x86_64__) || defined(__aarch64__) || (defined(__powerpc64__) && _CALL_ELF == 2)
    .pair = workload_pair,
    .block = workload_block,
    .branches = workload_branches,
    .scalar = workload_scalar,
    .vector = workload_vector,
#endif
#if defined(__x86_64__)
    .fldcw = workload_fldcw,
    .rep = workload_rep,
#endif
};

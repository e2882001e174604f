/* ctrcheck's x86 loops, against a count made by single-stepping and decoding them. */
#include "unit.h"

#include "check/arch/known_loops.h"

#ifdef __x86_64__
#include <signal.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

struct step_counts {
    long instructions, taken, not_taken, unconditional, fldcw, repeats, doubles, singles, lanes;
};

static struct step_counts counted;
static known_loop *stepped;
static const unsigned char *previous; /* the instruction that has just run, inside the workload */
static greg_t entry_stack;

static bool is_arithmetic(const unsigned char *code, unsigned char prefix)
{
    return code[0] == prefix && code[1] == 0x0f && (code[2] == 0x58 || code[2] == 0x59);
}

static void decode(const unsigned char *code, const unsigned char *next)
{
    const bool is_rep_movsb = code[0] == 0xf3 && code[1] == 0xa4;
    counted.repeats += is_rep_movsb;
    if (is_rep_movsb && next == code)
        return;
    const int conditional_length = (code[0] & 0xf0) == 0x70                      ? 2
                                   : code[0] == 0x0f && (code[1] & 0xf0) == 0x80 ? 6
                                                                                 : 0;
    counted.instructions++;
    counted.taken += conditional_length && next != code + conditional_length;
    counted.not_taken += conditional_length && next == code + conditional_length;
    counted.unconditional += code[0] == 0xeb || code[0] == 0xe9;
    counted.fldcw += code[0] == 0xd9 && code[1] < 0xc0 && (code[1] >> 3 & 7) == 5;
    counted.doubles += is_arithmetic(code, 0xf2);
    counted.singles += is_arithmetic(code, 0xf3);
    counted.lanes += 2L * is_arithmetic(code, 0x66);
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *next = NULL;
    memcpy(&next, &registers[REG_RIP], sizeof next);
    registers[REG_EFL] |= TRAP_FLAG;
    if (previous)
        decode(previous, next);
    else if ((uintptr_t)next == (uintptr_t)stepped)
        entry_stack = registers[REG_RSP];
    else
        return;
    previous = registers[REG_RSP] > entry_stack ? NULL : next;
    if (!previous)
        registers[REG_EFL] &= ~TRAP_FLAG;
}

static struct step_counts step_through(known_loop *work, uint64_t iterations)
{
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    counted = (struct step_counts){0};
    stepped = work;
    assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
    __asm__ volatile("int3" : : : "memory");
    work(iterations);
    return counted;
}

/* What that many iterations add to a call with none. */
#define ADDED(work, iterations, field) \
    (step_through(work, iterations).field - step_through(work, 0).field)

TEST(each_iteration_has_the_stated_instructions)
{
    for (long iterations = 1; iterations <= 1000; iterations *= 10) {
        assert_int_equal(ADDED(known_loops.pair, iterations, instructions),
                         iterations * PAIR_INSTRUCTIONS);
        assert_int_equal(ADDED(known_loops.block, iterations, instructions),
                         iterations * BLOCK_INSTRUCTIONS);
        assert_int_equal(ADDED(known_loops.fldcw, iterations, instructions),
                         iterations * FLDCW_INSTRUCTIONS);
        assert_int_equal(ADDED(known_loops.fldcw, iterations, fldcw), iterations * FLDCW_LOADS);
    }
}

TEST(a_repeated_copy_is_one_instruction)
{
    const struct step_counts none = step_through(known_loops.rep, 0);
    const struct step_counts two = step_through(known_loops.rep, 2);
    assert_int_equal(two.instructions - none.instructions, 2 * REP_INSTRUCTIONS);
    /* With fast strings, one step may copy many bytes. */
    assert_in_range(two.repeats, 2, 2 * REP_BYTES);
}

TEST(each_iteration_has_the_stated_branches)
{
    const struct step_counts one = step_through(known_loops.branches, 1);
    const struct step_counts more = step_through(known_loops.branches, 101);
    assert_int_equal(more.taken - one.taken, 100 * BRANCHES_TAKEN);
    assert_int_equal(more.not_taken - one.not_taken, 100 * BRANCHES_NOT_TAKEN);
    assert_int_equal(more.unconditional - one.unconditional, 100 * BRANCHES_UNCONDITIONAL);
}

TEST(each_iteration_has_the_stated_arithmetic)
{
    const struct step_counts scalar = step_through(known_loops.scalar, 100);
    const struct step_counts vector = step_through(known_loops.vector, 100);
    assert_int_equal(scalar.doubles, 100 * SCALAR_DOUBLES);
    assert_int_equal(scalar.singles, 100 * SCALAR_SINGLES);
    assert_int_equal(vector.lanes, 100 * VECTOR_DOUBLES);
    assert_int_equal(scalar.lanes + vector.doubles + vector.singles, 0);
}
#else
TEST(stepping_needs_x86_64)
{
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef __x86_64__
        cmocka_unit_test(each_iteration_has_the_stated_instructions),
        cmocka_unit_test(a_repeated_copy_is_one_instruction),
        cmocka_unit_test(each_iteration_has_the_stated_branches),
        cmocka_unit_test(each_iteration_has_the_stated_arithmetic),
#else
        cmocka_unit_test(stepping_needs_x86_64),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

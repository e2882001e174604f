/* Event sets whose children lose their counters at an exec. */
#include "library.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* An exec with an effective user other than the real one is treated as that of a setuid program. */
static void run_child_as(uid_t user)
{
    int status = -1;
    const pid_t child = fork();
    if (child == 0) {
        write_to(0, 5);
        if (seteuid(user) == 0)
            execlp("true", "true", NULL);
        _exit(1);
    }
    waitpid(child, &status, 0);
    if (status != 0)
        skip();
}

TEST(a_child_that_loses_its_counters_makes_an_inheriting_set_partial)
{
    static const enum ctr_scope scopes[] = {CTR_SCOPE_THREAD, CTR_SCOPE_PROCESS};
    if (getuid() != 0)
        skip();
    EACH (scope, ROWS(scopes)) {
        ctr_set *set = set_of(watch(0), OPTIONS(.scope = *scope, .flags = CTR_INHERIT));
        assert_int_equal(ctr_start(set), 0);
        run_child_as(0);
        assert_int_equal(count_at(set, 0), 5);
        run_child_as(1);
        assert_int_equal(value_at(set, 0).status, CTR_PARTIAL);
        assert_non_null(strstr(value_at(set, 0).reason, "'true'"));
        ctr_destroy(set);
    }
}

TEST(such_a_child_costs_nothing_to_a_set_that_is_stopped_or_does_not_inherit)
{
    if (getuid() != 0)
        skip();
    ctr_set *stopped = set_of(watch(0), OPTIONS(.flags = CTR_INHERIT));
    ctr_set *process = set_of(watch(0), OPTIONS(.scope = CTR_SCOPE_PROCESS));
    assert_int_equal(ctr_start(stopped), 0);
    assert_int_equal(ctr_start(process), 0);
    write_to(0, 3);
    assert_int_equal(ctr_stop(stopped, NULL, 0), 1);
    run_child_as(1);
    assert_int_equal(count_at(stopped, 0), 3);
    assert_int_equal(count_at(process, 0), 3);
    ctr_destroy(stopped);
    ctr_destroy(process);
}

TEST(a_flood_of_mappings_leaves_an_inheriting_set_counted)
{
    ctr_set *set = set_of(watch(0), OPTIONS(.flags = CTR_INHERIT));
    assert_int_equal(ctr_start(set), 0);
    for (int i = 0; i < 20000; i++)
        munmap(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    write_to(0, 3);
    assert_int_equal(count_at(set, 0), 3);
    ctr_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_loses_its_counters_makes_an_inheriting_set_partial),
        cmocka_unit_test(such_a_child_costs_nothing_to_a_set_that_is_stopped_or_does_not_inherit),
        cmocka_unit_test(a_flood_of_mappings_leaves_an_inheriting_set_counted),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

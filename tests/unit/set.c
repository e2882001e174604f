/* Event sets through the public API, on this machine's kernel, with watchpoints as exact counts. */
#include "library.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_set_counts_between_start_and_stop_and_goes_on_after_a_pause)
{
    ctr_set *set = set_of(TEXT("%s, %s", watch(0), watch(1)), NULL);
    struct ctr_value values[2];
    write_to(0, 1);
    assert_int_equal(ctr_start(set), 0);
    write_to(0, 20);
    write_to(1, 7);
    assert_int_equal(count_at(set, 0), 20);
    write_to(0, 300);
    assert_int_equal(ctr_stop(set, values, 2), 2);
    assert_int_equal(values[0].count, 320);
    assert_int_equal(values[1].count, 7);
    assert_string_equal(values[1].name, watch(1));
    assert_int_equal(values[1].domain, CTR_USER);
    write_to(0, 50);
    assert_int_equal(ctr_start(set), 0);
    write_to(0, 4);
    assert_int_equal(count_at(set, 0), 324);
    assert_int_equal(ctr_reset(set), 0);
    write_to(0, 5);
    assert_int_equal(count_at(set, 0), 5);
    assert_int_equal(ctr_stop(set, NULL, 0), 2);
    assert_int_equal(count_at(set, 0), 5);
    assert_int_equal(ctr_reset(set), 0);
    assert_int_equal(count_at(set, 0), 0);
    ctr_destroy(set);
}

TEST(a_set_that_never_ran_has_no_value)
{
    ctr_set *set = set_of("page-faults", NULL);
    const struct ctr_value value = value_at(set, 0);
    assert_int_equal(value.status, CTR_NOT_COUNTED);
    assert_true(isnan(value.value) && value.count == -1 && value.reason);
    ctr_destroy(set);
}

TEST(a_failed_add_says_why_and_leaves_the_set_as_it_was)
{
    ctr_set *set = set_of(watch(0), NULL);
    ctr_start(set);
    write_to(0, 9);
    expect_failure(ctr_add(set, "faults"), EBUSY, "running");
    ctr_stop(set, NULL, 0);
    expect_failure(ctr_add(set, "faults,page-fault"), ENOENT, "did you mean 'page-faults'");
    expect_failure(ctr_add(set, "{faults"), EINVAL, "{");
    expect_failure(ctr_add(set, " "), EINVAL, "");
    expect_failure(ctr_add(set, "user_time"), EOPNOTSUPP, "user_time");
    expect_failure(ctr_add(set, "software/config=999/"), EOPNOTSUPP, "no such event");
    expect_failure(ctr_add_range(set, variables, 0, "w"), EINVAL, "empty");
    int result = 0;
    ctr_set *full = set_of(watch(1), NULL);
    for (int i = 0; i < 64 && result >= 0; i++)
        result = ctr_add(full, watch(1));
    expect_failure(result, ENOSPC, "mem:");
    ctr_destroy(full);
    ctr_start(set);
    write_to(0, 1);
    assert_int_equal(count_at(set, 0), 10);
    expect_failure(ctr_read(set, NULL, 0), ERANGE, "1 values");
    ctr_destroy(set);
}

TEST(options_may_be_older_or_newer_than_the_library)
{
    struct {
        struct ctr_options known;
        uint64_t added;
    } newer = {{.size = sizeof newer}, 0};
    const struct ctr_options older = {.size = offsetof(struct ctr_options, domain), .flags = ~0U};
    ctr_set *set = NULL;
    assert_int_equal(ctr_create(&set, &newer.known), 0);
    ctr_destroy(set);
    assert_int_equal(ctr_create(&set, &older), 0);
    ctr_destroy(set);
    newer.added = 1;
    expect_failure(ctr_create(&set, &newer.known), E2BIG, "lacks");
    expect_failure(ctr_create(&set, &(struct ctr_options){0}), EINVAL, "sizeof");
    expect_failure(ctr_create(&set, OPTIONS(.flags = 1U << 30)), EINVAL, "flag");
    expect_failure(ctr_create(&set, OPTIONS(.scope = CTR_SCOPE_BOX)), EINVAL, "box");
    assert_null(set);
}

TEST(two_sets_that_each_need_every_register_can_be_switched)
{
    ctr_set *sets[2];
    for (size_t i = 0; i < 2; i++) {
        sets[i] = set_of("faults", NULL);
        assert_int_equal(ctr_add_range(sets[i], &variables[4 * i], 32, "w"), 2);
    }
    for (size_t turn = 0; turn < 5; turn++) {
        assert_int_equal(ctr_start(sets[turn % 2]), 0);
        for (size_t i = 0; i < 8; i++)
            write_to(i, 10);
        ctr_stop(sets[turn % 2], NULL, 0);
    }
    assert_int_equal(count_at(sets[0], 1), 120);
    assert_int_equal(count_at(sets[1], 1), 80);
    ctr_destroy(sets[0]);
    ctr_destroy(sets[1]);
}

static void *write_300(void *unused)
{
    write_to(0, 300);
    return unused;
}

static void run_a_thread_and_a_child(void)
{
    pthread_t thread;
    write_to(0, 1);
    pthread_create(&thread, NULL, write_300, NULL);
    pthread_join(thread, NULL);
    const pid_t child = fork();
    if (child == 0) {
        write_to(0, 20);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

TEST(scope_and_inheritance_decide_whose_work_counts)
{
    static const struct {
        enum ctr_scope scope;
        unsigned flags;
        int64_t wanted;
    } cases[] = {{CTR_SCOPE_THREAD, 0, 1},
                 {CTR_SCOPE_THREAD, CTR_INHERIT, 321},
                 {CTR_SCOPE_PROCESS, 0, 301},
                 {CTR_SCOPE_PROCESS, CTR_INHERIT, 321}};
    EACH (one, ROWS(cases)) {
        ctr_set *set = set_of(watch(0), OPTIONS(.scope = one->scope, .flags = one->flags));
        ctr_start(set);
        run_a_thread_and_a_child();
        assert_int_equal(count_at(set, 0), one->wanted);
        ctr_destroy(set);
    }
}

static pthread_barrier_t barrier;
static pid_t waiting_thread;

static void *write_when_told(void *unused)
{
    waiting_thread = gettid();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return write_300(unused);
}

TEST(a_thread_that_was_there_before_is_part_of_the_process_and_a_task_of_its_own)
{
    pthread_t thread;
    ctr_destroy(set_of(watch(0), NULL));
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, write_when_told, NULL);
    pthread_barrier_wait(&barrier);
    ctr_set *process = set_of(watch(0), OPTIONS(.scope = CTR_SCOPE_PROCESS));
    ctr_set *task = set_of(watch(0), OPTIONS(.scope = CTR_SCOPE_TASK, .id = waiting_thread));
    ctr_start(process);
    ctr_start(task);
    write_to(0, 1);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    assert_int_equal(count_at(process, 0), 301);
    ctr_stop(process, NULL, 0);
    expect_failure(ctr_add(process, "user_time"), EOPNOTSUPP, "user_time");
    ctr_start(process);
    write_to(0, 1);
    assert_int_equal(count_at(process, 0), 302);
    assert_int_equal(count_at(task, 0), 300);
    ctr_destroy(process);
    ctr_destroy(task);
    expect_failure(ctr_query("faults", OPTIONS(.scope = CTR_SCOPE_TASK, .id = INT32_MAX)), ESRCH,
                   "no ");
}

/* Each thread of a relay writes once and starts the next, so a clone is nearly always under way. */
static atomic_uint relay_legs;
static atomic_bool relay_goes_on;

static void *run_relay_leg(void *finished)
{
    pthread_detach(pthread_self());
    write_to(0, 1);
    relay_legs++;
    pthread_t next;
    if (!relay_goes_on)
        sem_post(finished);
    else if (pthread_create(&next, NULL, run_relay_leg, finished) != 0)
        abort();
    return NULL;
}

static int64_t count_over_three_legs(ctr_set *set)
{
    const int64_t before = count_at(set, 0);
    for (const unsigned first = relay_legs; relay_legs < first + 3;)
        sched_yield();
    return count_at(set, 0) - before;
}

TEST(threads_that_are_born_during_a_start_or_a_stop_follow_it)
{
    const struct ctr_options *scopes[] = {OPTIONS(.scope = CTR_SCOPE_PROCESS),
                                          OPTIONS(.flags = CTR_INHERIT)};
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        ctr_set *set = set_of(watch(0), scopes[i]);
        sem_t finished;
        sem_init(&finished, 0, 0);
        relay_goes_on = true;
        pthread_t first;
        assert_int_equal(pthread_create(&first, NULL, run_relay_leg, &finished), 0);
        int missed_starts = 0;
        int missed_stops = 0;
        for (int round = 0; round < 500; round++) {
            assert_int_equal(ctr_start(set), 0);
            missed_starts += count_over_three_legs(set) < 2;
            assert_int_equal(ctr_stop(set, NULL, 0), 1);
            missed_stops += count_over_three_legs(set) != 0;
        }
        relay_goes_on = false;
        sem_wait(&finished);
        assert_int_equal(missed_starts, 0);
        assert_int_equal(missed_stops, 0);
        ctr_destroy(set);
    }
}

TEST(a_failed_add_leaves_heirs_their_watchpoint_or_says_that_it_did_not)
{
    pthread_t thread;
    ctr_set *set = set_of(watch(0), OPTIONS(.flags = CTR_INHERIT));
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, write_when_told, NULL);
    pthread_barrier_wait(&barrier);
    expect_failure(ctr_add(set, "software/config=999/"), EOPNOTSUPP, "no such event");
    ctr_start(set);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    assert_int_equal(count_at(set, 0), 300);
    ctr_destroy(set);

    /* There are descriptors enough to try one more event, and too few to open all six. */
    int spares[4];
    struct rlimit limit;
    for (size_t i = 0; i < LENGTH(spares); i++)
        spares[i] = dup(STDERR_FILENO);
    set = set_of(TEXT("%s,faults,faults,faults,faults", watch(0)), OPTIONS(.flags = CTR_INHERIT));
    for (size_t i = 0; i < LENGTH(spares); i++)
        close(spares[i]);
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)spares[3] + 1, limit.rlim_max});
    const int result = ctr_add(set, "faults");
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_int_equal(result, -EMFILE);
    assert_int_equal(ctr_start(set), 0);
    assert_int_equal(value_at(set, 0).status, CTR_PARTIAL);
    ctr_destroy(set);
}

/* An exec with an effective user other than the real one is treated as that of a setuid program. */
static enum ctr_status status_after_exec(enum ctr_scope scope, uid_t user)
{
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    const pid_t child = fork();
    if (child == 0) {
        close(gate[1]);
        if (read(gate[0], &(char){0}, 1) == 1 && seteuid(user) == 0)
            execlp("true", "true", NULL);
        _exit(1);
    }
    int status = -1;
    ctr_set *set = set_of("faults", OPTIONS(.scope = scope, .id = child));
    ctr_start(set);
    assert_int_equal(write(gate[1], "", 1), 1);
    waitpid(child, &status, 0);
    close(gate[0]);
    close(gate[1]);
    const struct ctr_value value = value_at(set, 0);
    ctr_destroy(set);
    if (status != 0)
        skip();
    return value.status;
}

TEST(a_task_that_the_kernel_stops_counting_at_an_exec_is_partial)
{
    assert_int_equal(status_after_exec(CTR_SCOPE_TASK, getuid()), CTR_COUNTED);
    assert_int_equal(status_after_exec(CTR_SCOPE_TASK, getuid() + 1), CTR_PARTIAL);
    assert_int_equal(status_after_exec(CTR_SCOPE_PROCESS, getuid() + 1), CTR_PARTIAL);
}

static int ask_for_parent(void)
{
    if (setuid(65534) < 0 || ctr_query("faults", NULL) < 0)
        return 77;
    static const enum ctr_scope scopes[] = {CTR_SCOPE_TASK, CTR_SCOPE_PROCESS};
    EACH (scope, ROWS(scopes))
        if (ctr_query("faults", OPTIONS(.scope = *scope, .id = getppid())) != -EACCES ||
            !strstr(ctr_error(), "belongs to user 0"))
            return 1;
    return 0;
}

TEST(the_task_of_another_user_is_refused_for_that_reason)
{
    int status = -1;
    const pid_t child = fork();
    if (child == 0)
        _exit(ask_for_parent());
    waitpid(child, &status, 0);
    if (WEXITSTATUS(status) == 77)
        skip();
    assert_int_equal(status, 0);
}

TEST(a_cpu_counts_what_runs_on_it)
{
    cpu_set_t allowed;
    cpu_set_t one;
    const int cpu = sched_getcpu();
    ctr_set *sets[] = {set_of(watch(0), OPTIONS(.scope = CTR_SCOPE_CPU, .id = cpu)),
                       set_of(watch(0), OPTIONS(.scope = CTR_SCOPE_ALL_CPUS))};
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    EACH (set, ROWS(sets))
        ctr_start(*set);
    run_a_thread_and_a_child();
    sched_setaffinity(0, sizeof allowed, &allowed);
    EACH (set, ROWS(sets)) {
        assert_int_equal(count_at(*set, 0), 321);
        ctr_destroy(*set);
    }
    expect_failure(ctr_query("faults", OPTIONS(.scope = CTR_SCOPE_CPU, .id = 8000)), EINVAL,
                   "8000");
}

static void *count_300(void *set)
{
    ctr_start(set);
    write_300(NULL);
    ctr_stop(set, NULL, 0);
    return NULL;
}

TEST(a_set_follows_the_thread_that_starts_it)
{
    ctr_set *set = set_of(watch(0), OPTIONS(.flags = CTR_INHERIT));
    pthread_t thread;
    count_300(set);
    pthread_create(&thread, NULL, count_300, set);
    pthread_join(thread, NULL);
    assert_int_equal(count_at(set, 0), 600);
    ctr_destroy(set);
}

/* In a PID namespace of its own, where the next id can be chosen. 77 if it can't. */
static int count_in_two_threads_of_one_id(ctr_set *set)
{
    struct ctr_value value;
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        while (tgkill(getpid(), 100, 0) == 0)
            sched_yield();
        FILE *last = fopen("/proc/sys/kernel/ns_last_pid", "we");
        if (!last || fputs("99", last) < 0 || fclose(last) != 0)
            return 77;
        pthread_create(&thread, NULL, count_300, set);
        pthread_join(thread, NULL);
    }
    return ctr_read(set, &value, 1) != 1 || value.count != 600;
}

TEST(a_thread_with_the_id_of_one_that_ended_is_another_thread)
{
    ctr_set *set = set_of(watch(0), OPTIONS(.flags = CTR_INHERIT));
    int status = 0;
    if (fork() == 0) {
        if (unshare(CLONE_NEWPID) != 0)
            _exit(77);
        if (fork() == 0)
            _exit(count_in_two_threads_of_one_id(set));
        _exit(wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1);
    }
    wait(&status);
    ctr_destroy(set);
    if (WEXITSTATUS(status) == 77)
        skip();
    assert_int_equal(status, 0);
}

TEST(a_forked_child_starts_afresh_and_leaves_its_parent_counting)
{
    ctr_set *set = set_of(watch(0), NULL);
    int status = 0;
    ctr_start(set);
    write_to(0, 5);
    const pid_t child = fork();
    if (child == 0) {
        struct ctr_value value;
        const bool was_stopped = ctr_read(set, &value, 1) == 1 && value.status == CTR_NOT_COUNTED;
        ctr_start(set);
        write_to(0, 42);
        ctr_stop(set, &value, 1);
        _exit(was_stopped ? (int)value.count : 0);
    }
    waitpid(child, &status, 0);
    write_to(0, 5);
    assert_int_equal(WEXITSTATUS(status), 42);
    assert_int_equal(count_at(set, 0), 10);
    ctr_destroy(set);
}

TEST(a_child_of_a_fork_without_handlers_does_not_touch_its_parents_counters)
{
    ctr_set *set = set_of(watch(0), NULL);
    int status = 0;
    ctr_start(set);
    write_to(0, 5);
    const pid_t child = _Fork();
    if (child == 0) {
        struct ctr_value value;
        const bool was_stopped = ctr_stop(set, NULL, 0) == -EINVAL;
        ctr_start(set);
        write_to(0, 42);
        ctr_stop(set, &value, 1);
        _exit(was_stopped ? (int)value.count : 0);
    }
    waitpid(child, &status, 0);
    write_to(0, 5);
    assert_int_equal(WEXITSTATUS(status), 42);
    assert_int_equal(count_at(set, 0), 10);
    ctr_destroy(set);
}

TEST(prctl_neither_stops_nor_starts_a_set)
{
    const struct ctr_options *const ways[] = {NULL, OPTIONS(.flags = CTR_INHERIT),
                                              OPTIONS(.scope = CTR_SCOPE_PROCESS),
                                              OPTIONS(.scope = CTR_SCOPE_TASK, .id = gettid())};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        ctr_set *set = set_of(TEXT("{faults, %s}", watch(0)), ways[i]);
        ctr_start(set);
        write_to(0, 1);
        prctl(PR_TASK_PERF_EVENTS_DISABLE);
        write_to(0, 20);
        ctr_stop(set, NULL, 0);
        prctl(PR_TASK_PERF_EVENTS_ENABLE);
        write_to(0, 300);
        assert_int_equal(count_at(set, 1), 21);
        ctr_destroy(set);
    }
}

/* A process whose children would be in another pid namespace can start no thread. */
TEST(a_set_that_prctl_can_stop_is_partial)
{
    ctr_set *set = set_of(watch(0), NULL);
    int status = 0;
    if (fork() == 0) {
        struct ctr_value value;
        if (unshare(CLONE_NEWPID) != 0)
            _exit(77);
        ctr_start(set);
        write_to(0, 3);
        _exit(ctr_stop(set, &value, 1) != 1 || value.count != 3 || value.status != CTR_PARTIAL);
    }
    wait(&status);
    ctr_destroy(set);
    if (WEXITSTATUS(status) == 77)
        skip();
    assert_int_equal(status, 0);
}

TEST(multiplexed_values_say_that_they_are_estimates)
{
    static const enum ctr_multiplex ways[] = {CTR_MULTIPLEX_KERNEL, CTR_MULTIPLEX_USER};
    EACH (way, ROWS(ways)) {
        ctr_set *set = set_of("faults", OPTIONS(.multiplex = *way, .slice_ms = 1));
        struct ctr_value values[21];
        for (size_t i = 1; i < LENGTH(values); i++)
            assert_int_equal(ctr_add(set, watch(i % 8)), i + 1);
        ctr_start(set);
        for (size_t seen = 0; seen < LENGTH(values);) {
            for (size_t i = 0; i < 8; i++)
                write_to(i, 5);
            ctr_read(set, values, LENGTH(values));
            for (seen = 1; seen < LENGTH(values) && values[seen].count > 0; seen++)
                ;
        }
        ctr_stop(set, values, LENGTH(values));
        assert_int_equal(values[0].status, CTR_COUNTED);
        for (size_t i = 1; i < LENGTH(values); i++)
            assert_true(values[i].status == CTR_SCALED && values[i].share < 1 && values[i].reason);
        ctr_destroy(set);
    }
}

TEST(a_range_with_a_piece_that_had_no_turn_gives_no_advice_meant_for_ctrstat)
{
    static volatile uint64_t range[32];
    ctr_set *set = set_of("faults", OPTIONS(.multiplex = CTR_MULTIPLEX_USER, .slice_ms = 1000000));
    assert_int_equal(ctr_add_range(set, range, sizeof range, "w"), 2);
    ctr_start(set);
    ctr_stop(set, NULL, 0);
    assert_int_equal(value_at(set, 1).status, CTR_NOT_COUNTED);
    assert_null(strstr(value_at(set, 1).reason, "--"));
    ctr_destroy(set);
}

TEST(a_missed_turn_shows_however_often_the_set_is_started)
{
    struct ctr_value values[17];
    const char *events = watch(0);
    for (size_t i = 1; i < LENGTH(values); i++)
        events = TEXT("%s,%s", events, watch(i % LENGTH(variables)));
    ctr_set *set = set_of(events, OPTIONS(.multiplex = CTR_MULTIPLEX_USER, .slice_ms = 100));
    int64_t writes = 0;
    do {
        assert_int_equal(ctr_start(set), 0);
        write_to(0, 1);
        writes++;
        ctr_stop(set, values, LENGTH(values));
    } while (values[0].status == CTR_COUNTED && values[0].count == writes);
    assert_int_not_equal(values[0].status, CTR_COUNTED);
    ctr_destroy(set);
}

TEST(a_rotation_goes_on_from_one_start_to_the_next)
{
    struct ctr_value values[40];
    const struct ctr_value *last = &values[LENGTH(values) - 1];
    const char *events = watch(0);
    for (size_t i = 1; i < LENGTH(values); i++)
        events = TEXT("%s,%s", events, watch(0));
    ctr_set *set = set_of(events, OPTIONS(.multiplex = CTR_MULTIPLEX_USER, .slice_ms = 20));
    const time_t patience = time(NULL) + 60;
    do {
        assert_int_equal(ctr_start(set), 0);
        write_to(0, 1);
        usleep(1000);
        write_to(0, 1);
        ctr_stop(set, values, LENGTH(values));
    } while (last->count <= 0 && time(NULL) < patience);
    assert_int_equal(last->status, CTR_SCALED);
    ctr_destroy(set);
}

static void *add_while_cancelled(void *set)
{
    pthread_cancel(pthread_self());
    ctr_add(set, "page-faults");
    pthread_testcancel();
    return NULL;
}

TEST(a_cancelled_thread_leaves_the_library_usable)
{
    ctr_set *set = set_of("task-clock", NULL);
    pthread_t thread;
    void *exit_status = NULL;
    assert_int_equal(pthread_create(&thread, NULL, add_while_cancelled, set), 0);
    pthread_join(thread, &exit_status);
    assert_ptr_equal(exit_status, PTHREAD_CANCELED);
    assert_int_equal(ctr_start(set), 0);
    assert_int_equal(ctr_stop(set, NULL, 0), 2);
    ctr_destroy(set);
}

TEST(null_pointers_and_absent_boxes_are_errors)
{
    ctr_set *set = set_of("page-faults", NULL);
    expect_failure(ctr_create(NULL, NULL), EINVAL, "NULL");
    expect_failure(ctr_read(set, NULL, 1), EINVAL, "NULL");
    expect_failure(
        ctr_query("page-faults", OPTIONS(.scope = CTR_SCOPE_BOX, .id = -1, .box = "nope_3")),
        ENOENT, "no box called 'nope_3'");
    ctr_destroy(set);
}

TEST(time_has_a_unit_and_stands_still_while_the_set_is_stopped)
{
    ctr_set *set = set_of("duration_time,task-clock", NULL);
    ctr_start(set);
    usleep(2000);
    ctr_stop(set, NULL, 0);
    const int64_t elapsed = count_at(set, 0);
    assert_true(elapsed >= 2000000);
    assert_string_equal(value_at(set, 1).unit, "ns");
    assert_int_equal(count_at(set, 0), elapsed);
    ctr_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_counts_between_start_and_stop_and_goes_on_after_a_pause),
        cmocka_unit_test(a_set_that_never_ran_has_no_value),
        cmocka_unit_test(a_failed_add_says_why_and_leaves_the_set_as_it_was),
        cmocka_unit_test(options_may_be_older_or_newer_than_the_library),
        cmocka_unit_test(two_sets_that_each_need_every_register_can_be_switched),
        cmocka_unit_test(scope_and_inheritance_decide_whose_work_counts),
        cmocka_unit_test(
            a_thread_that_was_there_before_is_part_of_the_process_and_a_task_of_its_own),
        cmocka_unit_test(threads_that_are_born_during_a_start_or_a_stop_follow_it),
        cmocka_unit_test(a_failed_add_leaves_heirs_their_watchpoint_or_says_that_it_did_not),
        cmocka_unit_test(a_task_that_the_kernel_stops_counting_at_an_exec_is_partial),
        cmocka_unit_test(the_task_of_another_user_is_refused_for_that_reason),
        cmocka_unit_test(a_cpu_counts_what_runs_on_it),
        cmocka_unit_test(a_set_follows_the_thread_that_starts_it),
        cmocka_unit_test(a_thread_with_the_id_of_one_that_ended_is_another_thread),
        cmocka_unit_test(a_forked_child_starts_afresh_and_leaves_its_parent_counting),
        cmocka_unit_test(a_child_of_a_fork_without_handlers_does_not_touch_its_parents_counters),
        cmocka_unit_test(prctl_neither_stops_nor_starts_a_set),
        cmocka_unit_test(a_set_that_prctl_can_stop_is_partial),
        cmocka_unit_test(multiplexed_values_say_that_they_are_estimates),
        cmocka_unit_test(a_range_with_a_piece_that_had_no_turn_gives_no_advice_meant_for_ctrstat),
        cmocka_unit_test(a_missed_turn_shows_however_often_the_set_is_started),
        cmocka_unit_test(a_rotation_goes_on_from_one_start_to_the_next),
        cmocka_unit_test(a_cancelled_thread_leaves_the_library_usable),
        cmocka_unit_test(null_pointers_and_absent_boxes_are_errors),
        cmocka_unit_test(time_has_a_unit_and_stands_still_while_the_set_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

/* Callbacks on overflow, on this machine's kernel, with watchpoints as exact counts. */
#include "library.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

struct log {
    int64_t period;
    atomic_int calls;
    int on_time; /* at the very write that ended a period, in the code that made it */
    int from_stop;
    pthread_t thread;
};

/* A section of its own gives the function's bounds. */
static __attribute__((noinline, section("writer"))) void write_in_bounds(size_t variable, int times)
{
    for (int i = 0; i < times; i++)
        variables[variable] = 1;
}
extern const char writer_start[] __asm__("__start_writer");
extern const char writer_end[] __asm__("__stop_writer");

static void note(const struct ctr_overflow *overflow)
{
    struct log *log = overflow->data;
    const char *address = overflow->address;
    log->calls++;
    log->on_time += overflow->count % log->period == 0 && overflow->context &&
                    address >= writer_start && address < writer_end;
    log->from_stop += !address && !overflow->context;
    log->thread = pthread_self();
    errno = EDOM;
}

static ctr_set *calling(const char *events, size_t index, enum ctr_trigger trigger, struct log *log)
{
    ctr_set *set = set_of(events, OPTIONS(.slice_ms = 1));
    assert_int_equal(ctr_on_overflow(set, index, (uint64_t)log->period, trigger, note, log), 0);
    assert_int_equal(ctr_start(set), 0);
    return set;
}

static void expect_on_time(const struct log *log, int calls)
{
    assert_int_equal(log->calls, calls);
    assert_int_equal(log->on_time, calls);
}

static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

TEST(each_period_has_one_call_at_the_write_that_ends_it)
{
    static const int periods[] = {1, 2, 7, 1000, 1001};
    EACH (period, ROWS(periods)) {
        struct log log = {.period = *period};
        ctr_set *set = calling(TEXT("%s,faults,%s", watch(0), watch(1)), 2, CTR_INTERRUPT, &log);
        errno = 0;
        write_in_bounds(0, 50);
        write_in_bounds(1, 1000);
        assert_int_equal(errno, 0);
        assert_int_equal(ctr_stop(set, NULL, 0), 3);
        expect_on_time(&log, 1000 / *period);
        assert_int_equal(count_at(set, 2), 1000);
        ctr_destroy(set);
    }
}

TEST(a_period_goes_on_after_a_stop_and_starts_anew_after_a_reset_or_an_add)
{
    struct log log = {.period = 10};
    ctr_set *set = calling(watch(0), 0, CTR_INTERRUPT, &log);
    for (int i = 1; i <= 20; i++) {
        write_in_bounds(0, 13);
        ctr_stop(set, NULL, 0);
        write_in_bounds(0, 25);
        expect_on_time(&log, 13 * i / 10);
        ctr_start(set);
    }
    write_in_bounds(0, 9);
    assert_int_equal(ctr_reset(set), 0);
    write_in_bounds(0, 9);
    expect_on_time(&log, 26);
    write_in_bounds(0, 15);
    expect_on_time(&log, 28);
    ctr_stop(set, NULL, 0);
    assert_int_equal(ctr_add(set, watch(1)), 2);
    ctr_start(set);
    write_in_bounds(0, 19);
    ctr_stop(set, NULL, 0);
    expect_on_time(&log, 29);
    assert_int_equal(ctr_on_overflow(set, 0, 0, CTR_INTERRUPT, NULL, NULL), 0);
    ctr_start(set);
    write_in_bounds(0, 50);
    assert_int_equal(count_at(set, 0), 50);
    ctr_destroy(set);
    expect_on_time(&log, 29);
}

TEST(calls_that_a_blocked_signal_held_up_are_made_late)
{
    struct log log = {.period = 10};
    ctr_set *set = calling(watch(0), 0, CTR_INTERRUPT, &log);
    sigset_t mask = block_signals();
    write_in_bounds(0, 35);
    assert_int_equal(log.calls, 0);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    assert_int_equal(log.calls, 3);
    mask = block_signals();
    write_in_bounds(0, 20);
    ctr_stop(set, NULL, 0);
    expect_failure(ctr_start(set), EBUSY, "blocks");
    ctr_destroy(set);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    assert_int_equal(log.calls, 5);
    assert_int_equal(log.from_stop, 2);
}

struct worker {
    ctr_set *sets[2];
    struct log logs[2];
};

static void *work(void *context)
{
    struct worker *worker = context;
    ctr_start(worker->sets[0]);
    ctr_start(worker->sets[1]);
    write_in_bounds(0, 600);
    ctr_stop(worker->sets[0], NULL, 0);
    ctr_stop(worker->sets[1], NULL, 0);
    return NULL;
}

TEST(threads_with_two_sets_each_get_their_own_calls)
{
    struct worker workers[THREADS] = {0};
    pthread_t threads[THREADS];
    for (int i = 0; i < 2 * THREADS; i++) {
        struct worker *worker = &workers[i / 2];
        worker->logs[i % 2].period = 3 + i;
        worker->sets[i % 2] = calling(watch(0), 0, CTR_INTERRUPT, &worker->logs[i % 2]);
        ctr_stop(worker->sets[i % 2], NULL, 0);
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2 * THREADS; i++) {
        expect_on_time(&workers[i / 2].logs[i % 2], 600 / (3 + i));
        assert_true(pthread_equal(workers[i / 2].logs[i % 2].thread, threads[i / 2]));
        ctr_destroy(workers[i / 2].sets[i % 2]);
    }
}

struct destroyer {
    ctr_set *set;
    struct log log;
    atomic_int last_call;
};

static void *destroy_soon(void *context)
{
    struct destroyer *destroyer = context;
    while (destroyer->log.calls < 5)
        usleep(50);
    ctr_destroy(destroyer->set);
    destroyer->last_call = destroyer->log.calls;
    return NULL;
}

TEST(no_call_comes_after_another_thread_has_destroyed_the_set)
{
    for (int i = 0; i < 20; i++) {
        struct destroyer destroyer = {.log.period = 1};
        pthread_t thread;
        destroyer.set = calling(watch(0), 0, CTR_INTERRUPT, &destroyer.log);
        assert_int_equal(pthread_create(&thread, NULL, destroy_soon, &destroyer), 0);
        while (!destroyer.last_call)
            write_in_bounds(0, 1);
        write_in_bounds(0, 10);
        pthread_join(thread, NULL);
        assert_int_equal(destroyer.log.calls, destroyer.last_call);
    }
}

TEST(a_forked_child_has_no_calls_until_it_starts_the_set)
{
    struct log log = {.period = 10};
    ctr_set *set = calling(watch(0), 0, CTR_INTERRUPT, &log);
    write_in_bounds(0, 15);
    const pid_t child = fork();
    if (child == 0) {
        write_in_bounds(0, 100);
        ctr_start(set);
        write_in_bounds(0, 39);
        ctr_destroy(set);
        _exit(log.on_time);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_int_equal(status, W_EXITCODE(1 + 3, 0));
    write_in_bounds(0, 5);
    ctr_destroy(set);
    expect_on_time(&log, 2);
}

TEST(each_timer_fires_but_not_before_a_period_has_passed)
{
    for (enum ctr_trigger timer = CTR_PROFILING_TIMER; timer <= CTR_REAL_TIMER; timer++) {
        struct log log = {.period = 10};
        struct log idle = {.period = 10};
        ctr_set *set = calling(watch(0), 0, timer, &log);
        ctr_set *other = calling(watch(1), 0, timer, &idle);
        write_in_bounds(1, 9);
        for (int calls = 1; calls <= 3; calls++) {
            const sigset_t mask = block_signals();
            write_in_bounds(0, 25);
            pthread_sigmask(SIG_SETMASK, &mask, NULL);
            while (log.calls < calls)
                ;
        }
        ctr_stop(set, NULL, 0);
        ctr_destroy(other);
        ctr_destroy(set);
        assert_int_equal(log.calls, 3);
        assert_int_equal(idle.calls + log.from_stop, 0);
    }
}

static volatile sig_atomic_t programs_signals;

static void programs_handler(int number)
{
    (void)number;
    programs_signals++;
}

TEST(the_programs_handlers_are_left_alone)
{
    static const int signals[] = {SIGURG, SIGPWR, SIGIO};
    struct log log = {.period = 10};
    ctr_set *set = calling(watch(0), 0, CTR_INTERRUPT, &log);
    EACH (number, ROWS(signals)) {
        write_in_bounds(0, 10);
        ctr_stop(set, NULL, 0);
        assert_true(signal(*number, programs_handler) != SIG_ERR);
        assert_int_equal(ctr_start(set), *number == SIGIO ? -EBUSY : 0);
    }
    ctr_destroy(set);
    EACH (number, ROWS(signals))
        assert_true(signal(*number, SIG_DFL) == programs_handler);
    expect_on_time(&log, 3);
    assert_int_equal(programs_signals, 0);
}

static void expect_refusal(const char *events, const struct ctr_options *options, const char *words)
{
    ctr_set *set = set_of(events, options);
    expect_failure(ctr_on_overflow(set, 0, 1, CTR_INTERRUPT, note, NULL), EOPNOTSUPP, words);
    assert_int_equal(ctr_start(set), 0);
    ctr_destroy(set);
}

TEST(what_cannot_overflow_is_refused_and_the_set_stays_as_it_was)
{
    struct log log = {.period = 10};
    expect_refusal("duration_time", NULL, "duration_time cannot overflow");
    expect_refusal("faults", OPTIONS(.scope = CTR_SCOPE_PROCESS), "one thread");
    expect_refusal("faults", OPTIONS(.flags = CTR_INHERIT), "one thread");
    expect_refusal("faults", OPTIONS(.multiplex = CTR_MULTIPLEX_KERNEL), "multiplexed");
    if (ctr_query("msr/tsc/", NULL) > 0)
        expect_refusal("msr/tsc/", NULL, "a timer can watch it");
    ctr_set *set = calling(watch(0), 0, CTR_INTERRUPT, &log);
    write_in_bounds(0, 5);
    expect_failure(ctr_on_overflow(set, 0, 1, CTR_INTERRUPT, note, NULL), EBUSY, "running");
    ctr_stop(set, NULL, 0);
    expect_failure(ctr_on_overflow(NULL, 0, 1, CTR_INTERRUPT, note, NULL), EINVAL, "no events");
    expect_failure(ctr_on_overflow(set, 1, 1, CTR_INTERRUPT, note, NULL), EINVAL, "no value 1");
    expect_failure(ctr_on_overflow(set, 0, 0, CTR_INTERRUPT, note, NULL), EINVAL, "period");
    expect_failure(ctr_on_overflow(set, 0, 1, CTR_REAL_TIMER + 1, note, NULL), EINVAL, "trigger");
    ctr_start(set);
    write_in_bounds(0, 5);
    ctr_destroy(set);
    expect_on_time(&log, 1);
}

TEST(event_based_branches_are_for_power_alone)
{
    ctr_set *set = NULL;
    expect_failure(ctr_create(&set, OPTIONS(.flags = CTR_EBB | CTR_INHERIT)), EINVAL, "one thread");
    struct utsname system;
    uname(&system);
    if (strcmp(system.machine, "ppc64le") == 0)
        skip();
    expect_failure(ctr_create(&set, OPTIONS(.flags = CTR_EBB)), EOPNOTSUPP, "POWER8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_period_has_one_call_at_the_write_that_ends_it),
        cmocka_unit_test(a_period_goes_on_after_a_stop_and_starts_anew_after_a_reset_or_an_add),
        cmocka_unit_test(calls_that_a_blocked_signal_held_up_are_made_late),
        cmocka_unit_test(threads_with_two_sets_each_get_their_own_calls),
        cmocka_unit_test(no_call_comes_after_another_thread_has_destroyed_the_set),
        cmocka_unit_test(a_forked_child_has_no_calls_until_it_starts_the_set),
        cmocka_unit_test(each_timer_fires_but_not_before_a_period_has_passed),
        cmocka_unit_test(the_programs_handlers_are_left_alone),
        cmocka_unit_test(what_cannot_overflow_is_refused_and_the_set_stays_as_it_was),
        cmocka_unit_test(event_based_branches_are_for_power_alone),
    };
    alarm(120); /* some tests wait for a call */
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

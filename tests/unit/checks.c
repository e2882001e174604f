/* ctrcheck's checks on faulty machines, which a scripted library stands in for. */
#include "unit.h"

#include <errno.h>

#include "check/checks.h"
#include "ctrstat.h"

static struct script {
    bool refuses_inheritance;
    int64_t periods; /* that each run counts; with none, the counter is dead */
    int calls_each;  /* callbacks for each period */
} script;

static ctr_callback listener;
static void *listener_data;
static int64_t period_length;

int ctr_create(ctr_set **set, const struct ctr_options *options)
{
    *set = NULL;
    listener = NULL;
    return script.refuses_inheritance && options->flags & CTR_INHERIT ? -EOPNOTSUPP : 0;
}

int ctr_on_overflow(ctr_set *set, size_t index, uint64_t period, enum ctr_trigger trigger,
                    ctr_callback callback, void *data)
{
    (void)set, (void)index, (void)trigger;
    listener = callback;
    listener_data = data;
    period_length = (int64_t)period;
    return 0;
}

int ctr_start(ctr_set *set)
{
    for (int64_t i = 1; listener && i <= script.periods; i++)
        for (int call = 0; call < script.calls_each; call++)
            listener(&(struct ctr_overflow){
                .set = set, .count = i * period_length, .context = &script, .data = listener_data});
    return 0;
}

int ctr_stop(ctr_set *set, struct ctr_value *values, size_t capacity)
{
    (void)set, (void)capacity;
    *values = (struct ctr_value){.count = script.periods * period_length, .status = CTR_COUNTED};
    return 1;
}

void ctr_destroy(ctr_set *set)
{
    (void)set;
}

int ctr_add(ctr_set *set, const char *events)
{
    (void)set, (void)events;
    return 1;
}

int ctr_add_range(ctr_set *set, const volatile void *start, size_t length, const char *access)
{
    (void)set, (void)start, (void)length, (void)access;
    return 1;
}

int ctr_query(const char *events, const struct ctr_options *options)
{
    (void)events, (void)options;
    return 1;
}

int ctr_reset(ctr_set *set)
{
    (void)set;
    return 0;
}

enum ctr_path ctr_read_path(const ctr_set *set)
{
    (void)set;
    return CTR_PATH_SYSCALL;
}

const char *ctr_error(void)
{
    return "refused";
}

/* Returns the outcomes of the check's findings, each named once. */
static const char *statuses(void (*check)(struct check_result *), struct script machine)
{
    struct check_result result = {.arena = &memory};
    string_list names = {0};
    script = machine;
    check(&result);
    EACH (line, result.findings)
        list_add_once(&memory, &names, check_outcome_name(line->outcome));
    return list_join(&memory, names, " ");
}

TEST(no_line_passes_on_a_counter_that_reads_0)
{
    assert_string_equal(statuses(check_inherit, (struct script){0}), "fail");
    assert_string_equal(statuses(check_domains, (struct script){0}), "fail");
}

TEST(inheritance_that_was_not_measured_does_not_pass)
{
    assert_string_equal(statuses(check_inherit, (struct script){.refuses_inheritance = true}),
                        "skip");
}

TEST(more_callbacks_than_periods_fail_on_every_trigger)
{
    struct script machine = {.periods = 10, .calls_each = 1};
    assert_string_equal(statuses(check_overflow, machine), "pass");
    machine.calls_each = 2;
    assert_string_equal(statuses(check_overflow, machine), "fail");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_line_passes_on_a_counter_that_reads_0),
        cmocka_unit_test(inheritance_that_was_not_measured_does_not_pass),
        cmocka_unit_test(more_callbacks_than_periods_fail_on_every_trigger),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}

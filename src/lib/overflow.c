/*
 * A signal only says that it is time to look: the count decides which calls are due. So signals may
 * merge, and need no real-time queue, whose overrun would end the program with SIGIO.
 */
#include "lib/overflow.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "lib/last_error.h"
#include "lib/set.h"

int overflow_configure(const ctr_set *set, struct evlist *evlist)
{
    const struct overflow *overflow = &set->overflow;
    if (!overflow->callback)
        return 0;
    const struct evlist_entry *entry = &evlist->entries[overflow->index];
    const size_t slot = entry->slots ? entry->slots->items[0] : NOWHERE;
    const struct group *group = entry->slots ? plan_group_of(evlist->job.plan, slot) : NULL;
    if (!group || !plan_follows_tasks(group))
        return failure(EOPNOTSUPP,
                       "%s cannot overflow: it is not one counter of this thread, but a formula, a "
                       "sum, a scaled or uncore event, or a time that the library measures itself",
                       entry->counted.name);
    if (overflow->trigger == CTR_INTERRUPT && !set_uses_ebb(set)) {
        evlist->sampled = &group->members.items[slot - group->first_slot];
        evlist->sampled_slots = entry->slots;
        evlist->period = overflow->period;
    }
    return 0;
}

bool overflow_call(ctr_set *set, uint64_t count, const void *address, void *context)
{
    struct overflow *overflow = &set->overflow;
    const uint64_t periods = count / overflow->period;
    if (overflow->periods >= periods)
        return false;
    /* A timer can't tell where earlier periods ended, so it makes one call for all of them. */
    if (overflow->trigger != CTR_INTERRUPT)
        overflow->periods = periods - 1;
    const struct ctr_overflow call = {.set = set,
                                      .index = overflow->index,
                                      .count = (int64_t)count,
                                      .address = address,
                                      .context = context,
                                      .data = overflow->data};
    while (overflow->periods < periods) {
        overflow->periods++;
        overflow->callback(&call);
    }
    return true;
}

static int check_overflow(const ctr_set *set, const struct overflow *overflow)
{
    const struct ctr_options *options = &set->options;
    if (overflow->index >= set->evlist->count)
        return failure(EINVAL, "the set has no value %zu; its last is %zu", overflow->index,
                       set->evlist->count - 1);
    if (!overflow->period || overflow->period > INT64_MAX)
        return failure(EINVAL, "the period must be from 1 to 2^63 - 1");
    if ((unsigned)overflow->trigger > CTR_REAL_TIMER)
        return failure(EINVAL, "this version of the library does not know that trigger");
    if (options->scope != CTR_SCOPE_THREAD || options->flags & CTR_INHERIT)
        return failure(EOPNOTSUPP, "only a set of one thread can overflow; give each thread its "
                                   "own, with CTR_SCOPE_THREAD and without CTR_INHERIT");
    if (options->multiplex != CTR_MULTIPLEX_NONE)
        return failure(EOPNOTSUPP,
                       "a multiplexed set cannot overflow, as its counts are estimates");
    if (set_uses_ebb(set) && overflow->trigger != CTR_INTERRUPT)
        return failure(EOPNOTSUPP, "a set with CTR_EBB has no timers; use CTR_INTERRUPT");
    return 0;
}

int ctr_on_overflow(ctr_set *set, size_t index, uint64_t period, enum ctr_trigger trigger,
                    ctr_callback callback, void *data)
{
    set_notice_fork(set);
    if (!set || !set->evlist)
        return failure(EINVAL, "the set has no events");
    if (set->is_running)
        return failure(EBUSY, "the set is running; stop it before changing its callback");
    const struct overflow before = set->overflow;
    const struct overflow wanted = {callback, data, index, period, .trigger = trigger};
    int result = callback ? check_overflow(set, &wanted) : 0;
    if (result < 0)
        return result;
    set->overflow = wanted;
    result = set_remake(set, NULL);
    if (result < 0)
        set->overflow = before;
    return result < 0 ? result : 0;
}

/* SIGURG is first because it is ignored by default, so one left pending at an exec is harmless. */
static const int signals[] = {SIGURG, SIGPWR, SIGIO};

struct signal_arguments {
    const siginfo_t *info;
    void *context;
};

static bool has_timer(const ctr_set *set)
{
    return set->overflow.trigger != CTR_INTERRUPT;
}

static int fd_of(const ctr_set *set, size_t slot)
{
    return set->evlist->counting.counters.slots[slot].fd;
}

/* Makes the next interrupt come at a multiple of the period, after a reset or on a new counter. */
static void set_next_interrupt(ctr_set *set, uint64_t count)
{
    set->overflow.kernel_period = overflow_distance(&set->overflow, count);
    EACH (slot, *set->evlist->sampled_slots)
        sys_perf_period(fd_of(set, *slot), set->overflow.kernel_period);
}

/* A running software event or watchpoint would first go through one more of its old periods. */
static void set_next_interrupt_running(ctr_set *set, uint64_t count)
{
    const struct group_member *member = set->evlist->sampled;
    const bool needs_pause =
        !encoding_is_core(&member->encoding) && !evsel_is_cpu_time(member->evsel);
    const int fd = fd_of(set, set->evlist->sampled_slots->items[0]);
    if (needs_pause)
        sys_perf_disable(fd);
    set_next_interrupt(set, count);
    if (needs_pause)
        sys_perf_enable(fd);
}

static void check_set_on_signal(ctr_set *set, void *context)
{
    const struct signal_arguments *arguments = context;
    const bool is_its_tick =
        arguments->info->si_code == SI_TIMER && arguments->info->si_value.sival_ptr == set;
    if (set_uses_ebb(set) || (has_timer(set) && !is_its_tick))
        return;
    throttle_check(&set->evlist->throttle);
    const uint64_t count = evlist_peek(set->evlist, set->overflow.index);
    const bool has_called =
        overflow_call(set, count, context_address(arguments->context), arguments->context);
    if (!has_called || has_timer(set))
        return;
    /* On a hybrid CPU, the other core types' counters stopped partway through their periods. */
    if (set->overflow.kernel_period != set->overflow.period ||
        set->evlist->sampled_slots->count > 1)
        set_next_interrupt_running(set, count);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const int programs_errno = errno;
    handler_slots_visit(check_set_on_signal, &(struct signal_arguments){info, context});
    errno = programs_errno;
}

/* A signal that can reach this thread, and that the program has no use for; or -errno. */
static int claim_signal(void)
{
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigemptyset(&ours.sa_mask);
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaddset(&ours.sa_mask, signals[i]);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct sigaction present;
        if (sigismember(&blocked, signals[i]) || sigaction(signals[i], NULL, &present) < 0)
            continue;
        if (present.sa_sigaction == on_signal)
            return signals[i];
        if (present.sa_handler == SIG_DFL && sigaction(signals[i], &ours, NULL) == 0)
            return signals[i];
    }
    return failure(EBUSY, "a callback needs SIGURG, SIGPWR or SIGIO, and the program handles, "
                          "ignores or blocks each of them");
}

static int start_timer(ctr_set *set, int signal)
{
    /* The kernel's clocks of the calling thread, as ITIMER_PROF and ITIMER_VIRTUAL measure time. */
    static const clockid_t clocks[] = {
        [CTR_PROFILING_TIMER] = -4, [CTR_VIRTUAL_TIMER] = -3, [CTR_REAL_TIMER] = CLOCK_MONOTONIC};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal, .sigev_value.sival_ptr = set};
    event._sigev_un._tid = gettid();
    if (timer_create(clocks[set->overflow.trigger], &event, &set->overflow.timer) < 0)
        return failure(errno, "cannot make a timer: %s", strerror(errno));
    const unsigned ms = set->options.slice_ms;
    const struct timespec tick = {ms / 1000, (long)(ms % 1000) * NS_PER_MS};
    timer_settime(set->overflow.timer, 0, &(struct itimerspec){tick, tick}, NULL);
    return 0;
}

static int start_interrupts(ctr_set *set, int signal)
{
    EACH (slot, *set->evlist->sampled_slots) {
        const int result = sys_perf_signal(fd_of(set, *slot), gettid(), signal);
        if (result < 0)
            return failure(-result, "cannot have the counter send a signal: %s", strerror(-result));
    }
    set_next_interrupt(set, evlist_peek(set->evlist, set->overflow.index));
    return 0;
}

int overflow_signal_start(ctr_set *set)
{
    if (!set->overflow.callback)
        return 0;
    const int signal = claim_signal();
    if (signal < 0)
        return signal;
    const int result = has_timer(set) ? start_timer(set, signal) : start_interrupts(set, signal);
    if (result == 0)
        handler_slot_open(set->handler_slot, this_thread());
    return result;
}

void overflow_signal_stop(ctr_set *set)
{
    if (!set->overflow.callback)
        return;
    handler_slot_close(set->handler_slot);
    if (has_timer(set))
        timer_delete(set->overflow.timer);
}

void overflow_signal_catch_up(ctr_set *set)
{
    if (set->overflow.callback && !has_timer(set))
        overflow_call(set, evlist_peek(set->evlist, set->overflow.index), NULL, NULL);
}

void overflow_signal_reset(ctr_set *set)
{
    const void *thread = set->is_running ? handler_slot_close(set->handler_slot) : NULL;
    if (thread)
        overflow_signal_catch_up(set);
    evlist_reset(set->evlist);
    set->overflow.periods = 0;
    if (thread && !has_timer(set))
        set_next_interrupt_running(set, 0);
    handler_slot_open(set->handler_slot, thread);
}
